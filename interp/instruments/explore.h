// What the race detector needs to know of a launch that has an execution (runtime/execution/).
#pragma once

#include "interp/instruments/state.h"
#include "runtime/execution/steps.h"

// Whether the execution checks the launch against others that run with it.
static inline bool explore_has_peer_launches(const struct launch *launch) {
  return launch->execution && execution_has_several_launches(launch->execution);
}

// What was decided for the atomic that the lane has just done. NULL without an execution.
const struct execution_step *explore_step(const struct batch *batch, uint32_t lane);
