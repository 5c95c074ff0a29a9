// What the module exports.
#include "oracle/native/compile/formats.h"
#include "oracle/native/harness/llvm_builder.h"
#include "oracle/native/run/run.h"

#include <llvm-c/ErrorHandling.h>
#include <string.h>
#include <sys/mman.h>

struct native_compilation {
  struct compiler compiler;
  const struct source *source;
  const struct harness_options *harness_options;
  struct harness *harness;
};

static void read_module(void *context) {
  struct native_compilation *compilation = context;
  struct compiler *compiler = &compilation->compiler;
  compiler->program->file = arena_string(compiler->arena, compilation->source->name);
  compile_parse(compiler, compilation->source);
  compile_verify(compiler);
}

// LLVM's handler takes no context.
static _Thread_local struct compiler *emitting;

// The backend has no other way to say that it cannot compile something, such as an intrinsic of
// another target. It is left in the middle of its work, so its context is never freed.
static void refuse_module(const char *reason) {
  struct compiler *compiler = emitting;
  compiler->context = NULL;
  compiler->machine = NULL;
  arena_fail(compiler->arena, "%s: LLVM's x86 backend gives up: %.*s", compiler->program->file,
             (int)strcspn(reason, "\n"), reason);
}

static void compile_module(void *context) {
  struct compiler *compiler = &((struct native_compilation *)context)->compiler;
  read_module(context);
  compile_outline(compiler);
  compile_claim_names(compiler);
  compile_expand_matrices(compiler);
  compile_expand_small_floats(compiler);
  compile_note_excluded_values(compiler);
  compile_rewrite_spirv_calls(compiler);
  compile_apply_float_modes(compiler);
  compile_expand_intrinsics(compiler);
  compile_bind_library(compiler);
  compile_retarget(compiler);
  compile_add_entries(compiler);
  compile_adapt_calls(compiler);
  // Before inlining can fold any, and again for those that SROA makes.
  compile_expand_odd_lanes(compiler);
  compile_simplify(compiler);
  compile_expand_odd_lanes(compiler);
  compile_list_variables(compiler);
  compile_survey(compiler);
  compile_guard_indirect_calls(compiler);
  compile_instrument(compiler);
  compile_place_variables(compiler);
  emitting = compiler;
  LLVMInstallFatalErrorHandler(refuse_module);
  compile_emit(compiler);
}

static void compiler_free(struct compiler *compiler) {
  if (compiler->builder)
    LLVMDisposeBuilder(compiler->builder);
  if (compiler->context) // with its modules
    LLVMContextDispose(compiler->context);
  if (compiler->machine) {
    LLVMDisposeTargetData(compiler->layout);
    LLVMDisposeTargetMachine(compiler->machine);
  }
  if (compiler->library)
    munmap((void *)compiler->library, compiler->library_size);
  text_free(&compiler->edited);
}

static void program_destroy(struct native_program *program) {
  if (!program)
    return;
  jit_destroy(program->jit);
  fibers_destroy(program->idle_fibers);
  pages_free(&program->pages);
  pthread_mutex_destroy(&program->lock);
  arena_destroy(program->arena);
}

static struct native_program *program_build(struct native_compilation compilation,
                                            struct native_options options, void (*work)(void *),
                                            struct error *error) {
  struct native_program *program = ARENA_CREATE_OWNER(struct native_program);
  if (!program) {
    error_out_of_memory(error);
    return NULL;
  }
  pthread_mutex_init(&program->lock, NULL);
  program->lifetime = LIFETIME_INITIAL;
  compilation.compiler = (struct compiler){program->arena, program, options};
  const bool built = arena_guard(program->arena, work, &compilation, error);
  LLVMResetFatalErrorHandler();
  compiler_free(&compilation.compiler);
  if (built)
    return program;
  program_destroy(program);
  return NULL;
}

static struct native_program *program_create(const struct source *source,
                                             struct native_options options, struct error *error) {
  struct native_program *program =
      program_build((struct native_compilation){.source = source}, options, compile_module, error);
  for (size_t i = 0; program && i < program->variables.count; i++)
    variable_reset(&program->variables.items[i], 0);
  return program;
}

static bool verify(const struct source *source, struct error *error) {
  struct native_program *program = program_build((struct native_compilation){.source = source},
                                                 (struct native_options){0}, read_module, error);
  const bool is_valid = program != NULL;
  program_destroy(program);
  return is_valid;
}

static void write_harness(void *context) {
  struct native_compilation *compilation = context;
  read_module(context);
  llvm_add_harness(&compilation->compiler, compilation->harness_options, compilation->harness);
}

static bool add_harness(const struct source *source, const struct harness_options *options,
                        struct harness *harness, struct error *error) {
  const struct native_compilation compilation = {
      .source = source, .harness_options = options, .harness = harness};
  struct native_program *program =
      program_build(compilation, (struct native_options){0}, write_harness, error);
  const bool is_added = program != NULL;
  program_destroy(program);
  return is_added;
}

static size_t kernel_count(const struct native_program *program) {
  return program->entries.count - program->joined_kernel_count;
}

static const char *kernel_name(const struct native_program *program, size_t index) {
  return program->entries.items[index].name;
}

static bool has_kernel(const struct native_program *program, const char *name) {
  return bytes_map_get(&program->entry_numbers, name, strlen(name));
}

static const uint8_t *export_bytes(const struct native_program *program,
                                   struct native_export wanted) {
  const uint64_t number = bytes_map_get(&program->export_numbers, wanted.name, strlen(wanted.name));
  const struct region *region = number ? &program->variables.items[number - 1].region : NULL;
  return region && region->size == wanted.size ? region_bytes(region) : NULL;
}

static struct native_probe *probe(struct native_program *program) {
  return &program->probe;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): native_load finds it by name
__attribute__((visibility("default"))) const struct native_module lockstep_native_module = {
    .create = program_create,
    .destroy = program_destroy,
    .verify = verify,
    .add_harness = add_harness,
    .kernel_count = kernel_count,
    .kernel_name = kernel_name,
    .has_kernel = has_kernel,
    .export_bytes = export_bytes,
    .kernel = kernel_open,
    .facts = kernel_facts,
    .cover_blocks = kernel_cover_blocks,
    .probe = probe,
    .reset = kernel_reset,
};
