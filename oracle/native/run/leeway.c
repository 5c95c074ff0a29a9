// Moves floats as far as a device may.
#include "oracle/native/leeway.h"

#include "base/random.h"
#include "runtime/scalar.h"

#include <math.h>

struct format {
  int digits, least_exponent; // of the least normal number, as ilogb gives it
};

static struct format format_of(enum scalar_type type) {
  if (type == SCALAR_F16)
    return (struct format){11, -14};
  return type == SCALAR_F32 ? (struct format){24, -126} : (struct format){53, -1022};
}

static double unit_in_last_place(struct format format, double number) {
  const int exponent = number == 0 ? format.least_exponent : ilogb(number);
  return ldexp(1, (exponent > format.least_exponent ? exponent : format.least_exponent) -
                      format.digits + 1);
}

static uint64_t roll(struct native_leeway *leeway) {
  leeway->choices++;
  return random_mix((uint64_t)leeway->way << 48 | leeway->choices);
}

// From -1 to 1, where 1 is all the way from zero. Half of the random ways go only to the limits,
// which is where a sum of errors is greatest.
static double share_of_limit(struct native_leeway *leeway) {
  enum { STEPS = 1 << 16 };
  const uint64_t bits = roll(leeway);
  if (leeway->way <= LEEWAY_INWARDS)
    return leeway->way == LEEWAY_OUTWARDS ? 1 : -1;
  if (random_mix(leeway->way) & 1)
    return bits & 1 ? 1 : -1;
  return (double)(bits % (2 * STEPS + 1)) / STEPS - 1;
}

static uint64_t bits_of(enum scalar_type type, double number) {
  uint64_t bits = 0;
  scalar_store_float(type, number, &bits);
  return bits;
}

// The limit is measured from the true result, and `number` is itself off by up to `own_error`.
static uint64_t move_by_units(struct native_leeway *leeway, enum scalar_type type, double number,
                              double limit, double own_error) {
  const double units = floor(fmax(limit, leeway->least_ulps) + own_error);
  const double distance =
      round(units * share_of_limit(leeway)) * unit_in_last_place(format_of(type), number);
  return bits_of(type, copysign(fmax(fabs(number) + distance, 0), number));
}

// Lockstep's own result may be as far off as the device's, the other way.
static uint64_t move_by_distance(struct native_leeway *leeway, enum scalar_type type, double number,
                                 double limit) {
  return bits_of(type, number + 2 * limit * share_of_limit(leeway));
}

static enum fusion choose_fusion(struct native_leeway *leeway) {
  const uint64_t bits = roll(leeway);
  if (leeway->way <= LEEWAY_INWARDS)
    return leeway->way == LEEWAY_OUTWARDS ? FUSE_LEFT : FUSE_RIGHT;
  return bits % FUSION_COUNT;
}

// A flushed number may lose its sign too.
static uint64_t flush(struct native_leeway *leeway, enum scalar_type type, double number) {
  const bool is_subnormal = number != 0 && ilogb(number) < format_of(type).least_exponent;
  if (!is_subnormal || !(leeway->flushed_types >> type & 1))
    return bits_of(type, number);
  const uint64_t bits = roll(leeway);
  if (leeway->way > LEEWAY_INWARDS && bits & 1)
    return bits_of(type, number);
  return bits_of(type, leeway->way == LEEWAY_INWARDS ? 0 : copysign(0, number));
}

uint64_t leeway_answer(struct native_leeway *leeway, uint64_t bits, uint64_t type,
                       uint64_t question) {
  const unsigned kind = (question % (1 << LEEWAY_AMOUNT_SHIFT)) >> LEEWAY_KIND_SHIFT;
  const double amount = (double)(question >> LEEWAY_AMOUNT_SHIFT);
  const double number = scalar_to_double(type, &bits), largest = leeway->largest_operand;
  if (kind == LEEWAY_CONTRACTION)
    return leeway->kinds & kind ? choose_fusion(leeway) : FUSE_NEITHER;
  if (kind == LEEWAY_OPERAND) // the first of a call has an amount of 0
    leeway->largest_operand = amount == 0 ? fabs(number) : fmax(largest, fabs(number));
  // A sum of products that overflows may be an infinity or a NaN, by the order of its terms.
  const bool may_overflow =
      amount * largest * largest >= ldexp(1, 1 - format_of(type).least_exponent);
  if (kind == LEEWAY_UNBOUNDED || (kind == LEEWAY_PRODUCTS && may_overflow) ||
      (kind == LEEWAY_REMAINDER && isnan(number)))
    leeway->met_unbounded |= (leeway->kinds & kind) != 0;
  if (!(leeway->kinds & kind) || !isfinite(number))
    return bits;
  switch (kind) {
  case LEEWAY_FUNCTION: return move_by_units(leeway, type, number, amount / 2, 1);
  case LEEWAY_DIVISION:
    return number == 0 ? bits : move_by_units(leeway, type, number, amount / 2, 0.5);
  case LEEWAY_PRODUCTS:
    return move_by_distance(leeway, type, number,
                            amount * ldexp(largest * largest, 1 - format_of(type).digits));
  case LEEWAY_ABSOLUTE: return move_by_distance(leeway, type, number, amount * 1e-6);
  case LEEWAY_REMAINDER:
  case LEEWAY_SIGN_OF_ZERO:
    return number == 0 ? bits_of(type, copysign(0, share_of_limit(leeway))) : bits;
  case LEEWAY_SUBNORMAL: return flush(leeway, type, number);
  default: return bits;
  }
}
