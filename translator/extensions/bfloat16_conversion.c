// SPV_INTEL_bfloat16_conversion, which OpenCL C has as cl_intel_bfloat16_conversions.
#include "translator/extensions/extensions.h"

#include <string.h>

// `lanes` is 0 for a scalar, and prints as nothing.
static const char *name_of(struct arena *arena, bool narrows, unsigned lanes) {
  return narrows ? arena_format(arena, "intel_convert_bfloat16%.0u_as_ushort%.0u", lanes, lanes)
                 : arena_format(arena, "intel_convert_as_bfloat16%.0u_float%.0u", lanes, lanes);
}

static LLVMValueRef read_conversion(struct reader *reader, int narrows) {
  LLVMTypeRef type = reader_result_type(reader);
  if (!reader_writes_opencl(reader) || !type_is_opencl(type))
    return reader_spirv_builtin(reader, NULL, NULL);
  struct builtin_call call = {.name = name_of(reader->arena, narrows, type_lanes(type)),
                              .result = type};
  call_add_operand(reader, &call, 0, MANGLE_UNSIGNED);
  return call_emit(reader, &call);
}

static void check_signature(const struct llvm_call *call, bool narrows, unsigned lanes) {
  struct writer *writer = call->writer;
  LLVMTypeRef given = LLVMTypeOf(call_argument(call, 0));
  LLVMTypeRef floats = narrows ? given : call->result, shorts = narrows ? call->result : given;
  if (ir_float_bits(floats) == 32 && ir_integer_bits(shorts) == 16 &&
      ir_components(floats) == lanes && ir_components(shorts) == lanes)
    return;
  const char *shape = lanes ? arena_format(writer->arena, " vectors of %u", lanes) : "";
  writer_refuse(writer, "InvalidFunctionCall: %s must take%s %s and give%s %s", call->callee->name,
                shape, narrows ? "float" : "i16", shape, narrows ? "i16" : "float");
}

static spirv_id write_conversion(const struct llvm_call *call) {
  static const unsigned lengths[] = {0, 2, 3, 4, 8, 16};
  struct writer *writer = call->writer;
  const bool narrows = strstr(call->callee->name, "_as_ushort");
  for (size_t i = 0; i < COUNT_OF(lengths); i++) {
    if (strcmp(call->callee->name, name_of(writer->arena, narrows, lengths[i])) != 0)
      continue;
    check_signature(call, narrows, lengths[i]);
    writer_need_extension(writer, "SPV_INTEL_bfloat16_conversion", call->callee->name);
    return call_write_instruction(call,
                                  narrows ? SpvOpConvertFToBF16INTEL : SpvOpConvertBF16ToFINTEL,
                                  spirv_mark(writer->builder));
  }
  return extension_call_as_function(call);
}

const struct extension extension_bfloat16_conversion = {
    .rules = (const struct reader_rule[]){{SpvOpConvertFToBF16INTEL, read_conversion, true},
                                          {SpvOpConvertBF16ToFINTEL, read_conversion, false},
                                          {0}},
    .call_rules = (const struct call_rule[]){{"intel_convert_bfloat16", write_conversion},
                                             {"intel_convert_as_bfloat16", write_conversion},
                                             {0}},
};
