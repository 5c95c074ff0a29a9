// Gives each of the original's accesses a window of legal positions, and looks for it there.
#include "oracle/diff/reordering.h"

#include <stdlib.h>

// The positions in the translation that an access may have, and the events that bound them.
struct window {
  size_t first, last;
  const struct sync_event *acquire, *release;
};

// The reads or the writes of one word, in order.
struct slice {
  const struct word_access *start, *end;
};

// LLVM's fence names no memory, and orders all of it.
static bool orders(const struct match *match, enum sync_order order, enum sync_memory memory) {
  const struct sync_event *event = match->event;
  return match->order & order && event->memory_scope > SCOPE_WORK_ITEM &&
         (event->memory & memory || (event->kind == SYNC_FENCE && !event->memory));
}

// One for each position in the original. Both of their ends grow with the position.
static void fill_windows(struct window *windows, const struct match *matches, size_t count,
                         enum sync_memory memory) {
  windows[0] = windows[count] = (struct window){.last = SIZE_MAX};
  for (size_t i = 0; i < count; i++) {
    const bool acquires = orders(&matches[i], ORDER_ACQUIRE, memory);
    windows[i + 1].first = acquires ? matches[i].earliest + 1 : windows[i].first;
    windows[i + 1].acquire = acquires ? matches[i].event : windows[i].acquire;
  }
  for (size_t i = count; i-- > 0;) {
    const bool releases = orders(&matches[i], ORDER_RELEASE, memory);
    windows[i].last = releases ? matches[i].latest : windows[i + 1].last;
    windows[i].release = releases ? matches[i].event : windows[i + 1].release;
  }
}

static int compare_numbers(uint64_t a, uint64_t b) {
  return (a > b) - (a < b);
}

static int compare_words(const struct word_access *a, const struct word_access *b) {
  if (a->object != b->object)
    return compare_numbers(a->object, b->object);
  return a->word != b->word ? compare_numbers(a->word, b->word) : a->writes - b->writes;
}

static int compare_accesses(const void *first, const void *second) {
  const struct word_access *a = first, *b = second;
  const int order = compare_words(a, b);
  return order ? order : compare_numbers(a->position, b->position);
}

static struct slice sorted(struct word_accesses *accesses) {
  qsort(accesses->list.items, accesses->list.count, sizeof(struct word_access), compare_accesses);
  return (struct slice){accesses->list.items, accesses->list.items + accesses->list.count};
}

// Takes from `rest` all up to and including those of the model's word, and returns the latter.
static struct slice take_word(struct slice *rest, const struct word_access *model) {
  while (rest->start < rest->end && compare_words(rest->start, model) < 0)
    rest->start++;
  const struct word_access *start = rest->start;
  while (rest->start < rest->end && compare_words(rest->start, model) == 0)
    rest->start++;
  return (struct slice){start, rest->start};
}

// An access of the original whose window holds none of the translation's, or NULL.
static const struct word_access *find_gone(const struct window *windows, struct slice original,
                                           struct slice translation, unsigned byte) {
  const struct word_access *given = translation.start;
  for (const struct word_access *access = original.start; access < original.end; access++) {
    if (!(access->bytes & byte))
      continue;
    const struct window *window = &windows[access->position];
    while (given < translation.end && (!(given->bytes & byte) || given->position < window->first))
      given++;
    if (given == translation.end || given->position > window->last)
      return access;
  }
  return NULL;
}

// An access of the translation that is in none of the original's windows, or NULL.
static const struct word_access *find_new(const struct window *windows, struct slice original,
                                          struct slice translation, unsigned byte) {
  const struct word_access *access = original.start;
  for (const struct word_access *given = translation.start; given < translation.end; given++) {
    if (!(given->bytes & byte))
      continue;
    while (access < original.end &&
           (!(access->bytes & byte) || windows[access->position].last < given->position))
      access++;
    if (access == original.end || windows[access->position].first > given->position)
      return given;
  }
  return NULL;
}

static struct reordering find_in_word(const struct window *windows, struct slice original,
                                      struct slice translation) {
  for (unsigned byte = 1; byte < 1U << TRACE_WORD_BYTES; byte <<= 1) {
    const struct word_access *gone = find_gone(windows, original, translation, byte);
    const struct word_access *added = gone ? find_new(windows, original, translation, byte) : NULL;
    if (!added)
      continue;
    const struct window *window = &windows[gone->position];
    const bool is_later = added->position > window->last;
    struct reordering reordering = {is_later ? window->release : window->acquire, *gone, is_later};
    reordering.access.bytes = byte;
    return reordering;
  }
  return (struct reordering){0};
}

struct reordering reordering_find(struct reordering_scratch *scratch, const struct match *matches,
                                  size_t match_count, struct word_accesses *original,
                                  struct word_accesses *translation) {
  VECTOR_RESERVE(scratch->arena, &scratch->windows, 2 * (match_count + 1));
  struct window *global = scratch->windows.items, *local = global + match_count + 1;
  fill_windows(global, matches, match_count, SYNC_GLOBAL);
  fill_windows(local, matches, match_count, SYNC_LOCAL);
  struct slice needed = sorted(original), given = sorted(translation);
  struct reordering reordering = {0};
  while (needed.start < needed.end && !reordering.event) {
    const struct word_access *model = needed.start;
    reordering = find_in_word(model->is_local ? local : global, take_word(&needed, model),
                              take_word(&given, model));
  }
  return reordering;
}
