// Bourdoncle's weak topological order: a strongly connected part is its head, then the same order
// of the rest of it. So every cycle passes through a head, in irreducible control flow too.
#include "oracle/native/compile/compile.h"

#define PLACED UINT64_MAX

struct order_walk {
  struct arena *arena;
  struct map numbers; // in order of discovery; 0 if not yet seen
  uint64_t count;
  VECTOR(LLVMBasicBlockRef) stack;
  struct block_order reversed;
};

static uint64_t *number_of(struct order_walk *walk, LLVMBasicBlockRef block) {
  return map_slot(walk->arena, &walk->numbers, (uintptr_t)block);
}

static uint64_t visit(struct order_walk *walk, LLVMBasicBlockRef block);

// The lowest number that the block's successors lead back to.
static uint64_t visit_successors(struct order_walk *walk, LLVMBasicBlockRef block) {
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  uint64_t lowest = PLACED;
  for (unsigned i = LLVMGetNumSuccessors(terminator); i-- > 0;) {
    LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
    const uint64_t number = *number_of(walk, successor);
    const uint64_t reached = number ? number : visit(walk, successor);
    lowest = reached < lowest ? reached : lowest;
  }
  return lowest;
}

static uint64_t visit(struct order_walk *walk, LLVMBasicBlockRef block) {
  const uint64_t number = *number_of(walk, block) = ++walk->count;
  VECTOR_PUSH(walk->arena, &walk->stack, block);
  const uint64_t lowest = visit_successors(walk, block);
  if (lowest < number)
    return lowest;

  *number_of(walk, block) = PLACED;
  for (LLVMBasicBlockRef member; (member = walk->stack.items[--walk->stack.count]) != block;)
    *number_of(walk, member) = 0;
  if (lowest == number) {
    VECTOR_PUSH(walk->arena, &walk->reversed.steps, (struct ordered_block){block, true});
    visit_successors(walk, block);
  }
  VECTOR_PUSH(walk->arena, &walk->reversed.steps, (struct ordered_block){block, false});
  return PLACED;
}

struct block_order order_blocks(struct arena *arena, LLVMValueRef function) {
  struct order_walk walk = {arena};
  visit(&walk, LLVMGetEntryBasicBlock(function));
  struct block_order order = {0};
  for (size_t i = walk.reversed.steps.count; i-- > 0;)
    VECTOR_PUSH(arena, &order.steps, walk.reversed.steps.items[i]);
  return order;
}
