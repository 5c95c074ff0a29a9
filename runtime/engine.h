// What the scheduler needs from something that executes kernels.
//
//   kernel   made and owned by the engine; may be in several launches at once
//   run      one launch of it, shared by the threads
//   worker   the state of the work-group in progress; used by one thread at a time
//
// The scheduler hands out tasks. A task is `groups_per_task` consecutive work-groups, or fewer at
// the end. When a task yields, the scheduler keeps its worker and starts other tasks on new ones.
//
// In a launch that `pauses`, work-items stop before each operation that another can observe. A
// task whose work-items have all paused, ended or reached a barrier gives TASK_PAUSED, and stays as
// it is until its caller releases one of them and resumes it.
#pragma once

#include "runtime/launch.h"

enum task_status {
  TASK_DONE,
  TASK_RUNNING,    // its time slice is over
  TASK_PREEMPTED,  // a work-item of another task may have a higher priority
  TASK_PAUSED,     // nothing in it goes on until a work-item is released
  TASK_WAITING,    // it polls memory or a pipe, and other tasks may have to run first
  TASK_STALLED,    // it changed nothing since it was resumed, and never will until another does
  TASK_STOPPED,    // it has added a finding that ends the launch
  TASK_OVER_LIMIT, // it has passed the step limit, and added a non-termination finding
  TASK_FAILED,     // see the error
};

// Each engine has its own types for these two, and the scheduler never looks inside.
struct engine_run;
struct engine_worker;

struct kernel;
struct lifetime;

struct run_plan {
  uint64_t groups_per_task;
  bool one_thread;
  bool has_priorities; // its tasks give TASK_PREEMPTED, first before they run anything
};

// A program-scope variable in global or constant memory.
struct program_variable {
  const char *name; // as the module has it; it lasts only as long as the visit
  uint8_t *data;
  size_t size;
  uint64_t address; // what a 64-bit pointer to it holds in memory, or 0 if none can
  bool is_constant;
};

typedef void variable_visitor(void *visitor, const struct program_variable *variable);

struct engine {
  struct engine_run *(*begin_run)(struct kernel *kernel, const struct launch *launch,
                                  struct run_plan *plan, struct error *error);
  void (*end_run)(struct engine_run *run); // after its workers are gone

  struct engine_worker *(*create_worker)(struct engine_run *run, struct error *error);
  void (*destroy_worker)(struct engine_worker *worker);

  void (*start_task)(struct engine_worker *worker, uint64_t first_group, uint64_t group_count);
  enum task_status (*resume_task)(struct engine_worker *worker, struct error *error);

  // Adds the non-termination finding of a stalled task that nothing can wake.
  void (*report_stall)(struct engine_worker *worker);

  // Visits the variables of the kernel's program, always in the same order.
  void (*visit_variables)(struct kernel *kernel, variable_visitor *visit, void *visitor);

  // Optional. Adds to the launch's `positions` where the work-items of an unfinished task are.
  void (*report_positions)(struct engine_worker *worker);

  // Optional. Called before end_run if every work-item ended.
  void (*finish_run)(struct engine_run *run);

  // Optional, for an engine that can pause. The next resume_task takes the paused work-item with
  // this local linear id through its operation, and on to its next pause.
  void (*release_work_item)(struct engine_worker *worker, uint32_t item);

  // For a plan that `has_priorities`: the highest of a preempted task's work-items.
  uint64_t (*task_priority)(struct engine_worker *worker);
};

struct kernel {
  const struct engine *engine;
  const struct signature *signature;
  size_t local_bytes, private_bytes; // of its own variables
  struct lifetime *lifetime; // its program's, or NULL if that has no initializers or finalizers
  bool may_keep_addresses;   // the addresses of buffers can make a difference to it
};

// Whether its variables and the launch's arguments together stay within the limit.
bool kernel_fits_local_memory(const struct kernel *kernel, const struct launch *launch,
                              struct error *error);
