// Runs jobs on the legs, in the child process. A leg can run once its `kernels` are set, and the
// first always can. The legs' arena owns what an executor allocates.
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

struct executor {
  struct legs *legs;
  struct device *device;
  struct progress *progress;
  struct settings settings;
  enum diff_compiled_forms compiled_forms;
  size_t launch_count; // in each job
  VECTOR(struct native_export) exports;
  uint64_t work; // of all runs so far, in units of about one interpreted iteration or access
  uint64_t native_steps;             // loop iterations in the latest native run
  struct leg relocated, with_leeway; // see the functions that give them

  unsigned ulps;                                 // as in struct subject
  struct drivers *drivers;                       // or NULL
  const char *host_program, *host_build_options; // see explain_with_host_program
};

// Call it once the legs have their kernels.
bool executor_open(struct executor *executor, size_t launch_count, struct error *error);

// Tells the parent process which leg is in hand, and that the child is alive.
void executor_publish_leg(struct executor *executor, const struct leg *leg);

// The first leg that runs the original on the native engine, or NULL if that cannot run.
struct leg *executor_native_leg(const struct executor *executor);

// A second copy of that leg, which has every object at another address. NULL if it cannot be made.
struct leg *executor_relocated_leg(struct executor *executor);

// One more copy, which takes choices.leeway. NULL if it cannot be made.
struct leg *executor_leg_with_leeway(struct executor *executor);

// All zeros is a run in the canonical order, which alone is checked and traced.
struct run_mode {
  bool in_batches;
  bool is_compiled;             // only in batches
  unsigned batch_width;         // as in struct settings
  uint64_t seed;                // other than 0, picks another order for those
  bool has_original_step_limit; // a translation gets no more steps than the original
  bool checks_arithmetic;       // in the interpreter, in place of its other checks
  struct native_choices choices;
};

// Runs a copy of the job, from the first values of the program's variables.
void executor_run(struct executor *executor, struct leg *leg, const struct job *job,
                  struct run_mode mode, struct observation *observation);

// Counts the launch that was checked last, and its blocks.
void executor_count_launch(struct executor *executor, enum diff_verdict verdict,
                           struct diff_result *result);

// Such launches have no one order, so their events are not recorded.
bool has_concurrent_launches(const struct job *job);
