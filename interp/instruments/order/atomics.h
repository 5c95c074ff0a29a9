// Synchronisation through atomics and fences. A release leaves what its work-item knows at the
// atomic's location, and an acquire that reads the value picks it up.
//
// Two scopes are inclusive if each holds both work-items. So a release is left once for the whole
// device, once for its own work-group and once for its own sub-group, as far as its scope goes, and
// an acquire looks as far as its own does.
#pragma once

#include "interp/instruments/order/order.h"

// What some releases pass on. Any acquire takes the memory that both sides name. Two seq_cst
// operations that synchronise do so in both local and global memory, whatever they name.
struct release_clocks {
  struct knowledge named, sequential;
};

// What the release sequences of one value carry. It holds references to its clocks.
struct released {
  struct release_clocks to_all;
  VECTOR(struct released_near {
    uint64_t group_time; // the group's first
    uint32_t sub_group;  // or WHOLE_GROUP
    struct release_clocks clocks;
  }) to_near;
};

// One work-item's atomic.
struct atomic_step {
  struct group_order *group;
  uint32_t item;
  enum domain domain;
  uintptr_t address;              // the host's
  const struct sync_event *event; // its `memory` is all that it orders
};

void order_fence(struct group_order *group, uint32_t item, const struct sync_event *fence);
void order_forget_fences(struct order *order, struct fence_clocks *fences); // accepts NULL
void order_forget_sequences(struct group_order *group);

// That of the location's latest value, or NULL for nothing.
const struct released *order_released(const struct atomic_step *step);
void released_copy(struct order *order, struct released *to, const struct released *from);
void released_clear(struct order *order, struct released *released);

// An update does both, in this order.
void order_atomic_read(const struct atomic_step *step, const struct released *released);
void order_atomic_write(const struct atomic_step *step);

// In place of the second, where the caller knows the release sequences. It gives what this write
// alone passes on, or NULL for nothing. The order's arena owns that.
struct released *order_atomic_head(const struct atomic_step *step);

// Remembers who passed a value to whom, only so that a race can be explained.
void order_note_handoff(const struct atomic_step *step, bool changes_value);
