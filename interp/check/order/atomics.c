#include "interp/check/order/atomics.h"

#include "base/random.h"

enum {
  ATOMIC_DOMAINS = DOMAIN_GLOBAL + 1, // images have no atomics
  RECENT_WRITES = 1024,
};

// By the domain of the atomic that will carry or has carried the knowledge, and by scope.
struct fence_clocks {
  struct knowledge to_release[ATOMIC_DOMAINS][SCOPE_DEVICE + 1];
  struct knowledge to_acquire[ATOMIC_DOMAINS][SCOPE_DEVICE + 1];
};

struct location {
  struct released released;
  uint64_t life;                  // local memory starts afresh with each group
  uint64_t head_group, head_item; // whose stores continue the release sequence
};

struct recent_write {
  uintptr_t address;
  uint64_t group;
  uint32_t item;
  struct sync_side side;
};

// Only one work-group sees local memory, so there its scope is the widest.
static enum sync_scope reach(enum sync_scope scope, size_t domain) {
  return scope >= (domain == DOMAIN_LOCAL ? SCOPE_WORK_GROUP : SCOPE_DEVICE) ? SCOPE_DEVICE : scope;
}

// A pair meets at the narrower of its two scopes, so only those that the kernel names matter.
static bool is_meeting_scope(const struct order *order, enum sync_scope scope, size_t domain) {
  return scope == SCOPE_DEVICE ||
         ((order->usage.scopes >> scope & 1) && reach(scope, domain) == scope);
}

static struct fence_clocks *fences_of(struct group_order *group, uint32_t item) {
  struct item_order *state = &group->items[item];
  if (!state->fences)
    state->fences = ARENA_NEW(group->order->arena, struct fence_clocks);
  if (!state->fences)
    group->order->failure = "out of memory";
  return state->fences;
}

void order_forget_fences(struct order *order, struct fence_clocks *fences) {
  for (size_t carrier = 0; fences && carrier < ATOMIC_DOMAINS; carrier++)
    for (size_t scope = SCOPE_SUB_GROUP; scope <= SCOPE_DEVICE; scope++) {
      knowledge_clear(order, &fences->to_release[carrier][scope]);
      knowledge_clear(order, &fences->to_acquire[carrier][scope]);
    }
}

// A fence works through atomics in the memory that it names. With both flags it lets an atomic in
// either memory order the other.
static void fence_domain(struct group_order *group, uint32_t item, const struct sync_event *fence,
                         size_t domain) {
  struct clock_pool *pool = &group->order->clocks;
  struct fence_clocks *fences = fences_of(group, item);
  if (!fences)
    return;
  for (size_t carrier = 0; (fence->order & ORDER_ACQUIRE) && carrier < ATOMIC_DOMAINS; carrier++)
    for (size_t scope = SCOPE_SUB_GROUP;
         (fence->memory >> carrier & 1) && scope <= reach(fence->memory_scope, carrier); scope++)
      clock_join(pool, &group->items[item].known.in[domain],
                 fences->to_acquire[carrier][scope].in[domain]);
  if (!(fence->order & ORDER_RELEASE))
    return;
  struct clock *known = NULL;
  order_publish(group, item, domain, &known);
  for (size_t carrier = 0; carrier < ATOMIC_DOMAINS; carrier++)
    for (size_t scope = SCOPE_SUB_GROUP;
         (fence->memory >> carrier & 1) && scope <= reach(fence->memory_scope, carrier); scope++) {
      struct clock **saved = &fences->to_release[carrier][scope].in[domain];
      clock_clear(pool, saved);
      clock_join(pool, saved, known);
    }
  clock_clear(pool, &known);
}

void order_fence(struct group_order *group, uint32_t item, const struct sync_event *fence) {
  struct item_order *state = &group->items[item];
  group->has_item_state = true;
  if (fence->order & ORDER_RELEASE)
    state->release_fence = sync_point_of(fence);
  if (fence->order & ORDER_ACQUIRE)
    state->handoff.read.fence = sync_point_of(fence);
  if (fence->memory & SYNC_IMAGE) {
    state->image_fence_time = group->now + 1;
    group->must_tick = true;
  }
  for (size_t domain = 0; group->order->has_clocks && domain < DOMAIN_COUNT; domain++)
    if (fence->memory >> domain & 1)
      fence_domain(group, item, fence, domain);
}

void released_clear(struct order *order, struct released *released) {
  knowledge_clear(order, &released->to_all);
  VECTOR_FOR_EACH (near, &released->to_near)
    knowledge_clear(order, &near->knowledge);
  released->to_near.count = 0;
}

void released_copy(struct order *order, struct released *to, const struct released *from) {
  released_clear(order, to);
  if (!from)
    return;
  if (!VECTOR_RESERVE(order->arena, &to->to_near, from->to_near.count)) {
    order->failure = "out of memory";
    return;
  }
  knowledge_join(order, &to->to_all, &from->to_all);
  VECTOR_FOR_EACH (near, &from->to_near) {
    struct released_near *copy = &to->to_near.items[to->to_near.count++];
    *copy = (struct released_near){near->group_time, near->sub_group};
    knowledge_join(order, &copy->knowledge, &near->knowledge);
  }
}

static uint64_t life_of(const struct atomic_step *step) {
  return step->domain == DOMAIN_LOCAL ? step->group->first_time : 0;
}

static struct location *find_location(const struct atomic_step *step) {
  struct order *order = step->group->order;
  struct location *location =
      (struct location *)(uintptr_t)map_get(&order->locations, step->address);
  if (location && location->life != life_of(step)) {
    released_clear(order, &location->released);
    location->life = life_of(step);
  }
  return location;
}

static struct location *add_location(const struct atomic_step *step) {
  struct order *order = step->group->order;
  struct location *location = ARENA_NEW(order->arena, struct location);
  uint64_t *slot = location ? map_slot(order->arena, &order->locations, step->address) : NULL;
  if (!slot) {
    order->failure = "out of memory";
    return NULL;
  }
  location->life = life_of(step);
  *slot = (uintptr_t)location;
  return location;
}

const struct released *order_released(const struct atomic_step *step) {
  const struct location *location = step->group->order->has_clocks ? find_location(step) : NULL;
  return location ? &location->released : NULL;
}

static uint32_t team_of(const struct atomic_step *step, enum sync_scope scope) {
  return scope == SCOPE_SUB_GROUP ? order_sub_group(step->group, step->item) : WHOLE_GROUP;
}

static const struct knowledge *find_knowledge(const struct atomic_step *step,
                                              const struct released *released,
                                              enum sync_scope scope) {
  if (scope == SCOPE_DEVICE)
    return &released->to_all;
  VECTOR_FOR_EACH (near, &released->to_near)
    if (near->group_time == step->group->first_time && near->sub_group == team_of(step, scope))
      return &near->knowledge;
  return NULL;
}

// What was left for a group that has finished makes room.
static struct knowledge *knowledge_for(const struct atomic_step *step, struct released *released,
                                       enum sync_scope scope) {
  struct order *order = step->group->order;
  struct knowledge *found = (struct knowledge *)find_knowledge(step, released, scope);
  if (found)
    return found;
  const struct released_near fresh = {step->group->first_time, team_of(step, scope)};
  const uint64_t oldest = order_oldest_live_time(order);
  VECTOR_FOR_EACH (near, &released->to_near)
    if (near->group_time < oldest) {
      knowledge_clear(order, &near->knowledge);
      *near = fresh;
      return &near->knowledge;
    }
  if (VECTOR_PUSH(order->arena, &released->to_near, fresh))
    return &released->to_near.items[released->to_near.count - 1].knowledge;
  order->failure = "out of memory";
  return &released->to_all;
}

static bool orders(const struct atomic_step *step, enum sync_order half, enum sync_scope scope,
                   size_t domain) {
  const struct sync_event *event = step->event;
  return (event->order & half) && (event->memory >> domain & 1) &&
         scope <= reach(event->memory_scope, step->domain);
}

void order_atomic_read(const struct atomic_step *step, const struct released *released) {
  if (!released)
    return;
  struct group_order *group = step->group;
  struct order *order = group->order;
  const enum domain domain = step->domain;
  group->has_item_state = true;
  for (enum sync_scope scope = SCOPE_SUB_GROUP; scope <= SCOPE_DEVICE; scope++) {
    const struct knowledge *carried = find_knowledge(step, released, scope);
    if (!carried)
      continue;
    for (size_t ordered = 0; ordered < DOMAIN_COUNT; ordered++)
      if (orders(step, ORDER_ACQUIRE, scope, ordered))
        clock_join(&order->clocks, &group->items[step->item].known.in[ordered],
                   carried->in[ordered]);
    struct fence_clocks *fences = order->usage.fence_acquires ? fences_of(group, step->item) : NULL;
    if (fences)
      knowledge_join(order, &fences->to_acquire[domain][scope], carried);
  }
}

void order_atomic_write(const struct atomic_step *step) {
  struct group_order *group = step->group;
  struct order *order = group->order;
  if (!order->has_clocks)
    return;
  const struct item_order *item = &group->items[step->item];
  const bool is_head = (step->event->order & ORDER_RELEASE) || item->release_fence.place;
  struct location *location = find_location(step);
  if (!location && is_head)
    location = add_location(step);
  if (!location)
    return;

  // Updates continue a release sequence, and so do stores by the work-item that began it.
  const bool is_store = step->event->kind == SYNC_ATOMIC_STORE;
  if (is_store && (location->head_group != group->id || location->head_item != step->item))
    released_clear(order, &location->released);
  if (!is_head)
    return;
  location->head_group = group->id;
  location->head_item = step->item;
  const enum domain domain = step->domain;
  for (enum sync_scope scope = SCOPE_SUB_GROUP; scope <= SCOPE_DEVICE; scope++) {
    if (!is_meeting_scope(order, scope, domain))
      continue;
    struct knowledge *carried = knowledge_for(step, &location->released, scope);
    if (item->fences)
      knowledge_join(order, carried, &item->fences->to_release[domain][scope]);
    for (size_t ordered = 0; ordered < DOMAIN_COUNT; ordered++)
      if (orders(step, ORDER_RELEASE, scope, ordered))
        order_publish(group, step->item, ordered, &carried->in[ordered]);
  }
}

void order_note_handoff(const struct atomic_step *step, bool changes_value) {
  struct group_order *group = step->group;
  struct order *order = group->order;
  if (!order->writers)
    order->writers = ARENA_ARRAY(order->arena, struct recent_write, RECENT_WRITES);
  if (!order->writers)
    return;
  struct recent_write *recent = &order->writers[random_mix(step->address) % RECENT_WRITES];
  struct item_order *item = &group->items[step->item];
  const bool is_from_another =
      recent->group == group->id ? recent->item != step->item : step->domain != DOMAIN_LOCAL;
  if (step->event->kind != SYNC_ATOMIC_STORE && recent->address == step->address &&
      is_from_another) {
    item->handoff = (struct handoff){.write = recent->side,
                                     .read.atomic = sync_point_of(step->event),
                                     .writer_group = recent->group,
                                     .writer_item = recent->item,
                                     .domain = step->domain};
    group->last_receiver = step->item;
    group->has_item_state = true;
  }
  if (changes_value)
    *recent = (struct recent_write){
        step->address, group->id, step->item, {sync_point_of(step->event), item->release_fence}};
}
