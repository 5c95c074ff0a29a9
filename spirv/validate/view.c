#include "spirv/validate/view.h"

#include "spirv/validate/long_functions.h"

enum {
  FIRST_INTEL_HINT = SpvDecorationSIMTCallINTEL, // among decorations and execution modes
  CAPABILITY_CLUSTER_ATTRIBUTES_2 = 6150,
  CAPABILITY_KERNEL_ATTRIBUTES_2 = 6161,
  ALIASING_MASK = SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask,
  INTEL_LOOP_MASK = -SpvLoopControlInitiationIntervalINTELMask,
};

static bool is_hidden_definition(const struct spirv_module *module,
                                 struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpExtInstImport: return spirv_set_is_debug(spirv_set_of(module, instruction.result));
  case SpvOpExtInst: return spirv_set_is_debug(spirv_set_of(module, instruction.operands[0]));
  case SpvOpAliasDomainDeclINTEL:
  case SpvOpAliasScopeDeclINTEL:
  case SpvOpAliasScopeListDeclINTEL: return true;
  default: return false;
  }
}

static bool is_hint(uint32_t decoration) {
  return decoration >= FIRST_INTEL_HINT && decoration != SpvDecorationUserSemantic;
}

bool spirv_is_hidden_from_validator(const struct spirv_module *module,
                                    struct spirv_instruction instruction) {
  const uint32_t *operands = instruction.operands;
  switch (instruction.opcode) {
  case SpvOpCapability:
    return operands[0] == SpvCapabilityShaderClockKHR ||
           operands[0] == CAPABILITY_CLUSTER_ATTRIBUTES_2 ||
           operands[0] == CAPABILITY_KERNEL_ATTRIBUTES_2;
  case SpvOpName: return is_hidden_definition(module, spirv_definition(module, operands[0]));
  case SpvOpExecutionMode:
  case SpvOpDecorate:
  case SpvOpDecorateId:
  case SpvOpDecorateString: return is_hint(operands[1]);
  case SpvOpMemberDecorate:
  case SpvOpMemberDecorateString: return is_hint(operands[2]);
  case SpvOpLoopControlINTEL:
  case SpvOpReadPipeBlockingINTEL:
  case SpvOpWritePipeBlockingINTEL: return true;
  default: return is_hidden_definition(module, instruction);
  }
}

// Intel's bits are the highest of their masks, so their parameters come last.
struct trimming {
  uint32_t mask_index, mask, operand_count;
};

static struct trimming trim(struct spirv_instruction instruction) {
  const SpvOp opcode = instruction.opcode;
  const uint32_t index = opcode == SpvOpLoad ? 1 : 2,
                 mask = spirv_operand_or(instruction, index, 0);
  if ((opcode == SpvOpLoad || opcode == SpvOpStore) && (mask & ALIASING_MASK))
    return (struct trimming){index, mask & ~ALIASING_MASK,
                             instruction.operand_count - __builtin_popcount(mask & ALIASING_MASK)};
  if (opcode == SpvOpLoopMerge && (mask & INTEL_LOOP_MASK))
    return (struct trimming){index, SpvLoopControlMaskNone, index + 1};
  return (struct trimming){0, instruction.operands[0], instruction.operand_count};
}

// A pointer to a function is shown as a pointer to its result.
static spirv_id shown_pointee(const struct spirv_module *module, spirv_id pointee) {
  const struct spirv_instruction type = spirv_definition(module, pointee);
  return type.opcode == SpvOpTypeFunction &&
                 spirv_has_capability(module, SpvCapabilityFunctionPointersINTEL)
             ? type.operands[0]
             : pointee;
}

// These stand in without operands.
static SpvOp shown_opcode(SpvOp opcode) {
  switch (opcode) {
  case SpvOpReadClockKHR:
  case SpvOpFPGARegINTEL:
  case SpvOpConstantPipeStorage: return SpvOpUndef;
  case SpvOpConstantFunctionPointerINTEL: return SpvOpConstantNull;
  default: return opcode;
  }
}

static void copy_instruction(const struct spirv_module *module,
                             struct spirv_instruction instruction, SpvOp opcode,
                             struct text *copy) {
  if (spirv_is_hidden_from_validator(module, instruction))
    return;
  const struct trimming trimming =
      opcode == instruction.opcode ? trim(instruction) : (struct trimming){0};
  const uint32_t head = instruction.end - instruction.offset - instruction.operand_count;
  const uint32_t count = head + trimming.operand_count;
  text_append(copy, module->words + instruction.offset, count * sizeof(uint32_t));
  if (copy->failed)
    return;
  uint32_t *words = (uint32_t *)(copy->data + copy->size) - count;
  words[0] = count << SpvWordCountShift | opcode;
  if (trimming.operand_count)
    words[head + trimming.mask_index] = trimming.mask;
  if (opcode == SpvOpTypePointer)
    words[head + 1] = shown_pointee(module, instruction.operands[1]);
}

// A long function's branches lead to two new blocks at its end, numbered from the bound. There are
// two since the sides of a conditional branch must differ.
enum { BOUND_WORD = 3, DEAD_END_COUNT = 2 };

struct redirection {
  const struct spirv_module *module;
  uint32_t *operands; // in the copy
  spirv_id first_dead_end, first_target;
};

static void redirect(void *context, struct spirv_instruction branch, struct spirv_operand operand) {
  struct redirection *redirection = context;
  if (!spirv_is_label_operand(redirection->module, branch, operand))
    return;
  const spirv_id target = branch.operands[operand.index];
  redirection->first_target = redirection->first_target ? redirection->first_target : target;
  redirection->operands[operand.index] =
      redirection->first_dead_end + (target != redirection->first_target);
}

static void append_dead_ends(spirv_id first, struct text *copy) {
  for (spirv_id label = first; label < first + DEAD_END_COUNT; label++) {
    const uint32_t block[] = {2U << SpvWordCountShift | SpvOpLabel, label,
                              1U << SpvWordCountShift | SpvOpUnreachable};
    text_append(copy, block, sizeof block);
  }
}

static void copy_long_function(const struct spirv_module *module,
                               const struct spirv_function *function, struct text *copy) {
  if (copy->failed)
    return;
  uint32_t *bound = (uint32_t *)copy->data + BOUND_WORD;
  const spirv_id first_dead_end = *bound;
  *bound += DEAD_END_COUNT;
  SPIRV_FOR_EACH (instruction, module, function->range) {
    const SpvOp opcode = instruction.opcode;
    if (opcode == SpvOpFunctionEnd)
      append_dead_ends(first_dead_end, copy);
    copy_instruction(module, instruction, opcode == SpvOpPhi ? SpvOpUndef : shown_opcode(opcode),
                     copy);
    if (!spirv_is_terminator(opcode) || copy->failed)
      continue;
    uint32_t *operands = (uint32_t *)(copy->data + copy->size) - instruction.operand_count;
    spirv_visit_operands(module, instruction, redirect,
                         &(struct redirection){module, operands, first_dead_end});
  }
}

static void copy_function(const struct spirv_module *module, const struct spirv_function *function,
                          struct text *copy) {
  if (spirv_is_long_function(function))
    copy_long_function(module, function, copy);
  else
    SPIRV_FOR_EACH (instruction, module, function->range)
      copy_instruction(module, instruction, shown_opcode(instruction.opcode), copy);
}

void spirv_copy_for_validator(const struct spirv_slice *slice, struct text *copy) {
  const struct spirv_module *module = slice->module;
  text_append(copy, module->words, SPIRV_HEADER_WORDS * sizeof *module->words);
  for (uint32_t offset = module->all.begin; offset < module->all.end;) {
    const struct spirv_instruction instruction = spirv_at(module, offset);
    const struct spirv_function *function =
        instruction.opcode == SpvOpFunction ? spirv_function(module, instruction.result) : NULL;
    offset = function ? function->range.end : instruction.end;
    if (!spirv_slice_holds(slice, instruction))
      continue;
    if (function)
      copy_function(module, function, copy);
    else
      copy_instruction(module, instruction, shown_opcode(instruction.opcode), copy);
  }
}
