// Arithmetic, logic and comparisons, one component at a time.
#include "interp/lower/tables.h"

enum trait {
  SIGNED = 1, // narrow operands are extended by their sign first
  FLOAT = 2,  // halves are computed as floats, which rounds the same
  WRAPS = 4,  // the result may have bits above a narrow type's
  SWAPPED = 8,
  NEGATED = 16,
  SHIFT = 32,
};

typedef struct ir_value *expansion(struct ir_function *function, enum ir_op op, struct ir_value *a,
                                   struct ir_value *b);

static struct ir_value *remainder_of(struct ir_function *function, enum ir_op divide,
                                     struct ir_value *a, struct ir_value *b) {
  return ir_binary(function, IR_SUB, a,
                   ir_binary(function, IR_MUL, ir_binary(function, divide, a, b), b));
}

// With the sign of the divisor.
static struct ir_value *modulus_of(struct ir_function *function, enum ir_op divide,
                                   struct ir_value *a, struct ir_value *b) {
  struct ir_value *rest = remainder_of(function, divide, a, b);
  struct ir_value *signs_differ =
      ir_with(function, IR_SLT, ir_binary(function, IR_XOR, rest, b), 0);
  struct ir_value *adjusts =
      ir_binary(function, IR_AND, signs_differ, ir_with(function, IR_NE, rest, 0));
  return ir_ternary(function, IR_SELECT, adjusts, ir_binary(function, IR_ADD, rest, b), rest);
}

static struct ir_value *either_way(struct ir_function *function, enum ir_op less,
                                   struct ir_value *a, struct ir_value *b) {
  return ir_binary(function, IR_OR, ir_binary(function, less, a, b),
                   ir_binary(function, less, b, a));
}

static const struct rule {
  enum ir_op op;
  unsigned traits;
  expansion *expand;
} RULES[] = {
    [SpvOpIAdd] = {IR_ADD, WRAPS},
    [SpvOpISub] = {IR_SUB, WRAPS},
    [SpvOpIMul] = {IR_MUL, WRAPS},
    [SpvOpUDiv] = {IR_UDIV},
    [SpvOpSDiv] = {IR_SDIV, SIGNED | WRAPS},
    [SpvOpUMod] = {IR_UDIV, 0, remainder_of},
    [SpvOpSRem] = {IR_SDIV, SIGNED | WRAPS, remainder_of},
    [SpvOpSMod] = {IR_SDIV, SIGNED | WRAPS, modulus_of},
    [SpvOpFAdd] = {IR_FADD, FLOAT | WRAPS},
    [SpvOpFSub] = {IR_FSUB, FLOAT | WRAPS},
    [SpvOpFMul] = {IR_FMUL, FLOAT | WRAPS},
    [SpvOpFDiv] = {IR_FDIV, FLOAT | WRAPS},
    [SpvOpShiftLeftLogical] = {IR_SHL, SHIFT | WRAPS},
    [SpvOpShiftRightLogical] = {IR_LSHR, SHIFT},
    [SpvOpShiftRightArithmetic] = {IR_ASHR, SHIFT | SIGNED | WRAPS},
    [SpvOpBitwiseAnd] = {IR_AND},
    [SpvOpBitwiseOr] = {IR_OR},
    [SpvOpBitwiseXor] = {IR_XOR},
    [SpvOpLogicalAnd] = {IR_AND},
    [SpvOpLogicalOr] = {IR_OR},
    [SpvOpLogicalNotEqual] = {IR_XOR},
    [SpvOpLogicalEqual] = {IR_XOR, NEGATED},
    [SpvOpIEqual] = {IR_EQ},
    [SpvOpINotEqual] = {IR_NE},
    [SpvOpULessThan] = {IR_ULT},
    [SpvOpULessThanEqual] = {IR_ULE},
    [SpvOpUGreaterThan] = {IR_ULT, SWAPPED},
    [SpvOpUGreaterThanEqual] = {IR_ULE, SWAPPED},
    [SpvOpSLessThan] = {IR_SLT, SIGNED},
    [SpvOpSLessThanEqual] = {IR_SLE, SIGNED},
    [SpvOpSGreaterThan] = {IR_SLT, SIGNED | SWAPPED},
    [SpvOpSGreaterThanEqual] = {IR_SLE, SIGNED | SWAPPED},
    [SpvOpFOrdEqual] = {IR_FEQ, FLOAT},
    [SpvOpFUnordNotEqual] = {IR_FEQ, FLOAT | NEGATED},
    [SpvOpFOrdNotEqual] = {IR_FLT, FLOAT, either_way},
    [SpvOpFUnordEqual] = {IR_FLT, FLOAT | NEGATED, either_way},
    [SpvOpFOrdLessThan] = {IR_FLT, FLOAT},
    [SpvOpFOrdLessThanEqual] = {IR_FLE, FLOAT},
    [SpvOpFOrdGreaterThan] = {IR_FLT, FLOAT | SWAPPED},
    [SpvOpFOrdGreaterThanEqual] = {IR_FLE, FLOAT | SWAPPED},
    [SpvOpFUnordGreaterThanEqual] = {IR_FLT, FLOAT | NEGATED},
    [SpvOpFUnordGreaterThan] = {IR_FLE, FLOAT | NEGATED},
    [SpvOpFUnordLessThanEqual] = {IR_FLT, FLOAT | SWAPPED | NEGATED},
    [SpvOpFUnordLessThan] = {IR_FLE, FLOAT | SWAPPED | NEGATED},
};

static unsigned operand_bits(struct lowering *lowering, size_t index) {
  const spirv_id type = spirv_scalar_type(lowering->module, lower_operand_type(lowering, index));
  const struct leaves leaves = lower_leaves(lowering, type);
  if (leaves.count != 1 || leaves.items[0].kind == LEAF_POINTER)
    lower_refuse(lowering, "its operands are not numbers");
  return leaves.items[0].bits;
}

static struct ir_value *widened(struct lowering *lowering, const struct rule *rule,
                                struct ir_value *value, unsigned bits) {
  if (rule->traits & FLOAT)
    return lower_from_half(lowering, value, bits);
  return rule->traits & SIGNED ? lower_sign_extend(lowering, value, bits) : value;
}

static struct ir_value *apply_rule(struct lowering *lowering, const struct rule *rule,
                                   size_t component) {
  struct ir_function *function = lowering->function;
  const unsigned bits = operand_bits(lowering, 0);
  struct ir_value *a = widened(lowering, rule, lower_component(lowering, 0, component), bits);
  struct ir_value *b = lower_component(lowering, 1, component);
  if (rule->traits & SHIFT)
    b = ir_resize(function, b, ir_bits(b->type), ir_bits(a->type), false);
  else if (operand_bits(lowering, 1) == bits)
    b = widened(lowering, rule, b, bits);
  else
    lower_refuse(lowering, "its operands differ in width");
  expansion *expand = rule->expand ? rule->expand : ir_binary;
  struct ir_value *result =
      rule->traits & SWAPPED ? expand(function, rule->op, b, a) : expand(function, rule->op, a, b);
  if (rule->traits & WRAPS)
    return (rule->traits & FLOAT ? lower_to_half : lower_wrap)(lowering, result, bits);
  return rule->traits & NEGATED ? ir_not(function, result) : result;
}

static struct ir_value *apply_unary(struct lowering *lowering, size_t component) {
  struct ir_function *function = lowering->function;
  const unsigned bits = operand_bits(lowering, 0);
  struct ir_value *a = lower_component(lowering, 0, component);
  switch (lowering->instruction.opcode) {
  case SpvOpFNegate: return ir_with(function, IR_XOR, a, (uint64_t)1 << (bits - 1));
  case SpvOpNot: return ir_with(function, IR_XOR, a, ir_ones(bits));
  case SpvOpLogicalNot: return ir_not(function, a);
  default:
    return lower_wrap(lowering, ir_binary(function, IR_SUB, ir_constant(function, a->type, 0), a),
                      bits);
  }
}

bool lower_arithmetic(struct lowering *lowering) {
  const SpvOp opcode = lowering->instruction.opcode;
  const bool is_unary = opcode == SpvOpSNegate || opcode == SpvOpFNegate || opcode == SpvOpNot ||
                        opcode == SpvOpLogicalNot;
  if (!is_unary && ((size_t)opcode >= COUNT_OF(RULES) || !RULES[opcode].op))
    return false;
  const struct scalars result =
      lower_scalars(lowering, lower_leaves(lowering, lowering->instruction.type).count);
  for (size_t component = 0; component < result.count; component++)
    result.items[component] = is_unary ? apply_unary(lowering, component)
                                       : apply_rule(lowering, &RULES[opcode], component);
  lower_define(lowering, result);
  return true;
}
