// Follows one work-item: each source line that it reaches, and under it what each instruction
// gives.
#pragma once

#include "interp/check/state.h"

void trace_instruction(struct lowering *lowering);
void trace_begin_group(const struct worker *worker);
