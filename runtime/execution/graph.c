// Adding events to the graph.
#include "runtime/execution/graph.h"

#include <string.h>

struct graph_location *location_create(struct execution *execution, struct graph_location location,
                                       uint64_t first_value) {
  struct graph_location *made = arena_copy(execution->arena, &location, sizeof location);
  if (made->object)
    made->object = arena_string(execution->arena, made->object);
  struct graph_event *first = ARENA_NEW(execution->arena, struct graph_event);
  *first = (struct graph_event){.id = ++execution->event_count,
                                .sync = {SYNC_ATOMIC_STORE, .after = first_value},
                                .location = made,
                                .parting_decision = NO_DECISION};
  VECTOR_PUSH(execution->arena, &made->writes, first);
  made->newest_write = first->id;
  return made;
}

struct graph_event event_draft(struct actor *actor, const struct sync_event *sync,
                               struct graph_location *location, struct graph_event *source) {
  struct graph_event draft = {
      .actor = actor,
      .index = actor->events.count,
      .time = actor->time + 1,
      .sync = *sync,
      .previous_fence = actor->last_fence,
      .location = location,
      .source = source,
      .read_the_last = source && source == location_last(location),
      .decision = NO_DECISION,
      .parting_decision = NO_DECISION,
  };
  view_copy(actor->execution, &draft.view, &actor->view);
  if (source) {
    draft.sync.before = draft.sync.after = source->sync.after;
    acquire_through(&draft, &draft);
  }
  return draft;
}

void event_discard(struct graph_event *draft) {
  view_clear(draft->actor->execution, &draft->view);
}

static void renumber(event_list *writes, size_t first) {
  for (size_t rank = first; rank < writes->count; rank++)
    writes->items[rank]->rank = rank;
}

static void link_event(struct graph_event *event, const struct graph_event *predecessor) {
  struct execution *execution = event->actor->execution;
  VECTOR_PUSH(execution->arena, &event->actor->events, event);
  if (event->sync.order == ORDER_SEQUENTIAL)
    VECTOR_PUSH(execution->arena, &execution->sequential_events, event);
  if (!event_writes(event))
    return;
  event_list *writes = &event->location->writes;
  const size_t rank = predecessor->rank + 1, later = writes->count - rank;
  VECTOR_PUSH(execution->arena, writes, event);
  memmove(writes->items + rank + 1, writes->items + rank, later * sizeof(struct graph_event *));
  writes->items[rank] = event;
  renumber(writes, rank);
}

static void unlink_event(const struct graph_event *event) {
  event->actor->events.count--;
  event_list *sequential = &event->actor->execution->sequential_events;
  for (size_t i = 0; i < sequential->count; i++)
    if (sequential->items[i] == event)
      sequential->items[i] = sequential->items[--sequential->count];
  if (!event_writes(event))
    return;
  event_list *writes = &event->location->writes;
  const size_t later = --writes->count - event->rank;
  memmove(writes->items + event->rank, writes->items + event->rank + 1,
          later * sizeof(struct graph_event *));
  renumber(writes, event->rank);
}

// An access at the end of modification order comes before nothing, so it closes no cycle.
bool event_is_allowed(struct graph_event *draft, struct graph_event *predecessor) {
  const struct execution *execution = draft->actor->execution;
  if (predecessor == location_last(draft->location) || execution->sequential_events.count == 0)
    return true;
  link_event(draft, predecessor);
  const bool is_allowed = sequential_order_exists(execution, draft);
  unlink_event(draft);
  return is_allowed;
}

struct graph_event *event_add(struct graph_event *draft, struct graph_event *predecessor) {
  struct actor *actor = draft->actor;
  struct execution *execution = actor->execution;
  struct graph_event *event = arena_copy(execution->arena, draft, sizeof *draft);
  event->id = ++execution->event_count;
  link_event(event, predecessor);
  VECTOR_PUSH(execution->arena, &execution->events, event);
  if (event->source && !event->commutes_as)
    depend_on_source(event);
  actor->time = event->time;
  view_copy(execution, &actor->view, &event->view);
  if (!event->location) {
    actor->last_fence = event;
    return event;
  }
  VECTOR_PUSH(execution->arena, &event->location->accesses, event);
  if (event_writes(event))
    event->location->newest_write = event->id;
  return event;
}
