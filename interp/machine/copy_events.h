// The async copies that a task has started. A worker owns its events.
#pragma once

#include "interp/machine/batch.h"

// The events of a task. An event is its position here, plus one.
struct copy_events {
  size_t count, capacity;
  uint64_t wait_count;
  struct copy_event {
    const struct place *place; // of its latest copy; NULL once it has been waited for
    uint32_t item;             // in the task
    uint64_t wait;             // the one that released it, whose list may have it twice
  } items[];
};

// Once every work-item of a task has ended: reports the async copies that were never waited for.
void copies_report_pending(struct worker *worker);

// Forgets the worker's async copies, before another task.
void copies_forget(struct worker *worker);
void copies_destroy(struct worker *worker);
