// Queues, events, and the threads that carry out commands.
//
//   submitted ──▶ blocked ──▶ ready ──▶ running ──▶ complete ──▶ callbacks ──▶ retired
//
// A command is blocked by each unfinished event that it waits for, and, if it keeps its turn, by
// the commands before it in its queue. Every ready command gets a thread, so kernels can wait for
// each other. A host thread that waits for a command runs it itself, which saves two hand-offs.
// The scheduler holds a reference to an event until it retires. One lock guards all of this.
#pragma once

#include "host/opencl/object.h"
#include "host/opencl/unordered.h"

#include <fenv.h>
#include <sys/queue.h>

TAILQ_HEAD(event_list, _cl_event);

struct scheduler {
  pthread_mutex_t lock;
  pthread_cond_t has_work, has_progress;
  struct event_list ready_commands;
  struct event_list users; // commands with `use_of` that have not yet run, oldest first
  size_t ready, running;   // commands
  size_t threads, idle;    // the scheduler's own
  size_t waiting;          // the host's threads
  cl_ulong last_activity;
  uint64_t users_submitted;
};

#define SCHEDULER_INITIALIZER(scheduler)                                                           \
  {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,                  \
   TAILQ_HEAD_INITIALIZER((scheduler).ready_commands), TAILQ_HEAD_INITIALIZER((scheduler).users)}

struct _cl_command_queue { // NOLINT(bugprone-reserved-identifier): OpenCL names it
  struct api_object object;
  cl_context context;
  _Atomic cl_command_queue_properties flags;
  struct properties properties;

  struct event_list commands; // those that have not retired
  cl_event barrier;           // the latest of them that holds back all after it
  uint64_t submitted;
  struct command_set retired, before_barrier; // the second as of the last barrier that retired
  struct chain_end last_begun;
  uint64_t retired_tick, barrier_tick; // likewise; see pending.h
};

enum memory_use { USE_NONE, USE_INDIRECT, USE_DIRECT };

// What a command does. It is the first member of a larger struct.
struct work {
  cl_int (*run)(struct work *work);   // gives CL_COMPLETE or an error
  void (*dispose)(struct work *work); // optional; called once, whether or not it ran
  void *held[2];                      // objects that must live until then
  struct footprint *footprint;        // for `run` to fill, or NULL

  // See pending.h. The tick starts as that of the commands before it, and `run` may raise it.
  uint64_t tick;
  bool may_use_host_memory; // in ways of which `run` does not tell pending.h

  // Set if it may use SVM or USM. It is called with the scheduler's lock held.
  enum memory_use (*use_of)(const struct work *work, cl_mem allocation);
};

struct event_callback {
  struct event_callback *next;
  cl_int status;
  void(CL_CALLBACK *function)(cl_event, cl_int, void *);
  void *data;
};

// In the list of the event that is waited for, and stored in the one that waits.
struct dependency {
  struct dependency *next;
  cl_event dependent;
  bool passes_failure;
};

struct _cl_event { // NOLINT(bugprone-reserved-identifier)
  struct api_object object;
  cl_context context;
  cl_command_queue queue; // NULL for a user event
  cl_command_type type;
  atomic_int status;
  bool is_profiled;
  cl_ulong times[CL_QUEUED + 1]; // when it reached each status
  struct event_callback *callbacks;

  struct work *work;
  femode_t host_float_modes; // of the thread that enqueued it
  uint64_t user_number;      // among the scheduler's users
  uint64_t position;         // in its queue
  size_t blockers;
  struct command_set past; // what happens before it, and in the end itself
  _Atomic uint64_t tick;   // likewise; see pending.h
  bool keeps_turn;         // it waits for every command before it in its queue
  bool is_doomed;          // an event in its wait list has failed, so it will not run
  bool is_ready, is_awaited, is_retired;
  TAILQ_ENTRY(_cl_event) in_queue, among_ready, among_users;
  struct dependency *dependents;
  struct dependency dependencies[];
};

extern const struct object_class queue_class, event_class;

// The arguments that every clEnqueue... function has.
struct submission {
  cl_command_queue queue;
  cl_command_type type;
  cl_uint wait_count;
  const cl_event *wait_list;
  cl_event *event;
  bool blocking;
};

// Gathers them by the names that the specification gives them.
#define SUBMISSION(type, blocking)                                                                 \
  ((struct submission){command_queue, type, num_events_in_wait_list, event_wait_list, event,       \
                       blocking})

bool submission_check(struct api_call *call, const struct submission *submission);
bool events_check(struct api_call *call, cl_uint count, const cl_event *events); // at least one

// Enqueues a copy of the `size` bytes at `work`, which may be NULL for a command that only waits.
// The work is disposed of even if this fails. Returns the status of the call.
cl_int scheduler_submit(struct api_call *call, const struct submission *submission,
                        struct work *work, size_t size);

// From now on, a child of fork starts threads of its own.
void scheduler_watch_forks(void);

void scheduler_wait(cl_event event);
void scheduler_note_seen(cl_event event); // the host has been told its status
void scheduler_finish(cl_command_queue queue);
bool scheduler_is_busy(void); // whether any command is ready or running

// For freeing an allocation. The first waits for the commands so far that may use it.
void scheduler_wait_for_users(cl_mem allocation);
bool scheduler_has_direct_user(cl_mem allocation);

// False if the user event has been completed before.
bool scheduler_complete_user_event(cl_event event, cl_int status);

// Takes the callback, and calls it now if the event has got that far.
void scheduler_add_callback(cl_event event, struct event_callback *callback);

// For struct launch: whether the host may still wake a kernel that has stalled. Each sign of life,
// such as a build, gives it more time.
bool scheduler_may_wake(void *scheduler);
void scheduler_note_activity(void);
