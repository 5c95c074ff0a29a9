// Keeping just enough of a cell's reads and atomics to judge any later access.
#pragma once

#include "interp/check/race/races.h"

static inline bool race_follows(const struct race_access *access, stamp earlier) {
  return order_precedes(access->worker->group, access->item, access->object->domain, earlier);
}

// Where only barriers order work-items, two accesses stand for any number: whatever comes after
// two that are far apart has passed a barrier that also holds all those closer together. So a new
// access takes the place of one that it follows, or else of the closer one.
// False if two are not enough.
static inline bool others_add_to_pair(const struct race_access *access, stamp *first,
                                      stamp *second) {
  const struct group_order *group = access->worker->group;
  const struct order *order = group->order;
  if (race_follows(access, *first)) {
    *first = access->stamp;
    return true;
  }
  bool replaces_second = true;
  if (order->has_clocks || stamp_manner(access->stamp) == MANNER_ASYNC_COPY) {
    if (!(*second & STAMP_WITNESS) && !race_follows(access, *second))
      return false;
  } else if (access->object->domain != DOMAIN_LOCAL ||
             (order->usage.scopes >> SCOPE_SUB_GROUP & 1)) {
    replaces_second =
        (*second & STAMP_WITNESS) || race_follows(access, *second) ||
        order_distance(group, access->item, *second) <= order_distance(group, access->item, *first);
  }
  *(replaces_second ? second : first) = access->stamp;
  return true;
}

// Makes a crowd of them first, if they are not one yet. False when memory runs out.
bool others_add_to_crowd(const struct race_access *access, struct others *others);
