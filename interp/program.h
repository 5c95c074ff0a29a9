// The inside of an interp_program.
#pragma once

#include "interp/interp.h"
#include "interp/run/batch.h"
#include "spirv/module.h"

#include <pthread.h>

struct lowered {
  struct variant variant;
  struct arena *arena; // owns this and the code
  const struct code *code;
  struct lowered *next;
};

struct interp_kernel {
  struct kernel kernel; // first, so that the engine can get back here
  struct interp_program *program;
  size_t index;
  const struct code *plain; // for a launch in one dimension with nothing special
  struct lowered *lowered;
};

struct interp_program {
  struct arena *arena;
  const struct spirv_module *module;
  const char *file;
  struct variant plain_variant;

  struct interp_kernel *kernels;
  size_t kernel_count;
  pthread_mutex_t lowering;

  // Program-scope variables in global and constant memory. They are the first objects of each run.
  struct map variables; // from ids
  struct object *objects;
  uint32_t object_count;
  uint64_t variable_bytes, next_address;
  struct pipe_storage *pipes;
};

// The kernel's code for a variant, lowered when first asked for.
const struct code *program_code(struct interp_kernel *kernel, const struct variant *variant,
                                struct error *error);

// Allocates and initialises the program-scope variables.
bool program_create_variables(struct interp_program *program, struct error *error);

// What a private variable takes in each lane.
static inline uint64_t variable_room(const struct ir_variable *variable) {
  return (variable->size + 3) / 4 * 4;
}
