// Compares the traces of a kernel and its translation. A translation may add events and strengthen
// them. It may not drop or weaken one, or move a plain access across one that orders it.
#pragma once

#include "oracle/diff/reordering.h"

// The traces own what it points to.
struct weakening {
  uint64_t work_item;
  const struct sync_event *original;
  const struct sync_event *replacement; // what stands in its place, or NULL
  struct reordering reordering;         // if that has an event, it is `original`
};

// Finds the first. If memory runs out, it sets the translation's `failed`.
bool weakening_find(struct sync_trace *original, struct sync_trace *translation,
                    struct weakening *weakening);
