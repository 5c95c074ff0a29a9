// Lists a kernel's loops and buffer locations as if every call were inlined. A loop comes before
// those inside it. The arena owns the result, and the caller holds its guard.
#pragma once

#include "oracle/diff/loop_controls.h"

struct loop {
  const char *function;
  unsigned number;             // among those of its function, from 1
  unsigned depth;              // how many loops are around it, in its callers too
  uint32_t block_count;        // with those of the loops inside it
  struct activity activity;    // of all those blocks
  bool is_repeat;              // an earlier call has listed it already
  struct annotations controls; // their origins are the kernel's parameters, or private arrays
};

struct inventory {
  VECTOR(struct loop) loops;
  struct annotations locations;
  uint64_t operation_count, effect_count;
  VECTOR(int32_t) array_counts; // of each function that has private arrays
  bool calls_through_pointers;  // what those calls reach is not listed
};

// Optimisers turn branches round but leave blocks where they are, and translators do the opposite.
enum block_order_kind { ORDER_OF_CODE, ORDER_OF_BRANCHES };

struct inventory inventory_take(struct arena *arena, const struct outline *kernel,
                                enum hint_language language, enum block_order_kind order);
