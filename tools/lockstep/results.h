// How `run` shows a job's objects once it has run. The caller owns what is returned.
#pragma once

#include "runner/job/job.h"

#include <jansson.h>

const char *results_kind_name(enum parameter_kind kind); // "buffer"

// Tells whether running changed an object, without a second copy of it.
uint64_t results_fingerprint(const struct job_object *object);

// Marks the buffers, pipes and images that changed, and the blank ones that a kernel could write.
// If there are none, it marks all that a kernel could write.
void results_choose(const struct job *job, struct kernel *const *kernels,
                    const uint64_t *fingerprints, bool *chosen);

// One line: "out (u32:64): 0 1 2 3 4 5 6 7 ... 62 63".
void results_format_view(struct text *text, const struct job *job, const struct job_object *object);

// Past a limit the values are cut short, unless `whole`.
json_t *results_json(const struct job *job, const struct job_object *object, bool whole);
