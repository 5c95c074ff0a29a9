// The circular functions and their inverses.
#pragma once

#include "runtime/library/math/simd.h"

#define PI ((real)M_PI)
#define PI_LOW PICK(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define PI_LOWEST PICK(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)

// Past this, three pieces of pi are too few, and SLEEF reduces the argument.
#define REDUCTION_LIMIT PICK(0x1p17f, 0x1p30)

// For |r| up to pi / 4, in z = r^2: (sin(r) / r - 1) / z and (cos(r) - 1 + z / 2) / z^2.
#if REAL_BITS == 32
static const real sine_terms[] = {-0x1.555544p-3f, 0x1.1106f8p-7f, -0x1.992ccep-13f};
static const real cosine_terms[] = {0x1.55554ap-5f, -0x1.6c0beap-10f, 0x1.99d682p-16f};
#else
static const real sine_terms[] = {-0x1.5555555555547p-3,  0x1.111111110f618p-7,
                                  -0x1.a01a019bc508dp-13, 0x1.71de35350bec8p-19,
                                  -0x1.ae5e31c922fe2p-26, 0x1.5d83b926055bp-33};
static const real cosine_terms[] = {0x1.555555555554ap-5,  -0x1.6c16c16c14d9bp-10,
                                    0x1.a01a019c523b4p-16, -0x1.27e4f7c5e17ddp-22,
                                    0x1.1ee9be2dd66fep-29, -0x1.8f97299c9f5d1p-37};
#endif

// A number of quarter turns, in the low bits of `quarters`, and the sine and cosine of the rest.
struct angle {
  words quarters;
  reals sine, cosine;
};

INLINE struct angle angle_of(reals rounded, reals r) {
  const reals z = r * r, series = fused(z, POLYNOMIAL(z, cosine_terms), splat(-(real)0.5));
  return (struct angle){(words)rounded, fused(r * z, POLYNOMIAL(z, sine_terms), r),
                        fused(z, series, splat(1))};
}

INLINE struct angle angle_in_radians(reals a) {
  const reals rounded = fused_by(a, (real)M_2_PI, splat(ROUNDER)), n = rounded - ROUNDER;
  const reals r = fused_by(n, -PI_LOW / 2, fused_by(n, -PI / 2, a));
  return angle_of(rounded, fused_by(n, -PI_LOWEST / 2, r));
}

INLINE struct angle angle_in_half_turns(reals a) {
  const reals within_turn = a - 2 * nearest_integer(a * (real)0.5);
  const reals rounded = 2 * within_turn + ROUNDER;
  const reals r = within_turn - (rounded - ROUNDER) * (real)0.5;
  return angle_of(rounded, fused_by(r, PI, r * PI_LOW));
}

// A cosine is the sine one quarter turn further on.
INLINE reals sine_of(struct angle angle, word further) {
  const words quarters = angle.quarters + further;
  return flip_sign(choose((quarters & 1) == 0, angle.sine, angle.cosine),
                   (reals)(quarters << (REAL_BITS - 2)));
}

INLINE reals vector_sin(reals x) {
  const reals result = flip_sign(sine_of(angle_in_radians(magnitude(x)), 0), x);
  return CHOOSE_RARE(magnitude(x) > REDUCTION_LIMIT, SLEEF(sin, u10)(x), result);
}

INLINE reals vector_cos(reals x) {
  const reals result = sine_of(angle_in_radians(x), 1);
  return CHOOSE_RARE(magnitude(x) > REDUCTION_LIMIT, SLEEF(cos, u10)(x), result);
}

INLINE reals vector_tan(reals x) {
  const struct angle angle = angle_in_radians(magnitude(x));
  const reals result = flip_sign(sine_of(angle, 0) / sine_of(angle, 1), x);
  return CHOOSE_RARE(magnitude(x) > REDUCTION_LIMIT, SLEEF(tan, u10)(x), result);
}

// Adding zero turns -0 into +0, as the specification asks at each root.
INLINE reals vector_sinpi(reals x) {
  return flip_sign(sine_of(angle_in_half_turns(magnitude(x)), 0) + 0, x);
}

INLINE reals vector_cospi(reals x) {
  return sine_of(angle_in_half_turns(magnitude(x)), 1) + 0;
}

INLINE reals vector_tanpi(reals x) {
  return vector_sinpi(x) / vector_cospi(x);
}

INLINE reals vector_asinpi(reals x) {
  return SLEEF(asin, u10)(x) / PI;
}

INLINE reals vector_acospi(reals x) {
  return SLEEF(acos, u10)(x) / PI;
}

// (atan(t) / t - 1) / z in z = t^2, for |t| up to tan(pi / 8).
#if REAL_BITS == 32
static const real arctangent_terms[] = {-0x1.555458p-2f, 0x1.9925d2p-3f, -0x1.1c41d2p-3f,
                                        0x1.4a227cp-4f};
#else
static const real arctangent_terms[] = {
    -0x1.555555555553dp-2, 0x1.99999999958e2p-3, -0x1.24924922b0e44p-3, 0x1.c71c70e789f23p-4,
    -0x1.745cf9084843ap-4, 0x1.3b111c30d4e6ap-4, -0x1.10ebdb420c767p-4, 0x1.df11443d8e2acp-5,
    -0x1.9cdb841737ab8p-5, 0x1.37eb992e78514p-5, -0x1.259996916c09p-6};
#endif

// The direction of a point above the x axis: a number of eighths of a turn, and radians more.
struct direction {
  reals eighths, rest;
};

INLINE struct direction direction_of(reals y, reals x) {
  const reals a = magnitude(y), b = magnitude(x);
  const mask steep = a > b;
  const reals small = choose(steep, b, a), large = choose(steep, a, b);

  // Near the diagonal, measure from it. Scaling keeps the sum finite and the product normal.
  const reals factor = choose(large > 1, splat((real)0.5), splat(4 * INTEGRAL));
  const reals low = small * factor, high = large * factor;
  const mask diagonal = (low > high * (real)(M_SQRT2 - 1)) | (small == REAL_INFINITY);
  const reals ratio = choose(diagonal, low - high, small) / choose(diagonal, low + high, large);
  const reals t = choose(a == b, splat(0), ratio), z = t * t;

  reals eighths = choose(diagonal, splat(1), splat(0));
  eighths = choose(steep, 2 - eighths, eighths);
  const mask leftward = (mask)x < 0;
  const reals rest = fused(t * z, POLYNOMIAL(z, arctangent_terms), t);
  return (struct direction){choose(leftward, 4 - eighths, eighths),
                            flip_sign(rest, (reals)(steep ^ leftward))};
}

INLINE reals vector_atan2(reals y, reals x) {
  const struct direction d = direction_of(y, x);
  return flip_sign(fused_by(d.eighths, PI / 4, fused_by(d.eighths, PI_LOW / 4, d.rest)), y);
}

INLINE reals vector_atan2pi(reals y, reals x) {
  const struct direction d = direction_of(y, x);
  return flip_sign(fused_by(d.rest, (real)M_1_PI, d.eighths / 4), y);
}
