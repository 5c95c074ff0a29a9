// The built-in variables, from the lane's number and the launch's inputs. What depends only on the
// lane ends up in the prologue, so none of the divisions here runs for each work-group.
#include "interp/lower/tables.h"

static struct ir_value *input(struct lowering *lowering, enum ir_input first, unsigned dimension) {
  return ir_input(lowering->function, IR_64, first + dimension);
}

static struct ir_value *small_input(struct lowering *lowering, enum ir_input first,
                                    unsigned dimension) {
  return ir_input(lowering->function, IR_32, first + dimension);
}

static struct ir_value *widen(struct lowering *lowering, struct ir_value *value) {
  // The mask changes no id, and tells the optimiser that none is negative.
  value = ir_with(lowering->function, IR_AND, value, 2 * LAUNCH_MAX_GROUP_SIZE - 1);
  return ir_unary(lowering->function, IR_ZEXT, IR_64, value);
}

static struct ir_value *modulo(struct ir_function *function, struct ir_value *a,
                               struct ir_value *b) {
  return ir_binary(function, IR_SUB, a,
                   ir_binary(function, IR_MUL, ir_binary(function, IR_UDIV, a, b), b));
}

static struct ir_value *lane_number(struct lowering *lowering) {
  return ir_add(lowering->function, IR_LANE, IR_32, NULL, 0);
}

static struct ir_value *volume(struct lowering *lowering, enum ir_input sizes) {
  struct ir_function *function = lowering->function;
  return ir_binary(
      function, IR_MUL, input(lowering, sizes, 0),
      ir_binary(function, IR_MUL, input(lowering, sizes, 1), input(lowering, sizes, 2)));
}

static struct ir_value *group_size(struct lowering *lowering) {
  return ir_unary(lowering->function, IR_NARROW, IR_32, volume(lowering, IR_INPUT_LOCAL_SIZE));
}

static bool is_side_by_side(const struct lowering *lowering, unsigned dimension) {
  return lowering->variant->packing == PACKING_SIDE_BY_SIDE &&
         dimension <= lowering->variant->packed_dimension;
}

// Lanes count through a box: a work-group, or several that lie side by side.
static struct ir_value *box_size(struct lowering *lowering, unsigned dimension) {
  if (!is_side_by_side(lowering, dimension))
    return small_input(lowering, IR_INPUT_LOCAL_SIZE, dimension);
  return dimension == lowering->variant->packed_dimension
             ? small_input(lowering, IR_INPUT_TASK_WIDTH, 0)
             : small_input(lowering, IR_INPUT_GLOBAL_SIZE, dimension);
}

static struct ir_value *position_in_box(struct lowering *lowering, unsigned dimension) {
  struct ir_function *function = lowering->function;
  const bool *varies = lowering->variant->varies;
  if (!varies[dimension])
    return ir_constant(function, IR_32, 0);
  struct ir_value *position = lane_number(lowering);
  if (lowering->variant->packing == PACKING_IN_TURN)
    position = modulo(function, position, group_size(lowering));
  for (unsigned before = 0; before < dimension; before++)
    if (varies[before])
      position = ir_binary(function, IR_UDIV, position, box_size(lowering, before));
  const bool is_last = dimension == 2 || (!varies[2] && (dimension == 1 || !varies[1]));
  return is_last ? position : modulo(function, position, box_size(lowering, dimension));
}

static struct ir_value *local_id(struct lowering *lowering, unsigned dimension) {
  struct ir_value *position = position_in_box(lowering, dimension);
  if (is_side_by_side(lowering, dimension) && lowering->variant->varies[dimension])
    position =
        modulo(lowering->function, position, small_input(lowering, IR_INPUT_LOCAL_SIZE, dimension));
  return widen(lowering, position);
}

static struct ir_value *group_in_task(struct lowering *lowering, unsigned dimension) {
  struct ir_function *function = lowering->function;
  const unsigned packed = lowering->variant->packed_dimension;
  if (dimension > packed || !lowering->variant->packing)
    return ir_constant(function, IR_32, 0);
  if (lowering->variant->packing == PACKING_SIDE_BY_SIDE && !lowering->variant->varies[dimension])
    return ir_constant(function, IR_32, 0);
  if (lowering->variant->packing == PACKING_SIDE_BY_SIDE)
    return ir_binary(function, IR_UDIV, position_in_box(lowering, dimension),
                     small_input(lowering, IR_INPUT_LOCAL_SIZE, dimension));
  struct ir_value *group =
      ir_binary(function, IR_UDIV, lane_number(lowering), group_size(lowering));
  for (unsigned before = 0; before < dimension; before++)
    group =
        ir_binary(function, IR_UDIV, group, small_input(lowering, IR_INPUT_GROUP_COUNT, before));
  return dimension == packed
             ? group
             : modulo(function, group, small_input(lowering, IR_INPUT_GROUP_COUNT, dimension));
}

static struct ir_value *group_id(struct lowering *lowering, unsigned dimension) {
  return ir_binary(lowering->function, IR_ADD, input(lowering, IR_INPUT_GROUP_ID, dimension),
                   widen(lowering, group_in_task(lowering, dimension)));
}

static struct ir_value *global_id(struct lowering *lowering, unsigned dimension) {
  struct ir_function *function = lowering->function;
  struct ir_value *position = position_in_box(lowering, dimension);
  if (lowering->variant->packing == PACKING_IN_TURN)
    position = ir_binary(function, IR_ADD, position,
                         ir_binary(function, IR_MUL, group_in_task(lowering, dimension),
                                   box_size(lowering, dimension)));
  return ir_binary(function, IR_ADD, input(lowering, IR_INPUT_FIRST_ITEM, dimension),
                   widen(lowering, position));
}

static struct ir_value *id_from_offset(struct lowering *lowering, unsigned dimension) {
  return ir_binary(lowering->function, IR_SUB, global_id(lowering, dimension),
                   input(lowering, IR_INPUT_GLOBAL_OFFSET, dimension));
}

static struct ir_value *linear(struct lowering *lowering,
                               struct ir_value *(*id)(struct lowering *, unsigned),
                               enum ir_input sizes) {
  struct ir_function *function = lowering->function;
  struct ir_value *result = id(lowering, 2);
  for (unsigned dimension = 2; dimension-- > 0;)
    result = ir_binary(function, IR_ADD,
                       ir_binary(function, IR_MUL, result, input(lowering, sizes, dimension)),
                       id(lowering, dimension));
  return result;
}

// One word of the mask of the sub-group's lanes that are below `bound`.
static struct ir_value *lanes_below(struct ir_function *function, struct ir_value *bound,
                                    unsigned word) {
  struct ir_value *skipped = ir_with(function, IR_UMIN, bound, 32ULL * word);
  struct ir_value *count =
      ir_with(function, IR_UMIN, ir_binary(function, IR_SUB, bound, skipped), 32);
  return ir_with(function, IR_SUB,
                 ir_binary(function, IR_SHL, ir_constant(function, IR_64, 1), count), 1);
}

static struct ir_value *sub_group_value(struct lowering *lowering, SpvBuiltIn built_in,
                                        unsigned word) {
  struct ir_function *function = lowering->function;
  struct ir_value *size = input(lowering, IR_INPUT_SUB_GROUP_SIZE, 0);
  struct ir_value *item = linear(lowering, local_id, IR_INPUT_LOCAL_SIZE);
  struct ir_value *lane = modulo(function, item, size);
  struct ir_value *items =
      volume(lowering, built_in == SpvBuiltInNumEnqueuedSubgroups ? IR_INPUT_ENQUEUED_LOCAL_SIZE
                                                                  : IR_INPUT_LOCAL_SIZE);
  struct ir_value *own_size =
      ir_binary(function, IR_UMIN, size,
                ir_binary(function, IR_SUB, items, ir_binary(function, IR_SUB, item, lane)));
  struct ir_value *below = lanes_below(function, lane, word);
  struct ir_value *up_to = lanes_below(function, ir_with(function, IR_ADD, lane, 1), word);
  struct ir_value *all = lanes_below(function, own_size, word);
  switch (built_in) {
  case SpvBuiltInSubgroupMaxSize: return size;
  case SpvBuiltInSubgroupSize: return own_size;
  case SpvBuiltInSubgroupId: return ir_binary(function, IR_UDIV, item, size);
  case SpvBuiltInSubgroupLocalInvocationId: return lane;
  case SpvBuiltInNumSubgroups:
  case SpvBuiltInNumEnqueuedSubgroups:
    return ir_binary(function, IR_UDIV,
                     ir_binary(function, IR_ADD, items, ir_with(function, IR_SUB, size, 1)), size);
  case SpvBuiltInSubgroupEqMask: return ir_binary(function, IR_XOR, up_to, below);
  case SpvBuiltInSubgroupLtMask: return below;
  case SpvBuiltInSubgroupLeMask: return up_to;
  case SpvBuiltInSubgroupGtMask: return ir_binary(function, IR_XOR, all, up_to);
  case SpvBuiltInSubgroupGeMask: return ir_binary(function, IR_XOR, all, below);
  default: return NULL;
  }
}

struct ir_value *lower_built_in(struct lowering *lowering, SpvBuiltIn built_in,
                                unsigned component) {
  if (component >= 3)
    return sub_group_value(lowering, built_in, component);
  switch (built_in) {
  case SpvBuiltInGlobalInvocationId: return global_id(lowering, component);
  case SpvBuiltInLocalInvocationId: return local_id(lowering, component);
  case SpvBuiltInWorkgroupId: return group_id(lowering, component);
  case SpvBuiltInWorkgroupSize: return input(lowering, IR_INPUT_LOCAL_SIZE, component);
  case SpvBuiltInEnqueuedWorkgroupSize:
    return input(lowering, IR_INPUT_ENQUEUED_LOCAL_SIZE, component);
  case SpvBuiltInGlobalSize: return input(lowering, IR_INPUT_GLOBAL_SIZE, component);
  case SpvBuiltInGlobalOffset: return input(lowering, IR_INPUT_GLOBAL_OFFSET, component);
  case SpvBuiltInNumWorkgroups: return input(lowering, IR_INPUT_GROUP_COUNT, component);
  case SpvBuiltInWorkDim: return input(lowering, IR_INPUT_DIMENSIONS, 0);
  case SpvBuiltInGlobalLinearId: return linear(lowering, id_from_offset, IR_INPUT_GLOBAL_SIZE);
  case SpvBuiltInLocalInvocationIndex: return linear(lowering, local_id, IR_INPUT_LOCAL_SIZE);
  default: return sub_group_value(lowering, built_in, component);
  }
}
