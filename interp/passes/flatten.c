// Lanes that split run both sides anyway, so short sides cost less as selects than under masks.
#include "interp/passes/passes.h"

enum { COST_LIMIT = 20, SLOW_COST = 10 };

static size_t side_cost(const struct ir_block *side) {
  if (side->predecessors.count != 1 || side->successor_count != 1 || side->stays_in_loop)
    return COST_LIMIT + 1;
  size_t cost = 0;
  for (const struct ir_value *value = side->first; value->next; value = value->next) {
    if (!ir_has_flag(value->op, IR_PURE) || value->op == IR_MAP)
      return COST_LIMIT + 1;
    const bool is_slow = value->op == IR_UDIV || value->op == IR_SDIV || value->op == IR_FDIV ||
                         value->op == IR_SQRT;
    cost += !value->is_varying ? 0 : is_slow ? SLOW_COST : 1;
  }
  return cost;
}

static bool is_short(const struct ir_block *block) {
  const struct ir_value *value = block->first;
  for (size_t count = 0; value && count < 4 * COST_LIMIT; count++)
    value = value->next;
  return !value;
}

static bool flatten(struct ir_function *function, struct ir_block *block) {
  if (block->successor_count != 2 || !block->last->is_varying)
    return false;
  struct ir_block *sides[2] = {block->successors[0], block->successors[1]};
  struct ir_block *join = sides[0]->successors[0];
  if (side_cost(sides[0]) + side_cost(sides[1]) > COST_LIMIT || join != sides[1]->successors[0])
    return false;

  ir_insert_before(function, block->last);
  for (size_t side = 0; side < 2; side++)
    while (sides[side]->first->next)
      ir_move(function, sides[side]->first);
  const size_t taken = cfg_predecessor_index(join, sides[0]);
  const size_t other = cfg_predecessor_index(join, sides[1]);
  for (struct ir_value *phi = join->first; phi->op == IR_PHI; phi = phi->next)
    phi->operands[taken] = ir_ternary(function, IR_SELECT, ir_operand(block->last, 0),
                                      ir_operand(phi, taken), ir_operand(phi, other));
  cfg_remove_predecessor(join, other);
  sides[1]->successor_count = 0;
  cfg_keep_successor(block, 0);
  // That may make this block a short side in its turn. A preheader or a latch that is absorbed is
  // made again by loops_normalize.
  while (block->successor_count == 1 && is_short(block->successors[0]) &&
         cfg_absorb_successor(function, block))
    continue;
  return true;
}

bool flatten_branches(struct ir_function *function) {
  bool changed = false;
  for (size_t order = function->blocks.count; order-- > 0;)
    changed |= flatten(function, function->blocks.items[order]);
  return changed;
}
