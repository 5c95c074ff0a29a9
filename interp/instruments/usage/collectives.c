// Arguments of collectives that must be the same in all work-items, or lie in a range.
#include "interp/instruments/usage/usage.h"

#include "interp/builtins/collectives.h"

// Operands of the instructions.
enum { SCOPE, BALLOT = 1, OPERATION = 1, SOURCE = 2, DELTA = 2, CLUSTER_SIZE = 3, COPY_STRIDE = 4 };

static void require_uniform(const struct expansion *expansion, size_t index, bool active_only,
                            const char *name) {
  struct ir_function *function = expansion->function;
  const struct party party = {lower_execution_scope(expansion->lowering, SCOPE), active_only};
  const struct scalars operand = operand_scalars(expansion, index);
  struct ir_value *varies = ir_constant(function, IR_32, 0);
  for (uint32_t i = 0; i < operand.count; i++) {
    struct ir_value *own = operand.items[i];
    if (own->op == IR_CONSTANT)
      continue;
    struct ir_value *least = collective_fold(expansion, party, (struct fold){IR_UMIN}, own);
    varies = BINARY(OR, varies, BINARY(NE, own, least));
  }
  usage_forbid(function, varies,
               arena_format(function->arena, "%s is not the same in all work-items of the %s", name,
                            party.scope == SCOPE_SUB_GROUP ? "sub-group" : "work-group"),
               NULL, NULL);
}

static struct ir_value *group_extent(const struct expansion *expansion, bool is_sub_group,
                                     uint32_t dimensions, uint32_t dimension) {
  struct lowering *lowering = expansion->lowering;
  if (is_sub_group)
    return lower_built_in(lowering, SpvBuiltInSubgroupSize, 0);
  // An id with fewer components than the work-group runs on through its other dimensions.
  struct ir_value *extent = lower_built_in(lowering, SpvBuiltInWorkgroupSize, dimension);
  for (uint32_t later = dimensions; dimension + 1 == dimensions && later < 3; later++)
    extent = BINARY(MUL, extent, lower_built_in(lowering, SpvBuiltInWorkgroupSize, later));
  return extent;
}

static void check_broadcast(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  struct ir_function *function = expansion->function;
  const bool is_sub_group = lower_execution_scope(lowering, SCOPE) == SCOPE_SUB_GROUP;
  const struct scalars id = operand_scalars(expansion, SOURCE);
  require_uniform(expansion, SOURCE, false, "the id of this broadcast");
  struct ir_value *is_absent = ir_constant(function, IR_32, 0);
  for (uint32_t i = 0; i < id.count; i++) {
    struct ir_value *wide = ir_resize(function, id.items[i], ir_bits(id.items[i]->type), 64, false);
    struct ir_value *is_outside =
        BINARY(ULE, group_extent(expansion, is_sub_group, id.count, i), wide);
    usage_forbid(function, is_outside, "broadcast from local id ", wide,
                 is_sub_group ? ", which is outside the sub-group"
                              : ", which is outside the work-group");
    is_absent = BINARY(OR, is_absent, is_outside);
  }
  // The result then counts as initialised, so that one fault is one finding.
  const struct scalars given = lower_value(lowering, lowering->instruction.result);
  const struct scalars result = lower_scalars(lowering, given.count);
  for (uint32_t i = 0; i < given.count; i++)
    result.items[i] = TERNARY(SELECT, is_absent, INTEGER_LIKE(given.items[i], 0), given.items[i]);
  lower_define(lowering, result);
}

static void check_cluster_size(const struct expansion *expansion) {
  struct ir_value *size = lower_integer(expansion->lowering, CLUSTER_SIZE, 32, false);
  struct ir_value *below = WITH(SUB, size, 1);
  struct ir_value *is_wrong =
      BINARY(OR, WITH(NE, BINARY(AND, size, below), 0),
             BINARY(ULE, expansion_built_in(expansion, SpvBuiltInSubgroupMaxSize), below));
  usage_forbid(expansion->function, is_wrong, "the cluster size ", size,
               " is not a power of two that fits in the largest sub-group");
}

void usage_check_collective(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  const struct expansion expansion = {lowering, lowering->function};
  switch (instruction.opcode) {
  case SpvOpGroupBroadcast: check_broadcast(&expansion); break;
  case SpvOpGroupNonUniformBroadcast:
    require_uniform(&expansion, SOURCE, true, "the id of this broadcast");
    break;
  case SpvOpGroupNonUniformInverseBallot:
    require_uniform(&expansion, BALLOT, true, "the value of this inverse ballot");
    break;
  case SpvOpGroupNonUniformRotateKHR:
    require_uniform(&expansion, DELTA, true, "the delta of this rotation");
    if (instruction.operand_count > CLUSTER_SIZE)
      check_cluster_size(&expansion);
    break;
  case SpvOpGroupAsyncCopy:
    usage_forbid(lowering->function,
                 ir_with(lowering->function, IR_EQ, lower_scalar(lowering, COPY_STRIDE), 0),
                 "the stride of this async copy is 0", NULL, NULL);
    break;
  default:
    if (instruction.opcode >= SpvOpGroupNonUniformIAdd &&
        instruction.opcode <= SpvOpGroupNonUniformLogicalXor &&
        instruction.operands[OPERATION] == SpvGroupOperationClusteredReduce)
      check_cluster_size(&expansion);
  }
}
