#include "interp/instruments/order/order.h"

#include "interp/instruments/order/atomics.h"

#include <stdlib.h>

// A group's keys in a clock are these, then one for each sub-group, then one for each item. An
// entry covers the accesses of those work-items before its time.
enum { KEY_WHOLE_GROUP, KEY_COPIES, KEY_FIRST_SUB_GROUP };

static uint64_t group_key(const struct order *order, uint64_t group, uint32_t key) {
  return group * (KEY_FIRST_SUB_GROUP + order->sub_group_count + order->item_count) + key;
}

static uint64_t sub_group_key(const struct order *order, uint64_t group, uint32_t item) {
  return group_key(order, group, KEY_FIRST_SUB_GROUP + item / order->sub_group_size);
}

static uint64_t item_key(const struct order *order, uint64_t group, uint32_t item) {
  return group_key(order, group, KEY_FIRST_SUB_GROUP + order->sub_group_count + item);
}

void order_init(struct order *order, struct arena *arena, const struct range *range,
                uint32_t sub_group_size, struct sync_usage usage) {
  const uint32_t items = (uint32_t)(range->local[0] * range->local[1] * range->local[2]);
  *order = (struct order){
      .arena = arena,
      .usage = usage,
      .has_clocks =
          usage.has_split_barriers || (usage.has_atomics && usage.releases && usage.acquires),
      .item_count = items,
      .sub_group_size = sub_group_size,
      .sub_group_count = (items + sub_group_size - 1) / sub_group_size,
  };
  order->clocks = clock_pool_create(arena, group_key(order, range_group_count(range), 0));
}

bool order_init_group(struct order *order, struct group_order *group) {
  *group = (struct group_order){
      .order = order,
      .sub_groups = ARENA_TRY_ARRAY(order->arena, struct team_order, order->sub_group_count),
      .items = ARENA_TRY_ARRAY(order->arena, struct item_order, order->item_count),
  };
  return group->sub_groups && group->items;
}

void order_tick(struct group_order *group) {
  struct order *order = group->order;
  group->must_tick = false;
  if (order->last_time + 2 >= (order->has_clocks ? CLOCK_TIME_LIMIT : STAMP_TIME_LIMIT)) {
    order->failure = "the launch passes the limit on work-groups, barriers and releases";
    return;
  }
  if (group->now == 0 || group->now != order->last_time) {
    group->interval_start = order->last_time + 1;
    if (!VECTOR_TRY_PUSH(order->arena, &order->intervals,
                         (struct time_interval){group->interval_start, group->id}))
      order->failure = "out of memory";
  }
  group->now = ++order->last_time;
}

void order_begin_group(struct group_order *group, uint64_t id) {
  order_end_group(group);
  group->id = id;
  order_tick(group);
  group->first_time = group->now;
  for (size_t domain = 0; domain < DOMAIN_COUNT; domain++)
    group->whole.barrier_time[domain] = group->now;
  LIST_INSERT_HEAD(&group->order->live_groups, group, link);
}

void knowledge_join(struct order *order, struct knowledge *knowledge,
                    const struct knowledge *other) {
  for (size_t domain = 0; domain < DOMAIN_COUNT; domain++)
    if (other->in[domain] && other->in[domain] != knowledge->in[domain])
      clock_join(&order->clocks, &knowledge->in[domain], other->in[domain]);
}

void knowledge_clear(struct order *order, struct knowledge *knowledge) {
  for (size_t domain = 0; domain < DOMAIN_COUNT; domain++)
    if (knowledge->in[domain])
      clock_clear(&order->clocks, &knowledge->in[domain]);
}

static void clear_team(struct order *order, struct team_order *team) {
  knowledge_clear(order, &team->known);
  for (size_t i = 0; i < COUNT_OF(team->arrivals); i++)
    knowledge_clear(order, &team->arrivals[i]);
  *team = (struct team_order){0};
}

void order_end_group(struct group_order *group) {
  struct order *order = group->order;
  if (group->first_time == 0)
    return;
  LIST_REMOVE(group, link);
  clear_team(order, &group->whole);
  for (uint32_t i = 0; group->has_sub_group_state && i < order->sub_group_count; i++)
    clear_team(order, &group->sub_groups[i]);
  for (uint32_t i = 0; group->has_item_state && i < order->item_count; i++) {
    struct item_order *item = &group->items[i];
    knowledge_clear(order, &item->known);
    order_forget_fences(order, item->fences);
    *item = (struct item_order){.fences = item->fences};
  }
  order_forget_sequences(group);
  group->first_time = group->now = group->split_phase = group->copies.count = 0;
  group->last_arrival = group->last_wait = (struct sync_point){0};
  group->has_item_state = group->has_sub_group_state = group->has_copied = false;
}

uint64_t order_group_at(const struct order *order, uint64_t time) {
  size_t low = 0, high = order->intervals.count;
  while (high - low > 1) {
    const size_t middle = (low + high) / 2;
    if (order->intervals.items[middle].start <= time)
      low = middle;
    else
      high = middle;
  }
  return high ? order->intervals.items[low].group : 0;
}

uint64_t order_oldest_live_time(const struct order *order) {
  uint64_t oldest = order->last_time + 1;
  for (const struct group_order *group = LIST_FIRST(&order->live_groups); group;
       group = LIST_NEXT(group, link))
    oldest = group->first_time < oldest ? group->first_time : oldest;
  return oldest;
}

static bool clock_covers(const struct order *order, const struct clock *clock, uint64_t group,
                         stamp access) {
  const struct clock_pool *pool = &order->clocks;
  const uint64_t time = stamp_time(access);
  if (!clock)
    return false;
  if (stamp_kind(access) == KIND_ASYNC_COPY)
    return time < clock_get(pool, clock, group_key(order, group, KEY_COPIES));
  return time < clock_get(pool, clock, item_key(order, group, stamp_item(access))) ||
         time < clock_get(pool, clock, group_key(order, group, KEY_WHOLE_GROUP)) ||
         time < clock_get(pool, clock, sub_group_key(order, group, stamp_item(access)));
}

static int compare_copies(const void *left_copy, const void *right_copy) {
  const struct pending_copy *left = left_copy, *right = right_copy;
  return (left->time > right->time) - (left->time < right->time);
}

static bool copy_is_pending(const struct group_order *group, uint64_t time) {
  const struct pending_copy key = {.time = time};
  return group->copies.count > 0 &&
         bsearch(&key, group->copies.items, group->copies.count, sizeof key, compare_copies);
}

bool order_precedes_closely(const struct group_order *group, uint32_t item, enum domain domain,
                            stamp access) {
  const struct order *order = group->order;
  const uint64_t time = stamp_time(access);
  const bool is_own = domain == DOMAIN_LOCAL || order_owns(group, time);
  const struct team_order *sub_group =
      item == WHOLE_GROUP ? NULL : &group->sub_groups[order_sub_group(group, item)];
  if (is_own && stamp_kind(access) == KIND_ASYNC_COPY)
    return !copy_is_pending(group, time);
  if (is_own && (time < group->whole.barrier_time[domain] || stamp_item(access) == item))
    return true;
  if (is_own && sub_group && time < sub_group->barrier_time[domain] &&
      order_sub_group(group, stamp_item(access)) == order_sub_group(group, item))
    return true;
  if (!order->has_clocks)
    return false;
  const uint64_t owner = is_own ? group->id : order_group_at(order, time);
  return (sub_group && (clock_covers(order, group->items[item].known.in[domain], owner, access) ||
                        clock_covers(order, sub_group->known.in[domain], owner, access))) ||
         clock_covers(order, group->whole.known.in[domain], owner, access);
}

void order_publish(struct group_order *group, uint32_t item, enum domain domain,
                   struct clock **clock) {
  struct order *order = group->order;
  if (domain == DOMAIN_LOCAL ? order->spares_local_clocks : order->spares_global_clocks)
    return;
  struct clock_pool *pool = &order->clocks;
  const struct team_order *whole = &group->whole;
  const struct team_order *sub_group = &group->sub_groups[order_sub_group(group, item)];
  clock_join(pool, clock, group->items[item].known.in[domain]);
  clock_join(pool, clock, sub_group->known.in[domain]);
  clock_join(pool, clock, whole->known.in[domain]);
  const uint64_t time =
      order->publishes_accesses_only ? group->items[item].last_access_time : group->now;
  if (time >= group->first_time)
    clock_raise(pool, clock, item_key(order, group->id, item), time + 1);
  if (sub_group->barrier_time[domain] > whole->barrier_time[domain])
    clock_raise(pool, clock, sub_group_key(order, group->id, item),
                sub_group->barrier_time[domain]);
  if (whole->barrier_time[domain] > group->first_time)
    clock_raise(pool, clock, group_key(order, group->id, KEY_WHOLE_GROUP),
                whole->barrier_time[domain]);
  if (group->has_copied)
    clock_raise(pool, clock, group_key(order, group->id, KEY_COPIES),
                group->copies.count ? group->copies.items[0].time : group->now + 1);
  group->must_tick = true;
}

static void hand_over(struct clock_pool *pool, struct clock **to, struct clock **from) {
  clock_join(pool, to, *from);
  clock_clear(pool, from);
}

// What any member knew, the team knows.
static void unite(struct group_order *group, struct team_order *team, uint32_t first_item,
                  uint32_t count, unsigned memory) {
  struct order *order = group->order;
  for (size_t domain = 0; domain < DOMAIN_COUNT; domain++) {
    if (!(memory >> domain & 1))
      continue;
    team->barrier_time[domain] = group->now;
    if (!order->has_clocks || !group->has_item_state)
      continue;
    struct clock **known = &team->known.in[domain];
    for (uint32_t item = first_item + count; item-- > first_item;)
      hand_over(&order->clocks, known, &group->items[item].known.in[domain]);
    for (uint32_t i = 0; team == &group->whole && i < order->sub_group_count; i++)
      hand_over(&order->clocks, known, &group->sub_groups[i].known.in[domain]);
  }
}

static void fence_each(struct group_order *group, uint32_t first_item, uint32_t count,
                       struct sync_event fence, enum sync_order half) {
  fence.order &= half;
  for (uint32_t item = first_item; item < first_item + count; item++)
    order_fence(group, item, &fence);
}

// For local memory, OpenCL C ignores the memory scope of a work-group's barrier.
unsigned barrier_memory_within(const struct sync_event *barrier, enum sync_scope scope) {
  if (barrier->execution_scope < scope)
    return 0;
  if (barrier->memory_scope >= scope)
    return barrier->memory;
  return barrier->execution_scope == SCOPE_WORK_GROUP ? barrier->memory & SYNC_LOCAL : 0;
}

void order_barrier(struct group_order *group, uint32_t first_item, uint32_t count,
                   const struct sync_event *barrier) {
  const uint32_t size = group->order->sub_group_size, end = first_item + count;

  // Its entry and exit are also fences. Within its own work-items they add nothing.
  const bool reaches_out =
      group->order->usage.has_atomics && barrier->memory_scope > barrier->execution_scope;
  if (reaches_out)
    fence_each(group, first_item, count, *barrier, ORDER_RELEASE);
  order_tick(group);

  struct team_order *team = barrier->execution_scope == SCOPE_WORK_GROUP
                                ? &group->whole
                                : &group->sub_groups[order_sub_group(group, first_item)];
  team->last_barrier = sync_point_of(barrier);
  team->last_barrier_time = group->now;
  const unsigned in_group = barrier_memory_within(barrier, SCOPE_WORK_GROUP);
  const unsigned in_sub_groups = barrier_memory_within(barrier, SCOPE_SUB_GROUP) & ~in_group;
  group->has_sub_group_state |= in_sub_groups || team != &group->whole;
  unite(group, &group->whole, first_item, count, in_group);
  for (uint32_t item = first_item; in_sub_groups && item < end; item += size)
    unite(group, &group->sub_groups[item / size], item, end - item < size ? end - item : size,
          in_sub_groups);
  if (reaches_out)
    fence_each(group, first_item, count, *barrier, ORDER_ACQUIRE);
}

// What the arrivals of the item's phase have left for its work-group or its sub-group.
static struct knowledge *arrivals_for(struct group_order *group, uint32_t item,
                                      enum sync_scope scope) {
  struct team_order *team =
      scope == SCOPE_WORK_GROUP ? &group->whole : &group->sub_groups[order_sub_group(group, item)];
  return &team->arrivals[group->items[item].split_phase % 2];
}

// A pair meets at the narrower of its two scopes, so an arrival is left for both.
void order_arrive(struct group_order *group, uint32_t item, const struct sync_event *arrival) {
  struct order *order = group->order;
  struct item_order *state = &group->items[item];
  group->has_item_state = group->has_sub_group_state = true;
  group->last_arrival = sync_point_of(arrival);
  state->arrival_time = group->now;
  state->split_phase++;
  if (state->split_phase > group->split_phase) {
    group->split_phase = state->split_phase;
    knowledge_clear(order, arrivals_for(group, item, SCOPE_WORK_GROUP));
    for (uint32_t i = 0; i < order->sub_group_count; i++)
      knowledge_clear(order, &group->sub_groups[i].arrivals[group->split_phase % 2]);
  }
  for (enum sync_scope scope = SCOPE_SUB_GROUP; scope <= SCOPE_WORK_GROUP; scope++)
    for (size_t domain = 0; scope <= arrival->memory_scope && domain < DOMAIN_COUNT; domain++)
      if ((arrival->memory >> domain & 1) && (order->usage.scopes >> scope & 1))
        order_publish(group, item, domain, &arrivals_for(group, item, scope)->in[domain]);
}

void order_wait(struct group_order *group, uint32_t item, const struct sync_event *wait) {
  group->last_wait = sync_point_of(wait);
  for (enum sync_scope scope = SCOPE_SUB_GROUP; scope <= SCOPE_WORK_GROUP; scope++)
    for (size_t domain = 0; scope <= wait->memory_scope && domain < DOMAIN_COUNT; domain++)
      if (wait->memory >> domain & 1)
        clock_join(&group->order->clocks, &group->items[item].known.in[domain],
                   arrivals_for(group, item, scope)->in[domain]);
  fence_each(group, item, 1, *wait, ORDER_ACQUIRE);
}

uint64_t order_begin_copy(struct group_order *group, uint64_t event) {
  order_tick(group);
  group->has_copied = true;
  if (!VECTOR_TRY_PUSH(group->order->arena, &group->copies,
                       (struct pending_copy){event, group->now}))
    group->order->failure = "out of memory";
  return group->now;
}

void order_wait_for_copies(struct group_order *group, uint64_t event) {
  size_t kept = 0;
  VECTOR_FOR_EACH (copy, &group->copies)
    if (copy->event != event)
      group->copies.items[kept++] = *copy;
  group->copies.count = kept;
}
