// A table that a function declares, or a struct that is passed by value, is copied for each
// work-item in each call. If nothing then changes the copy, all work-items can read the original.
// The variable keeps its name and size, so an access out of bounds makes the same finding.
#include "interp/passes/passes.h"

enum { UNREACHED, FILLED, UNFILLED };

struct sharing_candidate {
  struct ir_variable *variable;
  VECTOR(struct ir_value *) events; // its loads, stores and FORGETs, in the order of the blocks
  bool has_pointers;
};

struct sharing {
  struct ir_function *function;
  struct map by_variable;
  VECTOR(struct sharing_candidate *) candidates;
};

static struct sharing_candidate *candidate_of(struct sharing *sharing,
                                              struct ir_variable *variable) {
  if (!variable || variable->space != SPACE_PRIVATE || !variable->fill)
    return NULL;
  struct arena *scratch = sharing->function->scratch;
  uint64_t *slot = map_slot(scratch, &sharing->by_variable, (uintptr_t)variable);
  if (!*slot) {
    struct sharing_candidate *candidate = ARENA_NEW(scratch, struct sharing_candidate);
    candidate->variable = variable;
    VECTOR_PUSH(scratch, &sharing->candidates, candidate);
    *slot = (uintptr_t)candidate;
  }
  return (struct sharing_candidate *)(uintptr_t)*slot;
}

static bool keeps_contents(const struct ir_value *access) {
  const enum memory_space space = access->access->space;
  return (space == SPACE_PRIVATE || space == SPACE_GENERIC) &&
         (access->op == IR_LOAD || access->access->fills);
}

static void note_uses(struct sharing *sharing, struct ir_value *value) {
  struct arena *scratch = sharing->function->scratch;
  struct sharing_candidate *forgotten =
      value->op == IR_FORGET ? candidate_of(sharing, value->variable) : NULL;
  if (forgotten)
    VECTOR_PUSH(scratch, &forgotten->events, value);
  if (value->op == IR_CALL && value->call->is_mark)
    return;
  for (size_t index = value->op == IR_OFFSET; index < value->operand_count; index++) {
    struct sharing_candidate *candidate =
        candidate_of(sharing, ir_pointer_variable(ir_operand(value, index)));
    if (!candidate)
      continue;
    if (index > 0 || (value->op != IR_LOAD && value->op != IR_STORE) || !keeps_contents(value)) {
      candidate->variable->fill->may_change = true;
      continue;
    }
    candidate->has_pointers |= value->op == IR_LOAD && value->access->is_pointer;
    VECTOR_PUSH(scratch, &candidate->events, value);
  }
}

// The block that decides whether the loop of a long copy goes on, or NULL for a store in no such
// loop. See lower/copies.c.
static struct ir_block *copy_loop_test(const struct ir_value *store) {
  const struct ir_value *pointer = ir_operand(store, 0);
  const bool moves = pointer->op == IR_OFFSET && ir_operand(pointer, 1)->op != IR_CONSTANT;
  const struct ir_block *body = store->block;
  struct ir_block *test = body->predecessors.count == 1 ? body->predecessors.items[0] : NULL;
  return moves && test && body->successor_count == 1 && body->successors[0] == test &&
                 test->last->op == IR_BRANCH
             ? test
             : NULL;
}

// Takes each block's state from its predecessors. False if a load may come before the copy.
static bool follow_blocks(const struct sharing *sharing, const struct sharing_candidate *candidate,
                          const bool *starts_copy, uint8_t *after, bool *changed) {
  size_t next = 0;
  IR_FOR_EACH_BLOCK (block, sharing->function) {
    uint8_t state = block->order == 0 ? UNFILLED : UNREACHED;
    VECTOR_FOR_EACH (predecessor, &block->predecessors)
      state = after[(*predecessor)->order] > state ? after[(*predecessor)->order] : state;
    for (; next < candidate->events.count && candidate->events.items[next]->block == block;
         next++) {
      const enum ir_op op = candidate->events.items[next]->op;
      if (op == IR_LOAD && state == UNFILLED)
        return false;
      state = op == IR_FORGET ? UNFILLED : FILLED;
    }
    state = starts_copy[block->order] ? FILLED : state;
    *changed |= after[block->order] != state;
    after[block->order] = state;
  }
  return true;
}

// A load before the copy is a finding of the check for uninitialised values.
static bool is_filled_at_each_load(const struct sharing *sharing,
                                   const struct sharing_candidate *candidate) {
  bool *starts_copy = IR_BLOCK_TABLE(sharing->function, bool), changed = true;
  uint8_t *after = IR_BLOCK_TABLE(sharing->function, uint8_t);
  VECTOR_FOR_EACH (event, &candidate->events)
    if ((*event)->op == IR_STORE && copy_loop_test(*event))
      starts_copy[copy_loop_test(*event)->order] = true;
  while (changed) {
    changed = false;
    if (!follow_blocks(sharing, candidate, starts_copy, after, &changed))
      return false;
  }
  return true;
}

static bool has_fixed_contents(const struct ir_fill *fill) {
  for (; !fill->may_change; fill = fill->source->fill)
    if (!fill->source || !fill->source->fill)
      return true;
  return false;
}

static void remove_store(struct ir_function *function, struct ir_value *store,
                         const struct ir_fill *fill) {
  for (size_t index = 1; fill->source && index < store->operand_count; index++) {
    const struct ir_value *load = ir_operand(store, index);
    if (load->op == IR_LOAD && ir_pointer_variable(ir_operand(load, 0)) == fill->source)
      ((struct ir_access *)load->access)->is_check = true; // so it goes, if it has no other use
  }
  const struct ir_block *test = copy_loop_test(store);
  if (test)
    test->last->operands[0] =
        ir_constant(function, IR_32, test->successors[0] == store->block ? 0 : UINT32_MAX);
  ir_remove(store);
}

static void share(struct ir_function *function, const struct sharing_candidate *candidate) {
  struct ir_variable *variable = candidate->variable;
  struct map accesses = {0}; // the components of a vector must go on sharing theirs
  VECTOR_FOR_EACH (event, &candidate->events) {
    struct ir_value *value = *event;
    if (value->op == IR_STORE) {
      remove_store(function, value, variable->fill);
    } else if (value->op == IR_FORGET) {
      ir_remove(value);
    } else {
      uint64_t *slot = map_slot(function->scratch, &accesses, (uintptr_t)value->access);
      if (!*slot) {
        struct ir_access access = *value->access;
        access.space = SPACE_CONSTANT;
        *slot = (uintptr_t)arena_copy(function->arena, &access, sizeof access);
      }
      value->access = (const struct ir_access *)(uintptr_t)*slot;
    }
  }
  variable->space = SPACE_CONSTANT;
  variable->identity = variable; // another inlined copy may have another source
}

bool share_unchanged_copies(struct ir_function *function) {
  struct sharing sharing = {function};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      note_uses(&sharing, value);
  bool changed = false;
  VECTOR_FOR_EACH (each, &sharing.candidates) {
    const struct sharing_candidate *candidate = *each;
    if (!candidate->events.count || candidate->has_pointers ||
        !has_fixed_contents(candidate->variable->fill) ||
        !is_filled_at_each_load(&sharing, candidate))
      continue;
    share(function, candidate);
    changed = true;
  }
  return changed;
}
