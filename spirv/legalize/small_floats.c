// Computes on bfloat16 in float. For + - * / and sqrt, the second rounding changes nothing: a float
// has more than twice the precision.
#include "spirv/legalize/rewriter.h"

#include <spirv/unified1/OpenCL.std.h>

bool spirv_has_small_floats(const struct spirv_module *module, spirv_id type) {
  const struct spirv_instruction component =
      spirv_definition(module, legalize_component_type(module, type));
  return component.opcode == SpvOpTypeFloat && component.operand_count > 1;
}

enum small_float_treatment {
  AS_BITS,  // the instruction moves them, or changes only the sign
  AS_FLOAT, // it gives the same result on floats
  AS_GIVEN, // it needs the format itself
};

static enum small_float_treatment opencl_treatment(uint32_t number) {
  switch (number) {
  case UINT32_MAX: // debug information
  case OpenCLstd_Vloadn:
  case OpenCLstd_Vstoren:
  case OpenCLstd_Shuffle:
  case OpenCLstd_Shuffle2:
  case OpenCLstd_Select:
  case OpenCLstd_Bitselect:
  case OpenCLstd_Fabs:
  case OpenCLstd_Copysign: return AS_BITS;
  case OpenCLstd_Fma:
  case OpenCLstd_Mad:
  case OpenCLstd_Nan:
  case OpenCLstd_Nextafter:
  case OpenCLstd_Fract:
  case OpenCLstd_Modf:
  case OpenCLstd_Sincos: return AS_GIVEN;
  default: return AS_FLOAT;
  }
}

static enum small_float_treatment treatment_of(const struct spirv_module *module,
                                               struct spirv_instruction instruction) {
  const SpvOp opcode = instruction.opcode;
  if ((opcode >= SpvOpFOrdEqual && opcode <= SpvOpFUnordGreaterThanEqual) ||
      (opcode >= SpvOpIsNan && opcode <= SpvOpUnordered))
    return AS_FLOAT;
  switch (opcode) {
  case SpvOpFAdd:
  case SpvOpFSub:
  case SpvOpFMul:
  case SpvOpFDiv:
  case SpvOpFRem:
  case SpvOpFMod:
  case SpvOpDot:
  case SpvOpVectorTimesScalar:
  case SpvOpMatrixTimesScalar:
  case SpvOpConvertFToS:
  case SpvOpConvertFToU:
  case SpvOpGroupFAdd:
  case SpvOpGroupFMulKHR:
  case SpvOpGroupFMin:
  case SpvOpGroupFMax:
  case SpvOpGroupNonUniformFAdd:
  case SpvOpGroupNonUniformFMul:
  case SpvOpGroupNonUniformFMin:
  case SpvOpGroupNonUniformFMax:
  case SpvOpGroupNonUniformAllEqual:
  case SpvOpSubgroupAllEqualKHR: return AS_FLOAT;
  case SpvOpFConvert:
  case SpvOpConvertSToF:
  case SpvOpConvertUToF:
  case SpvOpQuantizeToF16:
  case SpvOpFmaKHR:
  case SpvOpAtomicFAddEXT:
  case SpvOpAtomicFMinEXT:
  case SpvOpAtomicFMaxEXT:
  case SpvOpImageRead:
  case SpvOpImageWrite:
  case SpvOpImageSampleExplicitLod:
  case SpvOpOuterProduct:
  case SpvOpVectorTimesMatrix:
  case SpvOpMatrixTimesVector: return AS_GIVEN;
  case SpvOpExtInst: return opencl_treatment(legalize_opencl_number(module, instruction));
  default: return AS_BITS;
  }
}

// A literal must not be mistaken for an id.
static bool is_small_operand(const struct spirv_module *module,
                             struct spirv_instruction instruction, uint32_t index) {
  const struct spirv_entry *entry = spirv_opcode_entry(instruction.opcode);
  const bool is_literal = index < entry->operand_count &&
                          spirv_kind_category(entry->operands[index].kind) != SPIRV_CATEGORY_ID;
  return !is_literal &&
         spirv_has_small_floats(module, spirv_type_of(module, instruction.operands[index]));
}

// The literal that ends a vload or a vstore of halves is not in the core grammar.
static uint32_t value_operand_count(const struct spirv_module *module,
                                    struct spirv_instruction instruction) {
  switch (legalize_opencl_number(module, instruction)) {
  case OpenCLstd_Vload_halfn:
  case OpenCLstd_Vloada_halfn:
  case OpenCLstd_Vstore_half_r:
  case OpenCLstd_Vstore_halfn_r:
  case OpenCLstd_Vstorea_halfn_r: return instruction.operand_count - 1;
  default: return instruction.operand_count;
  }
}

bool spirv_computes_on_small_floats(const struct spirv_module *module,
                                    struct spirv_instruction instruction) {
  if (treatment_of(module, instruction) == AS_BITS)
    return false;
  bool has_any = spirv_has_small_floats(module, instruction.type);
  for (uint32_t index = 0; index < value_operand_count(module, instruction); index++)
    has_any |= is_small_operand(module, instruction, index);
  return has_any;
}

static spirv_id floats_like(struct rewriter *rewriter, spirv_id type) {
  return rewriter_type_like(rewriter, type, REWRITER_TYPE(rewriter, SpvOpTypeFloat, 32));
}

static void rewrite(struct rewriter *rewriter, struct spirv_instruction instruction) {
  const struct spirv_module *module = rewriter->module;
  if (treatment_of(module, instruction) != AS_FLOAT ||
      !spirv_computes_on_small_floats(module, instruction)) {
    rewriter_emit(rewriter, instruction);
    return;
  }
  struct spirv_instruction wide = instruction;
  uint32_t *operands = rewriter_edit(rewriter, &wide);
  for (uint32_t index = 0; index < value_operand_count(module, instruction); index++)
    if (is_small_operand(module, instruction, index))
      operands[index] = rewriter_apply(
          rewriter, SpvOpFConvert, floats_like(rewriter, spirv_type_of(module, operands[index])),
          operands[index]);
  if (!spirv_has_small_floats(module, instruction.type)) {
    rewriter_emit(rewriter, wide);
    return;
  }
  wide.type = floats_like(rewriter, instruction.type);
  wide.result = rewriter->bound++;
  rewriter_emit(rewriter, wide);
  rewriter_emit(rewriter, (struct spirv_instruction){&wide.result, 1, SpvOpFConvert,
                                                     instruction.type, instruction.result});
}

static bool declares_small_float(struct spirv_instruction declaration) {
  return declaration.opcode == SpvOpTypeFloat && declaration.operand_count > 1;
}

const struct legalizing_step LEGALIZE_SMALL_FLOATS = {declares_small_float, NULL, rewrite};
