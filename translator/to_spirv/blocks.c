// A function's body: the order of its blocks, their phis and terminators, and each instruction's
// way to the file that writes it.
#include "translator/to_spirv/writer.h"

#include <stdlib.h>

// A value that a block hands to a phi. Only when all blocks are written are they all known.
struct phi_operand {
  LLVMValueRef phi;
  unsigned index; // among the phi's incoming values
  spirv_id value, block;
};

struct body {
  struct writer *writer;
  VECTOR(LLVMBasicBlockRef) order;
  VECTOR(struct phi_operand) phi_operands;
  struct loops *loops;
  spirv_id newest; // a result up to this one is another value's, passed on as it is
};

// Other facts about a block or a phi are kept in `locals` at the addresses just after its own.
enum { BLOCK_WAS_PASSED = 1, BLOCK_LAST_PREDECESSOR, BLOCK_PREDECESSOR_COUNT, BLOCK_LAST_INCOMING };
enum { PHI_NEXT_OPERAND = 1 };

static uint64_t *fact(struct writer *writer, const void *subject, uintptr_t which) {
  return map_slot(writer->arena, &writer->locals, (uintptr_t)subject + which);
}

spirv_id writer_label(struct writer *writer, LLVMBasicBlockRef block) {
  return (spirv_id)map_get(&writer->locals, (uintptr_t)block);
}

// LLVM counts an edge for each case of a switch, and SPIR-V one for each block.
static bool is_new_edge(struct writer *writer, LLVMBasicBlockRef from, LLVMBasicBlockRef to,
                        bool mark) {
  uint64_t *last = fact(writer, to, BLOCK_LAST_PREDECESSOR);
  const uint64_t edge = (uintptr_t)from + mark;
  const bool is_new = *last != edge;
  *last = edge;
  return is_new;
}

static void visit_successors(struct body *body, LLVMBasicBlockRef block) {
  struct writer *writer = body->writer;
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
    if (!is_new_edge(writer, block, successor, false))
      continue;
    if (!(*fact(writer, successor, BLOCK_PREDECESSOR_COUNT))++ &&
        *fact(writer, successor, BLOCK_WAS_PASSED))
      VECTOR_PUSH(writer->arena, &body->order, successor);
  }
}

static bool is_lone_unreachable(LLVMBasicBlockRef block) {
  return !LLVMGetFirstUse(LLVMBasicBlockAsValue(block)) &&
         LLVMIsAUnreachableInst(LLVMGetFirstInstruction(block));
}

// A block must follow those that dominate it, which it does once any predecessor is in place.
// Otherwise LLVM's order is kept. Code that nothing reaches is left out.
static void order_blocks(struct body *body, LLVMValueRef function) {
  struct writer *writer = body->writer;
  size_t visited = 0;
  IR_BLOCKS (block, function) {
    if (!body->order.count || is_lone_unreachable(block) ||
        *fact(writer, block, BLOCK_PREDECESSOR_COUNT))
      VECTOR_PUSH(writer->arena, &body->order, block);
    else
      *fact(writer, block, BLOCK_WAS_PASSED) = true;
    while (visited < body->order.count)
      visit_successors(body, body->order.items[visited++]);
  }
  VECTOR_FOR_EACH (block, &body->order) {
    body->newest = spirv_new_id(writer->builder);
    writer_remember(writer, &writer->locals, *block, body->newest);
    writer_name(writer, body->newest, LLVMBasicBlockAsValue(*block));
  }
}

static spirv_id write_phi(struct writer *writer, LLVMValueRef phi) {
  const uint64_t count = *fact(writer, LLVMGetInstructionParent(phi), BLOCK_PREDECESSOR_COUNT);
  const spirv_id type = writer_value_type(writer, phi);
  const size_t mark = spirv_mark(writer->builder);
  for (uint64_t i = 0; i < 2 * count; i++)
    spirv_push(writer->builder, 0);
  const spirv_id id = spirv_emit_pushed(writer->builder, SpvOpPhi, type, mark);
  *fact(writer, phi, PHI_NEXT_OPERAND) = spirv_code_size(writer->builder) - 2 * count;
  return id;
}

// Phis list their blocks in much the same order, so the search starts where the last one ended.
static LLVMValueRef incoming_value(LLVMValueRef phi, LLVMBasicBlockRef block, unsigned *index) {
  const unsigned count = LLVMCountIncoming(phi);
  while (LLVMGetIncomingBlock(phi, *index % count) != block)
    ++*index;
  return LLVMGetIncomingValue(phi, *index %= count);
}

// Any cast or constant expression that a phi needs is computed on the way out of the predecessor.
static void hand_over(struct body *body, LLVMBasicBlockRef block, LLVMValueRef terminator) {
  struct writer *writer = body->writer;
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    LLVMBasicBlockRef successor = LLVMGetSuccessor(terminator, i);
    LLVMValueRef phi = LLVMGetFirstInstruction(successor);
    if (!LLVMIsAPHINode(phi) || !is_new_edge(writer, block, successor, true))
      continue;
    unsigned index = (unsigned)*fact(writer, successor, BLOCK_LAST_INCOMING);
    for (; LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
      writer->place = phi;
      const spirv_id value = writer_value_as(writer, incoming_value(phi, block, &index),
                                             writer_value_type(writer, phi));
      VECTOR_PUSH(writer->arena, &body->phi_operands,
                  (struct phi_operand){phi, index, value, writer_label(writer, block)});
    }
    *fact(writer, successor, BLOCK_LAST_INCOMING) = index;
  }
  writer->place = terminator;
}

static int by_index(const void *first, const void *second) {
  const struct phi_operand *left = first, *right = second;
  return (left->index > right->index) - (left->index < right->index);
}

static void complete_phis(struct body *body) {
  if (body->phi_operands.count)
    qsort(body->phi_operands.items, body->phi_operands.count, sizeof(struct phi_operand), by_index);
  VECTOR_FOR_EACH (operand, &body->phi_operands) {
    uint64_t *position = fact(body->writer, operand->phi, PHI_NEXT_OPERAND);
    spirv_patch_code(body->writer->builder, (*position)++, operand->value);
    spirv_patch_code(body->writer->builder, (*position)++, operand->block);
  }
}

static void push_cases(struct writer *writer, LLVMValueRef choice) {
  const unsigned bits = ir_integer_bits(ir_operand_type(choice, 0));
  for (unsigned i = 1; i < LLVMGetNumSuccessors(choice); i++) {
    uint64_t limbs[IR_LIMB_LIMIT];
    ir_integer_limbs(llvm_switch_case(choice, i), limbs);
    for (unsigned word = 0; word * 32 < bits; word++)
      spirv_push(writer->builder, (uint32_t)(limbs[word / 2] >> word % 2 * 32));
    spirv_push(writer->builder, writer_label(writer, LLVMGetSuccessor(choice, i)));
  }
}

static SpvOp push_branch(struct writer *writer, LLVMValueRef branch) {
  LLVMBasicBlockRef first = LLVMGetSuccessor(branch, 0);
  // SPIR-V 1.6 forbids a condition with one label on both sides.
  if (LLVMGetNumSuccessors(branch) == 1 || LLVMGetSuccessor(branch, 1) == first) {
    spirv_push(writer->builder, writer_label(writer, first));
    return SpvOpBranch;
  }
  spirv_push(writer->builder, writer_value(writer, LLVMGetCondition(branch)));
  spirv_push(writer->builder, writer_label(writer, first));
  spirv_push(writer->builder, writer_label(writer, LLVMGetSuccessor(branch, 1)));
  return SpvOpBranchConditional;
}

static SpvOp push_terminator(struct writer *writer, LLVMValueRef terminator) {
  switch (LLVMGetInstructionOpcode(terminator)) {
  case LLVMBr: return push_branch(writer, terminator);
  case LLVMSwitch:
    spirv_push(writer->builder, writer_operand(writer, terminator, 0));
    spirv_push(writer->builder, writer_label(writer, LLVMGetSuccessor(terminator, 0)));
    push_cases(writer, terminator);
    return SpvOpSwitch;
  case LLVMRet:
    if (!LLVMGetNumOperands(terminator))
      return SpvOpReturn;
    spirv_push(writer->builder, writer_value_as(writer, LLVMGetOperand(terminator, 0),
                                                writer_word(writer, writer->current->type, 0)));
    return SpvOpReturnValue;
  case LLVMUnreachable: return SpvOpUnreachable;
  default: writer_refuse(writer, "InvalidInstruction: SPIR-V has no such terminator");
  }
}

static void write_terminator(struct body *body, LLVMBasicBlockRef block, LLVMValueRef terminator) {
  struct writer *writer = body->writer;
  const size_t mark = spirv_mark(writer->builder);
  const SpvOp opcode = push_terminator(writer, terminator);
  hand_over(body, block, terminator);
  writer_write_loop(writer, body->loops, block);
  spirv_emit_pushed(writer->builder, opcode, 0, mark);
}

static spirv_id write_instruction(struct writer *writer, LLVMValueRef instruction) {
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMPHI: return write_phi(writer, instruction);
  case LLVMAlloca: return writer_alloca(writer, instruction);
  case LLVMLoad: return writer_load(writer, instruction);
  case LLVMStore: return writer_store(writer, instruction);
  case LLVMCall: return writer_call(writer, instruction);
  case LLVMFence:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return writer_atomic(writer, instruction);
  default: return writer_operation(writer, instruction);
  }
}

static void keep_result(struct body *body, LLVMValueRef instruction, spirv_id id) {
  struct writer *writer = body->writer;
  writer_remember(writer, &writer->locals, instruction, id);
  if (id <= body->newest || writer_kind(writer, id) != SpvOpNop)
    return;
  body->newest = id;
  writer_name(writer, id, instruction);
  writer_decorate_instruction(writer, instruction, id);
}

static void write_block(struct body *body, LLVMBasicBlockRef block) {
  struct writer *writer = body->writer;
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  spirv_put(writer->builder, SpvOpLabel, 0, writer_label(writer, block), SPIRV_NO_WORDS);
  debug_write_block(writer->debug, block);
  IR_INSTRUCTIONS (instruction, block) {
    writer->place = instruction;
    debug_write_instruction(writer->debug, instruction);
    if (instruction == terminator) {
      write_terminator(body, block, terminator);
      break;
    }
    const spirv_id id = write_instruction(writer, instruction);
    if (id)
      keep_result(body, instruction, id);
  }
}

void writer_write_body(struct writer *writer, LLVMValueRef function) {
  struct body body = {writer};
  order_blocks(&body, function);
  body.loops = writer_find_loops(writer, function);
  VECTOR_FOR_EACH (block, &body.order)
    write_block(&body, *block);
  complete_phis(&body);
  writer_complete_loops(writer, body.loops);
}
