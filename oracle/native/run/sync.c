// Barriers, collectives, fences and atomics.
#include "oracle/native/run/run.h"

#include "base/random.h"

#include <string.h>

// A work-item spins once it has seen the same things so often. A bounded loop seldom gets there, so
// it keeps the canonical order.
enum { POLLS_BEFORE_YIELDING = 256 };

static enum sync_scope scope_of(uint64_t scope) {
  static const enum sync_scope scopes[] = {[NATIVE_WORK_ITEM] = SCOPE_WORK_ITEM,
                                           [NATIVE_WORK_GROUP] = SCOPE_WORK_GROUP,
                                           [NATIVE_DEVICE] = SCOPE_DEVICE,
                                           [NATIVE_ALL_DEVICES] = SCOPE_ALL,
                                           [NATIVE_SUB_GROUP] = SCOPE_SUB_GROUP};
  return scope < COUNT_OF(scopes) ? scopes[scope] : SCOPE_WORK_ITEM;
}

static enum sync_order order_of(uint64_t order) {
  static const enum sync_order orders[] = {[NATIVE_ACQUIRE] = ORDER_ACQUIRE,
                                           [NATIVE_RELEASE] = ORDER_RELEASE,
                                           [NATIVE_ACQUIRE_RELEASE] = ORDER_ACQUIRE_RELEASE,
                                           [NATIVE_SEQUENTIAL] = ORDER_SEQUENTIAL};
  return order < COUNT_OF(orders) ? orders[order] : ORDER_RELAXED;
}

static void observe(const struct item *item, struct sync_event event) {
  const struct launch *launch = item->worker->run->launch;
  event.place = item_place(item, 0);
  event.memory &= SYNC_LOCAL | SYNC_GLOBAL | SYNC_IMAGE;
  if (launch->observe_sync)
    launch->observe_sync(launch->observer, item_global_id(item), &event);
}

struct native_span sync_group_of(const struct item *item, enum native_scope scope) {
  const size_t count = item->worker->item_count, width = item->worker->run->sub_group_width;
  if (scope == NATIVE_WORK_GROUP)
    return (struct native_span){0, count};
  const size_t first = item->index / width * width;
  return (struct native_span){first, count - first < width ? count - first : width};
}

bool sync_arrive(struct item *item, enum native_scope scope) {
  struct native_worker *worker = item->worker;
  const bool is_sub_group = scope == NATIVE_SUB_GROUP;
  const struct native_span group = sync_group_of(item, scope);
  size_t *arrivals =
      is_sub_group ? &worker->sub_group_arrivals[group.first] : &worker->group_arrivals;
  item->state = is_sub_group ? ITEM_WAITS_FOR_SUB_GROUP : ITEM_WAITS_FOR_GROUP;
  item->site = *worker->run->program->current_site;
  item->repeated_polls = 0;
  if (++*arrivals < group.count)
    return false;
  *arrivals = 0;
  for (struct item *member = worker->items + group.first;
       member < worker->items + group.first + group.count; member++) {
    if (member->site != item->site) {
      item_report(member, FINDING_BARRIER_DIVERGENCE, member->site, NULL,
                  "other work-items wait at another place");
      item_halt(item, TASK_STOPPED);
    }
    member->state = ITEM_READY;
    member->published[is_sub_group] = member->offered;
  }
  return true;
}

// Once none of a sub-group can run, those that wait at the earliest site go on together.
void sync_release_active(struct native_worker *worker, const struct item *stopped) {
  const struct native_span group = sync_group_of(stopped, NATIVE_SUB_GROUP);
  struct item *lanes = worker->items + group.first;
  uint32_t earliest = UINT32_MAX;
  uint64_t members = 0;
  for (size_t i = 0; i < group.count; i++) {
    if (lanes[i].state == ITEM_READY)
      return;
    if (lanes[i].state != ITEM_WAITS_FOR_ACTIVE || lanes[i].site > earliest)
      continue;
    members = (lanes[i].site == earliest ? members : 0) | (uint64_t)1 << i;
    earliest = lanes[i].site;
  }
  for (size_t i = 0; i < group.count; i++) {
    if (!(members >> i & 1))
      continue;
    lanes[i].state = ITEM_READY;
    lanes[i].published[1] = lanes[i].offered;
    lanes[i].members = members;
    worker->active_waiters--;
  }
}

void sync_poll(struct item *item, uint64_t what) {
  for (size_t i = 0; i < REMEMBERED_POLLS; i++) {
    if (item->polls[i] != what)
      continue;
    // The count stops at its limit. A copy that kept growing could be left on the stack, where
    // fiber_state would take it for progress.
    if (item->repeated_polls + 1 < POLLS_BEFORE_YIELDING)
      item->repeated_polls++;
    else
      item_pause(item, PAUSE_POLLS);
    return;
  }
  item->polls[item->poll_count++ % REMEMBERED_POLLS] = what;
  item->repeated_polls = 0;
}

// Offers a value to the work-group or sub-group, and waits for all of it.
uint64_t call_gather(uint64_t scope, uint64_t value) {
  struct item *item = item_current();
  item->offered = value;
  sync_arrive(item, scope);
  item_suspend(item);
  return 0;
}

// The same for the active work-items of the sub-group. Returns a bit for each of those.
uint64_t call_gather_active(uint64_t value) {
  struct item *item = item_current();
  item->offered = value;
  item->state = ITEM_WAITS_FOR_ACTIVE;
  item->worker->active_waiters++;
  item_suspend(item);
  return item->members;
}

// Waits at the head of a loop for the rest of the sub-group to finish the iteration.
uint64_t call_rejoin(uint64_t site) {
  *item_current()->worker->run->program->current_site = site;
  return call_gather_active(0);
}

// What a member of the group offered last.
uint64_t call_peer(uint64_t scope, uint64_t index) {
  const struct item *item = item_current();
  const struct native_span group = sync_group_of(item, scope);
  if (index >= group.count)
    return call_query(QUERY_FILL, 0);
  return item->worker->items[group.first + index].published[scope == NATIVE_SUB_GROUP];
}

uint64_t call_barrier(uint64_t scope, uint64_t flags, uint64_t memory_scope) {
  observe(item_current(), (struct sync_event){SYNC_BARRIER, scope_of(scope), scope_of(memory_scope),
                                              ORDER_ACQUIRE_RELEASE, flags});
  return call_gather(scope, 0);
}

uint64_t call_fence(uint64_t flags, uint64_t order, uint64_t scope) {
  observe(item_current(), (struct sync_event){SYNC_FENCE, .memory_scope = scope_of(scope),
                                              .order = order_of(order), .memory = flags});
  return 0;
}

static void take_half(struct item *item, bool arrives) {
  item->site = *item->worker->run->program->current_site;
  if (item->has_arrived == arrives) {
    item_report(item, FINDING_BARRIER_DIVERGENCE, item->site, NULL,
                "arriving at a split barrier and waiting at it must alternate");
    item_halt(item, TASK_STOPPED);
  }
  item->has_arrived = arrives;
}

uint64_t call_arrive(uint64_t flags, uint64_t memory_scope) {
  struct item *item = item_current();
  struct native_worker *worker = item->worker;
  call_fence(flags, NATIVE_RELEASE, memory_scope);
  take_half(item, true);
  item->split_phase = worker->split_phase;
  if (++worker->split_arrivals < worker->item_count)
    return 0;
  worker->split_arrivals = 0;
  worker->split_phase++;
  worker->advanced = true;
  for (size_t i = 0; i < worker->item_count; i++)
    if (worker->items[i].state == ITEM_WAITS_FOR_ARRIVALS)
      worker->items[i].state = ITEM_READY;
  return 0;
}

// The other half of a split barrier. It ends the work-item's turn even if all have arrived.
uint64_t call_await_group(uint64_t flags, uint64_t memory_scope) {
  struct item *item = item_current();
  observe(item, (struct sync_event){SYNC_BARRIER, SCOPE_WORK_GROUP, scope_of(memory_scope),
                                    ORDER_ACQUIRE_RELEASE, flags});
  take_half(item, false);
  item->repeated_polls = 0;
  if (item->split_phase == item->worker->split_phase)
    item->state = ITEM_WAITS_FOR_ARRIVALS;
  item_suspend(item);
  return 0;
}

// Follows an atomic access that has passed its check.
uint64_t call_atomic(uint64_t what, uint64_t address, uint64_t order, uint64_t scope,
                     uint64_t before) {
  struct item *item = item_current();
  const unsigned size = what & 0xff, kind = what - size;
  struct sync_event event = {.kind = kind == NATIVE_ATOMIC_LOAD    ? SYNC_ATOMIC_LOAD
                                     : kind == NATIVE_ATOMIC_STORE ? SYNC_ATOMIC_STORE
                                                                   : SYNC_ATOMIC_UPDATE,
                             .memory_scope = scope_of(scope),
                             .order = order_of(order),
                             .size = size,
                             .before = before};
  if (scope == NATIVE_LEGACY) { // see scope_given in the trace
    event.memory_scope = SCOPE_WORK_GROUP;
    event.execution_scope = SCOPE_DEVICE;
  }
  const uint64_t space = call_space_of(address);
  event.memory = space == SPACE_LOCAL ? SYNC_LOCAL : space == SPACE_PRIVATE ? 0 : SYNC_GLOBAL;
  memcpy(&event.after, (void *)(uintptr_t)address,
         size < sizeof event.after ? size : sizeof event.after);
  observe(item, event);
  item->is_writing = event.after != event.before;
  if (item->is_writing)
    item->repeated_polls = 0;
  else
    sync_poll(item, random_mix(address) ^ before);
  return 0;
}
