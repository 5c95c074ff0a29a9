// One task: a work-group, or several small ones packed together, as batches that take turns.
#pragma once

#include "base/random.h"
#include "interp/code/code.h"
#include "runtime/engine.h"

struct task {
  struct worker worker; // first, so that a batch leads back here
  struct arena *arena;

  // The first `home_count` batches stay from one task to the next, and with them what the prologue
  // computed. Those that split off follow, and after `batch_count` come the ones free for reuse.
  VECTOR(struct batch *) batches;
  size_t home_count, batch_count;
  bool prologue_is_stale;

  uint64_t steps;
  bool was_waiting;
  struct random random;
  struct member *members; // room for a whole work-group
};

static inline struct task *task_of(const struct batch *batch) {
  return (struct task *)batch->worker;
}

// task.c
void task_start(struct task *task, uint64_t first_group, uint64_t group_count);
enum task_status task_resume(struct task *task, struct error *error);

// Moves some of the batch's active lanes, as they stand, into a new batch; or gives NULL.
struct batch *task_split(struct batch *batch, union lane_mask lanes);

// meeting.c. Arriving returns false if the batch has to wait, and releasing whether any can go on.
bool meeting_arrive(struct batch *batch, const struct meet_op *meet);
bool meeting_release(struct task *task);
void meeting_report_divergence(struct task *task);

// watch.c. Looking at a loop returns true if the batch has to leave off.
uint32_t watch_first_check(const struct loop_op *loop);
bool watch_loop(struct batch *batch, const struct loop_op *loop);
void watch_report_stall(struct task *task);
void watch_report_step_limit(struct task *task);
