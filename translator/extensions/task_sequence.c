// SPV_INTEL_task_sequence, to LLVM IR. The other way its calls are plain instructions.
#include "translator/extensions/extensions.h"

// The task is mangled as a pointer to what it returns.
static LLVMValueRef read_creation(struct reader *reader, int detail) {
  (void)detail;
  const spirv_id id = reader->at.operands[0];
  LLVMValueRef task = reader_function(reader, id);
  struct builtin_call call = {.name =
                                  arena_format(reader->arena, "__spirv_TaskSequenceCreateINTEL%s",
                                               reader_mangled_suffix(reader)),
                              .result = reader_result_type(reader)};
  call_add(reader, &call, task,
           reader_mangle_pointer(reader, SPACE_PRIVATE, spirv_type_of(reader->module, id),
                                 MANGLE_SPIRV));
  for (size_t i = 1; i < reader->at.operand_count; i++)
    call_add_number(reader, &call, reader_i32(reader, reader->at.operands[i]), 0);
  return call_emit(reader, &call);
}

static LLVMValueRef read_result(struct reader *reader, int detail) {
  (void)detail;
  struct builtin_call call = {.name = "__spirv_TaskSequenceGetINTEL",
                              .result = reader_result_type(reader),
                              .traits = CALL_GENERIC_RESULT};
  call_add_operand(reader, &call, 0, 0);
  return call_emit(reader, &call);
}

const struct extension extension_task_sequence = {
    .rules = (const struct reader_rule[]){{SpvOpTaskSequenceCreateINTEL, read_creation},
                                          {SpvOpTaskSequenceGetINTEL, read_result},
                                          {0}},
};
