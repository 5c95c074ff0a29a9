// The total order S of seq_cst operations exists if "must precede in S" has no cycle. This is the
// form that Batty, Donaldson and Wickerson (2016) give the specification's rules: A must precede B
// if their scopes are inclusive, and A happens before B or misses or is overwritten by B. A fence
// stands for the atomics after it on A's side, and for those before it on B's.
#include "runtime/execution/graph.h"

static bool fence_orders(const struct graph_event *fence, const struct graph_event *event) {
  return event->location && event->location->address &&
         (fence->sync.memory & event->location->memory);
}

static bool comes_before_write(const struct graph_event *access, const struct graph_event *write) {
  return access->location == write->location && event_writes(write) &&
         event_rank(access) < write->rank;
}

static bool comes_before_writes_of(const struct graph_event *access,
                                   const struct graph_event *later) {
  if (later->location)
    return comes_before_write(access, later);
  const event_list *writes = &access->location->writes;
  if (!fence_orders(later, access))
    return false;
  for (size_t rank = event_rank(access) + 1; rank < writes->count; rank++)
    if (writes->items[rank]->actor == later->actor && writes->items[rank]->time < later->time)
      return true;
  return false;
}

static bool happens_before(const struct graph_event *earlier, const struct graph_event *later) {
  const unsigned shared = earlier->sync.memory & later->sync.memory;
  for (enum relation order = LOCAL_HAPPENS_BEFORE; order <= GLOBAL_HAPPENS_BEFORE; order++)
    if ((shared >> order & 1) && view_holds(&later->view, later->actor, order, earlier))
      return true;
  return false;
}

static bool must_precede(const struct graph_event *earlier, const struct graph_event *later) {
  if (earlier->actor == later->actor)
    return earlier->time < later->time;
  if (!scopes_are_inclusive(earlier, later))
    return false;
  if (happens_before(earlier, later))
    return true;
  if (earlier->location)
    return comes_before_writes_of(earlier, later);
  const event_list *events = &earlier->actor->events;
  for (size_t i = earlier->index + 1; i < events->count; i++)
    if (fence_orders(earlier, events->items[i]) && comes_before_writes_of(events->items[i], later))
      return true;
  return false;
}

// Moves the events that `start` leads to to the front of the list, which is in no useful order.
static bool is_on_cycle(const event_list *all, const struct graph_event *start) {
  struct graph_event **events = all->items;
  size_t reached = 0;
  const struct graph_event *from = start;
  for (size_t visited = 0;; from = events[visited++]) {
    for (size_t i = reached; i < all->count; i++) {
      struct graph_event *to = events[i];
      if (!must_precede(from, to))
        continue;
      if (to == start)
        return true;
      events[i] = events[reached];
      events[reached++] = to;
    }
    if (visited == reached)
      return false;
  }
}

// A new cycle leaves through the new event, or through a fence that stands for it.
bool sequential_order_exists(const struct execution *execution, const struct graph_event *added) {
  const event_list *all = &execution->sequential_events;
  if (added->sync.order == ORDER_SEQUENTIAL && is_on_cycle(all, added))
    return false;
  for (const struct graph_event *fence = added->previous_fence; fence;
       fence = fence->previous_fence)
    if (fence->sync.order == ORDER_SEQUENTIAL && is_on_cycle(all, fence))
      return false;
  return true;
}
