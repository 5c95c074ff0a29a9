// Conversions between numbers, between pointers, and from one to the other.
#include "translator/to_llvm/calls.h"

#include <stdio.h>

static void check_lengths(struct reader *reader, LLVMTypeRef from, LLVMTypeRef to) {
  if (type_lanes(from) != type_lanes(to))
    reader_fail(reader, "an operand and the result differ in length");
}

static LLVMValueRef build_cast(struct reader *reader, LLVMOpcode opcode, LLVMValueRef value,
                               LLVMTypeRef type) {
  if (LLVMTypeOf(value) == type)
    return value;
  return reader_unmask(
      LLVMBuildCast(reader->builder, opcode, reader_disguise(reader, value), type, ""), value);
}

LLVMValueRef reader_resize(struct reader *reader, LLVMValueRef integer, LLVMTypeRef type) {
  if (!type_is(LLVMTypeOf(integer), SORT_INTEGER) || !type_is(type, SORT_INTEGER))
    reader_fail(reader, "an operand or the result is not an integer");
  check_lengths(reader, LLVMTypeOf(integer), type);
  return LLVMBuildIntCast2(reader->builder, integer, type, false, "");
}

LLVMValueRef reader_byte_pointer(struct reader *reader, LLVMValueRef pointer, unsigned space) {
  if (!type_is(LLVMTypeOf(pointer), SORT_POINTER | SORT_SCALAR))
    reader_fail(reader, "an operand is not a pointer");
  return LLVMBuildPointerCast(reader->builder, pointer, LLVMPointerType(reader->i8, space), "");
}

// What a conversion takes and gives. The bits also pick its LLVM instruction.
enum {
  FROM_FLOAT = 1,
  FROM_UNSIGNED = 2,
  TO_FLOAT = 4,
  TO_UNSIGNED = 8,
  SATURATES = 16,
};

static LLVMOpcode conversion_opcode(int kind, bool widens) {
  if (kind & FROM_FLOAT && kind & TO_FLOAT)
    return widens ? LLVMFPExt : LLVMFPTrunc;
  if (kind & FROM_FLOAT)
    return kind & TO_UNSIGNED ? LLVMFPToUI : LLVMFPToSI;
  if (kind & TO_FLOAT)
    return kind & FROM_UNSIGNED ? LLVMUIToFP : LLVMSIToFP;
  if (!widens)
    return LLVMTrunc;
  return kind & FROM_UNSIGNED ? LLVMZExt : LLVMSExt;
}

static LLVMValueRef call_conversion(struct reader *reader, int kind, LLVMValueRef value,
                                    const struct spirv_decoration *rounding) {
  LLVMTypeRef to = reader_result_type(reader);
  const bool is_opencl =
      reader_writes_opencl(reader) && type_is_opencl(LLVMTypeOf(value)) && type_is_opencl(to);
  const bool says_saturated =
      reader->at.opcode == SpvOpSatConvertSToU || reader->at.opcode == SpvOpSatConvertUToS;
  const char *mode =
      rounding ? builtin_rounding_names[reader_rounding_mode(reader, rounding->operands[0])] : "";
  const char *type_name = reader_type_name(reader, to, kind & TO_UNSIGNED);
  char stem[CALL_NAME_CAPACITY / 2];
  if (is_opencl)
    snprintf(stem, sizeof stem, "convert_%s", type_name);
  else
    snprintf(stem, sizeof stem, "__spirv_%s_R%s", reader_operation_name(reader), type_name);
  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "%s%s%s%s", stem,
           kind & SATURATES && (is_opencl || !says_saturated) ? "_sat" : "", rounding ? "_" : "",
           mode);
  struct builtin_call call = {.name = name, .result = to};
  call_add_operand(reader, &call, 0, kind & FROM_UNSIGNED ? MANGLE_UNSIGNED : 0);
  return call_emit(reader, &call);
}

static LLVMValueRef read_conversion(struct reader *reader, int kind) {
  LLVMValueRef value = reader_operand_of(reader, 0, kind & FROM_FLOAT ? SORT_FLOAT : SORT_INTEGER);
  LLVMTypeRef from = LLVMTypeOf(value);
  LLVMTypeRef to = reader_result_of(reader, kind & TO_FLOAT ? SORT_FLOAT : SORT_INTEGER);
  check_lengths(reader, from, to);
  const spirv_id id = reader->at.result;
  if (!(kind & TO_FLOAT) && spirv_decoration(reader->module, id, SpvDecorationSaturatedConversion))
    kind |= SATURATES;
  const struct spirv_decoration *rounding =
      spirv_decoration(reader->module, id, SpvDecorationFPRoundingMode);
  if (rounding || kind & SATURATES)
    return call_conversion(reader, kind, value, rounding);
  // LLVM has no cast between half and bfloat, and a float holds either exactly.
  if (kind == (FROM_FLOAT | TO_FLOAT) && from != to &&
      type_scalar_bits(from) == type_scalar_bits(to)) {
    LLVMTypeRef wide = type_shaped(LLVMFloatTypeInContext(reader->context), to);
    return build_cast(reader, LLVMFPTrunc, build_cast(reader, LLVMFPExt, value, wide), to);
  }
  return build_cast(reader, conversion_opcode(kind, type_scalar_bits(to) > type_scalar_bits(from)),
                    value, to);
}

static LLVMValueRef read_address_conversion(struct reader *reader, int opcode) {
  const bool to_pointer = opcode == LLVMIntToPtr;
  LLVMValueRef value = reader_operand_of(reader, 0, to_pointer ? SORT_INTEGER : SORT_POINTER);
  LLVMTypeRef to = reader_result_of(reader, to_pointer ? SORT_POINTER : SORT_INTEGER);
  check_lengths(reader, LLVMTypeOf(value), to);
  return build_cast(reader, opcode, value, to);
}

static LLVMValueRef read_pointer_cast(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef pointer = reader_operand_of(reader, 0, SORT_POINTER);
  LLVMTypeRef from = LLVMTypeOf(pointer);
  LLVMTypeRef to = reader_result_of(reader, SORT_POINTER);
  check_lengths(reader, from, to);
  if (LLVMGetPointerAddressSpace(type_scalar(from)) != LLVMGetPointerAddressSpace(type_scalar(to)))
    return build_cast(reader, LLVMAddrSpaceCast, pointer, to);
  if (from != to || reader->folding || type_lanes(to))
    return build_cast(reader, LLVMBitCast, pointer, to);
  // A cast between opaque pointers stays as the mark of a change of pointee.
  LLVMValueRef other = reader_stand_in(reader, LLVMVectorType(to, 1));
  return reader_unmask(LLVMBuildBitCast(reader->builder, other, to, ""), pointer);
}

// A pointer's bits are those of an integer as wide as an address.
static LLVMTypeRef as_number(struct reader *reader, LLVMTypeRef type) {
  return type_is(type, SORT_POINTER) ? type_shaped(reader->size_type, type) : type;
}

static uint64_t total_bits(LLVMTypeRef type) {
  return (uint64_t)type_scalar_bits(type) * type_component_count(type);
}

static LLVMValueRef read_bitcast(struct reader *reader, int detail) {
  LLVMValueRef value = reader_operand(reader, 0);
  LLVMTypeRef from = LLVMTypeOf(value);
  LLVMTypeRef to = reader_result_type(reader);
  if (type_is(from, SORT_POINTER) && type_is(to, SORT_POINTER))
    return read_pointer_cast(reader, detail);
  if (from == to)
    return value;
  if (handle_type_is(spirv_opcode_of(reader->module, reader->at.type)) ||
      handle_type_is(spirv_opcode_of(reader->module, reader_operand_type(reader, 0))))
    return reader_reinterpret(reader, value, to);
  const uint64_t bits = total_bits(as_number(reader, from));
  if (!bits || bits != total_bits(as_number(reader, to)))
    reader_fail(reader, "the operand and the result are not numbers or pointers of one size");
  value = build_cast(reader, LLVMPtrToInt, value, as_number(reader, from));
  value = build_cast(reader, LLVMBitCast, value, as_number(reader, to));
  return build_cast(reader, LLVMIntToPtr, value, to);
}

const struct reader_rule reader_conversion_rules[] = {
    {SpvOpConvertFToU, read_conversion, FROM_FLOAT | TO_UNSIGNED},
    {SpvOpConvertFToS, read_conversion, FROM_FLOAT},
    {SpvOpConvertSToF, read_conversion, TO_FLOAT},
    {SpvOpConvertUToF, read_conversion, FROM_UNSIGNED | TO_FLOAT},
    {SpvOpUConvert, read_conversion, FROM_UNSIGNED | TO_UNSIGNED},
    {SpvOpSConvert, read_conversion, 0},
    {SpvOpFConvert, read_conversion, FROM_FLOAT | TO_FLOAT},
    {SpvOpSatConvertSToU, read_conversion, TO_UNSIGNED | SATURATES},
    {SpvOpSatConvertUToS, read_conversion, FROM_UNSIGNED | SATURATES},
    {SpvOpConvertPtrToU, read_address_conversion, LLVMPtrToInt},
    {SpvOpConvertUToPtr, read_address_conversion, LLVMIntToPtr},
    {SpvOpPtrCastToGeneric, read_pointer_cast},
    {SpvOpGenericCastToPtr, read_pointer_cast},
    {SpvOpPtrCastToCrossWorkgroupINTEL, read_pointer_cast},
    {SpvOpCrossWorkgroupCastToPtrINTEL, read_pointer_cast},
    {SpvOpBitcast, read_bitcast},
    {0},
};
