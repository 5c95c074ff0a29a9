// getelementptr, and casts between pointers.
#include "translator/to_spirv/pointers.h"

// For a type that SPIR-V lays out differently, the offset is worked out in bytes.
static spirv_id byte_offset(struct writer *writer, LLVMValueRef address) {
  const spirv_id size_type = writer_size_type(writer);
  LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
  spirv_id offset = 0;
  for (int i = 1; i < LLVMGetNumOperands(address); i++) {
    uint64_t member = 0;
    ir_integer(LLVMGetOperand(address, i), &member);
    spirv_id step;
    LLVMTypeRef outer = type;
    type = i > 1 ? ir_member_type(type, (unsigned)member) : type;
    if (i > 1 && ir_type_is(outer, LLVMStructTypeKind)) {
      step = writer_splat(writer, size_type,
                          LLVMOffsetOfElement(writer->target.layout, outer, (unsigned)member));
    } else {
      const spirv_id index =
          writer_resize(writer, writer_operand(writer, address, i), size_type, true);
      step = writer_emit_2(
          writer, SpvOpIMul, size_type, index,
          writer_splat(writer, size_type, LLVMABISizeOfType(writer->target.layout, type)));
    }
    offset = offset ? writer_emit_2(writer, SpvOpIAdd, size_type, offset, step) : step;
  }
  return offset;
}

spirv_id writer_address(struct writer *writer, LLVMValueRef address) {
  struct spirv_builder *builder = writer->builder;
  LLVMValueRef base = LLVMGetOperand(address, 0);
  LLVMTypeRef source = LLVMGetGEPSourceElementType(address);
  const int count = LLVMGetNumOperands(address);
  if (!ir_is_pointer(address))
    writer_refuse_operation(writer, address);
  if (count == 1)
    return writer_value(writer, base);
  if (!writer_layout_matches(writer, source)) {
    const spirv_id byte = spirv_type_int(builder, 8), bytes = writer_pointer_to(writer, base, byte);
    const size_t mark = writer_begin_chain(writer, bytes, byte);
    spirv_push(builder, byte_offset(writer, address));
    return writer_end_chain(writer, mark, bytes, byte, LLVMIsInBounds(address));
  }

  spirv_id type = ir_type_is(source, LLVMPointerTypeKind) && !writer->target.untyped_pointers
                      ? writer_pointee(writer, writer_value_type(writer, address))
                      : writer_type(writer, source);
  const spirv_id pointer = writer_pointer_to(writer, base, type);
  const size_t mark = writer_begin_chain(writer, pointer, type);
  spirv_push(builder, writer_operand(writer, address, 1));
  for (int i = 2; i < count; i++) {
    uint64_t index = 0;
    ir_integer(LLVMGetOperand(address, i), &index);
    const bool is_struct = ir_type_is(source, LLVMStructTypeKind);
    const uint32_t member = is_struct ? writer_member_index(writer, source, (uint32_t)index) : 0;
    spirv_push(builder, is_struct ? spirv_constant_u32(builder, member)
                                  : writer_operand(writer, address, i));
    type = writer_member_type(writer, type, member);
    source = ir_member_type(source, (unsigned)index);
  }
  return writer_end_chain(writer, mark, pointer, type, LLVMIsInBounds(address));
}

static bool is_usm(SpvStorageClass storage) {
  return storage == SpvStorageClassDeviceOnlyINTEL || storage == SpvStorageClassHostOnlyINTEL;
}

static bool can_be_generic(SpvStorageClass storage) {
  return storage == SpvStorageClassFunction || storage == SpvStorageClassWorkgroup ||
         storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassCodeSectionINTEL ||
         is_usm(storage);
}

static SpvOp storage_cast(struct writer *writer, SpvStorageClass from, SpvStorageClass to) {
  if (to == SpvStorageClassGeneric && can_be_generic(from))
    return SpvOpPtrCastToGeneric;
  if (from == SpvStorageClassGeneric && can_be_generic(to))
    return SpvOpGenericCastToPtr;
  if (is_usm(from) && to == SpvStorageClassCrossWorkgroup)
    return SpvOpPtrCastToCrossWorkgroupINTEL;
  if (from == SpvStorageClassCrossWorkgroup && is_usm(to))
    return SpvOpCrossWorkgroupCastToPtrINTEL;
  writer_refuse(writer, "InvalidModule: SPIR-V cannot cast a pointer from %s to %s storage",
                spirv_enumerant_name(SPIRV_KIND_STORAGE_CLASS, from),
                spirv_enumerant_name(SPIRV_KIND_STORAGE_CLASS, to));
}

spirv_id writer_pointer_cast(struct writer *writer, LLVMValueRef cast) {
  LLVMValueRef source = LLVMGetOperand(cast, 0);
  if (!ir_is_pointer(cast))
    writer_refuse_operation(writer, cast);
  const spirv_id guessed = writer_value_type(writer, cast);
  // Null is null in every address space, and a handle is the same handle.
  if (LLVMIsNull(source) && LLVMGetPointerAddressSpace(LLVMTypeOf(source)) != SPACE_GENERIC)
    return writer_null(writer, guessed);
  spirv_id value = writer_value(writer, source);
  const spirv_id pointee = writer_pointee(writer, writer_type_of(writer, value));
  if (!pointee || !writer_pointee(writer, guessed))
    return value;
  const SpvStorageClass from = writer_storage(writer, writer_type_of(writer, value));
  const SpvStorageClass to =
      ir_opcode(cast) == LLVMBitCast ? from : writer_storage(writer, guessed);
  // A table of virtual functions keeps their addresses as global pointers, which SPIR-V cannot cast
  // to.
  if (from != to && to == SpvStorageClassCrossWorkgroup && LLVMIsAFunction(source))
    return writer_cast(writer, writer_cast(writer, value, writer_size_type(writer)), guessed);
  if (from != to)
    value = writer_emit_1(writer, storage_cast(writer, from, to),
                          writer_with_storage(writer, writer_type_of(writer, value), to), value);
  if (from != to && !llvm_pointee(LLVMTypeOf(cast)))
    return value;
  const spirv_id type = writer_with_storage(writer, guessed, to);
  return from == to ? writer_emit_1(writer, SpvOpBitcast, type, value)
                    : writer_cast(writer, value, type);
}
