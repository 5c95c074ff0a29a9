// Each operation is a pass over memory, so two in one handler cost little more than one.
#include "interp/passes/passes.h"

// outer(inner(a, b), c), where the outer operation is commutative.
static const struct fusion {
  enum ir_op inner, outer, fused;
} FUSIONS[] = {
    {IR_MUL, IR_ADD, IR_MUL_ADD},   {IR_ADD, IR_ADD, IR_ADD_ADD},   {IR_SHL, IR_OR, IR_SHL_OR},
    {IR_LSHR, IR_AND, IR_LSHR_AND}, {IR_LSHR, IR_XOR, IR_LSHR_XOR},
};

static bool can_absorb(const uint32_t *uses, const struct ir_value *user,
                       const struct ir_value *value) {
  return value->block == user->block && uses[value->id] == 1 &&
         value->is_varying == user->is_varying;
}

static void set_operands(struct ir_function *function, struct ir_value *value,
                         struct ir_value *const *operands, uint32_t count) {
  value->operands = (struct ir_value **)arena_copy(function->values, (const void *)operands,
                                                   count * sizeof *operands);
  value->operand_count = count;
}

static void fuse_pair(struct ir_function *function, const uint32_t *uses, struct ir_value *outer,
                      const struct fusion *fusion) {
  for (size_t side = 0; side < 2 && outer->op == fusion->outer; side++) {
    const struct ir_value *inner = ir_operand(outer, side);
    if (inner->op != fusion->inner || !can_absorb(uses, outer, inner))
      continue;
    set_operands(function, outer,
                 (struct ir_value *[]){ir_operand(inner, 0), ir_operand(inner, 1),
                                       ir_operand(outer, 1 - side)},
                 3);
    outer->op = fusion->fused;
  }
}

static void fuse_branch(struct ir_function *function, const uint32_t *uses,
                        struct ir_value *branch) {
  struct ir_value *condition = ir_operand(branch, 0);
  const bool compares = ir_is_comparison(condition->op) && condition->op != IR_FUNO &&
                        can_absorb(uses, branch, condition);
  branch->constant = compares ? condition->op : IR_SLT; // a true bool is negative
  set_operands(function, branch,
               compares ? condition->operands
                        : (struct ir_value *[]){condition, ir_constant(function, IR_32, 0)},
               2);
}

void fuse_operations(struct ir_function *function) {
  uint32_t *uses = IR_VALUE_TABLE(function, uint32_t);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (size_t index = 0; index < value->operand_count; index++)
        uses[ir_operand(value, index)->id]++;
  IR_FOR_EACH_BLOCK (block, function) {
    IR_FOR_EACH_VALUE (value, block)
      for (size_t index = 0; index < COUNT_OF(FUSIONS); index++)
        fuse_pair(function, uses, value, &FUSIONS[index]);
    if (block->last->op == IR_BRANCH)
      fuse_branch(function, uses, block->last);
  }
  optimize_dead_code(function);
}
