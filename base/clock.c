#include "base/clock.h"

#include <string.h>

// Neighbouring work-items change together, so leaves are wide, and their join is a vector loop.
enum { LEAF_BITS = 6, LEAF_SIZE = 1 << LEAF_BITS, DIGIT_BITS = 3, FAN_OUT = 1 << DIGIT_BITS };

// The start of a leaf, at height 0, or of a branch.
struct clock {
  union {
    size_t references;
    struct clock *next_spare;
  };
};

struct leaf {
  struct clock node;
  uint32_t times[LEAF_SIZE];
};

struct branch {
  struct clock node;
  struct clock *children[FAN_OUT];
};

static uint32_t *times_of(const struct clock *leaf) {
  return ((struct leaf *)leaf)->times;
}

static struct clock **children_of(const struct clock *branch) {
  return ((struct branch *)branch)->children;
}

struct clock_pool clock_pool_create(struct arena *arena, uint64_t key_count) {
  struct clock_pool pool = {.arena = arena};
  for (uint64_t rest = key_count >> LEAF_BITS; rest != 0; rest >>= DIGIT_BITS)
    pool.height++;
  return pool;
}

static struct clock **child_for(const struct clock *branch, uint64_t key, unsigned height) {
  return &children_of(branch)[(key >> (LEAF_BITS + (height - 1) * DIGIT_BITS)) % FAN_OUT];
}

// A node with no references yet, whose entries are `entries` or else zeros.
static struct clock *make_node(struct clock_pool *pool, const void *entries, unsigned height) {
  const size_t size = height > 0 ? sizeof(struct branch) : sizeof(struct leaf);
  struct clock **spare = &pool->spare[height > 0], *node = *spare;
  if (node)
    *spare = node->next_spare;
  else
    node = arena_try_allocate(pool->arena, 1, size);
  if (!node) {
    pool->failed = true;
    return NULL;
  }
  node->references = 0;
  if (entries)
    memcpy(node + 1, entries, size - sizeof *node);
  else
    memset(node + 1, 0, size - sizeof *node);
  for (size_t i = 0; height > 0 && i < FAN_OUT; i++)
    if (children_of(node)[i])
      children_of(node)[i]->references++;
  return node;
}

static void free_node(struct clock_pool *pool, struct clock *node, unsigned height) {
  for (size_t i = 0; height > 0 && i < FAN_OUT; i++) {
    struct clock *child = children_of(node)[i];
    if (child && --child->references == 0)
      free_node(pool, child, height - 1);
  }
  node->next_spare = pool->spare[height > 0];
  pool->spare[height > 0] = node;
}

static void assign(struct clock_pool *pool, struct clock **link, struct clock *node,
                   unsigned height) {
  if (node)
    node->references++;
  if (*link && --(*link)->references == 0)
    free_node(pool, *link, height);
  *link = node;
}

uint64_t clock_get(const struct clock_pool *pool, const struct clock *clock, uint64_t key) {
  for (unsigned height = pool->height; clock && height > 0; height--)
    clock = *child_for(clock, key, height);
  return clock ? times_of(clock)[key % LEAF_SIZE] : 0;
}

void clock_raise(struct clock_pool *pool, struct clock **clock, uint64_t key, uint64_t time) {
  if (clock_get(pool, *clock, key) >= time)
    return;
  for (unsigned height = pool->height;; height--) {
    if (!*clock || (*clock)->references > 1)
      assign(pool, clock, make_node(pool, *clock ? *clock + 1 : NULL, height), height);
    if (!*clock)
      return;
    if (height == 0)
      break;
    clock = child_for(*clock, key, height);
  }
  times_of(*clock)[key % LEAF_SIZE] = (uint32_t)time;
}

// Of two equal trees the same one is always chosen, so that all clocks come to share it.
static struct clock *choose(struct clock *left, struct clock *right, bool is_left, bool is_right) {
  return is_left && (!is_right || (uintptr_t)left < (uintptr_t)right) ? left : right;
}

static struct clock *merge_leaves(struct clock_pool *pool, struct clock *left,
                                  struct clock *right) {
  const uint32_t *ours = times_of(left), *theirs = times_of(right);
  uint32_t merged[LEAF_SIZE], above_left = 0, above_right = 0;
  for (size_t i = 0; i < LEAF_SIZE; i++) {
    merged[i] = ours[i] > theirs[i] ? ours[i] : theirs[i];
    above_left |= merged[i] ^ ours[i];
    above_right |= merged[i] ^ theirs[i];
  }
  return above_left && above_right ? make_node(pool, merged, 0)
                                   : choose(left, right, !above_left, !above_right);
}

static struct clock *merge(struct clock_pool *pool, struct clock *left, struct clock *right,
                           unsigned height) {
  if (!left || !right)
    return left ? left : right;
  if (height == 0)
    return merge_leaves(pool, left, right);
  struct clock *merged[FAN_OUT];
  bool is_left = true, is_right = true;
  for (size_t i = 0; i < FAN_OUT; i++) {
    struct clock *ours = children_of(left)[i], *theirs = children_of(right)[i];
    merged[i] = ours == theirs ? ours : merge(pool, ours, theirs, height - 1);
    is_left &= merged[i] == ours;
    is_right &= merged[i] == theirs;
  }
  return is_left || is_right ? choose(left, right, is_left, is_right)
                             : make_node(pool, merged, height);
}

void clock_join(struct clock_pool *pool, struct clock **clock, struct clock *other) {
  if (!other || other == *clock)
    return;
  if (*clock && (*clock != pool->left || other != pool->right)) {
    assign(pool, &pool->left, *clock, pool->height);
    assign(pool, &pool->right, other, pool->height);
    assign(pool, &pool->joined, merge(pool, *clock, other, pool->height), pool->height);
  }
  assign(pool, clock, *clock ? pool->joined : other, pool->height);
}

void clock_clear(struct clock_pool *pool, struct clock **clock) {
  assign(pool, clock, NULL, pool->height);
}
