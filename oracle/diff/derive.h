// Checks a kernel that comes with no launch, on inputs derived from its signature and its code.
#pragma once

#include "oracle/diff/bench.h"

// The same request always tries the same launches, but stops early on a slow kernel.
void derive_and_judge(struct bench *bench, const struct diff_request *request,
                      struct diff_result *result);
