// All that lowering knows of a launch. A kernel is lowered once for each variant that is used.
#pragma once

#include "runtime/isa.h"

#include <stdint.h>

struct interp_program;

enum instrument {
  INSTRUMENT_RACES = 1,
  INSTRUMENT_UNINITIALIZED = 2,
  INSTRUMENT_WEAK = 4,
  INSTRUMENT_PROFILE = 8,
  INSTRUMENT_TRACE = 16,
  INSTRUMENT_SYNC = 32, // launch.observe_sync
};

// How several small work-groups fill one batch. Side by side they are like one wider group, which
// keeps addresses in long runs. Groups that have barriers or local memory come one after another.
enum packing { PACKING_NONE, PACKING_SIDE_BY_SIDE, PACKING_IN_TURN };

// Compared as bytes, so it has no padding.
struct variant {
  uint16_t instruments; // enum instrument
  uint16_t max_lanes;
  uint8_t isa;              // enum isa
  bool varies[3];           // whether a task has more than one work-item in each dimension
  uint8_t packing;          // enum packing
  bool translates_pointers; // the address of a pointer is not the pointer: 32 bits, or SVM
};

static inline bool variant_is_checked(const struct variant *variant) {
  return variant->instruments & ~INSTRUMENT_SYNC;
}
