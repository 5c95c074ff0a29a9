// How a pipe operation may end. Each end of a pipe is a location, and the operations that succeed
// there are its updates. An operation also reads the other end, to learn of packets or of room.
//
// One that succeeds reads the earliest state of the other end that is enough, so a producer and a
// consumer that wait for each other have one execution. One that fails, or that counts packets,
// has *bounds*: the writes that would have changed its result, and that it must therefore precede.
// It is allowed unless that makes a cycle, so all pipe operations can be put in one order.
#include "runtime/execution/graph.h"

#include <string.h>

static enum pipe_end opposite(enum pipe_end end) {
  return end == PIPE_READ ? PIPE_WRITE : PIPE_READ;
}

struct graph_location *pipe_location(const struct actor *actor, enum pipe_end end) {
  struct execution *execution = actor->execution;
  const uintptr_t key = (uintptr_t)actor->pipe.pipe + end;
  struct graph_location *location =
      (struct graph_location *)(uintptr_t)map_get(&execution->locations, key);
  if (location)
    return location;
  location =
      location_create(execution,
                      (struct graph_location){
                          .memory = SYNC_GLOBAL, .coherence = CAUSES, .object = actor->pipe.object},
                      0);
  location_last(location)->progress = pipe_progress(actor->pipe.pipe, end);
  *map_slot(execution->arena, &execution->locations, key) = (uintptr_t)location;
  return location;
}

void actor_request_pipe(struct actor *actor, const struct pipe_request *request) {
  actor->pipe = *request;
  actor_pause(actor, ACTOR_AT_PIPE);
  pipe_location(actor, opposite(request->end));
  const struct graph_location *own = pipe_location(actor, request->end);
  if (!request->is_query)
    announce_write(actor, own);
}

struct ends {
  struct actor *actor;
  struct graph_location *own, *other;
  size_t own_floor, other_floor;
};

static uint64_t available(const struct ends *ends, struct option state) {
  const struct pipe_request *request = &ends->actor->pipe;
  const uint64_t room = request->end == PIPE_WRITE ? pipe_capacity(request->pipe) : 0;
  return state.other_end->progress.settled + room - state.write->progress.next;
}

static struct option latest_state(const struct ends *ends) {
  return (struct option){location_last(ends->own), location_last(ends->other)};
}

// The lowest rank at one end that can be seen together with this update of the opposite end.
static size_t floor_beside(const struct graph_event *update, const struct graph_location *location,
                           size_t floor) {
  for (size_t rank = location->writes.count - 1; update->actor && rank > floor; rank--) {
    const struct graph_event *write = location->writes.items[rank];
    if (write->id < update->id && view_holds(&update->view, update->actor, CAUSES, write))
      return rank;
  }
  return floor;
}

static struct option oldest_state_with(const struct ends *ends, struct graph_event *own) {
  return (struct option){
      own, ends->other->writes.items[floor_beside(own, ends->other, ends->other_floor)]};
}

struct graph_event *pipe_find_bound(struct pipe_bound bound) {
  if (!bound.location)
    return NULL;
  VECTOR_FOR_EACH (write, &bound.location->writes)
    if ((*write)->progress.next >= bound.progress.next &&
        (*write)->progress.settled >= bound.progress.settled)
      return *write;
  return NULL;
}

static bool is_current(const struct option *option) {
  return !pipe_find_bound(option->bounds[0]) && !pipe_find_bound(option->bounds[1]);
}

static bool causes(const struct graph_event *write, const struct graph_event *event) {
  return event->actor && write->id <= event->id &&
         view_holds(&event->view, event->actor, CAUSES, write);
}

static void reach_bounds(struct execution *execution, const struct pipe_bound bounds[2]) {
  for (size_t i = 0; i < 2; i++) {
    struct graph_event *write = pipe_find_bound(bounds[i]);
    bool is_new = write != NULL;
    VECTOR_FOR_EACH (reached, &execution->bounds_reached)
      is_new &= *reached != write;
    if (is_new)
      VECTOR_PUSH(execution->arena, &execution->bounds_reached, write);
  }
}

// Whether a write that the operation must precede comes before it, perhaps through other bounds.
static bool makes_cycle(const struct actor *actor, const struct option *option) {
  struct execution *execution = actor->execution;
  execution->bounds_reached.count = 0;
  reach_bounds(execution, option->bounds);
  for (size_t i = 0; i < execution->bounds_reached.count; i++) {
    const struct graph_event *write = execution->bounds_reached.items[i];
    if (view_holds(&actor->view, actor, CAUSES, write) || causes(write, option->write) ||
        causes(write, option->other_end))
      return true;
    VECTOR_FOR_EACH (event, &execution->bounded_events)
      if (causes(write, *event))
        reach_bounds(execution, (*event)->bounds);
  }
  return false;
}

static void offer(const struct ends *ends, struct option option) {
  struct execution *execution = ends->actor->execution;
  const uint64_t oldest = ends->actor->postponed_at;
  if ((option.write->id >= oldest || option.other_end->id >= oldest) &&
      !makes_cycle(ends->actor, &option))
    VECTOR_PUSH(execution->arena, &execution->options_now, option);
}

static void offer_success(const struct ends *ends) {
  struct option state = oldest_state_with(ends, location_last(ends->own));
  while (available(ends, state) < ends->actor->pipe.needs)
    state.other_end = ends->other->writes.items[state.other_end->rank + 1];
  state.succeeds = true;
  offer(ends, state);
}

// More progress at its own end would only leave less, so the other end alone bounds a failure.
static void offer_failure(const struct ends *ends, struct option state) {
  const uint64_t has = available(ends, state), needs = ends->actor->pipe.needs;
  if (has >= needs)
    return;
  state.bounds[0] = (struct pipe_bound){
      ends->other, {.settled = state.other_end->progress.settled + needs - has}};
  offer(ends, state);
}

static void offer_counts(const struct ends *ends, struct option state) {
  struct graph_event *const *writes = ends->other->writes.items;
  const size_t first = state.other_end->rank;
  for (size_t rank = ends->other->writes.count; rank-- > first;) {
    const uint64_t settled = writes[rank]->progress.settled;
    if (rank > first && settled == writes[rank - 1]->progress.settled)
      continue;
    state.other_end = writes[rank];
    state.bounds[0] = (struct pipe_bound){ends->other, {.settled = settled + 1}};
    state.bounds[1] = (struct pipe_bound){ends->own, {.next = state.write->progress.next + 1}};
    offer(ends, state);
  }
}

// The latest first. A commit at its own end changes nothing for an operation.
static void list_options(const struct ends *ends) {
  struct execution *execution = ends->actor->execution;
  const struct pipe_request *request = &ends->actor->pipe;
  execution->options_now.count = 0;
  if (!request->is_query && available(ends, latest_state(ends)) >= request->needs)
    offer_success(ends);
  else if (execution->is_settling)
    offer(ends, latest_state(ends));
  struct graph_event *const *writes = ends->own->writes.items;
  for (size_t rank = ends->own->writes.count; rank-- > ends->own_floor;) {
    if (rank > ends->own_floor && writes[rank]->progress.next == writes[rank - 1]->progress.next)
      continue;
    if (request->is_query)
      offer_counts(ends, oldest_state_with(ends, writes[rank]));
    else
      offer_failure(ends, oldest_state_with(ends, writes[rank]));
  }
}

static struct graph_event *add_access(struct actor *actor, enum sync_kind kind,
                                      enum sync_order order, struct graph_event *source) {
  const struct sync_event sync = {.kind = kind,
                                  .memory_scope = SCOPE_DEVICE,
                                  .order = order,
                                  .memory = SYNC_GLOBAL,
                                  .place = actor->pipe.place};
  struct graph_event draft = event_draft(actor, &sync, source->location, source);
  return event_add(&draft, source);
}

bool pipe_begin_step(struct actor *actor) {
  const struct pipe_request *request = &actor->pipe;
  struct ends ends = {actor, pipe_location(actor, request->end),
                      pipe_location(actor, opposite(request->end))};
  ends.own_floor = coherence_floor(actor, ends.own);
  ends.other_floor = coherence_floor(actor, ends.other);
  const bool can_succeed =
      !request->is_query && available(&ends, latest_state(&ends)) >= request->needs;
  list_options(&ends);
  struct execution *execution = actor->execution;
  const bool is_lazy = execution->options_now.count > 0 && is_current(execution->options_now.items);
  size_t decision;
  const struct option *picked = pick_or_postpone(actor, is_lazy, &decision);
  if (!picked)
    return false;

  const bool succeeds = picked->succeeds;
  struct graph_event *other = add_access(
      actor, SYNC_ATOMIC_LOAD, succeeds ? ORDER_ACQUIRE : ORDER_RELAXED, picked->other_end);
  struct graph_event *own =
      add_access(actor, succeeds ? SYNC_ATOMIC_UPDATE : SYNC_ATOMIC_LOAD,
                 succeeds ? ORDER_ACQUIRE_RELEASE : ORDER_RELAXED, picked->write);
  own->read_the_last = other->read_the_last = is_current(picked);
  memcpy(own->bounds, picked->bounds, sizeof own->bounds);
  if (!succeeds)
    VECTOR_PUSH(execution->arena, &execution->bounded_events, own);
  own->pipe_operation = request->name;
  own->counts_packets = request->is_query;
  own->sync.before = available(&ends, *picked);
  watch_for_writes(own, decision);
  if (!can_succeed)
    watch_for_writes(other, decision);
  execution->stepping = own;
  execution->step = (struct execution_step){
      .has_answer = !succeeds,
      .answer = (uint32_t)own->sync.before,
  };
  return true;
}

void pipe_end_step(struct graph_event *event) {
  const struct pipe_request *request = &event->actor->pipe;
  event->changes = event_writes(event);
  if (event->changes)
    event->progress = pipe_progress(request->pipe, request->end);
}
