// What an atomic may read, and where a store may go.
#include "runtime/execution/graph.h"

#include <string.h>

enum { WIDEST_ATOMIC = 8 };

static uint64_t read_memory(const uint8_t *address, unsigned size) {
  uint64_t value = 0;
  memcpy(&value, address, size);
  return value;
}

static struct graph_location *location_at(const struct execution *execution, uintptr_t address) {
  return (struct graph_location *)(uintptr_t)map_get(&execution->locations, address);
}

static bool overlaps_another_size(const struct execution *execution,
                                  const struct atomic_request *request) {
  const uintptr_t start = (uintptr_t)request->address;
  const unsigned size = request->operation.size;
  for (uintptr_t at = start - start % WIDEST_ATOMIC; at < start + size; at++) {
    const struct graph_location *other = location_at(execution, at);
    if (other && other->size != size && at + other->size > start)
      return true;
  }
  return false;
}

// A value that no atomic wrote comes from a plain store. Unless that is a race, it follows all the
// atomics there so far and precedes the rest, so the location starts afresh.
struct graph_location *atomic_location(const struct actor *actor) {
  struct execution *execution = actor->execution;
  const struct atomic_request *request = &actor->atomic;
  const unsigned size = request->operation.size;
  const uint64_t value = read_memory(request->address, size);
  struct graph_location *location = location_at(execution, (uintptr_t)request->address);
  if (location && location->size == size && location_last(location)->sync.after == value)
    return location;
  if (overlaps_another_size(execution, request))
    execution_set_limit(execution, request->operation.place, "atomics of two sizes overlap");
  location =
      location_create(execution,
                      (struct graph_location){request->address, size, request->memory,
                                              request->memory == SYNC_LOCAL ? LOCAL_HAPPENS_BEFORE
                                                                            : GLOBAL_HAPPENS_BEFORE,
                                              request->object, request->offset},
                      value);
  *map_slot(execution->arena, &execution->locations, (uintptr_t)request->address) =
      (uintptr_t)location;
  return location;
}

void actor_request_atomic(struct actor *actor, const struct atomic_request *request) {
  actor->atomic = *request;
  actor_pause(actor, ACTOR_AT_ATOMIC);
  const struct graph_location *location = atomic_location(actor);
  if (request->operation.kind != SYNC_ATOMIC_LOAD)
    announce_write(actor, location);
}

static struct graph_event draft_at(struct actor *actor, struct graph_event *write) {
  const struct atomic_request *request = &actor->atomic;
  const bool fails = request->compares && write->sync.after != request->comparator;
  return event_draft(actor, fails ? &request->on_failure : &request->operation, write->location,
                     request->operation.kind == SYNC_ATOMIC_STORE ? NULL : write);
}

// An update stays next to the write that it read, and a store that is not parted keeps other
// stores away from its front.
static bool has_room_after(const struct graph_event *write, const struct graph_event *draft) {
  const event_list *writes = &write->location->writes;
  if (write->rank + 1 == writes->count)
    return true;
  const struct graph_event *next = writes->items[write->rank + 1];
  if (event_is_update(next))
    return false;
  if (event_is_update(draft) || next->parting_decision == NO_DECISION)
    return true;
  if (!draft->actor->execution->is_settling)
    chooser_demand(draft->actor->execution->options.chooser, next->parting_decision);
  return false;
}

// The latest first, so that the usual execution is sequentially consistent.
static void list_options(struct actor *actor, const struct graph_location *location) {
  struct execution *execution = actor->execution;
  const size_t floor = coherence_floor(actor, location);
  execution->options_now.count = 0;
  for (size_t rank = location->writes.count; rank-- > floor;) {
    struct graph_event *write = location->writes.items[rank];
    const bool is_taken =
        rank + 1 < location->writes.count && event_is_update(location->writes.items[rank + 1]) &&
        actor->atomic.operation.kind != SYNC_ATOMIC_LOAD && !actor->atomic.compares;
    if (write->id < actor->postponed_at || is_taken)
      continue;
    struct graph_event draft = draft_at(actor, write);
    if ((!event_writes(&draft) || has_room_after(write, &draft)) && event_is_allowed(&draft, write))
      VECTOR_PUSH(execution->arena, &execution->options_now, (struct option){write});
    event_discard(&draft);
  }
}

// The actor's last write up to `write` in modification order, unless another's store is later.
static struct graph_event *own_write_before(const struct actor *actor, struct graph_event *write) {
  while (write->actor != actor && event_is_update(write))
    write = write->source;
  return write->actor == actor ? write : NULL;
}

static bool releases_as_much(const struct sync_event *later, const struct sync_event *earlier) {
  return (later->order & ORDER_RELEASE) && later->memory_scope >= earlier->memory_scope &&
         (later->memory & earlier->memory) == earlier->memory &&
         (later->order == ORDER_SEQUENTIAL || earlier->order != ORDER_SEQUENTIAL);
}

static bool passes_on_a_release(const struct graph_event *store) {
  for (const struct graph_event *write = store->continues; write; write = write->continues)
    if ((write->sync.order & ORDER_RELEASE) && !releases_as_much(&store->sync, &write->sync))
      return true;
  return false;
}

// A store that comes later in time may land between this one and a release that it continues, and
// take away what readers of this one have acquired. So that is settled now.
static void decide_parting(struct graph_event *store) {
  if (!passes_on_a_release(store)) {
    store->continues = NULL;
    return;
  }
  const struct choice parting = {CHOICE_POSITION, 2, .last_is_lazy = true};
  size_t decision;
  if (execution_choose(store->actor->execution, parting, &decision) == 0) {
    store->parting_decision = decision;
    return;
  }
  store->parted_from = store->continues;
  store->continues = NULL;
}

bool atomic_partings_are_kept(const struct execution *execution) {
  VECTOR_FOR_EACH (each, &execution->events) {
    const struct graph_event *store = *each;
    if (store->parted_from &&
        own_write_before(store->actor, store->location->writes.items[store->rank - 1]))
      return false;
  }
  return true;
}

static void describe_step(struct execution *execution, struct graph_event *event,
                          struct graph_event *last_before, bool reads_newest) {
  execution->heads.count = 0;
  for (struct head_cursor at = {event->source}; at.head; head_cursor_advance(&at, event))
    if (at.head->notes.released && at.head->actor->task->launch == event->actor->task->launch)
      VECTOR_PUSH(execution->arena, &execution->heads, &at.head->notes);
  execution->stepping = event;
  execution->step = (struct execution_step){
      .written = event_writes(event) ? &event->notes : NULL,
      .source = event->source ? &event->source->notes : NULL,
      .last_before = &last_before->notes,
      .last_after = &location_last(event->location)->notes,
      .heads = execution->heads.items,
      .head_count = execution->heads.count,
      .reads_newest = reads_newest,
  };
}

// NULL if the atomic is a read, and is postponed.
static const struct option *pick_option(struct actor *actor, const struct graph_location *location,
                                        size_t *decision) {
  struct execution *execution = actor->execution;
  list_options(actor, location);
  const struct option *options = execution->options_now.items;
  const size_t count = execution->options_now.count;
  if (actor->atomic.operation.kind == SYNC_ATOMIC_STORE)
    return &options[execution_choose(execution, (struct choice){CHOICE_POSITION, count}, decision)];
  return pick_or_postpone(actor, count > 0 && options[0].write == location_last(location),
                          decision);
}

bool atomic_begin_step(struct actor *actor) {
  struct graph_location *location = atomic_location(actor);
  size_t decision;
  const struct option *picked = pick_option(actor, location, &decision);
  if (!picked)
    return false;

  struct graph_event *last = location_last(location);
  const bool reads_newest = picked->write->id == location->newest_write;
  note_observer(actor, location);
  struct graph_event draft = draft_at(actor, picked->write);
  draft.commutes_as = actor->atomic.commutes_as;
  if (event_writes(&draft))
    draft.continues = own_write_before(actor, picked->write);
  if (!draft.source)
    decide_parting(&draft);
  struct graph_event *event = event_add(&draft, picked->write);
  if (event->source) {
    watch_for_writes(event, decision);
    memcpy(location->address, &event->sync.before, location->size);
  }
  describe_step(actor->execution, event, last, reads_newest);
  return true;
}

void atomic_end_step(struct graph_event *event) {
  const struct graph_location *location = event->location;
  if (event_writes(event)) {
    event->sync.after = read_memory(location->address, location->size);
    event->changes = !event_is_update(event) || event->sync.after != event->sync.before;
  }
  memcpy(location->address, &location_last(location)->sync.after, location->size);
}
