// The logarithms, and the powers and inverse hyperbolic functions that are built on them.
#pragma once

#include "runtime/library/math/exponential.h"

#define TWO_THIRDS PICK(0x1.555556p-1f, 0x1.5555555555555p-1)
#define TWO_THIRDS_LOW PICK(-0x1.555556p-26f, 0x1.5555555555555p-55)

// With s = f / (2 + f), ln(1 + f) = 2s + 2s^3 / 3 + s^5 * P(s^2). These are the terms of P.
#if REAL_BITS == 32
static const real log_terms[] = {0x1.9999e8p-2f, 0x1.245a58p-2f, 0x1.de5968p-3f};
#else
static const real log_terms[] = {0x1.99999999999c3p-2, 0x1.2492492480822p-2, 0x1.c71c71f7912dep-3,
                                 0x1.745cfb59322cbp-3, 0x1.3b1befa018e63p-3, 0x1.0fc22397292fcp-3,
                                 0x1.0bf7dc7a5bab4p-3};
#endif

// The value 2^k * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
struct factored {
  reals k, f;
};

INLINE bool any_unusual(reals x) {
  return any(~((x >= SMALLEST_NORMAL) & (x < REAL_INFINITY)));
}

// For a positive, finite x. `unusual` may be false only if all are normal too.
INLINE struct factored factor(reals x, bool unusual) {
  reals offset = splat(INTEGRAL + EXPONENT_BIAS);
  if (unusual) {
    const mask subnormal = x < SMALLEST_NORMAL;
    x = choose(subnormal, x * INTEGRAL, x);
    offset = choose(subnormal, offset + (real)FRACTION_BITS, offset);
  }
  const words one = (words)splat(1);
  const words field = ((words)x + (one - (words)splat((real)M_SQRT1_2))) >> FRACTION_BITS;
  return (struct factored){(reals)(field | (words)splat(INTEGRAL)) - offset,
                           (reals)((words)x + one - (field << FRACTION_BITS)) - 1};
}

// Puts in the logarithms of zero, infinity, negative numbers and NaN.
INLINE reals with_log_edges(reals x, reals result) {
  result = choose(x == 0, splat(-REAL_INFINITY), choose(x == REAL_INFINITY, x, result));
  return nan_where(~(x >= 0), result);
}

// ln(1 + f) - f. Since 2s = f - sf, the error of the division touches only this small part.
INLINE reals log_remainder(reals f) {
  const reals s = f / (f + 2), z = s * s;
  return s * fused(z, fused(z, POLYNOMIAL(z, log_terms), splat(TWO_THIRDS)), -f);
}

// `unit` and `unit_low` add up to the logarithm of 2 in the base, and `ratio` is that of e.
INLINE reals logarithm(reals x, real unit, real unit_low, real ratio) {
  const bool unusual = any_unusual(x);
  const struct factored parts = factor(x, unusual);
  const reals small = fused_by(parts.k, unit_low, log_remainder(parts.f) * ratio);
  const reals result = fused_by(parts.k, unit, fused_by(parts.f, ratio, small));
  return unusual ? with_log_edges(x, result) : result;
}

INLINE reals vector_log(reals x) {
  return logarithm(x, LN2, LN2_LOW, 1);
}

INLINE reals vector_log2(reals x) {
  return logarithm(x, 1, 0, (real)M_LOG2E);
}

INLINE reals vector_log10(reals x) {
  return logarithm(x, LOG10_2, LOG10_2_LOW, (real)M_LOG10E);
}

INLINE reals vector_log1p(reals x) {
  const reals u = x + 1, lost = (x - (u - 1)) / u;
  const struct factored parts = factor(u, false);
  const mask unscaled = parts.k == 0; // then x itself is f, and nothing is lost
  const reals f = choose(unscaled, x, parts.f);
  const reals small = fused_by(parts.k, LN2_LOW, choose(unscaled, splat(0), lost));
  const reals result = fused_by(parts.k, LN2, f + (log_remainder(f) + small));
  return choose(x == 0, x, any_unusual(u) ? with_log_edges(u, result) : result);
}

// ln(2a) where `a` is too large to square, and `result` elsewhere.
INLINE reals with_large_arguments(reals a, reals result) {
  return CHOOSE_RARE(a > INTEGRAL, vector_log(a) + LN2, result);
}

INLINE reals vector_asinh(reals x) {
  const reals a = magnitude(x), root = square_root(fused(a, a, splat(1)));
  return flip_sign(with_large_arguments(a, vector_log1p(fused(a, a / (root + 1), a))), x);
}

INLINE reals vector_acosh(reals x) {
  const reals t = nan_where(x < 1, x - 1);
  return with_large_arguments(x, vector_log1p(t + square_root(fused(t, t, t + t))));
}

INLINE reals vector_atanh(reals x) {
  const reals a = magnitude(x), twice = a + a;
  const reals ratio = nan_where(a > 1, fused(twice, a / (1 - a), twice));
  return flip_sign(vector_log1p(ratio) * (real)0.5, x);
}

// 2s^3 / 3 + s^5 * P(s^2). A power multiplies its error by the range of the exponents, which only
// in double is enough to matter.
INLINE struct sum log_tail(reals s, reals z) {
  const reals cube = s * z, rest = POLYNOMIAL(z, log_terms);
#if REAL_BITS == 32
  return (struct sum){cube * fused(z, rest, splat(TWO_THIRDS)), splat(-0.0f)};
#else
  const reals cube_low = fused(product_error(s, s, z), s, product_error(s, z, cube));
  const reals small = fused_by(cube_low, TWO_THIRDS, cube * fused(z, rest, splat(TWO_THIRDS_LOW)));
  const reals high = fused_by(cube, TWO_THIRDS, small);
  return (struct sum){high, fused_by(cube, TWO_THIRDS, -high) + small};
#endif
}

// ln(x), with several bits more than the type holds.
INLINE struct sum extended_log(reals x, bool unusual) {
  const struct factored parts = factor(x, unusual);
  const struct sum divisor = exact_sum(splat(2), parts.f);
  const reals inverse = 1 / divisor.high, s = parts.f * inverse, z = s * s;
  const reals s_low = fused(-s, divisor.low, fused(-s, divisor.high, parts.f)) * inverse;
  const reals whole = parts.k * LN2;
  const reals whole_low = fused_by(parts.k, LN2_LOW, product_error(parts.k, splat(LN2), whole));
  const struct sum tail = log_tail(s, z);
  const struct sum head = exact_sum(whole, s + s), total = exact_sum(head.high, tail.high);
  const reals low =
      fused_by(fused(s_low, z, s_low), 2, whole_low + head.low) + tail.low + total.low;
  return (struct sum){unusual ? with_log_edges(x, total.high) : total.high, low};
}

INLINE reals extended_exp(reals high, reals low) {
  low = choose(magnitude(high) < EXP_LIMIT, low, splat(0));
  reals rounded;
  const reals fraction = exp_of_sum(clamp_magnitude(high, EXP_LIMIT), low, &rounded);
  return scale(fraction, rounded);
}

// The cases that powr leaves undefined all multiply zero by infinity here.
INLINE reals power(reals x, reals y, bool unusual) {
  const struct sum log_x = extended_log(x, unusual);
  const reals high = y * log_x.high;
  return extended_exp(high, fused(y, log_x.low, product_error(y, log_x.high, high)));
}

INLINE reals vector_powr(reals x, reals y) {
  return power(x, y, any_unusual(x));
}

INLINE mask is_odd(reals y) {
  const reals half = y * (real)0.5;
  return (nearest_integer(y) == y) & (nearest_integer(half) != half);
}

INLINE reals general_pow(reals x, reals y) {
  if (!any_unusual(x) && !any(~(magnitude(y) < REAL_INFINITY)))
    return power(x, y, false);
  const reals a = magnitude(x);
  reals result = choose((y == 0) | (a == 1), splat(1), power(a, y, true));
  result = choose(is_odd(y), flip_sign(result, x), result);
  return nan_where((x < 0) & (a < REAL_INFINITY) & (nearest_integer(y) != y), result);
}

// Squares are common enough to skip the rest for.
INLINE reals vector_pow(reals x, reals y) {
  return CHOOSE_RARE(y != 2, general_pow(x, y), x * x);
}

INLINE reals vector_rootn(reals x, reals n) {
  const struct sum log_x = extended_log(magnitude(x), true);
  const reals high = log_x.high / n;
  const reals root = extended_exp(high, (fused(-high, n, log_x.high) + log_x.low) / n);
  return choose(is_odd(n), flip_sign(root, x), nan_where((x < 0) | (n == 0), root));
}
