// Vectors, arrays and structs as values: all of it is moving scalars between lists.
#include "interp/lower/tables.h"

static struct scalars new_result(struct lowering *lowering) {
  return lower_scalars(lowering, lower_leaves(lowering, lowering->instruction.type).count);
}

static void copy_into(struct lowering *lowering, struct scalars to, size_t position,
                      struct scalars from) {
  if (position + from.count > to.count)
    lower_refuse(lowering, "its operands do not fit its type");
  for (size_t index = 0; index < from.count; index++)
    to.items[position + index] = from.items[index];
}

static struct scalars construct(struct lowering *lowering) {
  const struct scalars result = new_result(lowering);
  for (size_t index = 0, position = 0; index < lowering->instruction.operand_count; index++) {
    const struct scalars part = lower_operand(lowering, index);
    copy_into(lowering, result, position, part);
    position += part.count;
  }
  return result;
}

static struct scalars replicate(struct lowering *lowering) {
  const struct scalars result = new_result(lowering), part = lower_operand(lowering, 0);
  for (size_t position = 0; part.count && position < result.count; position += part.count)
    copy_into(lowering, result, position, part);
  return result;
}

// Where the member that the literals from operand `first` on name starts, and its type.
static size_t find_member(struct lowering *lowering, spirv_id *type, size_t first) {
  size_t position = 0;
  for (size_t step = first; step < lowering->instruction.operand_count; step++) {
    const uint32_t index = lowering->instruction.operands[step];
    if (index >= lower_member_count(lowering, *type))
      lower_refuse(lowering, "type %%%u has no member %u", *type, index);
    const spirv_id member = lower_member_type(lowering, *type, index);
    if (spirv_opcode_of(lowering->module, *type) != SpvOpTypeStruct)
      position += (size_t)index * lower_leaves(lowering, member).count;
    else
      for (uint32_t before = 0; before < index; before++)
        position += lower_leaves(lowering, lower_member_type(lowering, *type, before)).count;
    *type = member;
  }
  return position;
}

static struct scalars extract(struct lowering *lowering) {
  const struct scalars whole = lower_operand(lowering, 0);
  spirv_id type = lower_operand_type(lowering, 0);
  const size_t position = find_member(lowering, &type, 1);
  return (struct scalars){whole.items + position, lower_leaves(lowering, type).count};
}

static struct scalars insert(struct lowering *lowering) {
  const struct scalars result = new_result(lowering);
  spirv_id type = lowering->instruction.type;
  copy_into(lowering, result, 0, lower_operand(lowering, 1));
  copy_into(lowering, result, find_member(lowering, &type, 2), lower_operand(lowering, 0));
  return result;
}

static struct scalars shuffle(struct lowering *lowering) {
  const struct scalars first = lower_operand(lowering, 0), second = lower_operand(lowering, 1);
  const struct scalars result = lower_scalars(lowering, lowering->instruction.operand_count - 2);
  for (size_t index = 0; first.count && index < result.count; index++) {
    const uint32_t choice = lowering->instruction.operands[index + 2];
    if (choice < first.count)
      result.items[index] = first.items[choice];
    else if (choice - first.count < second.count)
      result.items[index] = second.items[choice - first.count];
    else
      result.items[index] = ir_add(lowering->function, IR_UNDEFINED, first.items[0]->type, NULL, 0);
  }
  return result;
}

static struct ir_value *choose(struct lowering *lowering, struct ir_value *condition,
                               struct ir_value *if_true, struct ir_value *if_false) {
  if (condition->type != IR_32 || if_true->type != if_false->type)
    lower_refuse(lowering, "its operands differ in type");
  return ir_ternary(lowering->function, IR_SELECT, condition, if_true, if_false);
}

static struct ir_value *index_is(struct lowering *lowering, size_t operand, size_t component) {
  return ir_with(lowering->function, IR_EQ, lower_scalar(lowering, operand), component);
}

static struct scalars extract_dynamic(struct lowering *lowering) {
  const struct scalars vector = lower_operand(lowering, 0), result = lower_scalars(lowering, 1);
  for (size_t component = 0; component < vector.count; component++)
    result.items[0] = component ? choose(lowering, index_is(lowering, 1, component),
                                         vector.items[component], result.items[0])
                                : vector.items[0];
  return result;
}

static struct scalars insert_dynamic(struct lowering *lowering) {
  const struct scalars result = new_result(lowering);
  for (size_t component = 0; component < result.count; component++)
    result.items[component] =
        choose(lowering, index_is(lowering, 2, component), lower_scalar(lowering, 1),
               lower_component(lowering, 0, component));
  return result;
}

static struct scalars select_each(struct lowering *lowering) {
  const struct scalars result = new_result(lowering);
  for (size_t component = 0; component < result.count; component++)
    result.items[component] =
        choose(lowering, lower_component(lowering, 0, component),
               lower_component(lowering, 1, component), lower_component(lowering, 2, component));
  return result;
}

static struct type_leaf only_leaf(struct lowering *lowering, spirv_id type) {
  const struct leaves leaves = lower_leaves(lowering, spirv_scalar_type(lowering->module, type));
  if (leaves.count != 1)
    lower_refuse(lowering, "type %%%u is neither a scalar nor a vector", type);
  return leaves.items[0];
}

// Bits `start` to `start + count` of the components laid end to end.
static struct ir_value *take_bits(struct lowering *lowering, struct scalars source,
                                  struct type_leaf from, size_t start, unsigned count) {
  struct ir_function *function = lowering->function;
  struct ir_value *result = ir_constant(function, ir_type_for(count), 0);
  for (size_t bit = start; bit < start + count; bit = (bit / from.bits + 1) * from.bits) {
    struct ir_value *part = source.items[bit / from.bits];
    if (from.kind == LEAF_POINTER)
      part = lower_to_address(lowering, part, from.bits);
    part = ir_with(function, IR_LSHR, part, bit % from.bits);
    part =
        ir_with(function, IR_SHL, ir_resize(function, part, from.bits, count, false), bit - start);
    result = ir_binary(function, IR_OR, result, part);
  }
  return from.bits % count && count % from.bits ? lower_wrap(lowering, result, count) : result;
}

static struct scalars bitcast(struct lowering *lowering) {
  const struct scalars source = lower_operand(lowering, 0), result = new_result(lowering);
  const struct type_leaf from = only_leaf(lowering, lower_operand_type(lowering, 0));
  const struct type_leaf to = only_leaf(lowering, lowering->instruction.type);
  if (from.kind == to.kind && from.bits == to.bits)
    return source;
  if ((size_t)source.count * from.bits != (size_t)result.count * to.bits)
    lower_refuse(lowering, "its operand and its result differ in size");
  for (size_t index = 0; index < result.count; index++) {
    result.items[index] = take_bits(lowering, source, from, index * to.bits, to.bits);
    if (to.kind == LEAF_POINTER)
      result.items[index] = lower_from_address(lowering, result.items[index], to.bits);
  }
  return result;
}

static struct scalars same_value(struct lowering *lowering) {
  return lower_operand(lowering, 0);
}

bool lower_composites(struct lowering *lowering) {
  struct scalars (*lower)(struct lowering *);
  switch (lowering->instruction.opcode) {
  case SpvOpConstantComposite:
  case SpvOpSpecConstantComposite:
  case SpvOpCompositeConstruct: lower = construct; break;
  case SpvOpConstantCompositeReplicateEXT:
  case SpvOpSpecConstantCompositeReplicateEXT:
  case SpvOpCompositeConstructReplicateEXT: lower = replicate; break;
  case SpvOpCompositeExtract: lower = extract; break;
  case SpvOpCompositeInsert: lower = insert; break;
  case SpvOpVectorShuffle: lower = shuffle; break;
  case SpvOpVectorExtractDynamic: lower = extract_dynamic; break;
  case SpvOpVectorInsertDynamic: lower = insert_dynamic; break;
  case SpvOpSelect: lower = select_each; break;
  case SpvOpBitcast: lower = bitcast; break;
  case SpvOpCopyObject:
  case SpvOpCopyLogical:
  case SpvOpFreezeKHR:
  case SpvOpArithmeticFenceEXT:
  case SpvOpPtrCastToGeneric:
  case SpvOpGenericCastToPtr:
  case SpvOpPtrCastToCrossWorkgroupINTEL:
  case SpvOpCrossWorkgroupCastToPtrINTEL: lower = same_value; break;
  default: return false;
  }
  lower_define(lowering, lower(lowering));
  return true;
}
