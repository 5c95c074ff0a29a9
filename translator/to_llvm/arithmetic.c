// Arithmetic, bit operations, comparisons and selection.
#include "translator/to_llvm/calls.h"

static bool is_decorated(struct reader *reader, SpvDecoration decoration) {
  return spirv_decoration(reader->module, reader->at.result, decoration) != NULL;
}

static LLVMValueRef build_integer_operation(struct reader *reader, LLVMOpcode opcode,
                                            LLVMValueRef left, LLVMValueRef right) {
  unsigned flags = 0;
  if (is_decorated(reader, SpvDecorationNoSignedWrap))
    flags |= LLVM_FLAG_NO_SIGNED_WRAP;
  if (is_decorated(reader, SpvDecorationNoUnsignedWrap))
    flags |= LLVM_FLAG_NO_UNSIGNED_WRAP;
  return llvm_build_wrapping(reader->builder, opcode, left, right, flags);
}

static LLVMValueRef read_integer_operation(struct reader *reader, int opcode) {
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER);
  LLVMValueRef left = reader_operand_as(reader, 0, type);
  return build_integer_operation(reader, opcode, left, reader_operand_as(reader, 1, type));
}

LLVMValueRef reader_float_operation(struct reader *reader, LLVMOpcode opcode, LLVMValueRef left,
                                    LLVMValueRef right, const char *name) {
  return reader_unmask(
      LLVMBuildBinOp(reader->builder, opcode, reader_disguise(reader, left), right, name), left);
}

static LLVMValueRef read_float_operation(struct reader *reader, int opcode) {
  LLVMTypeRef type = reader_result_of(reader, SORT_FLOAT);
  LLVMValueRef left = reader_operand_as(reader, 0, type);
  return reader_float_operation(reader, opcode, left, reader_operand_as(reader, 1, type), "");
}

static LLVMValueRef read_shift(struct reader *reader, int opcode) {
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER);
  LLVMValueRef base = reader_operand_as(reader, 0, type);
  return build_integer_operation(reader, opcode, base,
                                 reader_resize(reader, reader_operand(reader, 1), type));
}

static LLVMValueRef read_integer_negation(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER);
  return build_integer_operation(reader, LLVMSub, LLVMConstNull(type),
                                 reader_operand_as(reader, 0, type));
}

static LLVMValueRef read_float_negation(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef value = reader_operand_of(reader, 0, SORT_FLOAT);
  return reader_unmask(LLVMBuildFNeg(reader->builder, reader_disguise(reader, value), ""), value);
}

static LLVMValueRef read_not(struct reader *reader, int detail) {
  (void)detail;
  return LLVMBuildNot(reader->builder, reader_operand_of(reader, 0, SORT_INTEGER), "");
}

// The remainder, moved to the divisor's sign.
static LLVMValueRef read_signed_modulo(struct reader *reader, int detail) {
  (void)detail;
  LLVMBuilderRef builder = reader->builder;
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER);
  LLVMValueRef dividend = reader_operand_as(reader, 0, type);
  LLVMValueRef divisor = reader_operand_as(reader, 1, type);
  LLVMValueRef zero = LLVMConstNull(type);
  LLVMValueRef remainder = LLVMBuildSRem(builder, dividend, divisor, "srem.res");
  LLVMValueRef signs = LLVMBuildXor(builder, dividend, divisor, "xor.res");
  LLVMValueRef differ = LLVMBuildICmp(builder, LLVMIntSLT, signs, zero, "cmpsign.res");
  LLVMValueRef inexact = LLVMBuildICmp(builder, LLVMIntNE, remainder, zero, "cmpsrem.res");
  LLVMValueRef moved = LLVMBuildNSWAdd(builder, remainder, divisor, "add.res");
  LLVMValueRef moves = LLVMBuildAnd(builder, differ, inexact, "cmp.res");
  return LLVMBuildSelect(builder, moves, moved, remainder, "");
}

static LLVMValueRef read_float_modulo(struct reader *reader, int detail) {
  (void)detail;
  LLVMBuilderRef builder = reader->builder;
  LLVMTypeRef type = reader_result_of(reader, SORT_FLOAT);
  LLVMValueRef dividend = reader_operand_as(reader, 0, type);
  LLVMValueRef divisor = reader_operand_as(reader, 1, type);
  LLVMValueRef remainder = reader_float_operation(reader, LLVMFRem, dividend, divisor, "frem.res");
  LLVMValueRef signed_like_divisor = reader_intrinsic(
      reader, "llvm.copysign", INTRINSIC_TYPES(type), INTRINSIC_ARGUMENTS(remainder, divisor));
  LLVMSetValueName(signed_like_divisor, "copysign.res");
  LLVMValueRef moved = reader_float_operation(reader, LLVMFAdd, remainder, divisor, "fadd.res");
  LLVMValueRef moves =
      LLVMBuildFCmp(builder, LLVMRealONE, remainder, signed_like_divisor, "cmp.res");
  return LLVMBuildSelect(builder, moves, moved, signed_like_divisor, "");
}

static LLVMValueRef read_integer_comparison(struct reader *reader, int predicate) {
  LLVMValueRef left = reader_operand_of(reader, 0, SORT_INTEGER | SORT_POINTER);
  LLVMValueRef right = reader_operand_as(reader, 1, LLVMTypeOf(left));
  return LLVMBuildICmp(reader->builder, predicate, left, right, "");
}

static LLVMValueRef read_float_comparison(struct reader *reader, int predicate) {
  LLVMValueRef left = reader_operand_of(reader, 0, SORT_FLOAT);
  LLVMValueRef right = reader_operand_as(reader, 1, LLVMTypeOf(left));
  return reader_unmask(
      LLVMBuildFCmp(reader->builder, predicate, reader_disguise(reader, left), right, ""), left);
}

static LLVMValueRef read_select(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef type = reader_result_type(reader);
  LLVMValueRef condition = reader_operand_of(reader, 0, SORT_BOOL);
  const unsigned lanes = type_lanes(LLVMTypeOf(condition));
  if (lanes && lanes != type_lanes(type))
    reader_fail(reader, "the condition and the result differ in length");
  LLVMValueRef if_true = reader_operand_as(reader, 1, type);
  LLVMValueRef if_false = reader_operand_as(reader, 2, type);
  return LLVMBuildSelect(reader->builder, condition, if_true, if_false, "");
}

static LLVMValueRef call_on_integer(struct reader *reader, const char *intrinsic) {
  LLVMValueRef value = reader_operand_of(reader, 0, SORT_INTEGER);
  return reader_intrinsic(reader, intrinsic, INTRINSIC_TYPES(LLVMTypeOf(value)),
                          INTRINSIC_ARGUMENTS(value));
}

static LLVMValueRef read_bit_reverse(struct reader *reader, int detail) {
  (void)detail;
  return call_on_integer(reader, "llvm.bitreverse");
}

static LLVMValueRef read_bit_count(struct reader *reader, int detail) {
  (void)detail;
  return reader_resize(reader, call_on_integer(reader, "llvm.ctpop"), reader_result_type(reader));
}

// The type of both operands and of both members of the result.
static LLVMTypeRef paired_type(struct reader *reader) {
  LLVMTypeRef type = LLVMTypeOf(reader_operand_of(reader, 0, SORT_INTEGER));
  LLVMTypeRef pair = reader_result_type(reader);
  if (LLVMGetTypeKind(pair) != LLVMStructTypeKind || type_member_count(pair) != 2 ||
      type_member(pair, 0) != type || type_member(pair, 1) != type)
    reader_fail(reader, "the result must be a struct of two members of the operands' type");
  return type;
}

static LLVMValueRef make_pair(struct reader *reader, LLVMValueRef low, LLVMValueRef high) {
  LLVMValueRef pair = reader_insert(reader, LLVMGetPoison(reader_result_type(reader)), low, 0);
  return reader_insert(reader, pair, high, 1);
}

static LLVMValueRef read_with_carry(struct reader *reader, int opcode) {
  LLVMTypeRef type = paired_type(reader);
  LLVMValueRef left = reader_operand(reader, 0);
  LLVMValueRef right = reader_operand_as(reader, 1, type);
  LLVMValueRef both = reader_intrinsic(
      reader, opcode == LLVMAdd ? "llvm.uadd.with.overflow" : "llvm.usub.with.overflow",
      INTRINSIC_TYPES(type), INTRINSIC_ARGUMENTS(left, right));
  LLVMValueRef low = reader_extract(reader, both, 0);
  return make_pair(reader, low, reader_resize(reader, reader_extract(reader, both, 1), type));
}

static LLVMValueRef read_extended_product(struct reader *reader, int is_signed) {
  LLVMBuilderRef builder = reader->builder;
  LLVMTypeRef type = paired_type(reader);
  if (reader->options->environment == ENVIRONMENT_SPV_IR)
    return reader_spirv_builtin(reader, NULL, NULL);
  const unsigned bits = type_scalar_bits(type);
  LLVMTypeRef wide_scalar = LLVMIntTypeInContext(reader->context, 2 * bits);
  LLVMTypeRef wide = type_shaped(wide_scalar, type);
  LLVMValueRef left = LLVMBuildIntCast2(builder, reader_operand(reader, 0), wide, is_signed, "");
  LLVMValueRef right =
      LLVMBuildIntCast2(builder, reader_operand_as(reader, 1, type), wide, is_signed, "");
  LLVMValueRef product = LLVMBuildMul(builder, left, right, "");
  LLVMValueRef low = LLVMBuildTrunc(builder, product, type, "");
  LLVMValueRef shift =
      reader_splat(reader, LLVMConstInt(wide_scalar, bits, false), type_lanes(type));
  return make_pair(reader, low,
                   LLVMBuildTrunc(builder, LLVMBuildLShr(builder, product, shift, ""), type, ""));
}

const struct reader_rule reader_arithmetic_rules[] = {
    {SpvOpIAdd, read_integer_operation, LLVMAdd},
    {SpvOpISub, read_integer_operation, LLVMSub},
    {SpvOpIMul, read_integer_operation, LLVMMul},
    {SpvOpUDiv, read_integer_operation, LLVMUDiv},
    {SpvOpSDiv, read_integer_operation, LLVMSDiv},
    {SpvOpUMod, read_integer_operation, LLVMURem},
    {SpvOpSRem, read_integer_operation, LLVMSRem},
    {SpvOpBitwiseAnd, read_integer_operation, LLVMAnd},
    {SpvOpBitwiseOr, read_integer_operation, LLVMOr},
    {SpvOpBitwiseXor, read_integer_operation, LLVMXor},
    {SpvOpLogicalAnd, read_integer_operation, LLVMAnd},
    {SpvOpLogicalOr, read_integer_operation, LLVMOr},
    {SpvOpFAdd, read_float_operation, LLVMFAdd},
    {SpvOpFSub, read_float_operation, LLVMFSub},
    {SpvOpFMul, read_float_operation, LLVMFMul},
    {SpvOpFDiv, read_float_operation, LLVMFDiv},
    {SpvOpFRem, read_float_operation, LLVMFRem},
    {SpvOpShiftLeftLogical, read_shift, LLVMShl},
    {SpvOpShiftRightLogical, read_shift, LLVMLShr},
    {SpvOpShiftRightArithmetic, read_shift, LLVMAShr},
    {SpvOpSNegate, read_integer_negation},
    {SpvOpFNegate, read_float_negation},
    {SpvOpNot, read_not},
    {SpvOpLogicalNot, read_not},
    {SpvOpSMod, read_signed_modulo},
    {SpvOpFMod, read_float_modulo},
    {SpvOpIEqual, read_integer_comparison, LLVMIntEQ},
    {SpvOpINotEqual, read_integer_comparison, LLVMIntNE},
    {SpvOpLogicalEqual, read_integer_comparison, LLVMIntEQ},
    {SpvOpLogicalNotEqual, read_integer_comparison, LLVMIntNE},
    {SpvOpPtrEqual, read_integer_comparison, LLVMIntEQ},
    {SpvOpPtrNotEqual, read_integer_comparison, LLVMIntNE},
    {SpvOpUGreaterThan, read_integer_comparison, LLVMIntUGT},
    {SpvOpSGreaterThan, read_integer_comparison, LLVMIntSGT},
    {SpvOpUGreaterThanEqual, read_integer_comparison, LLVMIntUGE},
    {SpvOpSGreaterThanEqual, read_integer_comparison, LLVMIntSGE},
    {SpvOpULessThan, read_integer_comparison, LLVMIntULT},
    {SpvOpSLessThan, read_integer_comparison, LLVMIntSLT},
    {SpvOpULessThanEqual, read_integer_comparison, LLVMIntULE},
    {SpvOpSLessThanEqual, read_integer_comparison, LLVMIntSLE},
    {SpvOpFOrdEqual, read_float_comparison, LLVMRealOEQ},
    {SpvOpFUnordEqual, read_float_comparison, LLVMRealUEQ},
    {SpvOpFOrdNotEqual, read_float_comparison, LLVMRealONE},
    {SpvOpLessOrGreater, read_float_comparison, LLVMRealONE},
    {SpvOpFUnordNotEqual, read_float_comparison, LLVMRealUNE},
    {SpvOpFOrdLessThan, read_float_comparison, LLVMRealOLT},
    {SpvOpFUnordLessThan, read_float_comparison, LLVMRealULT},
    {SpvOpFOrdGreaterThan, read_float_comparison, LLVMRealOGT},
    {SpvOpFUnordGreaterThan, read_float_comparison, LLVMRealUGT},
    {SpvOpFOrdLessThanEqual, read_float_comparison, LLVMRealOLE},
    {SpvOpFUnordLessThanEqual, read_float_comparison, LLVMRealULE},
    {SpvOpFOrdGreaterThanEqual, read_float_comparison, LLVMRealOGE},
    {SpvOpFUnordGreaterThanEqual, read_float_comparison, LLVMRealUGE},
    {SpvOpOrdered, read_float_comparison, LLVMRealORD},
    {SpvOpUnordered, read_float_comparison, LLVMRealUNO},
    {SpvOpSelect, read_select},
    {SpvOpBitReverse, read_bit_reverse},
    {SpvOpBitCount, read_bit_count},
    {SpvOpIAddCarry, read_with_carry, LLVMAdd},
    {SpvOpISubBorrow, read_with_carry, LLVMSub},
    {SpvOpUMulExtended, read_extended_product, false},
    {SpvOpSMulExtended, read_extended_product, true},
    {0},
};
