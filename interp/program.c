#include "interp/program.h"

#include "interp/pipeline.h"
#include "interp/pipes/pipes.h"
#include "interp/run/engine.h"

#include <stdlib.h>

static bool choose_isa(struct variant *variant, struct error *error) {
  static const char *const NAMES[ISA_COUNT] = {"baseline", "avx2", "avx512"};
  const char *name = getenv("LOCKSTEP_ISA");
  variant->isa = isa_best();
  if (!name || !*name)
    return true;
  for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++)
    if (strcasecmp(name, NAMES[isa]) == 0) {
      variant->isa = isa;
      return isa <= isa_best() || error_set(error, "LOCKSTEP_ISA: this processor lacks %s", name);
    }
  return error_set(error, "LOCKSTEP_ISA: '%s' is not baseline, avx2 or avx512", name);
}

static bool list_kernels(struct interp_program *program, struct error *error) {
  struct signature *signatures;
  size_t count;
  if (!signatures_from_module(program->arena, program->module, &signatures, &count, error))
    return false;
  program->kernels = ARENA_ARRAY(program->arena, struct interp_kernel, count);
  if (!program->kernels)
    return error_out_of_memory(error);
  program->kernel_count = count;
  for (size_t index = 0; index < count; index++)
    program->kernels[index] =
        (struct interp_kernel){{&INTERP_ENGINE, &signatures[index]}, program, index};
  return true;
}

static bool fill_program(struct interp_program *program, const char *file, struct error *error) {
  program->file = arena_string(program->arena, file);
  if (!program->file)
    return error_out_of_memory(error);
  program->plain_variant =
      (struct variant){.max_lanes = MAX_LANES,
                       .varies = {true},
                       .translates_pointers = program->module->address_bits == 32};
  return choose_isa(&program->plain_variant, error) && list_kernels(program, error) &&
         program_create_variables(program, error) &&
         (program->pipes = pipe_storage_create(program->module, error));
}

struct interp_program *interp_program_create(const struct spirv_module *module, const char *file,
                                             struct error *error) {
  struct interp_program *program = ARENA_CREATE_OWNER(struct interp_program);
  if (!program) {
    error_out_of_memory(error);
    return NULL;
  }
  program->module = module;
  pthread_mutex_init(&program->lowering, NULL);
  if (fill_program(program, file, error))
    return program;
  interp_program_destroy(program);
  return NULL;
}

void interp_program_destroy(struct interp_program *program) {
  if (!program)
    return;
  for (size_t index = 0; index < program->kernel_count; index++)
    for (struct lowered *lowered = program->kernels[index].lowered, *next; lowered;
         lowered = next) {
      next = lowered->next;
      arena_destroy(lowered->arena);
    }
  pipe_storage_destroy(program->pipes);
  pthread_mutex_destroy(&program->lowering);
  arena_destroy(program->arena);
}

size_t interp_kernel_count(const struct interp_program *program) {
  return program->kernel_count;
}

const struct signature *interp_signature(const struct interp_program *program, size_t index) {
  return program->kernels[index].kernel.signature;
}

size_t interp_global_variable_bytes(const struct interp_program *program) {
  return program->variable_bytes;
}

uint8_t *interp_variable(struct interp_program *program, uint32_t id, size_t *size) {
  const struct ir_variable *variable = (void *)(uintptr_t)map_get(&program->variables, id);
  if (!variable || variable->space != SPACE_GLOBAL)
    return NULL;
  *size = variable->size;
  return program->objects[variable->object].data;
}

struct pipe_storage *interp_pipe_storage(const struct interp_program *program) {
  return program->pipes;
}

static const struct code *find_or_lower(struct interp_kernel *kernel, const struct variant *variant,
                                        struct error *error) {
  struct lowered *lowered = kernel->lowered;
  while (lowered && memcmp(&lowered->variant, variant, sizeof *variant) != 0)
    lowered = lowered->next;
  if (lowered)
    return lowered->code;
  lowered = pipeline_run(kernel, variant, NULL, error);
  if (!lowered)
    return NULL;
  lowered->next = kernel->lowered;
  kernel->lowered = lowered;
  return lowered->code;
}

const struct code *program_code(struct interp_kernel *kernel, const struct variant *variant,
                                struct error *error) {
  pthread_mutex_lock(&kernel->program->lowering);
  const struct code *code = find_or_lower(kernel, variant, error);
  pthread_mutex_unlock(&kernel->program->lowering);
  return code;
}

struct kernel *interp_kernel(struct interp_program *program, size_t index, struct error *error) {
  struct interp_kernel *kernel = &program->kernels[index];
  pthread_mutex_lock(&program->lowering);
  const struct code *plain = find_or_lower(kernel, &program->plain_variant, error);
  if (plain && !kernel->plain) {
    kernel->plain = plain;
    kernel->kernel.local_bytes = plain->local_bytes;
    kernel->kernel.private_bytes = plain->private_bytes;
  }
  pthread_mutex_unlock(&program->lowering);
  return plain ? &kernel->kernel : NULL;
}

bool interp_print_lowered(struct interp_program *program, size_t index, struct text *text,
                          struct error *error) {
  struct variant variant = program->plain_variant;
  variant.varies[1] = variant.varies[2] = true;
  const struct lowered *lowered = pipeline_run(&program->kernels[index], &variant, text, error);
  if (lowered)
    arena_destroy(lowered->arena);
  return lowered;
}
