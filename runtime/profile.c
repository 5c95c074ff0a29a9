#include "runtime/profile_rows.h"

#include "base/map.h"
#include "base/vector.h"
#include "runtime/report.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct table {
  VECTOR(struct profile_row *) rows;
  struct bytes_map by_key;
};

struct profile {
  pthread_mutex_t lock;
  struct arena *arena; // made for the first row
  struct table lines, operations;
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
  profile->lines = profile->operations = (struct table){0};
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
  for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++) {
    sum->bytes_read[memory] += counts->bytes_read[memory];
    sum->bytes_written[memory] += counts->bytes_written[memory];
  }
}

static void add_row(struct profile *profile, struct table *table, struct profile_row row) {
  struct arena *arena = profile->arena;
  text_clear(&profile->key);
  text_format(&profile->key, "%" PRIu32 "\n%s\n%s", row.line, row.operation ? row.operation : "",
              row.owner);
  uint64_t *slot =
      bytes_map_slot(arena, &table->by_key, text_string(&profile->key), profile->key.size);
  if (!slot)
    return;
  if (*slot) {
    add_counts(&((struct profile_row *)(uintptr_t)*slot)->counts, &row.counts);
    return;
  }
  struct profile_row *copy = arena_copy(arena, &row, sizeof row);
  if (!copy)
    return;
  copy->owner = arena_string(arena, row.owner);
  copy->operation = arena_string(arena, row.operation ? row.operation : "");
  if (copy->owner && copy->operation && VECTOR_PUSH(arena, &table->rows, copy))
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
  }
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

static struct profile_row *const *sorted_rows(struct table *table, size_t *count) {
  *count = table->rows.count;
  if (*count > 0)
    qsort(table->rows.items, *count, sizeof(struct profile_row *), compare_rows);
  return table->rows.items;
}

struct profile_row *const *profile_lines(struct profile *profile, size_t *count) {
  return sorted_rows(&profile->lines, count);
}

struct profile_counts profile_total(const struct profile *profile) {
  return profile->total;
}

double profile_lane_use(const struct profile_counts *counts) {
  return counts->lane_slots ? (double)counts->instructions / (double)counts->lane_slots : 1;
}

struct short_number profile_short_number(uint64_t number) {
  struct short_number result;
  if (number < 10000) {
    (void)snprintf(result.text, sizeof result.text, "%" PRIu64, number);
    return result;
  }
  const char *prefix = "kMGTPE";
  double value = (double)number / 1000;
  for (; value >= 999.5; prefix++)
    value /= 1000;
  (void)snprintf(result.text, sizeof result.text, "%.*f%c", (value < 9.995) + (value < 99.95),
                 value, *prefix);
  return result;
}

static void write_counts(struct text *text, const struct profile_counts *counts, uint64_t total) {
  text_format(text, " %7s %5.1f%% %4.0f%%", profile_short_number(counts->instructions).text,
              total ? 100.0 * (double)counts->instructions / (double)total : 0,
              100 * profile_lane_use(counts));
  for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++) {
    const uint64_t bytes[] = {counts->bytes_read[memory], counts->bytes_written[memory]};
    for (size_t i = 0; i < COUNT_OF(bytes); i++)
      text_format(text, " %*s", i ? 5 : 6, bytes[i] ? profile_short_number(bytes[i]).text : "-");
  }
}

void profile_write_table(struct profile *profile, struct sources *sources, struct text *text) {
  size_t count;
  struct profile_row *const *rows = profile_lines(profile, &count);
  text_format(text, "%26s %12s %12s %12s\n", "", "global bytes", "local bytes", "private");
  text_format(text, "%5s %14s %5s", "line", "instructions", "lanes");
  for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++)
    text_format(text, " %6s %5s", "read", "write");
  text_append_string(text, "\n");
  for (size_t i = 0; i < count; i++) {
    const struct profile_row *row = rows[i];
    if (i == 0 || strcmp(row->owner, rows[i - 1]->owner) != 0) {
      report_printable(text, row->owner);
      text_append_string(text, "\n");
    }
    text_format(text, "%5" PRIu32, row->line);
    write_counts(text, &row->counts, profile->total.instructions);
    const char *line = row->line ? sources_line(sources, row->owner, row->line) : "(no line)";
    if (line) {
      text_append_string(text, "  ");
      report_printable(text, line + strspn(line, " \t"));
    }
    text_append_string(text, "\n");
  }
  text_append_string(text, "total");
  write_counts(text, &profile->total, profile->total.instructions);
  text_append_string(text, "\n");
}

void profile_write_instruction_counts(struct profile *profile, struct text *text) {
  size_t count;
  struct profile_row *const *rows = sorted_rows(&profile->operations, &count);
  for (size_t i = 0; i < count; i++) {
    const struct profile_row *row = rows[i];
    if (i == 0 || strcmp(row->owner, rows[i - 1]->owner) != 0) {
      text_append_string(text, "Instructions executed for kernel '");
      report_printable(text, row->owner);
      text_append_string(text, "':\n");
    }
    uint64_t bytes = 0;
    for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++)
      bytes += row->counts.bytes_read[memory] + row->counts.bytes_written[memory];
    text_format(text, "%16" PRIu64 " - %s", row->counts.instructions, row->operation);
    if (bytes > 0)
      text_format(text, " (%" PRIu64 " bytes)", bytes);
    const bool is_last = i + 1 == count || strcmp(row->owner, rows[i + 1]->owner) != 0;
    text_append_string(text, is_last ? "\n\n" : "\n");
  }
}

static json_t *bytes_json(const uint64_t bytes[PROFILE_MEMORY_COUNT]) {
  return json_pack("{sIsIsI}", "global", (json_int_t)bytes[PROFILE_GLOBAL], "local",
                   (json_int_t)bytes[PROFILE_LOCAL], "private", (json_int_t)bytes[PROFILE_PRIVATE]);
}

static json_t *table_json(struct table *table) {
  size_t count;
  struct profile_row *const *rows = sorted_rows(table, &count);
  json_t *array = json_array();
  for (size_t i = 0; i < count; i++) {
    const struct profile_row *row = rows[i];
    json_t *owner = report_json_string(row->owner);
    json_t *object = *row->operation
                         ? json_pack("{soss}", "kernel", owner, "operation", row->operation)
                         : json_pack("{sosI}", "file", owner, "line", (json_int_t)row->line);
    json_object_update_new(object, json_pack("{sIsfsoso}", "instructions",
                                             (json_int_t)row->counts.instructions, "lane_use",
                                             profile_lane_use(&row->counts), "bytes_read",
                                             bytes_json(row->counts.bytes_read), "bytes_written",
                                             bytes_json(row->counts.bytes_written)));
    json_array_append_new(array, object);
  }
  return array;
}

json_t *profile_json(struct profile *profile) {
  return json_pack("{soso}", "lines", table_json(&profile->lines), "operations",
                   table_json(&profile->operations));
}
