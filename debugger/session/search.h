// One pass over a run, looking for where to stop. A part of the session.
//
// Going forwards, a search stops at the first event that it looks for. Going backwards, it runs
// from the start `until` the present and keeps the last such event, and another search goes there.
#pragma once

#include "debugger/session/session.h"

enum stepping {
  STEP_NONE,
  STEP_ANYONE, // any work-item starts a line
  STEP_INTO,   // the rest are for one work-item
  STEP_OVER,
  STEP_OUT,
  STEP_TO_LINE,
};

struct stop_search {
  struct session *session;

  enum stepping step;
  size_t work_item[3];
  uint64_t launch;      // or 0 for any
  uint32_t depth, call; // of the frame that the step starts in; the second is an instruction
  bool enters_libraries;
  struct spirv_line line;

  bool heeds_breakpoints, heeds_findings;
  const struct breakpoint_target *written; // any write to it
  const struct moment *until;

  struct stop found; // STOP_NOT_STARTED if there is nothing
  struct text details;
  bool was_interrupted;
};

// Goes on from where the session stands, and leaves it at the event where the search ended.
bool search_run(struct stop_search *search, struct error *error);

void search_rewind(struct session *session, const struct moment *first); // see replay_rewind
