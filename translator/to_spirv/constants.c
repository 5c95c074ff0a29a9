// Constants. An expression that a function uses directly is computed there, as instructions.
#include "translator/to_spirv/pointers.h"

enum { SAMPLER_NORMALIZED = 1, SAMPLER_ADDRESS_MASK = 0xe, SAMPLER_LINEAR = 0x20 };

spirv_id writer_sampler_constant(struct writer *writer, uint64_t opencl_bits) {
  const spirv_id type = writer_handle_type(writer, &(struct handle_type){SpvOpTypeSampler});
  const uint32_t addressing = (opencl_bits & SAMPLER_ADDRESS_MASK) >> 1;
  if (addressing > SpvSamplerAddressingModeRepeatMirrored)
    writer_refuse(writer, "a sampler has the unknown addressing mode %u", addressing << 1);
  return spirv_intern(writer->builder, SpvOpConstantSampler, type,
                      SPIRV_WORDS(addressing, (opencl_bits & SAMPLER_NORMALIZED) != 0,
                                  (opencl_bits & SAMPLER_LINEAR) != 0));
}

void writer_push_integer(struct writer *writer, LLVMValueRef constant) {
  uint64_t limbs[IR_LIMB_LIMIT];
  ir_integer_limbs(constant, limbs);
  for (unsigned word = 0; word * 32 < ir_integer_bits(LLVMTypeOf(constant)); word++)
    spirv_push(writer->builder, (uint32_t)(limbs[word / 2] >> word % 2 * 32));
}

static spirv_id wide_constant(struct writer *writer, LLVMValueRef constant, spirv_id type) {
  struct spirv_builder *builder = writer->builder;
  const size_t mark = spirv_mark(builder);
  if (writer_kind(writer, type) == SpvOpTypeInt) {
    writer_push_integer(writer, constant);
    return spirv_intern_pushed(builder, SpvOpConstant, type, mark);
  }
  uint64_t limbs[IR_LIMB_LIMIT];
  ir_integer_limbs(constant, limbs);
  for (unsigned limb = 0; limb * 64 < ir_integer_bits(LLVMTypeOf(constant)); limb++)
    spirv_push(builder, spirv_constant(builder, spirv_type_int(builder, 64), limbs[limb]));
  return spirv_intern_pushed(builder, SpvOpConstantComposite, type, mark);
}

spirv_id writer_composite_constant(struct writer *writer, spirv_id type, size_t mark) {
  size_t count;
  const uint32_t *members = spirv_pop(writer->builder, mark, &count);
  SpvOp opcode = SpvOpConstantComposite;
  bool is_uniform = count > 1;
  for (size_t i = 0; i < count; i++) {
    const SpvOp member = writer_kind(writer, members[i]);
    if (member == SpvOpSpecConstantOp || member == SpvOpSpecConstantComposite ||
        writer_kind_is_variable(member))
      opcode = SpvOpSpecConstantComposite;
    is_uniform &= members[i] == members[0];
  }
  if (opcode == SpvOpConstantComposite && is_uniform &&
      options_name_extension(writer->options, "SPV_EXT_replicated_composites"))
    return spirv_intern(writer->builder, SpvOpConstantCompositeReplicateEXT, type, members, 1);
  return spirv_intern(writer->builder, opcode, type, members, count);
}

static spirv_id composite_constant(struct writer *writer, LLVMValueRef constant, spirv_id type) {
  LLVMTypeRef aggregate = LLVMTypeOf(constant);
  const uint64_t count = writer_member_count(writer, type), given = ir_member_count(aggregate);
  const size_t mark = spirv_mark(writer->builder);
  for (uint32_t i = 0, next = 0; i < count; i++) {
    const spirv_id member_type = writer_member_type(writer, type, i);
    const bool is_padding = next == given || writer_member_index(writer, aggregate, next) != i;
    const spirv_id member =
        is_padding
            ? writer_null(writer, member_type)
            : writer_value_as(writer, LLVMGetAggregateElement(constant, next++), member_type);
    spirv_push(writer->builder, member);
  }
  return writer_composite_constant(writer, type, mark);
}

// A block's literal holds its function, but calls to it are always direct.
static spirv_id function_constant(struct writer *writer, LLVMValueRef function) {
  if (ir_is_block_body(function))
    return writer_null(
        writer, writer_pointer_type(writer, SPACE_PRIVATE, spirv_type_int(writer->builder, 8)));
  writer_need_extension(writer, "SPV_INTEL_function_pointers",
                        arena_format(writer->arena, "the address of %s", ir_name(function)));
  const struct written_function *written = writer_function(writer, function);
  const spirv_id type =
      writer_pointer_type(writer, LLVMGetPointerAddressSpace(LLVMTypeOf(function)), written->type);
  return spirv_intern(writer->builder, SpvOpConstantFunctionPointerINTEL, type,
                      SPIRV_WORDS(written->id));
}

// A function's address is a constant of its own, which can carry the alias's name.
static spirv_id alias_constant(struct writer *writer, LLVMValueRef alias) {
  const spirv_id id = writer_value(writer, LLVMAliasGetAliasee(alias));
  if (LLVMIsAFunction(LLVMAliasGetAliasee(alias)))
    writer_name(writer, id, alias);
  return id;
}

static spirv_id write_constant(struct writer *writer, LLVMValueRef constant) {
  switch (LLVMGetValueKind(constant)) {
  case LLVMGlobalVariableValueKind: return writer_variable(writer, constant);
  case LLVMGlobalAliasValueKind: return alias_constant(writer, constant);
  case LLVMFunctionValueKind: return function_constant(writer, constant);
  case LLVMConstantExprValueKind: return writer_operation(writer, constant);
  default: break;
  }
  const spirv_id type = writer_type(writer, LLVMTypeOf(constant));
  const bool is_vector = ir_components(LLVMTypeOf(constant));
  if (writer->target.poison_freeze && LLVMIsPoison(constant))
    return spirv_intern(writer->builder, SpvOpPoisonKHR, type, SPIRV_NO_WORDS);
  if (LLVMIsUndef(constant))
    return spirv_intern(writer->builder, SpvOpUndef, type, SPIRV_NO_WORDS);
  uint64_t bits;
  if (!is_vector && ir_number_bits(constant, &bits))
    return spirv_constant(writer->builder, type, bits);
  if (!is_vector && LLVMIsAConstantInt(constant))
    return wide_constant(writer, constant, type);
  if (LLVMIsNull(constant))
    return writer_null(writer, type);
  if (!ir_member_count(LLVMTypeOf(constant)))
    writer_refuse(writer, "SPIR-V has no constant for `%s`", ir_describe(writer->arena, constant));
  return composite_constant(writer, constant, type);
}

spirv_id writer_constant(struct writer *writer, LLVMValueRef constant) {
  spirv_id id = (spirv_id)map_get(&writer->constants, (uintptr_t)constant);
  if (writer->current && !writer->constant_depth && LLVMIsAConstantExpr(constant))
    return writer_operation(writer, constant);
  if (!id && writer->current && !writer->constant_depth && writer_is_private_table(constant))
    return writer_private_table(writer, constant);
  if (!id) {
    if (++writer->constant_depth > SPIRV_NESTING_LIMIT)
      writer_refuse(writer, "a constant is nested more than %d deep", SPIRV_NESTING_LIMIT);
    id = write_constant(writer, constant);
    writer->constant_depth--;
    writer_remember(writer, &writer->constants, constant, id);
  }
  if (writer->current && !writer->constant_depth)
    writer_use_variables(writer, id);
  return id;
}
