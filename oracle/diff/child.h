// The work of the child process, and the memory in which it leaves its results.
#pragma once

#include "oracle/diff/executor.h"

struct shared_state {
  struct progress progress;
  size_t next;        // the kernel in hand
  bool is_loading;    // the whole module
  bool one_at_a_time; // loading the whole module has failed
  bool is_abandoned;  // the module's verdict leaves no point in running the other kernels
  bool is_bad_input;
  struct error error;
  struct diff_result module;
  struct diff_result kernels[];
};

struct diff_session {
  const struct diff_request *request;
  struct legs legs;
  struct job *job; // bound, or NULL
  struct shared_state *shared;
  const char **names; // of the kernels to check
  size_t kernel_count;
  const struct bytes_map *chosen;       // with a harness, the only kernels to check; or NULL
  VECTOR(struct diff_result) functions; // the verdicts on plain functions
};

// NULL if the session does not check that kernel.
struct diff_result *session_result(const struct diff_session *session, const char *kernel);

// Otherwise each kernel is checked by itself, on one launch at a time.
static inline bool session_runs_whole_job(const struct diff_session *session) {
  return session->job && !session->request->job_for_each;
}

// For isolate_run, with a session. It goes on from the shared state's next kernel.
int child_work(void *context);
