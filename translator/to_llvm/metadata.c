// Making metadata, and what it says about the whole module.
#include "translator/to_llvm/reader.h"

#include <stdlib.h>
#include <string.h>

LLVMMetadataRef reader_metadata_i32(struct reader *reader, uint32_t number) {
  return LLVMValueAsMetadata(reader_i32(reader, number));
}

LLVMMetadataRef reader_metadata_string(struct reader *reader, const char *string) {
  return LLVMMDStringInContext2(reader->context, string, strlen(string));
}

LLVMMetadataRef *reader_metadata_list(struct reader *reader, size_t count) {
  return ARENA_ARRAY(reader->arena, LLVMMetadataRef, count);
}

LLVMMetadataRef reader_metadata_words(struct reader *reader, const uint32_t *words, size_t count) {
  LLVMMetadataRef *numbers = reader_metadata_list(reader, count);
  for (size_t i = 0; i < count; i++)
    numbers[i] = reader_metadata_i32(reader, words[i]);
  return LLVMMDNodeInContext2(reader->context, numbers, count);
}

static LLVMMetadataRef decoration_node(struct reader *reader,
                                       const struct spirv_decoration *decoration) {
  const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_DECORATION, decoration->kind);
  LLVMMetadataRef *parts = reader_metadata_list(reader, decoration->operand_count + 1);
  size_t count = 0;
  parts[count++] = reader_metadata_i32(reader, decoration->kind);
  for (size_t word = 0; word < decoration->operand_count; count++) {
    const enum spirv_kind kind = entry && count <= entry->operand_count
                                     ? entry->operands[count - 1].kind
                                     : SPIRV_KIND_LITERAL_INTEGER;
    if (spirv_kind_category(kind) == SPIRV_CATEGORY_ID)
      return NULL; // an id means nothing outside its module
    const char *string = spirv_string_at(&decoration->operands[word]);
    const bool is_string = kind == SPIRV_KIND_LITERAL_STRING;
    parts[count] = is_string ? reader_metadata_string(reader, string)
                             : reader_metadata_i32(reader, decoration->operands[word]);
    word += is_string ? spirv_string_words(string) : 1;
  }
  return LLVMMDNodeInContext2(reader->context, parts, count);
}

static int by_kind(const void *left, const void *right) {
  const struct spirv_decoration *first = left, *second = right;
  if (first->kind != second->kind)
    return first->kind < second->kind ? -1 : 1;
  return (first->operands > second->operands) - (first->operands < second->operands);
}

// In the order of their numbers, as llvm-spirv lists them.
LLVMMetadataRef reader_metadata_decorations(struct reader *reader, spirv_id id) {
  const struct spirv_decorations decorations = spirv_decorations(reader->module, id);
  struct spirv_decoration *sorted =
      ARENA_ARRAY(reader->arena, struct spirv_decoration, decorations.count);
  if (decorations.count) {
    memcpy(sorted, decorations.items, decorations.count * sizeof *sorted);
    qsort(sorted, decorations.count, sizeof *sorted, by_kind);
  }
  LLVMMetadataRef *nodes = reader_metadata_list(reader, decorations.count);
  size_t count = 0;
  for (size_t i = 0; i < decorations.count; i++) {
    nodes[count] = decoration_node(reader, &sorted[i]);
    count += nodes[count] != NULL;
  }
  return LLVMMDNodeInContext2(reader->context, nodes, count);
}

static bool is_opaque(uint32_t kind) {
  return !spirv_enumerant(SPIRV_KIND_DECORATION, kind) ||
         kind == SpvDecorationCacheControlLoadINTEL ||
         kind == SpvDecorationCacheControlStoreINTEL ||
         (kind >= SpvDecorationConduitKernelArgumentINTEL &&
          kind <= SpvDecorationStableKernelArgumentINTEL);
}

bool reader_has_opaque_decoration(struct reader *reader, spirv_id id) {
  const struct spirv_decorations decorations = spirv_decorations(reader->module, id);
  for (size_t i = 0; i < decorations.count; i++)
    if (is_opaque(decorations.items[i].kind))
      return true;
  return false;
}

void reader_keep_opaque_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  if (reader_has_opaque_decoration(reader, id))
    reader_attach(reader, value, "spirv.Decorations", reader_metadata_decorations(reader, id));
}

void reader_attach(struct reader *reader, LLVMValueRef value, const char *kind,
                   LLVMMetadataRef node) {
  const unsigned id = LLVMGetMDKindIDInContext(reader->context, kind, strlen(kind));
  if (LLVMIsAInstruction(value))
    LLVMSetMetadata(value, id, LLVMMetadataAsValue(reader->context, node));
  else if (LLVMIsAGlobalObject(value))
    LLVMGlobalSetMetadata(value, id, node);
}

void reader_add_named(struct reader *reader, const char *name, LLVMMetadataRef node) {
  LLVMAddNamedMetadataOperand(reader->output, name, LLVMMetadataAsValue(reader->context, node));
}

static void add_pair(struct reader *reader, const char *name, uint32_t first, uint32_t second) {
  reader_add_named(reader, name, reader_metadata_words(reader, (uint32_t[]){first, second}, 2));
}

static void write_versions(struct reader *reader) {
  enum { MAJOR = 100000, MINOR = 1000, CPP_FOR_OPENCL_2021 = 202100 };
  const uint32_t version = reader->module->source_version;
  const SpvSourceLanguage language = reader->module->source_language;
  add_pair(reader, "spirv.Source", language, version);
  if (language == SpvSourceLanguageOpenCL_C) {
    const bool is_1 = version < 2 * MAJOR;
    add_pair(reader, "opencl.spir.version", is_1 ? 1 : 2, is_1 ? 2 : 0);
    add_pair(reader, "opencl.ocl.version", version / MAJOR, version % MAJOR / MINOR);
  } else if (language == SpvSourceLanguageCPP_for_OpenCL) {
    const bool is_2021 = version == CPP_FOR_OPENCL_2021;
    add_pair(reader, "opencl.spir.version", 2, 0);
    add_pair(reader, "opencl.cxx.version", is_2021 ? 2021 : 1, 0);
    add_pair(reader, "opencl.ocl.version", is_2021 ? 3 : 2, 0);
  }
}

struct names {
  VECTOR(LLVMMetadataRef) strings;
  struct bytes_map seen;
};

static void add_name(struct reader *reader, struct names *names, const char *name) {
  if ((*bytes_map_slot(reader->arena, &names->seen, name, strlen(name)))++ == 0)
    VECTOR_PUSH(reader->arena, &names->strings, reader_metadata_string(reader, name));
}

static void write_features(struct reader *reader) {
  static const struct {
    SpvCapability capability;
    bool is_core;
    const char *name;
  } features[] = {
      {SpvCapabilityFloat64, true, "cl_doubles"},
      {SpvCapabilityImageBasic, true, "cl_images"},
      {SpvCapabilityFloat16, false, "cl_khr_fp16"},
      {SpvCapabilityInt64Atomics, false, "cl_khr_int64_base_atomics"},
      {SpvCapabilityInt64Atomics, false, "cl_khr_int64_extended_atomics"},
  };
  struct names names[2] = {0}; // extensions, then optional core features
  for (size_t i = 0; i < COUNT_OF(features); i++)
    if (spirv_has_capability(reader->module, features[i].capability))
      add_name(reader, &names[features[i].is_core], features[i].name);
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->globals) {
    const char *name = spirv_string_at(instruction.operands);
    if (instruction.opcode == SpvOpSourceExtension)
      add_name(reader, &names[strcmp(name, "cl_doubles") == 0 || strcmp(name, "cl_images") == 0],
               name);
  }
  for (size_t i = 0; i < COUNT_OF(names); i++)
    reader_add_named(
        reader, i ? "opencl.used.optional.core.features" : "opencl.used.extensions",
        LLVMMDNodeInContext2(reader->context, names[i].strings.items, names[i].strings.count));
}

static bool allows_contraction(const struct spirv_module *module) {
  for (size_t i = 0; i < module->entry_point_count; i++)
    if (spirv_execution_mode(module, module->entry_points[i].function,
                             SpvExecutionModeContractionOff) ||
        spirv_execution_mode(module, module->entry_points[i].function,
                             SpvExecutionModeFPFastMathDefault))
      return false;
  return true;
}

void reader_write_module_metadata(struct reader *reader) {
  static const char contract[] = "opencl.enable.FP_CONTRACT";
  const struct spirv_module *module = reader->module;
  add_pair(reader, "spirv.MemoryModel", module->addressing_model, module->memory_model);
  if (allows_contraction(module))
    LLVMGetOrInsertNamedMetadata(reader->output, contract, strlen(contract));
  write_versions(reader);
  write_features(reader);
  LLVMTypeRef i16 = LLVMInt16TypeInContext(reader->context);
  reader_add_named(
      reader, "spirv.Generator",
      READER_NODE(reader, LLVMValueAsMetadata(LLVMConstInt(i16, module->generator >> 16, false)),
                  LLVMValueAsMetadata(LLVMConstInt(i16, module->generator & 0xffff, false))));
}
