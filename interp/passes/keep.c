// Arithmetic ignores the mask, so a lane that has left a loop loses the loop's values when the rest
// go round again. What it needs later is copied, under the mask, on the edge by which it leaves.
#include "interp/passes/passes.h"

#include <stdlib.h>

struct keeping {
  struct ir_function *function;
  ir_block_list *exits; // by loop index, in the order of the dominator tree; empty until needed
  struct map on_one;    // by value and exit: the KEEP there
  struct map on_all;    // by value: the slot, plus one, that is set on every exit that it reaches
};

// The divergent loop at this depth that the value has to leave to reach its user, or NULL.
static const struct ir_loop *loop_to_leave(const struct ir_value *value,
                                           const struct ir_block *user, uint32_t depth) {
  const struct ir_loop *loop = value->block ? value->block->loop : NULL;
  while (loop && loop->depth > depth)
    loop = loop->parent;
  if (!loop || loop->depth != depth || !loop->is_divergent || loop_contains(loop, user))
    return NULL;
  return value->op == IR_KEEP && loop_is_exit(loop, value->block) ? NULL : loop;
}

// No exit dominates another, so a block counts as equal to the one exit that dominates it.
static int compare_dominance(const void *first, const void *second) {
  const struct ir_block *block = *(struct ir_block *const *)first;
  const struct ir_block *edge = *(struct ir_block *const *)second;
  return cfg_dominates(edge, block) ? 0 : block->enter < edge->enter ? -1 : 1;
}

static const ir_block_list *exits_of(const struct keeping *keeping, const struct ir_loop *loop) {
  struct ir_function *function = keeping->function;
  ir_block_list *exits = &keeping->exits[loop->index];
  if (exits->count)
    return exits;
  for (size_t order = loop->header->order; order <= loop->last->order; order++)
    if (loop_is_exit(loop, function->blocks.items[order]))
      VECTOR_PUSH(function->scratch, exits, function->blocks.items[order]);
  qsort((void *)exits->items, exits->count, sizeof *exits->items, compare_dominance);
  return exits;
}

static struct ir_value *keep_on(struct keeping *keeping, struct ir_block *edge,
                                struct ir_value *value) {
  struct ir_function *function = keeping->function;
  uint64_t *kept =
      map_slot(function->scratch, &keeping->on_one, (uint64_t)value->id << 32 | edge->order);
  ir_insert_before(function, edge->last);
  if (!*kept)
    *kept = (uintptr_t)ir_add(function, IR_KEEP, value->type, &value, 1);
  return (struct ir_value *)(uintptr_t)*kept;
}

static uint32_t keep_on_all(struct keeping *keeping, const ir_block_list *exits,
                            struct ir_value *value) {
  struct ir_function *function = keeping->function;
  uint64_t *slot = map_slot(function->scratch, &keeping->on_all, value->id);
  if (*slot)
    return (uint32_t)*slot - 1;
  *slot = ir_slot(function, value->type, NULL) + 1;
  VECTOR_FOR_EACH (edge, exits)
    if (cfg_dominates(value->block, *edge))
      ir_set(function, (uint32_t)*slot - 1, keep_on(keeping, *edge, value));
  return (uint32_t)*slot - 1;
}

// What stands for the value at `use`, which is after the loop.
static struct ir_value *kept_value(struct keeping *keeping, const struct ir_loop *loop,
                                   struct ir_value *value, struct ir_value *use) {
  const ir_block_list *exits = exits_of(keeping, loop);
  struct ir_block **only_way =
      (struct ir_block **)bsearch((const void *)&use->block, (const void *)exits->items,
                                  exits->count, sizeof *exits->items, compare_dominance);
  if (only_way)
    return keep_on(keeping, *only_way, value);
  const uint32_t slot = keep_on_all(keeping, exits, value);
  ir_insert_before(keeping->function, use);
  return ir_get(keeping->function, slot);
}

static void keep_at_depth(struct ir_function *function, ir_block_list *exits, uint32_t depth) {
  struct keeping keeping = {function, exits};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (user, block)
      for (size_t index = 0; index < user->operand_count; index++) {
        struct ir_value *value = ir_operand(user, index);
        struct ir_value *use = user->op == IR_PHI ? block->predecessors.items[index]->last : user;
        const struct ir_loop *loop = loop_to_leave(value, use->block, depth);
        if (loop)
          user->operands[index] = kept_value(&keeping, loop, value, use);
      }
  ssa_build(function);
}

void keep_loop_results(struct ir_function *function) {
  uint32_t deepest = 0;
  VECTOR_FOR_EACH (loop, &function->loops)
    if ((*loop)->is_divergent && (*loop)->depth > deepest)
      deepest = (*loop)->depth;
  ir_block_list *exits = ARENA_ARRAY(function->scratch, ir_block_list, function->loops.count);
  for (uint32_t depth = deepest; depth; depth--)
    keep_at_depth(function, exits, depth);
}
