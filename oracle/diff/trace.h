// The barriers, fences and atomics that each work-item of a run executed, in order, and the plain
// accesses between them. Work-items with the same events share the record of those. The caller
// destroys a trace, which owns all that it points to.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "runtime/launch.h"

enum { TRACE_WORD_BYTES = 4 };

// A sequence is its last event and the sequence before that. Number 0 is the empty one.
struct sequence {
  uint32_t before, event; // `event` is an index plus one
  uint32_t length;
};

// The part of a plain access that falls in one word of an object.
struct word_access {
  uint64_t word;
  uint32_t object;   // a hash of its name
  uint32_t position; // how many events came before it
  uint8_t bytes;     // a bit for each
  bool is_local, writes;
};

struct word_accesses {
  VECTOR(struct word_access) list;
  bool is_cut; // there were more than a trace keeps
};

struct sync_trace {
  struct arena *arena;
  VECTOR(struct sync_event) events; // of a poll, `before` equals `after`
  VECTOR(struct sequence) sequences;
  VECTOR(uint64_t) work_items; // those that have events
  struct map event_numbers, sequence_numbers, sequence_of_work_item;

  struct map accesses_of_work_item, object_names, ignored_objects;
  bool reports_atomics_twice; // the native engine reports one as plain accesses first
  struct map atomic_objects;  // those that it has reported in this way
  uint32_t latest_object;     // accessed since the last event, or 0
  size_t access_count;
  bool lacks_accesses; // it has reached a limit
  bool failed;         // memory ran out
};

struct sync_trace *sync_trace_create(bool reports_atomics_twice);
void sync_trace_destroy(struct sync_trace *trace); // accepts NULL

// For launch.observe_sync and observe_memory, with a trace as the observer.
void sync_trace_add(void *context, uint64_t work_item, const struct sync_event *event);
void sync_trace_add_access(void *context, uint64_t work_item, const struct memory_event *event);

void sync_trace_ignore(struct sync_trace *trace, const char *object); // its plain accesses

// NULL unless the trace has all the plain accesses of the work-item, and at least one.
struct word_accesses *sync_trace_accesses(const struct sync_trace *trace, uint64_t work_item);
const char *sync_trace_object_name(const struct sync_trace *trace,
                                   const struct word_access *access);

// The name of an object that `trace` has accesses of and `other` has none of, or NULL.
const char *sync_trace_unmatched_object(const struct sync_trace *trace,
                                        const struct sync_trace *other);

bool sync_trace_has_atomics(const struct sync_trace *trace);

static inline bool sync_event_is_atomic(const struct sync_event *event) {
  return event->kind >= SYNC_ATOMIC_LOAD;
}

// An atomic that changed nothing.
static inline bool sync_event_is_poll(const struct sync_event *event) {
  return event->kind == SYNC_ATOMIC_LOAD ||
         (sync_event_is_atomic(event) && event->before == event->after);
}
