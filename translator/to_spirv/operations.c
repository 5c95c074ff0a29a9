// Arithmetic, comparisons, casts and composites, as instructions or as constant expressions.
#include "translator/to_spirv/pointers.h"

static const struct {
  SpvOp numbers, bools;
} binary_opcodes[] = {
    [LLVMAdd] = {SpvOpIAdd, SpvOpLogicalNotEqual},
    [LLVMSub] = {SpvOpISub, SpvOpLogicalNotEqual},
    [LLVMMul] = {SpvOpIMul, SpvOpLogicalAnd},
    [LLVMUDiv] = {SpvOpUDiv},
    [LLVMSDiv] = {SpvOpSDiv},
    [LLVMURem] = {SpvOpUMod},
    [LLVMSRem] = {SpvOpSRem},
    [LLVMFAdd] = {SpvOpFAdd},
    [LLVMFSub] = {SpvOpFSub},
    [LLVMFMul] = {SpvOpFMul},
    [LLVMFDiv] = {SpvOpFDiv},
    [LLVMFRem] = {SpvOpFRem},
    [LLVMShl] = {SpvOpShiftLeftLogical},
    [LLVMLShr] = {SpvOpShiftRightLogical},
    [LLVMAShr] = {SpvOpShiftRightArithmetic},
    [LLVMAnd] = {SpvOpBitwiseAnd, SpvOpLogicalAnd},
    [LLVMOr] = {SpvOpBitwiseOr, SpvOpLogicalOr},
    [LLVMXor] = {SpvOpBitwiseXor, SpvOpLogicalNotEqual},
};

static const SpvOp integer_comparisons[] = {
    [LLVMIntEQ] = SpvOpIEqual,        [LLVMIntNE] = SpvOpINotEqual,
    [LLVMIntUGT] = SpvOpUGreaterThan, [LLVMIntUGE] = SpvOpUGreaterThanEqual,
    [LLVMIntULT] = SpvOpULessThan,    [LLVMIntULE] = SpvOpULessThanEqual,
    [LLVMIntSGT] = SpvOpSGreaterThan, [LLVMIntSGE] = SpvOpSGreaterThanEqual,
    [LLVMIntSLT] = SpvOpSLessThan,    [LLVMIntSLE] = SpvOpSLessThanEqual,
};

static const SpvOp float_comparisons[] = {
    [LLVMRealOEQ] = SpvOpFOrdEqual,
    [LLVMRealOGT] = SpvOpFOrdGreaterThan,
    [LLVMRealOGE] = SpvOpFOrdGreaterThanEqual,
    [LLVMRealOLT] = SpvOpFOrdLessThan,
    [LLVMRealOLE] = SpvOpFOrdLessThanEqual,
    [LLVMRealONE] = SpvOpFOrdNotEqual,
    [LLVMRealORD] = SpvOpOrdered,
    [LLVMRealUNO] = SpvOpUnordered,
    [LLVMRealUEQ] = SpvOpFUnordEqual,
    [LLVMRealUGT] = SpvOpFUnordGreaterThan,
    [LLVMRealUGE] = SpvOpFUnordGreaterThanEqual,
    [LLVMRealULT] = SpvOpFUnordLessThan,
    [LLVMRealULE] = SpvOpFUnordLessThanEqual,
    [LLVMRealUNE] = SpvOpFUnordNotEqual,
};

static spirv_id result_type(struct writer *writer, LLVMValueRef operation) {
  return writer_type(writer, LLVMTypeOf(operation));
}

// Regularizing leaves other types only in constant expressions.
static void require_plain(struct writer *writer, LLVMValueRef operation, LLVMTypeRef type) {
  if (!target_has_type(&writer->target, type))
    writer_refuse_operation(writer, operation);
}

static spirv_id binary(struct writer *writer, LLVMValueRef operation, LLVMOpcode opcode) {
  LLVMTypeRef type = LLVMTypeOf(operation);
  const SpvOp code =
      ir_integer_bits(type) == 1 ? binary_opcodes[opcode].bools : binary_opcodes[opcode].numbers;
  require_plain(writer, operation, type);
  if (!code)
    writer_refuse_operation(writer, operation);
  // Any sum may turn out to have a product before it, once calls are inlined.
  if ((opcode == LLVMFAdd || opcode == LLVMFSub) && LLVMIsAInstruction(operation) &&
      !writer->current->forbids_contraction)
    writer->current->forbids_contraction = !(llvm_fast_math_flags(operation) & LLVM_FLAG_CONTRACT);
  const spirv_id left = writer_operand(writer, operation, 0);
  const spirv_id right = writer_operand(writer, operation, 1);
  return writer_emit_2(writer, code, writer_type(writer, type), left, right);
}

static spirv_id spill(struct writer *writer, spirv_id value) {
  const spirv_id variable =
      writer_new_variable(writer, SpvStorageClassFunction, writer_type_of(writer, value), 0);
  writer_emit_2(writer, SpvOpStore, 0, variable, value);
  return variable;
}

// No instruction compares handles, as `queue == CLK_NULL_QUEUE` does, so their bits are read.
static spirv_id compared_bits(struct writer *writer, LLVMValueRef operand, spirv_id handle_type) {
  const spirv_id size = writer_size_type(writer);
  const spirv_id variable = spill(writer, writer_value_as(writer, operand, handle_type));
  return writer_emit_1(
      writer, SpvOpLoad, size,
      writer_cast(writer, variable, writer_pointer_type(writer, SPACE_PRIVATE, size)));
}

static spirv_id pointer_comparison(struct writer *writer, LLVMValueRef comparison,
                                   LLVMIntPredicate predicate) {
  LLVMValueRef first = LLVMGetOperand(comparison, 0), second = LLVMGetOperand(comparison, 1);
  const spirv_id compared = writer_value_type(writer, LLVMIsNull(first) ? second : first);
  if (handle_type_is(writer_kind(writer, compared)) && !writer->constant_depth) {
    const spirv_id bits = compared_bits(writer, first, compared);
    return writer_compare(writer, integer_comparisons[predicate], bits,
                          compared_bits(writer, second, compared));
  }
  spirv_id left = writer_value(writer, first);
  if (predicate <= LLVMIntNE && !writer->constant_depth &&
      spirv_allows_version(writer->builder, SPIRV_VERSION(1, 4))) {
    const spirv_id type = writer_type_of(writer, left);
    writer_storage(writer, type); // refuses a handle
    return writer_compare(writer, predicate == LLVMIntEQ ? SpvOpPtrEqual : SpvOpPtrNotEqual, left,
                          writer_value_as(writer, second, type));
  }
  left = writer_cast(writer, left, writer_size_type(writer));
  return writer_compare(writer, integer_comparisons[predicate], left,
                        writer_value_as(writer, second, writer_size_type(writer)));
}

static spirv_id integer_comparison(struct writer *writer, LLVMValueRef comparison) {
  const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
  LLVMTypeRef type = ir_operand_type(comparison, 0);
  require_plain(writer, comparison, type);
  if (ir_type_is(type, LLVMPointerTypeKind))
    return pointer_comparison(writer, comparison, predicate);
  SpvOp opcode = integer_comparisons[predicate];
  if (ir_integer_bits(type) == 1 && predicate <= LLVMIntNE)
    opcode = predicate == LLVMIntEQ ? SpvOpLogicalEqual : SpvOpLogicalNotEqual;
  const spirv_id left = writer_operand(writer, comparison, 0);
  return writer_compare(writer, opcode, left, writer_operand(writer, comparison, 1));
}

spirv_id writer_float_comparison(struct writer *writer, LLVMRealPredicate predicate,
                                 LLVMValueRef user) {
  if (predicate == LLVMRealPredicateFalse || predicate == LLVMRealPredicateTrue)
    return writer_splat(writer, result_type(writer, user), predicate == LLVMRealPredicateTrue);
  const spirv_id left = writer_operand(writer, user, 0);
  return writer_compare(writer, float_comparisons[predicate], left,
                        writer_operand(writer, user, 1));
}

static spirv_id insert(struct writer *writer, spirv_id composite, spirv_id member, uint32_t index) {
  return writer_emit(writer, SpvOpCompositeInsert, writer_type_of(writer, composite),
                     SPIRV_WORDS(member, composite, index));
}

static spirv_id extract(struct writer *writer, spirv_id composite, uint32_t index) {
  const spirv_id type = writer_member_type(writer, writer_type_of(writer, composite), index);
  return writer_emit_2(writer, SpvOpCompositeExtract, type, composite, index);
}

static spirv_id low_bits(struct writer *writer, spirv_id value, unsigned bits) {
  const spirv_id type = writer_type_of(writer, value);
  if (bits >= writer_word(writer, writer_scalar(writer, type), 0))
    return value;
  return writer_emit_2(writer, SpvOpBitwiseAnd, type, value,
                       writer_splat(writer, type, (UINT64_C(1) << bits) - 1));
}

// A zext or a trunc between integers as target.h says that they are kept.
static spirv_id resize(struct writer *writer, spirv_id value, unsigned from, LLVMTypeRef to) {
  const spirv_id type = writer_type(writer, to), limb_type = spirv_type_int(writer->builder, 64);
  const unsigned bits = ir_integer_bits(to);
  const bool from_limbs = writer_kind(writer, writer_type_of(writer, value)) == SpvOpTypeArray;
  if (writer_kind(writer, type) == SpvOpTypeArray) {
    spirv_id result = writer_null(writer, type);
    for (unsigned low = 0; low < bits && low < from; low += 64) {
      const spirv_id limb = from_limbs  ? extract(writer, value, low / 64)
                            : from == 1 ? writer_from_bool(writer, value, limb_type, 1)
                                        : writer_resize(writer, value, limb_type, false);
      result =
          insert(writer, result, bits < from ? low_bits(writer, limb, bits - low) : limb, low / 64);
    }
    return result;
  }
  if (from_limbs)
    value = extract(writer, value, 0);
  if (from == 1)
    return writer_from_bool(writer, value, type, 1);
  if (bits == 1)
    return writer_to_bool(writer, low_bits(writer, value, 1));
  value = writer_resize(writer, value, type, false);
  return bits < from ? low_bits(writer, value, bits) : value;
}

// Between a wide integer and the vector of its limbs, either of which may be an array.
static spirv_id regroup(struct writer *writer, spirv_id value, spirv_id type, unsigned bits) {
  spirv_id result = writer_null(writer, type);
  for (uint32_t i = 0; i < bits / 64; i++)
    result = insert(writer, result, extract(writer, value, i), i);
  return result;
}

static spirv_id bitcast(struct writer *writer, LLVMValueRef cast) {
  LLVMTypeRef from = ir_operand_type(cast, 0), to = LLVMTypeOf(cast);
  if (ir_is_pointer(cast))
    return writer_pointer_cast(writer, cast);
  const spirv_id value = writer_operand(writer, cast, 0), type = writer_type(writer, to);
  const unsigned from_bits = ir_integer_bits(from), to_bits = ir_integer_bits(to);
  if (writer_type_of(writer, value) == type)
    return value;
  if (!writer->target.any_integer_width && (from_bits == 64 || to_bits == 64) &&
      (from_bits > 64 || to_bits > 64))
    return regroup(writer, value, type, from_bits > to_bits ? from_bits : to_bits);
  require_plain(writer, cast, from);
  require_plain(writer, cast, to);
  return writer_emit_1(writer, SpvOpBitcast, type, value);
}

static spirv_id convert(struct writer *writer, LLVMValueRef cast, SpvOp opcode) {
  LLVMTypeRef from = ir_operand_type(cast, 0);
  require_plain(writer, cast, from);
  require_plain(writer, cast, LLVMTypeOf(cast));
  const spirv_id value = writer_operand(writer, cast, 0);
  if (opcode == SpvOpSConvert && ir_integer_bits(from) == 1)
    return writer_from_bool(writer, value, result_type(writer, cast), UINT64_MAX);
  if (opcode == SpvOpConvertPtrToU)
    writer_storage(writer, writer_type_of(writer, value)); // refuses a handle
  return writer_emit_1(writer, opcode, result_type(writer, cast), value);
}

// OpenCL C spells CLK_NULL_RESERVE_ID and the like as integers, and a handle has no others.
static spirv_id integer_to_pointer(struct writer *writer, LLVMValueRef cast) {
  const spirv_id type = writer_value_type(writer, cast);
  if (!writer_pointee(writer, type) && LLVMIsAConstant(cast))
    return writer_null(writer, type);
  return writer_cast(writer, writer_operand(writer, cast, 0), type);
}

// Before SPIR-V 1.4 a composite is selected member by member.
static spirv_id select_members(struct writer *writer, spirv_id condition, spirv_id chosen,
                               spirv_id other) {
  const spirv_id type = writer_type_of(writer, chosen);
  const SpvOp kind = writer_kind(writer, type);
  if (kind == SpvOpTypeVector && !writer_components(writer, writer_type_of(writer, condition)))
    condition = writer_widen(writer, condition, writer_components(writer, type));
  if (kind != SpvOpTypeStruct && kind != SpvOpTypeArray)
    return writer_select(writer, condition, chosen, other);
  spirv_id result = other;
  for (uint32_t i = 0; i < writer_member_count(writer, type); i++) {
    const spirv_id member = extract(writer, chosen, i);
    result = insert(writer, result,
                    select_members(writer, condition, member, extract(writer, other, i)), i);
  }
  return result;
}

// OpSelect takes no handles, so they go through memory and it chooses an address.
static spirv_id select_handle(struct writer *writer, spirv_id condition, spirv_id chosen,
                              spirv_id other) {
  const spirv_id first = spill(writer, chosen), second = spill(writer, other);
  return writer_emit_1(writer, SpvOpLoad, writer_type_of(writer, chosen),
                       writer_select(writer, condition, first, second));
}

static spirv_id selection(struct writer *writer, LLVMValueRef operation) {
  const spirv_id type = writer_value_type(writer, operation);
  const spirv_id condition = writer_operand(writer, operation, 0);
  const spirv_id chosen = writer_value_as(writer, LLVMGetOperand(operation, 1), type);
  const spirv_id other = writer_value_as(writer, LLVMGetOperand(operation, 2), type);
  const SpvOp kind = writer_kind(writer, type);
  if (handle_type_is(kind))
    return select_handle(writer, condition, chosen, other);
  const bool needs_1_4 = kind == SpvOpTypeStruct || kind == SpvOpTypeArray ||
                         (kind == SpvOpTypeVector && !ir_components(ir_operand_type(operation, 0)));
  if (needs_1_4 && !spirv_allows_version(writer->builder, SPIRV_VERSION(1, 4)))
    return select_members(writer, condition, chosen, other);
  if (needs_1_4)
    spirv_require_version(writer->builder, SPIRV_VERSION(1, 4));
  return writer_select(writer, condition, chosen, other);
}

static spirv_id element_access(struct writer *writer, LLVMValueRef operation, bool inserts) {
  LLVMValueRef position = LLVMGetOperand(operation, inserts ? 2 : 1);
  const spirv_id vector = writer_operand(writer, operation, 0);
  const spirv_id type = writer_type_of(writer, vector),
                 scalar = writer_member_type(writer, type, 0);
  const spirv_id element =
      inserts ? writer_value_as(writer, LLVMGetOperand(operation, 1), scalar) : 0;
  uint64_t index;
  if (ir_integer(position, &index) && index >= ir_components(ir_operand_type(operation, 0)))
    return spirv_intern(writer->builder, SpvOpUndef, inserts ? type : scalar, SPIRV_NO_WORDS);
  if (ir_integer(position, &index))
    return inserts ? insert(writer, vector, element, (uint32_t)index)
                   : extract(writer, vector, (uint32_t)index);
  require_plain(writer, operation, ir_operand_type(operation, 0));
  spirv_id dynamic = writer_value(writer, position);
  // An index past the end is poison to LLVM, and undefined behaviour to SPIR-V.
  const unsigned length = ir_components(ir_operand_type(operation, 0));
  const unsigned index_bits = ir_integer_bits(LLVMTypeOf(position));
  if ((index_bits >= 32 || length >> index_bits == 0) && writer_is_speculative(writer, operation))
    dynamic = writer_emit_2(writer, SpvOpUMod, writer_type_of(writer, dynamic), dynamic,
                            writer_splat(writer, writer_type_of(writer, dynamic), length));
  return inserts ? writer_emit(writer, SpvOpVectorInsertDynamic, type,
                               SPIRV_WORDS(vector, element, dynamic))
                 : writer_emit_2(writer, SpvOpVectorExtractDynamic, scalar, vector, dynamic);
}

static spirv_id shuffle(struct writer *writer, LLVMValueRef operation) {
  require_plain(writer, operation, LLVMTypeOf(operation));
  require_plain(writer, operation, ir_operand_type(operation, 0));
  if (!LLVMIsAInstruction(operation))
    writer_refuse_operation(writer, operation);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_operand(writer, operation, 0));
  spirv_push(writer->builder, writer_operand(writer, operation, 1));
  for (unsigned i = 0; i < LLVMGetNumMaskElements(operation); i++)
    spirv_push(writer->builder, (uint32_t)LLVMGetMaskValue(operation, i));
  return writer_emit_pushed(writer, SpvOpVectorShuffle, result_type(writer, operation), mark);
}

static spirv_id member_access(struct writer *writer, LLVMValueRef operation, bool inserts) {
  const spirv_id composite = writer_operand(writer, operation, 0);
  const unsigned count = LLVMGetNumIndices(operation);
  uint32_t *operands = ARENA_ARRAY(writer->arena, uint32_t, count + 2);
  LLVMTypeRef aggregate = ir_operand_type(operation, 0);
  spirv_id type = writer_type_of(writer, composite);
  for (unsigned i = 0; i < count; i++) {
    const unsigned index = LLVMGetIndices(operation)[i];
    operands[i + 2] = writer_member_index(writer, aggregate, index);
    type = writer_member_type(writer, type, operands[i + 2]);
    aggregate = ir_member_type(aggregate, index);
  }
  operands[1] = composite;
  if (!inserts)
    return writer_emit(writer, SpvOpCompositeExtract, type, operands + 1, count + 1);
  operands[0] = writer_value_as(writer, LLVMGetOperand(operation, 1), type);
  return writer_emit(writer, SpvOpCompositeInsert, writer_type_of(writer, composite), operands,
                     count + 2);
}

static spirv_id freeze(struct writer *writer, LLVMValueRef operation) {
  const spirv_id value = writer_operand(writer, operation, 0);
  return writer_emit_1(writer, SpvOpFreezeKHR, writer_type_of(writer, value), value);
}

spirv_id writer_operation(struct writer *writer, LLVMValueRef operation) {
  const LLVMOpcode opcode = ir_opcode(operation);
  if (opcode < COUNT_OF(binary_opcodes) && binary_opcodes[opcode].numbers)
    return binary(writer, operation, opcode);
  switch (opcode) {
  case LLVMICmp: return integer_comparison(writer, operation);
  case LLVMFCmp: return writer_float_comparison(writer, LLVMGetFCmpPredicate(operation), operation);
  case LLVMTrunc:
  case LLVMZExt:
    return resize(writer, writer_operand(writer, operation, 0),
                  ir_integer_bits(ir_operand_type(operation, 0)), LLVMTypeOf(operation));
  case LLVMFNeg: return convert(writer, operation, SpvOpFNegate);
  case LLVMSExt: return convert(writer, operation, SpvOpSConvert);
  case LLVMFPToUI: return convert(writer, operation, SpvOpConvertFToU);
  case LLVMFPToSI: return convert(writer, operation, SpvOpConvertFToS);
  case LLVMUIToFP: return convert(writer, operation, SpvOpConvertUToF);
  case LLVMSIToFP: return convert(writer, operation, SpvOpConvertSToF);
  case LLVMFPTrunc:
  case LLVMFPExt: return convert(writer, operation, SpvOpFConvert);
  case LLVMPtrToInt: return convert(writer, operation, SpvOpConvertPtrToU);
  case LLVMIntToPtr: return integer_to_pointer(writer, operation);
  case LLVMBitCast: return bitcast(writer, operation);
  case LLVMAddrSpaceCast: return writer_pointer_cast(writer, operation);
  case LLVMGetElementPtr: return writer_address(writer, operation);
  case LLVMFreeze: return freeze(writer, operation);
  case LLVMSelect: return selection(writer, operation);
  case LLVMExtractElement: return element_access(writer, operation, false);
  case LLVMInsertElement: return element_access(writer, operation, true);
  case LLVMShuffleVector: return shuffle(writer, operation);
  case LLVMExtractValue: return member_access(writer, operation, false);
  case LLVMInsertValue: return member_access(writer, operation, true);
  default: writer_refuse(writer, "InvalidInstruction: SPIR-V has no such instruction");
  }
}
