#include "host/opencl/abort.h"

#include <stdlib.h>
#include <unistd.h>

// The wait has limits, since a launch may need an event or another kernel that is yet to come.
enum {
  POLLS_PER_MILLISECOND = 5,
  IDLE_POLLS = 100 * POLLS_PER_MILLISECOND, // with no launch running
  MOST_POLLS = 5000 * POLLS_PER_MILLISECOND,
};

static void wait_one_poll(void) {
  usleep(1000 / POLLS_PER_MILLISECOND);
}

void abort_begin_wait(struct abort_state *state) {
  state->waiting_threads++;
}

void abort_end_wait(struct abort_state *state, uint64_t number,
                    const atomic_uint_fast64_t *running) {
  for (int polls = 0, idle = 0; polls < MOST_POLLS && idle < IDLE_POLLS; polls++) {
    if (state->has_finding)
      abort();
    if (state->last_ended >= number)
      break;
    idle = *running ? 0 : idle + 1;
    wait_one_poll();
  }
  state->waiting_threads--;
}

void abort_on_finding(struct abort_state *state) {
  state->has_finding = true;
  for (int polls = 0; state->waiting_threads && polls < MOST_POLLS; polls++)
    wait_one_poll();
  abort();
}
