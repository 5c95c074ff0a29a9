// The memory that a launch reaches without its being an argument. A part of job_from_launch.
#pragma once

#include "base/vector.h"
#include "runtime/engine.h"

struct reached_variable {
  struct program_variable variable;
  bool is_needed; // it may have changed, or something that is needed points to it
};

struct reached {
  VECTOR(struct buffer *) buffers; // shared ones; an argument's own may be among them
  VECTOR(struct reached_variable) variables;
};

// Takes every word of the arguments for a pointer, and then every word of what those lead to, as a
// conservative garbage collector does. Use it under arena_guard.
struct reached reached_find(struct arena *arena, struct kernel *kernel,
                            const struct launch *launch);
