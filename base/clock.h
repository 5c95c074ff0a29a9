// Vector clocks with an entry for every work-item of a launch, which may have millions.
//
// A clock is an immutable radix tree, and NULL is all zeros. Clocks share subtrees, so passing one
// on costs nothing and a join visits only where two differ. Nodes are counted references into a
// pool, which owns them.
#pragma once

#include "base/arena.h"

#include <stdint.h>

#define CLOCK_TIME_LIMIT ((uint64_t)1 << 32)

struct clock;

struct clock_pool {
  struct arena *arena;
  struct clock *spare[2]; // leaves and branches
  // The last join, which neighbouring work-items tend to repeat. It holds a reference to each.
  struct clock *left, *right, *joined;
  unsigned height;
  bool failed; // memory ran out, and some clock is too low
};

struct clock_pool clock_pool_create(struct arena *arena, uint64_t key_count);

uint64_t clock_get(const struct clock_pool *pool, const struct clock *clock, uint64_t key);
void clock_raise(struct clock_pool *pool, struct clock **clock, uint64_t key, uint64_t time);
void clock_join(struct clock_pool *pool, struct clock **clock, struct clock *other);
void clock_clear(struct clock_pool *pool, struct clock **clock);
