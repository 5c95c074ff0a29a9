#include "base/map.h"

#include "base/random.h"

#include <string.h>

struct bytes_entry {
  struct bytes_entry *same_hash;
  uint64_t value;
  size_t size;
  unsigned char key[];
};

static struct map_entry *probe(const struct map *map, uint64_t key) {
  const size_t mask = map->capacity - 1;
  size_t index = random_mix(key) & mask;
  while (map->entries[index].key && map->entries[index].key != key)
    index = (index + 1) & mask;
  return &map->entries[index];
}

static bool grow(struct arena *arena, struct map *map) {
  struct map larger = *map;
  larger.capacity = map->capacity ? map->capacity * 2 : 16;
  larger.entries = ARENA_TRY_ARRAY(arena, struct map_entry, larger.capacity);
  if (!larger.entries)
    return false;
  for (size_t index = 0; index < map->capacity; index++)
    if (map->entries[index].key)
      *probe(&larger, map->entries[index].key) = map->entries[index];
  *map = larger;
  return true;
}

uint64_t map_get(const struct map *map, uint64_t key) {
  if (!key)
    return map->value_of_zero;
  return map->capacity ? probe(map, key)->value : 0;
}

uint64_t *map_try_slot(struct arena *arena, struct map *map, uint64_t key) {
  if (!key)
    return &map->value_of_zero;
  if (map->count * 4 >= map->capacity * 3 && !grow(arena, map))
    return NULL;
  struct map_entry *entry = probe(map, key);
  map->count += !entry->key;
  entry->key = key;
  return &entry->value;
}

uint64_t *map_slot(struct arena *arena, struct map *map, uint64_t key) {
  return arena_require(arena, map_try_slot(arena, map, key));
}

static struct bytes_entry *find_bytes(uint64_t chain, const void *key, size_t size) {
  struct bytes_entry *entry = (struct bytes_entry *)(uintptr_t)chain;
  while (entry && (entry->size != size || (size && memcmp(entry->key, key, size) != 0)))
    entry = entry->same_hash;
  return entry;
}

uint64_t bytes_map_get(const struct bytes_map *map, const void *key, size_t size) {
  const struct bytes_entry *entry =
      find_bytes(map_get(&map->by_hash, hash_bytes(0, key, size)), key, size);
  return entry ? entry->value : 0;
}

uint64_t *bytes_map_try_slot(struct arena *arena, struct bytes_map *map, const void *key,
                             size_t size) {
  uint64_t *chain = map_try_slot(arena, &map->by_hash, hash_bytes(0, key, size));
  if (!chain)
    return NULL;
  struct bytes_entry *entry = find_bytes(*chain, key, size);
  if (entry)
    return &entry->value;
  entry = arena_try_allocate(arena, 1, sizeof *entry + size);
  if (!entry)
    return NULL;
  entry->same_hash = (struct bytes_entry *)(uintptr_t)*chain;
  entry->size = size;
  if (size)
    memcpy(entry->key, key, size);
  *chain = (uintptr_t)entry;
  return &entry->value;
}

uint64_t *bytes_map_slot(struct arena *arena, struct bytes_map *map, const void *key, size_t size) {
  return arena_require(arena, bytes_map_try_slot(arena, map, key, size));
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size) {
  const unsigned char *next = bytes;
  uint64_t hash = random_mix(seed + size + 1), word;
  for (; size >= sizeof word; next += sizeof word, size -= sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = random_mix(hash ^ word);
  }
  word = 0;
  if (size)
    memcpy(&word, next, size);
  return random_mix(hash ^ word);
}
