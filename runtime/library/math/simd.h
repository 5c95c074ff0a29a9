// Vectors of the precision that REAL_BITS names, as wide as the instruction set being built for.
//
// Every operation here is an IEEE one that rounds once, so a routine written with them gives the
// same bits at any width. A routine may skip work that no lane needs, but a lane's result must
// never depend on its neighbours.
#pragma once

#include <float.h>
#include <immintrin.h>
#include <math.h>
#include <sleef.h>
#include <stdbool.h>
#include <stdint.h>

#if REAL_BITS == 32
#define PICK(for_float, for_double) for_float
#else
#define PICK(for_float, for_double) for_double
#endif

// SLEEF's cinz_ functions agree between instruction sets. Its faster finz_ ones need FMA.
#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define INTRINSIC(name) PICK(_mm512_##name##_ps, _mm512_##name##_pd)
#define SLEEF(name, ulps)                                                                          \
  PICK(Sleef_cinz_##name##f16_##ulps##avx512fnofma, Sleef_cinz_##name##d8_##ulps##avx512fnofma)
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define INTRINSIC(name) PICK(_mm256_##name##_ps, _mm256_##name##_pd)
#define SLEEF(name, ulps) PICK(Sleef_cinz_##name##f8_##ulps##avx, Sleef_cinz_##name##d4_##ulps##avx)
#else
#define VECTOR_BYTES 16
#define INTRINSIC(name) PICK(_mm_##name##_ps, _mm_##name##_pd)
#define SLEEF(name, ulps)                                                                          \
  PICK(Sleef_cinz_##name##f4_##ulps##sse2, Sleef_cinz_##name##d2_##ulps##sse2)
#endif

#define INLINE static inline __attribute__((always_inline))

typedef PICK(float, double) real;
typedef PICK(uint32_t, uint64_t) word;
typedef real reals __attribute__((vector_size(VECTOR_BYTES)));
typedef word words __attribute__((vector_size(VECTOR_BYTES)));
typedef PICK(int32_t, int64_t) mask __attribute__((vector_size(VECTOR_BYTES)));

enum {
  LANES = VECTOR_BYTES / sizeof(real),
  FRACTION_BITS = PICK(23, 52),
  EXPONENT_BIAS = PICK(127, 1023),
};

#define SIGN_BIT ((word)1 << (REAL_BITS - 1))
#define REAL_INFINITY ((real)INFINITY)
#define SMALLEST_NORMAL PICK(FLT_MIN, DBL_MIN)
#define REAL_EPSILON PICK(FLT_EPSILON, DBL_EPSILON)

// From here up every value is an integer.
#define INTEGRAL PICK(0x1p23f, 0x1p52)
// Adding this rounds a small value to an integer, and leaves that in the low bits of the sum.
#define ROUNDER PICK(0x1.8p23f, 0x1.8p52)

INLINE reals splat(real value) {
  return INTRINSIC(set1)(value);
}

INLINE reals choose(mask condition, reals if_true, reals if_false) {
  return (reals)((condition & (mask)if_true) | (~condition & (mask)if_false));
}

INLINE bool any(mask condition) {
#if VECTOR_BYTES == 64
  return _mm512_test_epi32_mask((__m512i)condition, (__m512i)condition) != 0;
#else
  return INTRINSIC(movemask)((reals)condition) != 0;
#endif
}

// Like choose, but `rare` is not computed unless a lane needs it.
#define CHOOSE_RARE(condition, rare, usual)                                                        \
  (any(condition) ? choose(condition, rare, usual) : (reals)(usual))

#if VECTOR_BYTES == 16
// The C library gives the same bits with or without the instruction.
__attribute__((noinline)) static reals fused(reals a, reals b, reals c) {
  for (int i = 0; i < LANES; i++)
    c[i] = PICK(fmaf, fma)(a[i], b[i], c[i]);
  return c;
}
#else
INLINE reals fused(reals a, reals b, reals c) {
  return INTRINSIC(fmadd)(a, b, c);
}
#endif

INLINE reals fused_by(reals a, real b, reals c) {
  return fused(a, splat(b), c);
}

// What rounding took from `product`, which is a * b.
INLINE reals product_error(reals a, reals b, reals product) {
  return fused(a, b, -product);
}

// The value high + low, where low is about a rounding error of high.
struct sum {
  reals high, low;
};

// a + b, where a is zero or the larger.
INLINE struct sum exact_sum(reals a, reals b) {
  const reals high = a + b;
  return (struct sum){high, (a - high) + b};
}

INLINE reals square_root(reals x) {
  return INTRINSIC(sqrt)(x);
}

// Both keep a NaN in `x`.
INLINE reals at_most(reals x, real limit) {
  return INTRINSIC(min)(splat(limit), x);
}

INLINE reals at_least(reals x, real limit) {
  return INTRINSIC(max)(splat(limit), x);
}

INLINE reals magnitude(reals x) {
  return (reals)((words)x & ~SIGN_BIT);
}

// Negates `x` where `sign` has its sign bit set.
INLINE reals flip_sign(reals x, reals sign) {
  return (reals)((words)x ^ ((words)sign & SIGN_BIT));
}

INLINE mask is_nan(reals x) {
  return ~(magnitude(x) <= REAL_INFINITY);
}

INLINE reals nan_where(mask condition, reals x) {
  return choose(condition, splat((real)NAN), x);
}

INLINE reals nearest_integer(reals x) {
  const reals a = magnitude(x);
  return choose(a < INTEGRAL, flip_sign(a + INTEGRAL - INTEGRAL, x), x);
}

// The coefficients of these routines are minimax fits, lowest power first. The even and odd powers
// form two chains, which halves the wait for a result.
INLINE reals polynomial(reals x, const real *coefficients, int count) {
  const reals square = x * x;
  reals chains[2];
  chains[(count - 1) % 2] = splat(coefficients[count - 1]);
  chains[count % 2] = splat(coefficients[count - 2]);
#pragma GCC unroll 32
  for (int i = count - 3; i >= 0; i--)
    chains[i % 2] = fused(chains[i % 2], square, splat(coefficients[i]));
  return fused(chains[1], x, chains[0]);
}

#define POLYNOMIAL(x, coefficients) polynomial(x, coefficients, sizeof coefficients / sizeof(real))
