// A pure value moves to the outermost place where its operands are known: before a loop, or into
// the prologue, which runs once for each batch of a worker and not once for each work-group.
#include "interp/passes/passes.h"

static struct ir_block *add_prologue(struct ir_function *function) {
  struct ir_block *entry = function->blocks.items[0], *prologue = ir_block(function);
  function->blocks.items[prologue->order] = entry;
  function->blocks.items[0] = prologue;
  function->place = entry->first->place;
  ir_insert_at_end(function, prologue);
  ir_jump(function, entry);

  // The analysis makes the loops anew, in the same order.
  bool *is_divergent = ARENA_ARRAY(function->scratch, bool, function->loops.count);
  VECTOR_FOR_EACH (loop, &function->loops)
    is_divergent[(*loop)->index] = (*loop)->is_divergent;
  cfg_analyze(function);
  VECTOR_FOR_EACH (loop, &function->loops)
    (*loop)->is_divergent = is_divergent[(*loop)->index];
  return prologue;
}

static bool is_launch_invariant(const struct ir_value *value, const struct ir_block *prologue) {
  if (value->op == IR_INPUT)
    return value->constant >= IR_INPUT_LOCAL_SIZE;
  for (size_t index = 0; index < value->operand_count; index++) {
    const struct ir_block *block = ir_operand(value, index)->block;
    if (block && block != prologue)
      return false;
  }
  return true;
}

static bool is_invariant(const struct ir_value *value, const struct ir_loop *loop) {
  for (size_t index = 0; index < value->operand_count; index++)
    if (loop_contains(loop, ir_operand(value, index)->block))
      return false;
  return true;
}

void hoist_invariants(struct ir_function *function) {
  struct ir_block *prologue = add_prologue(function);
  struct ir_block *entry = prologue->successors[0];
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (!ir_has_flag(value->op, IR_PURE) || block == prologue)
        continue;
      struct ir_block *target = block;
      if (is_launch_invariant(value, prologue))
        target = prologue;
      else if (value->op == IR_INPUT)
        target = entry;
      else
        for (const struct ir_loop *loop = block->loop; loop && is_invariant(value, loop);
             loop = loop->parent)
          target = loop_preheader(loop);
      if (target == block)
        continue;
      ir_insert_before(function, target->last);
      ir_move(function, value);
    }
}
