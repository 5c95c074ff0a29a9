// Checks a kernel that comes with no launch, on inputs derived from its signature and its code.
#pragma once

#include "oracle/diff/judge.h"

// The same request always tries the same launches, but stops early on a slow kernel.
void derive_and_judge(struct bench *bench, const struct diff_request *request,
                      struct diff_result *result);

// Counts the launch that was judged last, and its blocks.
void count_launch(struct bench *bench, enum diff_verdict verdict, struct diff_result *result);
