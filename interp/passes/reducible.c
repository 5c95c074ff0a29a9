// Lanes meet again by running blocks in one fixed order, which needs every loop to have one header.
#include "interp/passes/passes.h"

enum { REPAIR_LIMIT = 4096 };

// The first block that a later one leads back to without being dominated by it.
static struct ir_block *first_side_entered(const struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    VECTOR_FOR_EACH (from, &block->predecessors)
      if ((*from)->order > block->order && !cfg_dominates(block, *from))
        return block;
  return NULL;
}

// Marks what can be reached from `start`, forwards or backwards, among the blocks after it.
static bool *reach(struct ir_function *function, struct ir_block *start, bool forwards) {
  bool *reached = IR_BLOCK_TABLE(function, bool);
  struct ir_block **work = IR_BLOCK_TABLE(function, struct ir_block *);
  size_t count = 0;
  work[count++] = start;
  reached[start->order] = true;
  while (count) {
    struct ir_block *block = work[--count];
    struct ir_block **neighbours = forwards ? block->successors : block->predecessors.items;
    const size_t total = forwards ? block->successor_count : block->predecessors.count;
    for (size_t index = 0; index < total; index++)
      if (neighbours[index]->order > start->order && !reached[neighbours[index]->order]) {
        reached[neighbours[index]->order] = true;
        work[count++] = neighbours[index];
      }
  }
  return reached;
}

static void redirect(struct ir_function *function, struct ir_block *entry, size_t index,
                     struct ir_block *header, uint32_t selector) {
  struct ir_block *from = entry->predecessors.items[index];
  struct ir_block *edge = cfg_split_edge(function, from, from->successors[0] != entry);
  cfg_remove_predecessor(entry, index);
  ir_remove(edge->last);
  edge->successor_count = 0;
  edge->is_merged_latch = true;
  ir_set(function, selector, ir_constant(function, IR_32, entry->order));
  ir_jump(function, header);
}

static void add_dispatching_header(struct ir_function *function, struct ir_block *first) {
  const size_t count = function->blocks.count;
  bool *inside = reach(function, first, true);
  const bool *leads_back = reach(function, first, false);
  for (size_t order = 0; order < count; order++)
    inside[order] &= leads_back[order];

  const uint32_t selector = ir_slot(function, IR_32, NULL);
  struct ir_block *header = ir_block(function), *test = header;
  for (size_t order = count; order-- > first->order;) {
    struct ir_block *entry = function->blocks.items[order];
    bool is_entry = false;
    for (size_t index = entry->predecessors.count; inside[order] && index-- > 0;)
      if (entry == first || !inside[entry->predecessors.items[index]->order]) {
        redirect(function, entry, index, header, selector);
        is_entry = true;
      }
    if (!is_entry)
      continue;
    ir_insert_at_end(function, test);
    if (entry == first) {
      ir_jump(function, entry);
    } else {
      test = ir_block(function);
      ir_branch(function, ir_with(function, IR_EQ, ir_get(function, selector), order), entry, test);
    }
  }
}

void reducible_make(struct ir_function *function) {
  for (int repairs = 0; repairs < REPAIR_LIMIT; repairs++) {
    cfg_find_dominators(function);
    struct ir_block *first = first_side_entered(function);
    if (!first)
      return;
    add_dispatching_header(function, first);
  }
  arena_fail(function->arena, "it has more than %d loops with several entries", REPAIR_LIMIT);
}
