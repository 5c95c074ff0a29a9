// Runs a function in a child process, so that a crash or a hang in it is only a result. The child
// starts as a copy of the caller, which must have no other threads, and never outlives it.
#pragma once

#include "base/process.h"

#include <stdatomic.h>

struct isolate_request {
  int (*work)(void *context); // returns the child's exit status; its streams are then flushed
  void *context;

  // Optional. The child is ended when this count, in shared memory, stands still for too long.
  const atomic_uint *heartbeat;
  double timeout_seconds;

  void (*waiting)(void *context); // optional: called in the parent, a few times a second
};

struct isolate_result {
  enum process_ending ending;
  int code; // the exit status or the signal
};

// False only if the child could not be started.
bool isolate_run(const struct isolate_request *request, struct isolate_result *result,
                 struct error *error);

// Zeroed memory that later children share with the caller. NULL when memory runs out.
void *isolate_share(size_t size);
void isolate_unshare(void *memory, size_t size);
