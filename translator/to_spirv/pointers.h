// Pointer types, variables and access chains, typed or of SPV_KHR_untyped_pointers.
//
// With that extension a pointer keeps a pointee only where something needs it: a function's
// address, a byval or sret parameter, and a variable that holds an array, a vector or a handle.
// To the rest of the writer an untyped pointer points to bytes, and serves for any pointee.
#pragma once

#include "translator/to_spirv/writer.h"

static inline bool writer_kind_is_pointer(SpvOp kind) {
  return kind == SpvOpTypePointer || kind == SpvOpTypeUntypedPointerKHR;
}

static inline bool writer_kind_is_variable(SpvOp kind) {
  return kind == SpvOpVariable || kind == SpvOpUntypedVariableKHR;
}

spirv_id writer_pointer_in(struct writer *writer, SpvStorageClass storage, spirv_id pointee);
spirv_id writer_with_storage(struct writer *writer, spirv_id pointer_type, SpvStorageClass storage);

// A typed pointer to the same place, even where pointers are untyped.
spirv_id writer_with_pointee(struct writer *writer, spirv_id pointer, spirv_id pointee);

// As writer_pointer_to, for an instruction that takes a size or a type from the pointee.
spirv_id writer_typed_pointer_to(struct writer *writer, LLVMValueRef pointer, spirv_id pointee);

// `initializer` may be 0.
spirv_id writer_new_variable(struct writer *writer, SpvStorageClass storage, spirv_id contents,
                             spirv_id initializer);

// Starts the operands of an access chain whose base points to `source`, and gives their mark. The
// caller pushes the element and the indexes, and ends it with the type that those lead to.
size_t writer_begin_chain(struct writer *writer, spirv_id base, spirv_id source);
spirv_id writer_end_chain(struct writer *writer, size_t mark, spirv_id base, spirv_id pointee,
                          bool is_in_bounds);
