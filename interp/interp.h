// The interpreter: an engine that runs SPIR-V kernels in batches of lanes.
//
// A program holds a module's program-scope variables and its lowered kernels. It borrows the
// module, which must outlive it. Any thread may use it.
#pragma once

#include "base/text.h"
#include "runtime/engine.h"

struct interp_program;

// Findings point at `file` where the module has no lines. The handlers are the best that the
// processor has, unless LOCKSTEP_ISA names others: baseline, avx2 or avx512.
struct interp_program *interp_program_create(const struct spirv_module *module, const char *file,
                                             struct error *error);
void interp_program_destroy(struct interp_program *program);

size_t interp_kernel_count(const struct interp_program *program);
const struct signature *interp_signature(const struct interp_program *program, size_t index);
size_t interp_global_variable_bytes(const struct interp_program *program);

// NULL if the module has no initializers or finalizers.
struct lifetime *interp_lifetime(struct interp_program *program);

// The contents of the OpVariable `id`, or NULL unless it is at program scope in global memory.
uint8_t *interp_variable(struct interp_program *program, uint32_t id, size_t *size);

// Keeps such a variable in the caller's memory from now on, and copies nothing.
void interp_move_variable(struct interp_program *program, uint32_t id, uint8_t *data);

// Lowers the kernel when first asked, and refuses by name and place what cannot run.
// The program owns the result.
struct kernel *interp_kernel(struct interp_program *program, size_t index, struct error *error);

// From now on, a kernel that the build cache knows to be runnable is lowered only when launched.
void interp_use_cache(struct interp_program *program);

// Appends the kernel's lane code.
bool interp_print_lowered(struct interp_program *program, size_t index, struct text *text,
                          struct error *error);
