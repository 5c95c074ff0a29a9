// Finds the loops that work-items go round until memory lets them out, as in a compare-and-exchange
// retry or a spin lock. They do so different numbers of times, so a barrier there would diverge.
#include "interp/instruments/race/races.h"
#include "interp/ir/cfg.h"

enum { DEEPEST_CONDITION = 6 };

static bool depends_on_polling(const struct ir_loop *loop, const struct ir_value *value,
                               unsigned depth) {
  if (!loop_contains(loop, value->block))
    return false;
  if (value->op == IR_ATOMIC || value->op == IR_LOAD)
    return value->op == IR_ATOMIC || value->access->is_volatile;
  for (uint32_t i = 0; depth < DEEPEST_CONDITION && i < value->operand_count; i++)
    if (depends_on_polling(loop, ir_operand(value, i), depth + 1))
      return true;
  return false;
}

// Any branch counts, since `if (try_lock()) done = true;` leaves the loop only by way of a flag.
static bool is_retry_loop(const struct ir_function *function, const struct ir_loop *loop) {
  bool polls = false;
  for (uint32_t order = loop->header->order; order <= loop->last->order; order++) {
    const struct ir_block *block = function->blocks.items[order];
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_MEET && value->collective->is_barrier)
        return false; // all its work-items do go round together
    if (block->loop == loop && block->last->op == IR_BRANCH)
      polls |= depends_on_polling(loop, ir_operand(block->last, 0), 0);
  }
  return polls;
}

// The instructions of one position are one site, but each inlined call has its own.
static uint64_t key_of(const struct place *place) {
  return place_hash((uintptr_t)place->caller, place);
}

void race_find_retry_loops(struct ir_function *function) {
  struct map *places = &function->instrumentation->race->in_retry_loop;
  VECTOR_FOR_EACH (loop, &function->loops) {
    if (!is_retry_loop(function, *loop))
      continue;
    for (uint32_t order = (*loop)->header->order; order <= (*loop)->last->order; order++)
      IR_FOR_EACH_VALUE (value, function->blocks.items[order])
        if (!ir_has_flag(value->op, IR_PURE))
          *map_slot(function->arena, places, key_of(value->place)) = true;
  }
}

bool race_is_in_retry_loop(const struct race_run *races, const struct place *place) {
  return map_get(&races->run->checks->plan->race->in_retry_loop, key_of(place));
}
