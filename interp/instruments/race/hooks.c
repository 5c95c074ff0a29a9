// The race detector as an instrument.
#include "interp/instruments/race/channels.h"
#include "interp/instruments/race/races.h"

static bool is_wanted(const struct launch *launch) {
  return launch->settings.checks & CHECK_RACES;
}

static bool begin_run(const struct run *run, struct run_plan *plan) {
  struct run_checks *checks = run->checks;
  checks->race = race_begin_run(run, checks);
  if (!checks->race)
    return false;
  plan->one_thread |= !checks->race->is_divided;
  checks->has_order_per_worker = checks->race->is_divided;
  checks->order->publishes_accesses_only = checks->order->has_clocks && !checks->weak;
  if (!checks->weak)
    checks->order->spares_global_clocks =
        !race_needs_global_order(checks->race, checks->plan->race);
  return true;
}

static void end_run(const struct run *run) {
  struct race_run *races = run->checks->race;
  if (!races)
    return;
  if (run->launch->footprint)
    race_summarize(races);
  race_end_run(races);
}

static bool begin_worker(const struct worker *worker) {
  worker->checks->race = race_begin_worker(worker);
  return worker->checks->race != NULL;
}

static void end_worker(const struct worker *worker) {
  if (worker->checks->race)
    race_end_worker(worker->checks->race);
}

const struct instrument race_instrument = {
    .is_wanted = is_wanted,
    .instruction_lowered = optimization_note_instruction,
    .instrument = race_add_checks,
    .begin_run = begin_run,
    .end_run = end_run,
    .begin_worker = begin_worker,
    .end_worker = end_worker,
    .call_access = race_check_call,
    .image_access = race_check_image,
    .begin_copy = race_begin_copy,
    .copy_bytes = race_check_copy,
    .before_pipe = channels_before_pipe,
    .after_pipe = channels_after_pipe,
};
