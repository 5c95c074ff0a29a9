// SPV_KHR_expect_assume: llvm.assume and llvm.expect.
#include "translator/extensions/extensions.h"

static const char EXTENSION[] = "SPV_KHR_expect_assume";

static LLVMValueRef read_assumption(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef condition = reader_operand_as(reader, 0, reader->i1);
  return reader_intrinsic(reader, "llvm.assume", NULL, 0, &condition, 1);
}

static LLVMValueRef read_expectation(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER);
  LLVMValueRef value = reader_operand_as(reader, 0, type);
  LLVMValueRef expected = reader_operand_as(reader, 1, type);
  return reader_intrinsic(reader, "llvm.expect", INTRINSIC_TYPES(type),
                          INTRINSIC_ARGUMENTS(value, expected));
}

static spirv_id write_assumption(const struct llvm_call *call) {
  if (!extension_is_allowed(call->writer, EXTENSION))
    return 0;
  return writer_emit_1(call->writer, SpvOpAssumeTrueKHR, 0, call_value(call, 0));
}

static spirv_id write_expectation(const struct llvm_call *call) {
  const spirv_id value = call_value(call, 0);
  if (!extension_is_allowed(call->writer, EXTENSION))
    return value;
  return writer_emit_2(call->writer, SpvOpExpectKHR, writer_type_of(call->writer, value), value,
                       call_value(call, 1));
}

const struct extension extension_expect_assume = {
    .rules = (const struct reader_rule[]){{SpvOpAssumeTrueKHR, read_assumption},
                                          {SpvOpExpectKHR, read_expectation},
                                          {0}},
    .call_rules = (const struct call_rule[]){{"llvm.assume", write_assumption},
                                             {"llvm.expect.", write_expectation},
                                             {0}},
};
