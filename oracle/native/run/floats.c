// Math, conversions, and arithmetic in a rounding mode or without subnormals.
#include "oracle/native/run/run.h"

#include "runtime/library/convert.h"
#include "runtime/library/math.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

_Static_assert((int)TYPE_char == SCALAR_I8 && (int)TYPE_uchar == SCALAR_U8 &&
                   (int)TYPE_double == SCALAR_F64 && (int)NATIVE_RTN == ROUND_DOWN,
               "the library's numbers are the runtime's");

uint64_t call_math(uint64_t type, uint64_t x, uint64_t y, uint64_t z, uint64_t unused,
                   uint64_t function) {
  (void)unused;
  return math_scalar(function, type, x, y, z);
}

// Sets the bits of the work-item's modes that are in `mask`, and returns what all of them were.
uint64_t call_float_modes(uint64_t mask, uint64_t modes) {
  struct item *item = item_current();
  const unsigned before = item->float_modes;
  item->float_modes = (before & ~mask) | (modes & mask);
  return before;
}

static unsigned mode_for(enum scalar_type type) {
  return item_current()->float_modes >> FLOAT_MODE_BITS * (type - SCALAR_F16);
}

// A subnormal becomes a zero of its sign, if the mode for its type says so.
static uint64_t flushed(enum scalar_type type, uint64_t bits) {
  const double least_normal = type == SCALAR_F16 ? 0x1p-14 : type == SCALAR_F32 ? FLT_MIN : DBL_MIN;
  const uint64_t sign = (uint64_t)1 << (8 * scalar_size(type) - 1);
  const bool flushes = mode_for(type) & FLOAT_MODE_FLUSHES;
  return flushes && fabs(scalar_to_double(type, &bits)) < least_normal ? bits & sign : bits;
}

static bool fits_integer(struct conversion conversion, uint64_t bits) {
  static double (*const rounded[])(double) = {
      [ROUND_TO_EVEN] = rint, [ROUND_TO_ZERO] = trunc, [ROUND_UP] = ceil, [ROUND_DOWN] = floor};
  const double value = rounded[conversion.rounding](scalar_to_double(conversion.from, &bits));
  const bool is_signed = scalar_is_signed(conversion.to);
  const double end = ldexp(1, 8 * (int)scalar_size(conversion.to) - is_signed);
  return value >= (is_signed ? -end : 0) && value < end;
}

uint64_t call_convert(uint64_t from, uint64_t to, uint64_t rounding, uint64_t flags,
                      uint64_t bits) {
  if (rounding == NATIVE_ROUNDING_IN_FORCE)
    rounding = mode_for(to) & FLOAT_MODE_ROUNDING;
  const struct conversion conversion = {from, to, rounding, flags & NATIVE_SATURATES};
  if (!scalar_is_float(from))
    return convert_scalar(conversion, bits);
  if (scalar_is_float(to) && flags & NATIVE_MAY_FLUSH)
    return flushed(to, convert_scalar(conversion, flushed(from, bits)));
  if (!scalar_is_float(to) && !conversion.saturate && !fits_integer(conversion, bits))
    call_undefined(UNDEFINED_CONVERSION, USE_MATTERS);
  return convert_scalar(conversion, bits);
}

// The operands are volatile so that the compiler keeps the arithmetic where the mode is in force.
static double calculate(enum native_calculation calculation, enum scalar_type type,
                        const volatile double *x) {
  switch (calculation) {
  case CALCULATE_ADD: return x[0] + x[1];
  case CALCULATE_SUBTRACT: return x[0] - x[1];
  case CALCULATE_MULTIPLY: return x[0] * x[1];
  case CALCULATE_DIVIDE: return x[0] / x[1];
  case CALCULATE_SQRT: return sqrt(x[0]);
  default: // the only one that rounding twice would get wrong
    return type == SCALAR_F32 ? fmaf((float)x[0], (float)x[1], (float)x[2]) : fma(x[0], x[1], x[2]);
  }
}

uint64_t call_calculate(uint64_t calculation, uint64_t type, uint64_t x, uint64_t y, uint64_t z) {
  static const int directions[] = {[ROUND_TO_EVEN] = FE_TONEAREST,
                                   [ROUND_TO_ZERO] = FE_TOWARDZERO,
                                   [ROUND_UP] = FE_UPWARD,
                                   [ROUND_DOWN] = FE_DOWNWARD};
  const enum rounding rounding = mode_for(type) & FLOAT_MODE_ROUNDING;
  const uint64_t bits[] = {flushed(type, x), flushed(type, y), flushed(type, z)};
  volatile double operands[COUNT_OF(bits)];
  for (size_t i = 0; i < COUNT_OF(bits); i++)
    operands[i] = scalar_to_double(type, &bits[i]);
  fesetround(directions[rounding]);
  const volatile double wide = calculate(calculation, type, operands);
  fesetround(FE_TONEAREST);
  uint64_t result = 0;
  scalar_store_float(SCALAR_F64, wide, &result);
  return flushed(type, convert_scalar((struct conversion){SCALAR_F64, type, rounding}, result));
}
