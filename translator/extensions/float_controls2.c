// SPV_KHR_float_controls2's mode FPFastMathDefault, which gives the flags of a kernel's operations
// on one type. In spirv.ExecutionMode it is {kernel, 6028, a value of the type, flags}.
#include "translator/extensions/extensions.h"

// To LLVM IR.

uint32_t extensions_default_fast_math(struct reader *reader) {
  const SpvOp opcode = reader->at.opcode;
  const bool computes = (opcode >= SpvOpFNegate && opcode <= SpvOpFRem) || opcode == SpvOpExtInst ||
                        opcode == SpvOpFmaKHR;
  const bool compares = opcode >= SpvOpFOrdEqual && opcode <= SpvOpFUnordGreaterThanEqual;
  if ((!computes && !compares) || !reader->body.source)
    return 0;
  const spirv_id type = compares ? reader_operand_type(reader, 0) : reader->at.type;
  const struct spirv_decorations modes =
      spirv_execution_modes(reader->module, reader->body.source->id);
  for (const struct spirv_decoration *mode = modes.items; mode < modes.items + modes.count; mode++)
    if (mode->kind == SpvExecutionModeFPFastMathDefault && mode->operand_count == 2 &&
        mode->operands[0] == spirv_scalar_type(reader->module, type))
      return reader_known_integer(reader, mode->operands[1]);
  return 0;
}

static void read_function(struct reader *reader, const struct spirv_function *source,
                          LLVMValueRef function) {
  const struct spirv_decorations modes = spirv_execution_modes(reader->module, source->id);
  for (size_t i = 0; i < modes.count; i++) {
    const struct spirv_decoration *mode = &modes.items[i];
    if (mode->kind != SpvExecutionModeFPFastMathDefault)
      continue;
    LLVMValueRef typed = LLVMGetPoison(reader_sized_type(reader, mode->operands[0]));
    reader_add_named(
        reader, "spirv.ExecutionMode",
        READER_NODE(reader, LLVMValueAsMetadata(function), reader_metadata_i32(reader, mode->kind),
                    LLVMValueAsMetadata(typed),
                    reader_metadata_i32(reader, reader_known_integer(reader, mode->operands[1]))));
  }
}

static bool describes_mode(SpvExecutionMode mode) {
  return mode == SpvExecutionModeFPFastMathDefault;
}

// To SPIR-V.

bool extensions_is_fast_math_mode(uint32_t mode) {
  return mode == SpvExecutionModeFPFastMathDefault || mode == SpvExecutionModeContractionOff ||
         mode == SpvExecutionModeSignedZeroInfNanPreserve;
}

static void write_default(struct writer *writer, spirv_id entry_point, LLVMTypeRef type,
                          uint32_t flags) {
  spirv_require_capability(writer->builder, SpvCapabilityFloatControls2);
  const spirv_id target = writer_type(writer, type);
  spirv_intern(writer->builder, SpvOpExecutionModeId, 0,
               SPIRV_WORDS(entry_point, SpvExecutionModeFPFastMathDefault, target,
                           spirv_constant_u32(writer->builder, flags)));
}

// The extension forbids the two older modes beside its own, and a default of no flags says as much.
void extensions_write_fast_math_defaults(struct writer *writer, LLVMValueRef kernel,
                                         spirv_id entry_point, bool forbids_contraction) {
  const struct ir_list modes =
      ir_named_metadata(writer->arena, writer->module, "spirv.ExecutionMode");
  struct map has_default = {0};
  bool is_exact = forbids_contraction;
  for (size_t i = 0; i < modes.count; i++) {
    const struct ir_list list = ir_list_node(writer->arena, modes, i);
    const uint32_t mode = (uint32_t)ir_list_integer(list, 1, UINT32_MAX);
    if (!extensions_is_fast_math_mode(mode) || list.items[0] != kernel)
      continue;
    if (mode != SpvExecutionModeFPFastMathDefault) {
      is_exact = true;
      continue;
    }
    LLVMTypeRef type = list.count == 4 && list.items[2] ? LLVMTypeOf(list.items[2]) : NULL;
    if (!type || ir_components(type) || !(ir_float_bits(type) || ir_is_bfloat(type)))
      writer_refuse(writer,
                    "InvalidLlvmModule: FPFastMathDefault needs a floating-point value and flags");
    if (!(*map_slot(writer->arena, &has_default, (uintptr_t)type))++)
      write_default(writer, entry_point, type, (uint32_t)ir_list_integer(list, 3, 0));
  }
  const LLVMTypeRef types[] = {LLVMHalfTypeInContext(writer->context),
                               LLVMFloatTypeInContext(writer->context),
                               LLVMDoubleTypeInContext(writer->context)};
  for (size_t i = 0; is_exact && i < COUNT_OF(types); i++)
    if (map_get(&writer->types, (uintptr_t)types[i]) && !map_get(&has_default, (uintptr_t)types[i]))
      write_default(writer, entry_point, types[i], 0);
}

const struct extension extension_float_controls2 = {
    .read_function = read_function,
    .describes_mode = describes_mode,
};
