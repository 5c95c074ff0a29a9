// The kernel language's library in the interpreter: OpenCL.std, conversions, images, group
// operations, async copies, and the extensions that compute something. docs/builtins.md gives the
// formulas, which the native engine shares.
#pragma once

#include "interp/lower/lower.h"
#include "interp/run/batch.h"

bool lower_builtins(struct lowering *lowering);

// Takes over float arithmetic where a kernel asks for another rounding mode or for no subnormals,
// so it must come before the family that has the usual arithmetic.
bool lower_float_controls(struct lowering *lowering);

// Once every work-item of a task has ended: reports the async copies that were never waited for.
void copies_report_pending(const struct worker *worker);

// Forgets the worker's async copies and frees worker->copies, before another task or none.
void copies_forget(struct worker *worker);
