#include "oracle/diff/trace.h"

#include <string.h>

enum {
  TRACE_BYTES_LIMIT = 1 << 30,
  // A large launch repeats itself, so only the plain accesses at its start are kept.
  TOUCH_LIMIT = 1 << 20,
  TOUCHING_WORK_ITEM_LIMIT = 1 << 12,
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
  const uint32_t key[] = {event->kind,
                          event->execution_scope,
                          event->memory_scope,
                          event->order,
                          event->memory,
                          event->size,
                          sync_event_is_poll(event),
                          place->line,
                          place->column,
                          place->instruction};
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
  const bool is_listed = *sequence || VECTOR_PUSH(trace->arena, &trace->work_items, work_item);
  const uint32_t length = trace->sequences.items[*sequence].length + 1;
  *sequence = number_sequence(trace, (struct sequence){*sequence, number, length});
  trace->failed = !is_listed || !*sequence;
}

static uint32_t object_key(const char *name) {
  return (uint32_t)hash_bytes(0, name, strlen(name));
}

void sync_trace_ignore(struct sync_trace *trace, const char *object) {
  uint64_t *is_ignored = map_slot(trace->arena, &trace->ignored_objects, object_key(object));
  if (is_ignored)
    *is_ignored = true;
  trace->failed |= !is_ignored;
}

static struct touches *touches_of(const struct sync_trace *trace, uint64_t work_item) {
  return (struct touches *)(uintptr_t)map_get(&trace->touches_of_work_item, work_item);
}

// NULL if the trace takes no more work-items.
static struct touches *begin_touches(struct sync_trace *trace, uint64_t work_item) {
  if (trace->touches_of_work_item.count >= TOUCHING_WORK_ITEM_LIMIT)
    return NULL;
  struct touches *touches = ARENA_NEW(trace->arena, struct touches);
  uint64_t *slot = map_slot(trace->arena, &trace->touches_of_work_item, work_item);
  trace->failed |= !touches || !slot;
  if (trace->failed)
    return NULL;
  *slot = (uintptr_t)touches;
  return touches;
}

static void name_object(struct sync_trace *trace, uint32_t key, const char *name) {
  uint64_t *kept = map_slot(trace->arena, &trace->object_names, key);
  if (kept && !*kept)
    *kept = (uintptr_t)arena_string(trace->arena, name);
  trace->failed |= !kept || !*kept;
}

void sync_trace_add_access(void *context, uint64_t work_item, const struct memory_event *event) {
  struct sync_trace *trace = context;
  struct touches *touches = touches_of(trace, work_item);
  if (!touches)
    touches = begin_touches(trace, work_item);
  if (!touches)
    return;
  touches->is_cut |= trace->touch_count + event->size / TOUCH_WORD_BYTES >= TOUCH_LIMIT;
  if (touches->is_cut || map_get(&trace->ignored_objects, object_key(event->object)))
    return;
  struct touch touch = {
      .object = object_key(event->object),
      .position = trace->sequences.items[map_get(&trace->sequence_of_work_item, work_item)].length,
      .is_local = event->space == SPACE_LOCAL,
      .writes = event->writes,
  };
  name_object(trace, touch.object, event->object);
  for (uint64_t offset = event->offset, end = offset + event->size; offset < end;) {
    touch.word = offset / TOUCH_WORD_BYTES;
    for (touch.bytes = 0; offset < end && offset / TOUCH_WORD_BYTES == touch.word; offset++)
      touch.bytes |= 1U << offset % TOUCH_WORD_BYTES;
    trace->failed |= !VECTOR_PUSH(trace->arena, &touches->list, touch);
    trace->touch_count++;
  }
}

struct touches *sync_trace_touches(const struct sync_trace *trace, uint64_t work_item) {
  struct touches *touches = touches_of(trace, work_item);
  return touches && touches->list.count && !touches->is_cut ? touches : NULL;
}

const char *sync_trace_object_name(const struct sync_trace *trace, const struct touch *touch) {
  return (const char *)(uintptr_t)map_get(&trace->object_names, touch->object);
}

bool sync_trace_has_atomics(const struct sync_trace *trace) {
  VECTOR_FOR_EACH (event, &trace->events) {
    if (sync_event_is_atomic(event))
      return true;
  }
  return false;
}
