// Runs the programs that make a module for an optimiser or a driver, and the optimiser itself. Each
// appends its output. If one fails and `failure` is FRONTEND_OK, that program was not the cause.
#pragma once

#include "oracle/diff.h"

// LLVM IR to SPIR-V that any consumer takes: version 1.2 at most, and no extension.
bool rewrite_to_portable_spirv(const struct diff_request *request, const struct source *input,
                               struct text *output, enum frontend_failure *failure,
                               struct error *error);

// LLVM IR or binary SPIR-V through the request's optimiser.
bool rewrite_with_optimizer(const struct diff_request *request, const struct source *input,
                            struct text *output, enum frontend_failure *failure,
                            struct error *error);
