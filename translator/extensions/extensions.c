#include "translator/extensions/extensions.h"

#include "translator/extensions/printed.h"
#include "translator/to_spirv/pointers.h"

#include <string.h>

// In the order in which their metadata is attached.
static const struct extension *const extensions[] = {
    &extension_argument_metadata,
    &extension_function_metadata,
    &extension_aliasing,
    &extension_annotations,
    &extension_arbitrary_precision,
    &extension_block_io,
    &extension_dot_product,
    &extension_expect_assume,
    &extension_function_pointers,
    &extension_inline_assembly,
    &extension_io_pipes,
    &extension_motion_estimation,
    &extension_shader_clock,
    &extension_variable_length_array,
    &extension_vector_compute,
    &extension_bfloat16_conversion,
    &extension_bindless_images,
    &extension_small_numbers, // which takes conversions of matrices before the next one does
    &extension_cooperative_matrix,
    &extension_float_controls2,
    &extension_function_variants,
    &extension_gather_scatter,
    &extension_image_formats,
    &extension_llvm_operations,
    &extension_max_error,
    &extension_maximum_registers,
    &extension_replicated_composites,
    &extension_task_sequence,
    &extension_untyped_pointers,
    &extension_auxiliary_data,
};

#define FOR_EACH_WITH(extension, member)                                                           \
  for (const struct extension *const *extension = extensions;                                      \
       extension < extensions + COUNT_OF(extensions); extension++)                                 \
    if ((*extension)->member)

void extensions_add_rules(struct reader *reader) {
  FOR_EACH_WITH (extension, rules)
    reader_add_rules(reader, (*extension)->rules);
}

LLVMValueRef extensions_read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  FOR_EACH_WITH (extension, read_decorations)
    value = (*extension)->read_decorations(reader, id, value);
  return value;
}

void extensions_read_function(struct reader *reader, const struct spirv_function *source,
                              LLVMValueRef function) {
  FOR_EACH_WITH (extension, read_function)
    (*extension)->read_function(reader, source, function);
}

bool extensions_describe_mode(SpvExecutionMode mode) {
  bool is_described = false;
  FOR_EACH_WITH (extension, describes_mode)
    is_described |= (*extension)->describes_mode(mode);
  return is_described;
}

void extensions_read_module(struct reader *reader) {
  FOR_EACH_WITH (extension, read_module)
    (*extension)->read_module(reader);
}

LLVMValueRef extensions_read_by_type(struct reader *reader) {
  FOR_EACH_WITH (extension, read_by_type) {
    LLVMValueRef value = (*extension)->read_by_type(reader);
    if (value)
      return value;
  }
  return NULL;
}

const struct call_rule *extensions_call_rule(const char *name) {
  FOR_EACH_WITH (extension, call_rules) {
    for (const struct call_rule *rule = (*extension)->call_rules; rule->prefix; rule++)
      if (ir_starts_with(name, rule->prefix))
        return rule;
  }
  return NULL;
}

void extensions_write_function(struct writer *writer, LLVMValueRef function, spirv_id id,
                               const spirv_id *parameters) {
  FOR_EACH_WITH (extension, write_function)
    (*extension)->write_function(writer, function, id, parameters);
}

void extensions_write_modes(struct writer *writer, LLVMValueRef kernel, spirv_id entry_point) {
  FOR_EACH_WITH (extension, write_modes)
    (*extension)->write_modes(writer, kernel, entry_point);
}

void extensions_write_module(struct writer *writer) {
  FOR_EACH_WITH (extension, write_module)
    (*extension)->write_module(writer);
}

bool extension_is_allowed(const struct writer *writer, const char *name) {
  return spirv_allows_extension(writer->builder, name);
}

void extension_add(struct writer *writer, enum spirv_kind kind, spirv_id id, const uint32_t *words,
                   size_t count) {
  const struct spirv_entry *entry = spirv_enumerant(kind, words[0]);
  if (!entry)
    writer_refuse(writer, "the %s %u is newer than the SPIRV-Headers of this build",
                  spirv_kind_name(kind), words[0]);
  if (!writer_is_available(writer, entry))
    return;
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, id);
  spirv_push_words(writer->builder, words, count);
  spirv_intern_pushed(writer->builder,
                      kind == SPIRV_KIND_DECORATION ? SpvOpDecorate : SpvOpExecutionMode, 0, mark);
}

const char *extension_conversion_modifiers(struct reader *reader) {
  const spirv_id id = reader->at.result;
  const bool saturates = spirv_decoration(reader->module, id, SpvDecorationSaturatedConversion);
  const struct spirv_decoration *rounding =
      spirv_decoration(reader->module, id, SpvDecorationFPRoundingMode);
  return arena_format(
      reader->arena, "%s%s%s", saturates ? "_sat" : "", rounding ? "_" : "",
      rounding ? builtin_rounding_names[reader_rounding_mode(reader, rounding->operands[0])] : "");
}

spirv_id extension_call_as_function(const struct llvm_call *call) {
  if (call->first)
    writer_refuse(call->writer, "InvalidFunctionCall: %s names no instruction", call->callee->name);
  return writer_call_function(call->writer, call->instruction,
                              ir_called_function(call->instruction));
}

LLVMAttributeRef extension_argument_attribute(LLVMValueRef call, unsigned argument,
                                              const char *name) {
  const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  return kind ? LLVMGetCallSiteEnumAttribute(call, argument + 1, kind) : NULL;
}

// Where an attribute says how much memory is meant, SPIR-V has only the pointee to say it.
static spirv_id write_argument(struct writer *writer, LLVMValueRef call, unsigned index) {
  static const char *const typed[] = {"byval", "sret", "elementtype"};
  for (size_t i = 0; i < COUNT_OF(typed); i++) {
    LLVMAttributeRef attribute = extension_argument_attribute(call, index, typed[i]);
    if (attribute)
      return writer_typed_pointer_to(writer, LLVMGetOperand(call, index),
                                     writer_type(writer, LLVMGetTypeAttributeValue(attribute)));
  }
  return writer_operand(writer, call, index);
}

spirv_id extension_write_arguments(struct writer *writer, LLVMValueRef call, spirv_id *arguments) {
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_value_type(writer, call));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    arguments[i] = write_argument(writer, call, i);
    spirv_push(writer->builder, writer_type_of(writer, arguments[i]));
  }
  return spirv_intern_pushed(writer->builder, SpvOpTypeFunction, 0, mark);
}

const char *extension_attribute(struct arena *arena, LLVMValueRef function, unsigned index,
                                const char *name) {
  LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, index, name, strlen(name));
  if (!attribute)
    return NULL;
  unsigned length = 0;
  const char *value = LLVMGetStringAttributeValue(attribute, &length);
  return length ? arena_copy(arena, value, length) : "";
}

void extension_set_attribute(struct reader *reader, LLVMValueRef function, unsigned index,
                             const char *name, const char *value) {
  LLVMAddAttributeAtIndex(
      function, index,
      LLVMCreateStringAttribute(reader->context, name, strlen(name), value, strlen(value)));
}

void extension_set_variable_attribute(struct reader *reader, LLVMValueRef variable,
                                      const char *name, const char *value) {
  uint64_t *slot = map_slot(reader->arena, &reader->variable_attributes, (uintptr_t)variable);
  if (!*slot)
    *slot = (uintptr_t)ARENA_NEW(reader->arena, struct printed_attributes);
  struct printed_attributes *attributes = (struct printed_attributes *)(uintptr_t)*slot;
  VECTOR_PUSH(reader->arena, &attributes->list, (struct printed_attribute){name, value});
}

bool extensions_copy_module(const struct spirv_module *module,
                            const struct translator_options *options) {
  return options->preserve_auxiliary_data ||
         spirv_has_capability(module, SpvCapabilityVectorComputeINTEL);
}

void extensions_finish_reading(struct reader *reader) {
  if (!reader->variable_attributes.count && reader->context == reader->final_context)
    return;
  LLVMModuleRef copy = printed_add_attributes(reader->arena, reader->output, reader->final_context,
                                              &reader->variable_attributes);
  if (!copy)
    reader_fail(reader, "LLVM cannot give the variables their attributes");
  LLVMDisposeModule(reader->output);
  reader->output = copy;
}
