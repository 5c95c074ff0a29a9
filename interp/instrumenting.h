// Switches on the instruments that a launch wants, and holds the memory for their state.
#pragma once

#include "interp/machine/batch.h"

void instruments_choose(const struct launch *launch, struct variant *variant);

// The variant's instruments, in the function's arena. Gives the function room for their plans.
struct instruments instruments_begin_function(struct ir_function *function,
                                              const struct variant *variant);

// Call each `end` even if its `begin` failed, or was never reached.
bool instruments_begin_run(struct run *run, struct run_plan *plan, struct error *error);
void instruments_end_run(const struct run *run);
bool instruments_begin_worker(struct worker *worker, struct arena *arena, struct error *error);
void instruments_end_worker(const struct worker *worker);
