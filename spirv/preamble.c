// Indexes what comes before the types: capabilities, entry points, modes and decorations.
#include "spirv/index.h"
#include "spirv/operands.h"

#include <stdlib.h>

// Groups multiply decorations, so a small module could ask for any number.
enum { GROUP_EXPANSION_LIMIT = 1 << 22 };

struct preamble {
  struct spirv_module *module;
  VECTOR(struct spirv_entry_point) entry_points;
  VECTOR(uint32_t) group_uses; // offsets
  bool has_memory_model, has_source;
};

// The instruction's operands are the target, perhaps a member, the kind, and the rest.
static void annotate(struct spirv_module *module, spirv_annotations *annotations,
                     struct spirv_instruction instruction, bool has_member) {
  const uint32_t *operands = instruction.operands, skipped = 2 + has_member;
  VECTOR_PUSH(module->index->arena, annotations,
              (struct spirv_decoration){.kind = operands[skipped - 1],
                                        .member = has_member ? operands[1] : SPIRV_NO_MEMBER,
                                        .operands = operands + skipped,
                                        .operand_count = instruction.operand_count - skipped,
                                        .target = operands[0]});
}

static void add_entry_point(struct preamble *preamble, struct spirv_instruction instruction) {
  const struct spirv_module *module = preamble->module;
  const char *name = spirv_string_at(instruction.operands + 2);
  const uint32_t skipped = 2 + spirv_string_words(name);
  if (!spirv_function(module, instruction.operands[1]))
    SPIRV_REFUSE(module, instruction, "%%%u is not a function", instruction.operands[1]);
  VECTOR_PUSH(module->index->arena, &preamble->entry_points,
              (struct spirv_entry_point){instruction.operands[0], instruction.operands[1], name,
                                         instruction.operands + skipped,
                                         instruction.operand_count - skipped});
}

static void note(struct preamble *preamble, struct spirv_instruction instruction) {
  struct spirv_module *module = preamble->module;
  struct spirv_index *index = module->index;
  const uint32_t *operands = instruction.operands;
  switch (instruction.opcode) {
  case SpvOpCapability: *map_slot(index->arena, &index->capabilities, operands[0]) = true; break;
  case SpvOpMemoryModel:
    preamble->has_memory_model = true;
    module->addressing_model = operands[0];
    module->memory_model = operands[1];
    module->address_bits = operands[0] == SpvAddressingModelPhysical32 ? 32 : 64;
    break;
  case SpvOpSource:
    if (preamble->has_source)
      break;
    preamble->has_source = true;
    module->source_language = operands[0];
    module->source_version = operands[1];
    break;
  case SpvOpEntryPoint: add_entry_point(preamble, instruction); break;
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId: annotate(module, &index->execution_modes, instruction, false); break;
  case SpvOpDecorate:
  case SpvOpDecorateId:
  case SpvOpDecorateString: annotate(module, &index->decorations, instruction, false); break;
  case SpvOpMemberDecorate:
  case SpvOpMemberDecorateString: annotate(module, &index->decorations, instruction, true); break;
  case SpvOpGroupDecorate:
  case SpvOpGroupMemberDecorate:
    VECTOR_PUSH(index->arena, &preamble->group_uses, instruction.offset);
    break;
  default: break;
  }
}

static int compare_annotations(const void *first, const void *second) {
  const struct spirv_decoration *left = first, *right = second;
  if (left->target != right->target)
    return left->target < right->target ? -1 : 1;
  if (left->operands != right->operands)
    return left->operands < right->operands ? -1 : 1;
  return (left->member > right->member) - (left->member < right->member);
}

static void sort_annotations(spirv_annotations *annotations) {
  if (annotations->count)
    qsort(annotations->items, annotations->count, sizeof *annotations->items, compare_annotations);
}

static void expand_group(const struct spirv_module *module, struct spirv_instruction use,
                         spirv_annotations *expanded) {
  if (spirv_opcode_of(module, use.operands[0]) != SpvOpDecorationGroup)
    SPIRV_REFUSE(module, use, "%%%u is not a decoration group", use.operands[0]);
  const struct spirv_decorations group =
      spirv_annotations_of(&module->index->decorations, use.operands[0]);
  const bool has_members = use.opcode == SpvOpGroupMemberDecorate;
  for (uint32_t operand = 1; operand < use.operand_count; operand += 1 + has_members) {
    if (expanded->count + group.count > GROUP_EXPANSION_LIMIT)
      SPIRV_REFUSE(module, use, "groups give more than the limit of %d decorations",
                   GROUP_EXPANSION_LIMIT);
    for (size_t index = 0; index < group.count; index++) {
      struct spirv_decoration decoration = group.items[index];
      decoration.target = use.operands[operand];
      decoration.member = has_members ? use.operands[operand + 1] : SPIRV_NO_MEMBER;
      VECTOR_PUSH(module->index->arena, expanded, decoration);
    }
  }
}

static void finish_decorations(const struct preamble *preamble) {
  const struct spirv_module *module = preamble->module;
  struct spirv_index *index = module->index;
  sort_annotations(&index->decorations);
  spirv_annotations expanded = {0};
  VECTOR_FOR_EACH (offset, &preamble->group_uses)
    expand_group(module, spirv_at(module, *offset), &expanded);
  VECTOR_FOR_EACH (decoration, &expanded)
    VECTOR_PUSH(index->arena, &index->decorations, *decoration);
  if (expanded.count)
    sort_annotations(&index->decorations);
  VECTOR_FOR_EACH (decoration, &index->decorations)
    if (decoration->target && decoration->target < module->bound)
      index->ids[decoration->target].is_decorated = true;
}

void spirv_index_preamble(struct spirv_module *module) {
  struct preamble preamble = {module};
  SPIRV_FOR_EACH (instruction, module, module->globals)
    note(&preamble, instruction);
  if (!preamble.has_memory_model)
    SPIRV_REFUSE(module, spirv_absent_instruction(), "the module has no OpMemoryModel");
  sort_annotations(&module->index->execution_modes);
  finish_decorations(&preamble);

  module->entry_points = preamble.entry_points.items;
  module->entry_point_count = preamble.entry_points.count;
  for (size_t index = module->entry_point_count; index--;) {
    const struct spirv_entry_point *entry_point = &module->entry_points[index];
    const struct spirv_function *function = spirv_function(module, entry_point->function);
    module->index->entry_point_of[function - module->functions] = entry_point;
  }
}
