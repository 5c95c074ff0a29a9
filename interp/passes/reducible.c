// Lanes meet again by running blocks in one fixed order, which needs every loop to have one header.
#include "interp/passes/passes.h"

#include <stdlib.h>

enum { ROUND_LIMIT = 256 };

// One round repairs many loops, as long as they lie apart.
struct round {
  struct ir_function *function;
  size_t block_count; // when it began
  struct marks {
    const struct ir_block *leads_to, *inside_of; // the first block of a loop under repair
  } *marks;
};

// Whether a later block leads back to this one without being dominated by it.
static bool is_side_entered(const struct round *round, const struct ir_block *block) {
  VECTOR_FOR_EACH (from, &block->predecessors)
    if ((*from)->order > block->order && (*from)->order < round->block_count &&
        !cfg_dominates(block, *from))
      return true;
  return false;
}

// Marks the later blocks that lead to `first`. False if it meets those of another repair.
static bool mark_ways_back(const struct round *round, struct ir_block *first) {
  ir_block_list work = {0};
  bool is_apart = true;
  round->marks[first->order].leads_to = first;
  VECTOR_PUSH(round->function->scratch, &work, first);
  for (size_t next = 0; next < work.count; next++) {
    const struct ir_block *block = work.items[next];
    VECTOR_FOR_EACH (from, &block->predecessors) {
      const size_t order = (*from)->order;
      if (order <= first->order)
        continue;
      if (order < round->block_count && !round->marks[order].leads_to) {
        round->marks[order].leads_to = first;
        VECTOR_PUSH(round->function->scratch, &work, *from);
      }
      is_apart &= order < round->block_count && round->marks[order].leads_to == first;
    }
  }
  return is_apart;
}

static bool is_inside(const struct round *round, const struct ir_block *block,
                      const struct ir_block *first) {
  return block->order < round->block_count && round->marks[block->order].inside_of == first;
}

static int compare_orders(const void *a, const void *b) {
  const uint32_t left = (*(struct ir_block *const *)a)->order;
  const uint32_t right = (*(struct ir_block *const *)b)->order;
  return (left > right) - (left < right);
}

// Of the blocks that lead to `first`, those that it leads to, in order.
static ir_block_list find_members(const struct round *round, struct ir_block *first) {
  ir_block_list members = {0};
  round->marks[first->order].inside_of = first;
  VECTOR_PUSH(round->function->scratch, &members, first);
  for (size_t next = 0; next < members.count; next++)
    for (size_t index = 0; index < members.items[next]->successor_count; index++) {
      struct ir_block *block = members.items[next]->successors[index];
      if (block->order >= round->block_count || round->marks[block->order].leads_to != first ||
          is_inside(round, block, first))
        continue;
      round->marks[block->order].inside_of = first;
      VECTOR_PUSH(round->function->scratch, &members, block);
    }
  qsort((void *)members.items, members.count, sizeof *members.items, compare_orders);
  return members;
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

static void add_dispatching_header(const struct round *round, struct ir_block *first) {
  struct ir_function *function = round->function;
  const ir_block_list members = find_members(round, first);
  const uint32_t selector = ir_slot(function, IR_32, NULL);
  struct ir_block *header = ir_block(function), *test = header;
  for (size_t member = members.count; member-- > 0;) {
    struct ir_block *entry = members.items[member];
    bool is_entry = false;
    for (size_t index = entry->predecessors.count; index-- > 0;)
      if (entry == first || !is_inside(round, entry->predecessors.items[index], first)) {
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
      ir_branch(function, ir_with(function, IR_EQ, ir_get(function, selector), entry->order), entry,
                test);
    }
  }
}

static bool repair_round(struct ir_function *function) {
  cfg_find_dominators(function);
  const struct round round = {function, function->blocks.count,
                              IR_BLOCK_TABLE(function, struct marks)};
  bool changed = false;
  for (size_t order = 0; order < round.block_count; order++) {
    struct ir_block *block = function->blocks.items[order];
    if (round.marks[order].leads_to || !is_side_entered(&round, block) ||
        !mark_ways_back(&round, block))
      continue;
    add_dispatching_header(&round, block);
    changed = true;
  }
  return changed;
}

void reducible_make(struct ir_function *function) {
  for (int rounds = 0; repair_round(function); rounds++)
    if (rounds == ROUND_LIMIT)
      arena_fail(function->arena, "its loops with several entries nest more than %d deep",
                 ROUND_LIMIT);
}
