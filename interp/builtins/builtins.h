// The kernel language's library in the interpreter: OpenCL.std, conversions, images, group
// operations, async copies, and the extensions that compute something. docs/builtins.md gives the
// formulas, which the native engine shares.
#pragma once

#include "interp/lower/lower.h"
#include "interp/machine/batch.h"

bool lower_builtins(struct lowering *lowering);

// Takes over float arithmetic where a kernel asks for another rounding mode or for no subnormals,
// so it must come before the family that has the usual arithmetic.
bool lower_float_controls(struct lowering *lowering);

// Takes over whatever computes on bfloat16 or 8-bit floats, so it must come before all that could
// mistake one for a half.
bool lower_small_floats(struct lowering *lowering);

// These take over all that computes on cooperative matrices, and on integers of more than 64 bits.
bool lower_matrices(struct lowering *lowering);
bool lower_wide_integers(struct lowering *lowering);
