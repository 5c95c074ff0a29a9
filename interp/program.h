// The inside of an interp_program.
#pragma once

#include "interp/interp.h"
#include "interp/machine/batch.h"
#include "runtime/scheduler/lifetime.h"
#include "spirv/initializers.h"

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
  struct spirv_functions joined; // what it calls, if it runs the initializers or the finalizers
  const struct code *plain;      // of the plain variant; NULL if the cache made it ready
  bool is_ready;                 // `kernel` is filled in
  struct lowered *lowered;
};

struct interp_program {
  struct arena *arena;
  struct program_state state;
  struct spirv_module
      *legalized;               // the module, if that is not the caller's own; see spirv/legalize.h
  struct variant plain_variant; // for a launch in one dimension with nothing special

  struct interp_kernel *kernels; // the entry points, and then the two kernels of `lifetime`
  size_t kernel_count;
  pthread_mutex_t lowering;
  struct lifetime lifetime;
  struct tier_compiler *compiler;
  bool uses_cache;    // see known_kernels.h
  struct text digest; // of the module, once it is needed
};

// The kernel's code for a variant, lowered when first asked for.
const struct code *program_code(struct interp_kernel *kernel, const struct variant *variant,
                                struct error *error);

void program_visit_variables(struct kernel *kernel, variable_visitor *visit, void *visitor);
