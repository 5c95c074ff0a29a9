// The control-flow graph of the scalar IR: its analysis, and the edits that keep phis right.
#pragma once

#include "interp/ir/ir.h"

// Drops unreachable blocks, sorts the rest in reverse postorder and finds their dominators.
void cfg_find_dominators(struct ir_function *function);

// That, and then the loops, whose blocks it puts side by side. The graph must be reducible.
void cfg_analyze(struct ir_function *function);

static inline bool cfg_dominates(const struct ir_block *above, const struct ir_block *below) {
  return above->enter <= below->enter && below->enter < above->leave;
}

static inline bool loop_contains(const struct ir_loop *loop, const struct ir_block *block) {
  return block && loop->header->order <= block->order && block->order <= loop->last->order;
}

static inline bool cfg_is_header(const struct ir_block *block) {
  return block->loop && block->loop->header == block;
}

// Whether a block of a normalized loop is an edge out of it.
static inline bool loop_is_exit(const struct ir_loop *loop, const struct ir_block *block) {
  return block->stays_in_loop && !loop_contains(loop, block->successors[0]);
}

// The block from which a loop is entered, once it has only one.
static inline struct ir_block *loop_preheader(const struct ir_loop *loop) {
  return loop->header->dominator;
}

size_t cfg_predecessor_index(const struct ir_block *block, const struct ir_block *predecessor);
void cfg_remove_predecessor(struct ir_block *block, size_t index);

// Ends the block with a jump to one of its successors.
void cfg_keep_successor(struct ir_block *block, size_t index);

// Puts a new block, which holds only a jump, on an edge.
struct ir_block *cfg_split_edge(struct ir_function *function, struct ir_block *block, size_t index);

// Moves the block's successor into it, if each is the other's only neighbour.
bool cfg_absorb_successor(struct ir_function *function, struct ir_block *block);
