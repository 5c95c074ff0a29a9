#include "interp/program.h"

#include "interp/addresses.h"
#include "interp/compiler/compiler.h"
#include "interp/engine.h"
#include "interp/families.h"
#include "interp/known_kernels.h"
#include "interp/pipeline.h"
#include "interp/pipes/pipes.h"
#include "spirv/legalize.h"

#include <stdlib.h>

enum { JOINED_KERNELS = 2 };

static bool choose_isa(struct variant *variant, struct error *error) {
  static const char *const NAMES[ISA_COUNT] = {"baseline", "avx2", "avx512"};
  const char *name = getenv("LOCKSTEP_ISA");
  variant->isa = isa_best();
  if (!name || !*name)
    return true;
  for (enum isa isa = ISA_BASELINE; isa < ISA_COUNT; isa++)
    if (strcasecmp(name, NAMES[isa]) == 0) {
      variant->isa = isa;
      if (isa > isa_best())
        return error_set(error, "LOCKSTEP_ISA: this processor lacks %s", name);
      return true;
    }
  return error_set(error, "LOCKSTEP_ISA: '%s' is not baseline, avx2 or avx512", name);
}

static bool list_kernels(struct interp_program *program, struct error *error) {
  struct signature *signatures;
  size_t count;
  if (!signatures_from_module(program->arena, program->state.module, &signatures, &count, error))
    return false;
  program->kernels = ARENA_TRY_ARRAY(program->arena, struct interp_kernel, count + JOINED_KERNELS);
  if (!program->kernels)
    return error_out_of_memory(error);
  program->kernel_count = count;
  for (size_t index = 0; index < count; index++)
    program->kernels[index] =
        (struct interp_kernel){{&INTERP_ENGINE, &signatures[index]}, program, index};
  return true;
}

// NULL if the module has no functions to run in that way.
static struct kernel *join(struct interp_program *program, size_t index, const char *name,
                           SpvExecutionMode mode) {
  const struct spirv_functions functions =
      spirv_functions_run_as(program->arena, program->state.module, mode);
  if (!functions.count)
    return NULL;
  struct signature *signature = ARENA_NEW(program->arena, struct signature);
  *signature =
      (struct signature){.name = name, .address_bits = program->state.module->address_bits};
  program->kernels[index] =
      (struct interp_kernel){{&INTERP_ENGINE, signature}, program, index, functions};
  return &program->kernels[index].kernel;
}

static void describe_lifetime(void *context) {
  struct interp_program *program = context;
  struct lifetime *lifetime = &program->lifetime;
  const size_t count = program->kernel_count;
  *lifetime = LIFETIME_INITIAL;
  lifetime->initializers = join(program, count, LIFETIME_INITIALIZERS, SpvExecutionModeInitializer);
  lifetime->finalizers = join(program, count + 1, LIFETIME_FINALIZERS, SpvExecutionModeFinalizer);
  for (size_t index = 0; index < count; index++)
    program->kernels[index].kernel.lifetime = interp_lifetime(program);
}

static bool fill_program(struct interp_program *program, const char *file, struct error *error) {
  program->state.file = arena_try_string(program->arena, file);
  program->compiler = compiler_create();
  if (!program->state.file || !program->compiler)
    return error_out_of_memory(error);
  if (!spirv_legalize(program->state.module, &program->legalized, error))
    return false;
  if (program->legalized)
    program->state.module = program->legalized;
  program->state.may_keep_addresses = addresses_may_be_kept(program->state.module);
  program->plain_variant =
      (struct variant){.max_lanes = MAX_LANES,
                       .varies = {true},
                       .translates_pointers = program->state.module->address_bits == 32};
  if (spirv_has_capability(program->state.module, SpvCapabilityCooperativeMatrixKHR))
    program->plain_variant.smallest_sub_group = LAUNCH_DEFAULT_SUB_GROUP_SIZE;
  if (!choose_isa(&program->plain_variant, error) || !list_kernels(program, error) ||
      !arena_guard(program->arena, describe_lifetime, program, error) ||
      !lower_program_variables(&program->state, &program->plain_variant, instruction_families,
                               error))
    return false;
  program->state.pipes = pipe_storage_create(program->state.module, error);
  return program->state.pipes != NULL;
}

struct interp_program *interp_program_create(const struct spirv_module *module, const char *file,
                                             struct error *error) {
  struct interp_program *program = ARENA_CREATE_OWNER(struct interp_program);
  if (!program) {
    error_out_of_memory(error);
    return NULL;
  }
  program->state = (struct program_state){.arena = program->arena, .module = module};
  pthread_mutex_init(&program->lowering, NULL);
  if (fill_program(program, file, error))
    return program;
  interp_program_destroy(program);
  return NULL;
}

void interp_program_destroy(struct interp_program *program) {
  if (!program)
    return;
  compiler_destroy(program->compiler); // first, since its thread reads the code
  for (size_t index = 0; program->kernels && index < program->kernel_count + JOINED_KERNELS;
       index++)
    for (struct lowered *lowered = program->kernels[index].lowered, *next; lowered;
         lowered = next) {
      next = lowered->next;
      arena_destroy(lowered->arena);
    }
  pipe_storage_destroy(program->state.pipes);
  spirv_module_destroy(program->legalized);
  text_free(&program->digest);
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
  return program->state.variable_bytes;
}

struct lifetime *interp_lifetime(struct interp_program *program) {
  struct lifetime *lifetime = &program->lifetime;
  return lifetime->initializers || lifetime->finalizers ? lifetime : NULL;
}

uint8_t *interp_variable(struct interp_program *program, uint32_t id, size_t *size) {
  const struct ir_variable *variable = (void *)(uintptr_t)map_get(&program->state.variables, id);
  if (!variable || variable->space != SPACE_GLOBAL)
    return NULL;
  *size = variable->size;
  return program->state.objects[variable->object].data;
}

void interp_move_variable(struct interp_program *program, uint32_t id, uint8_t *data) {
  const struct ir_variable *variable = (void *)(uintptr_t)map_get(&program->state.variables, id);
  program->state.objects[variable->object].data = data;
}

void program_visit_variables(struct kernel *kernel, variable_visitor *visit, void *visitor) {
  const struct program_state *state = &((struct interp_kernel *)kernel)->program->state;
  const bool has_addresses = state->may_keep_addresses && state->module->address_bits == 64;
  SPIRV_FOR_EACH (global, state->module, state->module->declarations) {
    if (global.opcode != SpvOpVariable)
      continue;
    const struct ir_variable *variable =
        (void *)(uintptr_t)map_get(&state->variables, global.result);
    if (!variable)
      continue;
    const struct object *object = &state->objects[variable->object];
    const char *name = spirv_name(state->module, global.result);
    if (!name || !*name)
      name = spirv_linkage(state->module, global.result, NULL);
    const bool is_constant = variable->space != SPACE_GLOBAL ||
                             spirv_decoration(state->module, global.result, SpvDecorationConstant);
    visit(visitor,
          &(struct program_variable){name ? name : variable->name, object->data, variable->size,
                                     has_addresses ? object->address : 0, is_constant});
  }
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

// Accepts NULL.
static bool make_ready(struct kernel *visible, struct error *error) {
  struct interp_kernel *kernel = (struct interp_kernel *)visible;
  if (!kernel || kernel->is_ready)
    return true;
  if (!known_kernels_find(kernel)) {
    kernel->plain = find_or_lower(kernel, &kernel->program->plain_variant, error);
    if (!kernel->plain)
      return false;
    visible->local_bytes = kernel->plain->local_bytes;
    visible->private_bytes = kernel->plain->private_bytes;
    known_kernels_add(kernel);
  }
  visible->may_keep_addresses = kernel->program->state.may_keep_addresses;
  kernel->is_ready = true;
  return true;
}

void interp_use_cache(struct interp_program *program) {
  program->uses_cache = true;
}

struct kernel *interp_kernel(struct interp_program *program, size_t index, struct error *error) {
  struct kernel *kernel = &program->kernels[index].kernel;
  pthread_mutex_lock(&program->lowering);
  const bool is_ready = make_ready(kernel, error) &&
                        make_ready(program->lifetime.initializers, error) &&
                        make_ready(program->lifetime.finalizers, error);
  pthread_mutex_unlock(&program->lowering);
  return is_ready ? kernel : NULL;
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
