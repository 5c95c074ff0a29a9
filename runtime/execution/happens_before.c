// Synchronizes-with and happens-before, as in the API specification's "Memory Ordering Rules".
#include "runtime/execution/graph.h"

enum { BOTH_MEMORIES = SYNC_LOCAL | SYNC_GLOBAL };

// The narrowest scope that holds both.
static enum sync_scope distance(const struct actor *left, const struct actor *right) {
  if (left->task != right->task)
    return SCOPE_DEVICE;
  if (left == right)
    return SCOPE_WORK_ITEM;
  return left->sub_group == right->sub_group ? SCOPE_SUB_GROUP : SCOPE_WORK_GROUP;
}

bool scopes_are_inclusive(const struct graph_event *left, const struct graph_event *right) {
  const enum sync_scope needed = distance(left->actor, right->actor);
  return left->sync.memory_scope >= needed && right->sync.memory_scope >= needed;
}

bool view_holds(const struct graph_view *view, const struct actor *owner, enum relation relation,
                const struct graph_event *event) {
  return event->actor == owner ||
         clock_get(&owner->execution->clocks, view->of[relation], event->actor->key) >= event->time;
}

void view_clear(struct execution *execution, struct graph_view *view) {
  for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
    clock_clear(&execution->clocks, &view->of[relation]);
}

void view_copy(struct execution *execution, struct graph_view *to, const struct graph_view *from) {
  view_clear(execution, to);
  for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
    clock_join(&execution->clocks, &to->of[relation], from->of[relation]);
}

// Adds a point of an actor, and all before it, in CAUSES and in the orders of this memory.
static void view_join(struct graph_view *to, const struct graph_view *from,
                      const struct actor *actor, uint32_t time, unsigned memory) {
  struct clock_pool *pool = &actor->execution->clocks;
  for (enum relation relation = 0; relation < RELATION_COUNT; relation++) {
    if (relation != CAUSES && !(memory >> relation & 1))
      continue;
    clock_join(pool, &to->of[relation], from->of[relation]);
    if (time > 0)
      clock_raise(pool, &to->of[relation], actor->key, time);
  }
}

size_t coherence_floor(const struct actor *actor, const struct graph_location *location) {
  size_t floor = 0;
  for (size_t i = location->accesses.count; floor + 1 < location->writes.count && i-- > 0;) {
    const struct graph_event *access = location->accesses.items[i];
    if (event_rank(access) > floor && view_holds(&actor->view, actor, location->coherence, access))
      floor = event_rank(access);
  }
  return floor;
}

static bool acquires_alike(const struct graph_event *left, const struct graph_event *right) {
  return left->actor == right->actor && left->location == right->location &&
         left->sync.order == right->sync.order && left->sync.memory == right->sync.memory &&
         left->sync.memory_scope == right->sync.memory_scope;
}

// Updates continue every sequence, and a store only those of its own work-item.
void head_cursor_advance(struct head_cursor *cursor, const struct graph_event *reader) {
  const struct graph_event *write = cursor->head;
  cursor->has_passed_store |= !event_is_update(write);
  if (event_is_update(write) && acquires_alike(write, reader))
    cursor->head = NULL;
  else
    cursor->head = cursor->has_passed_store ? write->continues : write->source;
}

// `carrier` is the memory of the atomic that joins them. A fence works only through what it names.
static void synchronize(const struct graph_event *release, struct graph_event *acquire,
                        unsigned carrier) {
  if (!(release->sync.order & ORDER_RELEASE) || !(release->sync.memory & carrier) ||
      release->actor == acquire->actor || !scopes_are_inclusive(release, acquire))
    return;
  const bool are_sequential =
      release->sync.order == ORDER_SEQUENTIAL && acquire->sync.order == ORDER_SEQUENTIAL;
  view_join(&acquire->view, &release->view, release->actor, release->time,
            are_sequential ? BOTH_MEMORIES : release->sync.memory & acquire->sync.memory);
}

// Updates that commute do not depend on each other, so a read depends on each of them.
void depend_on_source(struct graph_event *read) {
  for (const struct graph_event *write = read->source; write && write->actor;
       write = write->commutes_as ? write->source : NULL)
    view_join(&read->view, &write->view, write->actor, write->time, 0);
}

// A pipe orders memory only between launches.
static bool can_carry(const struct graph_event *head, const struct graph_event *read) {
  return read->location->address || head->actor->task->launch != read->actor->task->launch;
}

void acquire_through(struct graph_event *acquire, const struct graph_event *read) {
  struct graph_event *source = read->source;
  const unsigned carrier = read->location->memory;
  if (!(acquire->sync.order & ORDER_ACQUIRE) || !(acquire->sync.memory & carrier))
    return;
  for (struct head_cursor at = {source}; at.head && at.head->actor;
       head_cursor_advance(&at, acquire)) {
    if (!can_carry(at.head, read))
      continue;
    synchronize(at.head, acquire, carrier);
    for (const struct graph_event *fence = at.head->previous_fence; fence;
         fence = fence->previous_fence)
      synchronize(fence, acquire, carrier);
  }
}

void actor_fence(struct actor *actor, const struct sync_event *sync) {
  if (sync->order == ORDER_RELAXED)
    return;
  struct graph_event fence = event_draft(actor, sync, NULL, NULL);
  for (size_t i = actor->events.count; (sync->order & ORDER_ACQUIRE) && i-- > 0;) {
    const struct graph_event *earlier = actor->events.items[i];
    if (acquires_alike(earlier, &fence)) // a fence that has covered the reads before it
      break;
    if (earlier->commutes_as)
      observe_order(actor->execution, earlier->location);
    if (earlier->source && earlier->location->address)
      acquire_through(&fence, earlier);
  }
  event_add(&fence, NULL);
}

// Those of the actor's work-group or of its sub-group, for its latest arrival of this kind.
static struct graph_view *arrivals_for(struct actor *actor, enum meeting_kind kind,
                                       enum sync_scope scope) {
  struct group_task *task = actor->task;
  if (!task->arrivals)
    task->arrivals =
        arena_allocate(actor->execution->arena, 2 + task->item_count / task->sub_group_size,
                       sizeof *task->arrivals);
  const uint64_t count = actor->arrival_counts[kind];
  const size_t team = scope == SCOPE_WORK_GROUP ? 0 : 1 + actor->sub_group;
  struct arrivals *arrivals = &task->arrivals[team][kind][count % 2];
  if (arrivals->count != count)
    view_clear(actor->execution, &arrivals->view);
  arrivals->count = count;
  return &arrivals->view;
}

void actor_arrive(struct actor *actor, struct meeting_order meeting) {
  actor->arrival_counts[meeting.kind]++;
  actor->time++;
  view_join(arrivals_for(actor, meeting.kind, SCOPE_SUB_GROUP), &actor->view, actor, actor->time,
            meeting.in_sub_group);
  if (meeting.kind != MEETING_SUB_GROUP)
    view_join(arrivals_for(actor, meeting.kind, SCOPE_WORK_GROUP), &actor->view, actor, actor->time,
              meeting.in_work_group);
}

void actor_depart(struct actor *actor, struct meeting_order meeting) {
  view_join(&actor->view, arrivals_for(actor, meeting.kind, SCOPE_SUB_GROUP), actor, 0,
            meeting.in_sub_group);
  if (meeting.kind != MEETING_SUB_GROUP)
    view_join(&actor->view, arrivals_for(actor, meeting.kind, SCOPE_WORK_GROUP), actor, 0,
              meeting.in_work_group);
}
