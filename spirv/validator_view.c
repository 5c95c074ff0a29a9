#include "spirv/validator_view.h"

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

static bool is_hidden(const struct spirv_module *module, struct spirv_instruction instruction) {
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
                             struct spirv_instruction instruction, struct text *copy) {
  const SpvOp opcode = shown_opcode(instruction.opcode);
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

void spirv_copy_for_validator(const struct spirv_module *module, struct text *copy) {
  text_append(copy, module->words, SPIRV_HEADER_WORDS * sizeof *module->words);
  SPIRV_FOR_EACH (instruction, module, module->all)
    if (!is_hidden(module, instruction))
      copy_instruction(module, instruction, copy);
}
