// Running a step on a function, with a fresh scratch arena and all three arenas guarded.
#pragma once

#include "interp/ir/ir.h"

enum { IR_MEMORY_LIMIT = 1 << 30 }; // for each arena

// Makes the arenas `arena` and `values`. The caller destroys both, even after a failure.
bool ir_create_arenas(struct ir_function *function, struct error *error);

bool ir_run_step(struct ir_function *function, void (*step)(void *), void *context,
                 struct error *error);
