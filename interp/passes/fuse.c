// Each operation is a pass over memory, so two in one handler cost little more than one.
#include "interp/passes/passes.h"

static bool can_absorb(const uint32_t *uses, const struct ir_value *user,
                       const struct ir_value *value, enum ir_op op) {
  return value->op == op && value->block == user->block && uses[value->id] == 1 &&
         value->is_varying == user->is_varying;
}

static void fuse_multiply_add(struct ir_function *function, const uint32_t *uses,
                              struct ir_value *sum) {
  for (size_t side = 0; side < 2; side++) {
    const struct ir_value *product = ir_operand(sum, side);
    if (!can_absorb(uses, sum, product, IR_MUL))
      continue;
    struct ir_value *operands[] = {ir_operand(product, 0), ir_operand(product, 1),
                                   ir_operand(sum, 1 - side)};
    ir_insert_before(function, sum);
    ir_replace(sum, ir_add(function, IR_MUL_ADD, sum->type, operands, COUNT_OF(operands)));
    return;
  }
}

void fuse_operations(struct ir_function *function) {
  uint32_t *uses = IR_VALUE_TABLE(function, uint32_t);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (size_t index = 0; index < value->operand_count; index++)
        uses[ir_operand(value, index)->id]++;
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_ADD && value->type == IR_32)
        fuse_multiply_add(function, uses, value);
  optimize_dead_code(function);
}
