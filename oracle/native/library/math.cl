// The math functions. Those that need more than an operator or two are the runtime's leaves.
#include "library.h"

// The engine finds the leaf by its name.
#define DECLARE_LEAF(name) ulong __lockstep_math_##name(ulong type, ulong x, ulong y, ulong z);
#define LEAF(T, name, x, y, z) __lockstep_math_##name(TYPE_##T, BITS(T, x), y, z)
#define REAL_LEAF(T, name, x, y, z) FROM_BITS(T, LEAF(T, name, x, y, z))

#define UNARY_FOR(T, name, leaf) DEFINE_1(T, name, T, REAL_LEAF(T, leaf, x, 0, 0))
#define BINARY_FOR(T, name, leaf) DEFINE_2(T, name, T, T, REAL_LEAF(T, leaf, x, BITS(T, y), 0))
#define WITH_INT_FOR(T, name) DEFINE_2(T, name, T, int, REAL_LEAF(T, name, x, (uint)y, 0))
#define UNARY(name) DECLARE_LEAF(name) FLOATS(UNARY_FOR, name, name)
#define BINARY(name) DECLARE_LEAF(name) FLOATS(BINARY_FOR, name, name)
#define WITH_INT(name) DECLARE_LEAF(name) FLOATS(WITH_INT_FOR, name)
#define WITH_FAST_FORMS(KIND, name)                                                                \
  KIND(name) KIND##_FOR(float, half_##name, name) FLOATS(KIND##_FOR, native_##name, name)

// clang-format off
#if PART == 1

UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi)
UNARY(atan) UNARY(atanh) UNARY(atanpi) BINARY(atan2) BINARY(atan2pi)
UNARY(cosh) UNARY(cospi) UNARY(sinh) UNARY(sinpi) UNARY(tanh) UNARY(tanpi)
UNARY(cbrt) UNARY(expm1) UNARY(log1p) UNARY(logb) BINARY(hypot) WITH_INT(pown) WITH_INT(rootn)
UNARY(erf) UNARY(erfc) UNARY(tgamma) UNARY(lgamma)
BINARY(fdim) BINARY(maxmag) BINARY(minmag) BINARY(nextafter) BINARY(remainder)

#elif PART == 2

WITH_FAST_FORMS(UNARY, cos) WITH_FAST_FORMS(UNARY, sin) WITH_FAST_FORMS(UNARY, tan)
WITH_FAST_FORMS(UNARY, exp) WITH_FAST_FORMS(UNARY, exp2) WITH_FAST_FORMS(UNARY, exp10)
WITH_FAST_FORMS(UNARY, log) WITH_FAST_FORMS(UNARY, log2) WITH_FAST_FORMS(UNARY, log10)
WITH_FAST_FORMS(UNARY, sqrt) WITH_FAST_FORMS(UNARY, rsqrt) WITH_FAST_FORMS(BINARY, powr)
BINARY(pow) BINARY(fmod) WITH_INT(ldexp)
UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(rint) UNARY(round)

#define QUOTIENTS(T, prefix) \
  DEFINE_1(T, prefix##recip, T, 1 / x) DEFINE_2(T, prefix##divide, T, T, x / y)
QUOTIENTS(float, half_)
FLOATS(QUOTIENTS, native_)

#define SIGN_BIT(T) (1UL << (BIT_COUNT(T) - 1))
#define QUIET_BIT_half (1UL << 9)
#define QUIET_BIT_float (1UL << 22)
#define QUIET_BIT_double (1UL << 51)

static int choose_ilogb(int exponent, bool is_nan) {
  if (is_nan)
    return __lockstep_query(QUERY_OTHER_ILOGB_OF_NAN, 0) ? INT_MIN : exponent;
  return exponent == INT_MIN && __lockstep_query(QUERY_OTHER_ILOGB_OF_ZERO, 0) ? -INT_MAX : exponent;
}

DECLARE_LEAF(ilogb)
#define SIMPLE(T, ...) \
  DEFINE_1(T, fabs, T, FROM_BITS(T, BITS(T, x) & ~SIGN_BIT(T))) \
  DEFINE_2(T, copysign, T, T, FROM_BITS(T, (BITS(T, x) & ~SIGN_BIT(T)) | (BITS(T, y) & SIGN_BIT(T)))) \
  DEFINE_2(T, fmin, T, T, LESSER(x, y)) WIDTHS(SCALAR_SECOND, T, fmin, T) \
  DEFINE_2(T, fmax, T, T, GREATER(x, y)) WIDTHS(SCALAR_SECOND, T, fmax, T) \
  WIDTHS(SCALAR_SECOND, T, ldexp, int) \
  DEFINE_1(int, ilogb, T, choose_ilogb(LEAF(T, ilogb, x, 0, 0), x != x)) \
  DEFINE_1(T, nan, UNSIGNED(T), FROM_BITS(T, (SIGN_BIT(T) - QUIET_BIT_##T) | (x & (QUIET_BIT_##T - 1))))
FLOATS(SIMPLE)

#elif PART == 3

DECLARE_LEAF(fma)
#define FUSED(T, ...) \
  DEFINE_3(T, fma, T, T, T, REAL_LEAF(T, fma, x, BITS(T, y), BITS(T, z))) \
  DEFINE_3(T, mad, T, T, T, __lockstep_query(QUERY_SPLIT_MAD, 0) ? x * y + z : fma(x, y, z)) \
  BUILTIN T __lockstep_fmuladd(T x, T y, T z) { \
    return __lockstep_query(QUERY_SPLIT_FMULADD, 0) ? x * y + z : fma(x, y, z); \
  }
FLOATS(FUSED)

#else // Functions with a second result.

DECLARE_LEAF(fract) DECLARE_LEAF(floor) DECLARE_LEAF(modf) DECLARE_LEAF(trunc)
DECLARE_LEAF(sin) DECLARE_LEAF(cos) DECLARE_LEAF(frexp) DECLARE_LEAF(frexp_exponent)
DECLARE_LEAF(lgamma) DECLARE_LEAF(lgamma_sign) DECLARE_LEAF(remainder) DECLARE_LEAF(remquo_quotient)

#define PAIR_VECTOR(N, space, T, name, first, S, second) \
  BUILTIN T##N name(T##N x, space S##N *out) { \
    for (int i = 0; i < N; i++) \
      ((space S *)out)[i] = FROM_BITS(S, LEAF(T, second, x[i], 0, 0)); \
    BY_LANE(T, N, REAL_LEAF(T, first, x[i], 0, 0)) \
  }
#define PAIR(space, T, name, first, S, second) \
  BUILTIN T name(T x, space S *out) { \
    *out = FROM_BITS(S, LEAF(T, second, x, 0, 0)); \
    return REAL_LEAF(T, first, x, 0, 0); \
  } \
  WIDTHS(PAIR_VECTOR, space, T, name, first, S, second)

#define REMQUO_VECTOR(N, space, T) \
  BUILTIN T##N remquo(T##N x, T##N y, space int##N *out) \
      BY_LANE(T, N, remquo(x[i], y[i], (space int *)out + i))
#define REMQUO(space, T) \
  BUILTIN T remquo(T x, T y, space int *out) { \
    *out = LEAF(T, remquo_quotient, x, BITS(T, y), 0); \
    return REAL_LEAF(T, remainder, x, BITS(T, y), 0); \
  } \
  WIDTHS(REMQUO_VECTOR, space, T)

#define PAIRS(T, ...) \
  WRITABLE_SPACES(PAIR, T, fract, fract, T, floor) \
  WRITABLE_SPACES(PAIR, T, modf, modf, T, trunc) \
  WRITABLE_SPACES(PAIR, T, sincos, sin, T, cos) \
  WRITABLE_SPACES(PAIR, T, frexp, frexp, int, frexp_exponent) \
  WRITABLE_SPACES(PAIR, T, lgamma_r, lgamma, int, lgamma_sign) \
  WRITABLE_SPACES(REMQUO, T)
FLOATS(PAIRS)

#endif
