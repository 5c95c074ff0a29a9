#include "spirv/variants.h"

#include "base/text.h"
#include "spirv/read.h"

#include <string.h>

enum truth { TRUTH_UNKNOWN, TRUTH_FALSE, TRUTH_TRUE };

struct fate {
  uint8_t truth;   // enum truth
  bool is_decided; // by the device, so that it becomes a plain constant
  bool is_removed;
  bool is_entry_point; // one that stays
};

struct variant_choice {
  struct arena *arena;
  const struct spirv_module *module;
  const struct spirv_device *device;
  struct fate *fates; // by id
  struct text binary;
};

static bool has_all(struct spirv_numbers present, const uint32_t *wanted, size_t count) {
  for (size_t i = 0; present.count && i < count; i++) {
    bool is_present = false;
    for (size_t j = 0; j < present.count; j++)
      is_present |= present.items[j] == wanted[i];
    if (!is_present)
      return false;
  }
  return true;
}

static bool architecture_matches(const struct variant_choice *choice,
                                 struct spirv_instruction constant) {
  enum { CATEGORY, FAMILY, COMPARISON, ARCHITECTURE };
  const struct spirv_device *device = choice->device;
  const uint32_t *operands = constant.operands, asked = operands[ARCHITECTURE];
  if (!has_all(device->category, &operands[CATEGORY], 1) ||
      !has_all(device->family, &operands[FAMILY], 1))
    return false;
  if (!device->architecture.count)
    return true;
  const uint32_t own = device->architecture.items[0];
  switch (operands[COMPARISON]) {
  case SpvOpIEqual: return own == asked;
  case SpvOpINotEqual: return own != asked;
  case SpvOpULessThan: return own < asked;
  case SpvOpULessThanEqual: return own <= asked;
  case SpvOpUGreaterThan: return own > asked;
  case SpvOpUGreaterThanEqual: return own >= asked;
  default:
    spirv_fail(choice->arena, choice->module, constant, "%u is not the opcode of a comparison",
               operands[COMPARISON]);
  }
}

static struct fate decided(bool truth) {
  return (struct fate){truth ? TRUTH_TRUE : TRUTH_FALSE, true};
}

static struct fate combine(const struct variant_choice *choice,
                           struct spirv_instruction operation) {
  if (operation.opcode < SpvOpLogicalEqual || operation.opcode > SpvOpLogicalNot)
    return (struct fate){0};
  const struct fate left = choice->fates[operation.operands[0]];
  const struct fate right = choice->fates[operation.operands[operation.operand_count - 1]];
  if (!left.truth || !right.truth || !(left.is_decided || right.is_decided))
    return (struct fate){0};
  const bool first = left.truth == TRUTH_TRUE, second = right.truth == TRUTH_TRUE;
  switch (operation.opcode) {
  case SpvOpLogicalEqual: return decided(first == second);
  case SpvOpLogicalNotEqual: return decided(first != second);
  case SpvOpLogicalOr: return decided(first || second);
  case SpvOpLogicalAnd: return decided(first && second);
  default: return decided(!first);
  }
}

static struct fate evaluate(const struct variant_choice *choice,
                            struct spirv_instruction constant) {
  const struct spirv_device *device = choice->device;
  uint64_t value;
  if (spirv_integer_constant(choice->module, constant.result, &value))
    return (struct fate){value ? TRUTH_TRUE : TRUTH_FALSE};
  switch (constant.opcode) {
  case SpvOpSpecConstantTargetINTEL:
    return decided(has_all(device->target, constant.operands, 1) &&
                   has_all(device->features, constant.operands + 1, constant.operand_count - 1));
  case SpvOpSpecConstantArchitectureINTEL: return decided(architecture_matches(choice, constant));
  case SpvOpSpecConstantCapabilitiesINTEL:
    return decided(has_all(device->capabilities, constant.operands, constant.operand_count));
  case SpvOpSpecConstantOp: return combine(choice, spirv_constant_operation(constant));
  default: return (struct fate){0};
  }
}

static bool holds(const struct variant_choice *choice, struct spirv_instruction user,
                  spirv_id condition) {
  if (condition >= choice->module->bound || !choice->fates[condition].truth)
    spirv_fail(choice->arena, choice->module, user, "the value of the condition %%%u is not known",
               condition);
  return choice->fates[condition].truth == TRUTH_TRUE;
}

static bool is_removed(const struct variant_choice *choice, spirv_id id) {
  return id < choice->module->bound && choice->fates[id].is_removed;
}

static bool fails_its_condition(const struct variant_choice *choice,
                                struct spirv_instruction instruction) {
  const struct spirv_decoration *conditional =
      spirv_decoration(choice->module, instruction.result, SpvDecorationConditionalINTEL);
  return conditional && !holds(choice, instruction, conditional->operands[0]);
}

static void decide(struct variant_choice *choice) {
  const struct spirv_module *module = choice->module;
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (instruction.result && spirv_is_constant(instruction.opcode))
      choice->fates[instruction.result] = evaluate(choice, instruction);
  uint32_t removed_end = 0; // of the last function that is removed
  SPIRV_FOR_EACH (instruction, module, module->all) {
    const uint32_t *operands = instruction.operands;
    if (instruction.opcode == SpvOpEntryPoint)
      choice->fates[operands[1]].is_entry_point = true;
    if (instruction.opcode == SpvOpConditionalEntryPointINTEL &&
        holds(choice, instruction, operands[0]))
      choice->fates[operands[2]].is_entry_point = true;
    if (!instruction.result ||
        (instruction.offset >= removed_end && !fails_its_condition(choice, instruction)))
      continue;
    choice->fates[instruction.result].is_removed = true;
    if (instruction.opcode == SpvOpFunction)
      removed_end = spirv_function(module, instruction.result)->range.end;
  }
}

static void add(struct variant_choice *choice, SpvOp opcode, const uint32_t *words, size_t count) {
  const uint32_t first = (uint32_t)(count + 1) << SpvWordCountShift | opcode;
  text_append(&choice->binary, &first, sizeof first);
  text_append(&choice->binary, words, count * sizeof *words);
}

// Its interface loses the variables that are removed.
static void add_entry_point(struct variant_choice *choice, const uint32_t *operands, size_t count) {
  uint32_t *kept = ARENA_ARRAY(choice->arena, uint32_t, count);
  const size_t interface = 2 + spirv_string_words(spirv_string_at(operands + 2));
  size_t length = 0;
  for (size_t i = 0; i < count; i++)
    if (i < interface || !is_removed(choice, operands[i]))
      kept[length++] = operands[i];
  add(choice, SpvOpEntryPoint, kept, length);
}

static void add_copy(struct variant_choice *choice, struct spirv_instruction copy) {
  for (uint32_t i = 0; i + 1 < copy.operand_count; i += 2) {
    if (holds(choice, copy, copy.operands[i])) {
      add(choice, SpvOpCopyObject, (uint32_t[]){copy.type, copy.result, copy.operands[i + 1]}, 3);
      return;
    }
  }
  spirv_fail(choice->arena, choice->module, copy, "none of its conditions holds for this device");
}

static bool is_left_out(const struct variant_choice *choice, struct spirv_instruction instruction) {
  const uint32_t *operands = instruction.operands;
  switch (instruction.opcode) {
  case SpvOpCapability:
    return operands[0] == SpvCapabilitySpecConditionalINTEL ||
           operands[0] == SpvCapabilityFunctionVariantsINTEL;
  case SpvOpExtension: return strcmp(spirv_string_at(operands), "SPV_INTEL_function_variants") == 0;
  case SpvOpConditionalCapabilityINTEL:
  case SpvOpConditionalExtensionINTEL:
  case SpvOpConditionalEntryPointINTEL: return !holds(choice, instruction, operands[0]);
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId: return !choice->fates[operands[0]].is_entry_point;
  case SpvOpDecorate:
  case SpvOpDecorateId:
    return is_removed(choice, operands[0]) || operands[1] == SpvDecorationConditionalINTEL;
  case SpvOpName:
  case SpvOpMemberName:
  case SpvOpMemberDecorate:
  case SpvOpDecorateString:
  case SpvOpMemberDecorateString: return is_removed(choice, operands[0]);
  default: return is_removed(choice, instruction.result);
  }
}

static void add_instruction(struct variant_choice *choice, struct spirv_instruction instruction) {
  const uint32_t *operands = instruction.operands;
  const size_t count = instruction.operand_count;
  const struct fate fate = choice->fates[instruction.result];
  if (fate.is_decided) {
    add(choice, fate.truth == TRUTH_TRUE ? SpvOpConstantTrue : SpvOpConstantFalse,
        (uint32_t[]){instruction.type, instruction.result}, 2);
    return;
  }
  switch (instruction.opcode) {
  case SpvOpConditionalCapabilityINTEL:
    add(choice, SpvOpCapability, operands + 1, count - 1);
    break;
  case SpvOpConditionalExtensionINTEL: add(choice, SpvOpExtension, operands + 1, count - 1); break;
  case SpvOpConditionalEntryPointINTEL: add_entry_point(choice, operands + 1, count - 1); break;
  case SpvOpEntryPoint: add_entry_point(choice, operands, count); break;
  case SpvOpConditionalCopyObjectINTEL: add_copy(choice, instruction); break;
  default:
    add(choice, instruction.opcode, choice->module->words + instruction.offset + 1,
        instruction.end - instruction.offset - 1);
  }
}

static void choose(void *context) {
  struct variant_choice *choice = context;
  const struct spirv_module *module = choice->module;
  choice->fates = ARENA_ARRAY(choice->arena, struct fate, module->bound);
  decide(choice);
  text_append(&choice->binary, module->words, SPIRV_HEADER_WORDS * sizeof *module->words);
  uint32_t removed_end = 0;
  SPIRV_FOR_EACH (instruction, module, module->all) {
    if (instruction.opcode == SpvOpFunction && is_removed(choice, instruction.result))
      removed_end = spirv_function(module, instruction.result)->range.end;
    if (instruction.offset >= removed_end && !is_left_out(choice, instruction))
      add_instruction(choice, instruction);
  }
}

struct spirv_module *spirv_choose_variants(const struct spirv_module *module,
                                           const struct spirv_device *device, struct error *error) {
  struct variant_choice choice = {arena_create(), module, device};
  if (!choice.arena) {
    error_out_of_memory(error);
    return NULL;
  }
  const bool is_chosen = arena_guard(choice.arena, choose, &choice, error);
  arena_destroy(choice.arena);
  if (is_chosen)
    return spirv_adopt(module->name, &choice.binary, error);
  text_free(&choice.binary);
  return NULL;
}
