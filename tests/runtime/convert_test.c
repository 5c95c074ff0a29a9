// Rounding to half, and all other conversions, against MPFR.
// LOCKSTEP_ALL_FLOATS=1 also rounds each of the 2^32 floats to half in each mode.
#include "base/random.h"
#include "base/vector.h"
#include "runtime/bits.h"
#include "runtime/library/convert.h"
#include "tests/support/unit.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <stdlib.h>

static const mpfr_rnd_t modes[ROUNDING_COUNT] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};

enum { HALF_INFINITY = 0x7c00, HALF_SIGN = 0x8000 };

// From the definition of binary16. The pattern of infinity gives 65536, the step past the largest.
static double half_magnitude(unsigned bits) {
  const int field = (int)(bits >> 10), fraction = (int)(bits & 0x3ff);
  return field ? ldexp(1024 + fraction, field - 25) : ldexp(fraction, -24);
}

static double half_value(unsigned bits) {
  const unsigned rest = bits & ~HALF_SIGN;
  const double magnitude = rest < HALF_INFINITY    ? half_magnitude(rest)
                           : rest == HALF_INFINITY ? INFINITY
                                                   : NAN;
  return bits & HALF_SIGN ? -magnitude : magnitude;
}

static double rounded_to_half(mpfr_srcptr exact, enum rounding rounding) {
  const mpfr_exp_t lowest = mpfr_get_emin(), highest = mpfr_get_emax();
  MPFR_DECL_INIT(half, 11);
  const int direction = mpfr_set(half, exact, modes[rounding]);
  mpfr_set_emin(-23);
  mpfr_set_emax(16);
  mpfr_subnormalize(half, mpfr_check_range(half, direction, modes[rounding]), modes[rounding]);
  mpfr_set_emin(lowest);
  mpfr_set_emax(highest);
  return mpfr_get_d(half, MPFR_RNDN);
}

static double expected_half(double value, enum rounding rounding) {
  MPFR_DECL_INIT(exact, 53);
  mpfr_set_d(exact, value, MPFR_RNDN);
  return rounded_to_half(exact, rounding);
}

static bool same(double a, double b) {
  return isnan(a) ? isnan(b) : bits_of_double(a) == bits_of_double(b);
}

static void check_half(double value, enum rounding rounding, unsigned got) {
  if (!same(half_value(got), expected_half(value, rounding)))
    fail_msg("%a in mode %d gave %#x", value, rounding, got);
}

// A value and its neighbours, with both signs, from double and from float, alone and in lanes.
static void check_around(double value, enum rounding rounding) {
  const double lower = nextafter(value, 0), higher = nextafter(value, INFINITY);
  const double doubles[] = {value, lower, higher, -value, -lower, -higher, value, value};
  const float single = (float)value, below = nextafterf(single, 0),
              above = nextafterf(single, INFINITY);
  const float floats[] = {single, below, above, -single, -below, -above, single, single, -single};
  uint16_t halves[COUNT_OF(floats)];
  convert_lanes(isa_best(), (struct conversion){SCALAR_F64, SCALAR_F16, rounding}, halves, doubles,
                COUNT_OF(doubles));
  for (size_t i = 0; i < COUNT_OF(doubles); i++) {
    check_half(doubles[i], rounding, halves[i]);
    assert_int_equal(half_from_double(doubles[i], rounding), halves[i]);
  }
  convert_lanes(isa_best(), (struct conversion){SCALAR_F32, SCALAR_F16, rounding}, halves, floats,
                COUNT_OF(floats));
  for (size_t i = 0; i < COUNT_OF(floats); i++) {
    check_half(floats[i], rounding, halves[i]);
    assert_int_equal(half_from_float(floats[i], rounding), halves[i]);
  }
}

TEST(halves_round_as_mpfr_does_on_every_boundary) {
  static const double extremes[] = {0x1p-1074, 0x1p-149, 0x1p-26,  65536,
                                    1e38,      1e300,    INFINITY, NAN};
  for (enum rounding rounding = 0; rounding < ROUNDING_COUNT; rounding++) {
    for (unsigned bits = 0; bits < HALF_INFINITY; bits++) {
      check_around(half_magnitude(bits), rounding);
      check_around((half_magnitude(bits) + half_magnitude(bits + 1)) / 2, rounding);
    }
    for (size_t i = 0; i < COUNT_OF(extremes); i++)
      check_around(extremes[i], rounding);
  }
}

// Rounding is monotonic, so where MPFR gives both ends of a run of floats one answer, that is the
// answer for all between. Runs start just after each possible boundary.
static void check_run(uint32_t first, enum rounding rounding) {
  enum { RUN = 1 << 12 };
  static float floats[RUN];
  static uint16_t halves[RUN];
  for (uint32_t i = 0; i < RUN; i++)
    floats[i] = bits_as_float(first + i);
  convert_lanes(isa_best(), (struct conversion){SCALAR_F32, SCALAR_F16, rounding}, halves, floats,
                RUN);
  check_half(floats[0], rounding, halves[0]);
  check_half(floats[1], rounding, halves[1]);
  check_half(floats[RUN - 1], rounding, halves[1]);
  for (uint32_t i = 0; i < RUN; i++)
    if (halves[i] != halves[i != 0] || halves[i] != half_from_float(floats[i], rounding))
      fail_msg("%a in mode %d gave %#x", floats[i], rounding, halves[i]);
}

TEST(every_float_rounds_to_half_as_mpfr_does) {
  if (!getenv("LOCKSTEP_ALL_FLOATS"))
    skip();
  for (enum rounding rounding = 0; rounding < ROUNDING_COUNT; rounding++)
    for (uint32_t run = 0; run < 1 << 20; run++)
      check_run(run << 12, rounding);
}

TEST(every_half_widens_exactly) {
  static uint16_t halves[1 << 16];
  static float floats[1 << 16];
  for (unsigned bits = 0; bits < COUNT_OF(halves); bits++)
    halves[bits] = (uint16_t)bits;
  convert_lanes(isa_best(), (struct conversion){SCALAR_F16, SCALAR_F32}, floats, halves,
                COUNT_OF(halves));
  for (unsigned bits = 0; bits < COUNT_OF(halves); bits++) {
    assert_true(same(floats[bits], half_value(bits)));
    assert_int_equal(bits_of_float(floats[bits]), bits_of_float(half_to_float(halves[bits])));
  }
}

static void set_value(mpfr_ptr value, enum scalar_type type, uint64_t bits) {
  if (type == SCALAR_F16)
    mpfr_set_d(value, half_value((unsigned)bits), MPFR_RNDN);
  else if (scalar_is_float(type))
    mpfr_set_d(value, type == SCALAR_F32 ? bits_as_float(bits) : bits_as_double(bits), MPFR_RNDN);
  else if (scalar_is_signed(type))
    mpfr_set_si(value, bits_sign_extend(bits, 8 * scalar_size(type)), MPFR_RNDN);
  else
    mpfr_set_ui(value, bits, MPFR_RNDN);
}

static uint64_t expected_integer(struct conversion conversion, mpfr_srcptr exact) {
  const uint64_t mask = bits_mask(8 * scalar_size(conversion.to));
  const mpfr_rnd_t mode = modes[conversion.rounding];
  const uint64_t positive = mpfr_get_ui(exact, mode); // these two saturate, and give 0 for NaN
  const int64_t negative = mpfr_get_si(exact, mode);
  if (!conversion.saturate && !scalar_is_float(conversion.from))
    return (negative < 0 ? (uint64_t)negative : positive) & mask;
  if (!scalar_is_signed(conversion.to))
    return positive < mask ? positive : mask;
  const int64_t largest = (int64_t)(mask >> 1);
  return (negative > largest ? largest : negative < ~largest ? ~largest : negative) & mask;
}

static bool is_right(struct conversion conversion, uint64_t source, uint64_t result) {
  MPFR_DECL_INIT(exact, 64);
  MPFR_DECL_INIT(got, 64);
  set_value(exact, conversion.from, source);
  set_value(got, conversion.to, result);
  const double value = mpfr_get_d(got, MPFR_RNDN);
  switch (conversion.to) {
  case SCALAR_F16: return same(value, rounded_to_half(exact, conversion.rounding));
  case SCALAR_F32: return same(value, mpfr_get_flt(exact, modes[conversion.rounding]));
  case SCALAR_F64: return same(value, mpfr_get_d(exact, modes[conversion.rounding]));
  default: return result == expected_integer(conversion, exact);
  }
}

// Any bits, or a value near a power of two, where ranges end and ties lie.
static uint64_t draw(struct random *random, enum scalar_type type) {
  const unsigned shift = random_below(random, 66);
  const int nudge = (int)random_below(random, 7) - 3, sign = random_below(random, 2) ? 1 : -1;
  const double value = sign * (ldexp(1, (int)shift) + nudge / 2.0);
  if (random_below(random, 3) == 0)
    return random_next(random);
  if (type == SCALAR_F64 && shift == 0)
    return bits_of_double(sign * DBL_MAX);
  if (type == SCALAR_F16)
    return half_from_double(value, ROUND_TO_EVEN);
  if (scalar_is_float(type))
    return (type == SCALAR_F32 ? bits_of_float((float)value) : bits_of_double(value)) + nudge / 3;
  return sign * ((UINT64_C(1) << shift % 64) + nudge);
}

static void check_conversion(struct random *random, struct conversion conversion) {
  enum { COUNT = 203 };
  const size_t from_size = scalar_size(conversion.from), to_size = scalar_size(conversion.to);
  void *sources = calloc(COUNT, from_size), *results = calloc(COUNT, to_size);
  for (size_t i = 0; i < COUNT; i++)
    bits_store(sources, i, from_size, draw(random, conversion.from));
  convert_lanes(isa_best(), conversion, results, sources, COUNT);
  for (size_t i = 0; i < COUNT; i++) {
    const uint64_t source = bits_load(sources, i, from_size),
                   result = bits_load(results, i, to_size);
    if (!is_right(conversion, source, result) || result != convert_scalar(conversion, source))
      fail_msg("%s %#lx to %s in mode %d gave %#lx", scalar_name(conversion.from), source,
               scalar_name(conversion.to), conversion.rounding, result);
  }
  free(sources);
  free(results);
}

TEST(every_conversion_rounds_and_saturates_as_mpfr_does) {
  struct random random = {1};
  for (enum scalar_type from = SCALAR_I8; from <= SCALAR_F64; from++)
    for (enum scalar_type to = SCALAR_I8; to <= SCALAR_F64; to++)
      for (unsigned mode = 0; mode < 2 * ROUNDING_COUNT; mode++)
        check_conversion(&random, (struct conversion){from, to, mode / 2, mode % 2});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(halves_round_as_mpfr_does_on_every_boundary),
      cmocka_unit_test(every_float_rounds_to_half_as_mpfr_does),
      cmocka_unit_test(every_half_widens_exactly),
      cmocka_unit_test(every_conversion_rounds_and_saturates_as_mpfr_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
