#include "runtime/convert.h"

#include "runtime/bits.h"

#include <float.h>
#include <immintrin.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every source value exactly");

static unsigned width_of(enum scalar_type type) {
  return 8 * (unsigned)scalar_size(type);
}

static double float_value(enum scalar_type type, uint64_t bits) {
  if (type == SCALAR_F64)
    return bits_as_double(bits);
  return type == SCALAR_F32 ? bits_as_float(bits) : half_to_float((uint16_t)bits);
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
    const double value = float_value(conversion.from, bits);
    return to_float ? float_from_float(conversion, value) : integer_from_float(conversion, value);
  }
  if (!to_float)
    return integer_from_integer(conversion, bits);
  if (scalar_is_signed(conversion.from))
    return float_from_exact(conversion, bits_sign_extend(bits, width_of(conversion.from)));
  return float_from_exact(conversion, bits);
}

// The F16C forms do whole runs of eight, and return how many values that was.
#define USES_F16C __attribute__((target("avx,f16c")))

USES_F16C static size_t widen_halves(float *result, const uint16_t *source, size_t count) {
  size_t i = 0;
  for (; i + 8 <= count; i += 8)
    _mm256_storeu_ps(result + i, _mm256_cvtph_ps(_mm_loadu_si128((const void *)(source + i))));
  return i;
}

// The instruction takes its rounding mode as an immediate.
#define NARROW_FLOATS(name, mode)                                                                  \
  USES_F16C static size_t name(uint16_t *result, const float *source, size_t count) {              \
    size_t i = 0;                                                                                  \
    for (; i + 8 <= count; i += 8)                                                                 \
      _mm_storeu_si128((void *)(result + i), _mm256_cvtps_ph(_mm256_loadu_ps(source + i), mode));  \
    return i;                                                                                      \
  }
NARROW_FLOATS(narrow_to_even, _MM_FROUND_TO_NEAREST_INT)
NARROW_FLOATS(narrow_to_zero, _MM_FROUND_TO_ZERO)
NARROW_FLOATS(narrow_up, _MM_FROUND_TO_POS_INF)
NARROW_FLOATS(narrow_down, _MM_FROUND_TO_NEG_INF)

static bool is_between(struct conversion conversion, enum scalar_type from, enum scalar_type to) {
  return conversion.from == from && conversion.to == to;
}

// Does what the processor has instructions for, and returns how many values that was.
static size_t convert_quickly(enum isa isa, struct conversion conversion, void *restrict result,
                              const void *restrict source, size_t count) {
  static size_t (*const narrow_by[ROUNDING_COUNT])(uint16_t *, const float *, size_t) = {
      narrow_to_even, narrow_to_zero, narrow_up, narrow_down};
  if (isa >= ISA_AVX2 && is_between(conversion, SCALAR_F16, SCALAR_F32))
    return widen_halves(result, source, count);
  if (isa >= ISA_AVX2 && is_between(conversion, SCALAR_F32, SCALAR_F16))
    return narrow_by[conversion.rounding](result, source, count);
  size_t i = 0;
  if (is_between(conversion, SCALAR_F32, SCALAR_F64))
    for (; i < count; i++)
      ((double *)result)[i] = ((const float *)source)[i];
  else if (is_between(conversion, SCALAR_I32, SCALAR_F64))
    for (; i < count; i++)
      ((double *)result)[i] = ((const int32_t *)source)[i];
  else if (is_between(conversion, SCALAR_F64, SCALAR_F32) && conversion.rounding == ROUND_TO_EVEN)
    for (; i < count; i++)
      ((float *)result)[i] = (float)((const double *)source)[i];
  return i;
}

void convert_lanes(enum isa isa, struct conversion conversion, void *result, const void *source,
                   size_t count) {
  const size_t from_size = scalar_size(conversion.from), to_size = scalar_size(conversion.to);
  for (size_t i = convert_quickly(isa, conversion, result, source, count); i < count; i++)
    bits_store(result, i, to_size, convert_scalar(conversion, bits_load(source, i, from_size)));
}
