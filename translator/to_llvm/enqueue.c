// Device-side enqueue, as clang lowers blocks: a function and its literal, behind generic pointers.
#include "translator/to_llvm/calls.h"

#include <stdio.h>

static LLVMValueRef read_range(struct reader *reader, int detail) {
  (void)detail;
  enum { GLOBAL_SIZE, LOCAL_SIZE, OFFSET };
  LLVMTypeRef size = LLVMTypeOf(reader_operand(reader, GLOBAL_SIZE));
  const bool is_array = LLVMGetTypeKind(size) == LLVMArrayTypeKind;
  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "%s_%uD",
           reader_writes_opencl(reader) ? "ndrange" : "__spirv_BuildNDRange",
           is_array ? (unsigned)type_member_count(size) : 1);
  struct builtin_call call = {.name = name, .result = reader_result_type(reader)};
  static const size_t opencl_order[] = {OFFSET, GLOBAL_SIZE, LOCAL_SIZE};
  for (size_t i = 0; i < COUNT_OF(opencl_order); i++) {
    const size_t index = reader_writes_opencl(reader) ? opencl_order[i] : i;
    if (!is_array) {
      call_add_operand(reader, &call, index, MANGLE_UNSIGNED);
      continue;
    }
    LLVMValueRef sizes = reader_spill(reader, reader_operand_as(reader, index, size));
    call_add(reader, &call,
             LLVMBuildBitCast(reader->builder, sizes, LLVMPointerType(type_member(size, 0), 0), ""),
             reader_mangle_pointer(reader, SPACE_PRIVATE, reader_operand_type(reader, index),
                                   MANGLE_UNSIGNED | MANGLE_CONST));
  }
  return call_emit(reader, &call);
}

// The specification passes a range by value, and most producers by address.
static void add_range(struct reader *reader, struct builtin_call *call, size_t index) {
  LLVMValueRef range = reader_operand(reader, index);
  call_add(reader, call,
           type_is(LLVMTypeOf(range), SORT_POINTER) ? range : reader_spill(reader, range), NULL);
}

static void add_block(struct reader *reader, struct builtin_call *call, size_t index) {
  LLVMValueRef invoke = reader_function(reader, reader_word(reader, index));
  call_add(reader, call, reader_byte_pointer(reader, invoke, SPACE_GENERIC), NULL);
  call_add(reader, call,
           reader_byte_pointer(reader, reader_operand(reader, index + 1), SPACE_GENERIC), NULL);
}

// Likewise the sizes of local arguments: numbers, or the addresses of an array's elements.
static void add_local_sizes(struct reader *reader, struct builtin_call *call, size_t first) {
  const size_t count = reader->at.operand_count - first;
  LLVMValueRef sizes = reader_operand(reader, first);
  if (!type_is(LLVMTypeOf(sizes), SORT_POINTER)) {
    sizes = LLVMGetPoison(LLVMArrayType(reader->size_type, count));
    for (size_t i = 0; i < count; i++) {
      LLVMValueRef size =
          reader_resize(reader, reader_operand(reader, first + i), reader->size_type);
      sizes = reader_insert(reader, sizes, size, i);
    }
    sizes = LLVMBuildBitCast(reader->builder, reader_spill(reader, sizes),
                             LLVMPointerType(reader->size_type, SPACE_PRIVATE), "");
  }
  call_add(reader, call, reader_i32(reader, count), NULL);
  call_add(reader, call, sizes, NULL);
}

static LLVMValueRef read_enqueue(struct reader *reader, int detail) {
  (void)detail;
  enum { QUEUE, FLAGS, RANGE, EVENT_COUNT, WAIT_LIST, EVENT, INVOKE, LOCAL_SIZES = INVOKE + 4 };
  static const char *const names[2][2] = {
      {"__enqueue_kernel_basic", "__enqueue_kernel_varargs"},
      {"__enqueue_kernel_basic_events", "__enqueue_kernel_events_varargs"}};
  const bool has_events = !LLVMIsNull(reader_operand(reader, EVENT_COUNT)) ||
                          !LLVMIsNull(reader_operand(reader, EVENT));
  const bool has_sizes = reader->at.operand_count > LOCAL_SIZES;
  struct builtin_call call = {.name = names[has_events][has_sizes],
                              .result = reader_result_type(reader),
                              .traits = CALL_UNMANGLED | CALL_C_CONVENTION};
  call_add(reader, &call, reader_operand(reader, QUEUE), NULL);
  call_add(reader, &call, reader_operand(reader, FLAGS), NULL);
  add_range(reader, &call, RANGE);
  for (size_t i = EVENT_COUNT; has_events && i <= EVENT; i++)
    call_add(reader, &call, reader_operand(reader, i), NULL);
  add_block(reader, &call, INVOKE);
  if (has_sizes)
    add_local_sizes(reader, &call, LOCAL_SIZES);
  return call_emit(reader, &call);
}

static LLVMValueRef read_kernel_query(struct reader *reader, int has_range) {
  struct builtin_call call = {.name = builtin_of_opcode(reader->at.opcode)->name,
                              .result = reader_result_type(reader),
                              .traits = CALL_UNMANGLED | CALL_C_CONVENTION};
  if (has_range)
    add_range(reader, &call, 0);
  add_block(reader, &call, has_range);
  return call_emit(reader, &call);
}

const struct reader_rule reader_enqueue_rules[] = {
    {SpvOpBuildNDRange, read_range},
    {SpvOpEnqueueKernel, read_enqueue},
    {SpvOpGetKernelWorkGroupSize, read_kernel_query, false},
    {SpvOpGetKernelPreferredWorkGroupSizeMultiple, read_kernel_query, false},
    {SpvOpGetKernelNDrangeSubGroupCount, read_kernel_query, true},
    {SpvOpGetKernelNDrangeMaxSubGroupSize, read_kernel_query, true},
    {0},
};
