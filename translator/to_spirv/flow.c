#include "translator/to_spirv/flow.h"

// Node 0 stands for the caller: it leads to the entry, or backwards to each block that leaves.
static struct flow find(struct arena *arena, LLVMValueRef function, bool backwards) {
  struct flow flow = {0};
  uint32_t count = 1;
  IR_BLOCKS (block, function)
    *map_slot(arena, &flow.numbers, (uintptr_t)block) = count++;
  edge_list edges = {0};
  IR_BLOCKS (block, function) {
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    const unsigned successors = LLVMGetNumSuccessors(terminator);
    const uint32_t from = map_get(&flow.numbers, (uintptr_t)block);
    if (backwards ? successors == 0 : from == 1)
      VECTOR_PUSH(arena, &edges, (struct edge){0, from});
    for (unsigned i = 0; i < successors; i++) {
      const uint32_t to = map_get(&flow.numbers, (uintptr_t)LLVMGetSuccessor(terminator, i));
      VECTOR_PUSH(arena, &edges, backwards ? (struct edge){to, from} : (struct edge){from, to});
    }
  }
  flow.nodes = dominators_find(arena, count, &edges);
  return flow;
}

struct flow flow_dominators(struct arena *arena, LLVMValueRef function) {
  return find(arena, function, false);
}

struct flow flow_post_dominators(struct arena *arena, LLVMValueRef function) {
  return find(arena, function, true);
}

bool flow_dominates(const struct flow *flow, LLVMBasicBlockRef above, LLVMBasicBlockRef below) {
  const struct dominance upper = flow->nodes[map_get(&flow->numbers, (uintptr_t)above)];
  const struct dominance lower = flow->nodes[map_get(&flow->numbers, (uintptr_t)below)];
  return above == below || (upper.position != NODE_UNREACHED && lower.position != NODE_UNREACHED &&
                            dominance_holds(upper, lower));
}
