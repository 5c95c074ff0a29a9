// Which reads are worth postponing. This is the partial-order reduction: as in dynamic
// partial-order reduction (Flanagan and Godefroid, 2005), an option is tried only once a conflict
// shows the need.
//
// A read is postponed only if some write to its location does not depend on it. Updates that
// commute, such as additions whose results are unused, do not count for each other until something
// can tell in which order they came.
#include "runtime/execution/graph.h"

const struct option *pick_or_postpone(struct actor *actor, bool is_lazy, size_t *decision) {
  struct execution *execution = actor->execution;
  const size_t count = execution->options_now.count;
  const uint64_t picked = execution_choose(
      execution, (struct choice){CHOICE_VALUE, count + 1, .last_is_lazy = is_lazy}, decision);
  if (picked < count)
    return &execution->options_now.items[picked];
  actor->postponed_at = execution->event_count + 1;
  return NULL;
}

static void demand(const struct execution *execution, const struct graph_event *read) {
  if (!execution->is_settling)
    chooser_demand(execution->options.chooser, read->decision);
}

static bool commutes_with(const struct actor *writer, const struct graph_event *read) {
  return read->commutes_as && read->commutes_as == writer->atomic.commutes_as &&
         !read->location->order_is_observed;
}

static bool may_write(const struct actor *actor, const struct graph_location *location) {
  if (actor->state == ACTOR_AT_ATOMIC)
    return actor->atomic.address == location->address &&
           actor->atomic.operation.kind != SYNC_ATOMIC_LOAD;
  return actor->state == ACTOR_AT_PIPE && !actor->pipe.is_query &&
         pipe_location(actor, actor->pipe.end) == location;
}

// A writer that was postponed, and had nothing new to see before this read, cannot be the first.
// At a pipe it can, once the other end has moved.
static bool could_have_gone_first(const struct actor *writer, const struct graph_event *read) {
  if (writer->postponed_at == 0 || writer->state == ACTOR_AT_PIPE)
    return true;
  VECTOR_FOR_EACH (write, &read->location->writes)
    if (*write != read && (*write)->id >= writer->postponed_at)
      return true;
  return false;
}

void watch_for_writes(struct graph_event *read, size_t decision) {
  const struct execution *execution = read->actor->execution;
  read->decision = decision;
  VECTOR_FOR_EACH (other, &execution->paused)
    if (*other != read->actor && may_write(*other, read->location) &&
        !commutes_with(*other, read) && could_have_gone_first(*other, read)) {
      demand(execution, read);
      return;
    }
}

void announce_write(const struct actor *actor, const struct graph_location *location) {
  VECTOR_FOR_EACH (access, &location->accesses)
    if ((*access)->decision != NO_DECISION && !commutes_with(actor, *access) &&
        !view_holds(&actor->view, actor, CAUSES, *access))
      demand(actor->execution, *access);
}

void observe_order(const struct execution *execution, struct graph_location *location) {
  if (location->order_is_observed)
    return;
  location->order_is_observed = true;
  VECTOR_FOR_EACH (access, &location->accesses)
    if ((*access)->commutes_as)
      demand(execution, *access);
}

void note_observer(const struct actor *actor, struct graph_location *location) {
  location->has_commuting_updates |= actor->atomic.commutes_as != 0;
  if (!location->has_commuting_updates)
    return;
  for (size_t i = 0; i < location->accesses.count && !location->order_is_observed; i++) {
    const struct graph_event *access = location->accesses.items[i];
    if (access->commutes_as != actor->atomic.commutes_as &&
        !view_holds(&actor->view, actor, location->coherence, access))
      observe_order(actor->execution, location);
  }
}
