// Loads and stores. Scalars of one size that lie side by side make one access.
#include "interp/lower/tables.h"
#include "interp/passes/passes.h"

enum { COMPONENT_LIMIT = 16, ALIGNMENT_LIMIT = 128 };

static struct ir_access access_at(struct leaves leaves, size_t first, struct location end) {
  const struct type_leaf leaf = leaves.items[first];
  size_t count = 1;
  while (count < COMPONENT_LIMIT && first + count < leaves.count && leaf.kind != LEAF_POINTER &&
         leaves.items[first + count].kind == leaf.kind &&
         leaves.items[first + count].size == leaf.size &&
         leaves.items[first + count].offset == leaf.offset + count * leaf.size)
    count++;
  // Objects promise no more than ALIGNMENT_LIMIT, and the first access speaks for the rest.
  const unsigned alignment = end.alignment > ALIGNMENT_LIMIT ? ALIGNMENT_LIMIT : end.alignment;
  return (struct ir_access){
      .space = end.space,
      .size = leaf.size,
      .count = (uint8_t)count,
      .alignment = (uint16_t)(leaf.offset || !alignment ? 1 : alignment & -alignment),
      .is_volatile = end.is_volatile,
      .is_pointer = leaf.kind == LEAF_POINTER,
      .is_copy = end.is_copy,
      .fills = end.fills,
  };
}

void lower_load_leaves(struct lowering *lowering, struct leaves leaves, struct location from,
                       struct ir_value **values) {
  struct ir_function *function = lowering->function;
  for (size_t index = 0; index < leaves.count;) {
    const struct ir_access access = access_at(leaves, index, from);
    struct ir_value *offset = ir_constant(function, IR_64, leaves.items[index].offset);
    ir_load(function, access, lower_element(lowering, from.pointer, offset, 64, 1), values + index);
    index += access.count;
  }
}

void lower_store_leaves(struct lowering *lowering, struct leaves leaves, struct location to,
                        struct ir_value *const *values) {
  struct ir_function *function = lowering->function;
  for (size_t index = 0; index < leaves.count;) {
    const struct ir_access access = access_at(leaves, index, to);
    struct ir_value *offset = ir_constant(function, IR_64, leaves.items[index].offset);
    ir_store(function, access, lower_element(lowering, to.pointer, offset, 64, 1), values + index);
    index += access.count;
  }
}

static struct location typed_location(struct lowering *lowering, spirv_id type,
                                      enum memory_space space, struct ir_value *pointer,
                                      unsigned alignment, bool is_volatile) {
  const SpvOp opcode = spirv_opcode_of(lowering->module, type);
  return (struct location){
      pointer, space, alignment ? alignment : spirv_layout_of(lowering->module, type).alignment,
      is_volatile, opcode == SpvOpTypeStruct || opcode == SpvOpTypeArray};
}

// The width of a leaf in a register, were it to fill its bytes.
static unsigned stored_bits(struct type_leaf leaf) {
  return leaf.kind == LEAF_POINTER ? 64 : leaf.size * 8U;
}

struct scalars lower_load(struct lowering *lowering, spirv_id type, enum memory_space space,
                          struct ir_value *pointer, unsigned alignment, bool is_volatile) {
  struct ir_function *function = lowering->function;
  const struct leaves leaves = lower_leaves(lowering, type);
  const struct scalars result = lower_scalars(lowering, leaves.count);
  lower_load_leaves(lowering, leaves,
                    typed_location(lowering, type, space, pointer, alignment, is_volatile),
                    result.items);
  for (size_t index = 0; index < leaves.count; index++) {
    const struct type_leaf leaf = leaves.items[index];
    struct ir_value **value = &result.items[index];
    if (leaf.kind != LEAF_POINTER)
      *value = ir_resize(function, ir_with(function, IR_LSHR, *value, leaf.shift),
                         stored_bits(leaf), leaf.bits, false);
    if (leaf.kind == LEAF_BOOL)
      *value = ir_with(function, IR_NE, *value, 0);
  }
  return result;
}

void lower_store(struct lowering *lowering, spirv_id type, enum memory_space space,
                 struct ir_value *pointer, struct scalars value, unsigned alignment,
                 bool is_volatile) {
  lower_require_type(lowering, value, type);
  const struct leaves leaves = lower_leaves(lowering, type);
  const struct scalars stored = lower_scalars(lowering, leaves.count);
  for (size_t index = 0; index < leaves.count; index++) {
    const struct type_leaf leaf = leaves.items[index];
    stored.items[index] = leaf.kind == LEAF_BOOL ? lower_wrap(lowering, value.items[index], 1)
                          : leaf.bits > stored_bits(leaf)
                              ? lower_wrap(lowering, value.items[index], stored_bits(leaf))
                              : value.items[index];
    if (leaf.shift) { // both components store the whole byte
      stored.items[index] =
          ir_binary(lowering->function, IR_OR, stored.items[index - 1],
                    ir_with(lowering->function, IR_SHL, value.items[index], leaf.shift));
      stored.items[index - 1] = stored.items[index];
    }
  }
  lower_store_leaves(lowering, leaves,
                     typed_location(lowering, type, space, pointer, alignment, is_volatile),
                     stored.items);
}

struct location lower_memory_operand(struct lowering *lowering, size_t pointer, size_t *index) {
  const uint32_t with_operand = SpvMemoryAccessAlignedMask |
                                SpvMemoryAccessAliasScopeINTELMaskMask |
                                SpvMemoryAccessNoAliasINTELMaskMask;
  const uint32_t mask = spirv_operand_or(lowering->instruction, *index, 0);
  lower_accept_mask(lowering, SPIRV_KIND_MEMORY_ACCESS, mask);
  const struct location end = {
      lower_scalar(lowering, pointer), lower_space(lowering, lower_operand_type(lowering, pointer)),
      mask & SpvMemoryAccessAlignedMask ? spirv_operand_or(lowering->instruction, *index + 1, 0)
                                        : 0,
      mask & SpvMemoryAccessVolatileMask};
  *index += 1 + (size_t)__builtin_popcount(mask & with_operand);
  return end;
}

static spirv_id without_cast(const struct spirv_module *module, spirv_id pointer) {
  const struct spirv_instruction cast = spirv_definition(module, pointer);
  return cast.opcode == SpvOpBitcast ? cast.operands[0] : pointer;
}

// The IR's load behind a value, if it was just loaded from where the current instruction stores.
static struct ir_value *load_from_target(struct lowering *lowering, spirv_id value) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction load = spirv_definition(module, value);
  if (load.opcode != SpvOpLoad ||
      without_cast(module, load.operands[0]) != without_cast(module, lower_operand_id(lowering, 0)))
    return NULL;
  struct ir_value *first = lower_value(lowering, value).items[0];
  return components_still_hold(first, lowering->function->block->last) ? first : NULL;
}

// Clang writes `(*v)[i] = a` as a load of the whole vector and a store of it with one component
// replaced. Other work-items may own the rest, so in shared memory only that one is stored.
static bool store_one_component(struct lowering *lowering, struct location to) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction insert = spirv_definition(module, lower_operand_id(lowering, 1));
  const struct ir_variable *variable = ir_pointer_variable(to.pointer);
  if (insert.opcode != SpvOpVectorInsertDynamic || to.is_volatile ||
      lower_is_packed(lowering, insert.type) ||
      (variable ? variable->space : to.space) == SPACE_PRIVATE)
    return false;
  const struct ir_value *load = load_from_target(lowering, insert.operands[0]);
  if (!load)
    return false;
  ((struct ir_access *)load->access)->is_check = true; // so it goes, unless something else uses it
  const spirv_id type = spirv_scalar_type(module, insert.type), index = insert.operands[2];
  struct ir_value *pointer = lower_element(
      lowering, to.pointer, lower_value(lowering, index).items[0],
      spirv_scalar_bits(module, spirv_type_of(module, index)), lower_size_of(lowering, type));
  lower_store(lowering, type, to.space, pointer, lower_value(lowering, insert.operands[1]), 1,
              false);
  return true;
}

bool lower_memory(struct lowering *lowering) {
  const SpvOp opcode = lowering->instruction.opcode;
  if (opcode != SpvOpLoad && opcode != SpvOpStore)
    return false;
  size_t operands = opcode == SpvOpLoad ? 1 : 2;
  const struct location end = lower_memory_operand(lowering, 0, &operands);
  if (opcode == SpvOpLoad)
    lower_define(lowering, lower_load(lowering, lowering->instruction.type, end.space, end.pointer,
                                      end.alignment, end.is_volatile));
  else if (!store_one_component(lowering, end)) {
    lower_store(lowering, lower_operand_type(lowering, 1), end.space, end.pointer,
                lower_operand(lowering, 1), end.alignment, end.is_volatile);
    components_narrow_store(lowering->function);
  }
  return true;
}
