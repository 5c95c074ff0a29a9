// Variables in functions, loads, stores, copies and addresses.
#include "translator/extensions/extensions.h"
#include "translator/to_llvm/calls.h"

#include <llvm-c/Target.h>

uint64_t reader_size_of(const struct reader *reader, LLVMTypeRef type) {
  return LLVMABISizeOfType(LLVMGetModuleDataLayout(reader->output), type);
}

LLVMValueRef reader_temporary(struct reader *reader, LLVMTypeRef type) {
  if (!LLVMTypeIsSized(type))
    reader_fail(reader, "a value's type has no size");
  // In the entry block, so that a loop does not grow the stack.
  LLVMBasicBlockRef block = LLVMGetInsertBlock(reader->builder);
  LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block));
  if (block == entry)
    return LLVMBuildAlloca(reader->builder, type, "");
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(reader->context);
  LLVMPositionBuilder(builder, entry, LLVMGetBasicBlockTerminator(entry));
  LLVMValueRef temporary = LLVMBuildAlloca(builder, type, "");
  LLVMDisposeBuilder(builder);
  return temporary;
}

LLVMValueRef reader_spill(struct reader *reader, LLVMValueRef value) {
  LLVMValueRef temporary = reader_temporary(reader, LLVMTypeOf(value));
  LLVMSetAlignment(LLVMBuildStore(reader->builder, value, temporary), LLVMGetAlignment(temporary));
  return temporary;
}

LLVMValueRef reader_reinterpret(struct reader *reader, LLVMValueRef value, LLVMTypeRef type) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(reader->output);
  LLVMValueRef temporary = reader_spill(reader, value);
  if (!LLVMTypeIsSized(type) ||
      LLVMStoreSizeOfType(layout, type) > LLVMStoreSizeOfType(layout, LLVMTypeOf(value)))
    reader_fail(reader, "the result is larger than the operand");
  LLVMValueRef address =
      LLVMBuildBitCast(reader->builder, temporary, LLVMPointerType(type, SPACE_PRIVATE), "");
  LLVMValueRef load = LLVMBuildLoad2(reader->builder, type, address, "");
  LLVMSetAlignment(load, LLVMGetAlignment(temporary));
  return load;
}

// One list of memory operands.
struct memory_operands {
  uint32_t mask, alignment;
  size_t extension_operand; // where the operands of the bits from extensions start
  size_t end;
};

static struct memory_operands access_at(struct reader *reader, size_t index) {
  struct memory_operands access = {.mask = spirv_operand_or(reader->at, index, 0),
                                   .end = index + 1};
  if (access.mask & SpvMemoryAccessAlignedMask)
    access.alignment = reader_alignment(reader, reader_word(reader, access.end++));
  access.end += __builtin_popcount(access.mask & (SpvMemoryAccessMakePointerAvailableMask |
                                                  SpvMemoryAccessMakePointerVisibleMask));
  access.extension_operand = access.end;
  access.end += __builtin_popcount(
      access.mask & (SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask));
  return access;
}

bool reader_is_access_chain(SpvOp opcode) {
  return (opcode >= SpvOpAccessChain && opcode <= SpvOpPtrAccessChain) ||
         opcode == SpvOpInBoundsPtrAccessChain || opcode == SpvOpUntypedAccessChainKHR ||
         opcode == SpvOpUntypedInBoundsAccessChainKHR || opcode == SpvOpUntypedPtrAccessChainKHR ||
         opcode == SpvOpUntypedInBoundsPtrAccessChainKHR;
}

// Every part of a Volatile variable is volatile, whatever the access says.
static bool is_volatile(struct reader *reader, struct memory_operands access, size_t pointer) {
  enum { CHAIN_LIMIT = 16 };
  struct spirv_instruction source = spirv_definition(reader->module, reader->at.operands[pointer]);
  for (int step = 0; step < CHAIN_LIMIT &&
                     (reader_is_access_chain(source.opcode) || source.opcode == SpvOpBitcast ||
                      source.opcode == SpvOpPtrCastToGeneric);
       step++)
    source = spirv_definition(reader->module, reader_chain_base(source));
  return access.mask & SpvMemoryAccessVolatileMask ||
         (opcode_is_variable(source.opcode) &&
          spirv_decoration(reader->module, source.result, SpvDecorationVolatile));
}

static LLVMValueRef apply_access(struct reader *reader, LLVMValueRef instruction, size_t index) {
  const struct memory_operands access = access_at(reader, index);
  if (access.alignment)
    LLVMSetAlignment(instruction, access.alignment);
  if (is_volatile(reader, access, 0))
    LLVMSetVolatile(instruction, true);
  if (access.mask & SpvMemoryAccessNontemporalMask)
    reader_attach(reader, instruction, "nontemporal",
                  READER_NODE(reader, reader_metadata_i32(reader, 1)));
  if (access.end > access.extension_operand)
    extensions_read_memory_operands(reader, instruction, access.mask, access.extension_operand);
  return instruction;
}

static LLVMValueRef pointer_operand(struct reader *reader, size_t index) {
  return reader_operand_of(reader, index, SORT_POINTER | SORT_SCALAR);
}

static LLVMValueRef pointer_to(struct reader *reader, LLVMTypeRef pointee) {
  LLVMValueRef pointer = pointer_operand(reader, 0);
  if (!LLVMTypeIsSized(pointee))
    reader_fail(reader, "the value's type has no size");
  if (!reader->typed_pointers)
    return pointer;
  return reader_operand_as(
      reader, 0, LLVMPointerType(pointee, LLVMGetPointerAddressSpace(LLVMTypeOf(pointer))));
}

static LLVMValueRef read_load(struct reader *reader, int detail) {
  (void)detail;
  const spirv_id sampler = reader_sampler_in(reader, reader->at.operands[0]);
  if (sampler)
    return reader_value(reader, sampler);
  LLVMTypeRef type = reader_result_type(reader);
  LLVMValueRef pointer = pointer_to(reader, type);
  return apply_access(reader, LLVMBuildLoad2(reader->builder, type, pointer, ""), 1);
}

static LLVMValueRef read_store(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef value = reader_operand(reader, 1);
  LLVMValueRef pointer = pointer_to(reader, LLVMTypeOf(value));
  return apply_access(reader, LLVMBuildStore(reader->builder, value, pointer), 2);
}

LLVMValueRef reader_align_variable(struct reader *reader, LLVMValueRef variable) {
  uint64_t alignment = 0;
  if (reader_decoration_number(reader, reader->at.result, SpvDecorationAlignment,
                               SpvDecorationAlignmentId, &alignment) &&
      alignment)
    LLVMSetAlignment(variable, reader_alignment(reader, alignment));
  return variable;
}

static LLVMValueRef read_variable(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_sized_type(reader, reader_variable_contents(reader, reader->at));
  LLVMValueRef variable = reader_align_variable(reader, LLVMBuildAlloca(reader->builder, type, ""));
  const spirv_id initializer = reader_variable_initializer(reader->at);
  if (initializer) {
    LLVMValueRef store =
        LLVMBuildStore(reader->builder, reader_value_as(reader, initializer, type), variable);
    LLVMSetAlignment(store, LLVMGetAlignment(variable));
  }
  return reader->at.opcode == SpvOpVariable ? variable
                                            : reader_byte_pointer(reader, variable, SPACE_PRIVATE);
}

static LLVMValueRef read_copy(struct reader *reader, int is_sized) {
  LLVMValueRef target = pointer_operand(reader, 0);
  LLVMValueRef source = pointer_operand(reader, 1);
  LLVMValueRef size = NULL;
  if (is_sized) {
    size = reader_operand_of(reader, 2, SORT_INTEGER | SORT_SCALAR);
    if (LLVMTypeOf(size) != reader->i32)
      size = reader_resize(reader, size, reader->i64);
  } else {
    const bool is_typed =
        spirv_opcode_of(reader->module, reader_operand_type(reader, 0)) == SpvOpTypePointer;
    const spirv_id type = reader_pointee(reader, reader_operand_type(reader, is_typed ? 0 : 1));
    size =
        LLVMConstInt(reader->i64, reader_size_of(reader, reader_sized_type(reader, type)), false);
  }
  const struct memory_operands to = access_at(reader, is_sized ? 3 : 2);
  const struct memory_operands from =
      to.end < reader->at.operand_count ? access_at(reader, to.end) : to;
  LLVMValueRef copy =
      LLVMBuildMemCpy(reader->builder, target, to.alignment, source, from.alignment, size);
  enum { IS_VOLATILE = 3 }; // among the intrinsic's arguments
  if (is_volatile(reader, to, 0) || is_volatile(reader, from, 1))
    LLVMSetOperand(copy, IS_VOLATILE, LLVMConstInt(reader->i1, true, false));
  return NULL;
}

enum { CHAIN_IN_BOUNDS = 1, CHAIN_HAS_ELEMENT = 2, CHAIN_HAS_TYPE = 4 };

static LLVMValueRef read_access_chain(struct reader *reader, int kind) {
  size_t next = kind & CHAIN_HAS_TYPE ? 1 : 0;
  LLVMTypeRef pointee =
      kind & CHAIN_HAS_TYPE
          ? reader_type(reader, reader->at.operands[0])
          : reader_pointee_type(reader,
                                spirv_scalar_type(reader->module, reader_operand_type(reader, 0)));
  LLVMValueRef base = reader_operand_of(reader, next++, SORT_POINTER);
  if (!LLVMTypeIsSized(pointee))
    reader_fail(reader, "the base points to a type that has no size");
  const unsigned space = LLVMGetPointerAddressSpace(type_scalar(LLVMTypeOf(base)));
  base = LLVMBuildPointerCast(reader->builder, base,
                              type_shaped(LLVMPointerType(pointee, space), LLVMTypeOf(base)), "");
  LLVMValueRef *indexes = reader_list(reader, reader->at.operand_count);
  unsigned count = 0;
  indexes[count++] = kind & CHAIN_HAS_ELEMENT ? reader_operand_of(reader, next++, SORT_INTEGER)
                                              : reader_i32(reader, 0);
  const unsigned lanes = type_lanes(LLVMTypeOf(indexes[0]));
  if (lanes && type_lanes(LLVMTypeOf(base)) && lanes != type_lanes(LLVMTypeOf(base)))
    reader_fail(reader, "the base and the element differ in length");
  LLVMTypeRef type = pointee;
  for (; next < reader->at.operand_count && !extensions_is_matrix(type); next++) {
    const LLVMTypeKind type_kind = LLVMGetTypeKind(type);
    uint64_t member = 0;
    if (type_kind == LLVMStructTypeKind) {
      member = reader_known_integer(reader, reader->at.operands[next]);
      if (member >= type_member_count(type))
        reader_fail(reader, "there is no member %llu", (unsigned long long)member);
      indexes[count++] = reader_i32(reader, member);
    } else if (type_kind == LLVMArrayTypeKind || type_kind == LLVMVectorTypeKind) {
      indexes[count++] = reader_operand_of(reader, next, SORT_INTEGER | SORT_SCALAR);
    } else {
      reader_fail(reader, "there are more indexes than levels of composites");
    }
    type = type_member(type, member);
  }
  if (next < reader->at.operand_count && count == 1 && !(kind & CHAIN_HAS_ELEMENT))
    return extensions_read_matrix_element(reader, base, type, next);
  LLVMValueRef address = (kind & CHAIN_IN_BOUNDS ? LLVMBuildInBoundsGEP2 : LLVMBuildGEP2)(
      reader->builder, pointee, reader_disguise(reader, base), indexes, count, "");
  address = reader_unmask(address, base);
  if (next < reader->at.operand_count)
    return extensions_read_matrix_element(reader, address, type, next);
  LLVMTypeRef result = reader_result_of(reader, SORT_POINTER);
  if (type_lanes(result) != type_lanes(LLVMTypeOf(address)))
    reader_fail(reader, "the operands and the result differ in length");
  return reader->typed_pointers ? LLVMBuildPointerCast(reader->builder, address, result, "")
                                : address;
}

static LLVMValueRef read_pointer_difference(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef left = pointer_operand(reader, 0);
  LLVMValueRef right = reader_operand_as(reader, 1, LLVMTypeOf(left));
  const spirv_id type = reader_operand_type(reader, 0);
  LLVMTypeRef element = spirv_opcode_of(reader->module, type) == SpvOpTypeUntypedPointerKHR
                            ? reader->i8
                            : reader_pointee_type(reader, type);
  LLVMTypeRef result = reader_result_of(reader, SORT_INTEGER | SORT_SCALAR);
  if (!LLVMTypeIsSized(element))
    reader_fail(reader, "the operands point to a type that has no size");
  LLVMBuilderRef builder = reader->builder;
  left = LLVMBuildPtrToInt(builder, left, reader->size_type, "");
  right = LLVMBuildPtrToInt(builder, right, reader->size_type, "");
  const uint64_t stride = reader_size_of(reader, element);
  LLVMValueRef elements = LLVMBuildSDiv(builder, LLVMBuildSub(builder, left, right, ""),
                                        LLVMConstInt(reader->size_type, stride, false), "");
  return LLVMBuildIntCast2(builder, elements, result, true, "");
}

// LLVM marks the lifetimes of variables only, so a mark on anything else is left out.
static LLVMValueRef read_lifetime(struct reader *reader, int starts) {
  LLVMValueRef pointer = pointer_operand(reader, 0);
  for (int depth = 0; depth < SPIRV_NESTING_LIMIT &&
                      (LLVMIsABitCastInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer));
       depth++)
    pointer = LLVMGetOperand(pointer, 0);
  if (!LLVMIsAAllocaInst(pointer))
    return NULL;
  const uint64_t whole = reader_size_of(reader, LLVMGetAllocatedType(pointer));
  const uint32_t size = reader->at.operands[1];
  if (size && size < whole)
    return NULL;
  pointer = reader_byte_pointer(reader, pointer, SPACE_PRIVATE);
  LLVMValueRef function =
      reader_declare_intrinsic(reader, starts ? "llvm.lifetime.start" : "llvm.lifetime.end",
                               INTRINSIC_TYPES(LLVMTypeOf(pointer)));
  LLVMValueRef arguments[] = {LLVMConstInt(reader->i64, size ? size : whole, false), pointer};
  const unsigned count = LLVMCountParams(function); // later versions take no size
  return LLVMBuildCall2(reader->builder, LLVMGlobalGetValueType(function), function,
                        arguments + COUNT_OF(arguments) - count, count, "");
}

const struct reader_rule reader_memory_rules[] = {
    {SpvOpVariable, read_variable},
    {SpvOpUntypedVariableKHR, read_variable},
    {SpvOpLoad, read_load},
    {SpvOpStore, read_store},
    {SpvOpCopyMemory, read_copy, false},
    {SpvOpCopyMemorySized, read_copy, true},
    {SpvOpAccessChain, read_access_chain, 0},
    {SpvOpInBoundsAccessChain, read_access_chain, CHAIN_IN_BOUNDS},
    {SpvOpPtrAccessChain, read_access_chain, CHAIN_HAS_ELEMENT},
    {SpvOpInBoundsPtrAccessChain, read_access_chain, CHAIN_HAS_ELEMENT | CHAIN_IN_BOUNDS},
    {SpvOpUntypedAccessChainKHR, read_access_chain, CHAIN_HAS_TYPE},
    {SpvOpUntypedInBoundsAccessChainKHR, read_access_chain, CHAIN_HAS_TYPE | CHAIN_IN_BOUNDS},
    {SpvOpUntypedPtrAccessChainKHR, read_access_chain, CHAIN_HAS_TYPE | CHAIN_HAS_ELEMENT},
    {SpvOpUntypedInBoundsPtrAccessChainKHR, read_access_chain,
     CHAIN_HAS_TYPE | CHAIN_HAS_ELEMENT | CHAIN_IN_BOUNDS},
    {SpvOpPtrDiff, read_pointer_difference},
    {SpvOpLifetimeStart, read_lifetime, true},
    {SpvOpLifetimeStop, read_lifetime, false},
    {0},
};
