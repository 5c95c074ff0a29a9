// Arithmetic ignores the mask, so a lane that has left a loop loses the loop's values when the rest
// go round again. What it needs later is copied, under the mask, on the edge by which it leaves.
#include "interp/passes/passes.h"

static bool is_exit(const struct ir_loop *loop, const struct ir_block *block) {
  return block->stays_in_loop && !loop_contains(loop, block->successors[0]);
}

// The divergent loop at this depth that the value has to leave to reach its user, or NULL.
static const struct ir_loop *loop_to_leave(const struct ir_value *value,
                                           const struct ir_block *user, uint32_t depth) {
  const struct ir_loop *loop = value->block ? value->block->loop : NULL;
  while (loop && loop->depth > depth)
    loop = loop->parent;
  if (!loop || loop->depth != depth || !loop->is_divergent || loop_contains(loop, user))
    return NULL;
  return value->op == IR_KEEP && is_exit(loop, value->block) ? NULL : loop;
}

static uint32_t keep_on_exits(struct ir_function *function, const struct ir_loop *loop,
                              struct ir_value *value) {
  const uint32_t slot = ir_slot(function, value->type, NULL);
  for (size_t order = value->block->order; order <= loop->last->order; order++) {
    struct ir_block *edge = function->blocks.items[order];
    if (!is_exit(loop, edge) || !cfg_dominates(value->block, edge))
      continue;
    ir_insert_before(function, edge->last);
    ir_set(function, slot, ir_add(function, IR_KEEP, value->type, &value, 1));
  }
  return slot;
}

static void keep_at_depth(struct ir_function *function, uint32_t depth) {
  struct map slots = {0};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (user, block)
      for (size_t index = 0; index < user->operand_count; index++) {
        struct ir_value *value = ir_operand(user, index);
        struct ir_value *at = user->op == IR_PHI ? block->predecessors.items[index]->last : user;
        const struct ir_loop *loop = loop_to_leave(value, at->block, depth);
        if (!loop)
          continue;
        uint64_t *slot = map_slot(function->scratch, &slots, value->id);
        if (!*slot)
          *slot = keep_on_exits(function, loop, value) + 1;
        ir_insert_before(function, at);
        user->operands[index] = ir_get(function, (uint32_t)*slot - 1);
      }
  ssa_build(function);
}

void keep_loop_results(struct ir_function *function) {
  uint32_t deepest = 0;
  VECTOR_FOR_EACH (loop, &function->loops)
    if ((*loop)->is_divergent && (*loop)->depth > deepest)
      deepest = (*loop)->depth;
  for (uint32_t depth = deepest; depth; depth--)
    keep_at_depth(function, depth);
}
