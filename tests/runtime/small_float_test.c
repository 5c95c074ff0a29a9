// bfloat16, E4M3, E5M2 and TF32 against MPFR: every value, and both sides of every boundary between
// two values, in every rounding mode.
#include "base/random.h"
#include "runtime/bits.h"
#include "runtime/library/small_float.h"
#include "tests/support/unit.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>

static const mpfr_rnd_t modes[ROUNDING_COUNT] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};

// From SPV_KHR_bfloat16, SPV_INTEL_tensor_float32_conversion and "FP8 Formats for Deep Learning".
static const struct definition {
  const char *name;
  int bits, fraction_bits, bias, shift;
  double largest;
  bool has_infinity;
} definitions[SMALL_FLOAT_COUNT] = {
    [SMALL_BFLOAT16] = {"bfloat16", 16, 7, 127, 0, 0x1.fep127, true},
    [SMALL_E4M3] = {"E4M3", 8, 3, 7, 0, 448, false},
    [SMALL_E5M2] = {"E5M2", 8, 2, 15, 0, 57344, true},
    [SMALL_TF32] = {"TF32", 19, 10, 127, 13, 0x1.ffcp127, true},
};

// As if the format went on past its largest value.
static double magnitude_of(const struct definition *format, uint32_t bits) {
  const int one = 1 << format->fraction_bits, field = (int)bits / one, fraction = (int)bits % one;
  return ldexp(field ? one + fraction : 2 * fraction, field - format->bias - format->fraction_bits);
}

static double value_of(const struct definition *format, uint32_t bits) {
  const uint32_t sign = 1U << (format->bits - 1);
  double magnitude = magnitude_of(format, bits & ~sign);
  if (magnitude > format->largest)
    magnitude = format->has_infinity && bits % (1U << format->fraction_bits) == 0 ? INFINITY : NAN;
  return bits & sign ? -magnitude : magnitude;
}

static bool same(double a, double b) {
  return isnan(a) ? isnan(b) : bits_of_double(a) == bits_of_double(b);
}

// SPV_EXT_float8 says what becomes of a value that is out of range, whatever the mode.
static double rounded(const struct definition *format, mpfr_srcptr exact, enum rounding rounding,
                      bool saturates) {
  const mpfr_exp_t lowest = mpfr_get_emin(), highest = mpfr_get_emax();
  mpfr_t result;
  mpfr_init2(result, format->fraction_bits + 1);
  const int direction = mpfr_set(result, exact, modes[rounding]);
  mpfr_set_emin(2 - format->bias - format->fraction_bits);
  if (format->bits > 8)
    mpfr_set_emax(format->bias + 1);
  mpfr_subnormalize(result, mpfr_check_range(result, direction, modes[rounding]), modes[rounding]);
  mpfr_set_emin(lowest);
  mpfr_set_emax(highest);
  const double value = mpfr_get_d(result, MPFR_RNDN);
  mpfr_clear(result);
  if (fabs(value) > format->largest)
    return copysign(saturates ? format->largest : format->has_infinity ? INFINITY : NAN, value);
  return value;
}

// Both signs, in each mode. Returns the number of roundings.
static size_t check_rounding(enum small_float which, double magnitude) {
  const struct definition *format = &definitions[which];
  MPFR_DECL_INIT(exact, DBL_MANT_DIG);
  size_t count = 0;
  for (int sign = -1; sign <= 1; sign += 2) {
    const double value = copysign(magnitude, sign);
    mpfr_set_d(exact, value, MPFR_RNDN);
    for (enum rounding rounding = ROUND_TO_EVEN; rounding < ROUNDING_COUNT; rounding++)
      for (int saturates = 0; saturates <= (format->bits == 8); saturates++, count++) {
        const uint32_t bits = small_float_round(which, value, rounding, saturates);
        const double expected = rounded(format, exact, rounding, saturates);
        if (bits % (1U << format->shift) ||
            !same(value_of(format, bits >> format->shift), expected))
          fail_msg("%a to %s in mode %d gives %#x, not %a", value, format->name, rounding, bits,
                   expected);
      }
  }
  return count;
}

static void every_value_widens_exactly(void **state) {
  (void)state;
  for (enum small_float which = SMALL_BFLOAT16; which < SMALL_FLOAT_COUNT; which++) {
    const struct definition *format = &definitions[which];
    for (uint32_t bits = 0; bits < 1U << format->bits; bits++)
      if (!same(small_float_widen(which, bits << format->shift), value_of(format, bits)))
        fail_msg("%s %#x widens wrongly", format->name, bits);
  }
}

static void every_boundary_rounds_as_mpfr_does(void **state) {
  (void)state;
  for (enum small_float which = SMALL_BFLOAT16; which < SMALL_FLOAT_COUNT; which++) {
    const struct definition *format = &definitions[which];
    size_t count = check_rounding(which, INFINITY) + check_rounding(which, NAN) +
                   check_rounding(which, DBL_MAX);
    for (uint32_t bits = 0; !bits || magnitude_of(format, bits - 1) <= format->largest; bits++) {
      const double value = magnitude_of(format, bits);
      const double boundaries[] = {value, (value + magnitude_of(format, bits + 1)) / 2};
      for (size_t i = 0; i < 2; i++)
        count += check_rounding(which, boundaries[i]) +
                 check_rounding(which, nextafter(boundaries[i], 0)) +
                 check_rounding(which, nextafter(boundaries[i], INFINITY));
    }
    print_message("%s: %zu roundings\n", format->name, count);
  }
}

// One product in 256 or so is a tie, which a far smaller addend must break.
static void fma_rounds_once(void **state) {
  (void)state;
  const struct definition *format = &definitions[SMALL_BFLOAT16];
  MPFR_DECL_INIT(exact, 600);
  for (uint64_t trial = 0; trial < 500000; trial++) {
    const uint64_t bits = random_mix(trial);
    const uint32_t a = bits & 0xffff, b = bits >> 16 & 0xffff, c = bits >> 32 & 0xffff;
    mpfr_set_d(exact, value_of(format, a), MPFR_RNDN);
    mpfr_mul_d(exact, exact, value_of(format, b), MPFR_RNDN);
    mpfr_add_d(exact, exact, value_of(format, c), MPFR_RNDN);
    if (!same(value_of(format, bfloat16_fma(a, b, c)),
              rounded(format, exact, ROUND_TO_EVEN, false)))
      fail_msg("fma(%#x, %#x, %#x) gives %#x", a, b, c, bfloat16_fma(a, b, c));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_value_widens_exactly),
      cmocka_unit_test(every_boundary_rounds_as_mpfr_does),
      cmocka_unit_test(fma_rounds_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
