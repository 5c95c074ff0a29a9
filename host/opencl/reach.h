// The SVM and USM that a kernel may reach through pointers that are not its arguments.
#pragma once

#include "host/opencl/memory.h"
#include "runtime/launch.h"

// What the host has declared with clSetKernelExecInfo. Its holder frees `pointers`.
struct reach {
  unsigned kinds; // enum allocation_kind: all allocations of these
  const void **pointers;
  size_t pointer_count;
};

bool reach_set_pointers(struct api_call *call, struct reach *reach, const void *pointers,
                        size_t count);
bool reach_copy(struct api_call *call, struct reach *copy, const struct reach *reach);
bool reach_includes(const struct reach *reach, const struct allocation *allocation);

// Answers the questions of one launch, and holds what it has given out until it ends.
struct launch_reach {
  struct shared_memory shared; // first, so that its functions can get back here
  cl_context context;
  const struct reach *reach;
  struct text held; // an array of cl_mem
};

struct launch_reach reach_begin(cl_context context, const struct reach *reach);
void reach_end(struct launch_reach *self);
