// What the module exports.
#include "oracle/native/compile/compile.h"
#include "oracle/native/run/run.h"

#include <string.h>
#include <sys/mman.h>

struct compilation {
  struct compiler compiler;
  const struct source *source;
};

static void read_module(void *context) {
  struct compilation *compilation = context;
  struct compiler *compiler = &compilation->compiler;
  compiler->program->file = arena_string(compiler->arena, compilation->source->name);
  compile_parse(compiler, compilation->source);
  compile_verify(compiler);
}

static void compile_module(void *context) {
  struct compiler *compiler = &((struct compilation *)context)->compiler;
  read_module(context);
  compile_claim_names(compiler);
  compile_expand_intrinsics(compiler);
  compile_rewrite_spirv_calls(compiler);
  compile_bind_library(compiler);
  compile_retarget(compiler);
  compile_add_entries(compiler);
  compile_adapt_calls(compiler);
  // Before inlining can fold any, and again for those that SROA makes.
  compile_expand_bitcasts(compiler);
  compile_simplify(compiler);
  compile_expand_bitcasts(compiler);
  compile_list_variables(compiler);
  compile_survey(compiler);
  compile_instrument(compiler);
  compile_place_variables(compiler);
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
  strands_destroy(program->idle_strands);
  pages_free(&program->pages);
  pthread_mutex_destroy(&program->lock);
  arena_destroy(program->arena);
}

static struct native_program *program_build(const struct source *source, const char *only_kernel,
                                            void (*work)(void *), struct error *error) {
  struct native_program *program = ARENA_CREATE_OWNER(struct native_program);
  if (!program) {
    error_out_of_memory(error);
    return NULL;
  }
  pthread_mutex_init(&program->lock, NULL);
  struct compilation compilation = {{program->arena, program, only_kernel}, source};
  const bool built = arena_guard(program->arena, work, &compilation, error);
  compiler_free(&compilation.compiler);
  if (built)
    return program;
  program_destroy(program);
  return NULL;
}

static void program_reset(struct native_program *program) {
  VECTOR_FOR_EACH (variable, &program->variables) {
    if (variable->initial)
      memcpy(variable->storage, variable->initial, variable->size);
    else
      memset(variable->storage, program->probe.choices.fill, variable->size);
  }
  program->probe.writer = NULL;
  program->probe.undefined = NULL;
  program->probe.used_open_value = program->probe.stored_nan = false;
  memset(program->coverage, 0, program->block_count);
}

static struct native_program *program_create(const struct source *source, const char *only_kernel,
                                             struct error *error) {
  struct native_program *program = program_build(source, only_kernel, compile_module, error);
  if (program)
    program_reset(program);
  return program;
}

static bool verify(const struct source *source, struct error *error) {
  struct native_program *program = program_build(source, NULL, read_module, error);
  const bool is_valid = program != NULL;
  program_destroy(program);
  return is_valid;
}

static size_t kernel_count(const struct native_program *program) {
  return program->entries.count;
}

static const char *kernel_name(const struct native_program *program, size_t index) {
  return program->entries.items[index].name;
}

static struct native_probe *probe(struct native_program *program) {
  return &program->probe;
}

// NOLINTNEXTLINE(misc-use-internal-linkage): native_load finds it by name
__attribute__((visibility("default"))) const struct native_module lockstep_native_module = {
    .create = program_create,
    .destroy = program_destroy,
    .verify = verify,
    .kernel_count = kernel_count,
    .kernel_name = kernel_name,
    .kernel = kernel_open,
    .facts = kernel_facts,
    .cover_blocks = kernel_cover_blocks,
    .probe = probe,
    .reset = program_reset,
};
