#include "translator/to_spirv/pointers.h"

static spirv_id untyped_pointer(struct writer *writer, SpvStorageClass storage) {
  return spirv_intern(writer->builder, SpvOpTypeUntypedPointerKHR, 0, SPIRV_WORDS(storage));
}

spirv_id writer_pointer_in(struct writer *writer, SpvStorageClass storage, spirv_id pointee) {
  if (writer->target.untyped_pointers && writer_kind(writer, pointee) != SpvOpTypeFunction)
    return untyped_pointer(writer, storage);
  return spirv_type_pointer(writer->builder, storage, pointee);
}

spirv_id writer_with_storage(struct writer *writer, spirv_id pointer_type,
                             SpvStorageClass storage) {
  if (writer_kind(writer, pointer_type) == SpvOpTypeUntypedPointerKHR)
    return untyped_pointer(writer, storage);
  return spirv_type_pointer(writer->builder, storage, writer_pointee(writer, pointer_type));
}

spirv_id writer_with_pointee(struct writer *writer, spirv_id pointer, spirv_id pointee) {
  const SpvStorageClass storage = writer_storage(writer, writer_type_of(writer, pointer));
  return writer_cast(writer, pointer, spirv_type_pointer(writer->builder, storage, pointee));
}

spirv_id writer_typed_pointer_to(struct writer *writer, LLVMValueRef pointer, spirv_id pointee) {
  return writer_with_pointee(writer, writer_pointer_to(writer, pointer, pointee), pointee);
}

spirv_id writer_new_variable(struct writer *writer, SpvStorageClass storage, spirv_id contents,
                             spirv_id initializer) {
  struct spirv_builder *builder = writer->builder;
  const SpvOp kind = writer_kind(writer, contents);
  if (!writer->target.untyped_pointers || kind == SpvOpTypeArray || kind == SpvOpTypeVector ||
      kind == SpvOpTypeCooperativeMatrixKHR || handle_type_is(kind)) {
    const uint32_t operands[] = {storage, initializer};
    return spirv_emit(builder, SpvOpVariable, spirv_type_pointer(builder, storage, contents),
                      operands, initializer ? 2 : 1);
  }
  const uint32_t operands[] = {storage, contents, initializer};
  return spirv_emit(builder, SpvOpUntypedVariableKHR, untyped_pointer(writer, storage), operands,
                    initializer ? 3 : 2);
}

size_t writer_begin_chain(struct writer *writer, spirv_id base, spirv_id source) {
  const size_t mark = spirv_mark(writer->builder);
  if (writer->target.untyped_pointers)
    spirv_push(writer->builder, source);
  spirv_push(writer->builder, base);
  return mark;
}

spirv_id writer_end_chain(struct writer *writer, size_t mark, spirv_id base, spirv_id pointee,
                          bool is_in_bounds) {
  static const SpvOp opcodes[2][2] = {
      {SpvOpPtrAccessChain, SpvOpInBoundsPtrAccessChain},
      {SpvOpUntypedPtrAccessChainKHR, SpvOpUntypedInBoundsPtrAccessChainKHR}};
  const SpvStorageClass storage = writer_storage(writer, writer_type_of(writer, base));
  return writer_emit_pushed(writer, opcodes[writer->target.untyped_pointers][is_in_bounds],
                            writer_pointer_in(writer, storage, pointee), mark);
}
