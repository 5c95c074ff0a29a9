// Works out the values of scalar integer constants, which array lengths and scopes need.
#include "spirv/index.h"
#include "spirv/operands.h"

#include <string.h>

// The members of composites are worked out on demand, so the work on one constant is limited.
enum { PATH_LIMIT = 16, STEP_LIMIT = 512 };

struct folding {
  const struct spirv_module *module;
  unsigned steps;
};

// The indexes that lead from a constant to one of its scalars. A scalar's own is empty.
struct path {
  uint32_t indexes[PATH_LIMIT];
  uint32_t count;
};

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
static bool fold_arithmetic(SpvOp opcode, const uint64_t operands[3], uint32_t bits,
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

static bool fold_scalar(struct folding *folding, spirv_id id, struct path path, uint64_t *value);

static struct path after(struct path path, uint32_t skipped) {
  path.count -= skipped;
  memmove(path.indexes, path.indexes + skipped, path.count * sizeof *path.indexes);
  return path;
}

static bool fold_extract(struct folding *folding, struct spirv_instruction extract,
                         struct path path, uint64_t *value) {
  struct path whole = {.count = extract.operand_count - 1 + path.count};
  if (whole.count > PATH_LIMIT)
    return false;
  uint32_t *rest =
      mempcpy(whole.indexes, extract.operands + 1, (extract.operand_count - 1) * sizeof *rest);
  memcpy(rest, path.indexes, path.count * sizeof *rest);
  return fold_scalar(folding, extract.operands[0], whole, value);
}

static bool fold_insert(struct folding *folding, struct spirv_instruction insert, struct path path,
                        uint64_t *value) {
  enum { OBJECT, COMPOSITE, INDEXES };
  const uint32_t depth = insert.operand_count - INDEXES;
  if (depth <= path.count &&
      memcmp(insert.operands + INDEXES, path.indexes, depth * sizeof *path.indexes) == 0)
    return fold_scalar(folding, insert.operands[OBJECT], after(path, depth), value);
  return fold_scalar(folding, insert.operands[COMPOSITE], path, value);
}

static bool fold_shuffle(struct folding *folding, struct spirv_instruction shuffle,
                         struct path path, uint64_t *value) {
  enum { FIRST, SECOND, COMPONENTS };
  if (path.count != 1 || path.indexes[0] >= shuffle.operand_count - COMPONENTS)
    return false;
  const uint32_t component = shuffle.operands[COMPONENTS + path.indexes[0]];
  const uint32_t first_count = spirv_component_count(
      folding->module, spirv_type_of(folding->module, shuffle.operands[FIRST]));
  const bool is_in_first = component < first_count;
  path.indexes[0] = is_in_first ? component : component - first_count;
  return fold_scalar(folding, shuffle.operands[is_in_first ? FIRST : SECOND], path, value);
}

static bool fold_by_component(struct folding *folding, struct spirv_instruction operation,
                              struct path path, uint64_t *value) {
  const struct spirv_module *module = folding->module;
  uint64_t operands[3] = {0};
  if (operation.operand_count > COUNT_OF(operands))
    return false;
  for (uint32_t index = 0; index < operation.operand_count; index++) {
    const spirv_id id = operation.operands[index];
    // A selection's condition may be one bool for the whole of a composite.
    if (!spirv_integer_constant(module, id, &operands[index]) &&
        !fold_scalar(folding, id, path, &operands[index]))
      return false;
  }
  const uint32_t bits = spirv_scalar_bits(module, spirv_type_of(module, operation.operands[0]));
  const uint32_t result_bits = spirv_scalar_bits(module, operation.type);
  if (!bits || bits > 64 || result_bits > 64 ||
      !fold_arithmetic(operation.opcode, operands, bits, value))
    return false;
  if (result_bits)
    *value = spirv_truncated(*value, result_bits);
  return true;
}

static bool fold_operation(struct folding *folding, struct spirv_instruction constant,
                           struct path path, uint64_t *value) {
  const struct spirv_instruction operation = spirv_constant_operation(constant);
  switch (operation.opcode) {
  case SpvOpCompositeExtract: return fold_extract(folding, operation, path, value);
  case SpvOpCompositeInsert: return fold_insert(folding, operation, path, value);
  case SpvOpVectorShuffle: return fold_shuffle(folding, operation, path, value);
  default: return fold_by_component(folding, operation, path, value);
  }
}

static bool fold_scalar(struct folding *folding, spirv_id id, struct path path, uint64_t *value) {
  if (!path.count)
    return spirv_integer_constant(folding->module, id, value);
  if (++folding->steps > STEP_LIMIT)
    return false;
  const struct spirv_instruction composite = spirv_definition(folding->module, id);
  switch (composite.opcode) {
  case SpvOpConstantNull: *value = 0; return true;
  case SpvOpConstantComposite:
  case SpvOpSpecConstantComposite:
    return fold_scalar(folding, spirv_operand_or(composite, path.indexes[0], 0), after(path, 1),
                       value);
  case SpvOpSpecConstantOp: return fold_operation(folding, composite, path, value);
  default: return false;
  }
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
    is_known = fold_operation(&(struct folding){module}, constant, (struct path){0}, value);
    break;
  default: return false;
  }
  *value = spirv_truncated(*value, bits);
  return is_known;
}
