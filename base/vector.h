// A growable array in an arena, which owns the items. All zeros is an empty vector.
// Growing moves the items. The macros evaluate `vector` more than once.
#pragma once

#include "base/arena.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define VECTOR(type)                                                                               \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

// Makes room for `total` items in all. See base/arena.h for what TRY means.
#define VECTOR_RESERVE(arena, vector, total)                                                       \
  vector_reserve(arena, (void *)&(vector)->items, &(vector)->capacity, total,                      \
                 sizeof *(vector)->items)
#define VECTOR_TRY_RESERVE(arena, vector, total)                                                   \
  vector_try_reserve(arena, (void *)&(vector)->items, &(vector)->capacity, total,                  \
                     sizeof *(vector)->items)

// The item is evaluated first, so it may come from this vector or from a call that adds to it.
#define VECTOR_PUSH(arena, vector, ...)                                                            \
  __extension__({                                                                                  \
    __typeof__(*(vector)->items) pushed_ = __VA_ARGS__;                                            \
    VECTOR_RESERVE(arena, vector, (vector)->count + 1);                                            \
    (vector)->items[(vector)->count++] = pushed_;                                                  \
    (void)0;                                                                                       \
  })

// NOLINTBEGIN(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions): it is tested
#define VECTOR_TRY_PUSH(arena, vector, ...)                                                        \
  __extension__({                                                                                  \
    __typeof__(*(vector)->items) pushed_ = __VA_ARGS__;                                            \
    const bool has_room_ = VECTOR_TRY_RESERVE(arena, vector, (vector)->count + 1);                 \
    if (has_room_)                                                                                 \
      (vector)->items[(vector)->count++] = pushed_;                                                \
    has_room_;                                                                                     \
  })
// NOLINTEND(bugprone-assignment-in-if-condition,bugprone-inc-dec-in-conditions)

// `item` points at each item in turn. The body must not add to the vector.
#define VECTOR_FOR_EACH(item, vector)                                                              \
  for (__typeof__(*(vector)->items) *item = (vector)->items;                                       \
       item && item < (vector)->items + (vector)->count; item++)

// `items` is the address of the vector's pointer. Returns that pointer's new value, or NULL.
void *vector_try_grow(struct arena *arena, void *items, size_t *capacity, size_t total,
                      size_t size);

static inline void vector_reserve(struct arena *arena, void *items, size_t *capacity, size_t total,
                                  size_t size) {
  if (total > *capacity)
    arena_require(arena, vector_try_grow(arena, items, capacity, total, size));
}

static inline bool vector_try_reserve(struct arena *arena, void *items, size_t *capacity,
                                      size_t total, size_t size) {
  return total <= *capacity || vector_try_grow(arena, items, capacity, total, size);
}
