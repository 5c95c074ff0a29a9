// One debugging session: where the run stands, which work-item is followed, and how to move from
// there. The terminal and the editor's protocol are both clients of this. A session borrows its
// debuggee, and owns the rest.
#pragma once

#include "debugger/session/breakpoints.h"

enum stop_reason {
  STOP_NOT_STARTED,
  STOP_STEP,
  STOP_BREAKPOINT,
  STOP_WATCHPOINT,
  STOP_FINDING,
  STOP_WRITE, // that `writer` found
  STOP_WORK_ITEM_ENDED,
  STOP_NO_HISTORY, // there is nothing earlier to go back to
  STOP_INTERRUPTED,
  STOP_END,
};

struct stop {
  enum stop_reason reason;
  struct moment moment;
  unsigned breakpoint;
  bool has_work_item;
  size_t work_item[3]; // its global id
};

struct session {
  struct arena *arena;
  const struct debuggee *debuggee;
  struct symbols *symbols;
  struct replay *replay;
  VECTOR(struct breakpoint *) breakpoints;

  const struct replay_event *event; // NULL before the start
  bool has_failed;                  // the job cannot be run
  struct stop stop;
  struct text details; // lines about the stop: a finding, or a watchpoint's values
  struct text printed; // by kernels, on the way here; the client clears it

  // The work-item that is followed. Its group is NULL unless that is in progress.
  bool has_focus;
  size_t focus[3];
  uint64_t focus_launch;
  struct probed_group *group;
  uint32_t item;
  uint32_t frame;   // 0 for the innermost
  bool is_pinned;   // the user chose it, so plain breakpoints stop in no other
  bool has_met_pin; // its group has started in this run

  struct stop last_write; // that session_find_writer found

  atomic_bool is_interrupted;  // any thread or signal handler may set it
  void (*poll)(void *context); // optional; see replay_resume
  void *poll_context;
};

struct session *session_create(const struct debuggee *debuggee, struct error *error);
void session_destroy(struct session *session); // accepts NULL

// As the followed work-item sees things, in the selected frame.
struct debug_view session_view(const struct session *session);

// A work-item's site in a frame, counted from the innermost. NULL past the kernel.
const struct probe_site *session_site(const struct session *session, uint32_t item, uint32_t frame);

// Turns to a work-item of the session's group, and to one of its frames.
void session_select(struct session *session, uint32_t item, uint32_t frame);

const char *session_file(const struct session *session); // that a bare line number is in, or NULL

// The caller fills in the breakpoint's place and work-item. `condition` may be NULL.
struct breakpoint *session_add_breakpoint(struct session *session, struct breakpoint breakpoint,
                                          const char *condition, struct error *error);
struct breakpoint *session_add_watchpoint(struct session *session, const struct debug_view *view,
                                          const char *expression, const char *condition,
                                          struct error *error);
struct breakpoint *session_find_breakpoint(const struct session *session, unsigned number);

bool session_evaluate_target(const struct debug_view *view, const char *expression,
                             struct breakpoint_target *target, struct error *error);
bool session_has_work_item(const struct session *session, const size_t global_id[3],
                           struct error *error);

// Movement, in movement.c. Each fills in `stop` and `details`.

enum movement {
  MOVE_CONTINUE,
  MOVE_STEP,   // to the next line, into calls
  MOVE_NEXT,   // over them
  MOVE_FINISH, // out of the selected frame
};

bool session_move(struct session *session, enum movement movement, struct error *error);
bool session_move_back(struct session *session, enum movement movement, struct error *error);
void session_restart(struct session *session);

// Follows another work-item. One that is not in progress is run up to the current line.
bool session_follow(struct session *session, const size_t global_id[3], struct error *error);

// Fills in `last_write`, with the reason STOP_NOT_STARTED if nothing has written there, and
// otherwise appends the place of the write. The run then stands where it stood.
bool session_find_writer(struct session *session, const struct breakpoint_target *target,
                         struct text *place, struct error *error);
bool session_go_to(struct session *session, const struct stop *stop, struct error *error);
