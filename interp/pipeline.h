// From SPIR-V to lane code, as a list of passes.
#pragma once

#include "interp/machine/code.h"
#include "interp/program.h"

// The caller destroys the result's arena. `listing` may be NULL.
struct lowered *pipeline_run(const struct interp_kernel *kernel, const struct variant *variant,
                             struct text *listing, struct error *error);
