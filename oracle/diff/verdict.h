// Runs one job on every leg, and gives the verdict.
#pragma once

#include "oracle/diff/executor.h"

// For DIFF_UNDEFINED, `argument` is the object that was too small, if that was the cause.
void verdict_for_job(struct executor *executor, const struct job *job, struct diff_result *result);
