// From lane code to compiled regions, by way of the cache or of clang in a child process.
#pragma once

#include "interp/compiler/machine_code.h"
#include "interp/compiler/regions.h"

#include <stdatomic.h>

// Its arena owns it, and it never changes.
struct compiled {
  struct arena *arena;
  struct region_target target;
  region_list regions;
  region_function **functions; // by region
  uint32_t *region_at;         // by the number of a region's first op
  struct op *ops;              // a copy of the code's, in which those ops run their regions
  struct machine_code machine_code;
};

enum build_mode { BUILD_FROM_CACHE, BUILD_IN_BACKGROUND, BUILD_AT_ONCE };

// `cancelled` may be NULL. BUILD_IN_BACKGROUND is for a thread that may call background_run.
struct compiled *compiled_build(const struct region_target *target, enum build_mode mode,
                                const atomic_bool *cancelled, struct error *error);
void compiled_destroy(struct compiled *compiled); // accepts NULL
