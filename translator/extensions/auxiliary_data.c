// NonSemantic.AuxData, under SPV_KHR_non_semantic_info: the attributes and metadata of functions
// and variables, kept as they are when the options ask for it.
#include "translator/extensions/extensions.h"
#include "translator/extensions/printed.h"

#include <string.h>

enum { FUNCTION_METADATA, FUNCTION_ATTRIBUTE, VARIABLE_METADATA, VARIABLE_ATTRIBUTE };
enum { SET, NUMBER, TARGET, NAME, FIRST_VALUE }; // an instruction's operands

static const char *string_operand(struct reader *reader, size_t index) {
  const char *string = spirv_string(reader->module, reader_word(reader, index));
  if (!string)
    reader_fail(reader, "%%%u is not a string", reader->at.operands[index]);
  return string;
}

// These have a meaning and a form of their own, which SPIR-V holds in other ways.
static bool is_written_elsewhere(const char *metadata) {
  return strcmp(metadata, "dbg") == 0 || strcmp(metadata, "spirv.Decorations") == 0 ||
         strcmp(metadata, "spirv.ParameterDecorations") == 0;
}

static void read_metadata(struct reader *reader, LLVMValueRef target) {
  const char *name = string_operand(reader, NAME);
  const size_t count = reader->at.operand_count - FIRST_VALUE;
  LLVMMetadataRef *items = reader_metadata_list(reader, count);
  for (size_t i = 0; i < count; i++) {
    const char *string = spirv_string(reader->module, reader->at.operands[FIRST_VALUE + i]);
    items[i] = string ? reader_metadata_string(reader, string)
                      : LLVMValueAsMetadata(reader_operand(reader, FIRST_VALUE + i));
  }
  if (!*name || name[strspn(name, printed_name_characters)])
    reader_fail(reader, "\"%s\" cannot be the name of metadata", name);
  if (!is_written_elsewhere(name))
    reader_attach(reader, target, name, LLVMMDNodeInContext2(reader->context, items, count));
}

// LLVM numbers its attributes without a value first, then those with a type, then the rest.
static bool is_plain_attribute(const char *name) {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  return kind && kind < LLVMGetEnumAttributeKindForName("byref", strlen("byref"));
}

static void read_attribute(struct reader *reader, LLVMValueRef target) {
  const char *name = string_operand(reader, NAME);
  const bool has_value = reader->at.operand_count > FIRST_VALUE;
  const char *value = has_value ? string_operand(reader, FIRST_VALUE) : "";
  if (!LLVMIsAFunction(target))
    extension_set_variable_attribute(reader, target, name, value);
  else if (!has_value && is_plain_attribute(name))
    LLVMAddAttributeAtIndex(target, LLVMAttributeFunctionIndex, reader_attribute(reader, name, 0));
  else
    extension_set_attribute(reader, target, LLVMAttributeFunctionIndex, name, value);
}

static void read_module(struct reader *reader) {
  if (!reader->options->preserve_auxiliary_data)
    return;
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->all) {
    if (instruction.opcode != SpvOpExtInst ||
        spirv_set_of(reader->module, instruction.operands[SET]) != SPIRV_SET_AUXILIARY)
      continue;
    reader->at = instruction;
    const spirv_id id = reader_word(reader, TARGET);
    LLVMValueRef target = id < reader->module->bound ? reader->values[id] : NULL;
    const uint32_t number = instruction.operands[NUMBER];
    if (!target || !LLVMIsAGlobalObject(target))
      continue;
    if (number == FUNCTION_METADATA || number == VARIABLE_METADATA)
      read_metadata(reader, target);
    else if (number == FUNCTION_ATTRIBUTE || number == VARIABLE_ATTRIBUTE)
      read_attribute(reader, target);
  }
}

static spirv_id write_string(struct writer *writer, const char *string) {
  return spirv_add_string(writer->builder, string, strlen(string));
}

static size_t begin_instruction(struct writer *writer, uint32_t number, spirv_id target,
                                const char *name) {
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, spirv_import(writer->builder, SPIRV_SET_AUXILIARY));
  spirv_push_words(writer->builder, SPIRV_WORDS(number, target, write_string(writer, name)));
  return mark;
}

// After the last function, since it may not name one that comes later.
static void end_instruction(struct writer *writer, size_t mark) {
  struct spirv_builder *builder = writer->builder;
  const spirv_id type = spirv_type_void(builder);
  size_t count = 0;
  const uint32_t *operands = spirv_pop(builder, mark, &count);
  spirv_put_in(builder, SPIRV_SECTION_DEFINITIONS, SpvOpExtInst, type, spirv_new_id(builder),
               operands, count);
}

static void write_attribute(struct writer *writer, uint32_t number, spirv_id target,
                            struct printed_attribute attribute) {
  const size_t mark = begin_instruction(writer, number, target, attribute.name);
  if (*attribute.value)
    spirv_push(writer->builder, write_string(writer, attribute.value));
  end_instruction(writer, mark);
}

// Only a flat list of strings and constants has a form here. A function's address would need an
// extension of its own.
static bool has_form(LLVMValueRef item) {
  return item && (LLVMIsAMDString(item) ||
                  (LLVMIsAConstant(item) && !LLVMIsAFunction(ir_strip_casts(item))));
}

static void write_list(struct writer *writer, uint32_t number, spirv_id target, const char *name,
                       struct ir_list list) {
  for (size_t i = 0; i < list.count; i++)
    if (!has_form(list.items[i]))
      return;
  const size_t mark = begin_instruction(writer, number, target, name);
  for (size_t i = 0; i < list.count; i++)
    spirv_push(writer->builder, LLVMIsAMDString(list.items[i])
                                    ? write_string(writer, ir_list_string(writer->arena, list, i))
                                    : writer_constant(writer, list.items[i]));
  end_instruction(writer, mark);
}

static void write_metadata(struct writer *writer, const struct printed_module *printed,
                           LLVMValueRef global, spirv_id id) {
  size_t count = 0;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  const char **names = ARENA_ARRAY(writer->arena, const char *, count);
  for (size_t i = 0; i < count; i++)
    names[i] = (const char *)(uintptr_t)map_get(&printed->metadata_names,
                                                LLVMValueMetadataEntriesGetKind(entries, i));
  LLVMDisposeValueMetadataEntries(entries);
  for (size_t i = 0; i < count; i++)
    if (names[i] && !is_written_elsewhere(names[i]))
      write_list(writer, LLVMIsAFunction(global) ? FUNCTION_METADATA : VARIABLE_METADATA, id,
                 names[i], ir_node(writer->arena, ir_attachment(global, names[i])));
}

static void write_function_attributes(struct writer *writer, const struct printed_module *printed,
                                      LLVMValueRef function, spirv_id id) {
  const unsigned count = LLVMGetAttributeCountAtIndex(function, LLVMAttributeFunctionIndex);
  LLVMAttributeRef *all = ARENA_ARRAY(writer->arena, LLVMAttributeRef, count);
  LLVMGetAttributesAtIndex(function, LLVMAttributeFunctionIndex, all);
  for (unsigned i = 0; i < count; i++) {
    struct printed_attribute attribute = {.value = ""};
    if (LLVMIsStringAttribute(all[i])) {
      unsigned length = 0;
      const char *name = LLVMGetStringAttributeKind(all[i], &length);
      attribute.name = arena_copy(writer->arena, name, length);
      attribute.value =
          extension_attribute(writer->arena, function, LLVMAttributeFunctionIndex, attribute.name);
    } else {
      attribute.name = (const char *)(uintptr_t)map_get(&printed->attribute_names,
                                                        LLVMGetEnumAttributeKind(all[i]));
      if (attribute.name && !is_plain_attribute(attribute.name))
        continue; // it would come back as a string
    }
    if (attribute.name && attribute.value)
      write_attribute(writer, FUNCTION_ATTRIBUTE, id, attribute);
  }
}

static void write_module(struct writer *writer) {
  if (!writer->options->preserve_auxiliary_data)
    return;
  if (spirv_allows_version(writer->builder, SPIRV_VERSION(1, 6))) // which needs no extension
    spirv_require_version(writer->builder, SPIRV_VERSION(1, 6));
  const struct printed_module printed = printed_module(writer->arena, writer->module);
  IR_FUNCTIONS (function, writer->module) {
    if (!map_get(&writer->functions, (uintptr_t)function))
      continue;
    writer->place = function;
    write_function_attributes(writer, &printed, function, writer_function(writer, function)->id);
    write_metadata(writer, &printed, function, writer_function(writer, function)->id);
  }
  IR_GLOBALS (variable, writer->module) {
    const spirv_id id = map_get(&writer->constants, (uintptr_t)variable);
    const struct printed_attributes *own = (struct printed_attributes *)(uintptr_t)map_get(
        &printed.variable_attributes, (uintptr_t)variable);
    for (size_t i = 0; id && own && i < own->list.count; i++)
      write_attribute(writer, VARIABLE_ATTRIBUTE, id, own->list.items[i]);
    if (id)
      write_metadata(writer, &printed, variable, id);
  }
}

const struct extension extension_auxiliary_data = {
    .read_module = read_module,
    .write_module = write_module,
};
