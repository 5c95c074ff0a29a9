// The rules are in sections 2.4 and 2.16.1 of the specification, and under OpPhi.
#include "spirv/validate/long_functions.h"

#include "base/dominators.h"
#include "base/map.h"
#include "spirv/validate/view.h"

#define OUTSIDE_BLOCKS UINT32_MAX

struct function_flow {
  struct arena *arena;
  const struct spirv_module *module;
  const struct spirv_function *function;
  bool repairs;
  struct map block_numbers; // for each id that a block defines: its index, plus one
  uint32_t block;           // the one being read
  edge_list edges;
  struct map last_phi_on_edge; // holds every edge; an offset, or 1 before the first
  uint32_t *predecessor_counts;
  const struct dominance *nodes;
};

#define REFUSE(flow, instruction, ...)                                                             \
  spirv_fail((flow)->arena, (flow)->module, instruction, "invalid SPIR-V: " __VA_ARGS__)

static uint64_t edge_key(uint32_t from, uint32_t to) {
  return (uint64_t)from << 32 | to;
}

static uint32_t block_of(const struct function_flow *flow, spirv_id id) {
  return (uint32_t)map_get(&flow->block_numbers, id) - 1;
}

static void add_edge(void *context, struct spirv_instruction branch, struct spirv_operand operand) {
  struct function_flow *flow = context;
  if (!spirv_is_label_operand(flow->module, branch, operand))
    return;
  const uint32_t target = block_of(flow, branch.operands[operand.index]);
  if (!target)
    REFUSE(flow, branch, "it leads to the function's first block");
  uint64_t *known = map_slot(flow->arena, &flow->last_phi_on_edge, edge_key(flow->block, target));
  if (*known)
    return;
  *known = 1;
  flow->predecessor_counts[target]++;
  VECTOR_PUSH(flow->arena, &flow->edges, (struct edge){flow->block, target});
}

static void read_graph(struct function_flow *flow) {
  const struct spirv_block *blocks = flow->function->blocks;
  const uint32_t count = flow->function->block_count;
  for (uint32_t block = 0; block < count; block++) {
    *map_slot(flow->arena, &flow->block_numbers, blocks[block].label) = block + 1;
    SPIRV_FOR_EACH (instruction, flow->module, blocks[block].body)
      *map_slot(flow->arena, &flow->block_numbers, instruction.result) = block + 1;
  }
  flow->predecessor_counts = ARENA_ARRAY(flow->arena, uint32_t, count);
  for (flow->block = 0; flow->block < count; flow->block++)
    spirv_visit_operands(flow->module, spirv_at(flow->module, blocks[flow->block].terminator),
                         add_edge, flow);
  flow->nodes = dominators_find(flow->arena, count, &flow->edges);
}

static void check_available(const struct function_flow *flow, struct spirv_instruction user,
                            spirv_id id, uint32_t block) {
  if (block_of(flow, id) == OUTSIDE_BLOCKS || flow->nodes[block].position == NODE_UNREACHED)
    return;
  const struct dominance definition = flow->nodes[block_of(flow, id)];
  if (definition.position == NODE_UNREACHED || !dominance_holds(definition, flow->nodes[block]))
    REFUSE(flow, user, "the definition of %%%u does not dominate this use", id);
}

static void check_operand(void *context, struct spirv_instruction user,
                          struct spirv_operand operand) {
  const struct function_flow *flow = context;
  if (spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID &&
      !spirv_is_label_operand(flow->module, user, operand))
    check_available(flow, user, user.operands[operand.index], flow->block);
}

static bool repeats_pair(struct spirv_instruction phi, uint32_t pair) {
  uint32_t earlier = 0;
  while (phi.operands[earlier + 1] != phi.operands[pair + 1])
    earlier += 2;
  return phi.operands[earlier] == phi.operands[pair];
}

static void check_phi(struct function_flow *flow, struct spirv_instruction phi) {
  uint32_t predecessors = 0;
  for (uint32_t index = 0; index < phi.operand_count; index += 2) {
    const spirv_id value = phi.operands[index], parent = phi.operands[index + 1];
    const uint32_t from = block_of(flow, parent);
    uint64_t *last = map_slot(flow->arena, &flow->last_phi_on_edge, edge_key(from, flow->block));
    if (*last == phi.offset && flow->repairs && repeats_pair(phi, index))
      continue;
    if (!*last || *last == phi.offset)
      REFUSE(flow, phi, "%%%u is not a predecessor, or is named twice", parent);
    *last = phi.offset;
    predecessors++;
    if (spirv_type_of(flow->module, value) != phi.type || spirv_function(flow->module, value))
      REFUSE(flow, phi, "%%%u is not a value of its type", value);
    check_available(flow, phi, value, from);
  }
  if (predecessors != flow->predecessor_counts[flow->block])
    REFUSE(flow, phi, "it needs one value for each of the block's %u predecessors",
           flow->predecessor_counts[flow->block]);
}

static void check_block(struct function_flow *flow) {
  const struct spirv_block *block = &flow->function->blocks[flow->block];
  const struct dominance node = flow->nodes[flow->block];
  if (!flow->repairs && node.position != NODE_UNREACHED && node.dominator > flow->block)
    REFUSE(flow, spirv_definition(flow->module, block->label),
           "this block comes before one that dominates it");
  bool allows_phis = flow->block > 0;
  SPIRV_FOR_EACH (instruction, flow->module, block->body) {
    if (instruction.opcode == SpvOpLine || instruction.opcode == SpvOpNoLine ||
        (spirv_is_hidden_from_validator(flow->module, instruction) &&
         !spirv_has_stand_in(flow->module, instruction)))
      continue;
    if (instruction.opcode != SpvOpPhi) {
      allows_phis = false;
      spirv_visit_operands(flow->module, instruction, check_operand, flow);
    } else if (allows_phis) {
      check_phi(flow, instruction);
    } else {
      REFUSE(flow, instruction, "it is not at the start of a block after the first");
    }
  }
}

static bool is_shown_whole(const struct spirv_module *module,
                           const struct spirv_function *function) {
  SPIRV_FOR_EACH (instruction, module, function->range)
    if (spirv_has_stand_in(module, instruction))
      return false;
  return !spirv_is_long_function(function);
}

void spirv_check_flow(struct arena *arena, const struct spirv_module *module, bool repairs) {
  for (size_t index = 0; index < module->function_count; index++) {
    const struct spirv_function *function = &module->functions[index];
    if (!function->block_count || (!repairs && is_shown_whole(module, function)))
      continue;
    struct function_flow flow = {arena, module, function, repairs};
    read_graph(&flow);
    for (flow.block = 0; flow.block < function->block_count; flow.block++)
      check_block(&flow);
  }
}

const uint32_t *spirv_block_order(struct arena *arena, const struct spirv_module *module,
                                  const struct spirv_function *function) {
  struct function_flow flow = {arena, module, function};
  read_graph(&flow);
  uint32_t *order = ARENA_ARRAY(arena, uint32_t, function->block_count);
  uint32_t next_unreached = 0;
  for (uint32_t block = 0; block < function->block_count; block++)
    next_unreached += flow.nodes[block].position != NODE_UNREACHED;
  for (uint32_t block = 0; block < function->block_count; block++) {
    const uint32_t position = flow.nodes[block].position;
    order[position == NODE_UNREACHED ? next_unreached++ : position] = block;
  }
  return order;
}
