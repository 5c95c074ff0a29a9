// The prefetch and the group's copy of SPV_KHR_untyped_pointers, which count bytes where OpenCL C
// counts elements. The rest of that extension is in pointers.c, in each direction.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"

// To LLVM IR.

static void add_pointer(struct reader *reader, struct builtin_call *call, size_t index,
                        LLVMTypeRef element, unsigned mangling) {
  LLVMValueRef pointer = reader_operand_of(reader, index, SORT_POINTER | SORT_SCALAR);
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
  call_add(reader, call,
           LLVMBuildPointerCast(reader->builder, pointer, LLVMPointerType(element, space), ""),
           reader_mangle_pointer_to(reader, space, element, mangling));
}

static void add_size(struct reader *reader, struct builtin_call *call, size_t index) {
  call_add_number(reader, call,
                  reader_resize(reader, reader_operand(reader, index), reader->size_type),
                  MANGLE_UNSIGNED);
}

static LLVMValueRef read_prefetch(struct reader *reader, int detail) {
  (void)detail;
  struct builtin_call call = {.name = reader_writes_opencl(reader) ? "prefetch"
                                                                   : "__spirv_ocl_prefetch",
                              .result = reader->void_type};
  add_pointer(reader, &call, 0, reader->i8, MANGLE_CONST);
  add_size(reader, &call, 1);
  return call_emit(reader, &call);
}

// An integer or a vector of them that has the size.
static LLVMTypeRef element_of_size(struct reader *reader, uint64_t bytes) {
  enum { WIDEST_INTEGER = 8, WIDEST_VECTOR = 128 };
  if (__builtin_popcountll(bytes) != 1 || bytes > WIDEST_VECTOR)
    reader_fail(reader, "OpenCL C copies no elements of %llu bytes", (unsigned long long)bytes);
  return bytes <= WIDEST_INTEGER ? LLVMIntTypeInContext(reader->context, bytes * 8)
                                 : LLVMVectorType(reader->i64, bytes / WIDEST_INTEGER);
}

// A constant, or a product with one.
static bool is_multiple(struct reader *reader, spirv_id id, uint64_t factor) {
  const struct spirv_instruction definition = spirv_definition(reader->module, id);
  const bool is_product = definition.opcode == SpvOpIMul;
  for (size_t i = 0; i <= is_product; i++) {
    uint64_t constant;
    if (spirv_integer_constant(reader->module, is_product ? definition.operands[i] : id,
                               &constant) &&
        constant % factor == 0)
      return true;
  }
  return factor == 1;
}

static void add_stride(struct reader *reader, struct builtin_call *call, size_t index,
                       uint64_t element_size) {
  if (!is_multiple(reader, reader->at.operands[index], element_size))
    reader_fail(reader,
                "OpenCL C strides by whole elements, and this stride is not known to be a "
                "multiple of %llu bytes",
                (unsigned long long)element_size);
  LLVMValueRef bytes = reader_resize(reader, reader_operand(reader, index), reader->size_type);
  LLVMValueRef size = LLVMConstInt(reader->size_type, element_size, false);
  call_add_number(reader, call, LLVMBuildUDiv(reader->builder, bytes, size, ""), MANGLE_UNSIGNED);
}

static LLVMValueRef read_copy(struct reader *reader, int detail) {
  (void)detail;
  enum { SCOPE, DESTINATION, SOURCE, ELEMENT_SIZE, COUNT, STRIDE, EVENT };
  LLVMTypeRef element =
      element_of_size(reader, reader_known_integer(reader, reader->at.operands[ELEMENT_SIZE]));
  const bool is_opencl =
      reader_writes_opencl(reader) &&
      reader_known_integer(reader, reader->at.operands[SCOPE]) == SpvScopeWorkgroup;
  struct builtin_call call = {.name = is_opencl ? "async_work_group_strided_copy"
                                                : "__spirv_GroupAsyncCopy",
                              .result = reader_result_type(reader),
                              .traits = CALL_CONVERGENT};
  if (!is_opencl)
    call_add_operand(reader, &call, SCOPE, 0);
  add_pointer(reader, &call, DESTINATION, element, MANGLE_UNSIGNED);
  add_pointer(reader, &call, SOURCE, element, MANGLE_UNSIGNED | MANGLE_CONST);
  add_size(reader, &call, COUNT);
  add_stride(reader, &call, STRIDE, reader_size_of(reader, element));
  call_add_operand(reader, &call, EVENT, 0);
  return call_emit(reader, &call);
}

// To SPIR-V.

// Of what the argument points to, or 0 unless that is a number or a vector of them.
static uint32_t element_bytes(const struct llvm_call *call, unsigned pointer) {
  struct writer *writer = call->writer;
  const spirv_id element = call_pointee(call, pointer), scalar = writer_scalar(writer, element);
  const SpvOp kind = writer_kind(writer, scalar);
  if (kind != SpvOpTypeInt && kind != SpvOpTypeFloat)
    return 0;
  const uint32_t components = element == scalar ? 1 : writer_components(writer, element);
  const uint32_t bytes = writer_word(writer, scalar, 0) / 8 * (components == 3 ? 4 : components);
  return __builtin_popcount(bytes) == 1 ? bytes : 0;
}

bool extensions_moves_untyped(const struct llvm_call *call, unsigned pointer) {
  return call->writer->target.untyped_pointers && element_bytes(call, pointer);
}

static spirv_id untyped_argument(const struct llvm_call *call, unsigned index) {
  struct writer *writer = call->writer;
  const spirv_id pointer = call_value(call, index);
  const SpvStorageClass storage = writer_storage(writer, writer_type_of(writer, pointer));
  return writer_cast(writer, pointer,
                     writer_pointer_in(writer, storage, spirv_type_int(writer->builder, 8)));
}

static spirv_id in_bytes(const struct llvm_call *call, unsigned index, uint32_t size) {
  struct writer *writer = call->writer;
  const spirv_id type = writer_type(writer, LLVMTypeOf(call_argument(call, index)));
  uint64_t constant;
  if (ir_integer(call_argument(call, index), &constant))
    return writer_splat(writer, type, constant * size);
  const spirv_id count = call_value(call, index);
  return size == 1
             ? count
             : writer_emit_2(writer, SpvOpIMul, type, count, writer_splat(writer, type, size));
}

spirv_id extensions_write_untyped_copy(const struct llvm_call *call, unsigned first) {
  enum { DESTINATION, SOURCE, COUNT, STRIDE };
  struct writer *writer = call->writer;
  struct spirv_builder *builder = writer->builder;
  const bool has_stride = call->count > first + STRIDE + 1;
  const uint32_t size = element_bytes(call, first);
  const spirv_id count = call_value(call, first + COUNT);
  const spirv_id element_size = writer_splat(writer, writer_type_of(writer, count), size);
  const spirv_id event = call_handle(call, first + STRIDE + has_stride, SpvOpTypeEvent);
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, first ? call_value(call, 0) : spirv_constant_u32(builder, SpvScopeWorkgroup));
  spirv_push(builder, untyped_argument(call, first + DESTINATION));
  spirv_push(builder, untyped_argument(call, first + SOURCE));
  spirv_push_words(builder, SPIRV_WORDS(element_size, count));
  spirv_push(builder, has_stride ? in_bytes(call, first + STRIDE, size) : element_size);
  spirv_push(builder, event);
  return spirv_emit_pushed(builder, SpvOpUntypedGroupAsyncCopyKHR, writer_type_of(writer, event),
                           mark);
}

spirv_id extensions_write_untyped_prefetch(const struct llvm_call *call) {
  const spirv_id pointer = call_value(call, 0);
  return writer_emit_2(call->writer, SpvOpUntypedPrefetchKHR, 0, pointer,
                       in_bytes(call, 1, element_bytes(call, 0)));
}

const struct extension extension_untyped_pointers = {
    .rules = (const struct reader_rule[]){{SpvOpUntypedPrefetchKHR, read_prefetch},
                                          {SpvOpUntypedGroupAsyncCopyKHR, read_copy},
                                          {0}},
};
