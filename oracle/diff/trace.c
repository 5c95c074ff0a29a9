// Records a run's synchronization and plain accesses, as the engines report them.
#include "oracle/diff/trace.h"

#include <string.h>

enum {
  TRACE_BYTES_LIMIT = 1 << 30,
  // A large launch repeats itself, so only the plain accesses at its start are kept.
  ACCESS_LIMIT = 1 << 20,
  TRACED_WORK_ITEM_LIMIT = 1 << 12,
};

struct sync_trace *sync_trace_create(bool reports_atomics_twice) {
  struct sync_trace *trace = ARENA_CREATE_OWNER(struct sync_trace);
  if (!trace)
    return NULL;
  if (!VECTOR_TRY_PUSH(trace->arena, &trace->sequences, (struct sequence){0})) {
    arena_destroy(trace->arena);
    return NULL;
  }
  trace->reports_atomics_twice = reports_atomics_twice;
  arena_set_limit(trace->arena, TRACE_BYTES_LIMIT);
  return trace;
}

void sync_trace_destroy(struct sync_trace *trace) {
  if (trace)
    arena_destroy(trace->arena);
}

static const struct place *copy_place(struct arena *arena, const struct place *place) {
  return place ? place_try_copy(arena, place) : NULL;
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
  uint64_t *number =
      map_try_slot(trace->arena, &trace->event_numbers, hash_bytes(0, key, sizeof key));
  if (number && !*number) {
    struct sync_event kept = *event;
    kept.place = copy_place(trace->arena, event->place);
    const bool is_kept = VECTOR_TRY_PUSH(trace->arena, &trace->events, kept);
    *number = is_kept ? trace->events.count : 0;
  }
  return number ? *number : 0;
}

static uint32_t number_sequence(struct sync_trace *trace, struct sequence sequence) {
  uint64_t *number = map_try_slot(trace->arena, &trace->sequence_numbers,
                                  (uint64_t)sequence.before << 32 | sequence.event);
  if (number && !*number) {
    const bool is_kept = VECTOR_TRY_PUSH(trace->arena, &trace->sequences, sequence);
    *number = is_kept ? trace->sequences.count - 1 : 0;
  }
  return number ? *number : 0;
}

static struct word_accesses *accesses_of(const struct sync_trace *trace, uint64_t work_item) {
  return (struct word_accesses *)(uintptr_t)map_get(&trace->accesses_of_work_item, work_item);
}

// Takes back the plain accesses that were the atomic itself: the latest, all of the same bytes.
static void forget_atomic_access(struct sync_trace *trace, uint64_t work_item, unsigned size) {
  struct word_accesses *accesses = accesses_of(trace, work_item);
  if (!trace->latest_object || !accesses || !accesses->list.count || accesses->is_cut)
    return;
  const struct word_access last = accesses->list.items[accesses->list.count - 1];
  const unsigned words = (size + TRACE_WORD_BYTES - 1) / TRACE_WORD_BYTES;
  for (; accesses->list.count; accesses->list.count--, trace->access_count--) {
    const struct word_access *access = &accesses->list.items[accesses->list.count - 1];
    const bool is_same_cell = access->object == last.object && access->bytes == last.bytes &&
                              access->word <= last.word && access->word + words > last.word;
    if (!is_same_cell || access->position != last.position)
      break;
  }
  uint64_t *is_atomic = map_try_slot(trace->arena, &trace->atomic_objects, trace->latest_object);
  if (is_atomic)
    *is_atomic = true;
  trace->failed |= !is_atomic;
}

void sync_trace_add(void *context, uint64_t work_item, const struct sync_event *event) {
  struct sync_trace *trace = context;
  if (trace->reports_atomics_twice && sync_event_is_atomic(event) && event->memory)
    forget_atomic_access(trace, work_item, event->size);
  trace->latest_object = 0;
  if (trace->failed)
    return;
  const uint32_t number = number_event(trace, event);
  uint64_t *sequence = map_try_slot(trace->arena, &trace->sequence_of_work_item, work_item);
  trace->failed = !number || !sequence;
  if (trace->failed)
    return;
  const bool is_listed = *sequence || VECTOR_TRY_PUSH(trace->arena, &trace->work_items, work_item);
  const uint32_t length = trace->sequences.items[*sequence].length + 1;
  *sequence = number_sequence(trace, (struct sequence){*sequence, number, length});
  trace->failed = !is_listed || !*sequence;
}

static uint32_t object_key(const char *name) {
  return (uint32_t)hash_bytes(0, name, strlen(name));
}

void sync_trace_ignore(struct sync_trace *trace, const char *object) {
  uint64_t *is_ignored = map_try_slot(trace->arena, &trace->ignored_objects, object_key(object));
  if (is_ignored)
    *is_ignored = true;
  trace->failed |= !is_ignored;
}

// NULL if the trace takes no more work-items.
static struct word_accesses *begin_accesses(struct sync_trace *trace, uint64_t work_item) {
  if (trace->accesses_of_work_item.count >= TRACED_WORK_ITEM_LIMIT)
    return NULL;
  struct word_accesses *accesses = ARENA_TRY_NEW(trace->arena, struct word_accesses);
  uint64_t *slot = map_try_slot(trace->arena, &trace->accesses_of_work_item, work_item);
  trace->failed |= !accesses || !slot;
  if (trace->failed)
    return NULL;
  *slot = (uintptr_t)accesses;
  return accesses;
}

static void name_object(struct sync_trace *trace, uint32_t key, const char *name) {
  uint64_t *kept = map_try_slot(trace->arena, &trace->object_names, key);
  if (kept && !*kept)
    *kept = (uintptr_t)arena_try_string(trace->arena, name);
  trace->failed |= !kept || !*kept;
}

void sync_trace_add_access(void *context, uint64_t work_item, const struct memory_event *event) {
  struct sync_trace *trace = context;
  struct word_accesses *accesses = accesses_of(trace, work_item);
  if (!accesses)
    accesses = begin_accesses(trace, work_item);
  trace->lacks_accesses |= !accesses;
  if (!accesses)
    return;
  accesses->is_cut |= trace->access_count + event->size / TRACE_WORD_BYTES >= ACCESS_LIMIT;
  trace->lacks_accesses |= accesses->is_cut;
  trace->latest_object = 0;
  if (accesses->is_cut || map_get(&trace->ignored_objects, object_key(event->object)))
    return;
  struct word_access access = {
      .object = object_key(event->object),
      .position = trace->sequences.items[map_get(&trace->sequence_of_work_item, work_item)].length,
      .is_local = event->space == SPACE_LOCAL,
      .writes = event->writes,
  };
  trace->latest_object = access.object;
  name_object(trace, access.object, event->object);
  for (uint64_t offset = event->offset, end = offset + event->size; offset < end;) {
    access.word = offset / TRACE_WORD_BYTES;
    for (access.bytes = 0; offset < end && offset / TRACE_WORD_BYTES == access.word; offset++)
      access.bytes |= 1U << offset % TRACE_WORD_BYTES;
    trace->failed |= !VECTOR_TRY_PUSH(trace->arena, &accesses->list, access);
    trace->access_count++;
  }
}

struct word_accesses *sync_trace_accesses(const struct sync_trace *trace, uint64_t work_item) {
  struct word_accesses *accesses = accesses_of(trace, work_item);
  return accesses && accesses->list.count && !accesses->is_cut ? accesses : NULL;
}

const char *sync_trace_object_name(const struct sync_trace *trace,
                                   const struct word_access *access) {
  return (const char *)(uintptr_t)map_get(&trace->object_names, access->object);
}

const char *sync_trace_unmatched_object(const struct sync_trace *trace,
                                        const struct sync_trace *other) {
  for (size_t i = 0; i < trace->object_names.capacity; i++) {
    const struct map_entry *entry = &trace->object_names.entries[i];
    if (entry->value && !map_get(&other->object_names, entry->key) &&
        !map_get(&trace->atomic_objects, entry->key))
      return (const char *)(uintptr_t)entry->value;
  }
  return NULL;
}

bool sync_trace_has_atomics(const struct sync_trace *trace) {
  VECTOR_FOR_EACH (event, &trace->events) {
    if (sync_event_is_atomic(event))
      return true;
  }
  return false;
}
