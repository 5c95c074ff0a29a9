// What a work-item knows of its place, and of the address spaces.
#include "translator/to_spirv/callee.h"
#include "translator/to_spirv/pointers.h"

enum { DIMENSIONS = 3 };

static bool is_size(SpvBuiltIn builtin) {
  return builtin == SpvBuiltInGlobalSize || builtin == SpvBuiltInWorkgroupSize ||
         builtin == SpvBuiltInEnqueuedWorkgroupSize || builtin == SpvBuiltInNumWorkgroups;
}

static spirv_id load_variable(const struct llvm_call *call, spirv_id type) {
  struct writer *writer = call->writer;
  const spirv_id variable = writer_builtin_variable(writer, call->callee->code, type);
  writer_use_variables(writer, variable);
  const spirv_id held = writer_pointee(writer, writer_type_of(writer, variable));
  const spirv_id value = writer_emit_1(writer, SpvOpLoad, held, variable);
  // Another declaration of the same builtin may have given it wider or narrower integers.
  const bool resizes = writer_components(writer, held) == writer_components(writer, type) &&
                       writer_kind(writer, writer_scalar(writer, held)) == SpvOpTypeInt &&
                       ir_integer_bits(call->result) > 1;
  return resizes ? writer_resize(writer, value, type, false) : writer_cast(writer, value, type);
}

// Past the last dimension, OpenCL C gives 1 for a size and 0 for anything else.
spirv_id call_write_variable(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const spirv_id type = call_type(call);
  if (!call->count)
    return load_variable(call, type);
  const bool is_mask = call->callee->code >= SpvBuiltInSubgroupEqMask &&
                       call->callee->code <= SpvBuiltInSubgroupLtMask;
  const uint32_t count = is_mask ? 4 : DIMENSIONS;
  uint64_t dimension;
  const bool is_constant = ir_integer(call_argument(call, 0), &dimension);
  if (is_constant && dimension >= count)
    return writer_splat(writer, type, is_size(call->callee->code));
  const spirv_id vector = load_variable(call, spirv_type_vector(writer->builder, type, count));
  if (is_constant)
    return writer_emit_2(writer, SpvOpCompositeExtract, type, vector, (uint32_t)dimension);

  const spirv_id index = call_value(call, 0), index_type = writer_type_of(writer, index);
  const spirv_id exists =
      writer_compare(writer, SpvOpULessThan, index, writer_splat(writer, index_type, count));
  const spirv_id safe = writer_select(writer, exists, index, writer_splat(writer, index_type, 0));
  const spirv_id value = writer_emit_2(writer, SpvOpVectorExtractDynamic, type, vector, safe);
  return writer_select(writer, exists, value,
                       writer_splat(writer, type, is_size(call->callee->code)));
}

spirv_id call_write_address_space(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const SpvOp opcode = call->callee->code;
  spirv_id pointer = call_value(call, 0);
  const spirv_id given = writer_type_of(writer, pointer);
  if (writer_storage(writer, given) != SpvStorageClassGeneric)
    pointer = writer_emit_1(writer, SpvOpPtrCastToGeneric,
                            writer_with_storage(writer, given, SpvStorageClassGeneric), pointer);
  const spirv_id type = call_type(call);
  if (opcode == SpvOpGenericPtrMemSemantics) {
    const spirv_id semantics = writer_emit_1(writer, opcode, type, pointer);
    return writer_emit_2(writer, SpvOpShiftRightLogical, type, semantics,
                         writer_splat(writer, type, SpvMemorySemanticsWorkgroupMemoryShift));
  }
  const uint32_t operands[] = {pointer, writer_storage(writer, type)};
  return writer_emit(writer, opcode, writer_with_storage(writer, given, operands[1]), operands,
                     opcode == SpvOpGenericCastToPtr ? 1 : 2);
}
