// How compiled code goes about one read or write.
#pragma once

#include "interp/compiler/regions.h"
#include "interp/machine/view.h"

enum access_form {
  FORM_ONE_PLACE, // all lanes are at one position in the object
  FORM_LINE,      // each lane is `pitch` components after the one before
  FORM_SCATTERED,
};

struct access_plan {
  enum lane_layout layout; // that the object most likely has
  enum access_form form;   // to try first
  uint32_t pitch;
  bool may_scatter; // it is tried next, before the access goes to the interpreter
  uint32_t spacing; // of scattered lanes, in bytes, if that is likely even and small; otherwise 0
};

struct access_plan plan_access(const struct region_target *target, uint32_t op, uint32_t width);

// The size of the op's object, if that is a variable which surely has this layout and allows the
// access. Otherwise 0.
uint64_t plan_known_size(const struct region_target *target, uint32_t op, enum lane_layout layout);

// The widest vector for which the guess at the op's stride holds.
uint32_t plan_widest(const struct region_target *target, uint32_t op);

static inline bool plan_is_constant(const struct code *code, uint32_t offset) {
  return offset < code->constant_count * sizeof *code->constants;
}
