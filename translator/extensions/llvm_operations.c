// Instructions that mean just what one of LLVM's does: those of SPV_KHR_fma,
// SPV_EXT_arithmetic_fence and SPV_KHR_poison_freeze. All but the fence are written where their
// standard forms are.
#include "translator/extensions/extensions.h"

static LLVMValueRef read_intrinsic(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_result_of(reader, SORT_FLOAT);
  const size_t count = reader->at.operand_count;
  LLVMValueRef *arguments = reader_list(reader, count);
  for (size_t i = 0; i < count; i++)
    arguments[i] = reader_operand_as(reader, i, type);
  return reader_intrinsic(reader,
                          reader->at.opcode == SpvOpFmaKHR ? "llvm.fma" : "llvm.arithmetic.fence",
                          INTRINSIC_TYPES(type), arguments, count);
}

static LLVMValueRef read_poison(struct reader *reader, int detail) {
  (void)detail;
  return LLVMGetPoison(reader_sized_type(reader, reader->at.type));
}

static LLVMValueRef read_freeze(struct reader *reader, int detail) {
  (void)detail;
  return LLVMBuildFreeze(reader->builder, reader_operand_as(reader, 0, reader_result_type(reader)),
                         "");
}

static spirv_id write_fence(const struct llvm_call *call) {
  const spirv_id value = call_value(call, 0);
  if (!options_name_extension(call->writer->options, "SPV_EXT_arithmetic_fence"))
    return value;
  return writer_emit_1(call->writer, SpvOpArithmeticFenceEXT, call_type(call), value);
}

// Every kernel of a module that may freeze must have this mode.
static void write_modes(struct writer *writer, LLVMValueRef kernel, spirv_id entry_point) {
  (void)kernel;
  if (writer->target.poison_freeze)
    extension_add(writer, SPIRV_KIND_EXECUTION_MODE, entry_point,
                  SPIRV_WORDS(SpvExecutionModeArithmeticPoisonKHR));
}

const struct extension extension_llvm_operations = {
    .rules = (const struct reader_rule[]){{SpvOpFmaKHR, read_intrinsic},
                                          {SpvOpArithmeticFenceEXT, read_intrinsic},
                                          {SpvOpPoisonKHR, read_poison},
                                          {SpvOpFreezeKHR, read_freeze},
                                          {0}},
    .call_rules = (const struct call_rule[]){{"llvm.arithmetic.fence.", write_fence}, {0}},
    .write_modes = write_modes,
};
