// The shape of loops that the divergence analysis and the emitter expect.
#include "interp/passes/passes.h"

// Sends the header's edges from inside the loop, or those from outside, through one new block.
static struct ir_block *gather_edges(struct ir_function *function, struct ir_block *header,
                                     bool from_inside) {
  struct ir_block *gathered = ir_block(function);
  VECTOR(size_t) indexes = {0};
  for (size_t index = 0; index < header->predecessors.count; index++) {
    struct ir_block *from = header->predecessors.items[index];
    if (loop_contains(header->loop, from) != from_inside)
      continue;
    VECTOR_PUSH(function->scratch, &indexes, index);
    VECTOR_PUSH(function->values, &gathered->predecessors, from);
    from->successors[from->successors[0] != header] = gathered;
    function->place = from->last->place;
    gathered->is_merged_latch |= from_inside && (from->is_merged_latch || indexes.count > 1);
  }
  ir_insert_at_end(function, gathered);
  ir_add(function, IR_JUMP, IR_VOID, NULL, 0);
  gathered->successors[gathered->successor_count++] = header;

  for (struct ir_value *phi = header->first; indexes.count > 1 && phi->op == IR_PHI;
       phi = phi->next) {
    struct ir_value *merged = ir_phi(function, gathered, phi->type);
    for (size_t index = 0; index < indexes.count; index++)
      merged->operands[index] = phi->operands[indexes.items[index]];
    phi->operands[indexes.items[0]] = merged;
  }
  header->predecessors.items[indexes.items[0]] = gathered;
  for (size_t index = indexes.count; index-- > 1;)
    cfg_remove_predecessor(header, indexes.items[index]);
  return gathered;
}

void loops_normalize(struct ir_function *function) {
  // Entries first: a block that is new counts as outside every loop.
  VECTOR_FOR_EACH (loop, &function->loops) {
    gather_edges(function, (*loop)->header, false);
    gather_edges(function, (*loop)->header, true);
  }
  cfg_analyze(function);

  const size_t count = function->blocks.count;
  for (size_t order = 0; order < count; order++) {
    struct ir_block *block = function->blocks.items[order];
    for (size_t index = 0; block->successor_count == 2 && index < 2; index++) {
      const struct ir_block *target = block->successors[index];
      const bool leaves_loop = block->loop && !loop_contains(block->loop, target);
      if (leaves_loop || target->predecessors.count > 1)
        cfg_split_edge(function, block, index)->stays_in_loop = leaves_loop;
    }
  }
  cfg_analyze(function);
}
