// Lets kernels reach the shared buffers of a request by their addresses. A part of runner_run.
#pragma once

#include "runner/run.h"

// `buffers` has one entry for each object. NULL if none is shared. Use it under arena_guard.
struct shared_memory *shared_memory_create(struct arena *arena, const struct run_request *request,
                                           struct buffer *buffers);
