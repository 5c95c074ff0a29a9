// Keeps the order of order/order.h for each work-group, for the race detector and for weak loads.
// race/sync.c feeds it.
#include "interp/instruments/state.h"

static bool is_wanted(const struct launch *launch) {
  return race_instrument.is_wanted(launch) || weak_loads_instrument.is_wanted(launch);
}

static bool has_local_memory(const struct run *run) {
  for (uint32_t i = 0; i < run->object_count; i++)
    if (run->objects[i].space == SPACE_LOCAL)
      return true;
  return false;
}

static bool begin_run(const struct run *run, struct run_plan *plan) {
  (void)plan;
  struct run_checks *checks = run->checks;
  checks->order = ARENA_TRY_NEW(checks->arena, struct order);
  if (!checks->order)
    return false;
  order_init(checks->order, checks->arena, &run->launch->range, run->sub_group_size,
             checks->plan->sync);
  checks->order->spares_local_clocks = !has_local_memory(run);
  return true;
}

// Nothing has run on the launch's own order, so it is a blank one to copy.
static bool take_own_order(struct worker_checks *checks) {
  struct run_checks *own = arena_try_copy(checks->arena, checks->run, sizeof *own);
  struct order *order = arena_try_copy(checks->arena, checks->run->order, sizeof *order);
  if (!own || !order)
    return false;
  order->arena = order->clocks.arena = checks->arena;
  own->order = order;
  checks->run = own;
  return true;
}

static bool begin_worker(const struct worker *worker) {
  if (worker->checks->run->has_order_per_worker && !take_own_order(worker->checks))
    return false;
  return order_init_group(worker->checks->run->order, &worker->checks->group);
}

static void end_worker(const struct worker *worker) {
  order_end_group(&worker->checks->group);
}

static void begin_group(struct worker *worker) {
  order_begin_group(&worker->checks->group, worker->group.linear_id);
}

static void end_group(struct worker *worker) {
  order_end_group(&worker->checks->group);
}

static void wait_for_copy(struct worker *worker, uint64_t event) {
  order_wait_for_copies(&worker->checks->group, event);
}

const struct instrument happens_before_instrument = {
    .is_wanted = is_wanted,
    .begin_run = begin_run,
    .begin_worker = begin_worker,
    .end_worker = end_worker,
    .begin_group = begin_group,
    .end_group = end_group,
    .wait_for_copy = wait_for_copy,
};
