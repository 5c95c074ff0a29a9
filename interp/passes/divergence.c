// Which values differ between the lanes that compute them together.
//
// A value varies if an operand does, if it is a phi where split lanes meet, or if it is used after
// a loop that lanes leave in different iterations. Where lanes meet is found by sending a label
// down each side of a divergent branch: two labels meet at a join.
#include "interp/passes/passes.h"

// Thousands of early returns or breaks would make the work quadratic. Past this many steps for each
// value, every branch counts as divergent, which is always right and only slower to run.
enum { STEPS_PER_VALUE = 64 };

struct analysis {
  struct ir_function *function;
  const struct ir_block **labels; // by order; NULL between walks
  size_t waiting;                 // labelled blocks that the walk has yet to reach
  int64_t steps_left;
  bool changed;
};

static void set(struct analysis *analysis, bool *flag) {
  analysis->changed |= !*flag;
  *flag = true;
}

static void send_label(struct analysis *analysis, struct ir_block *target,
                       const struct ir_block *label) {
  const struct ir_block **held = &analysis->labels[target->order];
  if (!*held) {
    *held = label;
    analysis->waiting++;
  } else if (*held != label) {
    *held = target;
    set(analysis, &target->is_join);
  }
}

// Some lanes go round again while others have left, so they may yet leave by any exit.
static void diverge_loop(struct analysis *analysis, struct ir_loop *loop) {
  set(analysis, &loop->is_divergent);
  for (size_t order = loop->header->order; order <= loop->last->order; order++) {
    const struct ir_block *edge = analysis->function->blocks.items[order];
    analysis->steps_left--;
    if (!loop_is_exit(loop, edge))
      continue;
    set(analysis, &edge->successors[0]->is_join);
    send_label(analysis, edge->successors[0], edge);
  }
}

static void follow_branch(struct analysis *analysis, const struct ir_block *branch) {
  for (size_t index = 0; index < 2; index++)
    send_label(analysis, branch->successors[index], branch->successors[index]);
  for (size_t order = branch->order + 1; analysis->waiting; order++) {
    const struct ir_block *block = analysis->function->blocks.items[order];
    const struct ir_block *label = analysis->labels[order];
    analysis->steps_left--;
    if (!label)
      continue;
    analysis->labels[order] = NULL;
    if (!--analysis->waiting)
      break;
    for (size_t index = 0; index < block->successor_count; index++) {
      struct ir_block *next = block->successors[index];
      if (next->order > order)
        send_label(analysis, next, label);
      else if (loop_contains(next->loop, branch))
        diverge_loop(analysis, next->loop);
    }
  }
}

static bool varies_at(const struct ir_value *value, const struct ir_block *user) {
  if (value->is_varying)
    return true;
  for (const struct ir_loop *loop = value->block ? value->block->loop : NULL;
       loop && !loop_contains(loop, user); loop = loop->parent)
    if (loop->is_divergent)
      return true;
  return false;
}

// Whether lanes may find different bytes behind the same pointer.
static bool reads_own_memory(const struct ir_function *function, const struct ir_value *load) {
  struct ir_value *root = ir_operand(load, 0);
  while (root->op == IR_OFFSET)
    root = ir_operand(root, 0);
  enum memory_space space = root->op == IR_OBJECT ? root->variable->space : load->access->space;
  if (space == SPACE_GENERIC && root->op == IR_INPUT)
    space = SPACE_LOCAL; // at worst, since an argument is never private
  return space == SPACE_PRIVATE || space == SPACE_GENERIC ||
         (space == SPACE_LOCAL && function->locals_vary);
}

static bool varies(const struct ir_function *function, const struct ir_value *value) {
  switch (value->op) {
  case IR_LANE:
  case IR_ATOMIC:
  case IR_CALL:
  case IR_RESULT:
  case IR_KEEP: return true;
  case IR_MEET: // a task with such a collective is one work-group
    return !value->collective->has_one_result || value->collective->scope != SCOPE_WORK_GROUP;
  default: break;
  }
  if ((value->op == IR_PHI && value->block->is_join) ||
      (value->op == IR_LOAD && reads_own_memory(function, value)))
    return true;
  for (size_t index = 0; index < value->operand_count; index++)
    if (varies_at(ir_operand(value, index), value->block))
      return true;
  return false;
}

static void diverge_everywhere(struct ir_function *function) {
  VECTOR_FOR_EACH (loop, &function->loops)
    (*loop)->is_divergent = true;
  IR_FOR_EACH_BLOCK (block, function) {
    block->is_join |= block->predecessors.count > 1 && !cfg_is_header(block);
    if (block->stays_in_loop)
      block->successors[0]->is_join = true;
    IR_FOR_EACH_VALUE (value, block)
      value->is_varying |= value->op == IR_PHI || varies(function, value);
  }
}

static void sweep(struct analysis *analysis) {
  analysis->changed = false;
  IR_FOR_EACH_BLOCK (block, analysis->function)
    IR_FOR_EACH_VALUE (value, block) {
      if (--analysis->steps_left < 0)
        return;
      if (value->is_varying || !varies(analysis->function, value))
        continue;
      set(analysis, &value->is_varying);
      if (value->op == IR_BRANCH)
        follow_branch(analysis, block);
    }
}

void divergence_analyze(struct ir_function *function) {
  struct analysis analysis = {function, IR_BLOCK_TABLE(function, const struct ir_block *)};
  VECTOR_FOR_EACH (loop, &function->loops)
    (*loop)->is_divergent = false;
  IR_FOR_EACH_BLOCK (block, function) {
    block->is_join = false;
    IR_FOR_EACH_VALUE (value, block) {
      value->is_varying = false;
      analysis.steps_left += STEPS_PER_VALUE;
    }
  }
  do
    sweep(&analysis);
  while (analysis.changed && analysis.steps_left >= 0);
  if (analysis.steps_left < 0)
    diverge_everywhere(function);
}
