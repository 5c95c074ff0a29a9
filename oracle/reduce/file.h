// Makes a user's failing file small, for as long as diff finds the same fault in it, and writes it
// as a reproducer. Call from a process that has no other threads.
#pragma once

#include "oracle/diff.h"

struct file_reduction {
  const struct diff_request *request;
  const struct diff_result *fault; // one of its results
  const char *folder;
  double seconds; // after this long, or an interruption, it writes what it has

  void (*progress)(void *context, size_t lines); // optional
  void *context;
};

bool file_reduce(const struct file_reduction *reduction, struct text *path, struct error *error);
