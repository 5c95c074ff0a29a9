// Hash maps in an arena, which owns their storage. All zeros is an empty map. An absent key reads
// as 0, so store an index plus one. Pointers go in as (uintptr_t).
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct map_entry {
  uint64_t key, value;
};

// From integers or pointers. An entry whose key is 0 is unused; key 0 itself is kept apart.
struct map {
  struct map_entry *entries;
  size_t count, capacity;
  uint64_t value_of_zero;
};

uint64_t map_get(const struct map *map, uint64_t key);

// Where the key's value is kept, valid until the next insertion.
uint64_t *map_slot(struct arena *arena, struct map *map, uint64_t key);
uint64_t *map_try_slot(struct arena *arena, struct map *map, uint64_t key);

// From runs of bytes, such as strings. Keys are copied.
struct bytes_map {
  struct map by_hash;
};

uint64_t bytes_map_get(const struct bytes_map *map, const void *key, size_t size);

// Where the key's value is kept, valid as long as the arena.
uint64_t *bytes_map_slot(struct arena *arena, struct bytes_map *map, const void *key, size_t size);
uint64_t *bytes_map_try_slot(struct arena *arena, struct bytes_map *map, const void *key,
                             size_t size);

// Not cryptographic. Pass one hash as the next seed to hash several pieces.
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);
