// Runs a job again and again from the same start, each time as one execution. All but
// replayer_release run under the arena's guard.
#pragma once

#include "oracle/explore/explore.h"

struct replayer {
  struct arena *arena;
  const struct explore_request *request;
  const atomic_bool *cancelled;
  struct device *device;
  struct kernel **kernels;
  struct interp_snapshot *snapshot;
  struct print_buffer *prints;

  // What the latest run left. A caller that takes the findings or the execution leaves NULL.
  struct job *job;
  struct findings *findings;
  struct execution *execution;
  struct chooser chooser;
  struct text printed;
  bool has_finished;
};

void replayer_prepare(struct replayer *replayer); // given its first three members
void replayer_release(struct replayer *replayer);

// Follows the record, and adds to it. The options' chooser is filled in here.
void replayer_run(struct replayer *replayer, struct choice_record *record,
                  struct execution_options options);

const char *replayer_schedule(const struct replayer *replayer); // of the latest run, in the arena
