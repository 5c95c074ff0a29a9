// Which values make a difference to what a work-item does.
#pragma once

#include "interp/ir/ir.h"

// A table by value id, in the scratch arena. A value is needed if an access or a call depends on
// it, for an operand or for whether it runs. So the length of a delay loop, which counts and does
// nothing else, is not needed: such a loop is taken to end. The loops must have been analysed.
const bool *ir_find_needed_values(struct ir_function *function);
