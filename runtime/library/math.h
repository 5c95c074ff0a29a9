// The math functions of OpenCL C for half, float and double, within the specification's limits.
// A result has the same bits from math_scalar and from the lane form of every instruction set.
// Each NaN that a function here returns is the positive quiet NaN with no payload.
#pragma once

#include "runtime/isa.h"
#include "runtime/scalar.h"

// X(NAME, name, shape). The shape gives the result and then the operands: `f` is the precision
// asked for and `i` is int32_t. A function with two results has a row for each; the second result
// of fract is floor, that of modf is trunc, and sincos is sin and cos.
// clang-format off
#define MATH_FUNCTIONS(X)                                                                          \
  X(ACOS, acos, "ff")            X(ACOSH, acosh, "ff")          X(ACOSPI, acospi, "ff")            \
  X(ASIN, asin, "ff")            X(ASINH, asinh, "ff")          X(ASINPI, asinpi, "ff")            \
  X(ATAN, atan, "ff")            X(ATANH, atanh, "ff")          X(ATANPI, atanpi, "ff")            \
  X(ATAN2, atan2, "fff")         X(ATAN2PI, atan2pi, "fff")     X(CBRT, cbrt, "ff")                \
  X(COS, cos, "ff")              X(COSH, cosh, "ff")            X(COSPI, cospi, "ff")              \
  X(SIN, sin, "ff")              X(SINH, sinh, "ff")            X(SINPI, sinpi, "ff")              \
  X(TAN, tan, "ff")              X(TANH, tanh, "ff")            X(TANPI, tanpi, "ff")              \
  X(EXP, exp, "ff")              X(EXP2, exp2, "ff")            X(EXP10, exp10, "ff")              \
  X(LOG, log, "ff")              X(LOG2, log2, "ff")            X(LOG10, log10, "ff")              \
  X(EXPM1, expm1, "ff")          X(LOG1P, log1p, "ff")          X(HYPOT, hypot, "fff")             \
  X(POW, pow, "fff")             X(POWN, pown, "ffi")           X(POWR, powr, "fff")               \
  X(ROOTN, rootn, "ffi")         X(SQRT, sqrt, "ff")            X(RSQRT, rsqrt, "ff")              \
  X(ERF, erf, "ff")              X(ERFC, erfc, "ff")            X(TGAMMA, tgamma, "ff")            \
  X(LGAMMA, lgamma, "ff")        X(LGAMMA_SIGN, lgamma_sign, "if")                                 \
  X(CEIL, ceil, "ff")            X(FLOOR, floor, "ff")          X(TRUNC, trunc, "ff")              \
  X(RINT, rint, "ff")            X(ROUND, round, "ff")          X(FRACT, fract, "ff")              \
  X(MODF, modf, "ff")            X(FMOD, fmod, "fff")           X(REMAINDER, remainder, "fff")     \
  X(REMQUO_QUOTIENT, remquo_quotient, "iff")                    X(FMA, fma, "ffff")                \
  X(FREXP, frexp, "ff")          X(FREXP_EXPONENT, frexp_exponent, "if")                           \
  X(LDEXP, ldexp, "ffi")         X(ILOGB, ilogb, "if")          X(LOGB, logb, "ff")                \
  X(FDIM, fdim, "fff")           X(MAXMAG, maxmag, "fff")       X(MINMAG, minmag, "fff")           \
  X(NEXTAFTER, nextafter, "fff")
// clang-format on

#define MATH_ENUMERATOR(NAME, name, shape) MATH_##NAME,
enum math_function { MATH_FUNCTIONS(MATH_ENUMERATOR) MATH_FUNCTION_COUNT };
#undef MATH_ENUMERATOR

const char *math_name(enum math_function function);
const char *math_shape(enum math_function function);

// `precision` is SCALAR_F16, SCALAR_F32 or SCALAR_F64. Values travel as their bits, extended with
// zeros. Operands that the function lacks are ignored.
uint64_t math_scalar(enum math_function function, enum scalar_type precision, uint64_t x,
                     uint64_t y, uint64_t z);

// Works on packed arrays of `count` values. The result may be an operand of the same type.
void math_lanes(enum isa isa, enum math_function function, enum scalar_type precision, void *result,
                const void *const operands[], size_t count);
