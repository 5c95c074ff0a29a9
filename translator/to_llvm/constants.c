// Constants. A specialization constant takes its default, which spirv_specialize may have set.
#include "translator/to_llvm/calls.h"

#include <string.h>

static LLVMValueRef read_bool(struct reader *reader, int truth) {
  return LLVMConstInt(reader->i1, truth, false);
}

LLVMValueRef reader_integer(struct reader *reader, LLVMTypeRef type, const uint32_t *words,
                            size_t count) {
  uint64_t *pairs = ARENA_ARRAY(reader->arena, uint64_t, count / 2 + 1);
  for (size_t i = 0; i < count; i++)
    pairs[i / 2] |= (uint64_t)words[i] << (i % 2 ? 32 : 0);
  return LLVMConstIntOfArbitraryPrecision(type, count / 2 + 1, pairs);
}

static LLVMValueRef read_number(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER | SORT_FLOAT | SORT_SCALAR);
  // A float goes by way of its bits, which keeps the payload of a NaN.
  LLVMTypeRef bits = LLVMIntTypeInContext(reader->context, type_scalar_bits(type));
  return LLVMConstBitCast(
      reader_integer(reader, bits, reader->at.operands, reader->at.operand_count), type);
}

static LLVMValueRef read_undefined(struct reader *reader, int detail) {
  (void)detail;
  return LLVMGetUndef(reader_sized_type(reader, reader->at.type));
}

static LLVMValueRef read_null(struct reader *reader, int detail) {
  // LLVM has no null image.
  if (spirv_opcode_of(reader->module, reader->at.type) == SpvOpTypeImage)
    return read_undefined(reader, detail);
  return LLVMConstNull(reader_sized_type(reader, reader->at.type));
}

static LLVMValueRef read_composite(struct reader *reader, int continuation) {
  LLVMTypeRef type = reader_sized_type(reader, reader->at.type);
  const struct reader_ids ids = reader_continued(reader, continuation);
  if (ids.count != type_member_count(type))
    reader_fail(reader, "the type does not have these %zu members", ids.count);
  LLVMValueRef *members = reader_list(reader, ids.count);
  bool is_constant = true;
  for (size_t i = 0; i < ids.count; i++) {
    members[i] = reader_value_as(reader, ids.items[i], type_member(type, i));
    is_constant &= LLVMIsConstant(members[i]);
  }
  if (!is_constant) {
    LLVMValueRef composite = LLVMGetPoison(type);
    for (size_t i = 0; i < ids.count; i++)
      composite = reader_insert(reader, composite, members[i], i);
    return composite;
  }
  switch (LLVMGetTypeKind(type)) {
  case LLVMStructTypeKind: return LLVMConstNamedStruct(type, members, ids.count);
  case LLVMArrayTypeKind: return LLVMConstArray(type_member(type, 0), members, ids.count);
  case LLVMVectorTypeKind: return LLVMConstVector(members, ids.count);
  default: reader_fail(reader, "the type is not a composite");
  }
}

// As clang does, with the bits of OpenCL C's CLK_ constants.
static LLVMValueRef read_sampler(struct reader *reader, int detail) {
  (void)detail;
  enum { ADDRESSING, IS_NORMALIZED, FILTER };
  const uint32_t *modes = reader->at.operands;
  struct builtin_call call = {.name = "__translate_sampler_initializer",
                              .result = reader_result_type(reader),
                              .traits = CALL_UNMANGLED | CALL_C_CONVENTION};
  call_add(
      reader, &call,
      reader_i32(reader, modes[IS_NORMALIZED] | modes[ADDRESSING] << 1 | (modes[FILTER] + 1) << 4),
      NULL);
  return call_emit(reader, &call);
}

static LLVMValueRef read_pipe_storage(struct reader *reader, int detail) {
  (void)detail;
  enum { FIELD_COUNT = 3 }; // a packet's size and alignment, and the capacity
  LLVMTypeRef handle = reader_result_of(reader, SORT_POINTER | SORT_SCALAR);
  LLVMValueRef values[FIELD_COUNT];
  for (size_t i = 0; i < FIELD_COUNT; i++)
    values[i] = reader_i32(reader, reader->at.operands[i]);
  if (!reader->pipe_storage) {
    reader->pipe_storage = LLVMStructCreateNamed(reader->context, "spirv.ConstantPipeStorage");
    LLVMStructSetBody(reader->pipe_storage, (LLVMTypeRef[]){reader->i32, reader->i32, reader->i32},
                      FIELD_COUNT, false);
  }
  const char *name = reader_symbol_name(reader, reader->at.result);
  LLVMValueRef storage =
      LLVMAddGlobalInAddressSpace(reader->output, reader->pipe_storage, name, SPACE_GLOBAL);
  LLVMSetLinkage(storage, *name ? LLVMLinkOnceODRLinkage : LLVMInternalLinkage);
  LLVMSetInitializer(storage, LLVMConstNamedStruct(reader->pipe_storage, values, FIELD_COUNT));
  LLVMSetAlignment(storage, 4);
  return LLVMConstPointerCast(storage, handle);
}

static bool may_be_specialized(SpvOp opcode) {
  return reader_is_access_chain(opcode) ||
         (opcode >= SpvOpVectorExtractDynamic && opcode <= SpvOpCompositeInsert) ||
         (opcode >= SpvOpConvertFToU && opcode <= SpvOpFMod) ||
         (opcode >= SpvOpLogicalEqual && opcode <= SpvOpNot) ||
         opcode == SpvOpPtrCastToCrossWorkgroupINTEL || opcode == SpvOpCrossWorkgroupCastToPtrINTEL;
}

static LLVMValueRef read_operation(struct reader *reader, int detail) {
  (void)detail;
  const struct spirv_instruction whole = reader->at;
  const struct spirv_instruction operation = spirv_constant_operation(whole);
  if (!may_be_specialized(operation.opcode))
    reader_fail(reader, "%s cannot make a constant", spirv_opcode_name(operation.opcode));
  reader->at = operation;
  LLVMValueRef value = reader_apply_rule(reader);
  reader->at = whole;
  return value;
}

static LLVMValueRef read_size(struct reader *reader, int detail) {
  (void)detail;
  // The specification asks for a pointer, and some producers give its type.
  const spirv_id pointer = reader->at.operands[0];
  const bool is_type = spirv_is_type(spirv_opcode_of(reader->module, pointer));
  const spirv_id type = reader_pointee(reader, is_type ? pointer : reader_operand_type(reader, 0));
  const struct spirv_layout layout = spirv_layout_of(reader->module, type);
  if (!layout.alignment)
    reader_fail(reader, "the size of the type %%%u is not known", type);
  return LLVMConstInt(reader_result_of(reader, SORT_INTEGER | SORT_SCALAR), layout.size, false);
}

const struct reader_rule reader_constant_rules[] = {
    {SpvOpUndef, read_undefined},
    {SpvOpConstantTrue, read_bool, true},
    {SpvOpConstantFalse, read_bool, false},
    {SpvOpSpecConstantTrue, read_bool, true},
    {SpvOpSpecConstantFalse, read_bool, false},
    {SpvOpConstant, read_number},
    {SpvOpSpecConstant, read_number},
    {SpvOpConstantNull, read_null},
    {SpvOpConstantComposite, read_composite, SpvOpConstantCompositeContinuedINTEL},
    {SpvOpSpecConstantComposite, read_composite, SpvOpSpecConstantCompositeContinuedINTEL},
    {SpvOpConstantSampler, read_sampler},
    {SpvOpConstantPipeStorage, read_pipe_storage},
    {SpvOpSpecConstantOp, read_operation},
    {SpvOpSizeOf, read_size},
    {0},
};
