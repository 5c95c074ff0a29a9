// Every math function in every precision against MPFR, with the specification's limits.
// LOCKSTEP_MATH_SAMPLES=N draws N arguments for each, and prints the worst errors.
#include "base/random.h"
#include "base/vector.h"
#include "runtime/bits.h"
#include "runtime/library/convert.h"
#include "runtime/library/math.h"
#include "tests/support/unit.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <stdlib.h>

struct format {
  enum scalar_type type;
  int digits, lowest_exponent, highest_exponent; // as in <float.h>
};

static const struct format formats[] = {
    {SCALAR_F16, 11, -13, 16}, {SCALAR_F32, 24, -125, 128}, {SCALAR_F64, 53, -1021, 1024}};

static double value_of(enum scalar_type type, uint64_t bits) {
  return bits_as_double(convert_scalar((struct conversion){type, SCALAR_F64}, bits));
}

static uint64_t bits_of(enum scalar_type type, double value) {
  return convert_scalar((struct conversion){SCALAR_F64, type}, bits_of_double(value));
}

// What MPFR lacks or defines otherwise, from the text of the specification.
static double by_definition(enum math_function function, const struct format *format, double x,
                            double y) {
  int exponent = 0;
  const bool ordinary = isfinite(x) && x != 0;
  const double fraction = frexp(x, &exponent);
  switch (function) {
  case MATH_FREXP: return fraction;
  case MATH_FREXP_EXPONENT: return ordinary ? exponent : 0;
  case MATH_ILOGB: return ordinary ? exponent - 1 : x == 0 ? INT32_MIN : INT32_MAX;
  case MATH_LOGB: return ordinary ? exponent - 1 : x == 0 ? -INFINITY : fabs(x);
  case MATH_MODF: return copysign(isinf(x) ? 0 : x - trunc(x), x);
  case MATH_MAXMAG: return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : x == y ? x : fmax(x, y);
  case MATH_MINMAG: return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : x == y ? x : fmin(x, y);
  case MATH_FRACT:
    if (!ordinary)
      return isnan(x) ? x : copysign(0, x);
    return fmin(x - floor(x), 1 - ldexp(1, -format->digits));
  default: // nextafter: the nearest value beyond the next double
    if (isunordered(x, y) || x == y)
      return isunordered(x, y) ? NAN : y;
    const struct conversion outward = {SCALAR_F64, format->type, y > x ? ROUND_UP : ROUND_DOWN};
    return value_of(format->type, convert_scalar(outward, bits_of_double(nextafter(x, y))));
  }
}

static int rsqrt_reference(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  mpfr_sqrt(result, x, mode);
  return mpfr_ui_div(result, 1, result, mode);
}

static int lgamma_reference(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  return mpfr_lgamma(result, &(int){0}, x, mode);
}

static int sign_reference(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
  int sign;
  mpfr_lgamma(result, &sign, x, mode);
  const bool pole = mpfr_sgn(x) <= 0 && (mpfr_integer_p(x) || mpfr_inf_p(x));
  return mpfr_set_si(result, pole || mpfr_nan_p(x) ? 0 : sign, mode);
}

static int quotient_reference(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
  long quotient = 0;
  mpfr_remquo(result, &quotient, x, y, mode);
  return mpfr_set_si(result, mpfr_nan_p(result) ? 0 : quotient % 128, mode);
}

static int powr_reference(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t mode) {
  return mpfr_nan_p(y) ? mpfr_set(result, y, mode) : mpfr_powr(result, x, y, mode);
}

#define ROUNDED {0.5, 0.5, 0.5}
#define HALF_AND_REST(half, rest) {half, rest, rest}

static const struct reference {
  double ulps[3]; // for each of `formats`
  int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  int (*with_integer)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t);
} references[MATH_FUNCTION_COUNT] = {
    [MATH_ACOS] = {HALF_AND_REST(2, 4), mpfr_acos},
    [MATH_ACOSH] = {HALF_AND_REST(2, 4), mpfr_acosh},
    [MATH_ACOSPI] = {HALF_AND_REST(2, 5), mpfr_acospi},
    [MATH_ASIN] = {HALF_AND_REST(2, 4), mpfr_asin},
    [MATH_ASINH] = {HALF_AND_REST(2, 4), mpfr_asinh},
    [MATH_ASINPI] = {HALF_AND_REST(2, 5), mpfr_asinpi},
    [MATH_ATAN] = {HALF_AND_REST(2, 5), mpfr_atan},
    [MATH_ATANH] = {HALF_AND_REST(2, 5), mpfr_atanh},
    [MATH_ATANPI] = {HALF_AND_REST(2, 5), mpfr_atanpi},
    [MATH_ATAN2] = {HALF_AND_REST(2, 6), .binary = mpfr_atan2},
    [MATH_ATAN2PI] = {HALF_AND_REST(2, 6), .binary = mpfr_atan2pi},
    [MATH_CBRT] = {HALF_AND_REST(2, 2), mpfr_cbrt},
    [MATH_COS] = {HALF_AND_REST(2, 4), mpfr_cos},
    [MATH_COSH] = {HALF_AND_REST(2, 4), mpfr_cosh},
    [MATH_COSPI] = {HALF_AND_REST(2, 4), mpfr_cospi},
    [MATH_SIN] = {HALF_AND_REST(2, 4), mpfr_sin},
    [MATH_SINH] = {HALF_AND_REST(2, 4), mpfr_sinh},
    [MATH_SINPI] = {HALF_AND_REST(2, 4), mpfr_sinpi},
    [MATH_TAN] = {HALF_AND_REST(2, 5), mpfr_tan},
    [MATH_TANH] = {HALF_AND_REST(2, 5), mpfr_tanh},
    [MATH_TANPI] = {HALF_AND_REST(2, 6), mpfr_tanpi},
    [MATH_EXP] = {HALF_AND_REST(2, 3), mpfr_exp},
    [MATH_EXP2] = {HALF_AND_REST(2, 3), mpfr_exp2},
    [MATH_EXP10] = {HALF_AND_REST(2, 3), mpfr_exp10},
    [MATH_LOG] = {HALF_AND_REST(2, 3), mpfr_log},
    [MATH_LOG2] = {HALF_AND_REST(2, 3), mpfr_log2},
    [MATH_LOG10] = {HALF_AND_REST(2, 3), mpfr_log10},
    [MATH_EXPM1] = {HALF_AND_REST(2, 3), mpfr_expm1},
    [MATH_LOG1P] = {HALF_AND_REST(2, 2), mpfr_log1p},
    [MATH_HYPOT] = {HALF_AND_REST(2, 4), .binary = mpfr_hypot},
    [MATH_POW] = {HALF_AND_REST(4, 16), .binary = mpfr_pow},
    [MATH_POWN] = {HALF_AND_REST(4, 16), .with_integer = mpfr_pow_si},
    [MATH_POWR] = {HALF_AND_REST(4, 16), .binary = powr_reference},
    [MATH_ROOTN] = {HALF_AND_REST(4, 16), .with_integer = mpfr_rootn_si},
    [MATH_SQRT] = {ROUNDED, mpfr_sqrt},
    [MATH_RSQRT] = {HALF_AND_REST(1, 2), rsqrt_reference},
    [MATH_ERF] = {HALF_AND_REST(4, 16), mpfr_erf},
    [MATH_ERFC] = {HALF_AND_REST(4, 16), mpfr_erfc},
    [MATH_TGAMMA] = {HALF_AND_REST(4, 16), mpfr_gamma},
    [MATH_LGAMMA] = {HALF_AND_REST(4, 16), lgamma_reference}, // the specification sets no limit
    [MATH_LGAMMA_SIGN] = {{0}, sign_reference},
    [MATH_CEIL] = {{0}, mpfr_rint_ceil},
    [MATH_FLOOR] = {{0}, mpfr_rint_floor},
    [MATH_TRUNC] = {{0}, mpfr_rint_trunc},
    [MATH_RINT] = {{0}, mpfr_rint},
    [MATH_ROUND] = {{0}, mpfr_rint_round},
    [MATH_FRACT] = {ROUNDED},
    [MATH_FMOD] = {{0}, .binary = mpfr_fmod},
    [MATH_REMAINDER] = {{0}, .binary = mpfr_remainder},
    [MATH_REMQUO_QUOTIENT] = {{0}, .binary = quotient_reference},
    [MATH_FMA] = {ROUNDED},
    [MATH_LDEXP] = {ROUNDED, .with_integer = mpfr_mul_2si},
    [MATH_FDIM] = {ROUNDED, .binary = mpfr_dim},
};

static void compute(mpfr_ptr exact, enum math_function function, const struct format *format,
                    const double values[3]) {
  const struct reference *reference = &references[function];
  MPFR_DECL_INIT(x, 53);
  MPFR_DECL_INIT(y, 53);
  MPFR_DECL_INIT(z, 53);
  mpfr_set_d(x, values[0], MPFR_RNDN);
  mpfr_set_d(y, values[1], MPFR_RNDN);
  mpfr_set_d(z, values[2], MPFR_RNDN);
  if (reference->unary)
    reference->unary(exact, x, MPFR_RNDN);
  else if (reference->binary)
    reference->binary(exact, x, y, MPFR_RNDN);
  else if (reference->with_integer)
    reference->with_integer(exact, x, (long)values[1], MPFR_RNDN);
  else if (function == MATH_FMA)
    mpfr_fma(exact, x, y, z, MPFR_RNDN);
  else
    mpfr_set_d(exact, by_definition(function, format, values[0], values[1]), MPFR_RNDN);
}

// An infinity counts as the first value past the largest, or as right if the answer is beyond that.
static double error_in_ulps(const struct format *format, double got, mpfr_srcptr exact) {
  if (!mpfr_regular_p(exact)) {
    const double wanted = mpfr_get_d(exact, MPFR_RNDN);
    return (isnan(wanted) ? isnan(got) : bits_of_double(got) == bits_of_double(wanted)) ? 0
                                                                                        : INFINITY;
  }
  if (isnan(got) || !signbit(got) != !mpfr_signbit(exact))
    return INFINITY;
  long exponent = mpfr_get_exp(exact);
  if (isinf(got) && exponent > format->highest_exponent)
    return 0;
  MPFR_DECL_INIT(difference, 128);
  if (isinf(got))
    mpfr_set_si_2exp(difference, got < 0 ? -1 : 1, format->highest_exponent, MPFR_RNDN);
  else
    mpfr_set_d(difference, got, MPFR_RNDN);
  mpfr_sub(difference, difference, exact, MPFR_RNDN);
  exponent = exponent < format->lowest_exponent ? format->lowest_exponent : exponent;
  mpfr_mul_2si(difference, difference, format->digits - exponent, MPFR_RNDN);
  return fabs(mpfr_get_d(difference, MPFR_RNDN));
}

enum { EDGE_COUNT = 26, EDGE_PAIRS = EDGE_COUNT * EDGE_COUNT };

static double edge(const struct format *format, size_t index) {
  const double edges[EDGE_COUNT / 2] = {
      0,
      1,
      INFINITY,
      NAN,
      0.5,
      1.5,
      2,
      3,
      1 - ldexp(1, -format->digits),
      ldexp(1, format->lowest_exponent - 1),
      ldexp(1, format->lowest_exponent - format->digits),
      ldexp(2, format->lowest_exponent - format->digits),
      ldexp(1 - ldexp(1, -format->digits), format->highest_exponent)};
  return index % 2 ? -edges[index % EDGE_COUNT / 2] : edges[index % EDGE_COUNT / 2];
}

// Any bits at all, or one of the ranges where functions change their method or leave the format.
static uint64_t draw(struct random *random, const struct format *format) {
  const double unit = ldexp((double)(int64_t)random_next(random), -63);
  const int shift = (int)random_below(random, format->digits + 4);
  const double choices[] = {unit,
                            4 * unit,
                            30 * unit,
                            1.1 * unit * format->highest_exponent,
                            ldexp(unit, shift),
                            ldexp(unit, -shift),
                            1 + ldexp(unit, -shift),
                            rint(ldexp(unit, shift)) * M_PI_2};
  const size_t choice = random_below(random, COUNT_OF(choices) + 3);
  if (choice < COUNT_OF(choices))
    return bits_of(format->type, choices[choice]);
  return random_next(random) & bits_mask(8 * scalar_size(format->type));
}

struct samples {
  size_t count;
  enum scalar_type types[4]; // of the result and the operands
  void *operands[3];
};

static struct samples draw_samples(enum math_function function, const struct format *format) {
  const char *wanted = getenv("LOCKSTEP_MATH_SAMPLES"), *shape = math_shape(function);
  struct samples samples = {EDGE_PAIRS + (wanted ? strtoul(wanted, NULL, 10) : 1001)};
  struct random random = {function};
  for (size_t k = 0; k < 4; k++)
    samples.types[k] = k < strlen(shape) && shape[k] == 'i' ? SCALAR_I32 : format->type;
  for (size_t k = 0; k < 3; k++) {
    const enum scalar_type type = samples.types[k + 1];
    samples.operands[k] = calloc(samples.count, scalar_size(type));
    for (size_t i = 0; i < samples.count; i++) {
      const double value = i < EDGE_PAIRS ? edge(format, k == 1 ? i / EDGE_COUNT : i + k)
                                          : value_of(format->type, draw(&random, format));
      bits_store(samples.operands[k], i, scalar_size(type), bits_of(type, value));
    }
  }
  return samples;
}

static uint64_t operand(const struct samples *samples, size_t k, size_t i) {
  return bits_load(samples->operands[k], i, scalar_size(samples->types[k + 1]));
}

static uint64_t result_of(enum math_function function, const struct format *format,
                          const struct samples *samples, size_t i) {
  return math_scalar(function, format->type, operand(samples, 0, i), operand(samples, 1, i),
                     operand(samples, 2, i));
}

static bool is_special(double x) {
  return !isfinite(x) || x == 0 || fabs(x) == 1;
}

static bool is_accurate(enum math_function function, const struct format *format,
                        const struct samples *samples) {
  static const struct format integer = {SCALAR_I32, 32, 32, 33};
  const size_t operand_count = strlen(math_shape(function)) - 1;
  double worst = 0, worst_values[3] = {0};
  MPFR_DECL_INIT(exact, 128);
  for (size_t i = 0; i < samples->count; i++) {
    double values[3] = {0};
    for (size_t k = 0; k < operand_count; k++)
      values[k] = value_of(samples->types[k + 1], operand(samples, k, i));
    compute(exact, function, format, values);
    const double got = value_of(samples->types[0], result_of(function, format, samples, i));
    double error = error_in_ulps(samples->types[0] == SCALAR_I32 ? &integer : format, got, exact);
    // Where the specification prescribes a value, there is no allowance.
    if (error != 0 && is_special(values[0]) && is_special(values[1]) && mpfr_min_prec(exact) <= 2 &&
        operand_count < 3)
      error = INFINITY;
    // Near the negative roots of lgamma, only the absolute error is small.
    if (function == MATH_LGAMMA && values[0] < -2 && fabs(got) < 1)
      error *= fabs(got);
    if (error > worst) {
      worst = error;
      memcpy(worst_values, values, sizeof values);
    }
  }
  const bool accurate = worst <= references[function].ulps[format - formats];
  if (!accurate || getenv("LOCKSTEP_MATH_SAMPLES"))
    print_message("%s%s %s: %.2f ulps at (%a, %a, %a)\n",
                  accurate ? "" : "over the limit: ", math_name(function),
                  scalar_name(format->type), worst, worst_values[0], worst_values[1],
                  worst_values[2]);
  return accurate;
}

static bool lanes_agree(enum math_function function, const struct format *format,
                        const struct samples *samples) {
  const size_t size = scalar_size(samples->types[0]);
  void *results = calloc(samples->count, size);
  size_t differences = 0;
  for (enum isa isa = ISA_BASELINE; isa <= isa_best(); isa++) {
    math_lanes(isa, function, format->type, results, (const void *const *)samples->operands,
               samples->count);
    for (size_t i = 0; i < samples->count; i++)
      differences += bits_load(results, i, size) != result_of(function, format, samples, i);
  }
  free(results);
  if (differences)
    print_message("%s %s: %zu differ\n", math_name(function), scalar_name(format->type),
                  differences);
  return !differences;
}

static void check_all(bool (*check)(enum math_function, const struct format *,
                                    const struct samples *)) {
  size_t failures = 0;
  for (enum math_function function = 0; function < MATH_FUNCTION_COUNT; function++)
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
      const struct samples samples = draw_samples(function, &formats[i]);
      failures += !check(function, &formats[i], &samples);
      for (size_t k = 0; k < 3; k++)
        free(samples.operands[k]);
    }
  mpfr_free_cache();
  assert_int_equal(failures, 0);
}

TEST(every_function_is_within_its_limit) {
  check_all(is_accurate);
}

TEST(every_instruction_set_gives_the_bits_of_the_scalar_form) {
  check_all(lanes_agree);
}

TEST(a_power_that_the_type_can_hold_is_exact) {
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    const enum scalar_type type = formats[i].type;
    for (int64_t base = 2; base < 2048; base++)
      for (int64_t n = 1, power = base; power < (INT64_C(1) << formats[i].digits) / 2;
           n++, power *= base)
        assert_int_equal(math_scalar(MATH_POW, type, bits_of(type, base), bits_of(type, n), 0),
                         bits_of(type, power));
  }
}

TEST(the_usual_ways_to_spell_pi_give_the_nearest_value) {
  for (size_t i = 0; i < COUNT_OF(formats); i++) {
    const enum scalar_type type = formats[i].type;
    const uint64_t one = bits_of(type, 1);
    assert_int_equal(math_scalar(MATH_ATAN, type, one, 0, 0), bits_of(type, M_PI_4));
    assert_int_equal(math_scalar(MATH_ATAN2, type, one, one, 0), bits_of(type, M_PI_4));
    assert_int_equal(math_scalar(MATH_ASIN, type, one, 0, 0), bits_of(type, M_PI_2));
    assert_int_equal(math_scalar(MATH_ACOS, type, bits_of(type, -1), 0, 0), bits_of(type, M_PI));
  }
}

TEST(a_half_fma_rounds_once) {
  // 683 * 3 is 2049, halfway between two halves. In float the 2^-24 that decides it would be lost.
  const uint64_t sum = math_scalar(MATH_FMA, SCALAR_F16, bits_of(SCALAR_F16, 683),
                                   bits_of(SCALAR_F16, 3), bits_of(SCALAR_F16, 0x1p-24));
  assert_int_equal(sum, bits_of(SCALAR_F16, 2050));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_function_is_within_its_limit),
      cmocka_unit_test(every_instruction_set_gives_the_bits_of_the_scalar_form),
      cmocka_unit_test(a_power_that_the_type_can_hold_is_exact),
      cmocka_unit_test(the_usual_ways_to_spell_pi_give_the_nearest_value),
      cmocka_unit_test(a_half_fma_rounds_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
