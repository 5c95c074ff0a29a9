// An optimiser may run a load in work-items that the source keeps away from it, and then drop the
// value. Such a load is no race. So a load is checked not where it is made but where its value
// comes to matter, and only in the lanes where it does:
//
//   v = load p                       v = load p
//   w = v + 1                 =>     w = v + 1
//   r = select c, w, 0               r = select c, w, 0
//   store r                          check p, if c;  store r
//
// A check never moves past anything that could change its verdict. Unoptimised code makes no
// such loads, so there each load that is marked as the source's own is checked where it is.
#include "interp/instruments/race/races.h"

enum {
  MOST_VISITS = 48,
  MOST_GUARDS = 20, // a run-time index into a vector of 16 is a chain of 15 selects
  MOST_STEPS = 2048,
  LOAD_SEARCH_DEPTH = 4,
};

struct use {
  struct ir_value *user;
  uint32_t index;
  struct use *next;
};

// A use counts only in the lanes where `value` differs from `masking`.
struct use_guard {
  struct ir_value *value;
  uint64_t masking;
};

struct use_guards {
  struct use_guard items[MOST_GUARDS];
  size_t count;
};

struct demand {
  struct ir_function *function;
  struct use **uses;           // by id, of the values that were there before any check
  bool *is_in_source;          // likewise
  uint32_t *block_marks, mark; // by order

  struct ir_value *load;
  void (*check)(struct ir_function *function, struct ir_value *load, struct ir_value *is_used);
  int visits_left;
};

// The first component of a load stands for the rest, which must not be parted from it.
static bool is_a_user(const struct ir_value *value) {
  if (value->op == IR_LOAD)
    return !value->previous || value->previous->op != IR_LOAD ||
           value->previous->access != value->access;
  return value->op != IR_CALL || !value->call->is_check;
}

struct demand *demand_analyze(struct ir_function *function) {
  struct arena *arena = function->scratch;
  struct demand *demand = ARENA_NEW(arena, struct demand);
  *demand = (struct demand){.function = function,
                            .uses = ARENA_ARRAY(arena, struct use *, function->value_count),
                            .is_in_source = ARENA_ARRAY(arena, bool, function->value_count),
                            .block_marks = ARENA_ARRAY(arena, uint32_t, function->blocks.count)};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      const struct ir_value *marked = optimization_marked_load(value);
      if (marked) {
        demand->is_in_source[marked->id] = true;
        ir_remove(value);
      }
      for (uint32_t i = 0; i < value->operand_count && is_a_user(value); i++) {
        struct use **first = &demand->uses[ir_operand(value, i)->id];
        struct use *use = ARENA_NEW(arena, struct use);
        *use = (struct use){value, i, *first};
        *first = use;
      }
    }
  return demand;
}

// Two kernel arguments can be one buffer, but an optimiser that moves a load past a store has
// ruled that out.
static bool may_overlap(struct ir_value *left, struct ir_value *right) {
  struct pointer_roots ours, theirs;
  if (!pointer_find_roots(left, &ours) || !pointer_find_roots(right, &theirs))
    return true;
  for (size_t i = 0; i < ours.count; i++)
    for (size_t j = 0; j < theirs.count; j++)
      if (ours.items[i].variable == theirs.items[j].variable &&
          ours.items[i].input == theirs.items[j].input)
        return true;
  return false;
}

static bool blocks_the_check(const struct demand *demand, const struct ir_value *value) {
  switch (value->op) {
  case IR_ATOMIC:
  case IR_FENCE:
  case IR_MEET: return true;
  case IR_CALL: return !value->call->observes;
  case IR_STORE: return may_overlap(ir_operand(value, 0), ir_operand(demand->load, 0));
  default: return false;
  }
}

// Walks back along every path from `value`, which is in `block`, to the load.
static bool path_is_clear(struct demand *demand, const struct ir_block *block,
                          const struct ir_value *value, int *steps_left) {
  for (; value; value = value->previous) {
    if (value == demand->load)
      return true;
    if (--*steps_left < 0 || blocks_the_check(demand, value))
      return false;
  }
  VECTOR_FOR_EACH (predecessor, &block->predecessors) {
    uint32_t *mark = &demand->block_marks[(*predecessor)->order];
    if (*mark == demand->mark)
      continue;
    *mark = demand->mark;
    if (!path_is_clear(demand, *predecessor, (*predecessor)->last, steps_left))
      return false;
  }
  return true;
}

// The value before which a use happens: for a phi, that is at the end of a predecessor.
static struct ir_value *position_of(const struct use *use) {
  struct ir_value *user = use->user;
  return user->op == IR_PHI ? user->block->predecessors.items[use->index]->last : user;
}

static bool can_reach(struct demand *demand, const struct ir_value *position) {
  int steps_left = MOST_STEPS;
  demand->mark++;
  return path_is_clear(demand, position->block, position->previous, &steps_left);
}

static bool comes_from_a_load(const struct ir_value *value, int depth) {
  for (uint32_t i = 0; depth > 0 && ir_has_flag(value->op, IR_PURE) && i < value->operand_count;
       i++)
    if (comes_from_a_load(ir_operand(value, i), depth - 1))
      return true;
  return value->op == IR_LOAD;
}

static struct use_guard guard_of(const struct use *use) {
  const struct ir_value *user = use->user, *end = position_of(use);
  if (user->op == IR_SELECT && use->index > 0)
    return (struct use_guard){ir_operand(user, 0), use->index == 1 ? 0 : UINT32_MAX};
  if (user->op == IR_PHI && end->op == IR_BRANCH &&
      end->block->successors[0] != end->block->successors[1])
    return (struct use_guard){ir_operand(end, 0),
                              end->block->successors[0] == user->block ? 0 : UINT32_MAX};
  if (user->op != IR_AND && user->op != IR_OR)
    return (struct use_guard){0};

  // As in `i < n && a[i] > 0`. Of two loads only the first excuses the second, or each would.
  struct ir_value *other = ir_operand(user, 1 - use->index);
  if (other->op == IR_CONSTANT || (use->index == 0 && comes_from_a_load(other, LOAD_SEARCH_DEPTH)))
    return (struct use_guard){0};
  return (struct use_guard){other, user->op == IR_AND ? 0 : ir_ones(ir_bits(user->type))};
}

// In blocks that follow each other without a choice, one runs if the other does.
static bool runs_with(const struct ir_block *block, const struct ir_block *other) {
  for (int steps = 0; block != other && block->successor_count == 1 && steps < MOST_VISITS; steps++)
    block = block->successors[0];
  return block == other;
}

static bool surely_matters(struct demand *demand, const struct ir_value *value) {
  if (--demand->visits_left < 0)
    return true;
  for (const struct use *use = demand->uses[value->id]; use; use = use->next)
    if (runs_with(value->block, position_of(use)->block) && !guard_of(use).value &&
        (!ir_has_flag(use->user->op, IR_PURE) || surely_matters(demand, use->user)))
      return true;
  return false;
}

static bool uses_can_be_reached(struct demand *demand, const struct ir_value *value) {
  for (const struct use *use = demand->uses[value->id]; use; use = use->next)
    if (--demand->visits_left < 0 || !can_reach(demand, position_of(use)))
      return false;
  return true;
}

static void check_before(const struct demand *demand, struct ir_value *position,
                         const struct use_guards *guards) {
  struct ir_function *function = demand->function;
  ir_insert_before(function, position);
  function->place = demand->load->place;
  struct ir_value *is_used = NULL;
  for (size_t i = 0; i < guards->count; i++) {
    struct ir_value *passes =
        ir_with(function, IR_NE, guards->items[i].value, guards->items[i].masking);
    is_used = is_used ? ir_binary(function, IR_AND, is_used, passes) : passes;
  }
  demand->check(function, demand->load, is_used);
}

static void follow_uses(struct demand *demand, const struct ir_value *value,
                        const struct use_guards *outer) {
  for (const struct use *use = demand->uses[value->id]; use; use = use->next) {
    struct use_guards guards = *outer;
    const struct use_guard guard = guard_of(use);
    if (guard.value)
      guards.items[guards.count++] = guard;
    if (ir_has_flag(use->user->op, IR_PURE) && guards.count < MOST_GUARDS &&
        uses_can_be_reached(demand, use->user))
      follow_uses(demand, use->user, &guards);
    else
      check_before(demand, position_of(use), &guards);
  }
}

// Whether the kernel may write what the load reads. All local memory counts.
static bool may_race(const struct demand *demand) {
  const struct root_set *written = &demand->function->instrumentation->race->written;
  struct pointer_roots roots;
  if (demand->load->access->space == SPACE_CONSTANT)
    return false;
  if (demand->load->access->space == SPACE_LOCAL || written->has_all ||
      !pointer_find_roots(ir_operand(demand->load, 0), &roots))
    return true;
  for (const struct pointer_root *root = roots.items; root < roots.items + roots.count; root++) {
    if (root->variable && root->variable->space == SPACE_LOCAL)
      return true;
    VECTOR_FOR_EACH (target, &written->roots)
      if (target->variable == root->variable && target->input == root->input)
        return true;
  }
  return false;
}

// The load's verdict depends on whether the code is optimised, unless it is a spare component.
static void note_unused_load(const struct demand *demand) {
  struct optimization_plan *optimization = demand->function->instrumentation->optimization;
  const struct ir_value *load = demand->load;
  const bool is_spare = !demand->is_in_source[load->id] && load->access->count > 1 &&
                        (!optimization->is_optimized || !demand->uses[load->id]);
  if (!optimization->unused_load && !is_spare && may_race(demand))
    optimization->unused_load = load->place;
}

bool demand_follow(struct demand *demand, struct ir_value *load,
                   void (*check)(struct ir_function *function, struct ir_value *load,
                                 struct ir_value *is_used)) {
  demand->load = load;
  demand->check = check;
  demand->visits_left = MOST_VISITS;
  if (load->access->is_volatile || surely_matters(demand, load))
    return true;
  demand->visits_left = MOST_VISITS;
  if (!uses_can_be_reached(demand, load))
    return true;
  note_unused_load(demand);
  if (demand->is_in_source[load->id])
    return true;
  follow_uses(demand, load, &(struct use_guards){0});
  return false;
}
