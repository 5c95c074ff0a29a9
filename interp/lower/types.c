// Types as lists of scalars.
#include "interp/lower/tables.h"

#include <inttypes.h>

enum { LEAF_LIMIT = 1 << 18 };

uint64_t lower_size_of(struct lowering *lowering, spirv_id type) {
  const struct spirv_layout layout = spirv_layout_of(lowering->module, type);
  if (!layout.alignment)
    lower_refuse(lowering, "type %%%u has no size", type);
  return layout.size;
}

// Zero for what is not a composite.
uint32_t lower_member_count(struct lowering *lowering, spirv_id type) {
  const struct spirv_instruction definition = spirv_definition(lowering->module, type);
  uint64_t length;
  switch (definition.opcode) {
  case SpvOpTypeStruct: return definition.operand_count;
  case SpvOpTypeVector: return lower_component_count(lowering, type);
  case SpvOpTypeMatrix: return definition.operands[1];
  case SpvOpTypeArray:
    if (!spirv_integer_constant(lowering->module, definition.operands[1], &length) ||
        length > UINT32_MAX)
      lower_refuse(lowering, "array type %%%u has no length below 2^32", type);
    return (uint32_t)length;
  default: return 0;
  }
}

spirv_id lower_member_type(struct lowering *lowering, spirv_id type, uint64_t index) {
  const struct spirv_instruction definition = spirv_definition(lowering->module, type);
  switch (definition.opcode) {
  case SpvOpTypeVector:
  case SpvOpTypeMatrix:
  case SpvOpTypeArray:
  case SpvOpTypeRuntimeArray: return definition.operands[0];
  default:
    if (definition.opcode != SpvOpTypeStruct || index >= definition.operand_count)
      lower_refuse(lowering, "type %%%u has no member %" PRIu64, type, index);
    return definition.operands[index];
  }
}

bool lower_is_function_pointer(const struct lowering *lowering, spirv_id type) {
  const struct spirv_instruction definition = spirv_definition(lowering->module, type);
  return definition.opcode == SpvOpTypePointer &&
         spirv_opcode_of(lowering->module, definition.operands[1]) == SpvOpTypeFunction;
}

bool lower_is_packed(const struct lowering *lowering, spirv_id type) {
  return spirv_opcode_of(lowering->module, type) == SpvOpTypeVector &&
         spirv_scalar_bits(lowering->module, type) == 4 &&
         spirv_has_capability(lowering->module, SpvCapabilityInt4TypeINTEL);
}

static struct leaves packed_leaves(struct lowering *lowering, spirv_id type) {
  const uint32_t count = lower_member_count(lowering, type);
  struct type_leaf *leaves = ARENA_ARRAY(lowering->function->scratch, struct type_leaf, count);
  for (uint32_t index = 0; index < count; index++)
    leaves[index] = (struct type_leaf){index / 2, 1, 4, LEAF_NUMBER, index % 2 * 4};
  return (struct leaves){leaves, count};
}

// An integer of more than 64 bits has a leaf for each 64, from the lowest.
static struct leaves number_leaves(struct lowering *lowering, spirv_id type) {
  const uint32_t bits = spirv_scalar_bits(lowering->module, type), count = (bits + 63) / 64;
  const uint8_t size = count > 1 ? sizeof(uint64_t) : (uint8_t)lower_size_of(lowering, type);
  struct type_leaf *leaves = ARENA_ARRAY(lowering->function->scratch, struct type_leaf, count);
  for (uint32_t index = 0; index < count; index++)
    leaves[index] = (struct type_leaf){(uint64_t)index * size, size,
                                       index + 1 < count ? 64 : bits - 64 * index};
  return (struct leaves){leaves, count};
}

static struct leaves composite_leaves(struct lowering *lowering, spirv_id type) {
  const bool is_struct = spirv_opcode_of(lowering->module, type) == SpvOpTypeStruct;
  const uint32_t count = lower_member_count(lowering, type);
  VECTOR(struct type_leaf) all = {0};
  for (uint32_t index = 0; index < count; index++) {
    const spirv_id member = lower_member_type(lowering, type, index);
    const struct leaves leaves = lower_leaves(lowering, member);
    if (!leaves.count && !is_struct)
      break;
    if (all.count + leaves.count > LEAF_LIMIT)
      lower_refuse(lowering, "a value of type %%%u has more than the limit of %d scalars", type,
                   LEAF_LIMIT);
    const uint64_t offset = is_struct ? spirv_member_offset(lowering->module, type, index)
                                      : index * lower_size_of(lowering, member);
    for (size_t position = 0; position < leaves.count; position++) {
      VECTOR_PUSH(lowering->function->scratch, &all, leaves.items[position]);
      all.items[all.count - 1].offset += offset;
    }
  }
  return (struct leaves){all.items, (uint32_t)all.count};
}

static struct leaves find_leaves(struct lowering *lowering, spirv_id type) {
  const struct spirv_instruction definition = spirv_definition(lowering->module, type);
  const uint8_t address_bits = (uint8_t)lowering->module->address_bits;
  struct type_leaf *leaves = ARENA_ARRAY(lowering->function->scratch, struct type_leaf, 2);
  leaves[0] = leaves[1] = (struct type_leaf){0, address_bits / 8, address_bits, LEAF_NUMBER};
  switch (definition.opcode) {
  case SpvOpTypeVoid: return (struct leaves){0};
  case SpvOpTypeVector:
    if (spirv_scalar_bits(lowering->module, type) > 64)
      lower_refuse(lowering, "the interpreter has no vectors of integers of more than 64 bits");
    return (lower_is_packed(lowering, type) ? packed_leaves : composite_leaves)(lowering, type);
  case SpvOpTypeCooperativeMatrixKHR:
    lower_refuse(lowering, "the interpreter has cooperative matrices only for a sub-group");
  case SpvOpTypeStruct:
  case SpvOpTypeMatrix:
  case SpvOpTypeArray: return composite_leaves(lowering, type);
  case SpvOpTypeBool: leaves[0] = (struct type_leaf){0, 1, 1, LEAF_BOOL}; break;
  case SpvOpTypeFloat:
  case SpvOpTypeInt: return number_leaves(lowering, type);
  case SpvOpTypePointer:
    leaves[0].kind = lower_is_function_pointer(lowering, type) ? LEAF_NUMBER : LEAF_POINTER;
    break;
  case SpvOpTypeSampledImage: // two halves, should it ever go through memory
    leaves[0].size = leaves[1].size = leaves[1].offset = address_bits / 16;
    return (struct leaves){leaves, 2};
  case SpvOpTypeImage:
  case SpvOpTypeSampler:
  case SpvOpTypePipe:
  case SpvOpTypePipeStorage:
  case SpvOpTypeEvent:
  case SpvOpTypeReserveId: break;
  default:
    lower_refuse(lowering, "the interpreter has no values of %s",
                 spirv_opcode_name(definition.opcode));
  }
  return (struct leaves){leaves, 1};
}

struct leaves lower_leaves(struct lowering *lowering, spirv_id type) {
  if (!spirv_is_type(spirv_opcode_of(lowering->module, type)))
    lower_refuse(lowering, "%%%u is not a type", type);
  struct id_facts *facts = lower_facts(lowering, type);
  if (!facts->is_known)
    facts->leaves = find_leaves(lowering, type);
  facts->is_known = true;
  return facts->leaves;
}

enum ir_type lower_leaf_type(struct type_leaf leaf) {
  return leaf.kind == LEAF_POINTER ? IR_64 : ir_type_for(leaf.bits);
}

void lower_require_type(struct lowering *lowering, struct scalars value, spirv_id type) {
  const struct leaves leaves = lower_leaves(lowering, type);
  bool fits = leaves.count == value.count;
  for (size_t index = 0; fits && index < value.count; index++)
    fits = value.items[index] && value.items[index]->type == lower_leaf_type(leaves.items[index]);
  if (!fits)
    lower_refuse(lowering, "its operands do not fit type %%%u", type);
}
