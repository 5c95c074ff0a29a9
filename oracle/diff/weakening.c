// Matches each of the original's events, in order, with one of the translation's that is at least
// as strong. The matches then bound where each plain access may be; see reordering.h.
#include "oracle/diff/weakening.h"

// The part of an event's order that means something.
static unsigned order_needed(const struct sync_event *event) {
  if (event->kind == SYNC_BARRIER)
    return event->memory ? event->order & ORDER_ACQUIRE_RELEASE : ORDER_RELAXED;
  if (event->order == ORDER_SEQUENTIAL)
    return event->order;
  if (event->kind == SYNC_ATOMIC_LOAD)
    return event->order & ORDER_ACQUIRE;
  if (event->kind == SYNC_ATOMIC_STORE)
    return event->order & ORDER_RELEASE;
  return event->order & ORDER_ACQUIRE_RELEASE;
}

static enum sync_scope scope_needed(const struct sync_event *event) {
  if (event->kind == SYNC_BARRIER && !event->memory)
    return SCOPE_WORK_ITEM;
  const bool is_local = event->memory == SYNC_LOCAL; // which no other work-group sees
  return is_local && event->memory_scope > SCOPE_WORK_GROUP ? SCOPE_WORK_GROUP
                                                            : event->memory_scope;
}

// OpenCL C 1.2's atomics work across the device, yet translators commonly give them work-group
// scope. So they need only the narrow scope, and carry the wide one as their execution scope.
static enum sync_scope scope_given(const struct sync_event *event) {
  return sync_event_is_atomic(event) && event->execution_scope > event->memory_scope
             ? event->execution_scope
             : event->memory_scope;
}

static bool covers(const struct sync_event *given, const struct sync_event *needed) {
  if (order_needed(needed) & ~given->order || scope_needed(needed) > scope_given(given))
    return false;
  if (sync_event_is_atomic(needed))
    return (given->kind == needed->kind || given->kind == SYNC_ATOMIC_UPDATE) &&
           given->size >= needed->size;
  if (sync_event_is_atomic(given) || needed->memory & ~given->memory)
    return false;
  return needed->kind == SYNC_FENCE ||
         (given->kind == SYNC_BARRIER && given->execution_scope >= needed->execution_scope);
}

struct events {
  VECTOR(const struct sync_event *) list;
};

static void list_events(struct arena *arena, const struct sync_trace *trace, uint32_t number,
                        struct events *events) {
  events->list.count = trace->sequences.items[number].length;
  VECTOR_RESERVE(arena, &events->list, events->list.count);
  while (number) {
    const struct sequence *sequence = &trace->sequences.items[number];
    events->list.items[sequence->length - 1] = &trace->events.items[sequence->event - 1];
    number = sequence->before;
  }
}

// The order that the event at `index` lends to an atomic next to it. There may be no such event.
static unsigned order_lent(const struct events *given, size_t index,
                           const struct sync_event *needed) {
  const struct sync_event *fence = index < given->list.count ? given->list.items[index] : NULL;
  const bool lends = fence && fence->kind == SYNC_FENCE && !(needed->memory & ~fence->memory) &&
                     fence->memory_scope >= scope_needed(needed);
  return lends ? fence->order : ORDER_RELAXED;
}

// A fence just before an atomic releases for it, and one just after it acquires.
static bool covers_with_fences(const struct events *given, size_t index,
                               const struct sync_event *needed) {
  struct sync_event event = *given->list.items[index];
  if (sync_event_is_atomic(&event)) {
    const unsigned before = order_lent(given, index - 1, needed);
    const unsigned after = order_lent(given, index + 1, needed);
    event.order |= (before & after) | (before & ORDER_RELEASE) | (after & ORDER_ACQUIRE);
  }
  return covers(&event, needed);
}

struct weakening_search {
  struct arena *arena;
  struct sync_trace *original, *translation;
  uint64_t *last_poller; // for each event of the original, the last work-item to poll, plus one
  struct weakening *weakening;
  struct map last_accessor; // the same for each word that the translation reads or writes

  // Of the work-item in hand.
  uint64_t work_item;
  struct events needed, given;
  VECTOR(struct match) matches;
  VECTOR(bool) may_merge; // for each needed event: one fence may stand for it and the one before
  struct reordering_scratch scratch;
};

// How often a work-item polls depends on how an engine schedules, so only the first time counts.
static bool is_needed(struct weakening_search *search, const struct sync_event *event) {
  if (event->kind == SYNC_FENCE)
    return event->order != ORDER_RELAXED;
  uint64_t *poller = &search->last_poller[event - search->original->events.items];
  const bool is_repeat = sync_event_is_poll(event) && *poller == search->work_item + 1;
  *poller = search->work_item + 1;
  return !is_repeat;
}

// With sequences of one length, the fault is where they first fail to line up.
static void report_unmatched(struct weakening_search *search, const struct sync_event *unmatched) {
  const struct events *needed = &search->needed, *given = &search->given;
  *search->weakening = (struct weakening){search->work_item, unmatched};
  for (size_t i = 0; needed->list.count == given->list.count && i < needed->list.count; i++) {
    if (!covers(given->list.items[i], needed->list.items[i])) {
      search->weakening->original = needed->list.items[i];
      search->weakening->replacement = given->list.items[i];
      return;
    }
  }
}

// An image access between two fences would not be seen here.
static bool is_mergeable(const struct sync_event *event) {
  return event->kind == SYNC_FENCE && event->order != ORDER_RELAXED &&
         !(event->memory & SYNC_IMAGE);
}

static uint64_t word_key(const struct word_access *access) {
  const uint64_t parts[] = {access->word, access->object, access->writes};
  return hash_bytes(0, parts, sizeof parts);
}

// Two fences are neighbours unless the original has an access between them that the translation
// still makes. Either list may be NULL.
static void find_neighbours(struct weakening_search *search, const struct word_accesses *original,
                            const struct word_accesses *translation) {
  const struct sync_event *const *events = search->needed.list.items;
  const size_t count = search->needed.list.count;
  VECTOR_RESERVE(search->arena, &search->may_merge, count + 1);
  bool *may_merge = search->may_merge.items, has_any = false;
  for (size_t i = 0; i <= count; i++) {
    may_merge[i] = i > 0 && i < count && is_mergeable(events[i - 1]) && is_mergeable(events[i]);
    has_any |= may_merge[i];
  }
  if (!has_any || !original || !translation)
    return;
  VECTOR_FOR_EACH (access, &translation->list)
    *map_slot(search->arena, &search->last_accessor, word_key(access)) = search->work_item + 1;
  VECTOR_FOR_EACH (access, &original->list) {
    if (map_get(&search->last_accessor, word_key(access)) == search->work_item + 1)
      may_merge[access->position] = false;
  }
}

// False if the translation has nothing for one of the events.
static bool match_earliest(struct weakening_search *search) {
  size_t next = 0;
  search->matches.count = 0;
  VECTOR_FOR_EACH (event, &search->needed.list) {
    struct match match = {*event};
    if (is_needed(search, *event)) {
      if (search->may_merge.items[search->matches.count])
        next--; // the fence that stood for the event before may stand for this one too
      while (next < search->given.list.count && !covers_with_fences(&search->given, next, *event))
        next++;
      if (next == search->given.list.count) {
        report_unmatched(search, *event);
        return false;
      }
      match.order = order_needed(*event);
      match.earliest = next;
      next++;
    }
    VECTOR_PUSH(search->arena, &search->matches, match);
  }
  return true;
}

// Only the events that have an order bound a plain access, so only they need this.
static void match_latest(struct weakening_search *search) {
  size_t end = search->given.list.count;
  for (size_t i = search->matches.count; i-- > 0;) {
    struct match *match = &search->matches.items[i];
    if (match->order == ORDER_RELAXED)
      continue;
    if (search->may_merge.items[i + 1])
      end++; // likewise for the fence that stood for the event after
    while (!covers_with_fences(&search->given, end - 1, match->event))
      end--;
    end--;
    match->latest = end;
  }
}

static void compare_work_item(struct weakening_search *search, struct map *compared) {
  const uint64_t work_item = search->work_item;
  const uint64_t needed = map_get(&search->original->sequence_of_work_item, work_item);
  const uint64_t given = map_get(&search->translation->sequence_of_work_item, work_item);
  struct word_accesses *original = sync_trace_accesses(search->original, work_item);
  struct word_accesses *translation = sync_trace_accesses(search->translation, work_item);
  const bool has_accesses = original && translation;
  uint64_t *was_compared = map_slot(search->arena, compared, needed << 32 | given);
  if (*was_compared && !has_accesses)
    return;
  *was_compared = true;
  list_events(search->arena, search->original, needed, &search->needed);
  list_events(search->arena, search->translation, given, &search->given);
  find_neighbours(search, original, translation);
  if (!match_earliest(search) || !has_accesses)
    return;
  match_latest(search);
  const struct reordering reordering = reordering_find(
      &search->scratch, search->matches.items, search->matches.count, original, translation);
  *search->weakening = (struct weakening){work_item, reordering.event, .reordering = reordering};
}

static void search_work_items(void *context) {
  struct weakening_search *search = context;
  const struct sync_trace *original = search->original;
  struct map compared = {0}; // pairs of sequences
  search->scratch.arena = search->arena;
  search->last_poller = ARENA_ARRAY(search->arena, uint64_t, original->events.count + 1);
  for (size_t i = 0; i < original->work_items.count && !search->weakening->original; i++) {
    search->work_item = original->work_items.items[i];
    compare_work_item(search, &compared);
  }
}

bool weakening_find(struct sync_trace *original, struct sync_trace *translation,
                    struct weakening *weakening) {
  struct weakening_search search = {arena_create(), original, translation, .weakening = weakening};
  struct error error;
  *weakening = (struct weakening){0};
  if (!original->failed && !translation->failed) {
    const bool has_searched =
        search.arena && arena_guard(search.arena, search_work_items, &search, &error);
    translation->failed = !has_searched;
  }
  arena_destroy(search.arena);
  return weakening->original != NULL;
}
