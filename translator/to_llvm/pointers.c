// What typed pointers and those of SPV_KHR_untyped_pointers say in different places.
#include "translator/to_llvm/reader.h"

#include <spirv/unified1/OpenCL.std.h>

spirv_id reader_variable_contents(struct reader *reader, struct spirv_instruction variable) {
  if (variable.opcode == SpvOpVariable)
    return reader_pointee(reader, variable.type);
  if (variable.operand_count < 2)
    reader_fail(reader, "the variable %%%u has no data type", variable.result);
  return variable.operands[1];
}

spirv_id reader_variable_initializer(struct spirv_instruction variable) {
  return spirv_operand_or(variable, variable.opcode == SpvOpVariable ? 1 : 2, 0);
}

spirv_id reader_chain_base(struct spirv_instruction chain) {
  return chain.operands[chain.opcode >= SpvOpUntypedAccessChainKHR];
}

static LLVMTypeRef operand_type(struct reader *reader, size_t index) {
  return LLVMTypeOf(reader_operand(reader, index));
}

static LLVMTypeRef accessed_by_opencl(struct reader *reader, uint32_t number) {
  enum { FIRST_ARGUMENT = 2 };
  LLVMTypeRef result = reader_result_type(reader);
  switch (number) {
  case OpenCLstd_Fract:
  case OpenCLstd_Modf:
  case OpenCLstd_Sincos: return result;
  case OpenCLstd_Frexp:
  case OpenCLstd_Lgamma_r:
  case OpenCLstd_Remquo: return type_shaped(reader->i32, result);
  case OpenCLstd_Vloadn: return type_scalar(result);
  case OpenCLstd_Vstoren: return type_scalar(operand_type(reader, FIRST_ARGUMENT));
  case OpenCLstd_Printf:
  case OpenCLstd_Prefetch: return reader->i8;
  default: return LLVMHalfTypeInContext(reader->context);
  }
}

// NULL if the instruction does not say.
static LLVMTypeRef accessed_by_instruction(struct reader *reader) {
  const SpvOp opcode = reader->at.opcode;
  switch (opcode) {
  case SpvOpExtInst: return accessed_by_opencl(reader, reader->at.operands[1]);
  case SpvOpAtomicStore: return operand_type(reader, 3);
  case SpvOpAtomicFlagTestAndSet:
  case SpvOpAtomicFlagClear: return reader->i32;
  case SpvOpAtomicFAddEXT:
  case SpvOpAtomicFMinEXT:
  case SpvOpAtomicFMaxEXT:
  case SpvOpPredicatedLoadINTEL: return reader_result_type(reader);
  case SpvOpPredicatedStoreINTEL: return operand_type(reader, 1);
  case SpvOpSubgroupBlockReadINTEL: return type_scalar(reader_result_type(reader));
  case SpvOpSubgroupBlockWriteINTEL: return type_scalar(operand_type(reader, 1));
  case SpvOpCooperativeMatrixLoadKHR:
  case SpvOpCooperativeMatrixLoadCheckedINTEL:
  case SpvOpCooperativeMatrixStoreKHR:
  case SpvOpCooperativeMatrixStoreCheckedINTEL: return reader->i8; // the stride counts bytes
  default:
    return opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor ? reader_result_type(reader)
                                                                 : NULL;
  }
}

// What the variable holds that the pointer is a cast of, or bytes.
static LLVMTypeRef held_at_origin(struct reader *reader, spirv_id pointer) {
  enum { CAST_LIMIT = 16 };
  struct spirv_instruction source = spirv_definition(reader->module, pointer);
  for (int step = 0;
       step < CAST_LIMIT && source.opcode >= SpvOpPtrCastToGeneric && source.opcode <= SpvOpBitcast;
       step++)
    source = spirv_definition(reader->module, source.operands[0]);
  return opcode_is_variable(source.opcode)
             ? reader_type(reader, reader_variable_contents(reader, source))
             : reader->i8;
}

LLVMTypeRef reader_accessed_type(struct reader *reader, spirv_id pointer) {
  const spirv_id type = spirv_type_of(reader->module, pointer);
  if (spirv_opcode_of(reader->module, type) != SpvOpTypeUntypedPointerKHR)
    return reader_pointee_type(reader, type);
  LLVMTypeRef accessed = accessed_by_instruction(reader);
  return accessed ? accessed : held_at_origin(reader, pointer);
}
