// Runs compiled regions in place of their ops.
#pragma once

#include "interp/compiler/build.h"
#include "interp/machine/task.h"

// The handler of a region's first op.
handler execute_region;

// Moves the task's batches over to the compiled ops, wherever they stand. If memory runs out they
// stay where they are.
void execute_switch(struct task *task, const struct compiled *compiled);
