// Feeds a kernel's barriers, fences and atomics to the happens-before order, and through it to the
// race detector and to weak memory.
#pragma once

#include "interp/check/state.h"

void sync_instrument(struct ir_function *function, bool is_weak);

// Fails the launch if the order has run out of room.
void sync_report_failure(struct worker *worker);
