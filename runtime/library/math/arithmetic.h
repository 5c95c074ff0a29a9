// Rounding, remainders, roots, and the functions on a number's representation.
#pragma once

#include "runtime/library/math/exponential.h"

INLINE reals with_sign_of(reals x, reals sign) {
  return flip_sign(magnitude(x), sign);
}

INLINE reals vector_floor(reals x) {
  const reals nearest = nearest_integer(x);
  return choose(nearest > x, nearest - 1, nearest);
}

INLINE reals vector_ceil(reals x) {
  return -vector_floor(-x);
}

INLINE reals vector_trunc(reals x) {
  return flip_sign(vector_floor(magnitude(x)), x);
}

INLINE reals vector_round(reals x) {
  const reals a = magnitude(x), below = vector_floor(a);
  return flip_sign(choose(a - below >= (real)0.5, below + 1, below), x);
}

INLINE reals vector_fract(reals x) {
  const reals fraction = at_most(x - vector_floor(x), 1 - REAL_EPSILON / 2);
  return choose((x == 0) | (magnitude(x) == REAL_INFINITY), flip_sign(splat(0), x), fraction);
}

INLINE reals vector_modf(reals x) {
  return with_sign_of(choose(magnitude(x) == REAL_INFINITY, splat(0), x - vector_trunc(x)), x);
}

// While the quotient is a small integer, a fused step finds the remainder exactly. Rounding the
// quotient can make it one too large.
INLINE reals vector_fmod(reals x, reals y) {
  const reals a = magnitude(x), b = magnitude(y), quotient = vector_floor(a / b);
  const reals r = fused(-quotient, b, a);
  reals result = with_sign_of(choose(r < 0, r + b, r), x);
  const mask hard = ~((quotient < INTEGRAL) & (b < REAL_INFINITY));
  if (any(hard))
    for (int i = 0; i < LANES; i++)
      if (hard[i])
        result[i] = PICK(fmodf, fmod)(x[i], y[i]);
  return result;
}

INLINE reals vector_fdim(reals x, reals y) {
  return choose(x <= y, splat(0), x - y);
}

INLINE reals vector_maxmag(reals x, reals y) {
  const reals a = magnitude(x), b = magnitude(y);
  return choose((a < b) | ((a == b) & (x < y)) | is_nan(x), y, x);
}

INLINE reals vector_minmag(reals x, reals y) {
  const reals a = magnitude(x), b = magnitude(y);
  return choose((b < a) | ((a == b) & (y < x)) | is_nan(x), y, x);
}

INLINE reals vector_nextafter(reals x, reals y) {
  const mask toward_zero = (y < x) ^ (x < 0);
  reals next = (reals)((words)x + ((words)toward_zero | 1));
  next = choose(x == 0, flip_sign(splat(PICK(FLT_TRUE_MIN, DBL_TRUE_MIN)), y), next);
  return nan_where(is_nan(x) | is_nan(y), choose(x == y, y, next));
}

INLINE reals vector_rsqrt(reals x) {
  return 1 / square_root(x);
}

INLINE reals vector_hypot(reals x, reals y) {
  const reals size = magnitude(x) + magnitude(y);
  const real step = PICK(0x1p90f, 0x1p700);
  const mask large = size > PICK(0x1p60f, 0x1p500), small = size < PICK(0x1p-40f, 0x1p-400);
  const reals factor = choose(large, splat(1 / step), choose(small, splat(step), splat(1)));
  const reals a = x * factor, b = y * factor;
  const mask infinite = (magnitude(x) == REAL_INFINITY) | (magnitude(y) == REAL_INFINITY);
  return choose(infinite, splat(REAL_INFINITY), square_root(fused(a, a, b * b)) / factor);
}

// The value fraction * 2^exponent, as frexp gives it.
struct split {
  reals fraction, exponent;
  mask is_ordinary; // finite, and not zero
};

INLINE struct split split(reals x) {
  const mask subnormal = magnitude(x) < SMALLEST_NORMAL;
  const mask ordinary = (x != 0) & (magnitude(x) < REAL_INFINITY);
  const words bits = (words)choose(subnormal, x * INTEGRAL, x),
              field = bits & (words)splat(REAL_INFINITY);
  const reals biased = (reals)(field >> FRACTION_BITS | (words)splat(INTEGRAL)) - INTEGRAL;
  const reals exponent = biased - choose(subnormal, splat(EXPONENT_BIAS - 1 + FRACTION_BITS),
                                         splat(EXPONENT_BIAS - 1));
  return (struct split){choose(ordinary, (reals)(bits - field + (words)splat((real)0.5)), x),
                        choose(ordinary, exponent, splat(0)), ordinary};
}

INLINE reals vector_logb(reals x) {
  const struct split parts = split(x);
  return choose(parts.is_ordinary, parts.exponent - 1,
                choose(x == 0, splat(-REAL_INFINITY), magnitude(x)));
}

// Turning this into an int32_t saturates it.
INLINE reals vector_ilogb(reals x) {
  return choose(is_nan(x), splat(REAL_INFINITY), vector_logb(x));
}

INLINE reals vector_ldexp(reals x, reals n) {
  const struct split parts = split(x);
  return scale(parts.fraction,
               clamp_magnitude(parts.exponent + n, EXP_LIMIT * (real)1.5) + ROUNDER);
}

// The rest are rare and exact, so they work on one double at a time through the C library.

static inline double scalar_lgamma_sign(double x) {
  if (x > 0)
    return 1;
  if (isnan(x) || floor(x) == x)
    return 0;
  return fmod(floor(x), 2) == 0 ? 1 : -1;
}

// OpenCL wants seven bits of the quotient, and C gives only three.
static inline double scalar_remquo_quotient(double x, double y) {
  if (!isfinite(x) || !isfinite(y) || y == 0)
    return 0;
  const double b = fabs(y), a = fmod(fabs(x), 128 * b);
  const int quotient = (int)rint(a / b - remainder(a, b) / b) % 128;
  return !signbit(x) == !signbit(y) ? quotient : -quotient;
}
