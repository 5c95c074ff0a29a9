// --check arithmetic: the operands for which each instruction's result is undefined. A row is a
// rule whose function gives that condition, and whose option says what to call the fault.
#include "interp/instruments/state.h"
#include "interp/instruments/undefined/poison.h"
#include "interp/lower/tables.h"

#include <float.h>

enum arithmetic_fault {
  ZERO_DIVISOR,
  LARGE_QUOTIENT,
  SIGNED_OVERFLOW,
  UNSIGNED_OVERFLOW,
  LONG_SHIFT,
  LARGE_FLOAT,
  VECTOR_INDEX,
  WIDE_FACTOR,
  CROSSED_LIMITS,
  CROSSED_EDGES,
  MIX_WEIGHT,
  NOT_FINITE,
  LARGE_ANGLE,
  LONG_VECTOR,
  LONG_FIELD,
  EMPTY_BALLOT,
  BALLOT_INDEX,
  WRONG_EXPANSION,
  FROZEN,
};

static const struct poison faults[] = {
    [ZERO_DIVISOR] = {"the result of a division by zero", "the divisor is zero here"},
    [LARGE_QUOTIENT] = {"the result of a division that overflows",
                        "the least integer of its type is divided by -1 here"},
    [SIGNED_OVERFLOW] = {"the result of a signed overflow", "this operation overflows",
                         "use a wider type, or an unsigned one if it is meant to wrap"},
    [UNSIGNED_OVERFLOW] = {"the result of an unsigned overflow",
                           "this operation overflows, and is marked NoUnsignedWrap"},
    [LONG_SHIFT] = {"the result of an oversized shift",
                    "the count is not below the operand's width here",
                    "OpenCL C masks the count, but SPIR-V and LLVM IR do not"},
    [LARGE_FLOAT] = {"the result of a conversion that is out of range",
                     "this float is a NaN, or one that the integer type cannot hold",
                     "the _sat forms, such as convert_int_sat, are defined for every value"},
    [VECTOR_INDEX] = {"the result of an index outside a vector",
                      "the vector has no such component"},
    [WIDE_FACTOR] = {"the result of a 24-bit multiplication of a wider number",
                     "a factor does not fit in 24 bits here, so devices differ",
                     "use * in place of mul24 or mad24"},
    [CROSSED_LIMITS] = {"the result of clamp with crossed limits",
                        "the minimum is above the maximum here"},
    [CROSSED_EDGES] = {"the result of smoothstep outside its domain",
                       "edge0 is not below edge1 here, or an operand is a NaN"},
    [MIX_WEIGHT] = {"the result of mix outside its domain",
                    "the weight is not between 0 and 1 here",
                    "x + (y - x) * a is defined for any weight"},
    [NOT_FINITE] = {"the result of min or max of a NaN or an infinity",
                    "an operand is not finite here", "fmin and fmax are defined for every value"},
    [LARGE_ANGLE] = {"the result of a half_ function of too large an angle",
                     "the angle is not between -65536 and 65536 here"},
    [LONG_VECTOR] = {"the result of fast_normalize of too long a vector",
                     "the sum of the squares is above FLT_MAX here",
                     "normalize is defined for every vector"},
    [LONG_FIELD] = {"the result of a bit field outside its operand",
                    "the offset and the count add up to more than the operand's width here"},
    [EMPTY_BALLOT] = {"the result of a search in an empty ballot",
                      "no work-item's bit is set here"},
    [BALLOT_INDEX] = {"the result of an index outside a ballot",
                      "the sub-group has no such work-item"},
    [WRONG_EXPANSION] = {"the result of a wrongly translated LLVM intrinsic",
                         "the translator's function spirv.llvm_* is undefined for these operands",
                         "the fault is the SPIR-V translator's, and not the source's: translate "
                         "with lockstep-spirv, or write the operation another way"},
    [FROZEN] = {NULL},
};

// llvm-spirv and LLVM's back end expand some intrinsics into functions that are named after them.
static bool is_in_expansion(const struct lowering *lowering, const char *prefix) {
  const char *name =
      lowering->frame ? spirv_name(lowering->module, lowering->frame->function->id) : NULL;
  return name && text_skip(&name, prefix);
}

static const struct poison *poison_for(const struct lowering *lowering,
                                       enum arithmetic_fault fault) {
  return &faults[is_in_expansion(lowering, "spirv.llvm_") ? WRONG_EXPANSION : fault];
}

static void mark(const struct expansion *expansion) {
  poison_result(expansion->lowering, poison_for(expansion->lowering, expansion->rule->option),
                expand_components(expansion, expansion->rule->each));
}

static void mark_whole(const struct expansion *expansion, struct ir_value *condition) {
  poison_whole_result(expansion->lowering, &faults[expansion->rule->option], condition);
}

static bool is_decorated(const struct lowering *lowering, SpvDecoration decoration) {
  return spirv_decoration(lowering->module, lowering->instruction.result, decoration) != NULL;
}

static struct ir_value *at_least(struct ir_function *function, struct ir_value *value,
                                 uint64_t limit) {
  return ir_binary(function, IR_ULE, ir_constant(function, value->type, limit), value);
}

// Integers.

static struct ir_value *divides_by_zero(const struct expansion *expansion,
                                        struct ir_value *const *x) {
  return WITH(EQ, x[1], 0);
}

static struct ir_value *quotient_overflows(const struct expansion *expansion,
                                           struct ir_value *const *x) {
  return BINARY(AND, WITH(EQ, x[0], sign_bit(expansion->bits)),
                WITH(EQ, x[1], ir_ones(expansion->bits)));
}

// At the top of its register, a narrow number overflows when the register does.
static struct ir_value *raised(const struct expansion *expansion, struct ir_value *value) {
  return WITH(SHL, value, ir_bits(value->type) - expansion->bits);
}

static struct ir_value *sum_overflows(const struct expansion *expansion,
                                      struct ir_value *const *x) {
  struct ir_value *a = raised(expansion, x[0]), *b = raised(expansion, x[1]);
  struct ir_value *sum = BINARY(ADD, a, b);
  return expansion->is_signed ? BINARY(XOR, BINARY(SLT, sum, a), WITH(SLT, b, 0))
                              : BINARY(ULT, sum, a);
}

static struct ir_value *difference_overflows(const struct expansion *expansion,
                                             struct ir_value *const *x) {
  struct ir_value *a = raised(expansion, x[0]), *b = raised(expansion, x[1]);
  return expansion->is_signed ? BINARY(XOR, BINARY(SLT, a, BINARY(SUB, a, b)), WITH(SLT, b, 0))
                              : BINARY(ULT, a, b);
}

static struct ir_value *product_overflows(const struct expansion *expansion,
                                          struct ir_value *const *x) {
  struct ir_value *a = raised(expansion, x[0]);
  if (!expansion->is_signed)
    return WITH(NE, BINARY(UMULH, a, x[1]), 0);
  return BINARY(NE, BINARY(SMULH, a, x[1]), WITH(ASHR, BINARY(MUL, a, x[1]), ir_bits(a->type) - 1));
}

static struct ir_value *negation_overflows(const struct expansion *expansion,
                                           struct ir_value *const *x) {
  return WITH(EQ, x[0], sign_bit(expansion->bits));
}

static struct ir_value *shift_overflows(const struct expansion *expansion,
                                        struct ir_value *const *x) {
  struct ir_value *a = raised(expansion, x[0]);
  struct ir_value *count = ir_resize(expansion->function, x[1], 32, ir_bits(a->type), false);
  struct ir_value *shifted = BINARY(SHL, a, count);
  return BINARY(NE, a,
                expansion->is_signed ? BINARY(ASHR, shifted, count) : BINARY(LSHR, shifted, count));
}

static bool is_in_funnel_shift(const struct lowering *lowering) {
  if (!is_in_expansion(lowering, "spirv.llvm_fsh"))
    return false;
  const struct spirv_function *function = lowering->frame->function;
  return function->parameter_count == 3 &&
         spirv_type_of(lowering->module, function->parameters[0]) == lowering->instruction.type &&
         spirv_type_of(lowering->module, function->parameters[1]) == lowering->instruction.type;
}

// For a count of 0 such a function gives `a | b >> width`. A rotation has a == b, so its result is
// right whether a device masks the count or shifts everything out, and the source has no fault.
static struct ir_value *spoils_funnel_shift(const struct expansion *expansion, uint32_t component) {
  struct lowering *lowering = expansion->lowering;
  const spirv_id *parameters = lowering->frame->function->parameters;
  return BINARY(NE, lower_value(lowering, parameters[0]).items[component],
                lower_value(lowering, parameters[1]).items[component]);
}

static void mark_shift(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const bool is_funnel = is_in_funnel_shift(lowering);
  const struct scalars conditions = lower_scalars(lowering, expansion->result_count);
  for (uint32_t i = 0; i < conditions.count; i++) {
    struct ir_value *is_long =
        at_least(expansion->function, lower_component(lowering, 1, i), expansion->result_bits);
    conditions.items[i] =
        is_funnel ? BINARY(AND, is_long, spoils_funnel_shift(expansion, i)) : is_long;
  }
  poison_result(lowering, poison_for(lowering, LONG_SHIFT), conditions);
}

static struct ir_value *has_wide_factor(const struct expansion *expansion,
                                        struct ir_value *const *x) {
  const uint64_t bias = expansion->is_signed ? 1 << 23 : 0;
  return at_least(expansion->function, BINARY(OR, WITH(ADD, x[0], bias), WITH(ADD, x[1], bias)),
                  1 << 24);
}

static struct ir_value *limits_cross(const struct expansion *expansion, struct ir_value *const *x) {
  if (expansion->result_is_float)
    return BINARY(FLT, x[2], x[1]);
  return expansion->is_signed ? BINARY(SLT, x[2], x[1]) : BINARY(ULT, x[2], x[1]);
}

// The offset and the count are the last two operands.
static struct ir_value *field_overruns(const struct expansion *expansion,
                                       struct ir_value *const *x) {
  const size_t last = strlen(expansion->rule->operands) - 1;
  struct ir_value *offset = x[last - 1], *count = x[last];
  return at_least(expansion->function,
                  BINARY(UMAX, BINARY(UMAX, offset, count), BINARY(ADD, offset, count)),
                  expansion->bits + 1);
}

// Floats.

// False for a NaN.
static struct ir_value *is_between(const struct expansion *expansion, struct ir_value *value,
                                   double low, double high) {
  return BINARY(AND, BINARY(FLE, FLOAT_LIKE(value, low), value),
                BINARY(FLE, value, FLOAT_LIKE(value, high)));
}

static struct ir_value *does_not_fit(const struct expansion *expansion, struct ir_value *const *x) {
  static const enum ir_op steps[ROUNDING_COUNT] = {IR_RINT, IR_FTRUNC, IR_CEIL, IR_FLOOR};
  const bool to_signed = expansion->rule->code == SpvOpConvertFToS;
  const double limit = ldexp(1, (int)expansion->result_bits - to_signed);
  struct ir_value *whole =
      expand_unary(expansion->function,
                   steps[rounding_of_instruction(expansion->lowering, ROUND_TO_ZERO)], x[0]);
  return NOT(BINARY(AND, BINARY(FLE, FLOAT_LIKE(whole, to_signed ? -limit : 0), whole),
                    BINARY(FLT, whole, FLOAT_LIKE(whole, limit))));
}

static struct ir_value *edges_cross(const struct expansion *expansion, struct ir_value *const *x) {
  return BINARY(OR, NOT(BINARY(FLT, x[0], x[1])), BINARY(FUNO, x[2], x[2]));
}

static struct ir_value *weight_is_outside(const struct expansion *expansion,
                                          struct ir_value *const *x) {
  return NOT(is_between(expansion, x[2], 0, 1));
}

static struct ir_value *either_is_not_finite(const struct expansion *expansion,
                                             struct ir_value *const *x) {
  const uint64_t exponent = infinity(expansion->bits);
  return BINARY(OR, WITH(EQ, WITH(AND, x[0], exponent), exponent),
                WITH(EQ, WITH(AND, x[1], exponent), exponent));
}

// A NaN or an infinity gives a NaN, as it does for the exact functions.
static struct ir_value *angle_is_large(const struct expansion *expansion,
                                       struct ir_value *const *x) {
  return BINARY(AND, is_between(expansion, x[0], -FLT_MAX, FLT_MAX),
                NOT(is_between(expansion, x[0], -0x1p16, 0x1p16)));
}

static void mark_long_vector(const struct expansion *expansion) {
  const struct scalars vector = operand_prepared(expansion, 0);
  struct ir_value *sum = FLOAT_LIKE(vector.items[0], 0);
  for (uint32_t i = 0; i < vector.count; i++)
    sum = TERNARY(FMA, vector.items[i], vector.items[i], sum);
  mark_whole(expansion, BINARY(FLT, FLOAT_LIKE(sum, FLT_MAX), sum));
}

// Vectors and ballots.

// The vector is the first operand, and the index the last.
static struct ir_value *index_is_outside(struct lowering *lowering,
                                         struct spirv_instruction access) {
  const struct scalars vector = lower_value(lowering, access.operands[0]);
  const struct scalars index = lower_value(lowering, access.operands[access.operand_count - 1]);
  return at_least(lowering->function, index.items[0], vector.count);
}

static void mark_index(const struct expansion *expansion) {
  mark_whole(expansion, index_is_outside(expansion->lowering, expansion->lowering->instruction));
}

// `(*v)[i] = a` is lowered as a store of `a` alone, which the vector's poison does not reach.
static void mark_component_store(struct lowering *lowering) {
  enum { STORED = 1 }; // of OpStore, and of the IR's store
  struct ir_function *function = lowering->function;
  struct ir_value *store = function->block->last;
  const struct spirv_instruction insert =
      spirv_definition(lowering->module, lowering->instruction.operands[STORED]);
  if (insert.opcode != SpvOpVectorInsertDynamic || !poison_suits(lowering, insert.type) || !store ||
      store->op != IR_STORE || store->access->count != 1)
    return;
  ir_insert_before(function, store);
  store->operands[STORED] =
      poison_wrap(function, &faults[VECTOR_INDEX], ir_operand(store, STORED),
                  store->access->size * 8U, index_is_outside(lowering, insert));
  ir_insert_at_end(function, store->block);
}

// The interpreter gives 64 or -1 where it finds no bit.
static void mark_empty_ballot(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  struct ir_value *position = lower_value(lowering, lowering->instruction.result).items[0];
  mark_whole(expansion, at_least(expansion->function, position, LAUNCH_MAX_SUB_GROUP_SIZE));
}

static void mark_ballot_index(const struct expansion *expansion) {
  enum { INDEX = 2 };
  mark_whole(expansion, BINARY(ULE, expansion_built_in(expansion, SpvBuiltInSubgroupSize),
                               lower_integer(expansion->lowering, INDEX, 32, false)));
}

static void mark_frozen(const struct expansion *expansion) {
  mark_whole(expansion, ir_constant(expansion->function, IR_32, UINT32_MAX));
}

static const struct rule plain_rules[] = {
    {SpvOpUDiv, "uu", divides_by_zero, ZERO_DIVISOR, mark},
    {SpvOpUMod, "uu", divides_by_zero, ZERO_DIVISOR, mark},
    {SpvOpSDiv, "uu", divides_by_zero, ZERO_DIVISOR, mark},
    {SpvOpSRem, "uu", divides_by_zero, ZERO_DIVISOR, mark},
    {SpvOpSMod, "uu", divides_by_zero, ZERO_DIVISOR, mark},
    {SpvOpShiftLeftLogical, .whole = mark_shift},
    {SpvOpShiftRightLogical, .whole = mark_shift},
    {SpvOpShiftRightArithmetic, .whole = mark_shift},
    {SpvOpConvertFToS, "f", does_not_fit, LARGE_FLOAT, mark},
    {SpvOpConvertFToU, "f", does_not_fit, LARGE_FLOAT, mark},
    {SpvOpVectorExtractDynamic, .option = VECTOR_INDEX, .whole = mark_index},
    {SpvOpVectorInsertDynamic, .option = VECTOR_INDEX, .whole = mark_index},
    {SpvOpBitFieldInsert, "uuii", field_overruns, LONG_FIELD, mark},
    {SpvOpBitFieldSExtract, "uii", field_overruns, LONG_FIELD, mark},
    {SpvOpBitFieldUExtract, "uii", field_overruns, LONG_FIELD, mark},
    {SpvOpGroupNonUniformBallotFindLSB, .option = EMPTY_BALLOT, .whole = mark_empty_ballot},
    {SpvOpGroupNonUniformBallotFindMSB, .option = EMPTY_BALLOT, .whole = mark_empty_ballot},
    {SpvOpGroupNonUniformBallotBitExtract, .option = BALLOT_INDEX, .whole = mark_ballot_index},
    {SpvOpFreezeKHR, .option = FROZEN, .whole = mark_frozen},
    {STD(SMul24), "ss", has_wide_factor, WIDE_FACTOR, mark},
    {STD(UMul24), "uu", has_wide_factor, WIDE_FACTOR, mark},
    {STD(SMad24), "ss", has_wide_factor, WIDE_FACTOR, mark},
    {STD(UMad24), "uu", has_wide_factor, WIDE_FACTOR, mark},
    {STD(SClamp), "sss", limits_cross, CROSSED_LIMITS, mark},
    {STD(UClamp), "uuu", limits_cross, CROSSED_LIMITS, mark},
    {STD(FClamp), "fff", limits_cross, CROSSED_LIMITS, mark},
    {STD(Smoothstep), "fff", edges_cross, CROSSED_EDGES, mark},
    {STD(Mix), "fff", weight_is_outside, MIX_WEIGHT, mark},
    {STD(FMin_common), "bb", either_is_not_finite, NOT_FINITE, mark},
    {STD(FMax_common), "bb", either_is_not_finite, NOT_FINITE, mark},
    {STD(Half_cos), "f", angle_is_large, LARGE_ANGLE, mark},
    {STD(Half_sin), "f", angle_is_large, LARGE_ANGLE, mark},
    {STD(Half_tan), "f", angle_is_large, LARGE_ANGLE, mark},
    {STD(Fast_normalize), "f", NULL, LONG_VECTOR, mark_long_vector},
    {0},
};

static const struct rule quotient_rules[] = {
    {SpvOpSDiv, "uu", quotient_overflows, LARGE_QUOTIENT, mark},
    {SpvOpSRem, "uu", quotient_overflows, LARGE_QUOTIENT, mark},
    {SpvOpSMod, "uu", quotient_overflows, LARGE_QUOTIENT, mark},
    {0},
};

// OpenCL C's arithmetic on signed scalars has this decoration. That on vectors wraps.
static const struct rule no_signed_wrap_rules[] = {
    {SpvOpIAdd, "ss", sum_overflows, SIGNED_OVERFLOW, mark},
    {SpvOpISub, "ss", difference_overflows, SIGNED_OVERFLOW, mark},
    {SpvOpIMul, "ss", product_overflows, SIGNED_OVERFLOW, mark},
    {SpvOpSNegate, "u", negation_overflows, SIGNED_OVERFLOW, mark},
    {SpvOpShiftLeftLogical, "si", shift_overflows, SIGNED_OVERFLOW, mark},
    {0},
};

static const struct rule no_unsigned_wrap_rules[] = {
    {SpvOpIAdd, "uu", sum_overflows, UNSIGNED_OVERFLOW, mark},
    {SpvOpISub, "uu", difference_overflows, UNSIGNED_OVERFLOW, mark},
    {SpvOpIMul, "uu", product_overflows, UNSIGNED_OVERFLOW, mark},
    {SpvOpShiftLeftLogical, "ui", shift_overflows, UNSIGNED_OVERFLOW, mark},
    {0},
};

static bool suits_or_is_bool(const struct lowering *lowering, spirv_id type) {
  const struct spirv_module *module = lowering->module;
  return poison_suits(lowering, type) ||
         spirv_opcode_of(module, spirv_scalar_type(module, type)) == SpvOpTypeBool;
}

static void apply(struct lowering *lowering, const struct rule *table) {
  const struct rule *rule = rule_find(lowering, table);
  if (!rule || !suits_or_is_bool(lowering, lowering->instruction.type))
    return;
  for (size_t i = rule->code & EXTENDED ? 2 : 0; i < lowering->instruction.operand_count; i++)
    if (!suits_or_is_bool(lowering, lower_operand_type(lowering, i)))
      return;
  rule_apply(lowering, rule);
}

static void mark_instruction(struct lowering *lowering) {
  if (lowering->instruction.opcode == SpvOpStore)
    mark_component_store(lowering);
  if (!lowering->instruction.type || is_decorated(lowering, SpvDecorationSaturatedConversion))
    return;
  apply(lowering, plain_rules);
  apply(lowering, quotient_rules);
  // llvm-spirv marks the sum of llvm.sadd.with.overflow as one that cannot wrap, though the
  // intrinsic is there for sums that do.
  if (is_in_expansion(lowering, "llvm_sadd_with_overflow_"))
    return;
  if (is_decorated(lowering, SpvDecorationNoSignedWrap))
    apply(lowering, no_signed_wrap_rules);
  if (is_decorated(lowering, SpvDecorationNoUnsignedWrap))
    apply(lowering, no_unsigned_wrap_rules);
}

static bool is_wanted(const struct launch *launch) {
  return launch->settings.checks & CHECK_ARITHMETIC;
}

const struct instrument arithmetic_instrument = {
    .is_wanted = is_wanted,
    .instruction_lowered = mark_instruction,
};
