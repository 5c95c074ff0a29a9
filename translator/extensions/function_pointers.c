// SPV_INTEL_function_pointers: indirect calls, and functions that only a host refers to.
#include "translator/extensions/extensions.h"

static const char EXTENSION[] = "SPV_INTEL_function_pointers";
static const char REFERENCED[] = "referenced-indirectly";

static LLVMValueRef read_address(struct reader *reader, int detail) {
  (void)detail;
  return LLVMConstPointerCast(reader_function(reader, reader->at.operands[0]),
                              reader_result_of(reader, SORT_POINTER | SORT_SCALAR));
}

static void read_argument_attributes(struct reader *reader, LLVMValueRef call) {
  const struct spirv_decorations decorations = spirv_decorations(reader->module, reader->at.result);
  for (size_t i = 0; i < decorations.count; i++) {
    const uint32_t *words = decorations.items[i].operands;
    if (decorations.items[i].kind != SpvDecorationArgumentAttributeINTEL)
      continue;
    const size_t argument = (size_t)words[0] + 1;
    LLVMAttributeRef attribute =
        reader_parameter_attribute(reader, words[1], reader_operand_type(reader, argument));
    if (attribute)
      LLVMAddCallSiteAttribute(call, argument, attribute);
  }
}

// An untyped pointer is to a function that takes what it is given.
static LLVMTypeRef callee_type(struct reader *reader) {
  const spirv_id pointer = reader_operand_type(reader, 0);
  if (spirv_opcode_of(reader->module, pointer) != SpvOpTypeUntypedPointerKHR)
    return reader_pointee_type(reader, pointer);
  const unsigned count = reader->at.operand_count - 1;
  LLVMTypeRef *parameters = ARENA_ARRAY(reader->arena, LLVMTypeRef, count);
  for (unsigned i = 0; i < count; i++)
    parameters[i] = LLVMTypeOf(reader_operand(reader, 1 + i));
  LLVMTypeRef result = reader_result_type(reader);
  if (LLVMGetTypeKind(result) == LLVMFunctionTypeKind)
    reader_fail(reader, "the result cannot be a function");
  return LLVMFunctionType(result, parameters, count, false);
}

static LLVMValueRef read_call(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef callee = reader_operand_of(reader, 0, SORT_POINTER | SORT_SCALAR);
  LLVMTypeRef type = callee_type(reader);
  if (LLVMGetTypeKind(type) != LLVMFunctionTypeKind)
    reader_fail(reader, "the pointer is not to a function");
  callee = LLVMBuildPointerCast(
      reader->builder, callee,
      LLVMPointerType(type, LLVMGetPointerAddressSpace(LLVMTypeOf(callee))), "");
  // An opaque pointer needs no cast to be called as any type.
  if (LLVMIsABitCastInst(callee) && LLVMTypeOf(LLVMGetOperand(callee, 0)) == LLVMTypeOf(callee))
    callee = LLVMGetOperand(callee, 0);
  LLVMValueRef call = reader_call(reader, type, callee, 1);
  LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
  read_argument_attributes(reader, call);
  return call;
}

static void read_function(struct reader *reader, const struct spirv_function *source,
                          LLVMValueRef function) {
  if (spirv_decoration(reader->module, source->id, SpvDecorationReferencedIndirectlyINTEL))
    extension_set_attribute(reader, function, LLVMAttributeFunctionIndex, REFERENCED, "");
}

static void write_argument_attributes(struct writer *writer, LLVMValueRef call, spirv_id id) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMAttributeRef captures = extension_argument_attribute(call, i, "captures");
    uint32_t held = 0; // a bit for each of SPIR-V's attributes
    if (captures ? !LLVMGetEnumAttributeValue(captures)
                 : !!extension_argument_attribute(call, i, "nocapture"))
      held |= 1U << SpvFunctionParameterAttributeNoCapture;
    for (const struct parameter_attribute *row = writer_parameter_attributes; row->attribute; row++)
      held |= (uint32_t)(extension_argument_attribute(call, i, row->attribute) != NULL)
              << row->value;
    for (uint32_t attribute = SpvFunctionParameterAttributeNoReadWrite + 1; attribute-- > 0;)
      if (held >> attribute & 1)
        spirv_decorate(writer->builder, id,
                       SPIRV_WORDS(SpvDecorationArgumentAttributeINTEL, i, attribute));
  }
}

// Calling a function as one of another type is calling through a cast of its address.
bool extensions_is_indirect_call(struct writer *writer, LLVMValueRef call, LLVMValueRef function) {
  return !function || (LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(function) &&
                       callee_of(writer, function)->kind == CALLEE_FUNCTION &&
                       extension_is_allowed(writer, EXTENSION));
}

spirv_id extensions_write_indirect_call(struct writer *writer, LLVMValueRef call) {
  writer_need_extension(writer, EXTENSION, "an indirect call");
  const unsigned count = LLVMGetNumArgOperands(call);
  spirv_id *operands = ARENA_ARRAY(writer->arena, spirv_id, count + 1);
  const spirv_id type = extension_write_arguments(writer, call, operands + 1);
  operands[0] = writer_pointer_to(writer, LLVMGetCalledValue(call), type);
  const spirv_id id = spirv_emit(writer->builder, SpvOpFunctionPointerCallINTEL,
                                 writer_word(writer, type, 0), operands, count + 1);
  write_argument_attributes(writer, call, id);
  writer->current->forbids_contraction = true; // as a function that is only declared does
  return id;
}

static void write_function(struct writer *writer, LLVMValueRef function, spirv_id id,
                           const spirv_id *parameters) {
  (void)parameters;
  if (extension_attribute(writer->arena, function, LLVMAttributeFunctionIndex, REFERENCED))
    extension_add(writer, SPIRV_KIND_DECORATION, id,
                  SPIRV_WORDS(SpvDecorationReferencedIndirectlyINTEL));
}

const struct extension extension_function_pointers = {
    .rules = (const struct reader_rule[]){{SpvOpConstantFunctionPointerINTEL, read_address},
                                          {SpvOpFunctionPointerCallINTEL, read_call},
                                          {0}},
    .read_function = read_function,
    .write_function = write_function,
};
