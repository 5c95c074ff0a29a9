// Adds a kernel that calls a plain function and prints its result. A pointer to private memory gets
// a copy of a buffer, which is copied back after the call.
#include "oracle/harness/spirv_builder.h"

struct wrapped_parameter {
  spirv_id type;
  SpvStorageClass storage; // of a pointer that is made from a buffer
  spirv_id buffer_type, buffer;
  spirv_id copy, copy_size; // of a pointer to private memory
  bool is_by_value;
};

struct spirv_wrapper {
  struct harness_writer *writer;
  const struct spirv_function *function;
  struct wrapped_parameter *parameters;
  harness_list inputs; // the kernel's parameters: first their types, and then their ids
};

static bool list_inputs(struct spirv_wrapper *wrapper, uint32_t index) {
  struct harness_writer *writer = wrapper->writer;
  const spirv_id id = wrapper->function->parameters[index], pointee = writer_pointee(writer, id);
  struct wrapped_parameter *parameter = &wrapper->parameters[index];
  parameter->type = spirv_type_of(writer->module, id);
  if (writer->builder.describe(&writer->builder, parameter->type).kind != TYPE_POINTER)
    return harness_list_inputs(&writer->builder, parameter->type, &wrapper->inputs);
  parameter->storage = spirv_definition(writer->module, parameter->type).operands[0];
  if (!spirv_layout_of(writer->module, pointee).alignment ||
      (parameter->storage != SpvStorageClassFunction &&
       parameter->storage != SpvStorageClassGeneric))
    return false;
  parameter->buffer_type =
      writer_declare(writer, SpvOpTypePointer, 0, WORDS(SpvStorageClassCrossWorkgroup, pointee));
  VECTOR_PUSH(writer->builder.arena, &wrapper->inputs, parameter->buffer_type);
  return true;
}

static spirv_id begin_kernel(struct spirv_wrapper *wrapper) {
  struct harness_writer *writer = wrapper->writer;
  const spirv_id nothing = writer_declare(writer, SpvOpTypeVoid, 0, NULL, 0);
  word_list types = {0};
  VECTOR_PUSH(writer->builder.arena, &types, nothing);
  VECTOR_FOR_EACH (input, &wrapper->inputs)
    VECTOR_PUSH(writer->builder.arena, &types, *input);
  const spirv_id type = writer_declare(writer, SpvOpTypeFunction, 0, types.items, types.count);
  const spirv_id kernel =
      writer_emit(writer, SpvOpFunction, nothing, WORDS(SpvFunctionControlMaskNone, type));
  VECTOR_FOR_EACH (input, &wrapper->inputs)
    *input = writer_emit(writer, SpvOpFunctionParameter, *input, NULL, 0);
  writer_emit(writer, SpvOpLabel, 0, NULL, 0);
  return kernel;
}

static void declare_copy(struct spirv_wrapper *wrapper, uint32_t index) {
  struct harness_writer *writer = wrapper->writer;
  struct wrapped_parameter *parameter = &wrapper->parameters[index];
  const spirv_id id = wrapper->function->parameters[index], pointee = writer_pointee(writer, id);
  const uint64_t size = spirv_layout_of(writer->module, pointee).size;
  parameter->is_by_value = writer_has_attribute(writer, id, SpvFunctionParameterAttributeByVal);
  const bool is_single =
      parameter->is_by_value || writer_has_attribute(writer, id, SpvFunctionParameterAttributeSret);
  const uint32_t length = is_single ? 1 : harness_array_length(size);
  const spirv_id length_id = writer_u32(writer, length);
  const spirv_id array = writer_declare(writer, SpvOpTypeArray, 0, WORDS(pointee, length_id));
  const spirv_id type =
      writer_declare(writer, SpvOpTypePointer, 0, WORDS(SpvStorageClassFunction, array));
  parameter->copy = writer_emit(writer, SpvOpVariable, type, WORDS(SpvStorageClassFunction));
  parameter->copy_size = writer_u32(writer, length * size);
}

static spirv_id receive(struct harness_writer *writer, struct wrapped_parameter *parameter,
                        const harness_value **cursor) {
  if (!parameter->buffer_type)
    return harness_receive(&writer->builder, parameter->type, cursor);
  parameter->buffer = *(*cursor)++;
  if (!parameter->copy)
    return writer_emit(writer, SpvOpPtrCastToGeneric, parameter->type, WORDS(parameter->buffer));
  writer_emit(writer, SpvOpCopyMemorySized, 0,
              WORDS(parameter->copy, parameter->buffer, parameter->copy_size));
  return writer_emit(writer, SpvOpBitcast, parameter->type, WORDS(parameter->copy));
}

static spirv_id call(struct spirv_wrapper *wrapper) {
  struct harness_writer *writer = wrapper->writer;
  const struct spirv_function *function = wrapper->function;
  const harness_value *cursor = wrapper->inputs.items;
  word_list operands = {0};
  VECTOR_PUSH(writer->builder.arena, &operands, function->id);
  for (uint32_t i = 0; i < function->parameter_count; i++)
    VECTOR_PUSH(writer->builder.arena, &operands,
                receive(writer, &wrapper->parameters[i], &cursor));
  const spirv_id result =
      writer_emit(writer, SpvOpFunctionCall, function->return_type, operands.items, operands.count);
  for (uint32_t i = 0; i < function->parameter_count; i++) {
    const struct wrapped_parameter *parameter = &wrapper->parameters[i];
    if (parameter->copy && !parameter->is_by_value)
      writer_emit(writer, SpvOpCopyMemorySized, 0,
                  WORDS(parameter->buffer, parameter->copy, parameter->copy_size));
  }
  return result;
}

unsigned writer_add_wrapper(struct harness_writer *writer, const struct spirv_function *function,
                            const char *name) {
  struct builder *builder = &writer->builder;
  const uint32_t count = function->parameter_count;
  struct spirv_wrapper wrapper = {writer, function,
                                  ARENA_ARRAY(builder->arena, struct wrapped_parameter, count + 1)};
  for (uint32_t i = 0; i < count; i++)
    if (!list_inputs(&wrapper, i))
      return HARNESS_CANNOT_WRAP;
  const struct added_kernel kernel = {
      begin_kernel(&wrapper), name,
      spirv_entry_point_of(writer->module, function->id) ? function->id : 0};
  VECTOR_PUSH(builder->arena, &writer->kernels, kernel);
  for (uint32_t i = 0; i < count; i++)
    if (wrapper.parameters[i].storage == SpvStorageClassFunction)
      declare_copy(&wrapper, i);
  const harness_value result = call(&wrapper);
  if (harness_can_print(builder, function->return_type))
    harness_print(builder, "result:", &result, 1);
  writer_emit(writer, SpvOpReturn, 0, NULL, 0);
  writer_emit(writer, SpvOpFunctionEnd, 0, NULL, 0);
  const bool is_whole = spirv_opcode_of(writer->module, function->return_type) == SpvOpTypeVoid ||
                        harness_prints_all(builder, function->return_type);
  return is_whole ? 0 : HARNESS_HIDES_RESULT;
}

void writer_add_variables_kernel(struct harness_writer *writer, const char *name) {
  const struct added_kernel kernel = {begin_kernel(&(struct spirv_wrapper){writer}), name};
  VECTOR_PUSH(writer->builder.arena, &writer->kernels, kernel);
  writer_print_variables(writer);
  writer_emit(writer, SpvOpReturn, 0, NULL, 0);
  writer_emit(writer, SpvOpFunctionEnd, 0, NULL, 0);
}
