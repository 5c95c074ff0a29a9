#include "runtime/half.h"

#include "runtime/bits.h"

#include <stdbool.h>

enum { HALF_INFINITY = 0x7c00, HALF_QUIET = 0x200, HALF_FRACTION = 0x3ff, HALF_SIGN = 0x8000 };

float half_to_float(uint16_t half) {
  const uint32_t sign = (uint32_t)(half & HALF_SIGN) << 16, magnitude = half & ~HALF_SIGN;
  if (magnitude >= HALF_INFINITY) {
    const uint32_t quiet = magnitude > HALF_INFINITY ? HALF_QUIET : 0;
    return bits_as_float(sign | 0x7f800000 | (magnitude | quiet) << 13);
  }
  if (magnitude <= HALF_FRACTION)
    return bits_as_float(sign | bits_of_float((float)magnitude * 0x1p-24f));
  return bits_as_float(sign | ((magnitude << 13) + ((127 - 15) << 23)));
}

uint16_t half_from_double(double value, enum rounding rounding) {
  const uint64_t bits = bits_of_double(value), fraction = bits & bits_mask(52);
  const uint16_t sign = bits >> 48 & HALF_SIGN;
  const int field = (int)(bits >> 52 & 0x7ff), exponent = field - 1023;
  if (field == 0x7ff)
    return sign | HALF_INFINITY | (fraction ? HALF_QUIET | fraction >> 42 : 0);

  const bool away = rounding == (sign ? ROUND_DOWN : ROUND_UP);
  if (exponent > 15)
    return sign | (away || rounding == ROUND_TO_EVEN ? HALF_INFINITY : HALF_INFINITY - 1);
  if (exponent < -25) // less than half of the smallest subnormal
    return sign | (away && value != 0);

  // The leading one is added into the exponent's field, and so is a carry from rounding.
  const unsigned dropped = 42 + (exponent < -14 ? -14 - exponent : 0);
  const uint64_t significand = fraction | UINT64_C(1) << 52;
  uint64_t increment = away ? bits_mask(dropped) : 0;
  if (rounding == ROUND_TO_EVEN)
    increment = bits_mask(dropped - 1) + (significand >> dropped & 1);
  const unsigned base = exponent < -14 ? 0 : (unsigned)(exponent + 14) << 10;
  return sign | (base + ((significand + increment) >> dropped));
}

uint16_t half_from_float(float value, enum rounding rounding) {
  return half_from_double(value, rounding); // widening is exact
}
