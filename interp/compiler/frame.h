// All that compiled code and its host know of each other. This file is also part of every source
// that is compiled, so it names nothing of the machine's. A worker owns its frame.
#pragma once

#include <stdint.h>

enum {
  FRAME_MAX_EXITS = 32,
  FRAME_MAX_COMPONENTS = 16,
  FRAME_MASK_WORDS = 8,
  FRAME_ROW_LANES = 32,
};

// The operands of an access that compiled code leaves to the interpreter. A row has a place for
// each lane of one chunk, and a uniform value takes the first.
struct frame_access {
  _Alignas(64) uint64_t index[FRAME_ROW_LANES];
  uint64_t values[FRAME_MAX_COMPONENTS][FRAME_ROW_LANES];
  uint64_t root, offset, bias;
};

struct frame {
  const uint8_t *objects; // each a struct object
  const uint64_t *inputs;
  uint32_t object_count;
  uint32_t lanes; // in a row of private memory

  // Of the batch that runs.
  const uint32_t *active;
  uint32_t first_lane, last_lane;
  uint8_t *private_memory;
  const uint8_t *group_of_lane;

  // The back edges that a region may take, and then those that it took: of its outermost loop, and
  // of all its loops.
  uint64_t iterations, fuel;

  // Makes the access of op number `op` for the lanes in `mask`, whose bit 0 is lane `first`.
  void (*interpret_access)(struct frame *frame, uint32_t op, uint32_t first, uint32_t mask);

  // Likewise an atomic, on the registers. One that compiled code makes sets the bits that it
  // changes.
  void (*interpret_atomic)(struct frame *frame, uint8_t *registers, uint32_t op, uint32_t first,
                           uint32_t mask);
  uint64_t changed_bits;

  // Applies the function of op number `op` to `count` values. They are in access.values, after the
  // row for the result.
  void (*map)(struct frame *frame, uint32_t op, uint32_t count);

  // Makes the call of op number `op`, on the registers. Gives 0 if that has stopped the launch.
  int (*call)(struct frame *frame, uint8_t *registers, uint32_t op);

  uint32_t exits[FRAME_MAX_EXITS][FRAME_MASK_WORDS]; // right only for lanes that were active
  struct frame_access access;
};

// Runs the active lanes to the region's exits, and returns a bit for each exit that some took.
// There is none if the launch has stopped.
typedef uint32_t region_function(struct frame *frame, uint8_t *registers);
