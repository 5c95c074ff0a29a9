// One task: a work-group, or several small ones packed together, as batches that take turns.
#pragma once

#include "interp/machine/code.h"
#include "runtime/choice.h"
#include "runtime/engine.h"

struct task {
  struct worker worker; // first, so that a batch leads back here
  struct arena *arena;
  struct compiled_worker *compiled; // NULL while it only interprets

  // The first `initial_count` batches stay from one task to the next, and with them what the
  // prologue computed. Those that split off follow, and after `batch_count` come the ones free for
  // reuse.
  VECTOR(struct batch *) batches;
  size_t initial_count, batch_count;
  bool prologue_is_stale;
  uint64_t group_count; // 0 before the first task

  uint64_t steps;
  bool was_waiting;
  struct chooser *chooser, own_chooser; // the launch's, or else the second
  bool has_competed;                    // the scheduler has seen its first priority
  uint64_t turn_count, idle_turns;      // by priority; the second since memory last changed
  struct meeting_member *members;       // room for a whole work-group
  struct member_run *runs;              // likewise
  struct split_barrier *split_barrier;  // NULL until one is reached
};

static inline struct task *task_of(const struct batch *batch) {
  return (struct task *)batch->worker;
}

// The work-groups in one step of a dimension.
static inline size_t range_groups_before(const struct range *range, unsigned dimension) {
  size_t count = 1;
  while (dimension-- > 0)
    count *= range_groups_in(range, dimension);
  return count;
}

// task.c
void task_start(struct task *task, uint64_t first_group, uint64_t group_count);
enum task_status task_resume(struct task *task, struct error *error);

// The iterations that a loop may make without leaving off. A work-item that is alone in its task
// may run on through the ends of its turns, and spending the fuel counts those as the turns would.
int64_t task_fuel_for(const struct task *task, const struct loop_op *loop);
void task_spend_fuel(struct task *task, int64_t iterations);

void task_release(struct task *task, uint32_t item);
uint64_t task_priority(const struct task *task);
void task_consider_preemption(struct batch *batch);

// Moves some of the batch's active lanes, as they stand, into a new batch; or gives NULL.
struct batch *task_split(struct batch *batch, union lane_mask lanes);

// meeting.c. Arriving returns false if the batch has to wait, and releasing whether any can go on.
bool meeting_arrive(struct batch *batch, const struct meet_op *meet);
bool meeting_release(struct task *task);
void meeting_report_divergence(struct task *task);
uint64_t meeting_iteration(const struct batch *batch, const struct meet_op *meet, size_t loop);
const char *meeting_compare_arguments(bool same_scope, bool same_flags); // the fault, or NULL

struct meeting_site {
  uint32_t item; // in the task
  const struct place *place;
  const char *message;
};

// Stops the task with a barrier-divergence finding. `note` may be all zeros.
void meeting_report(struct task *task, struct meeting_site fault, struct meeting_site note);

// split_barrier.c. Reaching either half returns false if that stopped the task.
void split_barrier_reset(struct task *task);
bool split_barrier_reach(struct batch *batch, const struct meet_op *meet);
bool split_barrier_is_open(const struct batch *batch); // which has reached a wait
void split_barrier_report_absent(struct task *task);   // if some are behind, once none can go on

// watch.c. Looking at a loop returns true if the batch has to leave off.
uint32_t watch_first_check(const struct loop_op *loop);
bool watch_loop(struct batch *batch, const struct loop_op *loop);
void watch_report_stall(struct task *task);
void watch_report_step_limit(struct task *task);
void watch_report_positions(const struct task *task); // of a launch that was cancelled
