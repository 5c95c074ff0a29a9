// Runs one job on every leg, and gives the verdict.
#pragma once

#include "oracle/diff/bench.h"

// For DIFF_UNDEFINED, `argument` is the object that was too small, if that was the cause.
void judge(struct bench *bench, const struct job *job, struct diff_result *result);
