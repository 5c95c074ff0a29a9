#include "interp/instruments/chains.h"

spirv_id chain_pointee(const struct spirv_module *module, spirv_id pointer) {
  const struct spirv_instruction type = spirv_definition(module, spirv_type_of(module, pointer));
  return type.opcode == SpvOpTypePointer ? type.operands[TYPE_POINTEE] : 0;
}

uint32_t chain_first_selector(struct spirv_instruction chain) {
  switch (chain.opcode) {
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain: return 1;
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain: return 2;
  default: return 0;
  }
}

bool chain_stays_at_base(const struct spirv_module *module, struct spirv_instruction chain) {
  uint64_t element = 0;
  return chain_first_selector(chain) == 1 ||
         (spirv_integer_constant(module, chain.operands[CHAIN_ELEMENT], &element) && element == 0);
}

struct chain_part chain_select(const struct spirv_module *module, spirv_id type,
                               spirv_id selector) {
  const struct spirv_instruction whole = spirv_definition(module, type);
  struct chain_part part = {0};
  part.is_fixed = spirv_integer_constant(module, selector, &part.index);
  if (whole.opcode == SpvOpTypeArray || whole.opcode == SpvOpTypeVector) {
    part.type = whole.operands[TYPE_ELEMENT];
    part.offset = part.index * spirv_layout_of(module, part.type).size;
  } else if (whole.opcode == SpvOpTypeStruct && part.is_fixed && part.index < whole.operand_count) {
    part.type = whole.operands[part.index];
    part.offset = spirv_member_offset(module, type, (uint32_t)part.index);
  }
  return part;
}
