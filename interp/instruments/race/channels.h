// Kernels that run at the same time can order each other through atomics and pipes. The history of
// commands hears of each release and acquire as it happens, and the launch's footprint keeps each
// work-group's last release and first acquire. Without a footprint, nothing happens.
#pragma once

#include "interp/instruments/state.h"

// Of one work-group; each is 0 if there was none.
struct channel_times {
  uint64_t last_release, after_first_acquire;
};

void channels_instrument_atomic(struct ir_function *function, struct ir_value *atomic);
void channels_before_pipe(const struct worker *worker, const struct pipe *pipe);
void channels_after_pipe(const struct worker *worker, const struct pipe *pipe);

// Those of the work-group that a time belongs to.
struct channel_times channels_times_at(const struct run *run, uint64_t time);
