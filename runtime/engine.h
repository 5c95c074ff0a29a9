// What the scheduler needs from something that executes kernels.
//
//   kernel   made and owned by the engine; may be in several launches at once
//   run      one launch of it, shared by the threads
//   worker   the state of the work-group in progress; used by one thread at a time
//
// The scheduler hands out tasks. A task is `groups_per_task` consecutive work-groups, or fewer at
// the end. When a task yields, the scheduler keeps its worker and starts other tasks on new ones.
#pragma once

#include "runtime/launch.h"

enum task_status {
  TASK_DONE,
  TASK_RUNNING,    // its time slice is over
  TASK_WAITING,    // it polls memory or a pipe, and other tasks may have to run first
  TASK_STALLED,    // it changed nothing since it was resumed, and never will until another does
  TASK_STOPPED,    // it has added a finding that ends the launch
  TASK_OVER_LIMIT, // it has passed the step limit, and added a non-termination finding
  TASK_FAILED,     // see the error
};

struct kernel;

struct run_plan {
  uint64_t groups_per_task;
  bool one_thread;
};

struct engine {
  void *(*begin_run)(struct kernel *kernel, const struct launch *launch, struct run_plan *plan,
                     struct error *error);
  void (*end_run)(void *run); // after its workers are gone

  void *(*create_worker)(void *run, struct error *error);
  void (*destroy_worker)(void *worker);

  void (*start_task)(void *worker, uint64_t first_group, uint64_t group_count);
  enum task_status (*resume_task)(void *worker, struct error *error);

  // Adds the non-termination finding of a stalled task that nothing can wake.
  void (*report_stall)(void *worker);

  // Optional. Called before end_run if every work-item ended.
  void (*finish_run)(void *run);
};

struct kernel {
  const struct engine *engine;
  const struct signature *signature;
  size_t local_bytes, private_bytes; // of its own variables
};
