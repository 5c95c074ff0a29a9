// A pure value moves to the outermost place where its operands are known: before a loop, or into
// the prologue, which runs once for each batch of a worker and not once for each work-group.
#include "interp/passes/passes.h"

static struct ir_block *add_prologue(struct ir_function *function) {
  struct ir_block *entry = function->blocks.items[0], *prologue = ir_block(function);
  entry->order = prologue->order;
  prologue->order = 0;
  function->blocks.items[entry->order] = entry;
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

static bool depends_on_phi(const struct ir_value *value, const struct ir_block *header, int depth) {
  bool depends = value->op == IR_PHI && value->block == header;
  for (size_t index = 0; !depends && depth && index < value->operand_count; index++)
    depends = depends_on_phi(ir_operand(value, index), header, depth - 1);
  return depends;
}

// A loop that writes nothing reads its bound once. One whose test is only a read may be waiting for
// a racing write, and is left to see it.
static bool may_hoist_reads(const struct ir_function *function, const struct ir_loop *loop) {
  for (size_t order = loop->header->order; order <= loop->last->order; order++)
    for (const struct ir_value *value = function->blocks.items[order]->first; value->next;
         value = value->next)
      if (ir_has_flag(value->op, IR_EFFECT))
        return false;
  return depends_on_phi(loop->header->last, loop->header, 3);
}

static struct ir_block *best_block(const struct ir_value *value, struct ir_block *prologue) {
  struct ir_block *target = value->block;
  if (is_launch_invariant(value, prologue))
    return prologue;
  if (value->op == IR_INPUT)
    return prologue->successors[0];
  for (const struct ir_loop *loop = target->loop; loop && is_invariant(value, loop);
       loop = loop->parent)
    target = loop_preheader(loop);
  return target;
}

void hoist_invariants(struct ir_function *function) {
  struct ir_block *prologue = add_prologue(function);
  IR_FOR_EACH_BLOCK (block, function) {
    const bool hoists_reads = cfg_is_header(block) && may_hoist_reads(function, block->loop);
    IR_FOR_EACH_VALUE (value, block) {
      struct ir_block *target = block;
      if (ir_has_flag(value->op, IR_PURE))
        target = best_block(value, prologue);
      else if (hoists_reads && value->op == IR_READ && !value->access->is_volatile &&
               is_invariant(value, block->loop))
        target = loop_preheader(block->loop);
      if (target == block)
        continue;
      ir_insert_before(function, target->last);
      ir_move(function, value);
    }
  }
}
