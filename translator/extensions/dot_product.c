// SPV_KHR_integer_dot_product, to LLVM IR. The other way its functions are rows of the table.
#include "translator/extensions/extensions.h"

static const struct product {
  const char *spirv;
  const char *signs;  // of the two factors and the accumulator
  const char *packed; // the end of OpenCL C's name
} products[] = {
    {"SDot", "sss", "ss_int"},        {"UDot", "uuu", "uu_uint"},
    {"SUDot", "sus", "su_int"},       {"SDotAccSat", "sss", "ss_int"},
    {"UDotAccSat", "uuu", "uu_uint"}, {"SUDotAccSat", "sus", "su_int"},
};

static bool is_in_opencl(struct reader *reader, LLVMTypeRef factor) {
  return reader_writes_opencl(reader) && reader_result_type(reader) == reader->i32 &&
         type_lanes(factor) <= 4 && type_scalar_bits(factor) * type_component_count(factor) == 32;
}

static LLVMValueRef read_product(struct reader *reader, int detail) {
  (void)detail;
  const struct product *product = &products[reader->at.opcode - SpvOpSDot];
  const size_t count = reader->at.opcode >= SpvOpSDotAccSat ? 3 : 2;
  LLVMTypeRef factor = LLVMTypeOf(reader_operand_of(reader, 0, SORT_INTEGER));
  const bool is_packed = !type_lanes(factor);
  const bool is_opencl = is_in_opencl(reader, factor);
  const bool is_unsigned = product->signs[0] == 'u';
  struct builtin_call call = {.result = reader_result_type(reader)};
  if (is_opencl)
    call.name = arena_format(reader->arena, "dot%s%s%s", count == 3 ? "_acc_sat" : "",
                             is_packed ? "_4x8packed_" : "", is_packed ? product->packed : "");
  else
    call.name = arena_format(reader->arena, "__spirv_%sKHR%s", product->spirv,
                             reader_result_suffix(reader, is_unsigned));
  // What stands in for a missing OpenCL C function has its signs in its name alone.
  const bool shows_signs = is_opencl || !reader_writes_opencl(reader);
  for (size_t i = 0; i < count; i++) {
    const bool is_word = is_opencl && is_packed && i < 2;
    call_add_operand(reader, &call, i,
                     is_word || (shows_signs && product->signs[i] == 'u') ? MANGLE_UNSIGNED : 0);
  }
  if (!is_opencl && reader->at.operand_count > count)
    call_add_number(reader, &call, reader_i32(reader, reader->at.operands[count]),
                    shows_signs && is_unsigned ? MANGLE_UNSIGNED : 0);
  return call_emit(reader, &call);
}

const struct extension extension_dot_product = {
    .rules = (const struct reader_rule[]){{SpvOpSDot, read_product, .last = SpvOpSUDotAccSat}, {0}},
};
