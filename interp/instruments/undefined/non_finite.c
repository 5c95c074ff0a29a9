// --check nan: an operation that makes a NaN from numbers, or an infinity from finite ones, poisons
// its result. The poison ends where a result is finite again, as in 1 / (1 + exp(x)), and at a test
// such as isnan.
#include "interp/instruments/state.h"
#include "interp/instruments/undefined/poison.h"

static const struct poison cure = {.kind = POISON_NON_FINITE};

// A rule's option. Otherwise a component of the result depends on that component of each operand.
enum { MIXES_COMPONENTS = 1, ONLY_MOVES };

static const struct rule rules[] = {
    {SpvOpFAdd},
    {SpvOpFSub},
    {SpvOpFMul},
    {SpvOpFDiv},
    {SpvOpFRem},
    {SpvOpFMod},
    {SpvOpFConvert},
    {SpvOpConvertSToF},
    {SpvOpConvertUToF},
    {SpvOpQuantizeToF16},
    {SpvOpVectorTimesScalar},
    {SpvOpDot, .option = MIXES_COMPONENTS},

    // Any builtin that is not listed works component by component.
    {STD(Cross), .option = MIXES_COMPONENTS},
    {STD(Distance), .option = MIXES_COMPONENTS},
    {STD(Length), .option = MIXES_COMPONENTS},
    {STD(Normalize), .option = MIXES_COMPONENTS},
    {STD(Fast_distance), .option = MIXES_COMPONENTS},
    {STD(Fast_length), .option = MIXES_COMPONENTS},
    {STD(Fast_normalize), .option = MIXES_COMPONENTS},
    {STD(Nan), .option = ONLY_MOVES},
    {STD(Select), .option = ONLY_MOVES},
    {STD(Bitselect), .option = ONLY_MOVES},
    {STD(Shuffle), .option = ONLY_MOVES},
    {STD(Shuffle2), .option = ONLY_MOVES},
    {STD(Vloadn), .option = ONLY_MOVES},
    {STD(Vload_half), .option = ONLY_MOVES},
    {STD(Vload_halfn), .option = ONLY_MOVES},
    {STD(Vloada_halfn), .option = ONLY_MOVES},
    {0},
};

static bool is_float(const struct lowering *lowering, spirv_id type) {
  const struct spirv_module *module = lowering->module;
  return spirv_opcode_of(module, spirv_scalar_type(module, type)) == SpvOpTypeFloat;
}

struct float_class {
  struct ir_value *is_nan, *is_not_finite;
};

static struct float_class classify(struct ir_function *function, struct ir_value *value,
                                   unsigned bits) {
  struct ir_value *magnitude = ir_with(function, IR_AND, value, sign_bit(bits) - 1);
  struct ir_value *limit = ir_constant(function, value->type, infinity(bits));
  return (struct float_class){ir_binary(function, IR_ULT, limit, magnitude),
                              ir_binary(function, IR_ULE, limit, magnitude)};
}

// Of all the floats that one component of the result is made from.
static struct float_class classify_operands(struct lowering *lowering, bool mixes,
                                            uint32_t component) {
  struct ir_function *function = lowering->function;
  struct ir_value *none = ir_constant(function, IR_32, 0);
  struct float_class any = {none, none};
  const size_t first = lowering->instruction.opcode == SpvOpExtInst ? 2 : 0;
  for (size_t index = first; index < lowering->instruction.operand_count; index++) {
    const spirv_id type = lower_operand_type(lowering, index);
    if (!is_float(lowering, type))
      continue;
    const struct scalars operand = lower_operand(lowering, index);
    for (uint32_t i = 0; i < operand.count; i++) {
      if (!mixes && operand.count > 1 && i != component)
        continue;
      const struct float_class one =
          classify(function, operand.items[i], spirv_scalar_bits(lowering->module, type));
      any.is_nan = ir_binary(function, IR_OR, any.is_nan, one.is_nan);
      any.is_not_finite = ir_binary(function, IR_OR, any.is_not_finite, one.is_not_finite);
    }
  }
  return any;
}

static const char *operation_name(const struct lowering *lowering) {
  switch (lowering->instruction.opcode) {
  case SpvOpFAdd: return "an addition";
  case SpvOpFSub: return "a subtraction";
  case SpvOpFMul:
  case SpvOpVectorTimesScalar: return "a multiplication";
  case SpvOpFDiv: return "a division";
  case SpvOpFRem:
  case SpvOpFMod: return "a remainder";
  case SpvOpDot: return "dot";
  case SpvOpExtInst: return instruction_name(lowering);
  default: return "a conversion";
  }
}

static const struct poison *describe(const struct lowering *lowering, const char *what) {
  struct arena *arena = lowering->function->arena;
  const struct poison poison = {arena_format(arena, "%s from %s", what, operation_name(lowering)),
                                "it is first made here", .kind = POISON_NON_FINITE};
  return arena_copy(arena, &poison, sizeof poison);
}

static void mark_result(struct lowering *lowering, bool mixes) {
  struct ir_function *function = lowering->function;
  const unsigned bits = spirv_scalar_bits(lowering->module, lowering->instruction.type);
  const struct poison *nan = describe(lowering, "a NaN");
  const struct poison *infinite = describe(lowering, "an infinity");
  const struct scalars plain = lower_value(lowering, lowering->instruction.result);
  const struct scalars result = lower_scalars(lowering, plain.count);
  for (uint32_t i = 0; i < plain.count; i++) {
    const struct float_class given = classify_operands(lowering, mixes, i);
    const struct float_class made = classify(function, plain.items[i], bits);
    struct ir_value *value =
        poison_wrap(function, &cure, plain.items[i], bits, ir_not(function, made.is_not_finite));
    value = poison_wrap(function, nan, value, bits,
                        ir_binary(function, IR_AND, made.is_nan, ir_not(function, given.is_nan)));
    result.items[i] = poison_wrap(
        function, infinite, value, bits,
        ir_binary(function, IR_AND, made.is_not_finite, ir_not(function, given.is_not_finite)));
  }
  lower_define(lowering, result);
}

static bool is_class_test(struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpIsNan:
  case SpvOpIsInf:
  case SpvOpIsFinite:
  case SpvOpIsNormal:
  case SpvOpOrdered:
  case SpvOpUnordered: return true;
  default: return false;
  }
}

static bool has_ordinary_floats(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  const size_t first = instruction.opcode == SpvOpExtInst ? 2 : 0;
  for (size_t index = first; index < instruction.operand_count; index++) {
    const spirv_id type = lower_operand_type(lowering, index);
    if (is_float(lowering, type) && !poison_suits(lowering, type))
      return false;
  }
  return poison_suits(lowering, instruction.type);
}

static void mark_instruction(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  if (is_class_test(instruction))
    poison_whole_result(lowering, &cure, ir_constant(lowering->function, IR_32, UINT32_MAX));
  if (!instruction.type || !is_float(lowering, instruction.type))
    return;
  const struct rule *rule = rule_find(lowering, rules);
  const bool computes = rule ? rule->option != ONLY_MOVES
                             : instruction.opcode == SpvOpExtInst && instruction_name(lowering);
  if (computes && has_ordinary_floats(lowering))
    mark_result(lowering, rule && rule->option == MIXES_COMPONENTS);
}

static bool is_wanted(const struct launch *launch) {
  return launch->settings.checks & CHECK_NAN;
}

const struct instrument non_finite_instrument = {
    .is_wanted = is_wanted,
    .instruction_lowered = mark_instruction,
};
