// Pointer arithmetic, comparisons and casts. A vector of pointers goes one component at a time.
#include "interp/lower/tables.h"
#include "interp/passes/passes.h"

static struct spirv_instruction pointer_definition(struct lowering *lowering, spirv_id type) {
  const struct spirv_instruction definition =
      spirv_definition(lowering->module, spirv_scalar_type(lowering->module, type));
  if (definition.opcode != SpvOpTypePointer)
    lower_refuse(lowering, "type %%%u is not a pointer", type);
  return definition;
}

spirv_id lower_pointee(struct lowering *lowering, spirv_id pointer_type) {
  return pointer_definition(lowering, pointer_type).operands[1];
}

static enum memory_space space_of_class(struct lowering *lowering, uint32_t storage_class) {
  switch (storage_class) {
  case SpvStorageClassFunction:
  case SpvStorageClassPrivate:
  case SpvStorageClassInput: return SPACE_PRIVATE;
  case SpvStorageClassCrossWorkgroup:
  case SpvStorageClassDeviceOnlyINTEL:
  case SpvStorageClassHostOnlyINTEL: return SPACE_GLOBAL;
  case SpvStorageClassUniformConstant: return SPACE_CONSTANT;
  case SpvStorageClassWorkgroup: return SPACE_LOCAL;
  case SpvStorageClassGeneric: return SPACE_GENERIC;
  default:
    lower_refuse(lowering, "the interpreter has no storage class %s",
                 spirv_enumerant_name(SPIRV_KIND_STORAGE_CLASS, storage_class));
  }
}

enum memory_space lower_space(struct lowering *lowering, spirv_id pointer_type) {
  return space_of_class(lowering, pointer_definition(lowering, pointer_type).operands[0]);
}

struct ir_value *lower_element(struct lowering *lowering, struct ir_value *pointer,
                               struct ir_value *index, unsigned bits, uint64_t stride) {
  struct ir_function *function = lowering->function;
  if (pointer->type != IR_64)
    lower_refuse(lowering, "it needs a pointer to data");
  struct ir_value *bytes =
      ir_with(function, IR_MUL, ir_resize(function, index, bits, 64, true), stride);
  return ir_binary(function, IR_OFFSET, pointer, bytes);
}

struct ir_value *lower_to_address(struct lowering *lowering, struct ir_value *pointer,
                                  unsigned bits) {
  if (lowering->variant->translates_pointers)
    pointer = pointers_to_address(lowering->function, pointer);
  const unsigned address_bits = lowering->module->address_bits;
  return ir_resize(lowering->function,
                   ir_resize(lowering->function, pointer, 64, address_bits, false), address_bits,
                   bits, false);
}

struct ir_value *lower_from_address(struct lowering *lowering, struct ir_value *address,
                                    unsigned bits) {
  const unsigned address_bits = lowering->module->address_bits;
  address = ir_resize(lowering->function,
                      ir_resize(lowering->function, address, bits, address_bits, false),
                      address_bits, 64, false);
  return lowering->variant->translates_pointers ? pointers_from_address(lowering->function, address)
                                                : address;
}

static struct ir_value *step_over(struct lowering *lowering, struct ir_value *pointer,
                                  size_t operand, size_t component, spirv_id element) {
  const struct spirv_module *module = lowering->module;
  const spirv_id type = lower_operand_type(lowering, operand);
  struct ir_value *index =
      spirv_opcode_of(module, type) == SpvOpTypeVector
          ? ir_resize(lowering->function, lower_component(lowering, operand, component),
                      spirv_scalar_bits(module, type), module->address_bits, true)
          : lower_integer(lowering, operand, module->address_bits, true);
  if (ir_is_constant(index, 0))
    return pointer;
  return lower_element(lowering, pointer, index, lowering->module->address_bits,
                       lower_size_of(lowering, element));
}

static struct ir_value *access_chain(struct lowering *lowering, size_t component) {
  const SpvOp opcode = lowering->instruction.opcode;
  const bool has_element = opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain;
  struct ir_value *pointer = lower_component(lowering, 0, component);
  spirv_id type = lower_pointee(lowering, lower_operand_type(lowering, 0));
  if (has_element)
    pointer = step_over(lowering, pointer, 1, component, type);
  for (size_t operand = 1 + has_element; operand < lowering->instruction.operand_count; operand++) {
    if (lower_is_packed(lowering, type))
      lower_refuse(lowering, "a 4-bit component of a vector has no address");
    if (spirv_opcode_of(lowering->module, type) != SpvOpTypeStruct) {
      type = lower_member_type(lowering, type, 0);
      pointer = step_over(lowering, pointer, operand, component, type);
      continue;
    }
    const struct ir_value *selector = lower_component(lowering, operand, component);
    if (selector->op != IR_CONSTANT)
      lower_refuse(lowering, "%%%u is not a constant", lower_operand_id(lowering, operand));
    const uint64_t index = selector->constant;
    const spirv_id member = lower_member_type(lowering, type, index);
    pointer = ir_with(lowering->function, IR_OFFSET, pointer,
                      spirv_member_offset(lowering->module, type, (uint32_t)index));
    type = member;
  }
  return pointer;
}

static void run_space_of(const void *data, const struct worker *worker, void *result,
                         const void *const *operands, size_t count) {
  (void)data;
  for (size_t lane = 0; lane < count; lane++) {
    const struct object *object = worker_object(worker, ((const uint64_t *)operands[0])[lane]);
    ((uint32_t *)result)[lane] =
        !object->name || object->space == SPACE_CONSTANT ? SPACE_GLOBAL : object->space;
  }
}

static struct ir_value *is_in_space(struct lowering *lowering, size_t component,
                                    enum memory_space space) {
  static const struct ir_map SPACE_OF = {"space of", run_space_of};
  struct ir_value *pointer = lower_component(lowering, 0, component);
  lower_space(lowering, lower_operand_type(lowering, 0));
  return ir_with(lowering->function, IR_EQ,
                 ir_map(lowering->function, &SPACE_OF, IR_32, &pointer, 1), space);
}

static struct ir_value *checked_cast(struct lowering *lowering, size_t component) {
  struct ir_value *fits =
      is_in_space(lowering, component, lower_space(lowering, lowering->instruction.type));
  return ir_ternary(lowering->function, IR_SELECT, fits, lower_component(lowering, 0, component),
                    ir_constant(lowering->function, IR_64, 0));
}

static struct ir_value *memory_semantics(struct lowering *lowering, size_t component) {
  struct ir_function *function = lowering->function;
  return ir_ternary(function, IR_SELECT, is_in_space(lowering, component, SPACE_LOCAL),
                    ir_constant(function, IR_32, SpvMemorySemanticsWorkgroupMemoryMask),
                    ir_constant(function, IR_32, SpvMemorySemanticsCrossWorkgroupMemoryMask));
}

static struct ir_value *difference(struct lowering *lowering, size_t component) {
  struct ir_function *function = lowering->function;
  const uint64_t size =
      lower_size_of(lowering, lower_pointee(lowering, lower_operand_type(lowering, 0)));
  struct ir_value *bytes = ir_binary(function, IR_SUB, lower_component(lowering, 0, component),
                                     lower_component(lowering, 1, component));
  return lower_wrap(lowering, ir_with(function, IR_SDIV, bytes, size),
                    spirv_scalar_bits(lowering->module, lowering->instruction.type));
}

static void convert(struct lowering *lowering) {
  const struct scalars source = lower_operand(lowering, 0),
                       result = lower_scalars(lowering, source.count);
  const struct leaves from = lower_leaves(lowering, lower_operand_type(lowering, 0));
  const struct leaves to = lower_leaves(lowering, lowering->instruction.type);
  if (from.count != to.count)
    lower_refuse(lowering, "it needs one integer of at most 64 bits for each pointer");
  for (size_t index = 0; index < source.count; index++) {
    const struct type_leaf in = from.items[index], out = to.items[index];
    struct ir_value *value = source.items[index];
    result.items[index] = in.kind == LEAF_POINTER ? lower_to_address(lowering, value, out.bits)
                          : out.kind == LEAF_POINTER
                              ? lower_from_address(lowering, value, in.bits)
                              : ir_resize(lowering->function, value, in.bits, out.bits, false);
  }
  lower_define(lowering, result);
}

static struct ir_value *compare(struct lowering *lowering, size_t component) {
  return ir_binary(
      lowering->function, lowering->instruction.opcode == SpvOpPtrEqual ? IR_EQ : IR_NE,
      lower_component(lowering, 0, component), lower_component(lowering, 1, component));
}

bool lower_pointers(struct lowering *lowering) {
  struct ir_value *(*each)(struct lowering *, size_t component);
  switch (lowering->instruction.opcode) {
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain:
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain: each = access_chain; break;
  case SpvOpGenericCastToPtrExplicit: each = checked_cast; break;
  case SpvOpGenericPtrMemSemantics: each = memory_semantics; break;
  case SpvOpPtrDiff: each = difference; break;
  case SpvOpPtrEqual:
  case SpvOpPtrNotEqual: each = compare; break;
  case SpvOpConvertPtrToU:
  case SpvOpConvertUToPtr: convert(lowering); return true;
  default: return false;
  }
  const struct scalars result =
      lower_scalars(lowering, spirv_component_count(lowering->module, lowering->instruction.type));
  for (size_t component = 0; component < result.count; component++)
    result.items[component] = each(lowering, component);
  lower_define(lowering, result);
  return true;
}
