// Runs a function in a child process, so that a crash or a hang in it is only a result. The child
// starts as a copy of the caller, which must have no other threads, and never outlives it.
#pragma once

#include "base/process.h"

#include <pthread.h>
#include <stdatomic.h>

struct isolate_request {
  int (*work)(void *context); // returns the child's exit status; its streams are then flushed
  void *context;

  // Optional. The child is ended when this count, in shared memory, stands still for too long.
  const atomic_uint *heartbeat;
  double timeout_seconds;

  void (*waiting)(void *context); // optional: called in the parent, a few times a second

  // Optional. It allows other threads, if they do nothing without this mutex. The caller holds it,
  // and it is released only while the caller sleeps.
  pthread_mutex_t *held_lock;
};

struct isolate_result {
  enum process_ending ending;
  int code; // the exit status or the signal
};

// False only if the child could not be started.
bool isolate_run(const struct isolate_request *request, struct isolate_result *result,
                 struct error *error);

// Appends all that a child wrote to a process_memory_file. False when memory runs out.
bool isolate_read_output(int file, struct text *output);

// Zeroed memory that later children share with the caller. NULL when memory runs out.
void *isolate_share(size_t size);
void isolate_unshare(void *memory, size_t size);
