// Branches and loops within what one instruction expands to.
#include "interp/lower/tables.h"

struct lowered_guard lower_guard(struct lowering *lowering, struct ir_value *condition,
                                 struct ir_value *otherwise) {
  struct ir_function *function = lowering->function;
  struct ir_block *body = ir_block(function);
  struct lowered_guard guard = {ir_block(function)};
  if (otherwise) {
    guard.slot = ir_slot(function, otherwise->type, NULL);
    ir_set(function, guard.slot, otherwise);
  }
  ir_branch(function, condition, body, guard.after);
  ir_insert_at_end(function, body);
  return guard;
}

struct ir_value *lower_end_guard(struct lowering *lowering, struct lowered_guard guard,
                                 struct ir_value *result) {
  struct ir_function *function = lowering->function;
  if (result)
    ir_set(function, guard.slot, result);
  ir_jump(function, guard.after);
  ir_insert_at_end(function, guard.after);
  return result ? ir_get(function, guard.slot) : NULL;
}

struct lowered_loop lower_loop(struct lowering *lowering, struct ir_value *count) {
  struct ir_function *function = lowering->function;
  struct lowered_loop loop = {ir_block(function), ir_slot(function, IR_32, NULL), count};
  ir_set(function, loop.slot, ir_constant(function, IR_32, 0));
  ir_jump(function, loop.body);
  ir_insert_at_end(function, loop.body);
  loop.index = ir_get(function, loop.slot);
  return loop;
}

void lower_end_loop(struct lowering *lowering, struct lowered_loop loop) {
  struct ir_function *function = lowering->function;
  struct ir_block *after = ir_block(function);
  struct ir_value *next = ir_with(function, IR_ADD, loop.index, 1);
  ir_set(function, loop.slot, next);
  ir_branch(function, ir_binary(function, IR_ULT, next, loop.count), loop.body, after);
  ir_insert_at_end(function, after);
}
