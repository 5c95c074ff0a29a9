#include "interp/instrumenting.h"

#include "interp/instruments/state.h"
#include "interp/machine/code.h"

#define INSTRUMENT_ADDRESS(NAME, name) &name##_instrument,
static const struct instrument *const TABLE[INSTRUMENT_COUNT] = {
    INSTRUMENT_TABLE(INSTRUMENT_ADDRESS)};

_Static_assert(INSTRUMENT_COUNT <= 16, "variant.instruments has a bit for each");

void instruments_choose(const struct launch *launch, struct variant *variant) {
  for (size_t row = 0; row < INSTRUMENT_COUNT; row++) {
    if (!TABLE[row]->is_wanted(launch))
      continue;
    variant->instruments |= 1U << row;
    variant->is_checked |= !TABLE[row]->is_stateless;
    variant->tracks_lifetimes |= TABLE[row]->needs_lifetimes;
  }
}

struct instruments instruments_begin_function(struct ir_function *function,
                                              const struct variant *variant) {
  VECTOR(const struct instrument *) chosen = {0};
  for (size_t row = 0; row < INSTRUMENT_COUNT; row++)
    if (variant->instruments & 1U << row)
      VECTOR_PUSH(function->arena, &chosen, TABLE[row]);
  if (variant->is_checked)
    function->instrumentation = ARENA_NEW(function->arena, struct instrumentation);
  return (struct instruments){chosen.items, chosen.count};
}

bool instruments_begin_run(struct run *run, struct run_plan *plan, struct error *error) {
  run->instruments = run->code->instruments;
  if (!run->variant.is_checked)
    return true;
  run->checks = ARENA_TRY_NEW(run->arena, struct run_checks);
  if (!run->checks)
    return error_out_of_memory(error);
  *run->checks = (struct run_checks){.plan = run->code->instrumentation, .arena = run->arena};
  for (size_t index = 0; index < run->instruments.count; index++) {
    const struct instrument *instrument = run->instruments.items[index];
    if (instrument->begin_run && !instrument->begin_run(run, plan))
      return error_out_of_memory(error);
  }
  return true;
}

void instruments_end_run(const struct run *run) {
  if (run->checks)
    INSTRUMENTS_CALL(run->instruments, end_run, run);
}

bool instruments_begin_worker(struct worker *worker, struct arena *arena, struct error *error) {
  const struct run *run = worker->run;
  if (!run->checks)
    return true;
  worker->checks = ARENA_TRY_NEW(arena, struct worker_checks);
  if (!worker->checks)
    return error_out_of_memory(error);
  *worker->checks = (struct worker_checks){.run = run->checks, .arena = arena};
  for (size_t index = 0; index < run->instruments.count; index++) {
    const struct instrument *instrument = run->instruments.items[index];
    if (instrument->begin_worker && !instrument->begin_worker(worker))
      return error_out_of_memory(error);
  }
  return true;
}

void instruments_end_worker(const struct worker *worker) {
  if (worker->checks)
    INSTRUMENTS_CALL(worker->run->instruments, end_worker, worker);
}
