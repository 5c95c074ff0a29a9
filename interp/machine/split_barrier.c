// Split barriers. Arriving never blocks, and a wait ends once the whole work-group has arrived.
//
// Each work-item takes steps that alternate between the two, and its nth step must be the same
// dynamic instance as every other's. No work-item can get four steps ahead of another.
#include "interp/machine/task.h"

#include <stdio.h>

enum { STEPS_KEPT = 4 };

// As the first work-item to take it did.
struct split_step {
  uint64_t number;
  const struct meet_op *meet;
  uint64_t iterations; // a hash of the counts of the loops around it
  uint64_t scope, semantics;
  uint32_t first_item, item_count;
};

struct split_barrier {
  struct split_step steps[STEPS_KEPT];
  uint64_t steps_taken[LAUNCH_MAX_GROUP_SIZE];
};

void split_barrier_reset(struct task *task) {
  struct split_barrier *barrier = task->split_barrier;
  if (!barrier)
    return;
  memset(barrier->steps, 0, sizeof barrier->steps);
  memset(barrier->steps_taken, 0, task->worker.item_count * sizeof *barrier->steps_taken);
}

static uint64_t hash_iterations(const struct batch *batch, const struct meet_op *meet) {
  uint64_t hash = 0;
  for (size_t index = 0; index < meet->loop_count; index++)
    hash = random_mix(hash + meeting_iteration(batch, meet, index));
  return hash;
}

// What is wrong with a work-item's step, given how the first one took it. NULL if nothing is.
static const char *find_difference(const struct split_step *first, const struct split_step *own) {
  if (own->meet != first->meet)
    return "the work-items of a group take this step of a split barrier at different places";
  if (own->iterations != first->iterations)
    return "the work-items of a group reach this split barrier in different iterations";
  return meeting_compare_arguments(first->scope == own->scope, first->semantics == own->semantics);
}

static bool take_step(struct task *task, struct split_step own) {
  struct split_barrier *barrier = task->split_barrier;
  const uint32_t item = own.first_item;
  const struct place *place = own.meet->arguments.place;
  own.number = barrier->steps_taken[item]++;
  const bool has_arrived = own.number % 2;
  if (has_arrived != (own.meet->collective->half == BARRIER_WAIT)) {
    meeting_report(task,
                   (struct meeting_site){
                       item, place,
                       has_arrived ? "this work-item arrives at a split barrier again, "
                                     "without having waited"
                                   : "this work-item waits at a split barrier without having "
                                     "arrived"},
                   (struct meeting_site){0});
    return false;
  }
  struct split_step *first = &barrier->steps[own.number % STEPS_KEPT];
  if (!first->meet || first->number != own.number)
    *first = own;
  first->item_count++;
  const char *difference = find_difference(first, &own);
  if (difference)
    meeting_report(task, (struct meeting_site){item, place, difference},
                   (struct meeting_site){first->first_item, first->meet->arguments.place,
                                         "it differs from this work-item"});
  return !difference;
}

bool split_barrier_reach(struct batch *batch, const struct meet_op *meet) {
  struct task *task = task_of(batch);
  if (!task->split_barrier)
    task->split_barrier = ARENA_TRY_NEW(task->arena, struct split_barrier);
  if (!task->split_barrier) {
    worker_fail(batch->worker, "out of memory");
    return false;
  }
  struct split_step step = {.meet = meet, .iterations = hash_iterations(batch, meet)};
  LANES_FOR_EACH (lane, &batch->active) {
    step.first_item = batch->first_item + lane;
    step.scope = operand_get(batch, meet->arguments.operands[BARRIER_SCOPE], lane);
    step.semantics = operand_get(batch, meet->arguments.operands[BARRIER_SEMANTICS], lane);
    if (!take_step(task, step))
      return false;
  }
  return true;
}

bool split_barrier_is_open(const struct batch *batch) {
  const struct split_barrier *barrier = task_of(batch)->split_barrier;
  const uint64_t arrival = barrier->steps_taken[batch->first_item + batch->first_lane] - 2;
  return barrier->steps[arrival % STEPS_KEPT].item_count == batch->worker->item_count;
}

void split_barrier_report_absent(struct task *task) {
  const struct split_barrier *barrier = task->split_barrier;
  const uint32_t item_count = task->worker.item_count;
  if (!barrier)
    return;
  uint32_t slowest = 0;
  for (uint32_t item = 1; item < item_count; item++)
    if (barrier->steps_taken[item] < barrier->steps_taken[slowest])
      slowest = item;
  const uint64_t missed = barrier->steps_taken[slowest];
  const struct split_step *step = &barrier->steps[missed % STEPS_KEPT];
  if (!step->meet || step->number != missed)
    return;
  char message[128];
  snprintf(message, sizeof message,
           "only %u of the work-group's %u work-items %s at this split barrier", step->item_count,
           item_count, step->meet->collective->half == BARRIER_WAIT ? "wait" : "arrive");
  const struct place *place = step->meet->arguments.place;
  meeting_report(task, (struct meeting_site){step->first_item, place, message},
                 (struct meeting_site){slowest, place, "this work-item does not"});
}
