// NumPy's .npy files, in every version, byte order and memory order.
#pragma once

#include "runner/job/job.h"

// A buffer in C order and the host's byte order, owned by the job. Use it under arena_guard.
struct job_object npy_read(struct job *job, const char *path);

// In the shape that the object came in; otherwise vectors and images give it its dimensions.
bool npy_write(const struct job_object *object, const char *path, struct error *error);
