// The barriers, fences and atomics that each work-item of a run executed, in order. Work-items that
// do the same share the record. The caller destroys a trace.
#pragma once

#include "runtime/launch.h"

struct sync_trace;

struct sync_trace *sync_trace_create(void);
void sync_trace_destroy(struct sync_trace *trace); // accepts NULL

// For launch.observe_sync, with a trace as the observer.
void sync_trace_add(void *context, uint64_t work_item, const struct sync_event *event);

bool sync_trace_is_empty(const struct sync_trace *trace);
bool sync_trace_has_atomics(const struct sync_trace *trace);
bool sync_trace_failed(const struct sync_trace *trace); // memory ran out

// The events belong to the traces.
struct weakening {
  uint64_t work_item;
  const struct sync_event *original;
  const struct sync_event *replacement; // what stands in its place, or NULL
};

// A translation may add events and strengthen them. Finds the first that it drops or weakens.
bool sync_trace_find_weakening(struct sync_trace *original, struct sync_trace *translation,
                               struct weakening *weakening);

const char *sync_kind_name(enum sync_kind kind); // "barrier", "fence" or "atomic"
void sync_event_format(struct text *text, const struct sync_event *event);
