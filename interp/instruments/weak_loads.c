// Lets atomic loads see stale values. order/weak.h picks them, and race/sync.c hands them out.
#include "interp/instruments/state.h"

static bool is_wanted(const struct launch *launch) {
  return launch->settings.weak;
}

static bool begin_run(const struct run *run, struct run_plan *plan) {
  plan->one_thread = true;
  struct run_checks *checks = run->checks;
  const struct settings *settings = &run->launch->settings;
  const struct weak_memory weak = {.own_chooser = chooser_seeded(settings->seed),
                                   .owes_a_stale_value = settings->seed == 0};
  checks->weak = arena_try_copy(checks->arena, &weak, sizeof weak);
  if (!checks->weak)
    return false;
  checks->weak->chooser = run->launch->chooser ? run->launch->chooser : &checks->weak->own_chooser;
  return true;
}

const struct instrument weak_loads_instrument = {.is_wanted = is_wanted, .begin_run = begin_run};
