// What the debugger runs. Its maker owns all of it, and keeps it alive while it is debugged.
#pragma once

#include "runner/executable.h"
#include "runner/job/job.h"
#include "runtime/sources.h"

struct suppressions;

struct debuggee {
  struct job *job;               // bound; it is run in place, again and again
  struct executable *executable; // started
  struct sources *sources;
  struct settings settings;
  const struct suppressions *suppressions; // or NULL

  // Appends what the job has computed, once it has finished.
  void (*format_results)(void *context, struct text *text);
  void *context;
};

// A launch's position in its job, from 1. A job's only launch has no number of its own.
static inline uint64_t debuggee_launch_number(const struct launch *launch) {
  return launch->number ? launch->number : 1;
}
