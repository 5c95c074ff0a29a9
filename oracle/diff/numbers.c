#include "oracle/diff/numbers.h"

#include <float.h>
#include <math.h>

uint64_t numbers_below(struct number_source *source, uint64_t bound) {
  return random_below(&source->random, bound);
}

static int64_t with_any_sign(struct number_source *source, int64_t magnitude) {
  return numbers_below(source, 2) ? -magnitude : magnitude;
}

static uint64_t edge_integer(struct number_source *source, unsigned bits) {
  const uint64_t sign = (uint64_t)1 << (bits - 1);
  // The least integer comes just before -1, so that two values overflow a quotient.
  const uint64_t limits[INPUTS_LIMIT_TURNS] = {sign - 1, sign, -1, bits};
  if (source->is_value && source->plan->limit_turn)
    return limits[(source->plan->limit_turn + source->limits_taken++) % COUNT_OF(limits)];
  if (source->is_value && !numbers_below(source, 3)) // a value gets far fewer tries than a buffer
    return 0;
  const uint64_t power = (uint64_t)1 << numbers_below(source, bits);
  const uint64_t edges[] = {0,        1,        -1,   2,     sign,      sign - 1,
                            sign + 1, bits - 1, bits, power, power - 1, -power};
  return edges[numbers_below(source, COUNT_OF(edges))];
}

static uint64_t make_integer(struct number_source *source, unsigned bits, size_t index) {
  const size_t constants = source->facts ? source->facts->integer_count : 0;
  switch (source->style) {
  case STYLE_IOTA: return source->is_value ? source->plan->range.local[0] : index;
  case STYLE_SIZE: return source->plan->range.global[0];
  case STYLE_PAST_SIZE: return source->plan->range.global[0] + 1 + numbers_below(source, 7);
  case STYLE_ONE: return source->is_value;
  case STYLE_SIGNED: return with_any_sign(source, 1 + (int64_t)numbers_below(source, 9));
  case STYLE_MEDIUM: return with_any_sign(source, 1 + (int64_t)numbers_below(source, 4096));
  case STYLE_CONSTANTS:
    if (!constants)
      return numbers_below(source, 3);
    return (uint64_t)source->facts->integers[numbers_below(source, constants)] +
           (numbers_below(source, 2) ? 0 : with_any_sign(source, 1));
  case STYLE_EDGES: return edge_integer(source, bits);
  case STYLE_BITS: return random_next(&source->random);
  default: return 2 + numbers_below(source, 6);
  }
}

static double edge_real(struct number_source *source) {
  // Among them the ties and limits of half, float and the integers.
  static const double edges[] = {0,      0.5,       1,       1.5,       2.5,          INFINITY,
                                 NAN,    0x1p-24,   0x1p-25, 0x1.002p0, 0x1.006p0,    65504,
                                 65520,  0x1p-149,  FLT_MIN, FLT_MAX,   0x1.000001p0, 0x1p31,
                                 0x1p32, 0x1p-1074, DBL_MAX, 255.5};
  if (!numbers_below(source, 6)) // it is what tells predicates apart
    return NAN;
  return edges[numbers_below(source, COUNT_OF(edges))] * (double)with_any_sign(source, 1);
}

// Most have a fraction that no narrower type can hold, so that rounding shows.
static double make_real(struct number_source *source, size_t index) {
  const size_t constants = source->facts ? source->facts->real_count : 0;
  if (source->style == STYLE_EDGES)
    return edge_real(source);
  if (source->style == STYLE_CONSTANTS && constants && numbers_below(source, 4))
    return source->facts->reals[numbers_below(source, constants)];
  const double whole = (double)(int64_t)make_integer(source, 32, index);
  if (source->style == STYLE_IOTA || source->style == STYLE_ONE || !numbers_below(source, 4))
    return whole;
  return whole - copysign(ldexp((double)(random_next(&source->random) >> 11), -53), whole);
}

// Just off a tie between two halves. Rounded to a float first, it would become that tie.
static double near_tie(struct number_source *source) {
  const double tie = ldexp((double)(2049 + 2 * numbers_below(source, 1024)), -11);
  return nextafter(tie, numbers_below(source, 2) ? 0 : INFINITY) * (double)with_any_sign(source, 1);
}

static bool wants_near_tie(struct number_source *source, enum scalar_type type) {
  return type == SCALAR_F64 && !source->plan->limit_turn &&
         (source->style == STYLE_SIGNED || source->style == STYLE_EDGES) &&
         !numbers_below(source, 4);
}

// The bits of a float of each class. OpenCL need not support a signalling NaN, so only code that
// can ask for one gets it.
static uint64_t float_of_class(const struct number_source *source, unsigned bits, unsigned class) {
  const unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
  const uint64_t sign = (uint64_t)1 << (bits - 1), normal = (uint64_t)1 << fraction_bits;
  const uint64_t infinity = sign - normal, nan = infinity | normal >> 1;
  const uint64_t other_nan = inputs_calls(source->facts, "is.fpclass") ? infinity | 1 : sign | nan;
  const uint64_t classes[INPUTS_CLASS_TURNS] = {nan,       infinity,   sign, sign | infinity,
                                                other_nan, normal - 1, 0,    sign | normal,
                                                sign | 1,  normal};
  return classes[class % COUNT_OF(classes)];
}

// After the classes, one number in turn is a NaN and the rest are ordinary, since a NaN in one lane
// hides what happens in the others. Whole numbers are often equal, which tells < from <=.
static void store_float_limit(struct number_source *source, enum scalar_type type, void *at) {
  const unsigned turn = source->plan->limit_turn - 1, position = source->limits_taken++;
  if (turn < INPUTS_CLASS_TURNS)
    scalar_store(type, float_of_class(source, 8 * scalar_size(type), turn + position), at);
  else if (position % (INPUTS_FLOAT_TURNS - INPUTS_CLASS_TURNS) == turn - INPUTS_CLASS_TURNS)
    scalar_store_float(type, NAN, at);
  else
    scalar_store_float(type, (double)with_any_sign(source, 1 + (int64_t)numbers_below(source, 2)),
                       at);
}

void numbers_store(struct number_source *source, enum scalar_type type, size_t index, void *at) {
  if (scalar_is_float(type) && source->is_value && source->plan->limit_turn)
    store_float_limit(source, type, at);
  else if (wants_near_tie(source, type))
    scalar_store_float(type, near_tie(source), at);
  else if (scalar_is_float(type) && source->style != STYLE_BITS)
    scalar_store_float(type, make_real(source, index), at);
  else
    scalar_store(type, make_integer(source, 8 * scalar_size(type), index), at);
}
