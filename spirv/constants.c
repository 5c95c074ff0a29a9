// The values of scalar integer constants, and new defaults for specialization constants.
#include "spirv/index.h"
#include "spirv/operands.h"
#include "spirv/read.h"

static uint64_t truncated(uint64_t value, uint32_t bits) {
  return bits < 64 ? value & (((uint64_t)1 << bits) - 1) : value;
}

static int64_t sign_extended(uint64_t value, uint32_t bits) {
  const uint64_t sign = (uint64_t)1 << (bits - 1);
  return (int64_t)((value ^ sign) - sign);
}

static bool fold_literal(struct spirv_instruction constant, uint32_t bits, uint64_t *value) {
  const uint32_t words = spirv_words_for_bits(bits);
  for (uint32_t index = 2; index < words; index++)
    if (constant.operands[index])
      return false;
  *value = constant.operands[0] | (words > 1 ? (uint64_t)constant.operands[1] << 32 : 0);
  return true;
}

static bool fold_division(SpvOp opcode, uint64_t a, uint64_t b, uint32_t bits, uint64_t *value) {
  const int64_t signed_a = sign_extended(a, bits), signed_b = sign_extended(b, bits);
  if (!b || !signed_b)
    return false;
  // Dividing the least integer by -1 traps on the host.
  const int64_t remainder = signed_b == -1 ? 0 : signed_a % signed_b;
  const bool signs_differ = remainder && (remainder < 0) != (signed_b < 0);
  switch (opcode) {
  case SpvOpUDiv: *value = a / b; return true;
  case SpvOpUMod: *value = a % b; return true;
  case SpvOpSDiv: *value = signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b); return true;
  case SpvOpSRem: *value = remainder; return true;
  case SpvOpSMod: *value = remainder + (signs_differ ? signed_b : 0); return true;
  default: return false;
  }
}

// `bits` is the width of the first operand.
static bool fold_operation(SpvOp opcode, const uint64_t operands[3], uint32_t bits,
                           uint64_t *value) {
  const uint64_t a = operands[0], b = operands[1];
  const int64_t signed_a = sign_extended(a, bits), signed_b = sign_extended(b, bits);
  switch (opcode) {
  case SpvOpUConvert: *value = a; return true;
  case SpvOpSConvert: *value = signed_a; return true;
  case SpvOpSNegate: *value = -a; return true;
  case SpvOpNot:
  case SpvOpLogicalNot: *value = ~a; return true;
  case SpvOpIAdd: *value = a + b; return true;
  case SpvOpISub: *value = a - b; return true;
  case SpvOpIMul: *value = a * b; return true;
  case SpvOpShiftLeftLogical: *value = a << (b & 63); return b < bits;
  case SpvOpShiftRightLogical: *value = a >> (b & 63); return b < bits;
  case SpvOpShiftRightArithmetic: *value = signed_a >> (b & 63); return b < bits;
  case SpvOpBitwiseOr:
  case SpvOpLogicalOr: *value = a | b; return true;
  case SpvOpBitwiseAnd:
  case SpvOpLogicalAnd: *value = a & b; return true;
  case SpvOpBitwiseXor: *value = a ^ b; return true;
  case SpvOpIEqual:
  case SpvOpLogicalEqual: *value = a == b; return true;
  case SpvOpINotEqual:
  case SpvOpLogicalNotEqual: *value = a != b; return true;
  case SpvOpULessThan: *value = a < b; return true;
  case SpvOpULessThanEqual: *value = a <= b; return true;
  case SpvOpUGreaterThan: *value = a > b; return true;
  case SpvOpUGreaterThanEqual: *value = a >= b; return true;
  case SpvOpSLessThan: *value = signed_a < signed_b; return true;
  case SpvOpSLessThanEqual: *value = signed_a <= signed_b; return true;
  case SpvOpSGreaterThan: *value = signed_a > signed_b; return true;
  case SpvOpSGreaterThanEqual: *value = signed_a >= signed_b; return true;
  case SpvOpSelect: *value = a ? b : operands[2]; return true;
  default: return fold_division(opcode, a, b, bits, value);
  }
}

static bool fold_specialized(const struct spirv_module *module, struct spirv_instruction constant,
                             uint64_t *value) {
  uint64_t operands[3] = {0};
  const uint32_t count = constant.operand_count - 1, *ids = constant.operands + 1;
  if (!count || count > COUNT_OF(operands))
    return false;
  for (uint32_t index = 0; index < count; index++)
    if (!spirv_integer_constant(module, ids[index], &operands[index]))
      return false;
  const uint32_t bits = spirv_scalar_bits(module, spirv_type_of(module, ids[0]));
  return bits <= 64 && fold_operation(constant.operands[0], operands, bits, value);
}

bool spirv_fold_constant(const struct spirv_module *module, struct spirv_instruction constant,
                         uint64_t *value) {
  const SpvOp type = spirv_opcode_of(module, constant.type);
  if (type != SpvOpTypeInt && type != SpvOpTypeBool)
    return false;
  const uint32_t bits = spirv_scalar_bits(module, constant.type);
  bool is_known = true;
  switch (constant.opcode) {
  case SpvOpConstantNull:
  case SpvOpConstantFalse:
  case SpvOpSpecConstantFalse: *value = 0; break;
  case SpvOpConstantTrue:
  case SpvOpSpecConstantTrue: *value = 1; break;
  case SpvOpConstant:
  case SpvOpSpecConstant: is_known = fold_literal(constant, bits, value); break;
  case SpvOpSpecConstantOp:
    is_known = bits <= 64 && fold_specialized(module, constant, value);
    break;
  default: return false;
  }
  *value = truncated(*value, bits);
  return is_known;
}

// The constant that a decoration gives this SpecId, if it does.
static struct spirv_instruction specialized_by(const struct spirv_module *module,
                                               const struct spirv_decoration *decoration,
                                               uint32_t spec_id) {
  if (decoration->kind != SpvDecorationSpecId || decoration->operands[0] != spec_id)
    return spirv_absent_instruction();
  const struct spirv_instruction constant = spirv_definition(module, decoration->target);
  return constant.opcode >= SpvOpSpecConstantTrue && constant.opcode <= SpvOpSpecConstant
             ? constant
             : spirv_absent_instruction();
}

spirv_id spirv_specialization_constant(const struct spirv_module *module, uint32_t spec_id) {
  VECTOR_FOR_EACH (decoration, &module->index->decorations)
    if (specialized_by(module, decoration, spec_id).result)
      return decoration->target;
  return 0;
}

static void set_default(const struct spirv_module *module, struct spirv_instruction constant,
                        uint64_t bits, uint32_t *words) {
  if (constant.opcode != SpvOpSpecConstant) {
    words[constant.offset] &= ~SpvOpCodeMask;
    words[constant.offset] |= bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    return;
  }
  bits = truncated(bits, spirv_scalar_bits(module, constant.type));
  for (uint32_t word = constant.end - constant.operand_count; word < constant.end; word++) {
    words[word] = (uint32_t)bits;
    bits >>= 32;
  }
}

struct spirv_module *spirv_specialize(const struct spirv_module *module,
                                      const struct spirv_specialization *values, size_t count,
                                      struct error *error) {
  for (size_t index = 0; index < count; index++) {
    if (!spirv_specialization_constant(module, values[index].spec_id)) {
      error_set(error, "%s: no specialization constant has the id %u", module->name,
                values[index].spec_id);
      return NULL;
    }
  }
  struct text binary = {0};
  text_append(&binary, module->words, module->word_count * sizeof *module->words);
  for (size_t index = 0; index < count && !binary.failed; index++) {
    VECTOR_FOR_EACH (decoration, &module->index->decorations) {
      const struct spirv_instruction constant =
          specialized_by(module, decoration, values[index].spec_id);
      if (constant.result)
        set_default(module, constant, values[index].bits, (uint32_t *)binary.data);
    }
  }
  return spirv_adopt(module->name, &binary, error);
}
