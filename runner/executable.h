// The one way to load a program, for the command line, the C API, the driver and the oracle.
//
//   source ─ front end ─ specialization ─ supplied builtins, signatures ─ interpreter
//   └───────────────────── executable_load ───────────────────────────┘   executable_start
//                                         └───── executable_adopt ────┘
//
// An executable owns all that it points to. All zeros is empty, and a failed load leaves it so.
#pragma once

#include "frontend/frontend.h"
#include "runner/specialize.h"
#include "runtime/engine.h"
#include "spirv/module.h"

struct interp_program;

struct executable {
  struct arena *arena;
  struct spirv_module *module;
  struct signature *signatures; // one for each kernel
  size_t kernel_count;
  struct interp_program *program; // NULL until executable_start
};

bool executable_load(struct executable *executable, const struct source *source,
                     const struct frontend_options *options,
                     const struct specialization *specializations, size_t count,
                     struct error *error);

// Takes a module that is valid and specialized. Given NULL it fails, and leaves the error alone.
bool executable_adopt(struct executable *executable, struct spirv_module *module,
                      struct error *error);

// Gives the program its variables, so that the interpreter can run its kernels.
bool executable_start(struct executable *executable, struct error *error);

// For a started program whose kernels may be asked for and then never launched.
void executable_use_cache(const struct executable *executable);

// Starts it afresh, with the first contents of its variables. Its kernels are made anew.
bool executable_restart(struct executable *executable, struct error *error);

void executable_free(struct executable *executable);

bool executable_find_kernel(const struct executable *executable, const char *name, size_t *index,
                            struct error *error);

// The index of the only kernel, not counting initializers and finalizers. `count` if there is none,
// or there are several.
size_t signatures_lone_kernel(const struct signature *signatures, size_t count);

// The rest need a started executable. Any thread may call them.

// Lowers the kernel when first asked, and refuses by name and place what cannot run.
struct kernel *executable_kernel(const struct executable *executable, size_t index,
                                 struct error *error);

// Appends the kernel's lane code.
bool executable_print_lowered(const struct executable *executable, size_t index, struct text *text,
                              struct error *error);

// NULL if the module has no initializers or finalizers.
struct lifetime *executable_lifetime(const struct executable *executable);

// The contents of the OpVariable `id`, or NULL unless it is at program scope in global memory.
uint8_t *executable_variable(const struct executable *executable, uint32_t id, size_t *size);

// Keeps such a variable in the caller's memory from now on, and copies nothing.
void executable_move_variable(const struct executable *executable, uint32_t id, uint8_t *data);

size_t executable_variable_bytes(const struct executable *executable); // of all of them
