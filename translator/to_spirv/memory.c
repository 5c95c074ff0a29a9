// Variables in functions, loads and stores, and copies of memory.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/escapes.h"
#include "translator/to_spirv/pointers.h"

// An OpVariable is one object for a whole call, where an alloca makes a new one each time it runs.
static bool needs_new_objects(struct writer *writer, LLVMValueRef alloca) {
  LLVMBasicBlockRef block = LLVMGetInstructionParent(alloca);
  return block != LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block)) &&
         pointer_escapes(writer->arena, alloca) && instruction_may_repeat(writer->arena, alloca);
}

static spirv_id function_variable(struct writer *writer, LLVMValueRef alloca, spirv_id element,
                                  uint64_t count) {
  const spirv_id contents =
      count == 1 ? element : writer_array_type(writer, element, count + !count);
  const spirv_id variable = writer_new_variable(writer, SpvStorageClassFunction, contents, 0);
  writer_align(writer, variable,
               writer_alignment(writer, LLVMGetAlignment(alloca),
                                ir_attachment(alloca, "spirv.Decorations")));
  return count == 1 ? variable
                    : writer_cast(writer, variable,
                                  writer_pointer_in(writer, SpvStorageClassFunction, element));
}

spirv_id writer_alloca(struct writer *writer, LLVMValueRef alloca) {
  const spirv_id element = writer_contents_type(writer, alloca);
  uint64_t count;
  const spirv_id first =
      ir_integer(LLVMGetOperand(alloca, 0), &count) && !needs_new_objects(writer, alloca)
          ? function_variable(writer, alloca, element, count)
          : extensions_write_variable_length_array(writer, alloca);
  if (LLVMGetPointerAddressSpace(LLVMTypeOf(alloca)) != SPACE_GENERIC)
    return first;
  return writer_emit_1(
      writer, SpvOpPtrCastToGeneric,
      writer_with_storage(writer, writer_type_of(writer, first), SpvStorageClassGeneric), first);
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
  LLVMValueRef address = LLVMGetOperand(load, 0);
  // SPIR-V has no atomics on constant memory, and nothing can be ordered with a read of it.
  if (llvm_ordering(load) != LLVMAtomicOrderingNotAtomic &&
      LLVMGetPointerAddressSpace(LLVMTypeOf(address)) != SPACE_CONSTANT)
    return writer_atomic(writer, load);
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
  spirv_push(writer->builder, writer_writable(writer, address, writer_type_of(writer, value)));
  spirv_push(writer->builder, value);
  push_access(writer, store, LLVMGetVolatile(store), LLVMGetAlignment(store));
  return spirv_emit_pushed(writer->builder, SpvOpStore, 0, mark);
}

static spirv_id copy_sized(struct writer *writer, LLVMValueRef call, spirv_id source,
                           unsigned source_alignment) {
  const bool is_volatile = !LLVMIsNull(LLVMGetOperand(call, 3));
  const unsigned alignment = ir_argument_alignment(call, 0);
  const spirv_id pointee = writer_pointee(writer, writer_type_of(writer, source));
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_writable(writer, LLVMGetOperand(call, 0), pointee));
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
  return copy_sized(writer, call, source, ir_argument_alignment(call, 1));
}

static spirv_id filled_array(struct writer *writer, uint64_t byte, uint64_t size) {
  struct spirv_builder *builder = writer->builder;
  const spirv_id byte_type = spirv_type_int(builder, 8);
  const spirv_id type = writer_array_type(writer, byte_type, size);
  if (!byte)
    return writer_null(writer, type);
  const spirv_id element = spirv_constant(builder, byte_type, byte);
  const size_t mark = spirv_mark(builder);
  for (uint64_t i = 0; i < size; i++)
    spirv_push(builder, element);
  return spirv_intern_pushed(builder, SpvOpConstantComposite, type, mark);
}

// Fills that are alike share one, since a module may have only 65,535 variables.
static spirv_id fill_source(struct writer *writer, spirv_id contents, unsigned alignment) {
  struct spirv_builder *builder = writer->builder;
  uint64_t *variable =
      map_slot(writer->arena, &writer->fill_sources, (uint64_t)alignment << 32 | contents);
  if (!*variable) {
    *variable = writer_new_variable(writer, SpvStorageClassUniformConstant,
                                    writer_type_of(writer, contents), contents);
    spirv_decorate(builder, (spirv_id)*variable, SPIRV_WORDS(SpvDecorationConstant));
    writer_align(writer, (spirv_id)*variable, alignment);
  }
  return (spirv_id)*variable;
}

// A copy from a constant array. Regularizing has made a loop of any other fill.
spirv_id writer_fill_memory(struct writer *writer, LLVMValueRef call) {
  uint64_t byte = 0, size = 0;
  ir_integer(LLVMGetOperand(call, 1), &byte);
  ir_integer(LLVMGetOperand(call, 2), &size);
  if (!size)
    return 0;
  const unsigned alignment = ir_argument_alignment(call, 0);
  const spirv_id variable = fill_source(writer, filled_array(writer, byte, size), alignment);
  writer_use_variables(writer, variable);
  const spirv_id bytes =
      writer_pointer_type(writer, SPACE_CONSTANT, spirv_type_int(writer->builder, 8));
  return copy_sized(writer, call, writer_cast(writer, variable, bytes), alignment);
}
