// Math, common and relational functions. What the IR cannot do in a few operations calls the
// runtime's vector routines.
#include "runtime/library/math.h"

#include "interp/builtins/rules.h"

struct math_map {
  struct ir_map map;
  enum math_function function;
  enum scalar_type precision;
};

static void run_math(const void *data, const struct worker *worker, void *result,
                     const void *const *operands, size_t count) {
  const struct math_map *math = data;
  math_lanes(worker->run->variant.isa, math->function, math->precision, result, operands, count);
}

static void run_half_math(const void *data, const struct worker *worker, void *result,
                          const void *const *operands, size_t count) {
  const char *shape = math_shape(((const struct math_map *)data)->function);
  uint16_t halves[1 + IR_MAP_MAX_OPERANDS][MAX_LANES];
  const void *packed[IR_MAP_MAX_OPERANDS];
  for (size_t i = 1; shape[i]; i++) {
    if (shape[i] == 'f')
      halves_pack(halves[i], operands[i - 1], count);
    packed[i - 1] = shape[i] == 'f' ? halves[i] : operands[i - 1];
  }
  run_math(data, worker, shape[0] == 'f' ? halves[0] : result, packed, count);
  if (shape[0] == 'f')
    halves_unpack(result, halves[0], count);
}

// By function, and then by width divided by 32.
static const struct math_map maps[MATH_FUNCTION_COUNT][3] = {
#define X(NAME, name, shape)                                                                       \
  {{{#name, run_half_math, &maps[MATH_##NAME][0]}, MATH_##NAME, SCALAR_F16},                       \
   {{#name, run_math, &maps[MATH_##NAME][1]}, MATH_##NAME, SCALAR_F32},                            \
   {{#name, run_math, &maps[MATH_##NAME][2]}, MATH_##NAME, SCALAR_F64}},
    MATH_FUNCTIONS(X)
#undef X
};

static struct ir_value *apply(const struct expansion *expansion, enum math_function function,
                              struct ir_value *const *x) {
  const char *shape = math_shape(function);
  return ir_map(expansion->function, &maps[function][expansion->bits / 32].map,
                shape[0] == 'i' ? IR_32 : ir_type_for(expansion->bits), x, strlen(shape) - 1);
}

static struct ir_value *library(const struct expansion *expansion, struct ir_value *const *x) {
  return apply(expansion, expansion->rule->option, x);
}

static struct ir_value *second_result(const struct expansion *expansion,
                                      struct ir_value *const *x) {
  static const enum math_function seconds[MATH_FUNCTION_COUNT] = {
      [MATH_FRACT] = MATH_FLOOR,
      [MATH_MODF] = MATH_TRUNC,
      [MATH_SIN] = MATH_COS,
      [MATH_FREXP] = MATH_FREXP_EXPONENT,
      [MATH_LGAMMA] = MATH_LGAMMA_SIGN,
      [MATH_REMAINDER] = MATH_REMQUO_QUOTIENT,
  };
  return apply(expansion, seconds[expansion->rule->option], x);
}

// The last operand points to where the second result goes.
static void two_results(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const size_t last = strlen(expansion->rule->operands);
  struct ir_value *pointer = operand_pointer(expansion, last);
  const spirv_id type = operand_type(expansion, last), pointee = lower_pointee(lowering, type);
  const struct scalars second = expand_components(expansion, second_result);
  if (spirv_component_count(lowering->module, pointee) != second.count ||
      ir_type_for(spirv_scalar_bits(lowering->module, pointee)) != second.items[0]->type)
    lower_refuse(lowering, "the pointer has the wrong type");
  lower_store(lowering, pointee, lower_space(lowering, type), pointer, second, 0, false);
  lower_define(lowering, expand_components(expansion, library));
}

static struct ir_value *unary(const struct expansion *expansion, struct ir_value *const *x) {
  return expand_unary(expansion->function, expansion->rule->option, x[0]);
}

static struct ir_value *binary(const struct expansion *expansion, struct ir_value *const *x) {
  return ir_binary(expansion->function, expansion->rule->option, x[0], x[1]);
}

static struct ir_value *fused(const struct expansion *expansion, struct ir_value *const *x) {
  return expansion->bits == 16 ? apply(expansion, MATH_FMA, x) : TERNARY(FMA, x[0], x[1], x[2]);
}

static struct ir_value *reciprocal(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(FDIV, FLOAT_LIKE(x[0], 1), x[0]);
}

static struct ir_value *reciprocal_root(const struct expansion *expansion,
                                        struct ir_value *const *x) {
  return BINARY(FDIV, FLOAT_LIKE(x[0], 1), UNARY(SQRT, x[0]));
}

static struct ir_value *magnitude(const struct expansion *expansion, struct ir_value *const *x) {
  return WITH(AND, x[0], sign_bit(expansion->bits) - 1);
}

static struct ir_value *copy_sign(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(OR, magnitude(expansion, x), WITH(AND, x[1], sign_bit(expansion->bits)));
}

static struct ir_value *make_nan(const struct expansion *expansion, struct ir_value *const *x) {
  const uint64_t quiet = smallest_normal(expansion->bits) / 2;
  return WITH(OR, WITH(AND, x[0], quiet - 1), infinity(expansion->bits) | quiet);
}

// The remainder that has the sign of the divisor.
static struct ir_value *modulo(const struct expansion *expansion, struct ir_value *const *x) {
  struct lowering *lowering = expansion->lowering;
  const unsigned bits = expansion->bits;
  struct ir_value *rest = apply(expansion, MATH_FMOD, x);
  struct ir_value *same_sign = copy_sign(expansion, (struct ir_value *[]){rest, x[1]});
  struct ir_value *sum =
      BINARY(FADD, lower_from_half(lowering, rest, bits), lower_from_half(lowering, x[1], bits));
  struct ir_value *stays =
      BINARY(OR, BINARY(EQ, same_sign, rest), WITH(EQ, magnitude(expansion, &rest), 0));
  return TERNARY(SELECT, stays, same_sign, lower_to_half(lowering, sum, bits));
}

static struct ir_value *clamp(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(FMIN, BINARY(FMAX, x[0], x[1]), x[2]);
}

static struct ir_value *degrees(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(FMUL, x[0], FLOAT_LIKE(x[0], 57.295779513082320877));
}

static struct ir_value *radians(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(FMUL, x[0], FLOAT_LIKE(x[0], 0.017453292519943295769));
}

static struct ir_value *mix(const struct expansion *expansion, struct ir_value *const *x) {
  return TERNARY(FMA, BINARY(FSUB, x[1], x[0]), x[2], x[0]);
}

static struct ir_value *step(const struct expansion *expansion, struct ir_value *const *x) {
  return TERNARY(SELECT, BINARY(FLT, x[1], x[0]), FLOAT_LIKE(x[0], 0), FLOAT_LIKE(x[0], 1));
}

static struct ir_value *smooth_step(const struct expansion *expansion, struct ir_value *const *x) {
  struct ir_value *t = BINARY(FDIV, BINARY(FSUB, x[2], x[0]), BINARY(FSUB, x[1], x[0]));
  t = clamp(expansion, (struct ir_value *[]){t, FLOAT_LIKE(t, 0), FLOAT_LIKE(t, 1)});
  return BINARY(FMUL, BINARY(FMUL, t, t), TERNARY(FMA, FLOAT_LIKE(t, -2), t, FLOAT_LIKE(t, 3)));
}

static struct ir_value *sign(const struct expansion *expansion, struct ir_value *const *x) {
  struct ir_value *zero = FLOAT_LIKE(x[0], 0);
  struct ir_value *result = TERNARY(SELECT, BINARY(FUNO, x[0], x[0]), zero, x[0]);
  result = TERNARY(SELECT, BINARY(FLT, x[0], zero), FLOAT_LIKE(zero, -1), result);
  return TERNARY(SELECT, BINARY(FLT, zero, x[0]), FLOAT_LIKE(zero, 1), result);
}

static struct ir_value *is_nan(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(FUNO, x[0], x[0]);
}

static struct ir_value *compare_with_infinity(const struct expansion *expansion,
                                              struct ir_value *const *x) {
  return ir_with(expansion->function, expansion->rule->option, magnitude(expansion, x),
                 infinity(expansion->bits));
}

static struct ir_value *is_normal(const struct expansion *expansion, struct ir_value *const *x) {
  const uint64_t smallest = smallest_normal(expansion->bits);
  return WITH(ULT, WITH(SUB, magnitude(expansion, x), smallest),
              infinity(expansion->bits) - smallest);
}

static struct ir_value *has_sign(const struct expansion *expansion, struct ir_value *const *x) {
  return WITH(NE, WITH(AND, x[0], sign_bit(expansion->bits)), 0);
}

static struct ir_value *is_ordered(const struct expansion *expansion, struct ir_value *const *x) {
  return NOT(BINARY(FUNO, x[0], x[1]));
}

static struct ir_value *is_less_or_greater(const struct expansion *expansion,
                                           struct ir_value *const *x) {
  return BINARY(OR, BINARY(FLT, x[0], x[1]), BINARY(FLT, x[1], x[0]));
}

// The half_ and native_ forms may be less accurate, but are not.
#define RELAXED(name, ...)                                                                         \
  {STD(Half_##name), __VA_ARGS__}, {                                                               \
    STD(Native_##name), __VA_ARGS__                                                                \
  }

const struct rule math_rules[] = {
    {STD(Acos), "b", library, MATH_ACOS},
    {STD(Acosh), "b", library, MATH_ACOSH},
    {STD(Acospi), "b", library, MATH_ACOSPI},
    {STD(Asin), "b", library, MATH_ASIN},
    {STD(Asinh), "b", library, MATH_ASINH},
    {STD(Asinpi), "b", library, MATH_ASINPI},
    {STD(Atan), "b", library, MATH_ATAN},
    {STD(Atan2), "bb", library, MATH_ATAN2},
    {STD(Atan2pi), "bb", library, MATH_ATAN2PI},
    {STD(Atanh), "b", library, MATH_ATANH},
    {STD(Atanpi), "b", library, MATH_ATANPI},
    {STD(Cbrt), "b", library, MATH_CBRT},
    {STD(Cos), "b", library, MATH_COS},
    {STD(Cosh), "b", library, MATH_COSH},
    {STD(Cospi), "b", library, MATH_COSPI},
    {STD(Erf), "b", library, MATH_ERF},
    {STD(Erfc), "b", library, MATH_ERFC},
    {STD(Exp), "b", library, MATH_EXP},
    {STD(Exp2), "b", library, MATH_EXP2},
    {STD(Exp10), "b", library, MATH_EXP10},
    {STD(Expm1), "b", library, MATH_EXPM1},
    {STD(Fdim), "bb", library, MATH_FDIM},
    {STD(Fmod), "bb", library, MATH_FMOD},
    {STD(Hypot), "bb", library, MATH_HYPOT},
    {STD(Ilogb), "b", library, MATH_ILOGB},
    {STD(Ldexp), "bi", library, MATH_LDEXP},
    {STD(Lgamma), "b", library, MATH_LGAMMA},
    {STD(Log), "b", library, MATH_LOG},
    {STD(Log2), "b", library, MATH_LOG2},
    {STD(Log10), "b", library, MATH_LOG10},
    {STD(Log1p), "b", library, MATH_LOG1P},
    {STD(Logb), "b", library, MATH_LOGB},
    {STD(Maxmag), "bb", library, MATH_MAXMAG},
    {STD(Minmag), "bb", library, MATH_MINMAG},
    {STD(Nextafter), "bb", library, MATH_NEXTAFTER},
    {STD(Pow), "bb", library, MATH_POW},
    {STD(Pown), "bi", library, MATH_POWN},
    {STD(Powr), "bb", library, MATH_POWR},
    {STD(Remainder), "bb", library, MATH_REMAINDER},
    {STD(Rootn), "bi", library, MATH_ROOTN},
    {STD(Round), "b", library, MATH_ROUND},
    {STD(Sin), "b", library, MATH_SIN},
    {STD(Sinh), "b", library, MATH_SINH},
    {STD(Sinpi), "b", library, MATH_SINPI},
    {STD(Tan), "b", library, MATH_TAN},
    {STD(Tanh), "b", library, MATH_TANH},
    {STD(Tanpi), "b", library, MATH_TANPI},
    {STD(Tgamma), "b", library, MATH_TGAMMA},

    {STD(Fract), "b", NULL, MATH_FRACT, two_results},
    {STD(Frexp), "b", NULL, MATH_FREXP, two_results},
    {STD(Lgamma_r), "b", NULL, MATH_LGAMMA, two_results},
    {STD(Modf), "b", NULL, MATH_MODF, two_results},
    {STD(Remquo), "bb", NULL, MATH_REMAINDER, two_results},
    {STD(Sincos), "b", NULL, MATH_SIN, two_results},

    {STD(Ceil), "f", unary, IR_CEIL},
    {STD(Floor), "f", unary, IR_FLOOR},
    {STD(Rint), "f", unary, IR_RINT},
    {STD(Trunc), "f", unary, IR_FTRUNC},
    {STD(Sqrt), "f", unary, IR_SQRT},
    {STD(Rsqrt), "f", reciprocal_root},
    {STD(Fmax), "ff", binary, IR_FMAX},
    {STD(Fmin), "ff", binary, IR_FMIN},
    {STD(Fma), "bbb", fused},
    {STD(Mad), "bbb", fused},
    {STD(Fabs), "b", magnitude},
    {STD(Copysign), "bb", copy_sign},
    {STD(Nan), "u", make_nan},

    RELAXED(cos, "b", library, MATH_COS),
    RELAXED(divide, "ff", binary, IR_FDIV),
    RELAXED(exp, "b", library, MATH_EXP),
    RELAXED(exp2, "b", library, MATH_EXP2),
    RELAXED(exp10, "b", library, MATH_EXP10),
    RELAXED(log, "b", library, MATH_LOG),
    RELAXED(log2, "b", library, MATH_LOG2),
    RELAXED(log10, "b", library, MATH_LOG10),
    RELAXED(powr, "bb", library, MATH_POWR),
    RELAXED(recip, "f", reciprocal),
    RELAXED(rsqrt, "f", reciprocal_root),
    RELAXED(sin, "b", library, MATH_SIN),
    RELAXED(sqrt, "f", unary, IR_SQRT),
    RELAXED(tan, "b", library, MATH_TAN),

    {STD(FClamp), "fff", clamp},
    {STD(Degrees), "f", degrees},
    {STD(Radians), "f", radians},
    {STD(FMax_common), "ff", binary, IR_FMAX},
    {STD(FMin_common), "ff", binary, IR_FMIN},
    {STD(Mix), "fff", mix},
    {STD(Step), "ff", step},
    {STD(Smoothstep), "fff", smooth_step},
    {STD(Sign), "f", sign},

    {SpvOpFmaKHR, "bbb", fused},
    {SpvOpFRem, "bb", library, MATH_FMOD},
    {SpvOpFMod, "bb", modulo},
    {SpvOpVectorTimesScalar, "ff", binary, IR_FMUL},
    {SpvOpIsNan, "f", is_nan},
    {SpvOpIsInf, "b", compare_with_infinity, IR_EQ},
    {SpvOpIsFinite, "b", compare_with_infinity, IR_SLT},
    {SpvOpIsNormal, "b", is_normal},
    {SpvOpSignBitSet, "b", has_sign},
    {SpvOpOrdered, "ff", is_ordered},
    {SpvOpUnordered, "ff", binary, IR_FUNO},
    {SpvOpLessOrGreater, "ff", is_less_or_greater},
    {0},
};
