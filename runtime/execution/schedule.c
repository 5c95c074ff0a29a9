// Who goes next.
//
// Sometimes nobody can: each work-item that is left waits for a write that has not come. The
// execution then *settles*. It makes no more decisions, and every read sees the last value. If all
// then spin, that is a deadlock. If one gets anywhere, the execution is redundant, since in another
// its read was not postponed.
#include "runtime/execution/graph.h"

#include <string.h>

void actor_pause(struct actor *actor, enum actor_state state) {
  struct execution *execution = actor->execution;
  actor->state = state;
  actor->postponed_at = 0;
  VECTOR_PUSH(execution->arena, &execution->paused, actor);
  struct actor **paused = execution->paused.items;
  size_t index = execution->paused.count - 1;
  for (; index > 0 && paused[index - 1]->key > actor->key; index--)
    paused[index] = paused[index - 1];
  paused[index] = actor;
}

static struct actor *unpause(struct execution *execution, size_t index) {
  struct actor **paused = execution->paused.items, *actor = paused[index];
  execution->paused.count--;
  memmove(paused + index, paused + index + 1,
          (execution->paused.count - index) * sizeof(struct actor *));
  actor->state = ACTOR_RUNNING;
  return actor;
}

static bool is_at_operation(const struct actor *actor) {
  return actor->state == ACTOR_AT_ATOMIC || actor->state == ACTOR_AT_PIPE;
}

// Whether its operation has a write to see that it has not passed over.
static bool is_awake(const struct actor *actor) {
  if (!is_at_operation(actor))
    return false;
  const uint64_t oldest = actor->postponed_at;
  if (oldest == 0)
    return true;
  if (actor->state == ACTOR_AT_ATOMIC)
    return atomic_location(actor)->newest_write >= oldest;
  return pipe_location(actor, PIPE_READ)->newest_write >= oldest ||
         pipe_location(actor, PIPE_WRITE)->newest_write >= oldest;
}

// Stores go first, since a read that follows them need not be postponed for them.
static size_t find_next(const struct execution *execution) {
  const size_t count = execution->paused.count;
  size_t first_awake = count;
  for (size_t i = 0; i < count; i++) {
    const struct actor *actor = execution->paused.items[i];
    if (actor->state == ACTOR_RUNNING ||
        (actor->state == ACTOR_AT_ATOMIC && actor->atomic.operation.kind == SYNC_ATOMIC_STORE))
      return i;
    if (first_awake == count && is_awake(actor))
      first_awake = i;
  }
  return first_awake;
}

static bool may_take_a_step(struct execution *execution, const struct actor *actor) {
  if (execution->options.stops_early && execution->step_count == execution->options.last_step) {
    execution->ending = EXECUTION_STOPPED;
    return false;
  }
  if (execution->step_count < EXECUTION_MAX_STEPS)
    return true;
  execution_set_limit(
      execution, actor->state == ACTOR_AT_PIPE ? actor->pipe.place : actor->atomic.operation.place,
      arena_format(execution->arena, "an execution has more than %d atomics and pipe operations",
                   EXECUTION_MAX_STEPS));
  execution->ending = EXECUTION_LIMITED;
  return false;
}

struct actor *schedule_next(struct execution *execution) {
  for (size_t next = find_next(execution); next < execution->paused.count;
       next = find_next(execution)) {
    struct actor *actor = execution->paused.items[next];
    if (actor->state == ACTOR_RUNNING)
      return unpause(execution, next);
    if (!may_take_a_step(execution, actor))
      return NULL;
    if (actor->state == ACTOR_AT_PIPE ? pipe_begin_step(actor) : atomic_begin_step(actor)) {
      execution->step_count++;
      return unpause(execution, next);
    }
  }
  return NULL;
}

const struct execution_step *actor_step(const struct actor *actor) {
  const struct execution *execution = actor->execution;
  return execution->stepping && execution->stepping->actor == actor ? &execution->step : NULL;
}

void actor_end_step(struct actor *actor) {
  struct execution *execution = actor->execution;
  struct graph_event *event = execution->stepping;
  execution->stepping = NULL;
  if (event->location->address)
    atomic_end_step(event);
  else
    pipe_end_step(event);
  if (!event->changes)
    return;
  actor_note_effect(actor);
  if (execution->is_settling && execution->options.prunes)
    execution->ending = EXECUTION_REDUNDANT;
}

bool schedule_release_idle(struct execution *execution) {
  bool has_released = false;
  VECTOR_FOR_EACH (actor, &execution->paused)
    if ((*actor)->state == ACTOR_IDLE) {
      (*actor)->state = ACTOR_RUNNING;
      has_released = true;
    }
  return has_released;
}

bool schedule_settle(struct execution *execution) {
  bool has_hope = false;
  VECTOR_FOR_EACH (actor, &execution->paused)
    has_hope |= (*actor)->state != ACTOR_SPINNING || spin_is_outdated(*actor);
  if (!has_hope)
    return false;
  execution->is_settling = true;
  VECTOR_FOR_EACH (actor, &execution->paused) {
    (*actor)->postponed_at = 0;
    if (!is_at_operation(*actor))
      (*actor)->state = ACTOR_RUNNING;
  }
  return true;
}
