// Subscripts that leave an inner array but stay in its variable or buffer, as in `tile[y][WIDTH]`.
#pragma once

#include "interp/check/state.h"

// An optimiser may run one index over several rows, so only unoptimised code can be judged.
bool subscripts_are_as_written(const struct spirv_module *module, spirv_id kernel);

void subscripts_check_instruction(struct lowering *lowering);

// Removes the checks that simplifying has settled.
void subscripts_drop_settled(struct ir_function *function);
