// Runs another program to its end, from an argument vector and never through a shell. The child
// does not outlive its parent or the call. Safe on any thread, and in a host that has many.
#pragma once

#include "base/text.h"

#include <stdatomic.h>

struct process_request {
  const char *const *arguments; // ends with NULL; the first is looked up on PATH
  const void *input;            // standard input
  size_t input_size;
  const int *descriptors; // these stay open in the child
  size_t descriptor_count;
  double timeout_seconds; // 0 for none
  size_t output_limit;    // bytes on either stream before the child is ended; 0 for 1 GiB

  // For a caller that has blocked SIGINT, SIGTERM and SIGHUP, to clean up before they end it: when
  // one is pending, the time is up. It needs a timeout.
  bool interruptible;

  const atomic_bool *cancelled; // optional: once any thread sets it, the time is up
};

enum process_ending { PROCESS_EXITED, PROCESS_SIGNALLED, PROCESS_TIMED_OUT, PROCESS_FLOODED };

struct process_result {
  enum process_ending ending;
  int code; // the exit status or the signal
  struct text output, errors;
};

// False only if the program could not be started. Either way, call process_result_free.
bool process_run(const struct process_request *request, struct process_result *result,
                 struct error *error);
void process_result_free(struct process_result *result);

// Appends "exited with status 1", "was ended by SIGSEGV" and so on.
void process_describe(const struct process_result *result, struct text *text);

// A file in memory, which a child that inherits it can open as /dev/fd/N. -1 if it cannot be made.
int process_memory_file(const void *bytes, size_t size, struct error *error);

// Ends the children that a process's main thread started, and theirs. Safe in a signal handler.
void process_end_descendants(int process);
