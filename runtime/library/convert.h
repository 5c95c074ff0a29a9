// Conversions between the number types, as convert_T_sat_rte and its relatives define them.
// A scalar travels as its bits, extended with zeros.
#pragma once

#include "runtime/half.h"
#include "runtime/isa.h"
#include "runtime/scalar.h"

// A float that does not fit an integer type always saturates, and NaN gives 0.
struct conversion {
  enum scalar_type from, to;
  enum rounding rounding; // the language's default is to zero for integers, to even for floats
  bool saturate;
};

uint64_t convert_scalar(struct conversion conversion, uint64_t bits);

// Converts packed arrays, which must not overlap.
void convert_lanes(enum isa isa, struct conversion conversion, void *result, const void *source,
                   size_t count);
