// A loop whose iterations run on several cores, and whose results arrive in order.
//
// Each iteration runs in a child process of its own, which has one thread and so may call diff_run
// and isolate_run. The threads of the caller's process only start children and collect their
// output.
#pragma once

#include "base/text.h"

enum { PARALLEL_MAX_JOBS = 1024 };

struct parallel_loop {
  size_t count;
  unsigned jobs; // iterations at a time; 0 for one on each core

  // In the child, which sees memory as it was when the iteration began. Only `output` comes back.
  void (*work)(void *context, size_t index, struct text *output);

  // In the caller's process, one at a time and by index. `output` is NULL if the child crashed.
  // False ends the loop, and nothing more is collected.
  bool (*collect)(void *context, size_t index, const struct text *output);

  void *context;
  void (*waiting)(void *context); // optional: called as `collect` is, a few times a second
};

// False only if a child could not be started, or memory ran out.
bool parallel_run(const struct parallel_loop *loop, struct error *error);
