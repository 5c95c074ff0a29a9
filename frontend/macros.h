// Finds the names in OpenCL C whose meaning as a macro may change from one compiler or device to
// the next. It reads every branch of an #if, since another compiler may take any of them.
#pragma once

#include "frontend/frontend.h"
#include "frontend/words.h"

enum macro_kind {
  MACRO_FIXED,      // OpenCL or the program gives its value, but a compiler may define it or not
  MACRO_OF_DEVICE,  // such as __OPENCL_VERSION__, cl_khr_fp16 or __clang_major__
  MACRO_OF_LIBRARY, // it describes what a builtin returns, such as FP_ILOGB0
  MACRO_OF_BUILD,   // it may change from one build to the next, such as __FILE__
  MACRO_QUERY,      // it asks the compiler a question, such as __has_builtin
};

enum macro_kind macros_kind_of(const char *name);

// Lists each name once: those that a conditional directive tests, and those of any kind but
// MACRO_FIXED wherever they stand. False if a header cannot be followed. Use it under arena_guard.
bool macros_list_open(struct arena *arena, const struct source *source, const char *build_options,
                      struct words *names);
