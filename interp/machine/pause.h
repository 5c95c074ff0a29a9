// The points at which a work-item may be set aside: before each atomic, fence and pipe operation.
// interp/instruments/pauses.c adds them to the launches that need them.
#pragma once

#include "interp/machine/batch.h"

static inline bool pause_is_preemptive(const struct settings *settings) {
  return (settings->seed || settings->weak) && !settings->canonical;
}

// Adds one at the cursor. `run` calls pause_here if the batch is to pause.
void pause_emit(struct ir_function *function, void (*run)(const struct call *call),
                const void *data, struct ir_value *const *operands, size_t count);

// If the launch pauses, the batch waits to be released. Under a seed it may be preempted.
void pause_here(const struct call *call);
