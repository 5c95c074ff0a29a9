// A stamp says who made an access, when, where and how. Zero is no access.
//
//    63           30 29      20 19       5 4     2    1       0
//   +---------------+----------+----------+-------+-------+---------+
//   |     time      |   item   |   site   | kind  | write | witness |
//   +---------------+----------+----------+-------+-------+---------+
//
// Each time belongs to one work-group (see order.h), and `item` is the local linear id in it. Only
// the race detector gives `site` and `witness` a meaning.
#pragma once

#include "runtime/launch.h"

typedef uint64_t stamp;

// An atomic's kind is KIND_ATOMIC plus its enum sync_scope, at most SCOPE_DEVICE. The last two
// are for an atomic whose module leaves it in doubt which of those two scopes is meant.
enum access_kind {
  KIND_PLAIN,
  KIND_ASYNC_COPY,
  KIND_ATOMIC,
  KIND_ASSUMED_WORK_GROUP = KIND_ATOMIC + SCOPE_DEVICE + 1,
  KIND_ASSUMED_DEVICE,
};

enum {
  STAMP_WITNESS = 1,
  STAMP_WRITE = 2,
  STAMP_KIND_SHIFT = 2,
  STAMP_SITE_SHIFT = 5,
  STAMP_ITEM_SHIFT = 20,
  STAMP_TIME_SHIFT = 30,
  STAMP_CLASS_MASK = (1 << STAMP_SITE_SHIFT) - STAMP_WRITE, // the kind, and whether it writes
  STAMP_SITE_LIMIT = 1 << (STAMP_ITEM_SHIFT - STAMP_SITE_SHIFT),
  STAMP_ITEM_LIMIT = 1 << (STAMP_TIME_SHIFT - STAMP_ITEM_SHIFT),
};

#define STAMP_TIME_LIMIT ((uint64_t)1 << (64 - STAMP_TIME_SHIFT))

_Static_assert((int)LAUNCH_MAX_GROUP_SIZE <= (int)STAMP_ITEM_LIMIT, "a stamp holds any local id");

static inline stamp stamp_make(uint64_t time, uint32_t item, uint32_t site, unsigned kind,
                               bool writes) {
  return time << STAMP_TIME_SHIFT | (stamp)item << STAMP_ITEM_SHIFT | site << STAMP_SITE_SHIFT |
         kind << STAMP_KIND_SHIFT | (writes ? STAMP_WRITE : 0);
}

static inline uint64_t stamp_time(stamp access) {
  return access >> STAMP_TIME_SHIFT;
}

static inline uint32_t stamp_item(stamp access) {
  return access >> STAMP_ITEM_SHIFT & (STAMP_ITEM_LIMIT - 1);
}

static inline uint32_t stamp_site(stamp access) {
  return access >> STAMP_SITE_SHIFT & (STAMP_SITE_LIMIT - 1);
}

static inline unsigned stamp_class(stamp access) {
  return access & STAMP_CLASS_MASK;
}

static inline unsigned stamp_kind(stamp access) {
  return stamp_class(access) >> STAMP_KIND_SHIFT;
}

static inline bool stamp_is_atomic(stamp access) {
  return stamp_kind(access) >= KIND_ATOMIC;
}

static inline bool stamp_scope_is_assumed(stamp access) {
  return stamp_kind(access) >= KIND_ASSUMED_WORK_GROUP;
}

static inline enum sync_scope stamp_scope(stamp atomic) {
  switch (stamp_kind(atomic)) {
  case KIND_ASSUMED_WORK_GROUP: return SCOPE_WORK_GROUP;
  case KIND_ASSUMED_DEVICE: return SCOPE_DEVICE;
  default: return stamp_kind(atomic) - KIND_ATOMIC;
  }
}
