// Decorations of a kernel's parameters that LLVM keeps as one list on the function:
// SPV_INTEL_fpga_buffer_location and SPV_INTEL_runtime_aligned.
#include "translator/extensions/extensions.h"

static bool is_pointer(struct reader *reader, spirv_id parameter) {
  return opcode_is_pointer(
      spirv_opcode_of(reader->module, spirv_type_of(reader->module, parameter)));
}

static const struct spirv_decoration *location_of(struct reader *reader, spirv_id parameter) {
  return is_pointer(reader, parameter)
             ? spirv_decoration(reader->module, parameter, SpvDecorationBufferLocationINTEL)
             : NULL;
}

// The specification has a parameter attribute for it, and translators write a decoration.
static bool is_aligned(struct reader *reader, spirv_id parameter) {
  const struct spirv_decoration *aligned =
      spirv_decoration(reader->module, parameter, SpvDecorationRuntimeAlignedINTEL);
  return (aligned && aligned->operands[0]) ||
         reader_has_attribute(reader, parameter, SpvFunctionParameterAttributeRuntimeAlignedINTEL);
}

static LLVMMetadataRef describe_location(struct reader *reader, spirv_id parameter) {
  const struct spirv_decoration *location = location_of(reader, parameter);
  return reader_metadata_i32(reader, location ? location->operands[0] : UINT32_MAX);
}

static LLVMMetadataRef describe_alignment(struct reader *reader, spirv_id parameter) {
  return LLVMValueAsMetadata(LLVMConstInt(reader->i1, is_aligned(reader, parameter), false));
}

static void read_function(struct reader *reader, const struct spirv_function *source,
                          LLVMValueRef function) {
  (void)function;
  bool has_location = false;
  bool has_alignment = false;
  for (uint32_t i = 0; i < source->parameter_count; i++) {
    has_location |= location_of(reader, source->parameters[i]) != NULL;
    has_alignment |= is_aligned(reader, source->parameters[i]);
  }
  if (has_location)
    reader_attach_per_parameter(reader, source, "kernel_arg_buffer_location", describe_location);
  if (has_alignment)
    reader_attach_per_parameter(reader, source, "kernel_arg_runtime_aligned", describe_alignment);
}

static void write_function(struct writer *writer, LLVMValueRef function, spirv_id id,
                           const spirv_id *parameters) {
  (void)id;
  const struct ir_list locations =
      writer_kernel_list(writer, function, "kernel_arg_buffer_location");
  const struct ir_list alignments =
      writer_kernel_list(writer, function, "kernel_arg_runtime_aligned");
  for (unsigned i = 0; i < LLVMCountParams(function); i++) {
    if (!writer_pointee(writer, writer_type_of(writer, parameters[i])))
      continue;
    const uint32_t location = ir_list_integer(locations, i, UINT32_MAX);
    if (location != UINT32_MAX)
      extension_add(writer, SPIRV_KIND_DECORATION, parameters[i],
                    SPIRV_WORDS(SpvDecorationBufferLocationINTEL, location));
    if (ir_list_integer(alignments, i, false))
      extension_add(writer, SPIRV_KIND_DECORATION, parameters[i],
                    SPIRV_WORDS(SpvDecorationRuntimeAlignedINTEL, 1));
  }
}

const struct extension extension_argument_metadata = {
    .read_function = read_function,
    .write_function = write_function,
};
