// Puts the additions of a harness into their sections of the module.
#include "oracle/harness/spirv_builder.h"

#include <string.h>

enum { BOUND_WORD = 3, MAX_INSTRUCTION_WORDS = 0xffff };
enum { VERSION_WITH_FULL_INTERFACE = 0x10400 }; // from which it lists every global that is used

struct assembly {
  struct harness_writer *writer;
  struct arena *arena;
  const struct spirv_module *module;
  word_list words;
};

static void append(struct assembly *assembly, const uint32_t *words, size_t count) {
  words_append(assembly->arena, &assembly->words, words, count);
}

static void append_string(struct assembly *assembly, const char *string) {
  const size_t count = spirv_string_words(string);
  uint32_t *words = ARENA_ARRAY(assembly->arena, uint32_t, count);
  memcpy(words, string, strlen(string) + 1);
  append(assembly, words, count);
}

static size_t copy(struct assembly *assembly, struct spirv_instruction instruction) {
  const size_t start = assembly->words.count;
  append(assembly, assembly->module->words + instruction.offset,
         instruction.end - instruction.offset);
  return start;
}

// Gives the instruction at `start` all the words that have been appended since.
static void finish(struct assembly *assembly, size_t start) {
  const size_t count = assembly->words.count - start;
  uint32_t *first = &assembly->words.items[start];
  if (count > MAX_INSTRUCTION_WORDS)
    arena_fail(assembly->arena, "an entry point would have too many variables");
  *first = count << SpvWordCountShift | (*first & SpvOpCodeMask);
}

static void finish_entry_point(struct assembly *assembly, size_t start) {
  if (assembly->module->version >= VERSION_WITH_FULL_INTERFACE)
    append(assembly, assembly->writer->formats.items, assembly->writer->formats.count);
  finish(assembly, start);
}

static void add_entry_point(struct assembly *assembly, const struct added_kernel *kernel) {
  const struct spirv_module *module = assembly->module;
  const size_t start = assembly->words.count;
  append(assembly, WORDS(SpvOpEntryPoint, SpvExecutionModelKernel, kernel->function));
  append_string(assembly, kernel->name);
  SPIRV_FOR_EACH (global, module, module->globals) {
    const bool is_variable =
        global.opcode == SpvOpVariable || global.opcode == SpvOpUntypedVariableKHR;
    if (is_variable && (module->version >= VERSION_WITH_FULL_INTERFACE ||
                        global.operands[0] == SpvStorageClassInput))
      append(assembly, WORDS(global.result));
  }
  finish_entry_point(assembly, start);
}

static void copy_memory_model(struct assembly *assembly, struct spirv_instruction model) {
  const struct harness_writer *writer = assembly->writer;
  if (writer->opencl_set >= assembly->module->bound) {
    const size_t start = assembly->words.count;
    append(assembly, WORDS(SpvOpExtInstImport, writer->opencl_set));
    append_string(assembly, spirv_set_name(SPIRV_SET_OPENCL));
    finish(assembly, start);
  }
  copy(assembly, model);
  VECTOR_FOR_EACH (kernel, &writer->kernels)
    add_entry_point(assembly, kernel);
}

// An imported variable becomes one that is exported, and holds zeros.
static void define_variable(struct assembly *assembly, struct spirv_instruction variable) {
  const spirv_id zeros = assembly->writer->bound++;
  append(assembly, WORDS(3 << SpvWordCountShift | SpvOpConstantNull,
                         writer_pointee(assembly->writer, variable.result), zeros));
  const size_t start = copy(assembly, variable);
  append(assembly, WORDS(zeros));
  finish(assembly, start);
}

// The kernel that the harness has put in the place of this function, or 0.
static spirv_id replacement_of(const struct assembly *assembly, spirv_id function) {
  VECTOR_FOR_EACH (kernel, &assembly->writer->kernels) {
    if (kernel->replaced == function)
      return kernel->function;
  }
  return 0;
}

static bool lists(const struct spirv_entry_point *entry, spirv_id variable) {
  for (uint32_t i = 0; i < entry->interface_count; i++)
    if (entry->interface[i] == variable)
      return true;
  return false;
}

static void copy_entry_point(struct assembly *assembly, struct spirv_instruction instruction) {
  const spirv_id function = instruction.operands[1];
  if (replacement_of(assembly, function))
    return;
  const size_t start = copy(assembly, instruction);
  VECTOR_FOR_EACH (variable, &assembly->writer->printed) {
    if (assembly->module->version >= VERSION_WITH_FULL_INTERFACE &&
        !lists(spirv_entry_point_of(assembly->module, function), *variable))
      append(assembly, variable, 1);
  }
  finish_entry_point(assembly, start);
}

static void copy_global(struct assembly *assembly, struct spirv_instruction global) {
  const struct map *defined = &assembly->writer->defined;
  if (global.opcode == SpvOpMemoryModel) {
    copy_memory_model(assembly, global);
  } else if (global.opcode == SpvOpEntryPoint) {
    copy_entry_point(assembly, global);
  } else if (global.opcode == SpvOpExecutionMode || global.opcode == SpvOpExecutionModeId) {
    const size_t start = copy(assembly, global);
    if (replacement_of(assembly, global.operands[0]))
      assembly->words.items[start + 1] = replacement_of(assembly, global.operands[0]);
  } else if (global.opcode == SpvOpVariable && map_get(defined, global.result)) {
    define_variable(assembly, global);
  } else {
    copy(assembly, global);
    if (global.opcode == SpvOpDecorate && global.operands[1] == SpvDecorationLinkageAttributes &&
        map_get(defined, global.operands[0]))
      assembly->words.items[assembly->words.count - 1] = SpvLinkageTypeExport;
  }
}

void writer_assemble(struct harness_writer *writer, struct text *binary) {
  const struct spirv_module *module = writer->module;
  struct assembly assembly = {writer, writer->builder.arena, module};
  append(&assembly, module->words, SPIRV_HEADER_WORDS);
  VECTOR_FOR_EACH (capability, &writer->capabilities)
    append(&assembly, WORDS(2 << SpvWordCountShift | SpvOpCapability, *capability));
  SPIRV_FOR_EACH (global, module, module->globals)
    copy_global(&assembly, global);
  append(&assembly, writer->globals.items, writer->globals.count);
  for (size_t i = 0; i < module->function_count; i++) {
    const struct spirv_function *function = &module->functions[i];
    if (!function->block_count && !map_get(&writer->defined, function->id))
      append(&assembly, module->words + function->range.begin,
             function->range.end - function->range.begin);
  }
  append(&assembly, writer->code.items, writer->code.count);
  assembly.words.items[BOUND_WORD] = writer->bound;
  text_append(binary, assembly.words.items, assembly.words.count * sizeof(uint32_t));
}
