// SPV_INTEL_vector_compute, which LLVM keeps in string attributes named VC*, and the modes of
// SPV_KHR_float_controls and SPV_INTEL_float_controls2 that its VCFloatControl packs together.
#include "translator/extensions/extensions.h"
#include "translator/extensions/printed.h"

#include <stdlib.h>
#include <string.h>

enum vector_compute_place {
  ON_FUNCTION = 1,
  ON_KERNEL = 2,
  ON_PARAMETER = 4,
  ON_RESULT = 8,
  ON_VARIABLE = 16
};

// The attribute's value is the operand, if there is one. ON_KERNEL is an execution mode.
static const struct attribute {
  const char *name;
  enum vector_compute_place places;
  uint32_t value;
} attributes[] = {
    {"VCFunction", ON_FUNCTION, SpvDecorationVectorComputeFunctionINTEL},
    {"VCStackCall", ON_FUNCTION, SpvDecorationStackCallINTEL},
    {"VCSIMTCall", ON_FUNCTION, SpvDecorationSIMTCallINTEL},
    {"VCCallable", ON_FUNCTION, SpvDecorationVectorComputeCallableFunctionINTEL},
    {"VCSLMSize", ON_KERNEL, SpvExecutionModeSharedLocalMemorySizeINTEL},
    {"VCNamedBarrierCount", ON_KERNEL, SpvExecutionModeNamedBarrierCountINTEL},
    {"VCArgumentIOKind", ON_PARAMETER, SpvDecorationFuncParamIOKindINTEL},
    {"VCMediaBlockIO", ON_PARAMETER, SpvDecorationMediaBlockIOINTEL},
    {"VCSingleElementVector", ON_PARAMETER | ON_RESULT | ON_VARIABLE,
     SpvDecorationSingleElementVectorINTEL},
    {"VCGlobalVariable", ON_VARIABLE, SpvDecorationVectorComputeVariableINTEL},
    {"VCByteOffset", ON_VARIABLE, SpvDecorationGlobalVariableOffsetINTEL},
    {"VCVolatile", ON_VARIABLE, SpvDecorationVolatile},
};

#define FOR_EACH_ATTRIBUTE(row, place)                                                             \
  for (const struct attribute *row = attributes; row < attributes + COUNT_OF(attributes); row++)   \
    if (row->places & (place))

static const char FLOAT_CONTROL[] = "VCFloatControl";

enum { CONTROL_ALTERNATE = 1, CONTROL_ROUNDING = 3 << 4 };

static const struct {
  uint32_t bits, keeps_subnormals;
} widths[] = {{64, 1 << 6}, {32, 1 << 7}, {16, 1 << 10}};

// A kernel has an execution mode for each width, and another function a decoration.
static const struct float_mode {
  uint32_t mask, bits; // of VCFloatControl; a mask of 0 is the width's bit for subnormals
  SpvExecutionMode mode;
  SpvDecoration decoration;
  uint32_t operand;
} float_modes[] = {
#define ROUNDING(bits, mode, name)                                                                 \
  {CONTROL_ROUNDING, (bits) << 4, SpvExecutionModeRoundingMode##mode,                              \
   SpvDecorationFunctionRoundingModeINTEL, SpvFPRoundingMode##name}
    ROUNDING(0, RTE, RTE),
    ROUNDING(1, RTPINTEL, RTP),
    ROUNDING(2, RTNINTEL, RTN),
    ROUNDING(3, RTZ, RTZ),
    {CONTROL_ALTERNATE, 0, SpvExecutionModeFloatingPointModeIEEEINTEL,
     SpvDecorationFunctionFloatingPointModeINTEL, SpvFPOperationModeIEEE},
    {CONTROL_ALTERNATE, CONTROL_ALTERNATE, SpvExecutionModeFloatingPointModeALTINTEL,
     SpvDecorationFunctionFloatingPointModeINTEL, SpvFPOperationModeALT},
    {0, 0, SpvExecutionModeDenormFlushToZero, SpvDecorationFunctionDenormModeINTEL,
     SpvFPDenormModeFlushToZero},
    {0, UINT32_MAX, SpvExecutionModeDenormPreserve, SpvDecorationFunctionDenormModeINTEL,
     SpvFPDenormModePreserve},
};

static uint32_t mask_of(const struct float_mode *row, size_t width) {
  return row->mask ? row->mask : widths[width].keeps_subnormals;
}

static const char *value_of(struct reader *reader, const struct spirv_decoration *found) {
  if (found->operand_count)
    return arena_format(reader->arena, "%u", found->operands[0]);
  return found->kind == SpvDecorationSingleElementVectorINTEL ? "0" : "";
}

static void read_attributes(struct reader *reader, spirv_id id, enum vector_compute_place place,
                            LLVMValueRef function, unsigned index) {
  FOR_EACH_ATTRIBUTE (row, place) {
    const struct spirv_decoration *found =
        place == ON_KERNEL ? spirv_execution_mode(reader->module, id, row->value)
                           : spirv_decoration(reader->module, id, row->value);
    if (found)
      extension_set_attribute(reader, function, index, row->name, value_of(reader, found));
  }
}

static bool read_float_modes(struct spirv_decorations found, bool are_modes, uint32_t *control) {
  bool has_any = false;
  for (const struct spirv_decoration *item = found.items; item < found.items + found.count; item++)
    for (const struct float_mode *row = float_modes; row < float_modes + COUNT_OF(float_modes);
         row++)
      for (size_t width = 0; width < COUNT_OF(widths); width++) {
        if (item->kind != (are_modes ? (uint32_t)row->mode : (uint32_t)row->decoration) ||
            item->operands[0] != widths[width].bits ||
            (!are_modes && item->operands[1] != row->operand))
          continue;
        *control |= row->bits & mask_of(row, width);
        has_any = true;
      }
  return has_any;
}

static void read_function(struct reader *reader, const struct spirv_function *source,
                          LLVMValueRef function) {
  const struct spirv_module *module = reader->module;
  read_attributes(reader, source->id, ON_FUNCTION, function, LLVMAttributeFunctionIndex);
  read_attributes(reader, source->id, ON_KERNEL, function, LLVMAttributeFunctionIndex);
  read_attributes(reader, source->id, ON_RESULT, function, LLVMAttributeReturnIndex);
  for (uint32_t i = 0; i < source->parameter_count; i++)
    read_attributes(reader, source->parameters[i], ON_PARAMETER, function, i + 1);
  uint32_t control = 0;
  // In other modules, !spirv.ExecutionMode alone holds a kernel's modes.
  const bool has_modes =
      spirv_has_capability(module, SpvCapabilityVectorComputeINTEL) &&
      read_float_modes(spirv_execution_modes(module, source->id), true, &control);
  if (read_float_modes(spirv_decorations(module, source->id), false, &control) || has_modes)
    extension_set_attribute(reader, function, LLVMAttributeFunctionIndex, FLOAT_CONTROL,
                            arena_format(reader->arena, "%u", control));
}

static bool describes_mode(SpvExecutionMode mode) {
  bool is_described = false;
  FOR_EACH_ATTRIBUTE (row, ON_KERNEL)
    is_described |= row->value == mode;
  return is_described;
}

static LLVMValueRef read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  if (!spirv_decoration(reader->module, id, SpvDecorationVectorComputeVariableINTEL) ||
      !LLVMIsAGlobalVariable(value))
    return value;
  FOR_EACH_ATTRIBUTE (row, ON_VARIABLE) {
    const struct spirv_decoration *found = spirv_decoration(reader->module, id, row->value);
    if (found)
      extension_set_variable_attribute(reader, value, row->name, value_of(reader, found));
  }
  return value;
}

static void write_attribute(struct writer *writer, spirv_id id, const struct attribute *row,
                            const char *value) {
  const enum spirv_kind kind =
      row->places == ON_KERNEL ? SPIRV_KIND_EXECUTION_MODE : SPIRV_KIND_DECORATION;
  if (value)
    extension_add(writer, kind, id, (uint32_t[]){row->value, strtoul(value, NULL, 10)},
                  1 + spirv_enumerant(kind, row->value)->operand_count);
}

static void write_attributes(struct writer *writer, spirv_id id, enum vector_compute_place place,
                             LLVMValueRef function, unsigned index) {
  FOR_EACH_ATTRIBUTE (row, place)
    write_attribute(writer, id, row,
                    extension_attribute(writer->arena, function, index, row->name));
}

static void write_float_modes(struct writer *writer, LLVMValueRef function, spirv_id id) {
  const char *value =
      extension_attribute(writer->arena, function, LLVMAttributeFunctionIndex, FLOAT_CONTROL);
  const uint32_t control = value ? strtoul(value, NULL, 10) : 0;
  for (size_t width = 0; value && width < COUNT_OF(widths); width++)
    for (const struct float_mode *row = float_modes; row < float_modes + COUNT_OF(float_modes);
         row++) {
      if ((control ^ row->bits) & mask_of(row, width))
        continue;
      if (ir_is_kernel(function))
        extension_add(writer, SPIRV_KIND_EXECUTION_MODE, id,
                      SPIRV_WORDS(row->mode, widths[width].bits));
      else
        extension_add(writer, SPIRV_KIND_DECORATION, id,
                      SPIRV_WORDS(row->decoration, widths[width].bits, row->operand));
    }
}

static bool takes_part(struct writer *writer, LLVMValueRef function) {
  return writer->target.vector_compute &&
         extension_attribute(writer->arena, function, LLVMAttributeFunctionIndex, "VCFunction");
}

static void write_function(struct writer *writer, LLVMValueRef function, spirv_id id,
                           const spirv_id *parameters) {
  if (!takes_part(writer, function))
    return;
  write_attributes(writer, id, ON_FUNCTION, function, LLVMAttributeFunctionIndex);
  write_attributes(writer, id, ON_RESULT, function, LLVMAttributeReturnIndex);
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    write_attributes(writer, parameters[i], ON_PARAMETER, function, i + 1);
  if (!ir_is_kernel(function))
    write_float_modes(writer, function, id);
}

static void write_modes(struct writer *writer, LLVMValueRef kernel, spirv_id entry_point) {
  if (!takes_part(writer, kernel))
    return;
  write_attributes(writer, entry_point, ON_KERNEL, kernel, LLVMAttributeFunctionIndex);
  write_float_modes(writer, kernel, entry_point);
}

static void write_module(struct writer *writer) {
  bool is_used = writer->target.vector_compute &&
                 options_name_extension(writer->options, "SPV_EXT_long_vector");
  IR_FUNCTIONS (function, writer->module)
    is_used |= takes_part(writer, function);
  if (!is_used)
    return;
  const struct printed_module printed = printed_module(writer->arena, writer->module);
  IR_GLOBALS (variable, writer->module) {
    const struct printed_attributes *own = (struct printed_attributes *)(uintptr_t)map_get(
        &printed.variable_attributes, (uintptr_t)variable);
    for (size_t i = 0; own && i < own->list.count; i++)
      FOR_EACH_ATTRIBUTE (row, ON_VARIABLE) {
        if (strcmp(row->name, own->list.items[i].name) == 0)
          write_attribute(writer, writer_constant(writer, variable), row, own->list.items[i].value);
      }
  }
}

const struct extension extension_vector_compute = {
    .read_decorations = read_decorations,
    .read_function = read_function,
    .describes_mode = describes_mode,
    .write_function = write_function,
    .write_modes = write_modes,
    .write_module = write_module,
};
