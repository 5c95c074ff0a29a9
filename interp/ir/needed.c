#include "interp/ir/needed.h"

#include "interp/ir/cfg.h"

struct needed_search {
  struct ir_function *function;
  bool *is_needed;       // by value
  bool *is_block_needed; // it makes a difference whether, or how often, the block runs
  uint32_t *seen_in;     // by block: the latest walk that came to it
  uint32_t walk;
  VECTOR(struct ir_value *) values;
  ir_block_list blocks;
};

static void need(struct needed_search *search, struct ir_value *first) {
  struct arena *scratch = search->function->scratch;
  VECTOR_PUSH(scratch, &search->values, first);
  while (search->values.count > 0) {
    struct ir_value *value = search->values.items[--search->values.count];
    if (!value->block || search->is_needed[value->id])
      continue;
    search->is_needed[value->id] = search->is_block_needed[value->block->order] = true;
    for (uint32_t i = 0; i < value->operand_count; i++) {
      VECTOR_PUSH(scratch, &search->values, ir_operand(value, i));
      if (value->op == IR_PHI)
        search->is_block_needed[value->block->predecessors.items[i]->order] = true;
    }
  }
}

// Whether more than one needed block can be the next to run after this block.
static bool leads_several_ways(struct needed_search *search, struct ir_block *start) {
  size_t way_count = 0;
  search->walk++;
  search->blocks.count = 0;
  VECTOR_PUSH(search->function->scratch, &search->blocks, start);
  while (search->blocks.count > 0 && way_count < 2) {
    const struct ir_block *block = search->blocks.items[--search->blocks.count];
    for (uint32_t i = 0; i < block->successor_count; i++) {
      struct ir_block *next = block->successors[i];
      if (search->seen_in[next->order] == search->walk)
        continue;
      search->seen_in[next->order] = search->walk;
      if (search->is_block_needed[next->order])
        way_count++;
      else
        VECTOR_PUSH(search->function->scratch, &search->blocks, next);
    }
  }
  return way_count > 1;
}

static bool is_needed_anyway(const struct ir_value *value) {
  return value->op == IR_LOAD ||
         (ir_has_flag(value->op, IR_EFFECT) && value->op != IR_JUMP && value->op != IR_BRANCH);
}

const bool *ir_find_needed_values(struct ir_function *function) {
  struct needed_search search = {function, IR_VALUE_TABLE(function, bool),
                                 IR_BLOCK_TABLE(function, bool),
                                 IR_BLOCK_TABLE(function, uint32_t)};
  IR_FOR_EACH_BLOCK (block, function) {
    // A loop with no counter is no delay: it may never end.
    search.is_block_needed[block->order] |= cfg_is_header(block) && block->first->op != IR_PHI;
    IR_FOR_EACH_VALUE (value, block)
      if (is_needed_anyway(value))
        need(&search, value);
  }
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (size_t order = function->blocks.count; order-- > 0;) {
      struct ir_block *block = function->blocks.items[order];
      if (block->last->op == IR_BRANCH && !search.is_needed[block->last->id] &&
          leads_several_ways(&search, block)) {
        need(&search, block->last);
        has_grown = true;
      }
    }
  }
  return search.is_needed;
}
