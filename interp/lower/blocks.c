// A function's blocks. Each is lowered once something leads to it, so its dominators come first.
// A phi is a run of slots, set before each branch to its block.
#include "interp/lower/tables.h"
#include "spirv/lines.h"

#include <stdlib.h>

enum { INSTRUCTION_LIMIT = 1 << 22, LINEAR_CASES = 4 };

static bool is_line(SpvOp opcode) {
  return opcode == SpvOpLine || opcode == SpvOpNoLine;
}

// Phis may have lines and debug information between them.
#define FOR_EACH_PHI(phi, module, source)                                                          \
  SPIRV_FOR_EACH (phi, module, (source)->body)                                                     \
    if (phi.opcode != SpvOpPhi && !is_line(phi.opcode) && phi.opcode != SpvOpExtInst)              \
      break;                                                                                       \
    else if (phi.opcode == SpvOpPhi)

static struct id_facts *reach(struct lowering *lowering, spirv_id label) {
  const struct spirv_instruction definition = spirv_definition(lowering->module, label);
  const struct spirv_range range = lowering->frame->function->range;
  if (definition.opcode != SpvOpLabel || definition.offset < range.begin ||
      definition.offset >= range.end)
    lower_refuse(lowering, "%%%u is not a block of this function", label);
  struct id_facts *facts = lower_facts(lowering, label);
  if (facts->block)
    return facts;
  facts->block = ir_block(lowering->function);
  VECTOR_PUSH(lowering->function->scratch, &lowering->frame->reached, label);
  FOR_EACH_PHI (phi, lowering->module, facts->source) {
    lower_facts(lowering, phi.result)->first_slot = lower_slots_for(lowering, phi.type);
  }
  return facts;
}

static struct ir_block *edge_to(struct lowering *lowering, spirv_id label) {
  const struct id_facts *facts = reach(lowering, label);
  FOR_EACH_PHI (phi, lowering->module, facts->source) {
    size_t pair = 0;
    while (pair + 1 < phi.operand_count && phi.operands[pair + 1] != lowering->frame->label)
      pair += 2;
    if (pair + 1 >= phi.operand_count)
      lower_refuse(lowering, "phi %%%u has no value for this edge", phi.result);
    const struct scalars value = lower_value(lowering, phi.operands[pair]);
    lower_require_type(lowering, value, phi.type);
    lower_set_slots(lowering, lower_facts(lowering, phi.result)->first_slot, value);
  }
  return facts->block;
}

static void lower_branch(struct lowering *lowering) {
  const uint32_t *operands = lowering->instruction.operands;
  struct ir_value *condition = lower_scalar(lowering, 0);
  if (spirv_opcode_of(lowering->module, lower_operand_type(lowering, 0)) != SpvOpTypeBool)
    lower_refuse(lowering, "its condition is not a bool");
  if (condition->op == IR_CONSTANT) {
    ir_jump(lowering->function, edge_to(lowering, operands[condition->constant ? 1 : 2]));
    return;
  }
  struct ir_block *if_true = edge_to(lowering, operands[1]);
  ir_branch(lowering->function, condition, if_true, edge_to(lowering, operands[2]));
}

struct switch_case {
  uint64_t value;
  struct ir_block *target;
};

static int compare_cases(const void *a, const void *b) {
  const uint64_t left = ((const struct switch_case *)a)->value,
                 right = ((const struct switch_case *)b)->value;
  return (left > right) - (left < right);
}

static void search_cases(struct ir_function *function, struct ir_value *selector,
                         const struct switch_case *cases, size_t count,
                         struct ir_block *otherwise) {
  while (count) {
    const size_t taken = count > LINEAR_CASES ? count / 2 : 1;
    struct ir_block *first = taken > 1 ? ir_block(function) : cases->target,
                    *rest = ir_block(function);
    ir_branch(function,
              ir_with(function, taken > 1 ? IR_ULE : IR_EQ, selector, cases[taken - 1].value),
              first, rest);
    if (taken > 1) {
      ir_insert_at_end(function, first);
      search_cases(function, selector, cases, taken, otherwise);
    }
    ir_insert_at_end(function, rest);
    cases += taken;
    count -= taken;
  }
  ir_jump(function, otherwise);
}

static void lower_switch(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  struct ir_value *selector = lower_scalar(lowering, 0);
  const unsigned bits = lower_leaves(lowering, lower_operand_type(lowering, 0)).items[0].bits;
  const size_t words = bits > 32 ? 3 : 2, count = (instruction.operand_count - 2) / words;
  struct switch_case *cases = ARENA_ARRAY(lowering->function->scratch, struct switch_case, count);
  for (size_t index = 0; index < count; index++) {
    const uint32_t *pair = instruction.operands + 2 + index * words;
    cases[index] = (struct switch_case){(pair[0] | (uint64_t)pair[1] << 32) & ir_ones(bits),
                                        edge_to(lowering, pair[words - 1])};
  }
  qsort(cases, count, sizeof *cases, compare_cases);
  search_cases(lowering->function, selector, cases, count,
               edge_to(lowering, instruction.operands[1]));
}

static void run_report(const struct call *call) {
  batch_report(call->batch, call->batch->first_lane, call->place, FINDING_INVALID_ACCESS, NULL,
               "%s", (const char *)call->data);
}

static void run_trap(const struct call *call) {
  LANES_FOR_EACH (lane, &call->batch->active)
    batch_report(call->batch, lane, call->place, FINDING_TRAP, NULL, "the work-item traps here");
}

// SPIR-V has no trap, so the translator writes a call of a function that is only an OpUnreachable.
static void lower_unreachable(struct lowering *lowering) {
  static const struct ir_call trap = {"trap", run_trap};
  struct ir_function *function = lowering->function;
  const char *name = function->place->function;
  if (!name || !text_skip(&name, "lockstep.trap") || !function->place->caller) {
    lower_dead_end(lowering, "control reaches code that is marked unreachable");
    return;
  }
  function->place = function->place->caller;
  ir_call(function, &trap, IR_VOID, NULL, 0);
  ir_add(function, IR_RETURN, IR_VOID, NULL, 0);
}

void lower_dead_end(struct lowering *lowering, const char *message) {
  struct ir_call *call = ARENA_NEW(lowering->function->arena, struct ir_call);
  *call = (struct ir_call){"report", run_report, message};
  ir_call(lowering->function, call, IR_VOID, NULL, 0);
  ir_add(lowering->function, IR_RETURN, IR_VOID, NULL, 0);
}

static void lower_terminator(struct lowering *lowering) {
  const struct inline_frame *frame = lowering->frame;
  switch (lowering->instruction.opcode) {
  case SpvOpBranch:
    ir_jump(lowering->function, edge_to(lowering, lowering->instruction.operands[0]));
    break;
  case SpvOpBranchConditional: lower_branch(lowering); break;
  case SpvOpSwitch: lower_switch(lowering); break;
  case SpvOpUnreachable: lower_unreachable(lowering); break;
  case SpvOpReturnValue:
  case SpvOpReturn: {
    const struct scalars value =
        lowering->instruction.operand_count ? lower_operand(lowering, 0) : (struct scalars){0};
    lower_require_type(lowering, value, frame->function->return_type);
    lower_set_slots(lowering, frame->first_result_slot, value);
    ir_jump(lowering->function, frame->continuation);
    break;
  }
  default: lower_refuse(lowering, "the interpreter does not support this instruction");
  }
}

// SYCL makes every access inside its headers, so their lines give way to the user's call.
static struct spirv_line line_to_show(const struct inline_frame *frame, struct spirv_line own) {
  const struct place *call = frame->caller ? &frame->caller->line : NULL;
  if (!call || !call->line || !place_file_is_library(own.file) || place_file_is_library(call->file))
    return own;
  return (struct spirv_line){call->file, call->line, call->column};
}

// An instruction with no line of its own keeps the one before, which is nearly always its source.
static void find_place(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  struct place *line = &lowering->frame->line;
  struct spirv_line source;
  if (spirv_line_of(lowering->module, instruction, &source)) {
    source = line_to_show(lowering->frame, source);
    line->file = source.file;
    line->line = source.line;
    line->column = source.column;
  }
  if (is_line(instruction.opcode))
    return;
  lower_follow_scope(lowering);
  line->instruction = instruction.offset;
  lowering->function->place = arena_copy(lowering->function->arena, line, sizeof *line);
}

static void lower_block(struct lowering *lowering, const struct spirv_block *source) {
  lowering->frame->label = source->label;
  SPIRV_FOR_EACH (instruction, lowering->module, source->body) {
    lowering->instruction = instruction;
    find_place(lowering);
    if (is_line(instruction.opcode))
      continue;
    if (++lowering->tables->instruction_count > INSTRUCTION_LIMIT)
      lower_refuse(lowering, "inlining calls passes the limit of %d instructions",
                   INSTRUCTION_LIMIT);
    const bool ends_block = instruction.offset == source->terminator;
    const bool leaves = ends_block || instruction.opcode == SpvOpFunctionCall ||
                        instruction.opcode == SpvOpFunctionPointerCallINTEL;
    INSTRUMENTS_CALL(lowering->instruments, lowering_instruction, lowering);
    if (leaves)
      INSTRUMENTS_CALL(lowering->instruments, instruction_lowered, lowering);
    if (ends_block)
      lower_terminator(lowering);
    else if (instruction.opcode != SpvOpPhi)
      lower_instruction(lowering);
    else
      lower_define(lowering,
                   lower_get_slots(lowering, lower_facts(lowering, instruction.result)->first_slot,
                                   instruction.type));
    if (!leaves)
      INSTRUMENTS_CALL(lowering->instruments, instruction_lowered, lowering);
  }
}

void lower_blocks(struct lowering *lowering) {
  struct inline_frame *frame = lowering->frame;
  if (lowering->tables->instruction_count == 0)
    INSTRUMENTS_CALL(lowering->instruments, begin_kernel, lowering);
  for (size_t index = 0; index < frame->function->block_count; index++) {
    const struct spirv_block *source = &frame->function->blocks[index];
    *lower_facts(lowering, source->label) = (struct id_facts){.source = source};
  }
  ir_jump(lowering->function, reach(lowering, frame->function->blocks[0].label)->block);
  for (size_t index = 0; index < frame->reached.count; index++) {
    const struct id_facts *facts = lower_facts(lowering, frame->reached.items[index]);
    ir_insert_at_end(lowering->function, facts->block);
    lower_block(lowering, facts->source);
  }
}
