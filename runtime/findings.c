#include "runtime/findings.h"

#include "base/map.h"
#include "base/vector.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// A finding and, in one block, the callers and strings that it points to.
struct finding_record {
  struct finding finding;
  void *block;
};

struct findings {
  pthread_mutex_t lock;
  struct arena *arena; // made for the first finding, so that a clean launch allocates nothing
  VECTOR(struct finding_record *) records;
  struct bytes_map by_key;
  struct text key;
  VECTOR(struct notice) notices;
  struct bytes_map known_notices;
  bool is_sorted, notices_are_sorted;
  atomic_bool has_lost_one;
  finding_listener *listener;
  void *listener_context;
};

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
      [FINDING_UNDEFINED_RESULT] = "undefined-result",
      [FINDING_NON_FINITE] = "non-finite",
      [FINDING_INVALID_ARGUMENT] = "invalid-argument",
      [FINDING_HOST_MISUSE] = "host-misuse",
      [FINDING_TRAP] = "trap",
  };
  return names[kind];
}

const char *notice_kind_name(enum notice_kind kind) {
  static const char *const names[] = {[NOTICE_ASSUMED] = "assumed",
                                      [NOTICE_NOT_CHECKED] = "not-checked",
                                      [NOTICE_LEFT_OVER] = "left-over",
                                      [NOTICE_CAPTURE] = "capture"};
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
    free((*record)->block);
  arena_destroy(findings->arena);
  findings->arena = NULL;
  memset(&findings->records, 0, sizeof findings->records);
  findings->by_key = (struct bytes_map){0};
  memset(&findings->notices, 0, sizeof findings->notices);
  findings->known_notices = (struct bytes_map){0};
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

void finding_write_key(struct text *key, const struct finding *finding) {
  text_clear(key);
  text_append(key, &finding->kind, sizeof finding->kind);
  append_with_end(key, finding->kernel);
  append_with_end(key, finding->object);
  for (size_t i = 0; i < finding->site_count; i++) {
    const struct place *place = &finding->sites[i].place;
    const uint32_t position[] = {place->line, place_position_in_line(place)};
    append_with_end(key, place->file);
    text_append(key, position, sizeof position);
  }
}

// Moves what a finding points to into one block. Without a block it only measures.
struct packer {
  char *block;
  size_t size;
};

static void *pack(struct packer *packer, const void *bytes, size_t size) {
  const size_t start = packer->size;
  packer->size += roundup(size, _Alignof(struct place));
  return packer->block ? memcpy(packer->block + start, bytes, size) : NULL;
}

static void pack_string(struct packer *packer, const char **string) {
  const char *copy = *string ? pack(packer, *string, strlen(*string) + 1) : NULL;
  if (copy)
    *string = copy;
}

static void pack_place(struct packer *packer, struct place *place) {
  pack_string(packer, &place->file);
  pack_string(packer, &place->function);
  if (!place->caller)
    return;
  struct place caller = *place->caller;
  pack_place(packer, &caller);
  const struct place *copy = pack(packer, &caller, sizeof caller);
  if (copy)
    place->caller = copy;
}

static void pack_finding(struct packer *packer, struct finding *finding) {
  pack_string(packer, &finding->kernel);
  pack_string(packer, &finding->object);
  pack_string(packer, &finding->advice);
  pack_string(packer, &finding->launch.arguments);
  pack_string(packer, &finding->launch.replay);
  for (size_t i = 0; i < finding->site_count; i++) {
    pack_string(packer, &finding->sites[i].message);
    pack_place(packer, &finding->sites[i].place);
  }
}

// Leaves the record as it was if memory runs out.
static void copy_finding(struct finding_record *record, const struct finding *finding) {
  struct finding copy = *finding;
  struct packer packer = {0};
  pack_finding(&packer, &copy);
  packer = (struct packer){malloc(packer.size + 1)};
  if (!packer.block)
    return;
  pack_finding(&packer, &copy);
  free(record->block);
  copy.count = record->finding.count;
  *record = (struct finding_record){copy, packer.block};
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

static struct finding_record *add_record(struct findings *findings, const struct finding *finding) {
  struct finding_record *record = ARENA_TRY_NEW(findings->arena, struct finding_record);
  if (!record ||
      !VECTOR_TRY_RESERVE(findings->arena, &findings->records, findings->records.count + 1))
    return NULL;
  copy_finding(record, finding);
  if (!record->block)
    return NULL;
  findings->records.items[findings->records.count++] = record;
  findings->is_sorted = false;
  return record;
}

// False when memory runs out.
static bool fold(struct findings *findings, const struct finding *finding) {
  if (!findings->arena)
    findings->arena = arena_create();
  finding_write_key(&findings->key, finding);
  if (!findings->arena || findings->key.failed)
    return false;
  uint64_t *slot = bytes_map_try_slot(findings->arena, &findings->by_key, findings->key.data,
                                      findings->key.size);
  if (!slot)
    return false;
  struct finding_record *record = (struct finding_record *)(uintptr_t)*slot;
  if (!record)
    record = add_record(findings, finding);
  else if (!record->finding.launch.dimensions && compare_work_items(finding, &record->finding) < 0)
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
  const size_t count = findings->records.count;
  if (!fold(findings, finding))
    findings->has_lost_one = true;
  const bool is_new = findings->records.count > count;
  pthread_mutex_unlock(&findings->lock);
  if (is_new)
    findings_announce(findings, finding);
}

void findings_announce(struct findings *findings, const struct finding *finding) {
  if (findings && findings->listener)
    findings->listener(findings->listener_context, finding);
}

void findings_listen(struct findings *findings, finding_listener *listener, void *context) {
  findings->listener = listener;
  findings->listener_context = context;
}

bool findings_lack_launch(struct findings *findings) {
  if (!findings)
    return false;
  bool one_lacks = false;
  pthread_mutex_lock(&findings->lock);
  VECTOR_FOR_EACH (record, &findings->records)
    one_lacks |= !(*record)->finding.launch.dimensions;
  pthread_mutex_unlock(&findings->lock);
  return one_lacks;
}

void findings_set_launch(struct findings *findings, const char *kernel,
                         const struct finding_launch *launch) {
  pthread_mutex_lock(&findings->lock);
  VECTOR_FOR_EACH (record, &findings->records) {
    struct finding finding = (*record)->finding;
    if (finding.launch.dimensions || strcmp(or_empty(finding.kernel), or_empty(kernel)) != 0)
      continue;
    finding.launch = *launch;
    copy_finding(*record, &finding);
  }
  pthread_mutex_unlock(&findings->lock);
}

static void forget_record(struct findings *findings, struct finding_record *record) {
  finding_write_key(&findings->key, &record->finding);
  // The key has been written and entered before, so neither step needs memory.
  *bytes_map_try_slot(findings->arena, &findings->by_key, findings->key.data, findings->key.size) =
      0;
  free(record->block);
}

size_t findings_remove(struct findings *findings,
                       bool (*is_unwanted)(const void *context, const struct finding *finding),
                       const void *context) {
  const size_t count = findings->records.count;
  findings->records.count = 0;
  for (size_t i = 0; i < count; i++) {
    struct finding_record *record = findings->records.items[i];
    if (is_unwanted(context, &record->finding))
      forget_record(findings, record);
    else
      findings->records.items[findings->records.count++] = record;
  }
  return count - findings->records.count;
}

bool findings_are_complete(const struct findings *findings) {
  return !findings || !findings->has_lost_one;
}

size_t findings_count(const struct findings *findings) {
  return findings->records.count;
}

static int compare_records(const void *left_record, const void *right_record) {
  const struct finding *left = &(*(struct finding_record *const *)left_record)->finding;
  const struct finding *right = &(*(struct finding_record *const *)right_record)->finding;
  int order = 0;
  for (size_t i = 0; order == 0 && i < left->site_count && i < right->site_count; i++)
    order = place_compare(&left->sites[i].place, &right->sites[i].place);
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
    qsort(findings->records.items, findings->records.count, sizeof(struct finding_record *),
          compare_records);
  findings->is_sorted = true;
  return &findings->records.items[index]->finding;
}

// False when memory runs out.
static bool keep_notice(struct findings *findings, enum notice_kind kind, const char *message) {
  if (!findings->arena)
    findings->arena = arena_create();
  struct arena *arena = findings->arena;
  uint64_t *kinds_kept =
      arena ? bytes_map_try_slot(arena, &findings->known_notices, message, strlen(message)) : NULL;
  if (!kinds_kept)
    return false;
  if (*kinds_kept & (1u << kind))
    return true;
  const struct notice notice = {kind, arena_try_string(arena, message)};
  if (!notice.message ||
      !VECTOR_TRY_RESERVE(arena, &findings->notices, findings->notices.count + 1))
    return false;
  findings->notices.items[findings->notices.count++] = notice;
  findings->notices_are_sorted = false;
  *kinds_kept |= 1u << kind;
  return true;
}

bool findings_add_notice(struct findings *findings, enum notice_kind kind, const char *format,
                         ...) {
  if (!findings)
    return false;
  char *message;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&message, format, arguments) < 0)
    message = NULL;
  va_end(arguments);

  pthread_mutex_lock(&findings->lock);
  const size_t before = findings->notices.count;
  if (!message || !keep_notice(findings, kind, message))
    findings->has_lost_one = true;
  const bool is_new = findings->notices.count > before;
  pthread_mutex_unlock(&findings->lock);
  free(message);
  return is_new;
}

size_t findings_notice_count(const struct findings *findings) {
  return findings->notices.count;
}

static int compare_notices(const void *left_notice, const void *right_notice) {
  const struct notice *left = left_notice, *right = right_notice;
  const int order = compare_numbers(left->kind, right->kind);
  return order ? order : strcmp(left->message, right->message);
}

const struct notice *findings_get_notice(struct findings *findings, size_t index) {
  if (!findings->notices_are_sorted)
    qsort(findings->notices.items, findings->notices.count, sizeof(struct notice), compare_notices);
  findings->notices_are_sorted = true;
  return &findings->notices.items[index];
}
