// Atomics on memory that is known to be sound. Lanes are served in rising order.
#pragma once

#include "interp/machine/code.h"

static inline enum access atomic_access(enum ir_atomic kind) {
  return kind == IR_ATOMIC_LOAD    ? ACCESS_READ
         : kind == IR_ATOMIC_STORE ? ACCESS_WRITE
                                   : ACCESS_READ_WRITE;
}

// What the operation leaves in memory that held `old`.
uint64_t atomic_combine(enum ir_atomic kind, unsigned size, uint64_t old, uint64_t operand,
                        uint64_t comparator);

// Returns whether memory changed.
bool atomic_update_lane(const struct memory_op *memory, struct batch *batch, uint32_t lane,
                        uint8_t *address);

// All active lanes, each at its distance from `start`, or all there if `distances` is NULL. No
// other thread can see local memory.
void atomic_update_lanes(const struct memory_op *memory, struct batch *batch, uint8_t *start,
                         const int32_t *distances, bool is_local);
