// Which SVM and USM allocations become objects of a launch, besides its pointer arguments. A
// program may have thousands, and a launch pays for each that it takes.
#pragma once

#include "base/vector.h"
#include "interp/machine/batch.h"

struct reached_buffer {
  struct buffer *buffer;
  const char *name;
};

typedef VECTOR(struct reached_buffer) reached_buffers;

// In the run's arena, which must be guarded. It tries to find no more than `room`.
reached_buffers reachable_find(const struct run *run, size_t room);
