// SPV_INTEL_variable_length_array: allocas of a size known at run time, and the stack pointer.
#include "translator/extensions/extensions.h"

static const char EXTENSION[] = "SPV_INTEL_variable_length_array";

static LLVMValueRef read_array(struct reader *reader, int is_untyped) {
  LLVMTypeRef element = reader_sized_type(
      reader, is_untyped ? reader->at.operands[0] : reader_pointee(reader, reader->at.type));
  LLVMValueRef length = reader_operand_of(reader, is_untyped ? 1 : 0, SORT_INTEGER | SORT_SCALAR);
  LLVMValueRef array =
      reader_align_variable(reader, LLVMBuildArrayAlloca(reader->builder, element, length, ""));
  return is_untyped ? reader_byte_pointer(reader, array, SPACE_PRIVATE) : array;
}

static LLVMValueRef read_save(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef bytes = LLVMPointerType(reader->i8, SPACE_PRIVATE);
  LLVMValueRef saved = reader_intrinsic(reader, "llvm.stacksave", INTRINSIC_TYPES(bytes), NULL, 0);
  return LLVMBuildPointerCast(reader->builder, saved,
                              reader_result_of(reader, SORT_POINTER | SORT_SCALAR), "");
}

static LLVMValueRef read_restore(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef saved = reader_byte_pointer(reader, reader_operand(reader, 0), SPACE_PRIVATE);
  return reader_intrinsic(reader, "llvm.stackrestore", INTRINSIC_TYPES(LLVMTypeOf(saved)), &saved,
                          1);
}

spirv_id extensions_write_variable_length_array(struct writer *writer, LLVMValueRef alloca) {
  if (!extension_is_allowed(writer, EXTENSION))
    writer_refuse(writer,
                  "InvalidInstruction: Can't translate llvm instruction:\n%s\n"
                  "Translation of dynamic alloca requires %s extension.",
                  ir_describe(writer->arena, alloca), EXTENSION);
  const spirv_id element = writer_contents_type(writer, alloca);
  const spirv_id type = writer_pointer_type(writer, SPACE_PRIVATE, element);
  const spirv_id length = writer_operand(writer, alloca, 0);
  const spirv_id array =
      writer->target.untyped_pointers
          ? writer_emit_2(writer, SpvOpUntypedVariableLengthArrayINTEL, type, element, length)
          : writer_emit_1(writer, SpvOpVariableLengthArrayINTEL, type, length);
  spirv_decorate(writer->builder, array,
                 SPIRV_WORDS(SpvDecorationAlignment, LLVMGetAlignment(alloca)));
  return array;
}

static spirv_id write_stack_call(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const bool saves = call->count == 0;
  if (!extension_is_allowed(writer, EXTENSION)) {
    if (!options_allow_intrinsic(writer->options, call->callee->name))
      writer_refuse(
          writer,
          "InvalidFunctionCall: Unexpected llvm intrinsic:\nTranslation of llvm.%s "
          "intrinsic requires %s extension or -spirv-allow-unknown-intrinsics option.\n%s",
          saves ? "stacksave" : "stackrestore", EXTENSION,
          ir_describe(writer->arena, call->instruction));
    return extension_call_as_function(call);
  }
  if (saves)
    return spirv_emit(writer->builder, SpvOpSaveMemoryINTEL, call_type(call), SPIRV_NO_WORDS);
  return writer_emit_1(writer, SpvOpRestoreMemoryINTEL, 0, call_value(call, 0));
}

const struct extension extension_variable_length_array = {
    .rules = (const struct reader_rule[]){{SpvOpVariableLengthArrayINTEL, read_array, false},
                                          {SpvOpUntypedVariableLengthArrayINTEL, read_array, true},
                                          {SpvOpSaveMemoryINTEL, read_save},
                                          {SpvOpRestoreMemoryINTEL, read_restore},
                                          {0}},
    .call_rules = (const struct call_rule[]){{"llvm.stacksave", write_stack_call},
                                             {"llvm.stackrestore", write_stack_call},
                                             {0}},
};
