// Arithmetic with an FPRoundingMode, which LLVM has only as constrained intrinsics.
#include "translator/to_llvm/calls.h"

#include <spirv/unified1/OpenCL.std.h>

static const struct operation {
  SpvOp opcode;
  uint32_t number; // in OpenCL.std
  const char *name;
} operations[] = {
    {SpvOpFAdd, 0, "fadd"},
    {SpvOpFSub, 0, "fsub"},
    {SpvOpFMul, 0, "fmul"},
    {SpvOpFDiv, 0, "fdiv"},
    {SpvOpFRem, 0, "frem"},
    {SpvOpFmaKHR, 0, "fma"},
    {SpvOpExtInst, OpenCLstd_Fma, "fma"},
    {SpvOpExtInst, OpenCLstd_Mad, "fmuladd"},
    {SpvOpExtInst, OpenCLstd_Sqrt, "sqrt"},
};

static const char *const modes[] = {[SpvFPRoundingModeRTZ] = "round.towardzero",
                                    [SpvFPRoundingModeRTP] = "round.upward",
                                    [SpvFPRoundingModeRTN] = "round.downward"};

SpvFPRoundingMode reader_rounding_mode(struct reader *reader, uint32_t word) {
  if (word >= COUNT_OF(modes))
    reader_fail(reader, "the rounding mode %u is unknown", word);
  return word;
}

static const struct operation *operation_of(struct reader *reader) {
  const struct spirv_instruction at = reader->at;
  const bool is_opencl =
      at.opcode == SpvOpExtInst && spirv_set_of(reader->module, at.operands[0]) == SPIRV_SET_OPENCL;
  for (const struct operation *row = operations; row < operations + COUNT_OF(operations); row++)
    if (row->opcode == at.opcode &&
        (at.opcode != SpvOpExtInst || (is_opencl && row->number == at.operands[1])))
      return row;
  reader_fail(reader, "FPRoundingMode is not supported on this instruction");
}

static LLVMValueRef metadata_argument(struct reader *reader, const char *string) {
  return LLVMMetadataAsValue(reader->context, reader_metadata_string(reader, string));
}

LLVMValueRef reader_read_rounded(struct reader *reader) {
  enum { ARGUMENT_LIMIT = 5 }; // three numbers, the mode, and what to do about exceptions
  const struct spirv_instruction at = reader->at;
  const struct spirv_decoration *decoration =
      spirv_decoration(reader->module, at.result, SpvDecorationFPRoundingMode);
  if (!decoration || (at.opcode >= SpvOpConvertFToU && at.opcode <= SpvOpSatConvertUToS))
    return NULL;
  const char *mode = modes[reader_rounding_mode(reader, decoration->operands[0])];
  if (!mode) // the default
    return NULL;
  const char *name =
      arena_format(reader->arena, "llvm.experimental.constrained.%s", operation_of(reader)->name);
  LLVMTypeRef type = reader_result_of(reader, SORT_FLOAT);
  LLVMValueRef arguments[ARGUMENT_LIMIT];
  size_t count = 0;
  for (size_t i = at.opcode == SpvOpExtInst ? 2 : 0; i < at.operand_count; i++)
    arguments[count++] = reader_operand_as(reader, i, type);
  arguments[count++] = metadata_argument(reader, mode);
  arguments[count++] = metadata_argument(reader, "fpexcept.ignore");
  LLVMValueRef call = reader_intrinsic(reader, name, INTRINSIC_TYPES(type), arguments, count);
  LLVMAttributeRef strict = reader_attribute(reader, "strictfp", 0);
  LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex, strict);
  LLVMAddAttributeAtIndex(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)),
                          LLVMAttributeFunctionIndex, strict);
  return call;
}
