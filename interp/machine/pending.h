// The lanes of a batch that wait further on in the code; code.h says how lanes split and meet.
#pragma once

#include "interp/machine/code.h"

INLINE void pending_add(struct batch *batch, const struct op *target, const union lane_mask *mask) {
  struct pending_lanes *entry = batch->nearest;
  while ((uintptr_t)entry->target < (uintptr_t)target)
    entry--;
  if (entry->target == target) {
    for (size_t word = 0; word < COUNT_OF(mask->words); word++)
      entry->mask.words[word] |= mask->words[word];
    return;
  }
  for (struct pending_lanes *moved = batch->nearest++; moved > entry; moved--)
    moved[1] = moved[0];
  entry[1] = (struct pending_lanes){target, *mask};
}

// Makes the lanes that are furthest behind the active ones, and returns their op.
INLINE const struct op *pending_resume(struct batch *batch) {
  const struct pending_lanes *nearest = batch->nearest--;
  batch_activate(batch, &nearest->mask);
  return nearest->target;
}
