// Which task of a launch runs next. This is the scheduler's policy, apart from its threads: the
// device calls everything here under its lock. The queue owns the slots and their workers.
//
// A thread takes a slot, runs the chunk of tasks in it, and gives it back. If a task yields, its
// slot is parked with the worker and the rest of the chunk.
#pragma once

#include "runtime/choice.h"
#include "runtime/engine.h"

#include <sys/queue.h>

struct task_slot {
  TAILQ_ENTRY(task_slot) link;
  struct engine_worker *worker; // NULL until the thread that first takes the slot makes one
  bool in_task;                 // the worker has a task that is started and not done
  uint64_t groups;              // in that task
  uint64_t next, end;           // the tasks still to start
  uint64_t stalled_in;          // the device's epoch when the task last stalled, or 0
  uint64_t priority;            // if it was preempted, or else 0
};

TAILQ_HEAD(slot_list, task_slot);

struct task_queue {
  const struct launch *launch;
  uint64_t group_count, groups_per_task, task_count;
  uint64_t next_task;
  uint64_t chunk_limit;
  unsigned threads;

  struct slot_list parked, idle;
  size_t parked_count, taken_count, slot_limit;
  uint64_t parked_tasks; // those in the rest of parked chunks
  size_t patience;       // resumptions left before more tasks are started
  size_t credit;         // how many more may be parked before the others get their turn

  struct chooser *chooser, own_chooser; // the launch's, or else the second
  uint64_t shuffle_key;                 // 0 keeps the tasks in order
  bool has_priorities;
  uint64_t take_count;
};

void task_queue_init(struct task_queue *queue, const struct kernel *kernel,
                     const struct launch *launch, const struct run_plan *plan, unsigned threads);
void task_queue_free(struct task_queue *queue, const struct engine *engine);

// Tasks that stalled in `epoch` are not ready: nothing has happened since.
bool task_queue_is_ready(const struct task_queue *queue, uint64_t epoch);
bool task_queue_is_finished(const struct task_queue *queue);

// That of the task which task_queue_take will give: 0 unless priorities decide.
uint64_t task_queue_priority(const struct task_queue *queue);

// The queue must be ready. NULL when memory runs out.
struct task_slot *task_queue_take(struct task_queue *queue, uint64_t epoch);
void task_queue_give_back(struct task_queue *queue, struct task_slot *slot, bool finished_a_task);

// The first work-group of a task, and how many it has. It needs no lock.
uint64_t task_queue_groups(const struct task_queue *queue, uint64_t task, uint64_t *count);
