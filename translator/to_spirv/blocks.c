// A function's body: the order of its blocks, their phis and terminators, and each instruction's
// way to the file that writes it.
#include "translator/to_spirv/writer.h"

// A value that a block hands to a phi. Only when all blocks are written are they all known.
struct handover {
  LLVMValueRef phi, value;
  unsigned pair; // which of the OpPhi's pairs of a value and a block it fills
  spirv_id id;
};

// LLVM counts an edge for each case of a switch, and SPIR-V one for each block.
struct translated_block {
  LLVMBasicBlockRef last_predecessor;
  unsigned predecessor_count;
  bool was_passed;     // in LLVM's order, before any predecessor
  spirv_id last_label; // of the part that ends it, if it is written in several
  VECTOR(struct handover) handovers;
};

struct body {
  struct writer *writer;
  struct map blocks;        // to a struct translated_block
  struct map phi_positions; // in the code, of each phi's first operand
  VECTOR(LLVMBasicBlockRef) order;
  struct loops *loops;
  spirv_id newest; // a result up to this one is another value's, passed on as it is
};

static struct translated_block *about(struct body *body, LLVMBasicBlockRef block) {
  uint64_t *slot = map_slot(body->writer->arena, &body->blocks, (uintptr_t)block);
  if (!*slot)
    *slot = (uintptr_t)ARENA_NEW(body->writer->arena, struct translated_block);
  return (struct translated_block *)(uintptr_t)*slot;
}

spirv_id writer_label(struct writer *writer, LLVMBasicBlockRef block) {
  return (spirv_id)map_get(&writer->locals, (uintptr_t)block);
}

static void visit_successors(struct body *body, LLVMBasicBlockRef block) {
  LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    struct translated_block *successor = about(body, LLVMGetSuccessor(terminator, i));
    if (successor->last_predecessor == block)
      continue;
    successor->last_predecessor = block;
    if (++successor->predecessor_count == 1 && successor->was_passed)
      VECTOR_PUSH(body->writer->arena, &body->order, LLVMGetSuccessor(terminator, i));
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
    if (!body->order.count || is_lone_unreachable(block) || about(body, block)->predecessor_count)
      VECTOR_PUSH(writer->arena, &body->order, block);
    else
      about(body, block)->was_passed = true;
    while (visited < body->order.count)
      visit_successors(body, body->order.items[visited++]);
  }
  VECTOR_FOR_EACH (block, &body->order) {
    body->newest = spirv_new_id(writer->builder);
    writer_remember(writer, &writer->locals, *block, body->newest);
    writer_name(writer, body->newest, LLVMBasicBlockAsValue(*block));
  }
}

static spirv_id write_phi(struct body *body, LLVMValueRef phi) {
  struct writer *writer = body->writer;
  const uint64_t count = about(body, LLVMGetInstructionParent(phi))->predecessor_count;
  const spirv_id type = writer_value_type(writer, phi);
  const size_t mark = spirv_mark(writer->builder);
  for (uint64_t i = 0; i < 2 * count; i++)
    spirv_push(writer->builder, 0);
  const spirv_id id = spirv_emit_pushed(writer->builder, SpvOpPhi, type, mark);
  writer_remember(writer, &body->phi_positions, phi, spirv_code_size(writer->builder) - 2 * count);
  return id;
}

static void plan_handovers(struct body *body, LLVMValueRef phi) {
  unsigned pair = 0;
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
    if (!writer_label(body->writer, LLVMGetIncomingBlock(phi, i)))
      continue;
    struct translated_block *from = about(body, LLVMGetIncomingBlock(phi, i));
    if (!from->handovers.count || from->handovers.items[from->handovers.count - 1].phi != phi)
      VECTOR_PUSH(body->writer->arena, &from->handovers,
                  (struct handover){phi, LLVMGetIncomingValue(phi, i), pair++});
  }
}

// Any cast or constant expression that a phi needs is computed on the way out of the predecessor.
static void hand_over(struct body *body, LLVMBasicBlockRef block, LLVMValueRef terminator) {
  struct writer *writer = body->writer;
  struct translated_block *from = about(body, block);
  VECTOR_FOR_EACH (handover, &from->handovers) {
    writer->place = handover->phi;
    handover->id =
        writer_value_as(writer, handover->value, writer_value_type(writer, handover->phi));
  }
  writer->place = terminator;
}

static void complete_phis(struct body *body, LLVMBasicBlockRef block) {
  const struct translated_block *from = about(body, block);
  VECTOR_FOR_EACH (handover, &from->handovers) {
    const size_t position =
        map_get(&body->phi_positions, (uintptr_t)handover->phi) + 2 * (size_t)handover->pair;
    spirv_patch_code(body->writer->builder, position, handover->id);
    spirv_patch_code(body->writer->builder, position + 1,
                     from->last_label ? from->last_label : writer_label(body->writer, block));
  }
}

static void push_cases(struct writer *writer, LLVMValueRef choice) {
  for (unsigned i = 1; i < LLVMGetNumSuccessors(choice); i++) {
    writer_push_integer(writer, llvm_switch_case(choice, i));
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
  about(body, block)->last_label = writer->last_label;
  if (!writer->last_label)
    writer_write_loop(writer, body->loops, block);
  spirv_emit_pushed(writer->builder, opcode, 0, mark);
}

// Goes on with the current block under a new label.
static void begin_part(struct writer *writer, spirv_id label) {
  writer->last_label = label;
  spirv_put(writer->builder, SpvOpLabel, 0, label, SPIRV_NO_WORDS);
  debug_write_part(writer->debug, writer->place);
}

// Loop controls stand in the header's first part, before a branch. So a switch, or an instruction
// that branches, goes in a second part.
static void split_header(struct body *body, LLVMBasicBlockRef block) {
  struct writer *writer = body->writer;
  const spirv_id label = spirv_new_id(writer->builder);
  writer_write_loop(writer, body->loops, block);
  writer_emit_1(writer, SpvOpBranch, 0, label);
  begin_part(writer, label);
}

void writer_store_if(struct writer *writer, spirv_id condition, spirv_id pointer, spirv_id value) {
  const spirv_id storing = spirv_new_id(writer->builder);
  const spirv_id after = spirv_new_id(writer->builder);
  writer_emit(writer, SpvOpBranchConditional, 0, SPIRV_WORDS(condition, storing, after));
  begin_part(writer, storing);
  writer_emit_2(writer, SpvOpStore, 0, pointer, value);
  writer_emit_1(writer, SpvOpBranch, 0, after);
  begin_part(writer, after);
}

static spirv_id write_instruction(struct body *body, LLVMValueRef instruction) {
  struct writer *writer = body->writer;
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMPHI: return write_phi(body, instruction);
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
  writer->last_label = 0;
  debug_write_block(writer->debug, block);
  IR_INSTRUCTIONS (instruction, block) {
    writer->place = instruction;
    if (!writer->last_label && writer_heads_loop(body->loops, block) &&
        (LLVMIsASwitchInst(instruction) || writer_call_branches(writer, instruction)))
      split_header(body, block);
    debug_write_instruction(writer->debug, instruction);
    if (instruction == terminator) {
      write_terminator(body, block, terminator);
      break;
    }
    const spirv_id id = write_instruction(body, instruction);
    if (id)
      keep_result(body, instruction, id);
  }
}

void writer_write_body(struct writer *writer, LLVMValueRef function) {
  struct body body = {writer};
  order_blocks(&body, function);
  body.loops = writer_find_loops(writer, function);
  VECTOR_FOR_EACH (block, &body.order) {
    IR_PHIS (phi, *block)
      plan_handovers(&body, phi);
  }
  VECTOR_FOR_EACH (block, &body.order)
    write_block(&body, *block);
  VECTOR_FOR_EACH (block, &body.order)
    complete_phis(&body, *block);
  writer_complete_loops(writer, body.loops);
}
