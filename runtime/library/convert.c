#include "runtime/library/convert.h"

#include "runtime/bits.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every source value exactly");

static unsigned width_of(enum scalar_type type) {
  return 8 * (unsigned)scalar_size(type);
}

static uint64_t largest_integer(enum scalar_type type) {
  return bits_mask(width_of(type) - scalar_is_signed(type));
}

static uint64_t saturated(enum scalar_type type, bool negative, uint64_t magnitude) {
  const uint64_t largest = largest_integer(type);
  if (!negative)
    return magnitude < largest ? magnitude : largest;
  if (!scalar_is_signed(type))
    return 0;
  return -(magnitude <= largest ? magnitude : largest + 1) & bits_mask(width_of(type));
}

static uint64_t integer_from_integer(struct conversion conversion, uint64_t bits) {
  const bool is_signed = scalar_is_signed(conversion.from);
  if (is_signed)
    bits = (uint64_t)bits_sign_extend(bits, width_of(conversion.from));
  if (!conversion.saturate)
    return bits & bits_mask(width_of(conversion.to));
  const bool negative = is_signed && (int64_t)bits < 0;
  return saturated(conversion.to, negative, negative ? -bits : bits);
}

static uint64_t integer_from_float(struct conversion conversion, double value) {
  static double (*const round_by[ROUNDING_COUNT])(double) = {rint, trunc, ceil, floor};
  if (isnan(value))
    return 0;
  const double magnitude = fabs(round_by[conversion.rounding](value));
  return saturated(conversion.to, value < 0, magnitude < 0x1p64 ? (uint64_t)magnitude : UINT64_MAX);
}

// Moves the nearest value by one step if it lies on the wrong side of the exact one.
static uint64_t directed(uint64_t bits, long double nearest, long double exact,
                         enum rounding rounding) {
  if (rounding == ROUND_TO_EVEN)
    return bits;
  if (rounding == (exact < 0 ? ROUND_DOWN : ROUND_UP))
    return bits + (fabsl(nearest) < fabsl(exact));
  return bits - (fabsl(nearest) > fabsl(exact));
}

static uint64_t float_from_exact(struct conversion conversion, long double exact) {
  if (conversion.to == SCALAR_F16) // what a double cannot hold overflows a half anyway
    return half_from_double((double)exact, conversion.rounding);
  if (conversion.to == SCALAR_F32)
    return directed(bits_of_float((float)exact), (float)exact, exact, conversion.rounding);
  return directed(bits_of_double((double)exact), (double)exact, exact, conversion.rounding);
}

static uint64_t float_from_float(struct conversion conversion, double value) {
  if (conversion.to == SCALAR_F16)
    return half_from_double(value, conversion.rounding);
  if (conversion.to == SCALAR_F64)
    return bits_of_double(value);
  if (!isfinite(value)) // the x87 unit is very slow on these
    return bits_of_float((float)value);
  return directed(bits_of_float((float)value), (float)value, value, conversion.rounding);
}

uint64_t convert_scalar(struct conversion conversion, uint64_t bits) {
  if (conversion.from == conversion.to)
    return bits;
  const bool to_float = scalar_is_float(conversion.to);
  if (scalar_is_float(conversion.from)) {
    const double value = scalar_to_double(conversion.from, &bits);
    return to_float ? float_from_float(conversion, value) : integer_from_float(conversion, value);
  }
  if (!to_float)
    return integer_from_integer(conversion, bits);
  if (scalar_is_signed(conversion.from))
    return float_from_exact(conversion, bits_sign_extend(bits, width_of(conversion.from)));
  return float_from_exact(conversion, bits);
}
