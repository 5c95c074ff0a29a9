// Slots to phis, after Cytron and others (1991). Only a slot that is read in a block that did not
// set it gets phis, and dead ones are left for optimize.
#include "interp/passes/passes.h"

struct slot_facts {
  ir_block_list setters;
  bool crosses_blocks;
  struct ir_value *current;
};

struct undo {
  struct slot_facts *slot;
  struct ir_value *before;
  const struct ir_block *block;
};

static void add_once(struct ir_function *function, ir_block_list *list, struct ir_block *block) {
  if (!list->count || list->items[list->count - 1] != block)
    VECTOR_PUSH(function->scratch, list, block);
}

static ir_block_list *find_frontiers(struct ir_function *function) {
  ir_block_list *frontiers = IR_BLOCK_TABLE(function, ir_block_list);
  IR_FOR_EACH_BLOCK (block, function)
    VECTOR_FOR_EACH (from, &block->predecessors)
      for (struct ir_block *above = *from; above != block->dominator; above = above->dominator) {
        ir_block_list *frontier = &frontiers[above->order];
        if (frontier->count && frontier->items[frontier->count - 1] == block)
          break;
        VECTOR_PUSH(function->scratch, frontier, block);
      }
  return frontiers;
}

static void find_setters(struct ir_function *function, struct slot_facts *slots) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op != IR_GET && value->op != IR_SET)
        continue;
      struct slot_facts *slot = &slots[value->constant];
      if (value->op == IR_SET)
        add_once(function, &slot->setters, block);
      else if (!slot->setters.count || slot->setters.items[slot->setters.count - 1] != block)
        slot->crosses_blocks = true;
    }
}

// A new phi holds its slot in `constant`.
static void place_phis(struct ir_function *function, struct slot_facts *slots) {
  const ir_block_list *frontiers = find_frontiers(function);
  size_t *has_phi_of = IR_BLOCK_TABLE(function, size_t);
  for (size_t slot = 0; slot < function->slots.count; slot++) {
    ir_block_list *work = &slots[slot].setters;
    while (slots[slot].crosses_blocks && work->count) {
      const ir_block_list *frontier = &frontiers[work->items[--work->count]->order];
      VECTOR_FOR_EACH (join, frontier) {
        if (has_phi_of[(*join)->order] == slot + 1)
          continue;
        has_phi_of[(*join)->order] = slot + 1;
        function->place = (*join)->last->place;
        ir_phi(function, *join, function->slots.items[slot].type)->constant = slot;
        VECTOR_PUSH(function->scratch, work, *join);
      }
    }
  }
}

static struct ir_value *current_value(struct ir_function *function, struct slot_facts *slots,
                                      size_t slot) {
  if (!slots[slot].current) {
    const struct ir_slot *facts = &function->slots.items[slot];
    if (!facts->variable)
      return ir_constant(function, facts->type, 0);
    struct ir_block *entry = function->blocks.items[0];
    ir_insert_before(function, entry->first);
    if (facts->variable->place)
      function->place = facts->variable->place;
    slots[slot].current = ir_add(function, IR_UNDEFINED, facts->type, NULL, 0);
    slots[slot].current->variable = facts->variable;
  }
  return slots[slot].current;
}

static void fill_phis(struct ir_function *function, struct slot_facts *slots,
                      const struct ir_block *from, struct ir_block *to, uint32_t first_new) {
  if (to->first->op != IR_PHI || to->first->id < first_new)
    return;
  const size_t index = cfg_predecessor_index(to, from);
  for (struct ir_value *phi = to->first; phi->op == IR_PHI && phi->id >= first_new; phi = phi->next)
    phi->operands[index] = current_value(function, slots, phi->constant);
}

static void rename_slots(struct ir_function *function, struct slot_facts *slots,
                         uint32_t first_new) {
  struct ir_block **by_dominance = IR_BLOCK_TABLE(function, struct ir_block *);
  IR_FOR_EACH_BLOCK (block, function)
    by_dominance[block->enter] = block;

  VECTOR(struct undo) log = {0};
  for (size_t position = 0; position < function->blocks.count; position++) {
    struct ir_block *block = by_dominance[position];
    for (; log.count && !cfg_dominates(log.items[log.count - 1].block, block); log.count--)
      log.items[log.count - 1].slot->current = log.items[log.count - 1].before;
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_GET)
        ir_replace(value, current_value(function, slots, value->constant));
      if (value->op != IR_SET && (value->op != IR_PHI || value->id < first_new))
        continue;
      struct slot_facts *slot = &slots[value->constant];
      VECTOR_PUSH(function->scratch, &log, (struct undo){slot, slot->current, block});
      slot->current = value->op == IR_SET ? ir_operand(value, 0) : value;
      if (value->op == IR_SET)
        ir_remove(value);
    }
    for (size_t index = 0; index < block->successor_count; index++)
      fill_phis(function, slots, block, block->successors[index], first_new);
  }
}

void ssa_build(struct ir_function *function) {
  if (!function->slots.count)
    return;
  struct slot_facts *slots =
      ARENA_ARRAY(function->scratch, struct slot_facts, function->slots.count);
  const uint32_t first_new = function->value_count;
  find_setters(function, slots);
  place_phis(function, slots);
  rename_slots(function, slots, first_new);
  function->slots.count = 0;
}

void ssa_verify(struct ir_function *function) {
  bool *defined = IR_VALUE_TABLE(function, bool);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      for (size_t index = 0; index < value->operand_count; index++) {
        const struct ir_value *operand = ir_operand(value, index);
        if (operand->block && !(defined[operand->id] && cfg_dominates(operand->block, block)))
          arena_fail(function->arena, "%s:%u: a value is used where it may not have been computed",
                     value->place->file, value->place->line);
      }
      defined[value->id] = true;
    }
}
