#include "interp/instruments/order/atomics.h"

#include "base/random.h"

#include <string.h>

enum {
  ATOMIC_DOMAINS = DOMAIN_GLOBAL + 1, // images have no atomics
  RECENT_WRITES = 1024,
};

// By the domain of the atomic that will carry or has carried the knowledge, and by scope.
struct fence_clocks {
  struct release_clocks to_release[ATOMIC_DOMAINS][SCOPE_DEVICE + 1];
  struct release_clocks to_acquire[ATOMIC_DOMAINS][SCOPE_DEVICE + 1];
};

struct atomic_location {
  struct released released; // by all the sequences that the latest value is in
  uint64_t life;            // local memory starts afresh with each group
  uint64_t number, store_count;
};

// Every release heads a sequence. An update continues all of them, and a store only those of its
// own work-item. So each work-item of a running group also keeps its own apart.
struct own_sequences {
  struct map by_location_and_item; // to a position in `entries`, plus one
  VECTOR(struct own_sequence {
    struct released released;
    uint64_t store_count; // they have ended if the location's has moved on
  }) entries;
  size_t used; // the rest are empty, and kept for their room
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
    state->fences = ARENA_TRY_NEW(group->order->arena, struct fence_clocks);
  if (!state->fences)
    group->order->failure = "out of memory";
  return state->fences;
}

static void join_clocks(struct order *order, struct release_clocks *clocks,
                        const struct release_clocks *other) {
  knowledge_join(order, &clocks->named, &other->named);
  knowledge_join(order, &clocks->sequential, &other->sequential);
}

static void clear_clocks(struct order *order, struct release_clocks *clocks) {
  knowledge_clear(order, &clocks->named);
  knowledge_clear(order, &clocks->sequential);
}

// What an atomic or a fence passes on, if it releases. The caller clears it.
static struct release_clocks release(struct group_order *group, uint32_t item,
                                     const struct sync_event *event) {
  struct order *order = group->order;
  struct release_clocks sent = {0};
  for (size_t domain = 0; (event->order & ORDER_RELEASE) && domain < DOMAIN_COUNT; domain++) {
    const bool is_sequential = event->order == ORDER_SEQUENTIAL && domain < ATOMIC_DOMAINS;
    if (is_sequential)
      order_publish(group, item, domain, &sent.sequential.in[domain]);
    if (!(event->memory >> domain & 1))
      continue;
    if (!is_sequential)
      order_publish(group, item, domain, &sent.named.in[domain]);
    else if (order->usage.acquires_weakly)
      clock_join(&order->clocks, &sent.named.in[domain], sent.sequential.in[domain]);
  }
  return sent;
}

static void acquire(struct group_order *group, uint32_t item, const struct sync_event *event,
                    const struct release_clocks *sent) {
  struct knowledge *known = &group->items[item].known;
  if (event->order == ORDER_SEQUENTIAL)
    knowledge_join(group->order, known, &sent->sequential);
  for (size_t domain = 0; (event->order & ORDER_ACQUIRE) && domain < DOMAIN_COUNT; domain++)
    if (event->memory >> domain & 1)
      clock_join(&group->order->clocks, &known->in[domain], sent->named.in[domain]);
}

void order_forget_fences(struct order *order, struct fence_clocks *fences) {
  for (size_t carrier = 0; fences && carrier < ATOMIC_DOMAINS; carrier++)
    for (size_t scope = SCOPE_SUB_GROUP; scope <= SCOPE_DEVICE; scope++) {
      clear_clocks(order, &fences->to_release[carrier][scope]);
      clear_clocks(order, &fences->to_acquire[carrier][scope]);
    }
}

// A fence works through atomics in the memory that it names. With both flags it lets an atomic in
// either memory order the other.
static bool works_through(const struct sync_event *fence, size_t carrier, size_t scope) {
  return (fence->memory >> carrier & 1) && scope <= reach(fence->memory_scope, carrier);
}

static void pass_fence(struct group_order *group, uint32_t item, const struct sync_event *fence) {
  struct fence_clocks *fences = fences_of(group, item);
  if (!fences)
    return;
  for (size_t carrier = 0; carrier < ATOMIC_DOMAINS; carrier++)
    for (size_t scope = SCOPE_SUB_GROUP; works_through(fence, carrier, scope); scope++)
      acquire(group, item, fence, &fences->to_acquire[carrier][scope]);
  struct release_clocks sent = release(group, item, fence);
  for (size_t carrier = 0; carrier < ATOMIC_DOMAINS; carrier++)
    for (size_t scope = SCOPE_SUB_GROUP; works_through(fence, carrier, scope); scope++)
      join_clocks(group->order, &fences->to_release[carrier][scope], &sent);
  clear_clocks(group->order, &sent);
}

void order_fence(struct group_order *group, uint32_t item, const struct sync_event *fence) {
  struct item_order *state = &group->items[item];
  if (fence->order == ORDER_RELAXED)
    return;
  group->has_item_state = true;
  if (fence->order & ORDER_RELEASE)
    state->release_fence = sync_point_of(fence);
  if (fence->order & ORDER_ACQUIRE)
    state->handoff.read.fence = sync_point_of(fence);
  if (fence->memory & SYNC_IMAGE) {
    state->image_fence_time = group->now + 1;
    group->must_tick = true;
  }
  if (group->order->has_clocks && group->order->usage.has_atomics)
    pass_fence(group, item, fence);
}

void released_clear(struct order *order, struct released *released) {
  clear_clocks(order, &released->to_all);
  VECTOR_FOR_EACH (near, &released->to_near)
    clear_clocks(order, &near->clocks);
  released->to_near.count = 0;
}

void released_copy(struct order *order, struct released *to, const struct released *from) {
  released_clear(order, to);
  if (!from)
    return;
  if (!VECTOR_TRY_RESERVE(order->arena, &to->to_near, from->to_near.count)) {
    order->failure = "out of memory";
    return;
  }
  join_clocks(order, &to->to_all, &from->to_all);
  VECTOR_FOR_EACH (near, &from->to_near) {
    struct released_near *copy = &to->to_near.items[to->to_near.count++];
    *copy = (struct released_near){near->group_time, near->sub_group};
    join_clocks(order, &copy->clocks, &near->clocks);
  }
}

static uint64_t life_of(const struct atomic_step *step) {
  return step->domain == DOMAIN_LOCAL ? step->group->first_time : 0;
}

static struct atomic_location *find_location(const struct atomic_step *step) {
  struct order *order = step->group->order;
  struct atomic_location *location =
      (struct atomic_location *)(uintptr_t)map_get(&order->locations, step->address);
  if (location && location->life != life_of(step)) {
    released_clear(order, &location->released);
    location->life = life_of(step);
  }
  return location;
}

static struct atomic_location *add_location(const struct atomic_step *step) {
  struct order *order = step->group->order;
  struct atomic_location *location = ARENA_TRY_NEW(order->arena, struct atomic_location);
  uint64_t *slot = location ? map_try_slot(order->arena, &order->locations, step->address) : NULL;
  if (!slot) {
    order->failure = "out of memory";
    return NULL;
  }
  *location = (struct atomic_location){.life = life_of(step), .number = order->locations.count};
  *slot = (uintptr_t)location;
  return location;
}

const struct released *order_released(const struct atomic_step *step) {
  const struct atomic_location *location =
      step->group->order->has_clocks ? find_location(step) : NULL;
  return location ? &location->released : NULL;
}

static uint32_t team_of(const struct atomic_step *step, enum sync_scope scope) {
  return scope == SCOPE_SUB_GROUP ? order_sub_group(step->group, step->item) : WHOLE_GROUP;
}

static const struct release_clocks *find_clocks(const struct atomic_step *step,
                                                const struct released *released,
                                                enum sync_scope scope) {
  if (scope == SCOPE_DEVICE)
    return &released->to_all;
  VECTOR_FOR_EACH (near, &released->to_near)
    if (near->group_time == step->group->first_time && near->sub_group == team_of(step, scope))
      return &near->clocks;
  return NULL;
}

// What was left for a group that has finished makes room.
static struct release_clocks *clocks_for(const struct atomic_step *step, struct released *released,
                                         enum sync_scope scope) {
  struct order *order = step->group->order;
  struct release_clocks *found = (struct release_clocks *)find_clocks(step, released, scope);
  if (found)
    return found;
  const struct released_near fresh = {step->group->first_time, team_of(step, scope)};
  const uint64_t oldest = order_oldest_live_time(order);
  VECTOR_FOR_EACH (near, &released->to_near)
    if (near->group_time < oldest) {
      clear_clocks(order, &near->clocks);
      *near = fresh;
      return &near->clocks;
    }
  if (VECTOR_TRY_PUSH(order->arena, &released->to_near, fresh))
    return &released->to_near.items[released->to_near.count - 1].clocks;
  order->failure = "out of memory";
  return &released->to_all;
}

void order_atomic_read(const struct atomic_step *step, const struct released *released) {
  if (!released)
    return;
  struct group_order *group = step->group;
  struct order *order = group->order;
  group->has_item_state = true;
  for (enum sync_scope scope = SCOPE_SUB_GROUP; scope <= SCOPE_DEVICE; scope++) {
    const struct release_clocks *sent = find_clocks(step, released, scope);
    if (!sent)
      continue;
    if (scope <= reach(step->event->memory_scope, step->domain))
      acquire(group, step->item, step->event, sent);
    struct fence_clocks *fences = order->usage.fence_acquires ? fences_of(group, step->item) : NULL;
    if (fences)
      join_clocks(order, &fences->to_acquire[step->domain][scope], sent);
  }
}

void order_forget_sequences(struct group_order *group) {
  struct own_sequences *own = group->own_sequences;
  if (!own || own->used == 0)
    return;
  for (size_t i = 0; i < own->used; i++)
    released_clear(group->order, &own->entries.items[i].released);
  struct map *map = &own->by_location_and_item;
  memset(map->entries, 0, map->capacity * sizeof *map->entries);
  map->count = own->used = 0;
}

// Its position in `entries`, plus one. 0 when memory runs out.
static size_t place_own_sequences(const struct atomic_step *step,
                                  const struct atomic_location *location) {
  struct group_order *group = step->group;
  struct arena *arena = group->order->arena;
  if (!group->own_sequences)
    group->own_sequences = ARENA_TRY_NEW(arena, struct own_sequences);
  struct own_sequences *own = group->own_sequences;
  if (!own || (own->used == own->entries.count &&
               !VECTOR_TRY_PUSH(arena, &own->entries, (struct own_sequence){0})))
    return 0;
  uint64_t *slot = map_try_slot(arena, &own->by_location_and_item,
                                location->number * STAMP_ITEM_LIMIT + step->item);
  if (slot && !*slot)
    *slot = ++own->used;
  return slot ? *slot : 0;
}

// The sequences at the location that the work-item heads. NULL when memory runs out.
static struct own_sequence *find_own_sequences(const struct atomic_step *step,
                                               const struct atomic_location *location) {
  struct group_order *group = step->group;
  struct item_order *item = &group->items[step->item];
  if (!item->last_sequences || item->last_location != location) {
    group->has_item_state = true;
    item->last_location = location;
    item->last_sequences = place_own_sequences(step, location);
  }
  if (!item->last_sequences)
    return NULL;
  struct own_sequence *found = &group->own_sequences->entries.items[item->last_sequences - 1];
  if (found->store_count != location->store_count)
    released_clear(group->order, &found->released);
  found->store_count = location->store_count;
  return found;
}

// The write heads a sequence for its own release, and for each release fence before it.
static void begin_sequences(const struct atomic_step *step, const struct release_clocks *sent,
                            struct released *released) {
  struct order *order = step->group->order;
  const struct fence_clocks *fences = step->group->items[step->item].fences;
  for (enum sync_scope scope = SCOPE_SUB_GROUP; scope <= SCOPE_DEVICE; scope++) {
    if (!is_meeting_scope(order, scope, step->domain))
      continue;
    struct release_clocks *carried = clocks_for(step, released, scope);
    if (fences)
      join_clocks(order, carried, &fences->to_release[step->domain][scope]);
    if (scope <= reach(step->event->memory_scope, step->domain))
      join_clocks(order, carried, sent);
  }
}

static bool heads_a_sequence(const struct atomic_step *step) {
  return (step->event->order & ORDER_RELEASE) || step->group->items[step->item].release_fence.place;
}

void order_atomic_write(const struct atomic_step *step) {
  struct group_order *group = step->group;
  struct order *order = group->order;
  const bool is_store = step->event->kind == SYNC_ATOMIC_STORE;
  const bool is_head = heads_a_sequence(step);
  if (!order->has_clocks || (!is_head && !is_store))
    return;
  struct atomic_location *location = find_location(step);
  if (!location && is_head)
    location = add_location(step);
  if (!location)
    return;

  struct own_sequence *own = NULL;
  if (order->usage.has_atomic_stores) {
    own = find_own_sequences(step, location);
    if (!own) {
      order->failure = "out of memory";
      return;
    }
    if (is_store) {
      released_copy(order, &location->released, &own->released);
      own->store_count = ++location->store_count;
    }
  }
  if (!is_head)
    return;
  struct release_clocks sent = release(group, step->item, step->event);
  begin_sequences(step, &sent, &location->released);
  if (own)
    begin_sequences(step, &sent, &own->released);
  clear_clocks(order, &sent);
}

struct released *order_atomic_head(const struct atomic_step *step) {
  struct order *order = step->group->order;
  if (!order->has_clocks || !heads_a_sequence(step))
    return NULL;
  struct released *released = ARENA_TRY_NEW(order->arena, struct released);
  if (!released) {
    order->failure = "out of memory";
    return NULL;
  }
  struct release_clocks sent = release(step->group, step->item, step->event);
  begin_sequences(step, &sent, released);
  clear_clocks(order, &sent);
  return released;
}

void order_note_handoff(const struct atomic_step *step, bool changes_value) {
  struct group_order *group = step->group;
  struct order *order = group->order;
  if (!order->writers)
    order->writers = ARENA_TRY_ARRAY(order->arena, struct recent_write, RECENT_WRITES);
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
