// The functions that a module wants run before its first kernel, and after its last.
//
// A module names them in two ways: as entry points with the execution mode Initializer or
// Finalizer, or, with function pointers, in LLVM's lists llvm.global_ctors and llvm.global_dtors.
#pragma once

#include "spirv/module.h"

struct spirv_functions {
  const spirv_id *items;
  size_t count;
};

// `mode` is Initializer or Finalizer. They come in the order in which to run them: those of the
// list by priority, then the rest in the order of their modes. A malformed list is arena_fail.
struct spirv_functions spirv_functions_run_as(struct arena *arena,
                                              const struct spirv_module *module,
                                              SpvExecutionMode mode);

// Whether the instruction defines one of LLVM's two lists.
bool spirv_is_function_list(const struct spirv_module *module, struct spirv_instruction variable);
