// What is left of a function when only the places of its annotations matter: its control flow, its
// calls, its loop controls and its buffer locations. LLVM IR and SPIR-V are each read into this
// form, so that either can be compared with either. The reader's arena owns it.
#pragma once

#include "base/dominators.h"

// The origin of a pointer is the position of the parameter that it was computed from. A function's
// private arrays count down from ORIGIN_FIRST_ARRAY, in the order of their declarations.
enum { ORIGIN_UNKNOWN = -1, ORIGIN_FIRST_ARRAY = -2 };

#define CLANG_KERNEL_BODY_PREFIX "__clang_ocl_kern_imp_" // no part of the name that users know
#define BUFFER_LOCATION_NAME "buffer location"
#define PARALLEL_ACCESSES_NAME "llvm.loop.parallel_access_indices"

struct annotation {
  const char *name; // LLVM's, where it has one
  int64_t value;
  bool has_value;
  int32_t origin; // of the pointer that it is about, if there is one
};

enum mark_kind {
  MARK_CALL,
  MARK_BUFFER_LOCATION,
  MARK_LOOP_CONTROL,      // of the innermost loop around the block
  MARK_BACK_EDGE_CONTROL, // of the loop that the block branches back to
};

struct mark {
  enum mark_kind kind;
  uint32_t block;
  struct annotation annotation;

  // Of a call.
  const struct outline *callee;
  const int32_t *origins; // one for each argument
  size_t argument_count;
};

// What a block, or a loop, does.
struct activity {
  uint32_t operations; // of arithmetic
  uint32_t effects;    // calls, and accesses of anything but the function's own variables
};

struct outline {
  const char *name;
  bool calls_through_pointers;
  int32_t array_count; // of private arrays
  VECTOR(struct activity) blocks;
  edge_list edges;
  VECTOR(struct mark) marks; // in the order of the code
};
