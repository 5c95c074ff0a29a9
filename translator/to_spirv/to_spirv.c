// LLVM IR to SPIR-V, as a list of passes.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/regularize/regularize.h"
#include "translator/to_spirv/writer.h"
#include "translator/translator.h"

struct forward_translation {
  struct writer writer;
  struct regularizer regularizer;
  struct text *binary; // NULL to stop once the IR is regular
};

static spirv_id debug_id(void *context, LLVMValueRef value, bool is_definition) {
  struct writer *writer = context;
  if (is_definition)
    return writer_function(writer, value)->id;
  if (LLVMIsAGlobalVariable(value))
    return map_get(&writer->constants, (uintptr_t)value);
  return LLVMIsAConstant(value) ? writer_constant(writer, value)
                                : map_get(&writer->locals, (uintptr_t)value);
}

static void begin_debug_information(struct writer *writer) {
  writer->debug = debug_writer_create(writer->arena, writer->builder, writer->module,
                                      writer->options, debug_id, writer);
}

static void end_debug_information(struct writer *writer) {
  debug_writer_finish(writer->debug);
}

static const struct {
  const char *name;
  void (*run)(struct writer *writer);
} passes[] = {
    {"write header", writer_write_header},
    {"index kernels", writer_index_kernels},
    {"begin debug information", begin_debug_information},
    {"guess pointees", writer_guess_pointees},
    {"write variables", writer_write_variables},
    {"declare functions", writer_declare_functions},
    {"write functions", writer_write_functions},
    {"end debug information", end_debug_information},
    {"export aliases", writer_export_aliases},
    {"write entry points", writer_write_entry_points},
    {"write extensions", extensions_write_module},
};

static void translate(void *context) {
  struct forward_translation *translation = context;
  struct writer *writer = &translation->writer;
  writer->target = target_of_module(writer->arena, writer->module, writer->options);
  regularize_module(&translation->regularizer);
  options_end_pass(writer->options, "regularize");
  if (!translation->binary)
    return;

  writer_begin(writer);
  for (size_t i = 0; i < COUNT_OF(passes); i++) {
    writer->place = NULL;
    passes[i].run(writer);
    options_end_pass(writer->options, passes[i].name);
  }
  spirv_builder_finish(writer->builder, translation->binary);
  options_end_pass(writer->options, "assemble");
  writer_check_builtins(writer);
  options_end_pass(writer->options, "check builtins");
}

bool translate_to_spirv(LLVMModuleRef module, const struct translator_options *options,
                        struct text *binary, struct error *error) {
  struct arena *arena = arena_create();
  if (!arena)
    return error_out_of_memory(error);
  LLVMContextRef context = LLVMGetModuleContext(module);
  struct forward_translation translation = {
      {.arena = arena, .options = options, .module = module, .context = context},
      {arena, options, &translation.writer.target, module, context,
       LLVMCreateBuilderInContext(context)},
      binary,
  };
  const bool translated = arena_guard(arena, translate, &translation, error);
  LLVMDisposeBuilder(translation.regularizer.builder);
  arena_destroy(arena);
  return translated;
}

bool translate_regularize(LLVMModuleRef module, const struct translator_options *options,
                          struct error *error) {
  return translate_to_spirv(module, options, NULL, error);
}
