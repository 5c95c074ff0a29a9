// Stale values for atomic loads. Each location keeps its last few values, and a load that is not
// sequentially consistent may read any that coherence allows: none older than a write that happens
// before it, or than what a read that happens before it saw. The order's arena owns all of it.
#pragma once

#include "interp/instruments/order/atomics.h"
#include "runtime/choice.h"

struct weak_memory {
  struct map histories;                 // by host address
  struct chooser *chooser, own_chooser; // the launch's, or else the second
  bool owes_a_stale_value;
  uint64_t write_count;
  uint64_t settled; // the writes before the last sequentially consistent fence
};

// What a read sees. It may change both, which start as those of the latest value.
void weak_read(struct weak_memory *memory, const struct atomic_step *step, uint64_t *value,
               const struct released **released);

// Before order_atomic_write, with the value that is overwritten.
void weak_write(struct weak_memory *memory, const struct atomic_step *step, uint64_t old_value);

void weak_fence(struct weak_memory *memory, const struct sync_event *fence);
