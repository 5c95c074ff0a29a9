#include "oracle/diff/trace.h"

#include "base/map.h"
#include "base/vector.h"

#include <string.h>

enum { TRACE_BYTES_LIMIT = 1 << 30 };

// A sequence is its last event and the sequence before that. Number 0 is the empty one.
struct sequence {
  uint32_t before, event;
};

struct sync_trace {
  struct arena *arena;
  VECTOR(struct sync_event) events; // of a poll, `before` equals `after`
  VECTOR(struct sequence) sequences;
  VECTOR(uint64_t) work_items;
  struct map event_numbers, sequence_numbers, sequence_of_work_item;
  bool failed;
};

struct sync_trace *sync_trace_create(void) {
  struct sync_trace *trace = ARENA_CREATE_OWNER(struct sync_trace);
  if (!trace)
    return NULL;
  if (!VECTOR_PUSH(trace->arena, &trace->sequences, (struct sequence){0})) {
    arena_destroy(trace->arena);
    return NULL;
  }
  arena_set_limit(trace->arena, TRACE_BYTES_LIMIT);
  return trace;
}

void sync_trace_destroy(struct sync_trace *trace) {
  if (trace)
    arena_destroy(trace->arena);
}

static bool is_atomic(const struct sync_event *event) {
  return event->kind >= SYNC_ATOMIC_LOAD;
}

static bool is_poll(const struct sync_event *event) {
  return event->kind == SYNC_ATOMIC_LOAD || (is_atomic(event) && event->before == event->after);
}

static const struct place *copy_place(struct arena *arena, const struct place *place) {
  struct place *copy = place ? arena_copy(arena, place, sizeof *place) : NULL;
  if (!copy)
    return NULL;
  copy->file = arena_string(arena, place->file);
  copy->function = place->function ? arena_string(arena, place->function) : NULL;
  return copy->file ? copy : NULL;
}

// Events are the same if they differ only in their values. Numbers start at 1; 0 is a failure.
static uint32_t number_event(struct sync_trace *trace, const struct sync_event *event) {
  const struct place *place = event->place ? event->place : &(struct place){0};
  const uint32_t key[] = {
      event->kind, event->execution_scope, event->memory_scope, event->order,  event->memory,
      event->size, is_poll(event),         place->line,         place->column, place->instruction};
  uint64_t *number = map_slot(trace->arena, &trace->event_numbers, hash_bytes(0, key, sizeof key));
  if (number && !*number) {
    struct sync_event kept = *event;
    kept.place = copy_place(trace->arena, event->place);
    const bool is_kept = VECTOR_PUSH(trace->arena, &trace->events, kept);
    *number = is_kept ? trace->events.count : 0;
  }
  return number ? *number : 0;
}

static uint32_t number_sequence(struct sync_trace *trace, struct sequence sequence) {
  uint64_t *number = map_slot(trace->arena, &trace->sequence_numbers,
                              (uint64_t)sequence.before << 32 | sequence.event);
  if (number && !*number) {
    const bool is_kept = VECTOR_PUSH(trace->arena, &trace->sequences, sequence);
    *number = is_kept ? trace->sequences.count - 1 : 0;
  }
  return number ? *number : 0;
}

void sync_trace_add(void *context, uint64_t work_item, const struct sync_event *event) {
  struct sync_trace *trace = context;
  if (trace->failed)
    return;
  const uint32_t number = number_event(trace, event);
  uint64_t *sequence = map_slot(trace->arena, &trace->sequence_of_work_item, work_item);
  trace->failed = !number || !sequence;
  if (trace->failed)
    return;
  const bool is_listed =
      *sequence ? true : VECTOR_PUSH(trace->arena, &trace->work_items, work_item);
  *sequence = number_sequence(trace, (struct sequence){*sequence, number});
  trace->failed = !is_listed || !*sequence;
}

bool sync_trace_is_empty(const struct sync_trace *trace) {
  return trace->events.count == 0;
}

bool sync_trace_has_atomics(const struct sync_trace *trace) {
  VECTOR_FOR_EACH (event, &trace->events) {
    if (is_atomic(event))
      return true;
  }
  return false;
}

bool sync_trace_failed(const struct sync_trace *trace) {
  return trace->failed;
}

// The part of an event's order that means something.
static unsigned order_needed(const struct sync_event *event) {
  if (event->kind == SYNC_BARRIER)
    return event->memory ? event->order & ORDER_ACQUIRE_RELEASE : ORDER_RELAXED;
  if (event->order == ORDER_SEQUENTIAL)
    return event->order;
  return event->order & (event->kind == SYNC_ATOMIC_LOAD    ? ORDER_ACQUIRE
                         : event->kind == SYNC_ATOMIC_STORE ? ORDER_RELEASE
                                                            : ORDER_ACQUIRE_RELEASE);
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
  return is_atomic(event) && event->execution_scope > event->memory_scope ? event->execution_scope
                                                                          : event->memory_scope;
}

static bool covers(const struct sync_event *given, const struct sync_event *needed) {
  if (order_needed(needed) & ~given->order || scope_needed(needed) > scope_given(given))
    return false;
  if (is_atomic(needed))
    return (given->kind == needed->kind || given->kind == SYNC_ATOMIC_UPDATE) &&
           given->size >= needed->size;
  if (is_atomic(given) || needed->memory & ~given->memory)
    return false;
  return needed->kind == SYNC_FENCE ||
         (given->kind == SYNC_BARRIER && given->execution_scope >= needed->execution_scope);
}

struct events {
  VECTOR(const struct sync_event *) list; // the last comes first
};

static void list_events(struct arena *arena, const struct sync_trace *trace, uint32_t number,
                        struct events *events) {
  events->list.count = 0;
  for (; number; number = trace->sequences.items[number].before)
    VECTOR_PUSH(arena, &events->list,
                &trace->events.items[trace->sequences.items[number].event - 1]);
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
  if (is_atomic(&event)) {
    const unsigned before = order_lent(given, index + 1, needed),
                   after = order_lent(given, index - 1, needed);
    event.order |= (before & after) | (before & ORDER_RELEASE) | (after & ORDER_ACQUIRE);
  }
  return covers(&event, needed);
}

struct search {
  struct arena *arena;
  struct sync_trace *original, *translation;
  struct events needed, given;
  uint64_t *last_poller; // for each event of the original, the last work-item to poll, plus one
  struct weakening *weakening;
};

// How often a work-item polls depends on how an engine schedules, so only the first time counts.
static bool is_needed(struct search *search, const struct sync_event *event, uint64_t work_item) {
  if (event->kind == SYNC_FENCE)
    return event->order != ORDER_RELAXED;
  uint64_t *poller = &search->last_poller[event - search->original->events.items];
  const bool is_repeat = is_poll(event) && *poller == work_item + 1;
  *poller = work_item + 1;
  return !is_repeat;
}

// With sequences of one length, the fault is where they first fail to line up.
static void align_weakening(struct search *search) {
  const size_t count = search->needed.list.count;
  for (size_t i = count; count == search->given.list.count && i-- > 0;) {
    if (!covers(search->given.list.items[i], search->needed.list.items[i])) {
      search->weakening->original = search->needed.list.items[i];
      search->weakening->replacement = search->given.list.items[i];
      return;
    }
  }
}

static void compare_sequences(struct search *search, uint64_t work_item) {
  size_t left = search->given.list.count;
  for (size_t i = search->needed.list.count; i-- > 0;) {
    const struct sync_event *needed = search->needed.list.items[i];
    bool is_covered = !is_needed(search, needed, work_item);
    while (!is_covered && left)
      is_covered = covers_with_fences(&search->given, --left, needed);
    if (!is_covered) {
      *search->weakening = (struct weakening){work_item, needed};
      align_weakening(search);
      return;
    }
  }
}

static void search_work_items(void *context) {
  struct search *search = context;
  struct map compared = {0};
  search->last_poller = ARENA_ARRAY(search->arena, uint64_t, search->original->events.count + 1);
  VECTOR_FOR_EACH (work_item, &search->original->work_items) {
    const uint64_t needed = map_get(&search->original->sequence_of_work_item, *work_item);
    const uint64_t given = map_get(&search->translation->sequence_of_work_item, *work_item);
    if ((*map_slot(search->arena, &compared, needed << 32 | given))++)
      continue;
    list_events(search->arena, search->original, needed, &search->needed);
    list_events(search->arena, search->translation, given, &search->given);
    compare_sequences(search, *work_item);
    if (search->weakening->original)
      return;
  }
}

bool sync_trace_find_weakening(struct sync_trace *original, struct sync_trace *translation,
                               struct weakening *weakening) {
  struct search search = {translation->arena, original, translation, .weakening = weakening};
  struct error error;
  *weakening = (struct weakening){0};
  if (!original->failed && !translation->failed)
    translation->failed = !arena_guard(search.arena, search_work_items, &search, &error);
  return weakening->original != NULL;
}

const char *sync_kind_name(enum sync_kind kind) {
  return kind == SYNC_BARRIER ? "barrier" : kind == SYNC_FENCE ? "fence" : "atomic";
}

void sync_event_format(struct text *text, const struct sync_event *event) {
  static const char *const scopes[] = {"work-item", "sub-group", "work-group", "device",
                                       "all-devices"};
  static const char *const orders[] = {"relaxed", "acquire", "release", "acquire-release",
                                       [ORDER_SEQUENTIAL] = "sequentially consistent"};
  static const char *const atomics[] = {"load", "store", "update"};
  static const char *const memories[] = {
      "no",    "local",           "global",           "local and global",
      "image", "local and image", "global and image", "local, global and image"};
  if (event->kind == SYNC_BARRIER)
    text_format(text, "a %s barrier", scopes[event->execution_scope]);
  else if (event->kind == SYNC_FENCE)
    text_append_string(text, "a fence");
  else
    text_format(text, "an atomic %s", atomics[event->kind - SYNC_ATOMIC_LOAD]);
  text_format(text, " (%s, %s scope, %s memory)", orders[event->order], scopes[event->memory_scope],
              memories[event->memory % COUNT_OF(memories)]);
}
