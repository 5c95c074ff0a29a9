#include "frontend/frontend.h"

#include "base/file.h"
#include "frontend/cache.h"
#include "frontend/clang.h"
#include "frontend/origin.h"
#include "spirv/read.h"
#include "spirv/validate.h"
#include "spirv/write.h"

#include <string.h>
#include <strings.h>

static const char *const suffixes[] = {
    [FORMAT_OPENCL_C] = ".cl",           [FORMAT_LLVM_TEXT] = ".ll",
    [FORMAT_LLVM_BITCODE] = ".bc",       [FORMAT_SPIRV_BINARY] = ".spv",
    [FORMAT_SPIRV_ASSEMBLY] = ".spvasm", [FORMAT_SPIRV_TEXT] = ".spt",
};

static bool find_suffix(const char *path, enum source_format *format) {
  for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
    if (strcasecmp(file_suffix(path), suffixes[i]) == 0) {
      *format = (enum source_format)i;
      return true;
    }
  }
  return false;
}

// A binary file says what it is, whatever its name.
static bool find_format(const char *path, const struct text *contents, enum source_format *format) {
  static const char bitcode_magic[] = "BC\xc0\xde";
  if (spirv_is_binary(text_string(contents), contents->size))
    *format = FORMAT_SPIRV_BINARY;
  else if (strncmp(text_string(contents), bitcode_magic, strlen(bitcode_magic)) == 0)
    *format = FORMAT_LLVM_BITCODE;
  else if (strcmp(path, "-") == 0 || clang_is_cxx_file(path))
    *format = FORMAT_OPENCL_C;
  else
    return find_suffix(path, format);
  return true;
}

bool frontend_read(const char *path, struct text *contents, struct source *source,
                   struct error *error) {
  if (!file_read(path, SPIRV_SIZE_LIMIT, contents, error))
    return false;
  *source = (struct source){
      .name = strcmp(path, "-") == 0 ? "stdin.cl" : path,
      .bytes = text_string(contents),
      .size = contents->size,
  };
  return find_format(path, contents, &source->format) ||
         error_set(error, "%s: the name must end in .cl, .clcpp, .ll, .bc, .spv, .spvasm or .spt",
                   path);
}

static struct spirv_module *read_module(const struct source *source, struct error *error) {
  const enum spirv_form form = source->format == FORMAT_SPIRV_ASSEMBLY ? SPIRV_FORM_ASSEMBLY
                               : source->format == FORMAT_SPIRV_TEXT   ? SPIRV_FORM_TEXT
                                                                       : SPIRV_FORM_BINARY;
  return spirv_read(form, source->name, source->bytes, source->size, error);
}

static struct source to_binary(const struct build *build, const struct source *source) {
  if (source->format == FORMAT_SPIRV_BINARY)
    return *source;
  struct error error;
  struct spirv_module *module = read_module(source, &error);
  text_clear(build->scratch);
  const bool written = module && spirv_write(module, SPIRV_FORM_BINARY, build->scratch, &error);
  spirv_module_destroy(module);
  if (!written)
    arena_fail(build->arena, "%s", error.message);
  const size_t size = build->scratch->size;
  return (struct source){FORMAT_SPIRV_BINARY, source->name,
                         arena_copy(build->arena, build->scratch->data, size), size};
}

static struct source without_mark(struct source source) {
  const size_t mark = text_byte_order_mark(source.bytes, source.size);
  source.bytes = (const char *)source.bytes + mark;
  source.size -= mark;
  return source;
}

static struct source assemble(const struct build *build, const struct source *source) {
  struct tool assembler = {.role = "llvm-as", .input = without_mark(*source), .cacheable = true};
  WORDS_ADD(build->arena, &assembler.command, tool_llvm_program(build, "llvm-as"), "-o", "-");
  return tool_run(build, &assembler, FORMAT_LLVM_BITCODE);
}

static struct source optimize(const struct build *build, const struct source *bitcode) {
  struct tool optimizer = {.role = "opt", .input = *bitcode, .cacheable = true};
  WORDS_ADD(build->arena, &optimizer.command, tool_llvm_program(build, "opt"), "-O2", "-o", "-");
  return tool_run(build, &optimizer, FORMAT_LLVM_BITCODE);
}

static const char *own_translator(const struct build *build) {
  struct error error;
  text_clear(build->scratch);
  if (!file_own_path("bin/lockstep-spirv", build->scratch, &error))
    arena_fail(build->arena, "%s", error.message);
  return arena_string(build->arena, build->scratch->data);
}

// Without the first two, odd widths and lengths become standard SPIR-V. The others are hints that
// mean nothing at run time, and the validator does not know them.
static const char own_extensions[] =
    "--spirv-ext=+all,-SPV_INTEL_arbitrary_precision_integers,-SPV_INTEL_vector_compute,"
    "-SPV_INTEL_memory_access_aliasing,-SPV_INTEL_fpga_memory_attributes,"
    "-SPV_INTEL_fpga_memory_accesses,-SPV_INTEL_fpga_reg,-SPV_INTEL_runtime_aligned,"
    "-SPV_INTEL_usm_storage_classes";

static void add_own_translator(const struct build *build, bool reverse, struct tool *tool) {
  struct arena *arena = build->arena;
  tool->cacheable = true;
  WORDS_ADD(arena, &tool->command, own_translator(build), "-", "-o", "-");
  if (!reverse)
    WORDS_ADD(arena, &tool->command, own_extensions,
              "--preserve-ocl-kernel-arg-type-metadata-through-string");
}

static void add_other_translator(const struct build *build, bool reverse, struct tool *tool) {
  tool->input_file = reverse ? "input.spv" : "input.bc";
  tool->output_file = reverse ? "output.bc" : "output.spv";
  if (tool->input.format == FORMAT_LLVM_TEXT)
    tool->input = assemble(build, &tool->input);
  words_add_all(build->arena, &tool->command, build->options->translator);
  if (!reverse)
    words_add(build->arena, &tool->command,
              "--spirv-ext=+SPV_INTEL_fpga_buffer_location,+SPV_INTEL_fpga_loop_controls,"
              "+SPV_INTEL_unstructured_loop_controls,+SPV_INTEL_function_pointers");
}

static struct source translate(const struct build *build, const struct source *source,
                               bool for_linking, enum frontend_failure *failure) {
  const bool reverse = source_is_spirv(source);
  struct tool translator = {
      .role = "the translator",
      .input = reverse                             ? to_binary(build, source)
               : source->format == FORMAT_OPENCL_C ? clang_compile(build, source)
                                                   : without_mark(*source),
      .failure = failure,
  };
  if (build->options->translator)
    add_other_translator(build, reverse, &translator);
  else
    add_own_translator(build, reverse, &translator);
  if (reverse)
    words_add(build->arena, &translator.command, "-r");
  if (reverse && !build->options->optimizes_reverse)
    words_add(build->arena, &translator.command, "--spirv-target-env=CL2.0");
  if (for_linking && !build->options->translator)
    words_add(build->arena, &translator.command, "--keep-linkonce");
  const struct source output =
      tool_run(build, &translator, reverse ? FORMAT_LLVM_BITCODE : FORMAT_SPIRV_BINARY);
  if (reverse && build->options->optimizes_reverse)
    return optimize(build, &output);
  // Another translator may optimise.
  return reverse || build->options->translator ? output
                                               : origin_pass_on(build, &translator.input, output);
}

// Text or bitcode.
static struct source to_llvm(const struct build *build, const struct source *source,
                             bool for_linking) {
  if (source->format == FORMAT_OPENCL_C)
    return clang_compile(build, source);
  return source_is_spirv(source) ? translate(build, source, for_linking, NULL)
                                 : without_mark(*source);
}

// A call from outside: its arguments, and the step that gives its result.
struct frontend_request {
  struct source (*step)(const struct frontend_request *request);
  const struct source *sources;
  size_t count;
  struct build build;
  struct text *output;
  enum frontend_failure *failure;
  bool has_link_options;
};

static struct source compile_step(const struct frontend_request *request) {
  return clang_compile(&request->build, request->sources);
}

static struct source translate_step(const struct frontend_request *request) {
  return translate(&request->build, request->sources, false, request->failure);
}

static struct source spirv_step(const struct frontend_request *request) {
  return source_is_spirv(request->sources) ? to_binary(&request->build, request->sources)
                                           : translate_step(request);
}

static struct source link_step(const struct frontend_request *request) {
  const struct build *build = &request->build;
  struct source *modules = ARENA_ARRAY(build->arena, struct source, request->count + 1);
  struct tool linker = {
      .role = "llvm-link",
      .input = {.name = request->count ? request->sources[0].name : "program"},
      .files = modules,
      .file_count = request->count,
      .cacheable = true,
  };
  WORDS_ADD(build->arena, &linker.command, tool_llvm_program(build, "llvm-link"), "-o", "-");
  for (size_t i = 0; i < request->count; i++) {
    modules[i] = to_llvm(build, &request->sources[i], request->count > 1);
    words_add(build->arena, &linker.command, TOOL_FILE_MARK);
  }
  modules[request->count] = origin_mark_for_link(build->arena, modules, request->count);
  if (modules[request->count].size) {
    linker.file_count++;
    words_add(build->arena, &linker.command, TOOL_FILE_MARK);
  }
  if (request->count == 1 && modules[0].format == FORMAT_LLVM_BITCODE)
    return modules[0];
  return tool_run(build, &linker, FORMAT_LLVM_BITCODE);
}

static struct source check_step(const struct frontend_request *request) {
  struct words flags = {0};
  clang_map_options(request->build.arena, request->build.options->build_options,
                    request->has_link_options, &flags);
  return (struct source){0};
}

static void take_step(void *context) {
  const struct frontend_request *request = context;
  const struct source result = request->step(request);
  if (request->output)
    text_append(request->output, result.bytes, result.size);
}

static bool serve(struct frontend_request request, const struct frontend_options *options,
                  struct error *error) {
  static const struct frontend_options defaults = {0};
  struct text scratch = {0};
  request.build = (struct build){arena_create(), options ? options : &defaults, &scratch};
  if (!request.build.arena)
    return error_out_of_memory(error);
  const bool served = arena_guard(request.build.arena, take_step, &request, error);
  arena_destroy(request.build.arena);
  text_free(&scratch);
  return served && (!request.output || !request.output->failed || error_out_of_memory(error));
}

bool frontend_check_options(const char *build_options, bool linking, struct error *error) {
  const struct frontend_options options = {.build_options = build_options};
  return serve((struct frontend_request){check_step, .has_link_options = linking}, &options, error);
}

bool frontend_compile(const struct source *source, const struct frontend_options *options,
                      struct text *bitcode, struct error *error) {
  return serve((struct frontend_request){compile_step, source, 1, .output = bitcode}, options,
               error);
}

bool frontend_link(const struct source *sources, size_t count,
                   const struct frontend_options *options, struct text *bitcode,
                   struct error *error) {
  return serve((struct frontend_request){link_step, sources, count, .output = bitcode}, options,
               error);
}

bool frontend_translate(const struct source *source, const struct frontend_options *options,
                        struct text *output, enum frontend_failure *failure, struct error *error) {
  if (failure)
    *failure = FRONTEND_OK;
  return serve(
      (struct frontend_request){translate_step, source, 1, .output = output, .failure = failure},
      options, error);
}

bool frontend_to_spirv(const struct source *source, const struct frontend_options *options,
                       struct text *binary, struct error *error) {
  return serve((struct frontend_request){spirv_step, source, 1, .output = binary}, options, error);
}

// Validating a large module takes far longer than reading it, so the cache keeps those that passed.
static enum spirv_validity judge(const struct spirv_module *module,
                                 const struct frontend_options *options, struct error *error) {
  enum { LARGE_MODULE_WORDS = 1 << 12 };
  if (module->word_count < LARGE_MODULE_WORDS || (options && options->without_cache))
    return spirv_judge(module, error);
  struct text key = {0}, nothing = {0};
  cache_key_add_self(&key, "valid");
  cache_key_add_digest(&key, module->words, module->word_count * sizeof *module->words);
  const bool is_known = cache_find_private(&key, &nothing);
  const enum spirv_validity validity = is_known ? SPIRV_VALID : spirv_judge(module, error);
  if (!is_known && validity == SPIRV_VALID)
    cache_store(&key, &nothing, &nothing);
  text_free(&key);
  text_free(&nothing);
  return validity;
}

static bool admit(const struct spirv_module *module, const struct frontend_options *options,
                  struct error *error) {
  const enum spirv_validity validity = judge(module, options, error);
  if (validity == SPIRV_TOLERABLE && options && options->log)
    text_format(options->log, "warning: %s\n  this does not change its meaning, so it runs\n",
                error->message);
  return validity == SPIRV_VALID || validity == SPIRV_TOLERABLE;
}

struct spirv_module *frontend_load(const struct source *source,
                                   const struct frontend_options *options, struct error *error) {
  struct spirv_module *module = NULL;
  struct text binary = {0};
  if (source_is_spirv(source))
    module = read_module(source, error);
  else if (frontend_to_spirv(source, options, &binary, error))
    module = spirv_adopt(source->name, &binary, error);
  text_free(&binary);
  if (module && !admit(module, options, error)) {
    spirv_module_destroy(module);
    return NULL;
  }
  return module;
}
