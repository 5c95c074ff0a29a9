#include "base/vector.h"

#include <stdint.h>
#include <string.h>

void *vector_try_grow(struct arena *arena, void *items, size_t *capacity, size_t total,
                      size_t size) {
  const size_t doubled = *capacity ? *capacity * 2 : 4;
  const size_t larger = total > doubled ? total : doubled;
  size_t bytes;
  if (__builtin_mul_overflow(larger, size, &bytes))
    bytes = SIZE_MAX;
  void *block;
  memcpy(&block, items, sizeof block);
  block = arena_try_grow(arena, block, *capacity * size, bytes);
  if (!block)
    return NULL;
  memcpy(items, &block, sizeof block);
  *capacity = larger;
  return block;
}
