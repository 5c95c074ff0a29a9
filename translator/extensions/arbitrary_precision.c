// SPV_INTEL_arbitrary_precision_fixed_point and SPV_INTEL_arbitrary_precision_floating_point.
// Numbers travel in integers, and literals give their formats. In LLVM IR an instruction is a call
// such as intel_arbitrary_float_add.i14.i13.i15, which names the result's width and the operands'.
// An integer of more than 64 bits is returned through memory, and may be passed through it.
#include "translator/extensions/extensions.h"

#include <ctype.h>
#include <string.h>

static bool is_fixed(SpvOp opcode) {
  return opcode >= SpvOpFixedSqrtINTEL && opcode <= SpvOpFixedExpINTEL;
}

static bool is_float(SpvOp opcode) {
  return opcode >= SpvOpArbitraryFloatSinCosPiINTEL && opcode <= SpvOpArbitraryFloatPowNINTEL &&
         spirv_opcode_entry(opcode);
}

static const char *name_of(struct arena *arena, SpvOp opcode) {
  if (opcode == SpvOpArbitraryFloatCastFromIntINTEL)
    return "intel_arbitrary_float_cast_from_int";
  if (opcode == SpvOpArbitraryFloatCastToIntINTEL)
    return "intel_arbitrary_float_cast_to_int";
  const char *stem =
      spirv_opcode_name(opcode) + strlen(is_fixed(opcode) ? "OpFixed" : "OpArbitraryFloat");
  char *name = arena_format(arena, "intel_arbitrary_%s_%.*s", is_fixed(opcode) ? "fixed" : "float",
                            (int)(strlen(stem) - strlen("INTEL")), stem);
  for (char *letter = name; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  return name;
}

static bool is_id(SpvOp opcode, size_t operand) {
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  return operand < entry->operand_count && entry->operands[operand].kind == SPIRV_KIND_ID_REF;
}

static LLVMValueRef read_number(struct reader *reader, size_t index) {
  LLVMValueRef value = reader_operand_of(reader, index, SORT_INTEGER | SORT_POINTER | SORT_SCALAR);
  if (!type_is(LLVMTypeOf(value), SORT_POINTER))
    return value;
  LLVMTypeRef type = reader_accessed_type(reader, reader->at.operands[index]);
  if (!type_is(type, SORT_INTEGER | SORT_SCALAR))
    reader_fail(reader, "operand %zu does not point to an integer", index + 1);
  value = LLVMBuildPointerCast(reader->builder, value,
                               LLVMPointerType(type, LLVMGetPointerAddressSpace(LLVMTypeOf(value))),
                               "");
  return LLVMBuildLoad2(reader->builder, type, value, "");
}

// A fixed-point operation's first literal says whether it is signed.
static LLVMValueRef read_literal(struct reader *reader, size_t index) {
  const uint32_t word = reader->at.operands[index];
  return is_fixed(reader->at.opcode) && index == 1 ? LLVMConstInt(reader->i1, word != 0, false)
                                                   : reader_i32(reader, word);
}

static LLVMValueRef read_operation(struct reader *reader, int detail) {
  (void)detail;
  const SpvOp opcode = reader->at.opcode;
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER | SORT_SCALAR);
  struct builtin_call call = {.name = arena_format(reader->arena, "%s.i%u",
                                                   name_of(reader->arena, opcode),
                                                   type_scalar_bits(type)),
                              .result = type,
                              .traits = CALL_UNMANGLED | CALL_C_CONVENTION | CALL_GENERIC_RESULT |
                                        (type_scalar_bits(type) > 64 ? CALL_STORES_RESULT : 0)};
  for (size_t i = 0; i < reader->at.operand_count; i++) {
    LLVMValueRef value = is_id(opcode, i) ? read_number(reader, i) : read_literal(reader, i);
    if (is_id(opcode, i))
      call.name =
          arena_format(reader->arena, "%s.i%u", call.name, type_scalar_bits(LLVMTypeOf(value)));
    call_add(reader, &call, value, NULL);
  }
  return call_emit(reader, &call);
}

static spirv_id write_number(const struct llvm_call *call, unsigned index) {
  struct writer *writer = call->writer;
  LLVMValueRef argument = call_argument(call, index);
  if (!ir_is_pointer(argument))
    return call_value(call, index);
  LLVMAttributeRef by_value =
      llvm_attribute(ir_called_function(call->instruction), call->first + index + 1, "byval");
  const spirv_id type = by_value ? writer_type(writer, LLVMGetTypeAttributeValue(by_value))
                                 : call_pointee(call, index);
  return writer_emit_1(writer, SpvOpLoad, type, writer_pointer_to(writer, argument, type));
}

static SpvOp opcode_of(const struct llvm_call *call) {
  const char *name = call->callee->name;
  if (ir_starts_with(name, "__spirv_")) {
    name += strlen("__spirv_");
    const struct spirv_entry *entry = spirv_opcode_named(name, strcspn(name, "_"));
    if (entry)
      return entry->value;
  }
  for (SpvOp opcode = SpvOpArbitraryFloatSinCosPiINTEL; opcode <= SpvOpFixedExpINTEL; opcode++)
    if ((is_fixed(opcode) || is_float(opcode)) &&
        strcmp(name, name_of(call->writer->arena, opcode)) == 0)
      return opcode;
  writer_refuse(call->writer, "InvalidFunctionCall: %s names no instruction", call->callee->name);
}

static spirv_id write_operation(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const SpvOp opcode = opcode_of(call);
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  const char *extension = is_fixed(opcode) ? "SPV_INTEL_arbitrary_precision_fixed_point"
                                           : "SPV_INTEL_arbitrary_precision_floating_point";
  if (!extension_is_allowed(writer, extension))
    writer_refuse(writer,
                  "InvalidInstruction: Can't translate llvm instruction:\n%s point instructions "
                  "can't be translated correctly without enabled %s extension!",
                  is_fixed(opcode) ? "Fixed" : "Floating", extension);
  const bool is_open = entry->operands[entry->operand_count - 1].quantity == SPIRV_MANY;
  if (is_open ? call->count < entry->operand_count : call->count != entry->operand_count)
    writer_refuse(writer, "InvalidFunctionCall: %s cannot take %u arguments", entry->name,
                  call->count);
  const size_t mark = spirv_mark(writer->builder);
  for (unsigned i = 0; i < call->count; i++)
    spirv_push(writer->builder, is_id(opcode, i) ? write_number(call, i) : call_literal(call, i));
  return spirv_emit_pushed(writer->builder, opcode, call_type(call), mark);
}

const struct extension extension_arbitrary_precision = {
    .rules = (const struct reader_rule[]){{SpvOpArbitraryFloatSinCosPiINTEL, read_operation,
                                           .last = SpvOpArbitraryFloatPowNINTEL},
                                          {SpvOpFixedSqrtINTEL, read_operation,
                                           .last = SpvOpFixedExpINTEL},
                                          {0}},
    .call_rules = (const struct call_rule[]){{"__spirv_ArbitraryFloat", write_operation},
                                             {"__spirv_Fixed", write_operation},
                                             {"intel_arbitrary_f", write_operation},
                                             {0}},
};
