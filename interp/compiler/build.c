#include "interp/compiler/build.h"

#include "base/background.h"
#include "frontend/cache.h"
#include "interp/compiler/execute.h"
#include "interp/compiler/source.h"

#include <stdlib.h>

enum { TIMEOUT_SECONDS = 120, OBJECT_LIMIT = 16 << 20, SHOWN_BYTES = 600 };

static bool run_compiler(const char *const *command, const struct text *source,
                         enum build_mode mode, const atomic_bool *cancelled, struct text *object,
                         struct error *error) {
  const struct process_request request = {command,
                                          source->data,
                                          source->size,
                                          .timeout_seconds = TIMEOUT_SECONDS,
                                          .output_limit = OBJECT_LIMIT,
                                          .cancelled = cancelled};
  struct process_result result;
  bool succeeded =
      (mode == BUILD_IN_BACKGROUND ? background_run : process_run)(&request, &result, error);
  if (succeeded && (result.ending != PROCESS_EXITED || result.code)) {
    struct text ending = {0};
    process_describe(&result, &ending);
    succeeded = error_set(error, "%s %s\n%.*s", command[0], text_string(&ending), SHOWN_BYTES,
                          text_string(&result.errors));
    text_free(&ending);
  }
  text_append(object, result.output.data, result.output.size);
  process_result_free(&result);
  return succeeded;
}

static bool load(struct compiled *compiled, const struct text *object, struct error *error) {
  if (object->failed)
    return error_out_of_memory(error);
  return machine_code_load(&compiled->machine_code, object, compiled->functions,
                           compiled->regions.count, error);
}

static bool compile(struct compiled *compiled, const struct text *source, enum build_mode mode,
                    const atomic_bool *cancelled, struct error *error) {
  const char *chosen = getenv("LOCKSTEP_COMPILER");
  const bool has_512_bits = compiled->target.variant.isa == ISA_AVX512;
  // clang-format off
  const char *const command[] = {
      chosen && *chosen ? chosen : LLVM_BIN_DIR "/clang", "-x", "c", "-std=gnu11", "-w", "-O2",
      has_512_bits ? "-march=x86-64-v4" : "-march=x86-64-v3", "-mprefer-vector-width=512",
      "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing", "-fwrapv", "-ffreestanding",
      "-nostdinc", "-fPIC", "-fvisibility=hidden", "-fno-stack-protector",
      "-fno-omit-frame-pointer", // without one, clang does not align the vectors that it spills
      "-fno-asynchronous-unwind-tables", "-fno-crash-diagnostics", "-c", "-o", "-", "-", NULL};
  // clang-format on
  struct text key = {0}, object = {0};
  cache_key_add_program(&key, command[0]);
  for (const char *const *word = command; *word; word++)
    cache_key_add(&key, *word, strlen(*word));
  cache_key_add(&key, source->data, source->size);
  bool is_loaded = false;
  if (cache_find_private(&key, &object))
    is_loaded = load(compiled, &object, error);
  else if (mode == BUILD_FROM_CACHE)
    error_set(error, "it is not in the cache");
  else if (run_compiler(command, source, mode, cancelled, &object, error) &&
           load(compiled, &object, error)) {
    cache_store(&key, &object, &(struct text){0});
    is_loaded = true;
  }
  text_free(&key);
  text_free(&object);
  return is_loaded;
}

static void lay_out(void *context) {
  struct compiled *compiled = context;
  struct arena *arena = compiled->arena;
  const struct code *code = compiled->target.code;
  compiled->regions = regions_find(arena, &compiled->target);
  compiled->functions = ARENA_ARRAY(arena, region_function *, compiled->regions.count);
  compiled->region_at = ARENA_ARRAY(arena, uint32_t, code->op_count);
  compiled->ops = arena_copy(arena, code->prologue, code->op_count * sizeof *code->prologue);
  for (uint32_t number = 0; number < compiled->regions.count; number++) {
    const uint32_t first = compiled->regions.items[number].first;
    compiled->region_at[first] = number;
    compiled->ops[first].run = execute_region;
  }
}

struct compiled *compiled_build(const struct region_target *target, enum build_mode mode,
                                const atomic_bool *cancelled, struct error *error) {
  struct compiled *compiled = ARENA_CREATE_OWNER(struct compiled);
  if (!compiled) {
    error_out_of_memory(error);
    return NULL;
  }
  compiled->target = *target;
  struct text source = {0};
  const bool is_built =
      arena_guard(compiled->arena, lay_out, compiled, error) &&
      (!compiled->regions.count || (source_write(target, &compiled->regions, &source, error) &&
                                    compile(compiled, &source, mode, cancelled, error)));
  text_free(&source);
  if (is_built)
    return compiled;
  compiled_destroy(compiled);
  return NULL;
}

void compiled_destroy(struct compiled *compiled) {
  if (!compiled)
    return;
  machine_code_unload(&compiled->machine_code);
  arena_destroy(compiled->arena);
}
