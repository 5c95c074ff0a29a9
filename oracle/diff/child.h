// The work of the child process, and the memory in which it leaves its results.
#pragma once

#include "oracle/diff/bench.h"

struct board {
  struct progress progress;
  size_t next;        // the kernel in hand
  bool is_loading;    // the whole module
  bool one_at_a_time; // loading the whole module has failed
  bool is_bad_input;
  struct error error;
  struct diff_result module;
  struct diff_result kernels[];
};

struct session {
  const struct diff_request *request;
  struct legs legs;
  struct job *job; // bound, or NULL
  struct board *board;
  const char **names; // of the kernels to check
  size_t kernel_count;
};

// Otherwise each kernel is checked by itself, on one launch at a time.
static inline bool session_runs_whole_job(const struct session *session) {
  return session->job && !session->request->job_for_each;
}

// For isolate_run, with a session. It goes on from the board's next kernel.
int child_work(void *context);
