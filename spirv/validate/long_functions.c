// The rules are in sections 2.4 and 2.16.1 of the specification, and under OpPhi.
#include "spirv/validate/long_functions.h"

#include "base/dominators.h"
#include "base/map.h"
#include "spirv/validate/view.h"

enum { OUTSIDE_BLOCKS = 0 };

struct flow {
  struct arena *arena;
  const struct spirv_module *module;
  uint32_t *homes; // by id: the index of its block, plus one
  const struct spirv_function *function;
  uint32_t block; // the one being read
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

static void add_edge(void *context, struct spirv_instruction branch, struct spirv_operand operand) {
  struct flow *flow = context;
  if (!spirv_is_label_operand(flow->module, branch, operand))
    return;
  const uint32_t target = flow->homes[branch.operands[operand.index]] - 1;
  if (!target)
    REFUSE(flow, branch, "it leads to the function's first block");
  uint64_t *known = map_slot(flow->arena, &flow->last_phi_on_edge, edge_key(flow->block, target));
  if (*known)
    return;
  *known = 1;
  flow->predecessor_counts[target]++;
  VECTOR_PUSH(flow->arena, &flow->edges, (struct edge){flow->block, target});
}

static void read_graph(struct flow *flow) {
  const struct spirv_block *blocks = flow->function->blocks;
  const uint32_t count = flow->function->block_count;
  for (uint32_t block = 0; block < count; block++) {
    flow->homes[blocks[block].label] = block + 1;
    SPIRV_FOR_EACH (instruction, flow->module, blocks[block].body)
      flow->homes[instruction.result] = block + 1;
  }
  flow->predecessor_counts = ARENA_ARRAY(flow->arena, uint32_t, count);
  for (flow->block = 0; flow->block < count; flow->block++)
    spirv_visit_operands(flow->module, spirv_at(flow->module, blocks[flow->block].terminator),
                         add_edge, flow);
  flow->nodes = dominators_find(flow->arena, count, &flow->edges);
}

static void check_available(const struct flow *flow, struct spirv_instruction user, spirv_id id,
                            uint32_t block) {
  if (flow->homes[id] == OUTSIDE_BLOCKS || flow->nodes[block].position == NODE_UNREACHED)
    return;
  const struct dominance home = flow->nodes[flow->homes[id] - 1];
  if (home.position == NODE_UNREACHED || !dominance_holds(home, flow->nodes[block]))
    REFUSE(flow, user, "the definition of %%%u does not dominate this use", id);
}

static void check_operand(void *context, struct spirv_instruction user,
                          struct spirv_operand operand) {
  const struct flow *flow = context;
  if (spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID &&
      !spirv_is_label_operand(flow->module, user, operand))
    check_available(flow, user, user.operands[operand.index], flow->block);
}

static void check_phi(struct flow *flow, struct spirv_instruction phi) {
  if (phi.operand_count != 2 * flow->predecessor_counts[flow->block])
    REFUSE(flow, phi, "it needs one value for each of the block's %u predecessors",
           flow->predecessor_counts[flow->block]);
  for (uint32_t index = 0; index < phi.operand_count; index += 2) {
    const spirv_id value = phi.operands[index], parent = phi.operands[index + 1];
    const uint32_t from = flow->homes[parent] - 1;
    uint64_t *last = map_slot(flow->arena, &flow->last_phi_on_edge, edge_key(from, flow->block));
    if (!*last || *last == phi.offset)
      REFUSE(flow, phi, "%%%u is not a predecessor, or is named twice", parent);
    *last = phi.offset;
    if (spirv_type_of(flow->module, value) != phi.type || spirv_function(flow->module, value))
      REFUSE(flow, phi, "%%%u is not a value of its type", value);
    check_available(flow, phi, value, from);
  }
}

static void check_block(struct flow *flow) {
  const struct spirv_block *block = &flow->function->blocks[flow->block];
  const struct dominance node = flow->nodes[flow->block];
  if (node.position != NODE_UNREACHED && node.dominator > flow->block)
    REFUSE(flow, spirv_definition(flow->module, block->label),
           "this block comes before one that dominates it");
  bool allows_phis = flow->block > 0;
  SPIRV_FOR_EACH (instruction, flow->module, block->body) {
    if (instruction.opcode == SpvOpLine || instruction.opcode == SpvOpNoLine ||
        spirv_is_hidden_from_validator(flow->module, instruction))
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

void spirv_check_long_functions(struct arena *arena, const struct spirv_module *module) {
  uint32_t *homes = NULL;
  for (size_t index = 0; index < module->function_count; index++) {
    if (!spirv_is_long_function(&module->functions[index]))
      continue;
    homes = homes ? homes : ARENA_ARRAY(arena, uint32_t, module->bound);
    struct flow flow = {arena, module, homes, &module->functions[index]};
    read_graph(&flow);
    for (flow.block = 0; flow.block < flow.function->block_count; flow.block++)
      check_block(&flow);
  }
}
