// LLVM's atomic instructions and fences.
#include "translator/to_spirv/pointers.h"

#include <string.h>

static const struct {
  const char *name;
  SpvOp opcode;
} operations[] = {
    {"xchg", SpvOpAtomicExchange}, {"add", SpvOpAtomicIAdd},     {"sub", SpvOpAtomicISub},
    {"and", SpvOpAtomicAnd},       {"or", SpvOpAtomicOr},        {"xor", SpvOpAtomicXor},
    {"max", SpvOpAtomicSMax},      {"min", SpvOpAtomicSMin},     {"umax", SpvOpAtomicUMax},
    {"umin", SpvOpAtomicUMin},     {"fadd", SpvOpAtomicFAddEXT}, {"fsub", SpvOpAtomicFAddEXT},
    {"fmax", SpvOpAtomicFMaxEXT},  {"fmin", SpvOpAtomicFMinEXT},
};

// Any other name counts as the whole system, which is never weaker.
static const struct {
  const char *name;
  SpvScope scope;
} scopes[] = {
    {"", SpvScopeCrossDevice},         {"singlethread", SpvScopeInvocation},
    {"work_item", SpvScopeInvocation}, {"subgroup", SpvScopeSubgroup},
    {"sub_group", SpvScopeSubgroup},   {"workgroup", SpvScopeWorkgroup},
    {"device", SpvScopeDevice},
};

spirv_id writer_emit_atomic(struct writer *writer, SpvOp opcode, spirv_id type,
                            LLVMValueRef pointer, const uint32_t *operands, size_t count) {
  const SpvOp kind = writer_kind(writer, type);
  const bool is_flag = opcode == SpvOpAtomicFlagTestAndSet || opcode == SpvOpAtomicFlagClear;
  const bool needs_float =
      opcode == SpvOpAtomicFAddEXT || opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT;
  const bool only_moves =
      opcode == SpvOpAtomicLoad || opcode == SpvOpAtomicStore || opcode == SpvOpAtomicExchange;
  if (!is_flag && kind != (needs_float ? SpvOpTypeFloat : SpvOpTypeInt) &&
      !(only_moves && kind == SpvOpTypeFloat))
    writer_refuse(writer, "InvalidInstruction: %s cannot take a value of type %s",
                  spirv_opcode_name(opcode), spirv_opcode_name(kind));
  if (opcode == SpvOpAtomicFAddEXT && writer_word(writer, type, 0) == 16)
    writer_need_extension(writer, "SPV_EXT_shader_atomic_float16_add", "atomic addition of halves");
  if (needs_float)
    writer_need_extension(writer,
                          opcode == SpvOpAtomicFAddEXT ? "SPV_EXT_shader_atomic_float_add"
                                                       : "SPV_EXT_shader_atomic_float_min_max",
                          spirv_opcode_name(opcode));
  const spirv_id pointee = is_flag ? spirv_type_int(writer->builder, 32) : type;
  spirv_id object = writer_writable(writer, pointer, pointee);
  if (is_flag) // only its pointer says how wide a flag is
    object = writer_with_pointee(writer, object, pointee);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, object);
  spirv_push_words(writer->builder, operands, count);
  return spirv_emit_pushed(writer->builder, opcode,
                           is_flag ? spirv_type_bool(writer->builder) : type, mark);
}

static spirv_id scope_of(struct writer *writer, LLVMValueRef instruction) {
  for (size_t i = 0; i < COUNT_OF(scopes); i++)
    if (llvm_has_sync_scope(instruction, scopes[i].name))
      return spirv_constant_u32(writer->builder, scopes[i].scope);
  return spirv_constant_u32(writer->builder, SpvScopeCrossDevice);
}

static uint32_t ordering_bits(LLVMAtomicOrdering ordering) {
  switch (ordering) {
  case LLVMAtomicOrderingAcquire: return SpvMemorySemanticsAcquireMask;
  case LLVMAtomicOrderingRelease: return SpvMemorySemanticsReleaseMask;
  case LLVMAtomicOrderingAcquireRelease: return SpvMemorySemanticsAcquireReleaseMask;
  case LLVMAtomicOrderingSequentiallyConsistent:
    return SpvMemorySemanticsSequentiallyConsistentMask;
  default: return SpvMemorySemanticsMaskNone;
  }
}

static spirv_id semantics(struct writer *writer, LLVMAtomicOrdering ordering) {
  return spirv_constant_u32(writer->builder, ordering_bits(ordering));
}

// Atomics take numbers, so a pointer goes through them as an integer.
static spirv_id number_type(struct writer *writer, LLVMValueRef value) {
  return ir_is_pointer(value) ? writer_size_type(writer) : writer_type(writer, LLVMTypeOf(value));
}

static spirv_id read_modify_write(struct writer *writer, LLVMValueRef instruction, spirv_id scope) {
  const char *name = llvm_atomic_operation(instruction);
  const spirv_id type = number_type(writer, instruction);
  const spirv_id order = semantics(writer, llvm_ordering(instruction));
  spirv_id value = writer_value_as(writer, LLVMGetOperand(instruction, 1), type);
  if (strcmp(name, "fsub") == 0)
    value = writer_emit_1(writer, SpvOpFNegate, type, value);
  for (size_t i = 0; i < COUNT_OF(operations); i++)
    if (strcmp(name, operations[i].name) == 0)
      return writer_emit_atomic(writer, operations[i].opcode, type, LLVMGetOperand(instruction, 0),
                                SPIRV_WORDS(scope, order, value));
  writer_refuse(writer, "InvalidInstruction: SPIR-V has no atomic %s", name);
}

// SPIR-V does not let a failure order more than a success, and LLVM does.
static LLVMAtomicOrdering success_ordering(LLVMValueRef exchange) {
  const LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(exchange);
  const LLVMAtomicOrdering failure = LLVMGetCmpXchgFailureOrdering(exchange);
  if (success == LLVMAtomicOrderingRelease && failure == LLVMAtomicOrderingAcquire)
    return LLVMAtomicOrderingAcquireRelease;
  return success > failure ? success : failure;
}

static spirv_id compare_exchange(struct writer *writer, LLVMValueRef instruction, spirv_id scope) {
  const spirv_id type = number_type(writer, LLVMGetOperand(instruction, 1));
  const spirv_id success = semantics(writer, success_ordering(instruction));
  const spirv_id failure = semantics(writer, LLVMGetCmpXchgFailureOrdering(instruction));
  const spirv_id expected = writer_value_as(writer, LLVMGetOperand(instruction, 1), type);
  const spirv_id desired = writer_value_as(writer, LLVMGetOperand(instruction, 2), type);
  const spirv_id old =
      writer_emit_atomic(writer, SpvOpAtomicCompareExchange, type, LLVMGetOperand(instruction, 0),
                         SPIRV_WORDS(scope, success, failure, desired, expected));
  const spirv_id exchanged = writer_compare(writer, SpvOpIEqual, old, expected);
  const spirv_id pair = writer_type(writer, LLVMTypeOf(instruction));
  const spirv_id first = writer_cast(writer, old, writer_member_type(writer, pair, 0));
  const spirv_id empty = spirv_intern(writer->builder, SpvOpUndef, pair, SPIRV_NO_WORDS);
  const spirv_id half =
      writer_emit(writer, SpvOpCompositeInsert, pair, SPIRV_WORDS(first, empty, 0));
  return writer_emit(writer, SpvOpCompositeInsert, pair, SPIRV_WORDS(exchanged, half, 1));
}

spirv_id writer_atomic(struct writer *writer, LLVMValueRef instruction) {
  const spirv_id scope = scope_of(writer, instruction);
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (opcode == LLVMAtomicCmpXchg)
    return compare_exchange(writer, instruction, scope);
  if (opcode == LLVMFence) {
    // LLVM's fence orders all memory, and SPIR-V's only what it names.
    const uint32_t bits = ordering_bits(llvm_ordering(instruction)) |
                          SpvMemorySemanticsWorkgroupMemoryMask |
                          SpvMemorySemanticsCrossWorkgroupMemoryMask;
    return writer_emit_2(writer, SpvOpMemoryBarrier, 0, scope,
                         spirv_constant_u32(writer->builder, bits));
  }
  const spirv_id order = semantics(writer, llvm_ordering(instruction));
  LLVMValueRef first = LLVMGetOperand(instruction, 0);
  const spirv_id type = number_type(writer, opcode == LLVMStore ? first : instruction);
  if (opcode == LLVMStore)
    return writer_emit_atomic(writer, SpvOpAtomicStore, type, LLVMGetOperand(instruction, 1),
                              SPIRV_WORDS(scope, order, writer_value_as(writer, first, type)));
  const spirv_id old = opcode == LLVMLoad ? writer_emit_atomic(writer, SpvOpAtomicLoad, type, first,
                                                               SPIRV_WORDS(scope, order))
                                          : read_modify_write(writer, instruction, scope);
  return writer_cast(writer, old, writer_value_type(writer, instruction));
}
