#include "base/interruption.h"

#include <signal.h>
#include <stddef.h>

const int interruption_signals[INTERRUPTION_SIGNAL_COUNT] = {SIGINT, SIGTERM, SIGHUP};

bool interruption_is_ignored(int signal_number) {
  struct sigaction action;
  return sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

// While a signal is blocked it is kept, even if it is ignored.
bool interruption_is_pending(void) {
  sigset_t pending;
  sigpending(&pending);
  for (size_t i = 0; i < INTERRUPTION_SIGNAL_COUNT; i++)
    if (sigismember(&pending, interruption_signals[i]) &&
        !interruption_is_ignored(interruption_signals[i]))
      return true;
  return false;
}
