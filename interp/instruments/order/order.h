// Happens-before under the OpenCL memory model, for the work-groups that one thread runs.
//
// A launch has one counter. A work-group takes the next time from it at its start, at each barrier
// and after each release, so a time names both a group and an interval of that group's life.
//
// Barriers alone need nothing more: an access is ordered before its group if its time is below that
// of the group's last barrier. Only what travels through split barriers and atomics is kept in
// vector clocks, and for atomics only if the kernel both releases and acquires. Local memory,
// global memory and images are ordered separately.
//
// The order's arena owns everything but the groups, which their workers own.
#pragma once

#include "base/clock.h"
#include "base/map.h"
#include "base/vector.h"
#include "interp/instruments/order/stamp.h"

#include <sys/queue.h>

// The bit 1 << domain is the domain's enum sync_memory.
enum domain { DOMAIN_LOCAL, DOMAIN_GLOBAL, DOMAIN_IMAGE, DOMAIN_COUNT };

// In place of an item: what is ordered before every work-item of the group.
enum { WHOLE_GROUP = STAMP_ITEM_LIMIT };

// What a kernel's code can do, so that the rest need not be tracked.
struct sync_usage {
  bool releases, acquires, fence_acquires, has_atomics;
  bool has_atomic_stores, has_split_barriers;
  bool has_sub_group_atomics, has_global_work_group_atomics; // by scope
  bool acquires_weakly;                                      // with an order other than seq_cst
  bool uses_atomic_results;                                  // it uses what some atomic reads
  unsigned scopes; // a bit for each enum sync_scope of a release or an acquire
};

struct knowledge {
  struct clock *in[DOMAIN_COUNT];
};

// An atomic, a fence or a barrier, remembered to explain a race. `place` is NULL if there was none.
struct sync_point {
  const struct place *place;
  uint8_t order, scope, memory;
};

static inline struct sync_point sync_point_of(const struct sync_event *event) {
  return (struct sync_point){event->place, event->order, event->memory_scope, event->memory};
}

// An atomic, and the fence that goes with it: before a write, or after a read.
struct sync_side {
  struct sync_point atomic, fence;
};

// An atomic read of what another work-item wrote.
struct handoff {
  struct sync_side write, read;
  uint64_t writer_group;
  uint32_t writer_item;
  enum domain domain; // of the atomic
};

struct item_order {
  struct knowledge known;
  struct fence_clocks *fences; // or NULL
  uint64_t image_fence_time;
  uint64_t last_access_time; // below the group's first time if there was none
  struct sync_point release_fence;
  struct handoff handoff; // the latest
  uint64_t split_phase;   // how many times it has arrived at a split barrier
  uint64_t arrival_time;  // of the last of those
  // Spares a work-item that polls the search for its own release sequences; see atomics.c.
  const struct atomic_location *last_location;
  size_t last_sequences;
};

// A work-group or a sub-group.
struct team_order {
  uint64_t barrier_time[DOMAIN_COUNT];
  struct knowledge known;
  struct knowledge arrivals[2]; // by phase: some may arrive again before all have waited
  struct sync_point last_barrier;
  uint64_t last_barrier_time;
};

struct pending_copy {
  uint64_t event, time;
};

struct group_order {
  struct order *order;
  LIST_ENTRY(group_order) link;
  uint64_t id;
  uint64_t first_time, now; // 0 between groups
  uint64_t interval_start;  // every time from this to `now` is the group's own
  bool must_tick;           // a release has covered `now`
  bool has_item_state;      // some entry of `items` is not all zeros
  bool has_sub_group_state;
  uint32_t last_receiver; // the item with the latest handoff
  struct team_order whole, *sub_groups;
  struct item_order *items;
  uint64_t split_phase; // the highest of any item
  struct sync_point last_arrival, last_wait;
  struct own_sequences *own_sequences; // or NULL; see atomics.c
  bool has_copied;
  VECTOR(struct pending_copy) copies; // oldest first
};

struct time_interval {
  uint64_t start, group;
};

struct order {
  struct arena *arena;
  struct sync_usage usage;
  bool has_clocks;
  bool spares_local_clocks, spares_global_clocks; // no verdict can depend on what they would hold
  // A release passes on a work-item's time only as far as its last order_note_access. One that
  // polls a lock then changes no clock.
  bool publishes_accesses_only;
  uint32_t item_count, sub_group_size, sub_group_count; // of a full group
  uint64_t last_time;
  VECTOR(struct time_interval) intervals;
  LIST_HEAD(, group_order) live_groups;
  struct clock_pool clocks;
  struct map locations;         // of atomics, by host address
  struct recent_write *writers; // a cache, to explain races
  const char *failure;          // why the answers can no longer be trusted, or NULL
};

void order_init(struct order *order, struct arena *arena, const struct range *range,
                uint32_t sub_group_size, struct sync_usage usage);
bool order_init_group(struct order *order, struct group_order *group);
void order_begin_group(struct group_order *group, uint64_t id);
void order_end_group(struct group_order *group); // also if none has begun

uint64_t order_group_at(const struct order *order, uint64_t time);
uint64_t order_oldest_live_time(const struct order *order); // all before it are of finished groups

void order_tick(struct group_order *group);

static inline void order_note_access(struct group_order *group, uint32_t item) {
  group->items[item].last_access_time = group->now;
}

// Call it after each instruction that may release, once all lanes have been served.
static inline void order_settle(struct group_order *group) {
  if (group->must_tick)
    order_tick(group);
}

static inline bool order_owns(const struct group_order *group, uint64_t time) {
  if (time >= group->interval_start)
    return time <= group->now;
  return time >= group->first_time && order_group_at(group->order, time) == group->id;
}

static inline uint32_t order_sub_group(const struct group_order *group, uint32_t item) {
  return item / group->order->sub_group_size;
}

// The narrowest scope that holds both an access and one of this group's items.
static inline enum sync_scope order_distance(const struct group_order *group, uint32_t item,
                                             stamp access) {
  if (!order_owns(group, stamp_time(access)))
    return SCOPE_DEVICE;
  if (stamp_item(access) == item)
    return SCOPE_WORK_ITEM;
  return order_sub_group(group, stamp_item(access)) == order_sub_group(group, item)
             ? SCOPE_SUB_GROUP
             : SCOPE_WORK_GROUP;
}

bool order_precedes_closely(const struct group_order *group, uint32_t item, enum domain domain,
                            stamp access);

// Whether an access happens before what the item does next. In local memory that includes the
// accesses of earlier groups, so its shadow needs no clearing.
static inline bool order_precedes(const struct group_order *group, uint32_t item,
                                  enum domain domain, stamp access) {
  const uint64_t time = stamp_time(access);
  if (access == 0)
    return true;
  if (stamp_kind(access) != KIND_ASYNC_COPY &&
      (domain == DOMAIN_LOCAL || (time >= group->interval_start && time <= group->now))) {
    if (time < group->whole.barrier_time[domain] || stamp_item(access) == item)
      return true;
    if (!group->has_sub_group_state && !group->order->has_clocks)
      return false;
  }
  return order_precedes_closely(group, item, domain, access);
}

// Adds all that is ordered before the item, its own accesses so far included.
void order_publish(struct group_order *group, uint32_t item, enum domain domain,
                   struct clock **clock);

void knowledge_join(struct order *order, struct knowledge *knowledge,
                    const struct knowledge *other);
void knowledge_clear(struct order *order, struct knowledge *knowledge);

// The enum sync_memory that a barrier orders among the work-items of that scope.
unsigned barrier_memory_within(const struct sync_event *barrier, enum sync_scope scope);

// `count` items from `first_item` have all arrived.
void order_barrier(struct group_order *group, uint32_t first_item, uint32_t count,
                   const struct sync_event *barrier);

// A wait comes after every item of the group has arrived.
void order_arrive(struct group_order *group, uint32_t item, const struct sync_event *arrival);
void order_wait(struct group_order *group, uint32_t item, const struct sync_event *wait);

// An async copy's accesses have the time that this returns. They are ordered before the whole
// group once its event has been waited for, and by nothing else.
uint64_t order_begin_copy(struct group_order *group, uint64_t event);
void order_wait_for_copies(struct group_order *group, uint64_t event);
