// All that one run of a job showed. All zeros is empty, and its holder frees it.
#pragma once

#include "oracle/diff/trace.h"
#include "oracle/native.h"

struct observation {
  enum launch_outcome outcome;
  struct error error; // of LAUNCH_FAILED

  // As the run left it. After its own objects comes one for each exported variable, with no data if
  // the leg lacks that.
  struct job *job;
  bool changed_exports;
  struct text printed;
  struct findings *findings;
  struct sync_trace *trace;
  struct native_probe probe;
};

void observation_free(struct observation *observation);

// The finding that says most, or NULL. Arithmetic that was not defined is no finding.
const struct finding *observation_finding(const struct observation *observation);
bool observation_has(const struct observation *observation, enum finding_kind kind);
bool observation_is_clean(const struct observation *observation);
