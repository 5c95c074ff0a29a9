// Variables in functions, loads and stores, addresses, and copies of memory.
#include "translator/extensions/extensions.h"

#include <string.h>

spirv_id writer_alloca(struct writer *writer, LLVMValueRef alloca) {
  struct spirv_builder *builder = writer->builder;
  uint64_t count;
  if (!ir_integer(LLVMGetOperand(alloca, 0), &count))
    return extensions_write_variable_length_array(writer, alloca);
  const spirv_id element = writer_contents_type(writer, alloca);
  const spirv_id contents =
      count == 1 ? element : writer_array_type(writer, element, count + !count);
  const spirv_id variable = spirv_emit(
      builder, SpvOpVariable, spirv_type_pointer(builder, SpvStorageClassFunction, contents),
      SPIRV_WORDS(SpvStorageClassFunction));
  spirv_decorate(builder, variable, SPIRV_WORDS(SpvDecorationAlignment, LLVMGetAlignment(alloca)));
  const spirv_id first =
      writer_cast(writer, variable, spirv_type_pointer(builder, SpvStorageClassFunction, element));
  if (LLVMGetPointerAddressSpace(LLVMTypeOf(alloca)) != SPACE_GENERIC)
    return first;
  return writer_emit_1(writer, SpvOpPtrCastToGeneric,
                       spirv_type_pointer(builder, SpvStorageClassGeneric, element), first);
}

static void push_access(struct writer *writer, LLVMValueRef access, bool is_volatile,
                        unsigned alignment) {
  const uint32_t mask = (is_volatile ? SpvMemoryAccessVolatileMask : 0) |
                        (alignment ? SpvMemoryAccessAlignedMask : 0) |
                        (ir_attachment(access, "nontemporal") ? SpvMemoryAccessNontemporalMask : 0);
  spirv_id lists[2];
  const uint32_t aliasing =
      LLVMIsACallInst(access) ? 0 : extensions_write_memory_operands(writer, access, lists);
  spirv_push(writer->builder, mask | aliasing);
  if (alignment)
    spirv_push(writer->builder, alignment);
  spirv_push_words(writer->builder, lists, __builtin_popcount(aliasing));
}

spirv_id writer_load(struct writer *writer, LLVMValueRef load) {
  if (llvm_ordering(load) != LLVMAtomicOrderingNotAtomic)
    return writer_atomic(writer, load);
  LLVMValueRef address = LLVMGetOperand(load, 0);
  const spirv_id type = ir_is_pointer(load) || LLVMIsAAllocaInst(address)
                            ? writer_value_type(writer, load)
                            : writer_type(writer, LLVMTypeOf(load));
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_pointer_to(writer, address, type));
  push_access(writer, load, LLVMGetVolatile(load), LLVMGetAlignment(load));
  return spirv_emit_pushed(writer->builder, SpvOpLoad, type, mark);
}

spirv_id writer_store(struct writer *writer, LLVMValueRef store) {
  if (llvm_ordering(store) != LLVMAtomicOrderingNotAtomic)
    return writer_atomic(writer, store);
  LLVMValueRef stored = LLVMGetOperand(store, 0), address = LLVMGetOperand(store, 1);
  // A constant pointer or sampler takes the type that its destination holds.
  spirv_id held = 0;
  if (LLVMIsAConstant(stored) && !LLVMIsAConstant(address))
    held = writer_pointee(writer, writer_type_of(writer, writer_value(writer, address)));
  const bool adapts =
      held && (writer_kind(writer, held) == SpvOpTypeSampler ||
               (ir_is_pointer(stored) && (LLVMIsNull(stored) || LLVMIsUndef(stored)) &&
                handle_type_is(writer_kind(writer, held))));
  const spirv_id value =
      adapts ? writer_value_as(writer, stored, held) : writer_value(writer, stored);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_pointer_to(writer, address, writer_type_of(writer, value)));
  spirv_push(writer->builder, value);
  push_access(writer, store, LLVMGetVolatile(store), LLVMGetAlignment(store));
  return spirv_emit_pushed(writer->builder, SpvOpStore, 0, mark);
}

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
    writer_refuse(writer, "SPIR-V cannot compute `%s`", ir_describe(writer->arena, address));
  if (count == 1)
    return writer_value(writer, base);
  const SpvOp opcode = LLVMIsInBounds(address) ? SpvOpInBoundsPtrAccessChain : SpvOpPtrAccessChain;
  if (!writer_layout_matches(writer, source)) {
    const spirv_id bytes = writer_pointer_to(writer, base, spirv_type_int(builder, 8));
    return writer_emit_2(writer, opcode, writer_type_of(writer, bytes), bytes,
                         byte_offset(writer, address));
  }

  spirv_id type = ir_type_is(source, LLVMPointerTypeKind)
                      ? writer_pointee(writer, writer_value_type(writer, address))
                      : writer_type(writer, source);
  const spirv_id pointer = writer_pointer_to(writer, base, type);
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, pointer);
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
  const SpvStorageClass storage = writer_storage(writer, writer_type_of(writer, pointer));
  return writer_emit_pushed(writer, opcode, spirv_type_pointer(builder, storage, type), mark);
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
    writer_refuse(writer, "SPIR-V cannot compute `%s`", ir_describe(writer->arena, cast));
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
  if (from != to)
    value = writer_emit_1(writer, storage_cast(writer, from, to),
                          spirv_type_pointer(writer->builder, to, pointee), value);
  if (from != to && !llvm_pointee(LLVMTypeOf(cast)))
    return value;
  const spirv_id type = spirv_type_pointer(writer->builder, to, writer_pointee(writer, guessed));
  return from == to ? writer_emit_1(writer, SpvOpBitcast, type, value)
                    : writer_cast(writer, value, type);
}

static unsigned argument_alignment(LLVMValueRef call, unsigned index) {
  static const char name[] = "align";
  LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(
      call, index + 1, LLVMGetEnumAttributeKindForName(name, strlen(name)));
  return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 0;
}

static spirv_id copy_sized(struct writer *writer, LLVMValueRef call, spirv_id source,
                           unsigned source_alignment) {
  const bool is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3));
  const unsigned alignment = argument_alignment(call, 0);
  const spirv_id pointee = writer_pointee(writer, writer_type_of(writer, source));
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_pointer_to(writer, LLVMGetOperand(call, 0), pointee));
  spirv_push(writer->builder, source);
  spirv_push(writer->builder, writer_operand(writer, call, 2));
  if (alignment != source_alignment && alignment && source_alignment &&
      spirv_allows_version(writer->builder, SPIRV_VERSION(1, 4))) {
    spirv_require_version(writer->builder, SPIRV_VERSION(1, 4));
    push_access(writer, call, is_volatile, alignment);
    push_access(writer, call, is_volatile, source_alignment);
  } else {
    push_access(writer, call, is_volatile,
                alignment < source_alignment ? alignment : source_alignment);
  }
  return spirv_emit_pushed(writer->builder, SpvOpCopyMemorySized, 0, mark);
}

spirv_id writer_copy_memory(struct writer *writer, LLVMValueRef call) {
  if (LLVMIsNull(LLVMGetOperand(call, 2)))
    return 0;
  const spirv_id source = writer_operand(writer, call, 1);
  writer_storage(writer, writer_type_of(writer, source)); // refuses a handle
  return copy_sized(writer, call, source, argument_alignment(call, 1));
}

// A copy from a constant array. Regularizing has made a loop of any other fill.
spirv_id writer_fill_memory(struct writer *writer, LLVMValueRef call) {
  struct spirv_builder *builder = writer->builder;
  uint64_t byte = 0, size = 0;
  ir_integer(LLVMGetOperand(call, 1), &byte);
  ir_integer(LLVMGetOperand(call, 2), &size);
  if (!size)
    return 0;
  const spirv_id byte_type = spirv_type_int(builder, 8);
  const spirv_id type = writer_array_type(writer, byte_type, size);
  const size_t mark = spirv_mark(builder);
  for (uint64_t i = 0; byte && i < size; i++)
    spirv_push(builder, spirv_constant(builder, byte_type, byte));
  const spirv_id contents =
      spirv_intern_pushed(builder, byte ? SpvOpConstantComposite : SpvOpConstantNull, type, mark);
  const spirv_id variable = spirv_emit(
      builder, SpvOpVariable, spirv_type_pointer(builder, SpvStorageClassUniformConstant, type),
      SPIRV_WORDS(SpvStorageClassUniformConstant, contents));
  const unsigned alignment = argument_alignment(call, 0);
  spirv_decorate(builder, variable, SPIRV_WORDS(SpvDecorationConstant));
  if (alignment)
    spirv_decorate(builder, variable, SPIRV_WORDS(SpvDecorationAlignment, alignment));
  writer_use_variables(writer, variable);
  const spirv_id bytes = spirv_type_pointer(builder, SpvStorageClassUniformConstant, byte_type);
  return copy_sized(writer, call, writer_cast(writer, variable, bytes), alignment);
}
