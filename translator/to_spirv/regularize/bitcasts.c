// The bits of one type as another, where SPIR-V lacks either or would order the bits differently.
#include "translator/to_spirv/regularize/regularize.h"

static unsigned scalar_bits(const struct regularizer *regularizer, LLVMTypeRef type) {
  return (unsigned)LLVMSizeOfTypeInBits(regularizer->target->layout, ir_scalar_type(type));
}

// The `bits` bits of `value` from `start` on.
static LLVMValueRef bit_range(struct regularizer *regularizer, LLVMValueRef value, uint64_t start,
                              unsigned bits) {
  const unsigned size = scalar_bits(regularizer, LLVMTypeOf(value));
  const unsigned count = ir_components(LLVMTypeOf(value));
  LLVMValueRef result = LLVMConstNull(build_integer_type(regularizer, NULL, bits));
  for (uint64_t i = start / size; i < (count ? count : 1) && i * size < start + bits; i++) {
    LLVMValueRef piece = build_element(regularizer, value, (unsigned)i);
    // Folding would spread an undefined element's poison to its neighbours.
    if (LLVMIsUndef(piece))
      continue;
    piece = LLVMBuildBitCast(regularizer->builder, piece,
                             build_integer_type(regularizer, NULL, size), "");
    if (i * size < start)
      piece = build_with(regularizer, LLVMLShr, piece, (int64_t)(start - i * size));
    piece = build_resize(regularizer, piece, bits, false);
    if (i * size > start)
      piece = build_with(regularizer, LLVMShl, piece, (int64_t)(i * size - start));
    result = build_binary(regularizer, LLVMOr, result, piece);
  }
  return result;
}

LLVMValueRef build_repack(struct regularizer *regularizer, LLVMValueRef value, LLVMTypeRef type) {
  const unsigned bits = scalar_bits(regularizer, type), count = ir_components(type);
  LLVMValueRef result = LLVMGetUndef(type);
  for (unsigned i = 0; i < (count ? count : 1); i++) {
    LLVMValueRef element = bit_range(regularizer, value, (uint64_t)i * bits, bits);
    element = LLVMBuildBitCast(regularizer->builder, element, ir_scalar_type(type), "");
    result = build_insert(regularizer, result, element, i);
  }
  return result;
}

static bool is_limbs_of(LLVMTypeRef vector, LLVMTypeRef wide) {
  return ir_integer_bits(vector) == 64 && !ir_components(wide) && ir_integer_bits(wide) > 64;
}

LLVMValueRef regularize_bitcast(struct regularizer *regularizer, LLVMValueRef cast) {
  LLVMValueRef value = LLVMGetOperand(cast, 0);
  LLVMTypeRef from = LLVMTypeOf(value), to = LLVMTypeOf(cast);
  const struct target *target = regularizer->target;
  if (from == to)
    return value;
  const bool has_bools = ir_integer_bits(from) == 1 || ir_integer_bits(to) == 1;
  if (!has_bools && target_has_type(target, from) && target_has_type(target, to))
    return NULL;
  if (!target->any_integer_width && (is_limbs_of(from, to) || is_limbs_of(to, from)))
    return NULL;
  regularize_limit_length(regularizer, from);
  regularize_limit_length(regularizer, to);
  return build_repack(regularizer, value, to);
}
