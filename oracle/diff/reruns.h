// Runs the original again under each choice that the language leaves open, to see whether one of
// those explains a mismatch. Each kind of rerun is made only when it is first needed.
#pragma once

#include "oracle/diff/compare.h"
#include "oracle/diff/executor.h"

enum { UNFUSED_WAYS = 3 }; // llvm.fmuladd, mad, or both

// The original reads zeros where nothing was written. So that a lost store of zero shows, a
// translation on the native engine reads bytes of this.
enum { TRANSLATION_FILL = 0x5a };

// Set the first three members, and free it afterwards.
struct reruns {
  struct executor *executor;
  const struct job *job;
  const struct observation *seen; // of each leg

  size_t stages_done;
  struct observation marked, filled[MAX_FILLS], moved, unfused[UNFUSED_WAYS],
      relaxed[FAST_MATH_WAYS];
  struct variants variants;
  bool has_fault; // one of them did not run clean
  bool excused_by_fast_math;
};

// Whether `found` differs from the first leg's run in a way that no choice explains.
bool reruns_differ(struct reruns *reruns, const struct observation *found,
                   struct difference *difference);

// Whether the original's results depend on undefined values or on addresses.
bool reruns_vary(struct reruns *reruns);

// Whether the original depends on something open that reruns cannot follow.
bool reruns_leave_open(const struct reruns *reruns);

void reruns_free(struct reruns *reruns);
