// --abort-on-finding. Kernels run on the driver's threads, whose stacks would tell a debugger
// nothing. So the thread that enqueues a kernel waits for it, and calls abort in its place.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct abort_state {
  atomic_uint waiting_threads;
  atomic_uint_fast64_t last_ended; // the number of a launch
  atomic_bool has_finding;
};

// Around the submission of a launch. A `number` of 0 says that it failed. `running` counts the
// launches in progress.
void abort_begin_wait(struct abort_state *state);
void abort_end_wait(struct abort_state *state, uint64_t number,
                    const atomic_uint_fast64_t *running);

// After a finding has been reported.
_Noreturn void abort_on_finding(struct abort_state *state);
