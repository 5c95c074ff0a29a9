// In `for (i = id; i < n; i += size)`, i is id plus a uniform count. Saying so lets an address that
// uses i keep one shape for the whole loop. Likewise a pointer that steps keeps one root.
#include "interp/passes/passes.h"

static struct ir_value *uniform_step(const struct ir_value *phi, const struct ir_value *next) {
  if (next->op != IR_ADD && next->op != IR_OFFSET)
    return NULL;
  for (size_t side = 0; side < (next->op == IR_ADD ? 2 : 1); side++) {
    struct ir_value *step = ir_operand(next, 1 - side);
    if (ir_operand(next, side) == phi && !step->is_varying &&
        (!step->block || step->block->loop == phi->block->loop ||
         cfg_dominates(step->block, phi->block)))
      return step;
  }
  return NULL;
}

static bool split(struct ir_function *function, const struct ir_loop *loop, struct ir_value *phi) {
  const size_t back = cfg_predecessor_index(loop->header, loop->last);
  const struct ir_value *next = ir_operand(phi, back);
  struct ir_value *step = phi->is_varying || next->op == IR_OFFSET ? uniform_step(phi, next) : NULL;
  if (!step)
    return false;
  ir_insert_before(function, loop->last->last);
  struct ir_value *count = ir_phi(function, loop->header, phi->type);
  count->operands[1 - back] = ir_constant(function, phi->type, 0);
  count->operands[back] =
      ir_add(function, IR_ADD, phi->type, (struct ir_value *[]){count, step}, 2);
  ir_insert_after(function, count);
  ir_replace(phi, ir_binary(function, next->op, ir_operand(phi, 1 - back), count));
  return true;
}

bool induction_split(struct ir_function *function) {
  bool changed = false;
  VECTOR_FOR_EACH (loop, &function->loops)
    IR_FOR_EACH_VALUE (value, (*loop)->header)
      if (value->op == IR_PHI)
        changed |= split(function, *loop, value);
  return changed;
}
