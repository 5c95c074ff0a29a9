// Turns a launch into a job that stands alone, with copies of all that the kernel can reach.
#pragma once

#include "runner/job/job.h"

// The job has one launch, and no program yet. Objects are named after their parameters. Call it
// before the launch for its input, and again after it for its results, which have the same names.
// It fails if the copies need more than `byte_limit`, and then sets `is_too_large` if that is
// given.
struct job *job_from_launch(struct kernel *kernel, const struct launch *launch, size_t byte_limit,
                            bool *is_too_large, struct error *error);
