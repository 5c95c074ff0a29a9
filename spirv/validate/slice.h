// SPIRV-Tools compares each entry point with every other, so a module with many is validated in
// slices: some of its entry points, and all that they refer to. Every instruction is in at least
// one slice. Private to this folder; the arena owns the tables, and the caller holds its guard.
#pragma once

#include "spirv/module.h"

enum { SPIRV_SLICE_ENTRY_POINTS = 256 };

// It starts as {module}.
struct spirv_slice {
  const struct spirv_module *module;
  uint32_t number;      // from 1
  uint32_t *last_slice; // by id: the last that held it. NULL if there is only one
};

// Moves to the next slice. False after the last.
bool spirv_next_slice(struct arena *arena, struct spirv_slice *slice);

// For a function, or an instruction outside functions.
bool spirv_slice_holds(const struct spirv_slice *slice, struct spirv_instruction instruction);
