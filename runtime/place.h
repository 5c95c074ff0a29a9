// A position in a kernel's source, with the chain of calls that led there. Whoever made a place
// owns it, its strings and its callers.
#pragma once

#include "base/arena.h"

#include <stdint.h>

struct place {
  const char *file;      // never NULL: without line information it is the module's own file
  uint32_t line, column; // 0 if not known
  const char *function;  // the function that the instruction is in, or NULL
  uint32_t instruction;  // tells instructions apart where there are no lines

  // The call of `function`, or NULL in the kernel itself. All the places of one inlined call share
  // this pointer, and no two calls do.
  const struct place *caller;
};

// These three leave the callers out. A line can become many instructions, which are one position.
uint32_t place_position_in_line(const struct place *place);
int place_compare(const struct place *left, const struct place *right);
uint64_t place_hash(uint64_t seed, const struct place *place);

// A copy with its strings and callers. NULL when memory runs out.
struct place *place_try_copy(struct arena *arena, const struct place *place);

// Whether a file is a header of SYCL or of the C++ library, where a user has nothing to repair.
bool place_file_is_library(const char *file);
