#include "runtime/library/small_float.h"

#include "runtime/bits.h"
#include "spirv/grammar.h"

#include <math.h>

// The last two are magnitudes, as bits. The one after `largest` is infinity, or NaN in E4M3.
static const struct encoding {
  int exponent_bits, fraction_bits, unused_bits;
  uint32_t largest, nan;
} ENCODINGS[SMALL_FLOAT_COUNT] = {
    [SMALL_BFLOAT16] = {8, 7, 0, 0x7f7f, 0x7fc0},
    [SMALL_E4M3] = {4, 3, 0, 0x7e, 0x7f},
    [SMALL_E5M2] = {5, 2, 0, 0x7b, 0x7e},
    [SMALL_TF32] = {8, 10, 13, 0x3fbff, 0x3fe00},
};

static int least_normal_exponent(const struct encoding *encoding) {
  return 2 - (1 << (encoding->exponent_bits - 1));
}

static uint32_t sign_of(const struct encoding *encoding) {
  return 1U << (encoding->exponent_bits + encoding->fraction_bits);
}

static bool is_eight_bits(enum small_float format) {
  return format == SMALL_E4M3 || format == SMALL_E5M2;
}

enum small_float small_float_of_encoding(uint32_t encoding) {
  switch (encoding) {
  case SpvFPEncodingFloat8E4M3EXT: return SMALL_E4M3;
  case SpvFPEncodingFloat8E5M2EXT: return SMALL_E5M2;
  default: return SMALL_BFLOAT16;
  }
}

float small_float_widen(enum small_float format, uint32_t bits) {
  if (!is_eight_bits(format))
    return bits_as_float(format == SMALL_BFLOAT16 ? bits << 16 : bits);
  const struct encoding *encoding = &ENCODINGS[format];
  const uint32_t magnitude = bits & (sign_of(encoding) - 1), one = 1U << encoding->fraction_bits;
  const float sign = bits & sign_of(encoding) ? -1.0F : 1.0F;
  if (magnitude > encoding->largest)
    return copysignf(magnitude % one ? NAN : INFINITY, sign);
  const int field = (int)(magnitude / one);
  const int exponent = least_normal_exponent(encoding) + (field ? field - 1 : 0);
  return sign *
         ldexpf((float)(magnitude % one + (field ? one : 0)), exponent - encoding->fraction_bits);
}

// The bits of a finite magnitude, were there no limit to the exponent's field.
static uint32_t round_magnitude(const struct encoding *encoding, double magnitude,
                                double (*to_integer)(double)) {
  const int least = least_normal_exponent(encoding);
  const int exponent = magnitude < ldexp(1, least) ? least : ilogb(magnitude);
  const double steps = to_integer(ldexp(magnitude, encoding->fraction_bits - exponent));
  // The leading one is added into the exponent's field, and so is a carry from rounding.
  return ((uint32_t)(exponent - least) << encoding->fraction_bits) + (uint32_t)steps;
}

uint32_t small_float_round(enum small_float format, double value, enum rounding rounding,
                           bool saturates) {
  const struct encoding *encoding = &ENCODINGS[format];
  if (isnan(value))
    return encoding->nan << encoding->unused_bits;
  const bool is_negative = signbit(value);
  const bool away = rounding == (is_negative ? ROUND_DOWN : ROUND_UP);
  const bool truncates = !away && rounding != ROUND_TO_EVEN;
  uint32_t magnitude = encoding->largest + 1;
  if (isfinite(value)) {
    magnitude = round_magnitude(encoding, fabs(value), away ? ceil : truncates ? floor : rint);
    saturates |= truncates && !is_eight_bits(format);
  }
  if (magnitude > encoding->largest)
    magnitude = encoding->largest + !saturates;
  return ((is_negative ? sign_of(encoding) : 0) | magnitude) << encoding->unused_bits;
}

// The product is exact in double. The sum is rounded to odd, so that the second rounding cannot
// mistake it for a tie; Knuth's two-sum gives what the addition lost.
uint32_t bfloat16_fma(uint32_t a, uint32_t b, uint32_t c) {
  const double product =
      (double)small_float_widen(SMALL_BFLOAT16, a) * small_float_widen(SMALL_BFLOAT16, b);
  const double addend = small_float_widen(SMALL_BFLOAT16, c);
  double sum = product + addend;
  const double addend_taken = sum - product;
  const double lost = (product - (sum - addend_taken)) + (addend - addend_taken);
  if (isfinite(sum) && lost != 0 && !(bits_of_double(sum) & 1))
    sum = nextafter(sum, copysign(INFINITY, lost));
  return small_float_round(SMALL_BFLOAT16, sum, ROUND_TO_EVEN, false);
}
