#include "spirv/byte_offsets.h"

#include "spirv/read.h"

enum { BOUND_WORD = 3 };
enum { OPERATION, BASE, ELEMENT, INDEX, OPERAND_COUNT };

// 0 for what is not a typed pointer.
static spirv_id pointee_of(const struct spirv_module *module, spirv_id type) {
  const struct spirv_instruction pointer = spirv_definition(module, type);
  return pointer.opcode == SpvOpTypePointer ? pointer.operands[1] : 0;
}

static bool is_byte(const struct spirv_module *module, spirv_id type) {
  return spirv_opcode_of(module, type) == SpvOpTypeInt && spirv_scalar_bits(module, type) == 8;
}

// 0 if the index selects nothing.
static spirv_id selected_type(const struct spirv_module *module, spirv_id whole, uint64_t index) {
  const struct spirv_instruction type = spirv_definition(module, whole);
  if (type.opcode == SpvOpTypeStruct)
    return index < type.operand_count ? type.operands[index] : 0;
  return type.opcode == SpvOpTypeArray || type.opcode == SpvOpTypeVector ? type.operands[0] : 0;
}

static bool is_byte_offset(const struct spirv_module *module, struct spirv_instruction constant) {
  const uint32_t *operands = constant.operands;
  if (constant.opcode != SpvOpSpecConstantOp || constant.operand_count != OPERAND_COUNT ||
      (operands[OPERATION] != SpvOpPtrAccessChain &&
       operands[OPERATION] != SpvOpInBoundsPtrAccessChain))
    return false;
  const spirv_id whole = pointee_of(module, spirv_type_of(module, operands[BASE]));
  uint64_t element = 0, index = 0;
  return whole && is_byte(module, pointee_of(module, constant.type)) &&
         spirv_integer_constant(module, operands[ELEMENT], &element) && element == 0 &&
         spirv_integer_constant(module, operands[INDEX], &index) &&
         !is_byte(module, selected_type(module, whole, index));
}

bool spirv_offsets_builtin_by_bytes(const struct spirv_module *module) {
  SPIRV_FOR_EACH (global, module, module->declarations) {
    if (is_byte_offset(module, global) &&
        spirv_decoration(module, global.operands[BASE], SpvDecorationBuiltIn))
      return true;
  }
  return false;
}

static void append_with_cast(struct spirv_instruction chain, spirv_id cast, struct text *binary) {
  const uint32_t bitcast[] = {5U << SpvWordCountShift | SpvOpSpecConstantOp, chain.type, cast,
                              SpvOpBitcast, chain.operands[BASE]};
  const uint32_t offset[] = {6U << SpvWordCountShift | SpvOpSpecConstantOp,
                             chain.type,
                             chain.result,
                             chain.operands[OPERATION],
                             cast,
                             chain.operands[INDEX]};
  text_append(binary, bitcast, sizeof bitcast);
  text_append(binary, offset, sizeof offset);
}

struct spirv_module *spirv_mend_byte_offsets(struct spirv_module *module, struct error *error) {
  if (!module)
    return NULL;
  struct text binary = {0};
  spirv_id bound = module->bound;
  size_t copied = 0; // words
  SPIRV_FOR_EACH (global, module, module->declarations) {
    if (!is_byte_offset(module, global))
      continue;
    text_append(&binary, module->words + copied, (global.offset - copied) * sizeof(uint32_t));
    append_with_cast(global, bound++, &binary);
    copied = global.end;
  }
  if (!copied)
    return module;
  text_append(&binary, module->words + copied, (module->word_count - copied) * sizeof(uint32_t));
  struct spirv_module *mended = NULL;
  if (binary.failed) {
    text_free(&binary);
    error_out_of_memory(error);
  } else {
    ((uint32_t *)binary.data)[BOUND_WORD] = bound;
    mended = spirv_adopt(module->name, &binary, error);
  }
  spirv_module_destroy(module);
  return mended;
}
