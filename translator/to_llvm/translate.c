// SPIR-V to LLVM IR, as a list of passes.
#include "spirv/support.h"
#include "translator/extensions/extensions.h"
#include "translator/to_llvm/reader.h"
#include "translator/translator.h"

#include <llvm-c/Analysis.h>
#include <stdio.h>
#include <string.h>

_Noreturn void reader_fail(struct reader *reader, const char *format, ...) {
  struct error cause;
  va_list arguments;
  va_start(arguments, format);
  error_set_list(&cause, format, arguments);
  va_end(arguments);
  spirv_fail(reader->arena, reader->module, reader->at, "%s", cause.message);
}

static void check_environment(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  struct error shader;
  if (spirv_is_shader(module->words, module->word_count * sizeof *module->words, &shader))
    reader_fail(reader, "%s", shader.message);
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    reader->at = instruction;
    const uint32_t first = instruction.operands[0];
    if (instruction.opcode == SpvOpExtension) {
      const char *name = spirv_string_at(instruction.operands);
      if (strncmp(name, "SPV_", strlen("SPV_")) != 0)
        reader_fail(reader,
                    "Invalid SPIR-V module: input SPIR-V module uses unknown extension '%s'", name);
      if (!options_allow_extension(reader->options, name, true))
        reader_fail(reader,
                    "Invalid SPIR-V module: input SPIR-V module uses extension '%s' which were "
                    "disabled by --spirv-ext option",
                    name);
    } else if (instruction.opcode == SpvOpEntryPoint && first != SpvExecutionModelKernel) {
      reader_fail(reader, "the %s execution model is not supported",
                  spirv_enumerant_name(SPIRV_KIND_EXECUTION_MODEL, first));
    } else if (instruction.opcode == SpvOpMemoryModel && first > SpvAddressingModelPhysical64) {
      reader_fail(reader, "the %s addressing model is not supported",
                  spirv_enumerant_name(SPIRV_KIND_ADDRESSING_MODEL, first));
    }
  }
  reader->at = spirv_at(module, 0);
  const uint32_t limit = reader->options->max_version;
  if (limit && module->version > limit)
    reader_fail(reader,
                "Invalid SPIR-V module: incorrect SPIR-V version number 1.%u (%u) - it conflicts "
                "with maximum allowed "
                "version which is set to 1.%u (%u)",
                SPIRV_VERSION_MINOR(module->version), module->version, SPIRV_VERSION_MINOR(limit),
                limit);
}

void reader_set_layout(struct reader *reader, unsigned program_space) {
  char layout[160];
  const int length = snprintf(
      layout, sizeof layout,
      "e-%si64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024",
      reader->module->address_bits == 32 ? "p:32:32-" : "");
  if (program_space)
    snprintf(layout + length, sizeof layout - length, "-P%u", program_space);
  LLVMSetDataLayout(reader->output, layout);
}

static void begin_module(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  LLVMContextRef context = reader->context;
  reader->void_type = LLVMVoidTypeInContext(context);
  reader->i1 = LLVMInt1TypeInContext(context);
  reader->i8 = LLVMInt8TypeInContext(context);
  reader->i32 = LLVMInt32TypeInContext(context);
  reader->i64 = LLVMInt64TypeInContext(context);
  reader->size_type = LLVMIntTypeInContext(context, module->address_bits);
  reader->types = ARENA_ARRAY(reader->arena, LLVMTypeRef, module->bound);
  reader->values = ARENA_ARRAY(reader->arena, LLVMValueRef, module->bound);
  reader->blocks = ARENA_ARRAY(reader->arena, LLVMBasicBlockRef, module->bound);

  LLVMSetTarget(reader->output,
                module->address_bits == 32 ? "spir-unknown-unknown" : "spir64-unknown-unknown");
  reader_set_layout(reader, 0);
  LLVMValueRef scratch =
      LLVMAddFunction(reader->output, "", LLVMFunctionType(reader->void_type, NULL, 0, false));
  reader->scratch = LLVMAppendBasicBlockInContext(context, scratch, "");
  LLVMPositionBuilderAtEnd(reader->builder, reader->scratch);
  reader_collect_rules(reader);
}

static LLVMValueRef debug_value(void *context, spirv_id id) {
  struct reader *reader = context;
  const SpvOp opcode = spirv_opcode_of(reader->module, id);
  // A constant operation could need code, which debug information must not add.
  const bool is_plain = (spirv_is_constant(opcode) && opcode != SpvOpSpecConstantOp) ||
                        opcode == SpvOpUndef || opcode == SpvOpFunction;
  return is_plain ? reader_value(reader, id) : reader->values[id];
}

static void begin_debug_information(struct reader *reader) {
  reader->debug =
      debug_reader_create(reader->arena, reader->module, reader->output, debug_value, reader);
}

static void end_module(struct reader *reader) {
  LLVMDeleteFunction(LLVMGetBasicBlockParent(reader->scratch));
  VECTOR_FOR_EACH (declaration, &reader->builtin_declarations)
    if (!LLVMGetFirstUse(*declaration))
      LLVMDeleteFunction(*declaration);
}

static void verify(struct reader *reader) {
  char *message = NULL;
  const bool broken = LLVMVerifyModule(reader->output, LLVMReturnStatusAction, &message);
  // The first two lines are the fault and the instruction.
  char *rest = message + strcspn(message, "\n");
  if (*rest) {
    *rest = ' ';
    rest[strcspn(rest, "\n")] = '\0';
  }
  text_clear(&reader->text);
  text_append_string(&reader->text, message);
  LLVMDisposeMessage(message);
  if (broken)
    reader_fail(reader, "the module is not valid: %s", text_string(&reader->text));
}

static const struct {
  const char *name;
  void (*run)(struct reader *reader);
} passes[] = {
    {"check environment", check_environment},
    {"begin module", begin_module},
    {"types", reader_read_types},
    {"exports", reader_collect_exports},
    {"survey functions", reader_survey_functions},
    {"variables", reader_read_variables},
    {"debug information", begin_debug_information},
    {"functions", reader_read_functions},
    {"builtin variables", reader_replace_builtin_variables},
    {"kernel metadata", reader_write_kernel_metadata},
    {"module metadata", reader_write_module_metadata},
    {"extensions", extensions_read_module},
    {"end module", end_module},
    {"convergence", reader_infer_convergence},
    {"unnamed addresses", reader_infer_unnamed_addresses},
    {"verify", verify},
    {"variable attributes", extensions_finish_reading},
};

static void run_passes(void *context) {
  struct reader *reader = context;
  for (size_t i = 0; i < COUNT_OF(passes); i++) {
    reader->at = spirv_at(reader->module, 0);
    passes[i].run(reader);
    if (reader->text.failed)
      arena_fail(reader->arena, "out of memory");
    options_end_pass(reader->options, passes[i].name);
  }
}

LLVMModuleRef translate_to_llvm(const struct spirv_module *module, LLVMContextRef context,
                                const struct translator_options *options, struct error *error) {
  struct reader reader = {.module = module, .options = options, .final_context = context};
  reader.arena = arena_create();
  if (!reader.arena) {
    error_out_of_memory(error);
    return NULL;
  }
  reader.typed_pointers = options->typed_pointers && llvm_has_typed_pointers();
  llvm_use_typed_pointers(context, reader.typed_pointers);
  reader.context = extensions_copy_module(module, options) ? LLVMContextCreate() : context;
  if (reader.context != context)
    llvm_use_typed_pointers(reader.context, reader.typed_pointers);
  reader.output = LLVMModuleCreateWithNameInContext("", reader.context);
  reader.builder = LLVMCreateBuilderInContext(reader.context);

  const bool translated = arena_guard(reader.arena, run_passes, &reader, error);

  LLVMDisposeBuilder(reader.builder);
  text_free(&reader.text);
  arena_destroy(reader.arena);
  if (!translated)
    LLVMDisposeModule(reader.output);
  if (reader.context != context)
    LLVMContextDispose(reader.context);
  return translated ? reader.output : NULL;
}
