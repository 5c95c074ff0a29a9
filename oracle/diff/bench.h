// Runs jobs on the legs, in the child process. A leg can run once its `kernels` are set, and the
// first always can. The legs' arena owns what a bench allocates.
#pragma once

#include "oracle/diff/leg.h"
#include "oracle/diff/observation.h"

#include <stdatomic.h>

// What the parent process can see of the child's work.
struct progress {
  atomic_uint heartbeat;
  enum leg_position leg; // the one that is being loaded or run
  atomic_uint_fast64_t groups_done;
};

struct bench {
  struct legs *legs;
  struct device *device;
  struct progress *progress;
  struct settings settings;
  size_t launch_count; // in each job
  VECTOR(struct native_export) exports;
  struct leg twin; // see bench_twin
};

// Call it once the legs have their kernels.
bool bench_open(struct bench *bench, size_t launch_count, struct error *error);

void bench_turn_to(struct bench *bench, const struct leg *leg);

// The first leg that runs the original on the native engine, or NULL if that cannot run.
struct leg *bench_native_leg(const struct bench *bench);

// A second copy of that leg, which has every object at another address. NULL if it cannot be made.
struct leg *bench_twin(struct bench *bench);

// All zeros is a run in the canonical order, which alone is checked and traced.
struct manner {
  bool in_batches;
  bool is_brief; // a translation gets no more steps than the original
  struct native_choices choices;
};

// Runs a copy of the job, from the first values of the program's variables.
void bench_run(struct bench *bench, struct leg *leg, const struct job *job, struct manner manner,
               struct observation *observation);

// Counts the launch that was judged last, and its blocks.
void bench_count_launch(struct bench *bench, enum diff_verdict verdict, struct diff_result *result);

// Such launches have no one order, so their events are not recorded.
bool has_concurrent_launches(const struct job *job);
