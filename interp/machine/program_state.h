// What all the kernels of a program share: its module, and the variables and pipes that it
// declares.
#pragma once

#include "base/map.h"
#include "spirv/module.h"

struct program_state {
  struct arena *arena; // the program's
  const struct spirv_module *module;
  const char *file;
  bool may_keep_addresses; // see interp/addresses.h

  // Program-scope variables in global and constant memory. They are the first objects of each run.
  struct map variables; // from ids
  struct object *objects;
  uint32_t object_count;
  uint64_t variable_bytes, next_address;
  struct pipe_storage *pipes;
};
