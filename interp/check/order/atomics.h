// Synchronisation through atomics and fences. A release leaves what its work-item knows at the
// atomic's location, and an acquire that reads the value picks it up.
//
// Two scopes are inclusive if each holds both work-items. So a release is left once for the whole
// device, once for its own work-group and once for its own sub-group, as far as its scope goes, and
// an acquire looks as far as its own does.
#pragma once

#include "interp/check/order/order.h"

// What the release sequences of one value carry. It holds references to its clocks.
struct released {
  struct knowledge to_all;
  VECTOR(struct released_near {
    uint64_t group_time; // the group's first
    uint32_t sub_group;  // or WHOLE_GROUP
    struct knowledge knowledge;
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

// That of the location's latest value, or NULL for nothing.
const struct released *order_released(const struct atomic_step *step);
void released_copy(struct order *order, struct released *to, const struct released *from);
void released_clear(struct order *order, struct released *released);

// An update does both, in this order.
void order_atomic_read(const struct atomic_step *step, const struct released *released);
void order_atomic_write(const struct atomic_step *step);

// Remembers who passed a value to whom, only so that a race can be explained.
void order_note_handoff(const struct atomic_step *step, bool changes_value);
