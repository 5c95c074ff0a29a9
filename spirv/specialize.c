// Gives specialization constants new defaults.
#include "spirv/index.h"
#include "spirv/operands.h"
#include "spirv/read.h"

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
  bits = spirv_truncated(bits, spirv_scalar_bits(module, constant.type));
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
