// Makes plain vectors of cooperative matrices and of vectors whose length is a constant's id.
#include "spirv/legalize/rewriter.h"

enum { ELEMENT_LIMIT = 1 << 16 };

static uint32_t extent_at(const struct rewriter *rewriter, struct spirv_instruction type,
                          size_t operand) {
  uint64_t extent = 0;
  if (!spirv_integer_constant(rewriter->module, type.operands[operand], &extent) || !extent ||
      extent > ELEMENT_LIMIT)
    spirv_fail(rewriter->arena, rewriter->module, type, "%%%u is not a constant from 1 to %d",
               type.operands[operand], ELEMENT_LIMIT);
  return (uint32_t)extent;
}

static void emit_vector(struct rewriter *rewriter, struct spirv_instruction type, uint64_t count) {
  if (count > ELEMENT_LIMIT)
    spirv_fail(rewriter->arena, rewriter->module, type, "it has more than the limit of %d elements",
               ELEMENT_LIMIT);
  const uint32_t operands[] = {type.operands[0], (uint32_t)count};
  rewriter_emit(rewriter, (struct spirv_instruction){operands, COUNT_OF(operands), SpvOpTypeVector,
                                                     .result = type.result});
}

// One of another scope stays as it is, to be refused if a kernel uses it.
static void rewrite_matrix_type(struct rewriter *rewriter, struct spirv_instruction type) {
  enum { SCOPE = 1, ROWS, COLUMNS };
  uint64_t scope = 0;
  if (!spirv_integer_constant(rewriter->module, type.operands[SCOPE], &scope) ||
      scope != SpvScopeSubgroup) {
    rewriter_emit(rewriter, type);
    return;
  }
  const uint32_t columns = extent_at(rewriter, type, COLUMNS);
  const uint32_t operands[] = {type.result, SpvDecorationMatrixStride, columns};
  rewriter_emit(rewriter, (struct spirv_instruction){operands, COUNT_OF(operands), SpvOpDecorate});
  emit_vector(rewriter, type, (uint64_t)extent_at(rewriter, type, ROWS) * columns);
}

static struct spirv_instruction on_elements(struct rewriter *rewriter,
                                            struct spirv_instruction instruction) {
  const struct spirv_module *module = rewriter->module;
  switch (instruction.opcode) {
  case SpvOpConstantComposite: instruction.opcode = SpvOpConstantCompositeReplicateEXT; break;
  case SpvOpSpecConstantComposite:
    instruction.opcode = SpvOpSpecConstantCompositeReplicateEXT;
    break;
  case SpvOpCompositeConstruct: instruction.opcode = SpvOpCompositeConstructReplicateEXT; break;
  case SpvOpMatrixTimesScalar: {
    uint32_t *operands = rewriter_edit(rewriter, &instruction);
    const SpvOp kind = spirv_opcode_of(module, legalize_component_type(module, instruction.type));
    instruction.opcode = kind == SpvOpTypeFloat ? SpvOpFMul : SpvOpIMul;
    operands[1] = rewriter_apply(rewriter, SpvOpCompositeConstructReplicateEXT, instruction.type,
                                 operands[1]);
    break;
  }
  default: break;
  }
  return instruction;
}

static void rewrite(struct rewriter *rewriter, struct spirv_instruction instruction) {
  if (instruction.opcode == SpvOpTypeVectorIdEXT)
    emit_vector(rewriter, instruction, extent_at(rewriter, instruction, 1));
  else if (instruction.opcode == SpvOpTypeCooperativeMatrixKHR)
    rewrite_matrix_type(rewriter, instruction);
  else if (spirv_opcode_of(rewriter->module, instruction.type) == SpvOpTypeCooperativeMatrixKHR)
    rewriter_emit(rewriter, on_elements(rewriter, instruction));
  else
    rewriter_emit(rewriter, instruction);
}

static bool is_needed_by(struct spirv_instruction declaration) {
  return declaration.opcode == SpvOpTypeVectorIdEXT ||
         declaration.opcode == SpvOpTypeCooperativeMatrixKHR;
}

const struct legalizing_step LEGALIZE_VECTORS = {is_needed_by, NULL, rewrite};
