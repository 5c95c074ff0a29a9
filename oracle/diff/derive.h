// Checks a kernel that comes with no launch, on inputs derived from its signature and its code.
#pragma once

#include "oracle/diff/executor.h"

// The same request always tries the same launches, on any machine.
void derive_and_check(struct executor *executor, const struct diff_request *request,
                      struct diff_result *result);
