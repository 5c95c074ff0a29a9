#include "runtime/findings.h"

#include "base/map.h"
#include "base/vector.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// A finding and, in one block, the strings that it points to.
struct record {
  struct finding finding;
  char *strings;
};

struct findings {
  pthread_mutex_t lock;
  struct arena *arena; // made for the first finding, so that a clean launch allocates nothing
  VECTOR(struct record *) records;
  struct bytes_map by_key;
  struct text key;
  bool is_sorted;
  atomic_bool has_lost_one;
};

enum { STRINGS_IN_A_FINDING = 3 + 3 * FINDING_MAX_SITES };

const char *finding_kind_name(enum finding_kind kind) {
  static const char *const names[FINDING_KIND_COUNT] = {
      [FINDING_OUT_OF_BOUNDS] = "out-of-bounds",
      [FINDING_MISALIGNED] = "misaligned",
      [FINDING_INVALID_ACCESS] = "invalid-access",
      [FINDING_BARRIER_DIVERGENCE] = "barrier-divergence",
      [FINDING_PIPE_MISUSE] = "pipe-misuse",
      [FINDING_NON_TERMINATION] = "non-termination",
      [FINDING_DATA_RACE] = "data-race",
      [FINDING_UNINITIALIZED] = "uninitialized",
  };
  return names[kind];
}

struct findings *findings_create(void) {
  struct findings *findings = calloc(1, sizeof *findings);
  if (findings)
    pthread_mutex_init(&findings->lock, NULL);
  return findings;
}

void findings_clear(struct findings *findings) {
  VECTOR_FOR_EACH (record, &findings->records)
    free((*record)->strings);
  arena_destroy(findings->arena);
  findings->arena = NULL;
  memset(&findings->records, 0, sizeof findings->records);
  findings->by_key = (struct bytes_map){0};
  text_free(&findings->key);
  findings->has_lost_one = false;
}

void findings_destroy(struct findings *findings) {
  if (!findings)
    return;
  findings_clear(findings);
  pthread_mutex_destroy(&findings->lock);
  free(findings);
}

static const char *or_empty(const char *string) {
  return string ? string : "";
}

static void append_with_end(struct text *text, const char *string) {
  text_append(text, or_empty(string), strlen(or_empty(string)) + 1);
}

// A line can become many instructions, and those are one place.
static uint32_t position_in_line(const struct place *place) {
  return place->line ? place->column : place->instruction;
}

static void write_key(struct text *key, const struct finding *finding) {
  text_clear(key);
  text_append(key, &finding->kind, sizeof finding->kind);
  append_with_end(key, finding->kernel);
  append_with_end(key, finding->object);
  for (size_t i = 0; i < finding->site_count; i++) {
    const struct place *place = &finding->sites[i].place;
    const uint32_t position[] = {place->line, position_in_line(place)};
    append_with_end(key, place->file);
    text_append(key, position, sizeof position);
  }
}

// Leaves the record as it was if memory runs out.
static void copy_finding(struct record *record, const struct finding *finding) {
  struct finding copy = *finding;
  const char **strings[STRINGS_IN_A_FINDING] = {&copy.kernel, &copy.object, &copy.advice};
  size_t count = 3, size = 1;
  for (size_t i = 0; i < copy.site_count; i++) {
    strings[count++] = &copy.sites[i].message;
    strings[count++] = &copy.sites[i].place.file;
    strings[count++] = &copy.sites[i].place.function;
  }
  for (size_t i = 0; i < count; i++)
    size += strlen(or_empty(*strings[i])) + 1;
  char *block = malloc(size), *next = block;
  if (!block)
    return;
  for (size_t i = 0; i < count; i++) {
    const char *original = *strings[i];
    if (original) {
      *strings[i] = next;
      next = stpcpy(next, original) + 1;
    }
  }
  free(record->strings);
  copy.count = record->finding.count;
  *record = (struct record){copy, block};
}

static int compare_numbers(uint64_t left, uint64_t right) {
  return (left > right) - (left < right);
}

static int compare_work_items(const struct finding *left, const struct finding *right) {
  int order = 0;
  for (size_t i = 0; i < left->site_count; i++)
    for (int d = 2; d >= 0 && order == 0; d--)
      order = compare_numbers(left->sites[i].global_id[d], right->sites[i].global_id[d]);
  return order;
}

static struct record *add_record(struct findings *findings, const struct finding *finding) {
  struct record *record = ARENA_NEW(findings->arena, struct record);
  if (!record || !VECTOR_RESERVE(findings->arena, &findings->records, findings->records.count + 1))
    return NULL;
  copy_finding(record, finding);
  if (!record->strings)
    return NULL;
  findings->records.items[findings->records.count++] = record;
  findings->is_sorted = false;
  return record;
}

// False when memory runs out.
static bool fold(struct findings *findings, const struct finding *finding) {
  if (!findings->arena)
    findings->arena = arena_create();
  write_key(&findings->key, finding);
  if (!findings->arena || findings->key.failed)
    return false;
  uint64_t *slot =
      bytes_map_slot(findings->arena, &findings->by_key, findings->key.data, findings->key.size);
  if (!slot)
    return false;
  struct record *record = (struct record *)(uintptr_t)*slot;
  if (!record)
    record = add_record(findings, finding);
  else if (compare_work_items(finding, &record->finding) < 0)
    copy_finding(record, finding);
  if (!record)
    return false;
  record->finding.count += finding->count ? finding->count : 1;
  *slot = (uintptr_t)record;
  return true;
}

void findings_add(struct findings *findings, const struct finding *finding) {
  if (!findings)
    return;
  pthread_mutex_lock(&findings->lock);
  if (!fold(findings, finding))
    findings->has_lost_one = true;
  pthread_mutex_unlock(&findings->lock);
}

bool findings_are_complete(const struct findings *findings) {
  return !findings || !findings->has_lost_one;
}

size_t findings_count(const struct findings *findings) {
  return findings->records.count;
}

static int compare_places(const struct place *left, const struct place *right) {
  int order = strcmp(or_empty(left->file), or_empty(right->file));
  if (order == 0)
    order = compare_numbers(left->line, right->line);
  return order ? order : compare_numbers(position_in_line(left), position_in_line(right));
}

static int compare_records(const void *left_record, const void *right_record) {
  const struct finding *left = &(*(struct record *const *)left_record)->finding;
  const struct finding *right = &(*(struct record *const *)right_record)->finding;
  int order = 0;
  for (size_t i = 0; order == 0 && i < left->site_count && i < right->site_count; i++)
    order = compare_places(&left->sites[i].place, &right->sites[i].place);
  if (order == 0)
    order = compare_numbers(left->site_count, right->site_count);
  if (order == 0)
    order = compare_numbers(left->kind, right->kind);
  if (order == 0)
    order = strcmp(or_empty(left->kernel), or_empty(right->kernel));
  return order ? order : strcmp(or_empty(left->object), or_empty(right->object));
}

const struct finding *findings_get(struct findings *findings, size_t index) {
  if (!findings->is_sorted)
    qsort(findings->records.items, findings->records.count, sizeof(struct record *),
          compare_records);
  findings->is_sorted = true;
  return &findings->records.items[index]->finding;
}
