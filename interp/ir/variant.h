// All that lowering knows of a launch. A kernel is lowered once for each variant that is used.
#pragma once

#include "runtime/assumptions.h"
#include "runtime/isa.h"

#include <stdint.h>

// How several small work-groups fill one batch. Side by side they are like one wider group, which
// keeps addresses in long runs. Groups that have barriers or local memory come one after another.
enum packing { PACKING_NONE, PACKING_SIDE_BY_SIDE, PACKING_IN_TURN };

// Compared as bytes, so it has no padding.
struct variant {
  uint16_t instruments; // a bit for each row of interp/instruments/table.h
  uint16_t assumptions; // enum assumption
  uint16_t max_lanes;
  uint16_t smallest_sub_group; // of the launch, or 0 if the module has no cooperative matrices
  uint16_t packed_dimension;   // a packed task has all the work-groups of those before it
  uint8_t isa;                 // enum isa
  bool varies[3];              // whether a task has more than one work-item in each dimension
  uint8_t packing;             // enum packing
  bool translates_pointers;    // the address of a pointer is not the pointer: 32 bits, or SVM
  bool is_checked;             // some instrument is not stateless
  bool tracks_lifetimes;       // some instrument needs them
};
