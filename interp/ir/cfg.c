#include "interp/ir/cfg.h"

#include "base/dominators.h"

enum { LOOP_DEPTH_LIMIT = 256 };

static uint32_t *remembered_index(const struct ir_block *block, struct ir_block *predecessor) {
  return &predecessor->edge_indexes[predecessor->successors[0] != block];
}

// A search renews what all the predecessors remember, so thousands of them cost one.
size_t cfg_predecessor_index(const struct ir_block *block, const struct ir_block *predecessor) {
  size_t found = predecessor->edge_indexes[predecessor->successors[0] != block];
  if (found < block->predecessors.count && block->predecessors.items[found] == predecessor)
    return found;
  for (size_t index = block->predecessors.count; index-- > 0;) {
    *remembered_index(block, block->predecessors.items[index]) = (uint32_t)index;
    found = block->predecessors.items[index] == predecessor ? index : found;
  }
  return found;
}

static void set_predecessor(struct ir_block *block, size_t index, struct ir_block *predecessor) {
  block->predecessors.items[index] = predecessor;
  *remembered_index(block, predecessor) = (uint32_t)index;
}

void cfg_remove_predecessor(struct ir_block *block, size_t index) {
  const size_t last = --block->predecessors.count;
  set_predecessor(block, index, block->predecessors.items[last]);
  for (struct ir_value *phi = block->first; phi && phi->op == IR_PHI; phi = phi->next)
    phi->operands[index] = phi->operands[--phi->operand_count];
}

void cfg_keep_successor(struct ir_block *block, size_t index) {
  struct ir_block *dropped = block->successors[1 - index];
  cfg_remove_predecessor(dropped, cfg_predecessor_index(dropped, block));
  block->successors[0] = block->successors[index];
  block->edge_indexes[0] = block->edge_indexes[index];
  block->successor_count = 1;
  block->last->op = IR_JUMP;
  block->last->operand_count = 0;
}

struct ir_block *cfg_split_edge(struct ir_function *function, struct ir_block *block,
                                size_t index) {
  struct ir_block *target = block->successors[index], *edge = ir_block(function);
  function->place = block->last->place;
  ir_insert_at_end(function, edge);
  ir_add(function, IR_JUMP, IR_VOID, NULL, 0);
  edge->successors[edge->successor_count++] = target;
  VECTOR_PUSH(function->values, &edge->predecessors, block);
  set_predecessor(target, cfg_predecessor_index(target, block), edge);
  return block->successors[index] = edge;
}

bool cfg_absorb_successor(struct ir_function *function, struct ir_block *block) {
  struct ir_block *next = block->successors[0];
  if (block->successor_count != 1 || next == block || next->predecessors.count != 1)
    return false;
  ir_remove(block->last);
  ir_insert_at_end(function, block);
  IR_FOR_EACH_VALUE (value, next) {
    if (value->op == IR_PHI)
      ir_replace(value, ir_operand(value, 0));
    else
      ir_move(function, value);
  }
  block->successor_count = next->successor_count;
  block->is_merged_latch |= next->is_merged_latch;
  for (size_t index = 0; index < next->successor_count; index++) {
    struct ir_block *after = block->successors[index] = next->successors[index];
    set_predecessor(after, cfg_predecessor_index(after, next), block);
  }
  next->successor_count = 0;
  next->predecessors.count = 0;
  return true;
}

void cfg_find_dominators(struct ir_function *function) {
  const uint32_t count = (uint32_t)function->blocks.count;
  struct ir_block **unsorted = IR_BLOCK_TABLE(function, struct ir_block *);
  edge_list edges = {0};
  VECTOR_RESERVE(function->scratch, &edges, 2 * (size_t)count);
  IR_FOR_EACH_BLOCK (block, function) {
    unsorted[block->order] = block;
    for (size_t index = 0; index < block->successor_count; index++)
      edges.items[edges.count++] = (struct edge){block->order, block->successors[index]->order};
  }
  const struct dominance *nodes = dominators_find(function->scratch, count, &edges);

  function->blocks.count = 0;
  for (uint32_t node = 0; node < count; node++) {
    struct ir_block *block = unsorted[node];
    block->order = nodes[node].position;
    if (block->order == NODE_UNREACHED)
      continue;
    block->dominator = node ? unsorted[nodes[node].dominator] : NULL;
    block->enter = nodes[node].enter;
    block->leave = nodes[node].leave;
    function->blocks.items[block->order] = block;
    function->blocks.count++;
  }
  IR_FOR_EACH_BLOCK (block, function)
    for (size_t index = block->predecessors.count; index-- > 0;)
      if (block->predecessors.items[index]->order == NODE_UNREACHED)
        cfg_remove_predecessor(block, index);
}

static struct ir_loop *outermost(struct ir_loop *loop) {
  while (loop->parent)
    loop = loop->parent;
  return loop;
}

// Inner loops are found first, so a walk back from the latches steps over each in one move.
static void find_loop(struct ir_function *function, struct ir_block *header) {
  ir_block_list work = {0};
  VECTOR_FOR_EACH (from, &header->predecessors)
    if (cfg_dominates(header, *from))
      VECTOR_PUSH(function->scratch, &work, *from);
  if (!work.count)
    return;
  struct ir_loop *loop = header->loop = ARENA_NEW(function->values, struct ir_loop);
  loop->header = header;
  while (work.count) {
    struct ir_block *block = work.items[--work.count];
    if (block->loop) {
      struct ir_loop *inner = outermost(block->loop);
      if (inner == loop)
        continue;
      inner->parent = loop;
      block = inner->header;
      if (loop->depth <= inner->depth) // until lay_out, the depth of what is inside it
        loop->depth = inner->depth + 1;
      if (loop->depth == LOOP_DEPTH_LIMIT)
        arena_fail(function->arena, "its loops nest more than %d deep", LOOP_DEPTH_LIMIT);
    } else {
      block->loop = loop;
    }
    VECTOR_FOR_EACH (from, &block->predecessors)
      VECTOR_PUSH(function->scratch, &work, *from);
  }
}

// The members of each loop, as lists by reverse postorder. A header stands for its whole loop.
struct block_layout {
  struct ir_function *function;
  struct ir_block **first_inside, **next_beside;
};

static void lay_out_block(struct ir_function *function, struct ir_block *block) {
  function->blocks.items[function->blocks.count++] = block;
  for (size_t index = 0; index < block->successor_count; index++)
    if (block->successors[index]->stays_in_loop) {
      block->successors[index]->loop = block->loop;
      function->blocks.items[function->blocks.count++] = block->successors[index];
    }
}

static void lay_out(const struct block_layout *layout, struct ir_block *block) {
  struct ir_function *function = layout->function;
  for (; block; block = layout->next_beside[block->order]) {
    lay_out_block(function, block);
    if (!cfg_is_header(block))
      continue;
    struct ir_loop *loop = block->loop;
    loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
    loop->index = (uint32_t)function->loops.count;
    VECTOR_PUSH(function->values, &function->loops, loop);
    lay_out(layout, layout->first_inside[block->order]);
    loop->last = function->blocks.items[function->blocks.count - 1];
  }
}

void cfg_analyze(struct ir_function *function) {
  cfg_find_dominators(function);
  IR_FOR_EACH_BLOCK (block, function)
    block->loop = NULL;
  for (size_t order = function->blocks.count; order-- > 0;)
    find_loop(function, function->blocks.items[order]);

  const struct block_layout layout = {function, IR_BLOCK_TABLE(function, struct ir_block *),
                                      IR_BLOCK_TABLE(function, struct ir_block *)};
  struct ir_block *first = NULL;
  for (size_t order = function->blocks.count; order-- > 0;) {
    struct ir_block *block = function->blocks.items[order];
    if (block->stays_in_loop)
      continue;
    const struct ir_loop *around = cfg_is_header(block) ? block->loop->parent : block->loop;
    struct ir_block **list = around ? &layout.first_inside[around->header->order] : &first;
    layout.next_beside[order] = *list;
    *list = block;
  }
  function->blocks.count = function->loops.count = 0;
  lay_out(&layout, first);
  for (uint32_t order = 0; order < function->blocks.count; order++)
    function->blocks.items[order]->order = order;
}
