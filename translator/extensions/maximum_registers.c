// A kernel's !RegisterAllocMode, a hint for Intel's GPUs. With SPV_INTEL_maximum_registers it is an
// execution mode, made from a number, a name such as "AutoINTEL", or a node that holds a constant.
#include "translator/extensions/extensions.h"

static void read_function(struct reader *reader, const struct spirv_function *source,
                          LLVMValueRef function) {
  const struct spirv_decorations modes = spirv_execution_modes(reader->module, source->id);
  for (size_t i = 0; i < modes.count; i++) {
    const struct spirv_decoration *mode = &modes.items[i];
    LLVMMetadataRef limit = NULL;
    if (mode->kind == SpvExecutionModeMaximumRegistersIdINTEL)
      limit = READER_NODE(
          reader, reader_metadata_i32(reader, reader_known_integer(reader, mode->operands[0])));
    else if (mode->kind == SpvExecutionModeNamedMaximumRegistersINTEL)
      limit = reader_metadata_string(
          reader,
          spirv_enumerant_name(SPIRV_KIND_NAMED_MAXIMUM_NUMBER_OF_REGISTERS, mode->operands[0]));
    if (limit)
      reader_add_named(reader, "spirv.ExecutionMode",
                       READER_NODE(reader, LLVMValueAsMetadata(function),
                                   reader_metadata_i32(reader, mode->kind), limit));
  }
}

static bool describes_mode(SpvExecutionMode mode) {
  return mode == SpvExecutionModeMaximumRegistersIdINTEL ||
         mode == SpvExecutionModeNamedMaximumRegistersINTEL;
}

// Without the extension, their compiler reads the hint from this string.
static void write_string(struct writer *writer, spirv_id entry_point, uint64_t mode) {
  static const char *const hints[] = {"num-thread-per-eu 0", "num-thread-per-eu 8",
                                      "num-thread-per-eu 4"};
  if (mode < COUNT_OF(hints) && spirv_allows_version(writer->builder, SPIRV_VERSION(1, 4)))
    writer_decorate_string(writer, entry_point, SpvDecorationUserSemantic, hints[mode]);
}

static void write_modes(struct writer *writer, LLVMValueRef kernel, spirv_id entry_point) {
  const struct ir_list limit = writer_kernel_list(writer, kernel, "RegisterAllocMode");
  if (!limit.count || !options_name_extension(writer->options, "SPV_INTEL_maximum_registers")) {
    write_string(writer, entry_point, ir_list_integer(limit, 0, UINT64_MAX));
    return;
  }
  spirv_require_capability(writer->builder, SpvCapabilityRegisterLimitsINTEL);
  SpvExecutionMode mode = SpvExecutionModeMaximumRegistersINTEL;
  if (ir_list_node(writer->arena, limit, 0).count)
    mode = SpvExecutionModeMaximumRegistersIdINTEL;
  else if (*ir_list_string(writer->arena, limit, 0))
    mode = SpvExecutionModeNamedMaximumRegistersINTEL;
  const size_t mark = spirv_mark(writer->builder);
  spirv_push_words(writer->builder, SPIRV_WORDS(entry_point, mode));
  const bool has_id =
      writer_push_metadata(writer, spirv_enumerant(SPIRV_KIND_EXECUTION_MODE, mode), limit, 0);
  spirv_intern_pushed(writer->builder, has_id ? SpvOpExecutionModeId : SpvOpExecutionMode, 0, mark);
}

const struct extension extension_maximum_registers = {
    .read_function = read_function,
    .describes_mode = describes_mode,
    .write_modes = write_modes,
};
