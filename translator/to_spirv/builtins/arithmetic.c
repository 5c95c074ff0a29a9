// OpenCL.std, conversions, and the other builtins that compute with numbers.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

static spirv_id integers_like(struct writer *writer, spirv_id shape) {
  return writer_with_scalar(writer, shape, spirv_type_int(writer->builder, 32));
}

// What an instruction's pointer operand must point to, or 0 if anything will do.
static spirv_id pointee_of(const struct llvm_call *call, uint32_t number) {
  struct writer *writer = call->writer;
  switch (number) {
  case OpenCLstd_Fract:
  case OpenCLstd_Modf:
  case OpenCLstd_Sincos: return call_type(call);
  case OpenCLstd_Frexp:
  case OpenCLstd_Lgamma_r:
  case OpenCLstd_Remquo: return integers_like(writer, call_type(call));
  case OpenCLstd_Vloadn: return writer_scalar(writer, call_type(call));
  case OpenCLstd_Vstoren:
    return writer_scalar(writer, writer_type(writer, LLVMTypeOf(call_argument(call, 0))));
  case OpenCLstd_Printf: return spirv_type_int(writer->builder, 8);
  case OpenCLstd_Prefetch: return call_pointee(call, 0);
  default: return spirv_type_float(writer->builder, 16);
  }
}

static size_t push_extended(const struct llvm_call *call, uint32_t number) {
  struct writer *writer = call->writer;
  const struct spirv_entry *entry = spirv_extended_entry(SPIRV_SET_OPENCL, number);
  const bool is_memory = number >= OpenCLstd_Vloadn && number <= OpenCLstd_Vstorea_halfn_r;
  const uint32_t components = is_memory ? 0 : ir_components(call->result);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push_words(writer->builder,
                   SPIRV_WORDS(spirv_import(writer->builder, SPIRV_SET_OPENCL), number));
  for (unsigned i = 0; i < call->count; i++) {
    LLVMValueRef argument = call_argument(call, i);
    if (i < entry->operand_count &&
        spirv_kind_category(entry->operands[i].kind) != SPIRV_CATEGORY_ID)
      spirv_push(writer->builder, call_literal(call, i));
    else if (ir_is_pointer(argument) && (is_memory || number == OpenCLstd_Prefetch))
      spirv_push(writer->builder,
                 writer_typed_pointer_to(writer, argument, pointee_of(call, number)));
    else if (ir_is_pointer(argument))
      spirv_push(writer->builder, writer_pointer_to(writer, argument, pointee_of(call, number)));
    else if (components && !ir_components(LLVMTypeOf(argument)))
      spirv_push(writer->builder, writer_widen(writer, call_value(call, i), components));
    else
      spirv_push(writer->builder, call_value(call, i));
  }
  return mark;
}

static spirv_id emit_extended(const struct llvm_call *call, uint32_t number, size_t mark) {
  struct writer *writer = call->writer;
  const struct spirv_entry *entry = spirv_extended_entry(SPIRV_SET_OPENCL, number);
  const size_t count = spirv_mark(writer->builder) - mark - 2;
  if (number == OpenCLstd_Printf && count &&
      writer_storage(writer, writer_value_type(writer, call_argument(call, 0))) !=
          SpvStorageClassUniformConstant)
    writer_need_extension(writer, "SPV_EXT_relaxed_printf_string_address_space",
                          "a format string outside constant memory");
  if (number == OpenCLstd_Printf ? !count : count != entry->operand_count)
    writer_refuse(writer, "InvalidFunctionCall: %s is given the wrong number of arguments",
                  call->callee->name);
  const spirv_id type = call_type(call);
  if (number != OpenCLstd_Fma || !options_name_extension(writer->options, "SPV_KHR_fma"))
    return spirv_emit_pushed(writer->builder, SpvOpExtInst, type, mark);
  size_t pushed;
  const uint32_t *operands = spirv_pop(writer->builder, mark, &pushed);
  return spirv_emit(writer->builder, SpvOpFmaKHR, type, operands + pushed - count, count);
}

spirv_id call_write_opencl_std(const struct llvm_call *call, uint32_t number) {
  if (number == OpenCLstd_Prefetch && extensions_moves_untyped(call, 0))
    return extensions_write_untyped_prefetch(call);
  return emit_extended(call, number, push_extended(call, number));
}

spirv_id call_write_extended(const struct llvm_call *call) {
  return call_write_opencl_std(call, call->callee->code);
}

spirv_id call_write_vector_memory(const struct llvm_call *call) {
  const struct callee *callee = call->callee;
  const bool is_vector = callee->components > 1, aligned = strstr(callee->name, "a_half");
  uint32_t number = callee->code;
  if (number == OpenCLstd_Vload_half || number == OpenCLstd_Vloada_halfn)
    number = !is_vector ? OpenCLstd_Vload_half
             : aligned  ? OpenCLstd_Vloada_halfn
                        : OpenCLstd_Vload_halfn;
  else if (number != OpenCLstd_Vloadn && number != OpenCLstd_Vstoren)
    number = (!is_vector ? OpenCLstd_Vstore_half
              : aligned  ? OpenCLstd_Vstorea_halfn
                         : OpenCLstd_Vstore_halfn) +
             callee->rounds; // each is followed by its form with a rounding mode
  const size_t mark = push_extended(call, number);
  if (ir_components(call->result))
    spirv_push(call->writer->builder, ir_components(call->result));
  if (callee->rounds)
    spirv_push(call->writer->builder, callee->rounding);
  return emit_extended(call, number, mark);
}

spirv_id call_decorate_conversion(const struct llvm_call *call, spirv_id conversion) {
  struct spirv_builder *builder = call->writer->builder;
  if (call->callee->saturates)
    spirv_decorate(builder, conversion, SPIRV_WORDS(SpvDecorationSaturatedConversion));
  if (call->callee->rounds)
    spirv_decorate(builder, conversion,
                   SPIRV_WORDS(SpvDecorationFPRoundingMode, call->callee->rounding));
  return conversion;
}

spirv_id call_write_conversion(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const spirv_id value = call_value(call, 0), type = call_type(call);
  const enum number_kind from = call_number_kind(call, 0), to = call->callee->result;
  const bool saturates = call->callee->saturates, same_type = writer_type_of(writer, value) == type;
  if (from != NUMBER_FLOAT && to != NUMBER_FLOAT) {
    if (saturates && from != to)
      return writer_emit_1(
          writer, from == NUMBER_SIGNED ? SpvOpSatConvertSToU : SpvOpSatConvertUToS, type, value);
    const spirv_id result = writer_resize(writer, value, type, from == NUMBER_SIGNED);
    if (saturates && !same_type)
      spirv_decorate(writer->builder, result, SPIRV_WORDS(SpvDecorationSaturatedConversion));
    return result;
  }
  if (same_type)
    return value;
  const SpvOp opcode = from == NUMBER_SIGNED     ? SpvOpConvertSToF
                       : from == NUMBER_UNSIGNED ? SpvOpConvertUToF
                       : to == NUMBER_SIGNED     ? SpvOpConvertFToS
                       : to == NUMBER_UNSIGNED   ? SpvOpConvertFToU
                                                 : SpvOpFConvert;
  return call_decorate_conversion(call, writer_emit_1(writer, opcode, type, value));
}

spirv_id call_write_any_all(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const spirv_id value = call_value(call, 0), type = writer_type_of(writer, value);
  spirv_id signs = value;
  if (ir_integer_bits(LLVMTypeOf(call_argument(call, 0))) != 1)
    signs = writer_compare(writer, SpvOpSLessThan, value, writer_splat(writer, type, 0));
  if (writer_components(writer, type))
    signs = writer_emit_1(writer, call->callee->code, spirv_type_bool(writer->builder), signs);
  return writer_from_bool(writer, signs, call_type(call), 1);
}

static void require_dot_product(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  LLVMTypeRef factor = LLVMTypeOf(call_argument(call, 0));
  static const char extension[] = "SPV_KHR_integer_dot_product";
  if (!spirv_allows_version(writer->builder, SPIRV_VERSION(1, 6)))
    writer_need_extension(writer, extension, call->callee->name);
  spirv_require_capability(writer->builder,
                           !ir_components(factor) ? SpvCapabilityDotProductInput4x8BitPacked
                           : ir_components(factor) == 4 && ir_integer_bits(factor) == 8
                               ? SpvCapabilityDotProductInput4x8Bit
                               : SpvCapabilityDotProductInputAll);
}

spirv_id call_write_dot_product(const struct llvm_call *call) {
  struct spirv_builder *builder = call->writer->builder;
  const struct builtin *builtin = call->callee->builtin;
  const size_t mark = spirv_mark(builder);
  require_dot_product(call);
  if (!builtin)
    return call_write_instruction(call, call->callee->code, mark);

  const bool is_packed = !ir_components(LLVMTypeOf(call_argument(call, 0)));
  const bool accumulates = builtin->code >= SpvOpSDotAccSat;
  const char *signs = strstr(builtin->name, "packed_");
  bool is_signed[2];
  for (unsigned i = 0; i < 2; i++)
    is_signed[i] =
        signs ? signs[strlen("packed_") + i] == 's' : call_number_kind(call, i) == NUMBER_SIGNED;
  const SpvOp opcode = (is_signed[0] != is_signed[1] ? SpvOpSUDot
                        : is_signed[0]               ? SpvOpSDot
                                                     : SpvOpUDot) +
                       (accumulates ? SpvOpSDotAccSat - SpvOpSDot : 0);
  const bool swaps = !is_signed[0] && is_signed[1];
  spirv_push(builder, call_value(call, swaps));
  spirv_push(builder, call_value(call, !swaps));
  if (accumulates)
    spirv_push(builder, call_value(call, 2));
  if (is_packed)
    spirv_push(builder, SpvPackedVectorFormatPackedVectorFormat4x8Bit);
  return spirv_emit_pushed(builder, opcode, call_type(call), mark);
}
