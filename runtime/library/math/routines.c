// Stamps out a loop over lanes for each function, and the table of them that ROUTINES names.
#include "runtime/library/math/routines.h"

#include "runtime/library/math/arithmetic.h"
#include "runtime/library/math/logarithm.h"
#include "runtime/library/math/trigonometric.h"

// X(NAME, operand count, expression in x, y and z)
#define IN_BOTH_PRECISIONS(X)                                                                      \
  X(ACOS, 1, SLEEF(acos, u35)(x))                                                                  \
  X(ACOSH, 1, vector_acosh(x))                                                                     \
  X(ACOSPI, 1, vector_acospi(x))                                                                   \
  X(ASIN, 1, SLEEF(asin, u35)(x))                                                                  \
  X(ASINH, 1, vector_asinh(x))                                                                     \
  X(ASINPI, 1, vector_asinpi(x))                                                                   \
  X(ATAN, 1, vector_atan2(x, splat(1)))                                                            \
  X(ATANH, 1, vector_atanh(x))                                                                     \
  X(ATANPI, 1, vector_atan2pi(x, splat(1)))                                                        \
  X(ATAN2PI, 2, vector_atan2pi(x, y))                                                              \
  X(ATAN2, 2, vector_atan2(x, y))                                                                  \
  X(CBRT, 1, SLEEF(cbrt, u10)(x))                                                                  \
  X(COS, 1, vector_cos(x))                                                                         \
  X(COSH, 1, vector_cosh(x))                                                                       \
  X(COSPI, 1, vector_cospi(x))                                                                     \
  X(SIN, 1, vector_sin(x))                                                                         \
  X(SINH, 1, vector_sinh(x))                                                                       \
  X(SINPI, 1, vector_sinpi(x))                                                                     \
  X(TAN, 1, vector_tan(x))                                                                         \
  X(TANH, 1, vector_tanh(x))                                                                       \
  X(TANPI, 1, vector_tanpi(x))                                                                     \
  X(EXP, 1, vector_exp(x))                                                                         \
  X(EXP2, 1, vector_exp2(x))                                                                       \
  X(EXP10, 1, vector_exp10(x))                                                                     \
  X(LOG, 1, vector_log(x))                                                                         \
  X(LOG2, 1, vector_log2(x))                                                                       \
  X(LOG10, 1, vector_log10(x))                                                                     \
  X(EXPM1, 1, vector_expm1(x))                                                                     \
  X(LOG1P, 1, vector_log1p(x))                                                                     \
  X(HYPOT, 2, vector_hypot(x, y))                                                                  \
  X(POW, 2, vector_pow(x, y))                                                                      \
  X(POWR, 2, vector_powr(x, y))                                                                    \
  X(SQRT, 1, square_root(x))                                                                       \
  X(RSQRT, 1, vector_rsqrt(x))                                                                     \
  X(ERF, 1, vector_erf(x))                                                                         \
  X(ERFC, 1, vector_erfc(x))                                                                       \
  X(CEIL, 1, vector_ceil(x))                                                                       \
  X(FLOOR, 1, vector_floor(x))                                                                     \
  X(TRUNC, 1, vector_trunc(x))                                                                     \
  X(RINT, 1, nearest_integer(x))                                                                   \
  X(ROUND, 1, vector_round(x))                                                                     \
  X(FRACT, 1, vector_fract(x))                                                                     \
  X(MODF, 1, vector_modf(x))                                                                       \
  X(FMOD, 2, vector_fmod(x, y))                                                                    \
  X(FMA, 3, fused(x, y, z))                                                                        \
  X(FREXP, 1, split(x).fraction)                                                                   \
  X(FREXP_EXPONENT, 1, split(x).exponent)                                                          \
  X(LDEXP, 2, vector_ldexp(x, y))                                                                  \
  X(ILOGB, 1, vector_ilogb(x))                                                                     \
  X(LOGB, 1, vector_logb(x))                                                                       \
  X(FDIM, 2, vector_fdim(x, y))                                                                    \
  X(MAXMAG, 2, vector_maxmag(x, y))                                                                \
  X(MINMAG, 2, vector_minmag(x, y))                                                                \
  X(NEXTAFTER, 2, vector_nextafter(x, y))

#if REAL_BITS == 32
#define IN_DOUBLE_ONLY(X)
#else
#define IN_DOUBLE_ONLY(X)                                                                          \
  X(POWN, 2, vector_pow(x, y))                                                                     \
  X(ROOTN, 2, vector_rootn(x, y))                                                                  \
  X(TGAMMA, 1, vector_tgamma(x))                                                                   \
  X(LGAMMA, 1, SLEEF(lgamma, u10)(x))                                                              \
  X(LGAMMA_SIGN, 1, each(scalar_lgamma_sign, x))                                                   \
  X(REMAINDER, 2, each_pair(remainder, x, y))                                                      \
  X(REMQUO_QUOTIENT, 2, each_pair(scalar_remquo_quotient, x, y))

static reals each(double (*function)(double), reals x) {
  for (int i = 0; i < LANES; i++)
    x[i] = function(x[i]);
  return x;
}

static reals each_pair(double (*function)(double, double), reals x, reals y) {
  for (int i = 0; i < LANES; i++)
    x[i] = function(x[i], y[i]);
  return x;
}

// SLEEF's goes wrong where the value becomes subnormal.
static reals vector_tgamma(reals x) {
  return CHOOSE_RARE(x < -170, each(tgamma, x), SLEEF(tgamma, u10)(x));
}
#endif

INLINE reals load(const real *array, size_t index) {
  return INTRINSIC(loadu)(array + index);
}

// Which operand's NaN an instruction passes on is up to the compiler, so none is passed on.
#define DEFINE_ROUTINE(NAME, operand_count, expression)                                            \
  static void routine_##NAME(void *result, const void *const operands[], size_t count) {           \
    const real *xs = operands[0], *ys = operands[operand_count > 1];                               \
    const real *zs = operands[operand_count - 1];                                                  \
    for (size_t i = 0; i < count; i += LANES) {                                                    \
      __attribute__((unused)) const reals x = load(xs, i), y = load(ys, i), z = load(zs, i);       \
      const reals value = expression;                                                              \
      INTRINSIC(storeu)((real *)result + i, nan_where(is_nan(value), value));                      \
    }                                                                                              \
  }
IN_BOTH_PRECISIONS(DEFINE_ROUTINE)
IN_DOUBLE_ONLY(DEFINE_ROUTINE)

#define TABLE_ROW(NAME, operand_count, expression) [MATH_##NAME] = routine_##NAME,
math_routines ROUTINES = {IN_BOTH_PRECISIONS(TABLE_ROW) IN_DOUBLE_ONLY(TABLE_ROW)};
