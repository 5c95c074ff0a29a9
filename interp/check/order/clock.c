#include "interp/check/order/clock.h"

#include <string.h>

enum { DIGIT_BITS = 3, FAN_OUT = 1 << DIGIT_BITS };

struct clock {
  size_t references;
  union entries {
    struct clock *children[FAN_OUT]; // above height 0; a spare node links through the first
    uint64_t times[FAN_OUT];
  } entries;
};

struct clock_pool clock_pool_create(struct arena *arena, uint64_t key_count) {
  struct clock_pool pool = {.arena = arena};
  for (uint64_t rest = key_count >> DIGIT_BITS; rest != 0; rest >>= DIGIT_BITS)
    pool.height++;
  return pool;
}

static unsigned digit(uint64_t key, unsigned height) {
  return key >> (height * DIGIT_BITS) & (FAN_OUT - 1);
}

// The node starts with no references, and takes one to each child.
static struct clock *make_node(struct clock_pool *pool, const union entries *entries,
                               unsigned height) {
  struct clock *node = pool->spare;
  if (node)
    pool->spare = node->entries.children[0];
  else
    node = ARENA_NEW(pool->arena, struct clock);
  if (!node) {
    pool->failed = true;
    return NULL;
  }
  *node = (struct clock){.entries = *entries};
  for (size_t i = 0; height > 0 && i < FAN_OUT; i++)
    if (entries->children[i])
      entries->children[i]->references++;
  return node;
}

static void let_go(struct clock_pool *pool, struct clock *node, unsigned height) {
  if (!node || --node->references > 0)
    return;
  for (size_t i = 0; height > 0 && i < FAN_OUT; i++)
    let_go(pool, node->entries.children[i], height - 1);
  node->entries.children[0] = pool->spare;
  pool->spare = node;
}

static void assign(struct clock_pool *pool, struct clock **link, struct clock *node,
                   unsigned height) {
  if (node)
    node->references++;
  let_go(pool, *link, height);
  *link = node;
}

uint64_t clock_get(const struct clock_pool *pool, const struct clock *clock, uint64_t key) {
  for (unsigned height = pool->height; clock && height > 0; height--)
    clock = clock->entries.children[digit(key, height)];
  return clock ? clock->entries.times[digit(key, 0)] : 0;
}

void clock_raise(struct clock_pool *pool, struct clock **clock, uint64_t key, uint64_t time) {
  static const union entries zeros;
  if (clock_get(pool, *clock, key) >= time)
    return;
  for (unsigned height = pool->height;; height--) {
    if (!*clock || (*clock)->references > 1)
      assign(pool, clock, make_node(pool, *clock ? &(*clock)->entries : &zeros, height), height);
    if (!*clock)
      return;
    if (height == 0)
      break;
    clock = &(*clock)->entries.children[digit(key, height)];
  }
  (*clock)->entries.times[digit(key, 0)] = time;
}

// Of two equal trees it gives the second, so that clocks which meet often come to share nodes.
static struct clock *merge(struct clock_pool *pool, struct clock *left, struct clock *right,
                           unsigned height) {
  if (!left || !right || left == right)
    return right ? right : left;
  const union entries *ours = &left->entries, *theirs = &right->entries;
  union entries merged;
  for (size_t i = 0; i < FAN_OUT; i++)
    if (height == 0)
      merged.times[i] = ours->times[i] > theirs->times[i] ? ours->times[i] : theirs->times[i];
    else
      merged.children[i] = merge(pool, ours->children[i], theirs->children[i], height - 1);
  if (memcmp(merged.times, theirs->times, sizeof merged.times) == 0)
    return right;
  if (memcmp(merged.times, ours->times, sizeof merged.times) == 0)
    return left;
  return make_node(pool, &merged, height);
}

void clock_join(struct clock_pool *pool, struct clock **clock, struct clock *other) {
  if (other)
    assign(pool, clock, merge(pool, *clock, other, pool->height), pool->height);
}

void clock_clear(struct clock_pool *pool, struct clock **clock) {
  assign(pool, clock, NULL, pool->height);
}
