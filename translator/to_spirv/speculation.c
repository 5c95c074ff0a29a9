// Finds the instructions whose result may be thrown away.
//
// In LLVM a broken nsw, or a vector index past the end, only makes poison, so an optimiser may
// compute `a + b` ahead of the test that guards it. In SPIR-V both are undefined behaviour at once.
// The two agree where the result is needed on every path.
#include "translator/to_spirv/flow.h"
#include "translator/to_spirv/writer.h"

struct speculation_search {
  struct writer *writer;
  struct flow post_dominators;
  VECTOR(LLVMValueRef) pending;
};

// Whether the instruction needs its operands, whatever becomes of its own result.
static bool acts(LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMLoad:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return true;
  case LLVMCall: {
    LLVMValueRef callee = ir_called_function(instruction);
    if (!callee || !LLVMIsDeclaration(callee))
      return true;
    break;
  }
  default: break;
  }
  return !LLVMGetFirstUse(instruction); // which holds for stores and terminators too
}

static void need(struct speculation_search *search, LLVMValueRef instruction) {
  struct writer *writer = search->writer;
  if (!(*map_slot(writer->arena, &writer->needed, (uintptr_t)instruction))++)
    VECTOR_PUSH(writer->arena, &search->pending, instruction);
}

static void need_in(struct speculation_search *search, LLVMValueRef value,
                    LLVMBasicBlockRef block) {
  if (LLVMIsAInstruction(value) &&
      flow_dominates(&search->post_dominators, block, LLVMGetInstructionParent(value)))
    need(search, value);
}

static void need_operands(struct speculation_search *search, LLVMValueRef user) {
  const int count = LLVMIsASelectInst(user) ? 1 : LLVMGetNumOperands(user);
  for (int i = 0; i < count; i++) {
    LLVMBasicBlockRef from = LLVMIsAPHINode(user) ? LLVMGetIncomingBlock(user, i) : NULL;
    if (!from)
      need_in(search, LLVMGetOperand(user, i), LLVMGetInstructionParent(user));
    else if (LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(from)) == 1)
      need_in(search, LLVMGetOperand(user, i), from);
  }
}

static void search_function(struct writer *writer, LLVMValueRef function) {
  struct speculation_search search = {writer, flow_post_dominators(writer->arena, function)};
  writer->needed = (struct map){0};
  writer_remember(writer, &writer->needed, function, true);
  IR_BLOCKS (block, function) {
    IR_INSTRUCTIONS (instruction, block) {
      if (acts(instruction))
        need(&search, instruction);
    }
  }
  while (search.pending.count)
    need_operands(&search, search.pending.items[--search.pending.count]);
}

// Unoptimised code uses nearly every result at once, which spares the search.
static bool is_used_at_once(LLVMValueRef instruction) {
  enum { CHAIN_LIMIT = 16 };
  LLVMBasicBlockRef block = LLVMGetInstructionParent(instruction);
  for (int step = 0; step < CHAIN_LIMIT; step++) {
    if (acts(instruction))
      return true;
    instruction = LLVMGetUser(LLVMGetFirstUse(instruction));
    if (LLVMGetInstructionParent(instruction) != block || LLVMIsAPHINode(instruction) ||
        LLVMIsASelectInst(instruction))
      return false;
  }
  return false;
}

bool writer_is_speculative(struct writer *writer, LLVMValueRef instruction) {
  if (!LLVMIsAInstruction(instruction) || is_used_at_once(instruction))
    return false;
  if (!map_get(&writer->needed, (uintptr_t)writer->current->function))
    search_function(writer, writer->current->function);
  return !map_get(&writer->needed, (uintptr_t)instruction);
}
