#include "runtime/profile.h"

#include "base/map.h"
#include "base/vector.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct profile_table {
  VECTOR(struct profile_row *) rows;
  struct bytes_map by_key;
};

struct profile {
  pthread_mutex_t lock;
  struct arena *arena; // made for the first row
  struct profile_table lines, operations, kernels;
  struct profile_counts total;
  struct text key;
};

struct profile *profile_create(void) {
  struct profile *profile = calloc(1, sizeof *profile);
  if (profile)
    pthread_mutex_init(&profile->lock, NULL);
  return profile;
}

void profile_clear(struct profile *profile) {
  arena_destroy(profile->arena);
  profile->arena = NULL;
  profile->lines = profile->operations = profile->kernels = (struct profile_table){0};
  profile->total = (struct profile_counts){0};
}

void profile_destroy(struct profile *profile) {
  if (!profile)
    return;
  profile_clear(profile);
  text_free(&profile->key);
  pthread_mutex_destroy(&profile->lock);
  free(profile);
}

static void add_counts(struct profile_counts *sum, const struct profile_counts *counts) {
  sum->instructions += counts->instructions;
  sum->lane_slots += counts->lane_slots;
  sum->sectors.made += counts->sectors.made;
  sum->sectors.fewest += counts->sectors.fewest;
  sum->bank_passes.made += counts->bank_passes.made;
  sum->bank_passes.fewest += counts->bank_passes.fewest;
  sum->launches += counts->launches;
  for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++) {
    sum->bytes_read[memory] += counts->bytes_read[memory];
    sum->bytes_written[memory] += counts->bytes_written[memory];
  }
}

static void add_row(struct profile *profile, struct profile_table *table, struct profile_row row) {
  struct arena *arena = profile->arena;
  text_clear(&profile->key);
  text_format(&profile->key, "%" PRIu32 "\n%s\n%s", row.line, row.operation ? row.operation : "",
              row.owner);
  uint64_t *slot =
      bytes_map_try_slot(arena, &table->by_key, text_string(&profile->key), profile->key.size);
  if (!slot)
    return;
  if (*slot) {
    add_counts(&((struct profile_row *)(uintptr_t)*slot)->counts, &row.counts);
    return;
  }
  struct profile_row *copy = arena_try_copy(arena, &row, sizeof row);
  if (!copy)
    return;
  copy->owner = arena_try_string(arena, row.owner);
  copy->operation = arena_try_string(arena, row.operation ? row.operation : "");
  if (copy->owner && copy->operation && VECTOR_TRY_PUSH(arena, &table->rows, copy))
    *slot = (uintptr_t)copy;
}

void profile_add(struct profile *profile, const char *kernel, const struct place *place,
                 const char *operation, const struct profile_counts *counts) {
  pthread_mutex_lock(&profile->lock);
  if (!profile->arena)
    profile->arena = arena_create();
  if (profile->arena) {
    add_counts(&profile->total, counts);
    add_row(profile, &profile->lines,
            (struct profile_row){.owner = place->file, .line = place->line, .counts = *counts});
    add_row(profile, &profile->operations,
            (struct profile_row){.owner = kernel, .operation = operation, .counts = *counts});
    add_row(profile, &profile->kernels, (struct profile_row){.owner = kernel, .counts = *counts});
  }
  pthread_mutex_unlock(&profile->lock);
}

void profile_add_launch(struct profile *profile, const char *kernel) {
  pthread_mutex_lock(&profile->lock);
  if (!profile->arena)
    profile->arena = arena_create();
  if (profile->arena)
    add_row(profile, &profile->kernels,
            (struct profile_row){.owner = kernel, .counts.launches = 1});
  pthread_mutex_unlock(&profile->lock);
}

// Lines in order, and operations from the most frequent.
static int compare_rows(const void *left_row, const void *right_row) {
  const struct profile_row *left = *(struct profile_row *const *)left_row;
  const struct profile_row *right = *(struct profile_row *const *)right_row;
  const int order = strcmp(left->owner, right->owner);
  if (order != 0)
    return order;
  if (left->line != right->line)
    return left->line < right->line ? -1 : 1;
  if (left->counts.instructions != right->counts.instructions)
    return left->counts.instructions > right->counts.instructions ? -1 : 1;
  return strcmp(left->operation, right->operation);
}

static int compare_kernels(const void *left_row, const void *right_row) {
  const struct profile_row *left = *(struct profile_row *const *)left_row;
  const struct profile_row *right = *(struct profile_row *const *)right_row;
  if (left->counts.instructions != right->counts.instructions)
    return left->counts.instructions > right->counts.instructions ? -1 : 1;
  return strcmp(left->owner, right->owner);
}

static struct profile_row *const *sorted_rows(struct profile_table *table,
                                              int (*compare)(const void *, const void *),
                                              size_t *count) {
  *count = table->rows.count;
  if (*count > 0)
    qsort(table->rows.items, *count, sizeof(struct profile_row *), compare);
  return table->rows.items;
}

struct profile_row *const *profile_lines(struct profile *profile, size_t *count) {
  return sorted_rows(&profile->lines, compare_rows, count);
}

struct profile_row *const *profile_operations(struct profile *profile, size_t *count) {
  return sorted_rows(&profile->operations, compare_rows, count);
}

struct profile_row *const *profile_kernels(struct profile *profile, size_t *count) {
  return sorted_rows(&profile->kernels, compare_kernels, count);
}

struct profile_counts profile_total(const struct profile *profile) {
  return profile->total;
}

double profile_lane_use(const struct profile_counts *counts) {
  return counts->lane_slots ? (double)counts->instructions / (double)counts->lane_slots : 1;
}
