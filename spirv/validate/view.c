#include "spirv/validate/view.h"

#include "spirv/legalize.h"
#include "spirv/validate/long_functions.h"
#include "spirv/validate/repairs.h"

#include <spirv/unified1/OpenCL.std.h>

enum {
  FIRST_INTEL_HINT = SpvDecorationSIMTCallINTEL, // among decorations and execution modes
  ALIASING_MASK = SpvMemoryAccessAliasScopeINTELMaskMask | SpvMemoryAccessNoAliasINTELMaskMask,
  INTEL_LOOP_MASK = -SpvLoopControlInitiationIntervalINTELMask,
};

static bool has_no_meaning(enum spirv_set set) {
  return spirv_set_is_debug(set) || spirv_set_is_non_semantic(set);
}

static bool is_hidden_definition(const struct spirv_module *module,
                                 struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpExtInstImport: return has_no_meaning(spirv_set_of(module, instruction.result));
  case SpvOpExtInst: return has_no_meaning(spirv_set_of(module, instruction.operands[0]));
  case SpvOpAliasDomainDeclINTEL:
  case SpvOpAliasScopeDeclINTEL:
  case SpvOpAliasScopeListDeclINTEL: return true;
  default: return false;
  }
}

static bool is_hint(uint32_t decoration) {
  return decoration >= FIRST_INTEL_HINT && decoration != SpvDecorationUserSemantic;
}

static bool is_amended_capability(uint32_t capability) {
  const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_CAPABILITY, capability);
  return entry && entry->is_amendment;
}

bool spirv_is_hidden_from_validator(const struct spirv_module *module,
                                    struct spirv_instruction instruction) {
  const uint32_t *operands = instruction.operands;
  switch (instruction.opcode) {
  case SpvOpCapability:
    return operands[0] == SpvCapabilityShaderClockKHR || is_amended_capability(operands[0]);
  case SpvOpName: return is_hidden_definition(module, spirv_definition(module, operands[0]));
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId:
  case SpvOpDecorate:
  case SpvOpDecorateId:
  case SpvOpDecorateString: return is_hint(operands[1]);
  case SpvOpMemberDecorate:
  case SpvOpMemberDecorateString: return is_hint(operands[2]);
  case SpvOpSource:
  case SpvOpSourceContinued:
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

static bool is_printf(const struct spirv_module *module, struct spirv_instruction instruction) {
  return spirv_set_of(module, instruction.operands[0]) == SPIRV_SET_OPENCL &&
         instruction.operands[1] == OpenCLstd_Printf;
}

// Whether printf's format is the plainest kind: a pointer to constant bytes.
static bool has_plain_format(const struct spirv_module *module, struct spirv_instruction call) {
  enum { FORMAT = 2 };
  const struct spirv_instruction pointer =
      spirv_definition(module, spirv_type_of(module, call.operands[FORMAT]));
  if (pointer.opcode != SpvOpTypePointer)
    return true; // SPIRV-Tools says what is wrong
  return pointer.operands[0] == SpvStorageClassUniformConstant &&
         spirv_opcode_of(module, pointer.operands[1]) == SpvOpTypeInt;
}

static bool is_vector_of_pointers(const struct spirv_module *module, spirv_id type) {
  const spirv_id component = spirv_scalar_type(module, type);
  return component != type && spirv_opcode_of(module, component) == SpvOpTypePointer;
}

// SPV_INTEL_masked_gather_scatter lets these take a vector of pointers, and SPIRV-Tools does not.
static bool works_on_each_pointer(const struct spirv_module *module,
                                  struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain:
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain:
  case SpvOpPtrEqual:
  case SpvOpPtrNotEqual:
  case SpvOpPtrDiff:
  case SpvOpPtrCastToGeneric:
  case SpvOpGenericCastToPtr:
  case SpvOpGenericCastToPtrExplicit:
  case SpvOpConvertPtrToU:
  case SpvOpConvertUToPtr:
  case SpvOpBitcast:
    return is_vector_of_pointers(module, instruction.type) ||
           is_vector_of_pointers(module, spirv_type_of(module, instruction.operands[0]));
  default: return false;
  }
}

static bool is_untyped_chain(uint32_t opcode) {
  return opcode == SpvOpUntypedAccessChainKHR || opcode == SpvOpUntypedInBoundsAccessChainKHR ||
         opcode == SpvOpUntypedPtrAccessChainKHR || opcode == SpvOpUntypedInBoundsPtrAccessChainKHR;
}

// SPIRV-Tools does not know the extension that allows this.
static bool is_bfloat16_arithmetic(const struct spirv_module *module,
                                   struct spirv_instruction instruction) {
  const bool changes_sign =
      (instruction.opcode == SpvOpFNegate || instruction.opcode == SpvOpExtInst) &&
      spirv_has_small_floats(module, instruction.type);
  return instruction.type &&
         (changes_sign || spirv_computes_on_small_floats(module, instruction)) &&
         spirv_has_capability(module, SpvCapabilityBFloat16ArithmeticINTEL);
}

// The opcode that stands in for the instruction without its operands, or its own.
static SpvOp shown_opcode(const struct spirv_module *module, struct spirv_instruction instruction) {
  if (is_bfloat16_arithmetic(module, instruction))
    return SpvOpUndef;
  switch (instruction.opcode) {
  case SpvOpSpecConstantOp:
    return is_untyped_chain(instruction.operands[0]) ? SpvOpConstantNull : SpvOpSpecConstantOp;
  case SpvOpPoisonKHR: // which may stand among the constants
  case SpvOpReadClockKHR:
  case SpvOpFPGARegINTEL:
  case SpvOpConstantPipeStorage: return SpvOpUndef;
  case SpvOpConstantFunctionPointerINTEL: return SpvOpConstantNull;
  case SpvOpExtInst:
    return is_printf(module, instruction) && !has_plain_format(module, instruction) ? SpvOpUndef
                                                                                    : SpvOpExtInst;
  default: return works_on_each_pointer(module, instruction) ? SpvOpUndef : instruction.opcode;
  }
}

bool spirv_has_stand_in(const struct spirv_module *module, struct spirv_instruction instruction) {
  return shown_opcode(module, instruction) != instruction.opcode ||
         instruction.opcode == SpvOpReadPipeBlockingINTEL ||
         instruction.opcode == SpvOpWritePipeBlockingINTEL;
}

static bool is_null_index(const struct spirv_module *module, struct spirv_instruction constant) {
  return constant.opcode == SpvOpConstantNull &&
         spirv_opcode_of(module, constant.type) == SpvOpTypeInt &&
         spirv_scalar_bits(module, constant.type) == 32;
}

static void append_zero(struct spirv_instruction null, struct text *copy) {
  const uint32_t zero[] = {4U << SpvWordCountShift | SpvOpConstant, null.type, null.result, 0};
  text_append(copy, zero, sizeof zero);
}

static void copy_as(struct spirv_view *view, struct spirv_instruction instruction, SpvOp opcode) {
  const struct spirv_module *module = view->slice.module;
  struct text *copy = &view->binary;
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

static void copy_instruction(struct spirv_view *view, struct spirv_instruction instruction) {
  const struct spirv_module *module = view->slice.module;
  if (spirv_is_hidden_from_validator(module, instruction) ||
      (view->repairs && spirv_repair_drops(module, instruction)))
    return;
  if (is_null_index(module, instruction))
    append_zero(instruction, &view->binary);
  else if (!view->repairs || !spirv_repair_rewrite(&view->slice, instruction, &view->binary))
    copy_as(view, instruction, shown_opcode(module, instruction));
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

static void copy_block_without_edges(struct spirv_view *view, const struct spirv_block *block,
                                     spirv_id first_dead_end) {
  const struct spirv_module *module = view->slice.module;
  struct text *copy = &view->binary;
  copy_instruction(view, spirv_definition(module, block->label));
  SPIRV_FOR_EACH (instruction, module, block->body) {
    if (instruction.opcode == SpvOpPhi)
      copy_as(view, instruction, SpvOpUndef);
    else
      copy_instruction(view, instruction);
  }
  if (copy->failed)
    return;
  const struct spirv_instruction branch = spirv_at(module, block->terminator);
  uint32_t *operands = (uint32_t *)(copy->data + copy->size) - branch.operand_count;
  spirv_visit_operands(module, branch, redirect,
                       &(struct redirection){module, operands, first_dead_end});
}

static void copy_without_edges(struct spirv_view *view, const struct spirv_function *function) {
  const struct spirv_module *module = view->slice.module;
  struct text *copy = &view->binary;
  if (copy->failed)
    return;
  uint32_t *bound = (uint32_t *)copy->data + BOUND_WORD;
  const spirv_id first_dead_end = *bound;
  *bound += DEAD_END_COUNT;
  const struct spirv_range head = {function->range.begin,
                                   spirv_definition(module, function->blocks[0].label).offset};
  SPIRV_FOR_EACH (instruction, module, head)
    copy_instruction(view, instruction);
  const uint32_t *order = view->repairs ? spirv_block_order(view->arena, module, function) : NULL;
  for (uint32_t index = 0; index < function->block_count; index++)
    copy_block_without_edges(view, &function->blocks[order ? order[index] : index], first_dead_end);
  append_dead_ends(first_dead_end, copy);
  const uint32_t end = 1U << SpvWordCountShift | SpvOpFunctionEnd;
  text_append(copy, &end, sizeof end);
}

static void copy_function(struct spirv_view *view, const struct spirv_function *function) {
  if (spirv_is_long_function(function) || (view->repairs && function->block_count))
    copy_without_edges(view, function);
  else
    SPIRV_FOR_EACH (instruction, view->slice.module, function->range)
      copy_instruction(view, instruction);
}

enum function_choice { DECLARATIONS = 1, DEFINITIONS = 2 };

static void copy_functions(struct spirv_view *view, unsigned choice) {
  const struct spirv_module *module = view->slice.module;
  for (size_t index = 0; index < module->function_count; index++) {
    const struct spirv_function *function = &module->functions[index];
    const bool is_chosen = choice & (function->block_count ? DEFINITIONS : DECLARATIONS);
    if (is_chosen && spirv_slice_holds(&view->slice, spirv_definition(module, function->id)))
      copy_function(view, function);
  }
}

void spirv_fill_view(struct spirv_view *view) {
  const struct spirv_module *module = view->slice.module;
  text_clear(&view->binary);
  if (view->repairs)
    spirv_repair_header(module, &view->binary);
  else
    text_append(&view->binary, module->words, SPIRV_HEADER_WORDS * sizeof *module->words);
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (spirv_slice_holds(&view->slice, instruction))
      copy_instruction(view, instruction);
  if (view->repairs)
    copy_functions(view, DECLARATIONS);
  copy_functions(view, view->repairs ? DEFINITIONS : DECLARATIONS | DEFINITIONS);
}
