// Keeping just enough of a cell's reads and atomics to judge any later access.
#pragma once

#include "interp/instruments/race/races.h"

static inline bool race_follows(const struct race_access *access, stamp earlier) {
  return order_precedes(access->worker->group, access->item, access->object->domain, earlier);
}

// Whether all that races with the earlier access, of the same class, would also race with this one.
// An atomic of narrow scope races with no atomic near it, so there the two must be as near.
static inline bool race_replaces(const struct race_access *access, stamp earlier) {
  const struct group_order *group = access->worker->group;
  if (!race_follows(access, earlier))
    return false;
  if (!earlier || !stamp_is_atomic(access->stamp) || !group->order->has_clocks)
    return true;
  const struct sync_usage *usage = &group->order->usage;
  if (access->object->domain == DOMAIN_LOCAL && !order_owns(group, stamp_time(earlier)))
    return true;
  const enum sync_scope nearness = usage->has_sub_group_atomics           ? SCOPE_SUB_GROUP
                                   : usage->has_global_work_group_atomics ? SCOPE_WORK_GROUP
                                                                          : SCOPE_DEVICE;
  return nearness == SCOPE_DEVICE || order_distance(group, access->item, earlier) <= nearness;
}

// Where only barriers order work-items, two accesses stand for any number: whatever comes after
// two that are far apart has passed a barrier that also holds all those closer together. So a new
// access takes the place of one that it follows, or else of the closer one.
// False if two are not enough.
static inline bool others_add_to_pair(const struct race_access *access, stamp *first,
                                      stamp *second) {
  const struct group_order *group = access->worker->group;
  const struct order *order = group->order;
  if (race_replaces(access, *first)) {
    *first = access->stamp;
    return true;
  }
  bool replaces_second = true;
  if (order->has_clocks || stamp_kind(access->stamp) == KIND_ASYNC_COPY) {
    if (!(*second & STAMP_WITNESS) && !race_replaces(access, *second))
      return false;
  } else if (access->object->domain != DOMAIN_LOCAL ||
             (order->usage.scopes >> SCOPE_SUB_GROUP & 1)) {
    replaces_second =
        (*second & STAMP_WITNESS) || race_follows(access, *second) ||
        order_distance(group, access->item, *second) <= order_distance(group, access->item, *first);
  }
  if (replaces_second)
    *second = access->stamp;
  else
    *first = access->stamp;
  return true;
}

// Moves the pair into lists first, if there are none yet. False when memory runs out.
bool others_add_to_lists(const struct race_access *access, struct others *others);
