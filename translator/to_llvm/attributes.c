// The attributes of functions, parameters and calls.
#include "translator/to_llvm/reader.h"

#include <string.h>

enum { LLVM_SPIRV_GENERATOR = 6 };
enum { ATTRIBUTE_LIMIT = 32 }; // on one parameter; more than are ever added

static unsigned kind_of(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

LLVMAttributeRef reader_attribute(struct reader *reader, const char *name, uint64_t value) {
  return LLVMCreateEnumAttribute(reader->context, kind_of(name), value);
}

LLVMAttributeRef reader_type_attribute(struct reader *reader, const char *name, LLVMTypeRef type) {
  return LLVMCreateTypeAttribute(reader->context, kind_of(name), type);
}

LLVMAttributeRef reader_parameter_attribute(struct reader *reader, uint32_t attribute,
                                            spirv_id type) {
  const SpvOp opcode = spirv_opcode_of(reader->module, type);
  if (opcode == SpvOpTypeInt || opcode == SpvOpTypeBool) {
    switch (attribute) {
    case SpvFunctionParameterAttributeZext: return reader_attribute(reader, "zeroext", 0);
    case SpvFunctionParameterAttributeSext: return reader_attribute(reader, "signext", 0);
    }
  } else if (opcode_is_pointer(opcode)) {
    switch (attribute) {
    case SpvFunctionParameterAttributeByVal:
      return reader_type_attribute(reader, "byval",
                                   reader_sized_type(reader, reader_pointee(reader, type)));
    case SpvFunctionParameterAttributeSret:
      return reader_type_attribute(reader, "sret",
                                   reader_sized_type(reader, reader_pointee(reader, type)));
    case SpvFunctionParameterAttributeNoAlias: return reader_attribute(reader, "noalias", 0);
    case SpvFunctionParameterAttributeNoCapture: return llvm_not_captured(reader->context);
    case SpvFunctionParameterAttributeNoWrite: return reader_attribute(reader, "readonly", 0);
    case SpvFunctionParameterAttributeNoReadWrite: return reader_attribute(reader, "readnone", 0);
    }
  }
  return NULL;
}

static void add_parameter_attributes(struct reader *reader, LLVMValueRef function, unsigned index,
                                     spirv_id id, spirv_id type) {
  const struct spirv_decorations decorations = spirv_decorations(reader->module, id);
  if (!decorations.count)
    return;
  for (size_t i = 0; i < decorations.count; i++) {
    if (decorations.items[i].kind != SpvDecorationFuncParamAttr)
      continue;
    const uint32_t kind = decorations.items[i].operands[0];
    const bool fits = index != LLVMAttributeReturnIndex ||
                      kind <= SpvFunctionParameterAttributeSext ||
                      kind == SpvFunctionParameterAttributeNoAlias;
    LLVMAttributeRef attribute = fits ? reader_parameter_attribute(reader, kind, type) : NULL;
    if (attribute)
      LLVMAddAttributeAtIndex(function, index, attribute);
  }
  if (!opcode_is_pointer(spirv_opcode_of(reader->module, type)))
    return;
  uint64_t bytes = 0;
  if (reader_decoration_number(reader, id, SpvDecorationAlignment, SpvDecorationAlignmentId,
                               &bytes) &&
      bytes)
    LLVMAddAttributeAtIndex(function, index,
                            reader_attribute(reader, "align", reader_alignment(reader, bytes)));
}

static void add_control_attributes(struct reader *reader, uint32_t control, LLVMValueRef function) {
  LLVMAttributeRef attributes[4];
  size_t count = 0;
  attributes[count++] = reader_attribute(reader, "nounwind", 0);
  if (control & SpvFunctionControlOptNoneINTELMask)
    attributes[count++] = reader_attribute(reader, "optnone", 0);
  if (control & (SpvFunctionControlDontInlineMask | SpvFunctionControlOptNoneINTELMask))
    attributes[count++] = reader_attribute(reader, "noinline", 0);
  else if (control & SpvFunctionControlInlineMask)
    attributes[count++] = reader_attribute(reader, "alwaysinline", 0);
  // llvm-spirv writes Const for a function that reads memory.
  const bool may_read = control & SpvFunctionControlPureMask ||
                        reader->module->generator >> 16 == LLVM_SPIRV_GENERATOR;
  if (control & (SpvFunctionControlConstMask | SpvFunctionControlPureMask))
    attributes[count++] =
        llvm_memory_attribute(reader->context, may_read ? LLVM_MEMORY_READ : LLVM_MEMORY_NONE);
  for (size_t i = 0; i < count; i++)
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attributes[i]);
}

void reader_add_attributes(struct reader *reader, const struct spirv_function *source,
                           LLVMValueRef function) {
  const uint32_t *types = spirv_definition(reader->module, source->type).operands;
  add_control_attributes(reader, source->control, function);
  if (!source->block_count) // see reader_infer_convergence
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            reader_attribute(reader, "convergent", 0));
  add_parameter_attributes(reader, function, LLVMAttributeReturnIndex, source->id, types[0]);
  for (uint32_t i = 0; i < source->parameter_count; i++)
    add_parameter_attributes(reader, function, i + 1, source->parameters[i], types[i + 1]);
}

static void copy_attributes_at(LLVMValueRef function, LLVMValueRef call, unsigned index) {
  LLVMAttributeRef attributes[ATTRIBUTE_LIMIT];
  const unsigned count = LLVMGetAttributeCountAtIndex(function, index);
  if (!count || count > ATTRIBUTE_LIMIT)
    return;
  LLVMGetAttributesAtIndex(function, index, attributes);
  for (unsigned i = 0; i < count; i++)
    LLVMAddCallSiteAttribute(call, index, attributes[i]);
}

void reader_copy_attributes(LLVMValueRef function, LLVMValueRef call) {
  copy_attributes_at(function, call, LLVMAttributeFunctionIndex);
  copy_attributes_at(function, call, LLVMAttributeReturnIndex);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    copy_attributes_at(function, call, i + 1);
}
