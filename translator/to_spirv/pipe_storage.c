#include "translator/to_spirv/pipe_storage.h"

enum { FIELD_COUNT = 3 }; // a packet's size and alignment, and the capacity

static const char TYPE_NAME[] = "spirv.ConstantPipeStorage";

bool writer_is_pipe_storage(LLVMValueRef value) {
  if (!LLVMIsAGlobalVariable(value) || !LLVMGetInitializer(value))
    return false;
  LLVMTypeRef type = LLVMGlobalGetValueType(value);
  const char *name = ir_type_is(type, LLVMStructTypeKind) ? LLVMGetStructName(type) : NULL;
  return name && ir_starts_with(name, TYPE_NAME) && ir_member_count(type) == FIELD_COUNT;
}

spirv_id writer_pipe_storage(struct writer *writer, LLVMValueRef variable) {
  uint32_t fields[FIELD_COUNT];
  for (unsigned i = 0; i < FIELD_COUNT; i++) {
    uint64_t number = 0;
    if (!ir_integer(LLVMGetAggregateElement(LLVMGetInitializer(variable), i), &number) ||
        number > UINT32_MAX)
      writer_refuse(writer, "the pipe storage @%s must hold three 32-bit numbers",
                    ir_name(variable));
    fields[i] = (uint32_t)number;
  }
  // Two of the same shape are two pipes, so it is not interned.
  const spirv_id id = spirv_emit(writer->builder, SpvOpConstantPipeStorage,
                                 writer_value_type(writer, variable), fields, FIELD_COUNT);
  writer_name(writer, id, variable);
  return id;
}

bool writer_holds_pipe_storage(const struct writer *writer, LLVMTypeRef record, unsigned member) {
  if (!ir_type_is(ir_member_type(record, member), LLVMPointerTypeKind) ||
      !LLVMGetTypeByName2(writer->context, TYPE_NAME))
    return false;
  IR_GLOBALS (variable, writer->module) {
    if (!writer_is_pipe_storage(variable))
      continue;
    IR_USES (use, variable) {
      LLVMValueRef user = LLVMIsAConstantStruct(LLVMGetUser(use));
      if (user && LLVMTypeOf(user) == record && LLVMGetOperand(user, member) == variable)
        return true;
    }
  }
  return false;
}
