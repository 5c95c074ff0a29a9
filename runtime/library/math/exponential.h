// The exponentials, and the hyperbolic and error functions that are built on them.
#pragma once

#include "runtime/library/math/simd.h"

#define LN2 PICK(0x1.62e43p-1f, 0x1.62e42fefa39efp-1)
#define LN2_LOW PICK(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define LOG10_2 PICK(0x1.344136p-2f, 0x1.34413509f79ffp-2)
#define LOG10_2_LOW PICK(-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59)

// Past this in either direction, an exponential in base e is zero or infinite.
#define EXP_LIMIT ((real)PICK(110, 760))

#if REAL_BITS == 32
static const real exp_terms[] = {0x1.fffffep-2f, 0x1.5554b2p-3f, 0x1.55564ap-5f, 0x1.122626p-7f,
                                 0x1.6c0a6ap-10f};
static const real erf_terms[] = {0x1.20dd74p0f,   -0x1.812688p-2f, 0x1.ce0bbp-4f,
                                 -0x1.b5be2ep-6f, 0x1.42c036p-8f,  -0x1.28c12ep-11f};
static const real erfc_terms[] = {
    0x1.058672p0f,  -0x1.5fd38ep-1f, 0x1.1e2dc8p-2f,   -0x1.2a7bap-5f,   -0x1.604d58p-6f,
    0x1.a5bceep-8f, 0x1.8ed778p-9f,  -0x1.7cd1ccp-11f, -0x1.156dcap-11f, -0x1.88a042p-15f};
#else
static const real exp_terms[] = {
    0x1.0000000000004p-1,  0x1.555555555553dp-3,  0x1.5555555552677p-5,  0x1.1111111118153p-7,
    0x1.6c16c17e1e2b2p-10, 0x1.a01a017983df6p-13, 0x1.a019a93e564edp-16, 0x1.71de7ed7ee421p-19,
    0x1.28a05e66f995ap-22, 0x1.ae795b94d23b1p-26};
static const real erf_terms[] = {
    0x1.20dd750429b6dp0,   -0x1.812746b0379c2p-2,  0x1.ce2f21a041017p-4,  -0x1.b82ce312062abp-6,
    0x1.565bccfa9a6ep-8,   -0x1.c02db072f29a6p-11, 0x1.f9a2bf73f2a8ep-14, -0x1.f4ca949b0a008p-17,
    0x1.b9827b3c7dbb9p-20, -0x1.5c16e4437d23fp-23, 0x1.d7849dc595d2ap-27, -0x1.ace01d5246b2ap-31};
static const real erfc_terms[] = {
    0x1.18932bf08e154p0,    -0x1.f3fe31ecb49c3p-1,  0x1.8be202d26c726p-1,   -0x1.14eacb1ad0195p-1,
    0x1.52cac2370f236p-2,   -0x1.645fd8a4c9a2cp-3,  0x1.38dbd2c93555ap-4,   -0x1.b00c0525abb08p-6,
    0x1.908f46ebf65a8p-8,   -0x1.269b605a6bf6dp-12, -0x1.dd282fe41a7b9p-12, 0x1.72ce3fd76189bp-13,
    -0x1.e80f3f2ed8038p-19, -0x1.3c7f129810fb4p-16, 0x1.3b31a73e2104bp-18,  0x1.808800b4ecb3ep-20,
    -0x1.c78e21c5b4764p-21, -0x1.751dd4f18c5a9p-24, 0x1.0b0bf7467b595p-23,  0x1.4a5ddbe066fb5p-27,
    -0x1.db8be149cb7ap-27,  -0x1.7c381f27196e2p-29};
#endif

// The value 2^n * (1 + excess). `rounded` is n + ROUNDER.
struct exponential {
  reals rounded, excess;
};

INLINE reals clamp_magnitude(reals x, real limit) {
  return at_least(at_most(x, limit), -limit);
}

// e^r - 1, for |r| up to ln(2) / 2. The terms fit (e^r - 1 - r) / r^2.
INLINE reals excess_of(reals r) {
  return fused(r * r, POLYNOMIAL(r, exp_terms), r);
}

INLINE struct exponential exponential_of(reals x) {
  const reals rounded = fused_by(x, (real)M_LOG2E, splat(ROUNDER)), n = rounded - ROUNDER;
  return (struct exponential){rounded, excess_of(fused_by(n, -LN2_LOW, fused_by(n, -LN2, x)))};
}

// x * 2^n in two steps, so that n may lie past the exponents and only the last step rounds.
INLINE reals scale(reals x, reals rounded) {
  const words sum = (words)rounded + 2 * EXPONENT_BIAS, first = sum >> 1;
  return x * (reals)(first << FRACTION_BITS) * (reals)((sum - first) << FRACTION_BITS);
}

INLINE reals value_of(struct exponential e) {
  return scale(e.excess + 1, e.rounded);
}

// e^(high + low) / 2^n, where low is a rounding error of high. Only the last addition rounds
// noticeably, so a power that the type can hold comes out exact.
INLINE reals exp_of_sum(reals high, reals low, reals *rounded) {
  *rounded = fused_by(high, (real)M_LOG2E, splat(ROUNDER));
  const reals n = *rounded - ROUNDER;
  const reals r_high = fused_by(n, -LN2, high), r_low = fused_by(n, -LN2_LOW, low);
  const reals r = r_high + r_low;
  const struct sum head = exact_sum(splat(1), r_high);
  return head.high + fused(r * r, POLYNOMIAL(r, exp_terms), head.low + r_low);
}

INLINE reals vector_exp(reals x) {
  return value_of(exponential_of(clamp_magnitude(x, EXP_LIMIT)));
}

INLINE reals vector_exp2(reals x) {
  x = clamp_magnitude(x, EXP_LIMIT * (real)1.5);
  const reals rounded = x + ROUNDER;
  return value_of((struct exponential){rounded, excess_of((x - (rounded - ROUNDER)) * LN2)});
}

INLINE reals vector_exp10(reals x) {
  x = clamp_magnitude(x, EXP_LIMIT / 2);
  const reals rounded = fused_by(x, (real)(M_LN10 / M_LN2), splat(ROUNDER)), n = rounded - ROUNDER;
  const reals r = fused_by(n, -LOG10_2_LOW, fused_by(n, -LOG10_2, x)) * (real)M_LN10;
  return value_of((struct exponential){rounded, excess_of(r)});
}

// Past this in either direction, 1 and e^x are too far apart to affect each other.
#define EXPM1_LIMIT ((real)40)

// For |x| up to EXPM1_LIMIT.
INLINE reals moderate_expm1(reals x) {
  const struct exponential e = exponential_of(x);
  const reals power = (reals)(((words)e.rounded + EXPONENT_BIAS) << FRACTION_BITS);
  return fused(power, e.excess, power - 1);
}

INLINE reals vector_expm1(reals x) {
  const reals result = choose(x == 0, x, moderate_expm1(clamp_magnitude(x, EXPM1_LIMIT)));
  return CHOOSE_RARE(x > EXPM1_LIMIT, vector_exp(x), result);
}

// e^a / 2, which is still finite a little after e^a is not.
INLINE reals half_exp(reals a) {
  const struct exponential e = exponential_of(at_most(a, EXP_LIMIT));
  return scale(e.excess + 1, e.rounded - 1);
}

INLINE reals vector_cosh(reals x) {
  const reals half = half_exp(magnitude(x));
  return half + (real)0.25 / half;
}

INLINE reals vector_sinh(reals x) {
  const reals a = magnitude(x), t = moderate_expm1(at_most(a, EXPM1_LIMIT));
  const reals result = (t + t / (t + 1)) * (real)0.5;
  return flip_sign(CHOOSE_RARE(a > EXPM1_LIMIT, half_exp(a), result), x);
}

INLINE reals vector_tanh(reals x) {
  const reals t = moderate_expm1(at_most(2 * magnitude(x), EXPM1_LIMIT));
  return flip_sign(t / (t + 2), x);
}

// erfc(a) for a >= 0. The terms fit erfc(a) * e^(a^2) * (a + c) in (a - c) / (a + c).
INLINE reals positive_erfc(reals a) {
  const real c = PICK(2, 4);
  a = at_most(a, PICK(10.1f, 27.3)); // where it reaches zero
  const reals inverse = 1 / (a + c), square = a * a;
  const reals factor = POLYNOMIAL((a - c) * inverse, erfc_terms) * inverse;
  reals rounded;
  const reals gaussian = exp_of_sum(-square, -product_error(a, a, square), &rounded);
  return scale(gaussian * factor, rounded);
}

// The terms fit erf(x) / x in x^2, for |x| up to 1.
INLINE reals vector_erf(reals x) {
  const reals a = magnitude(x), result = x * POLYNOMIAL(x * x, erf_terms);
  return CHOOSE_RARE(a > 1, flip_sign(1 - positive_erfc(a), x), result);
}

INLINE reals vector_erfc(reals x) {
  const reals a = magnitude(x), tail = positive_erfc(a);
  const reals near_zero = fused(-x, POLYNOMIAL(x * x, erf_terms), splat(1));
  return choose(a < (real)0.5, near_zero, choose(x < 0, 2 - tail, tail));
}
