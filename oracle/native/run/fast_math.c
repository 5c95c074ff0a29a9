// The results that fast-math flags leave inexact.
#include "oracle/native/run/run.h"

#include "base/random.h"

#include <math.h>

enum { MAX_STEPS = 4 }; // units in the last place

// A product or a quotient of three numbers that are not extreme neither overflows nor underflows,
// in any order. Halves have too little range for that, so for them it is two numbers.
static bool is_extreme(enum scalar_type type, double number) {
  const int limit = type == SCALAR_F16 ? 7 : type == SCALAR_F64 ? 340 : 42;
  return number != 0 && !(fabs(number) >= ldexp(1, -limit) && fabs(number) <= ldexp(1, limit));
}

// The first way moves every result away from zero, and the second towards it. The rest are random.
static int steps_to_move(struct native_probe *probe) {
  const unsigned way = probe->choices.fast_math_way;
  const uint64_t bits = random_mix((uint64_t)way << 56 | probe->inexact_results);
  const int steps = 1 + (int)(bits >> 1 & (MAX_STEPS - 1));
  const bool goes_outwards = way <= 2 ? way == 1 : bits & 1;
  return goes_outwards ? steps : -steps;
}

// `freedoms` are of enum native_freedom, or else a question about a device's leeway.
uint64_t call_relax(uint64_t bits, uint64_t type, uint64_t freedoms) {
  struct native_probe *probe = &item_current()->worker->run->program->probe;
  if (freedoms >> LEEWAY_KIND_SHIFT)
    return leeway_answer(&probe->choices.leeway, bits, type, freedoms);
  const double number = scalar_to_double(type, &bits);
  probe->inexact_results++;
  probe->used_open_value |= freedoms & FREEDOM_ORDER && is_extreme(type, number);
  if (!probe->choices.fast_math_way || !isfinite(number))
    return bits;
  const int steps = steps_to_move(probe);
  const uint64_t sign = (uint64_t)1 << (8 * scalar_size(type) - 1);
  if (number == 0)
    return freedoms & FREEDOM_SIGN_OF_ZERO && steps > 0 ? bits ^ sign : bits;
  if (!(freedoms & FREEDOM_ROUNDING) || (int64_t)(bits & ~sign) + steps < 0)
    return bits;
  const uint64_t moved = bits + steps;
  return isfinite(scalar_to_double(type, &moved)) ? moved : bits;
}
