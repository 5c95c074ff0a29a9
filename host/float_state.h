// A host may have any rounding mode, flush subnormals, unmask traps, or watch the sticky flags.
// Whatever reads, lowers or computes for it does so in the default state, and leaves the host's as
// it was. The host's own functions are called outside such a scope.
#pragma once

#include <fenv.h>

// Returns the host's state.
static inline fenv_t float_state_enter(void) {
  fenv_t host;
  (void)fegetenv(&host);
  (void)fesetenv(FE_DFL_ENV);
  return host;
}

static inline void float_state_leave(const fenv_t *host) {
  (void)fesetenv(host);
}

// From here to the end of the enclosing block.
#define DEFAULT_FLOAT_STATE()                                                                      \
  __attribute__((cleanup(float_state_leave), unused)) const fenv_t host_float_state =              \
      float_state_enter()
