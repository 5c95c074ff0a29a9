#include "tools/lockstep/interrupt.h"

#include "base/interruption.h"

#include <signal.h>
#include <time.h>

// A signal handler has no other way to reach these.
static atomic_bool is_interrupted;
static _Atomic time_t first_second;
static struct sigaction usual_action;

// `timeout` sends the signal twice, to the process and then to its group.
static void handle(int number) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  if (!atomic_exchange(&is_interrupted, true)) {
    first_second = now.tv_sec;
  } else if (now.tv_sec > first_second + 1) {
    sigaction(number, &usual_action, NULL);
    raise(number);
  }
}

const atomic_bool *interrupt_catch(void) {
  const struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
  sigaction(SIGINT, interruption_is_ignored(SIGINT) ? NULL : &action, &usual_action);
  return &is_interrupted;
}

void interrupt_release(void) {
  sigaction(SIGINT, &usual_action, NULL);
}
