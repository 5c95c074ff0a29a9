// What the specifications ask of the operands of instructions that spirv-val does not look at. The
// same rules judge an instruction that is being written and one of a loaded module. Scripts match
// llvm-spirv's wording, so the messages keep to it.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pointers.h"
#include "translator/translator.h"

#define HEADING "InvalidInstruction: Can't translate llvm instruction:\n%s\n%s"

// One of the two is NULL.
struct operand_view {
  const struct spirv_module *module;
  const struct spirv_builder *builder;
  unsigned address_bits;
};

// Absent for a value in a function that is being built.
static struct spirv_instruction definition_of(const struct operand_view *view, spirv_id id) {
  return view->module ? spirv_definition(view->module, id)
                      : spirv_built_definition(view->builder, id);
}

static spirv_id type_of(const struct operand_view *view, spirv_id value) {
  return view->module ? spirv_type_of(view->module, value)
                      : spirv_built_type_of(view->builder, value);
}

// A scalar, or a vector or a matrix of them.
struct operand_shape {
  SpvOp container, scalar; // the same for a scalar
  uint32_t bits, count;
};

static struct operand_shape shape_of(const struct operand_view *view, spirv_id type) {
  const struct spirv_instruction whole = definition_of(view, type);
  const bool is_vector = whole.opcode == SpvOpTypeVector || whole.opcode == SpvOpTypeVectorIdEXT;
  const struct spirv_instruction scalar = is_vector || whole.opcode == SpvOpTypeCooperativeMatrixKHR
                                              ? definition_of(view, whole.operands[0])
                                              : whole;
  return (struct operand_shape){whole.opcode, scalar.opcode, scalar.operands[0],
                                is_vector ? whole.operands[1] : 1};
}

static struct operand_shape operand_shape(const struct operand_view *view,
                                          struct spirv_instruction instruction, size_t index) {
  return shape_of(view, type_of(view, instruction.operands[index]));
}

static bool is_scalar(struct operand_shape shape, SpvOp scalar, uint32_t bits) {
  return shape.container == scalar && shape.bits == bits;
}

// Each rule gives NULL, or what is wrong.

static const char *check_conversion(const struct operand_view *view,
                                    struct spirv_instruction instruction) {
  const struct operand_shape result = shape_of(view, instruction.type),
                             input = operand_shape(view, instruction, 0);
  const bool gives_integer = instruction.opcode == SpvOpConvertFToBF16INTEL;
  const bool takes_integer = instruction.opcode == SpvOpConvertBF16ToFINTEL;
  if (gives_integer && (result.scalar != SpvOpTypeInt || result.bits != 16))
    return "Result value must be a scalar or vector of integer 16-bit type";
  if (!gives_integer && (result.scalar != SpvOpTypeFloat || result.bits != 32))
    return "Result value must be a scalar or vector of floating-point 32-bit type";
  if (takes_integer && (input.scalar != SpvOpTypeInt || input.bits != 16))
    return "Input value must be a scalar or vector of integer 16-bit type";
  if (!takes_integer && (input.scalar != SpvOpTypeFloat || input.bits != 32))
    return "Input value must be a scalar or vector of floating-point 32-bit type";
  if ((result.container == SpvOpTypeCooperativeMatrixKHR) !=
      (input.container == SpvOpTypeCooperativeMatrixKHR))
    return "Input and result must both be cooperative matrices, or neither";
  return result.count == input.count
             ? NULL
             : "Input type must have the same number of components as result type";
}

static const char *check_handle(const struct operand_view *view,
                                struct spirv_instruction instruction, struct error *room) {
  static const SpvOp results[] = {SpvOpTypeImage, SpvOpTypeSampler, SpvOpTypeSampledImage};
  const struct operand_shape handle = operand_shape(view, instruction, 0);
  if (!is_scalar(handle, SpvOpTypeInt, view->address_bits)) {
    error_set(room,
              "Parameter value must be a 32-bit scalar in case of Physical32 addressing model or a "
              "64-bit scalar in case of Physical64 addressing model\nType size: %u\nAddressing "
              "model: Physical%u",
              handle.bits, view->address_bits);
    return room->message;
  }
  return definition_of(view, instruction.type).opcode ==
                 results[instruction.opcode - SpvOpConvertHandleToImageINTEL]
             ? NULL
             : "Incorrect return type of the instruction must be image/sampler";
}

static const char *check_prefetch(const struct operand_view *view,
                                  struct spirv_instruction instruction) {
  const struct spirv_instruction pointer =
      definition_of(view, type_of(view, instruction.operands[0]));
  if (!writer_kind_is_pointer(pointer.opcode))
    return "Ptr must be a pointer";
  if (pointer.operands[0] != SpvStorageClassCrossWorkgroup)
    return "Ptr must be in CrossWorkgroup storage class";
  if (pointer.opcode == SpvOpTypePointer &&
      definition_of(view, pointer.operands[1]).opcode != SpvOpTypeInt)
    return "Ptr must point to a scalar integer type";
  return is_scalar(operand_shape(view, instruction, 1), SpvOpTypeInt, 32)
             ? NULL
             : "NumBytes must be a 32-bit integer scalar";
}

static const char *check_task(const struct operand_view *view,
                              struct spirv_instruction instruction) {
  enum { FUNCTION, PIPELINED, CLUSTER_MODE, GET_CAPACITY, ASYNC_CAPACITY };
  const uint32_t *operands = instruction.operands;
  if (definition_of(view, instruction.type).opcode != SpvOpTypeTaskSequenceINTEL)
    return "Result must be TaskSequenceINTEL type";
  if (view->module && !spirv_function(view->module, operands[FUNCTION]))
    return "First argument is expected to be a function.";
  if ((int32_t)operands[PIPELINED] < -1)
    return "Pipeline must be a 32 bit integer with the value bigger or equal to -1.";
  if ((int32_t)operands[CLUSTER_MODE] < -1 || (int32_t)operands[CLUSTER_MODE] > 1)
    return "ClusterMode valid values are -1, 0, 1.";
  if ((int32_t)operands[GET_CAPACITY] < 0)
    return "GetCapacity must be an unsigned 32-bit integer.";
  return (int32_t)operands[ASYNC_CAPACITY] < 0 ? "AsyncCapacity must be an unsigned 32-bit integer."
                                               : NULL;
}

static const char *check_bitwise(const struct operand_view *view,
                                 struct spirv_instruction instruction) {
  static const char *const mismatches[] = {"A must be the same type as the result type",
                                           "B must be the same type as the result type",
                                           "C must be the same type as the result type"};
  const size_t table = COUNT_OF(mismatches);
  if (shape_of(view, instruction.type).scalar != SpvOpTypeInt)
    return "Result type must be an integer scalar or vector.";
  for (size_t i = 0; i < table; i++)
    if (type_of(view, instruction.operands[i]) != instruction.type)
      return mismatches[i];
  if (!is_scalar(operand_shape(view, instruction, table), SpvOpTypeInt, 32))
    return "LUTIndex must be a 32-bit integer scalar";
  return spirv_is_constant(definition_of(view, instruction.operands[table]).opcode)
             ? NULL
             : "LUTIndex must be constant.";
}

static const char *check_gather(const struct operand_view *view,
                                struct spirv_instruction instruction) {
  const bool scatters = instruction.opcode == SpvOpMaskedScatterINTEL;
  const size_t first = scatters ? 1 : 0; // of the pointers, the alignment and the mask
  const struct operand_shape data =
      scatters ? operand_shape(view, instruction, 0) : shape_of(view, instruction.type);
  const struct operand_shape pointers = operand_shape(view, instruction, first),
                             mask = operand_shape(view, instruction, first + 2);
  if (data.container == data.scalar)
    return scatters ? "InputVector must be a vector type" : "Result must be a vector type";
  if (pointers.container == pointers.scalar || !writer_kind_is_pointer(pointers.scalar))
    return "PtrVector must be a vector with pointer type components";
  if (__builtin_popcount(instruction.operands[first + 1]) > 1)
    return "Alignment must be 0 or power-of-two integer";
  if (mask.container == mask.scalar || mask.scalar != SpvOpTypeBool)
    return "Mask must be a boolean vector type";
  return pointers.count == data.count && mask.count == data.count
             ? NULL
             : "The data, PtrVector and Mask must have the same number of components";
}

static const char *check_matrix_type(const struct operand_view *view,
                                     struct spirv_instruction type) {
  enum { SCOPE = 1, USE = 4, ACCUMULATOR = 2 };
  const struct spirv_instruction scope = definition_of(view, type.operands[SCOPE]);
  const struct spirv_instruction use = definition_of(view, type.operands[USE]);
  if (use.opcode == SpvOpConstant && use.operands[0] > ACCUMULATOR)
    return "Incorrect Use parameter, should be MatrixA, MatrixB or Accumulator";
  return scope.opcode == SpvOpConstant && scope.operands[0] > SpvScopeInvocation
             ? "Unsupported Scope parameter"
             : NULL;
}

static const char *check_predicated(const struct operand_view *view,
                                    struct spirv_instruction instruction) {
  const bool loads = instruction.opcode == SpvOpPredicatedLoadINTEL;
  if (!writer_kind_is_pointer(operand_shape(view, instruction, 0).container))
    return "Pointer must be a pointer";
  if (operand_shape(view, instruction, loads ? 1 : 2).container != SpvOpTypeBool)
    return "Predicate must be a scalar Boolean";
  return loads && type_of(view, instruction.operands[2]) != instruction.type
             ? "Default Value must be the same type as the result type"
             : NULL;
}

// `room` holds a message that has to be put together.
static const char *check(const struct operand_view *view, struct spirv_instruction instruction,
                         struct error *room) {
  switch (instruction.opcode) {
  case SpvOpConvertFToBF16INTEL:
  case SpvOpConvertBF16ToFINTEL:
  case SpvOpRoundFToTF32INTEL: return check_conversion(view, instruction);
  case SpvOpConvertHandleToImageINTEL:
  case SpvOpConvertHandleToSamplerINTEL:
  case SpvOpConvertHandleToSampledImageINTEL: return check_handle(view, instruction, room);
  case SpvOpSubgroupBlockPrefetchINTEL: return check_prefetch(view, instruction);
  case SpvOpTaskSequenceCreateINTEL: return check_task(view, instruction);
  case SpvOpBitwiseFunctionINTEL: return check_bitwise(view, instruction);
  case SpvOpMaskedGatherINTEL:
  case SpvOpMaskedScatterINTEL: return check_gather(view, instruction);
  case SpvOpTypeCooperativeMatrixKHR: return check_matrix_type(view, instruction);
  case SpvOpPredicatedLoadINTEL:
  case SpvOpPredicatedStoreINTEL: return check_predicated(view, instruction);
  default: return NULL;
  }
}

void extensions_check_pushed(struct writer *writer, SpvOp opcode, spirv_id type, size_t mark) {
  size_t count;
  const uint32_t *operands = spirv_pop(writer->builder, mark, &count);
  const struct operand_view view = {.builder = writer->builder,
                                    .address_bits = writer->target.address_bits};
  struct error room;
  const char *problem =
      check(&view, (struct spirv_instruction){operands, count, opcode, type}, &room);
  if (problem)
    writer_refuse(writer, HEADING, spirv_opcode_name(opcode), problem);
  spirv_push_words(writer->builder, operands, count);
}

bool translate_check_operands(const struct spirv_module *module, struct error *error) {
  const struct operand_view view = {.module = module, .address_bits = module->address_bits};
  struct error room;
  SPIRV_FOR_EACH (instruction, module, module->all) {
    const char *problem = check(&view, instruction, &room);
    if (problem)
      return spirv_error(module, instruction, error, HEADING, spirv_opcode_name(instruction.opcode),
                         problem);
  }
  return true;
}
