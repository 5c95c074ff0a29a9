#include "spirv/validate/slice.h"

#include "base/vector.h"
#include "spirv/validate/view.h"

struct closure {
  struct arena *arena;
  const struct spirv_slice *slice;
  VECTOR(spirv_id) unvisited;
};

// The id that an instruction defines or is about, or 0 if it belongs in every slice.
static spirv_id subject_of(struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpEntryPoint: return instruction.operands[1];
  case SpvOpName:
  case SpvOpMemberName:
  case SpvOpDecorate:
  case SpvOpDecorateId:
  case SpvOpDecorateString:
  case SpvOpMemberDecorate:
  case SpvOpMemberDecorateString:
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId:
  case SpvOpTypeForwardPointer: return instruction.operands[0];
  default: return instruction.result;
  }
}

bool spirv_slice_holds(const struct spirv_slice *slice, struct spirv_instruction instruction) {
  const spirv_id subject = subject_of(instruction);
  return !slice->last_slice || !subject || subject >= slice->module->bound ||
         slice->last_slice[subject] == slice->number;
}

static void include(struct closure *closure, spirv_id id) {
  const struct spirv_slice *slice = closure->slice;
  if (!id || id >= slice->module->bound || slice->last_slice[id] == slice->number)
    return;
  slice->last_slice[id] = slice->number;
  VECTOR_PUSH(closure->arena, &closure->unvisited, id);
}

static void include_operand(void *closure, struct spirv_instruction instruction,
                            struct spirv_operand operand) {
  if (spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID)
    include(closure, instruction.operands[operand.index]);
}

static void include_references(struct closure *closure, struct spirv_instruction instruction) {
  const struct spirv_module *module = closure->slice->module;
  if (spirv_is_hidden_from_validator(module, instruction))
    return;
  include(closure, instruction.type);
  spirv_visit_operands(module, instruction, include_operand, closure);
}

static void visit_included(struct closure *closure) {
  const struct spirv_slice *slice = closure->slice;
  while (closure->unvisited.count) {
    const spirv_id id = closure->unvisited.items[--closure->unvisited.count];
    const struct spirv_function *function = spirv_function(slice->module, id);
    const struct spirv_instruction definition = spirv_definition(slice->module, id);
    if (!function && definition.offset)
      include_references(closure, definition);
    if (!function)
      continue;
    SPIRV_FOR_EACH (instruction, slice->module, function->range) {
      slice->last_slice[instruction.result] = slice->number;
      include_references(closure, instruction);
    }
  }
}

// Those that may be declared only once. Two in different slices would go unnoticed.
static bool is_unique_type(SpvOp opcode) {
  return spirv_is_type(opcode) && opcode != SpvOpTypeArray && opcode != SpvOpTypeStruct &&
         opcode != SpvOpTypePointer;
}

// Declarations must come before the first definition, so every slice has those too.
static void include_common_ids(struct closure *closure) {
  const struct spirv_module *module = closure->slice->module;
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (is_unique_type(instruction.opcode))
      include(closure, instruction.result);
  bool has_definition = false;
  for (size_t index = 0; index < module->function_count; index++) {
    const struct spirv_function *function = &module->functions[index];
    if (!function->block_count || !has_definition)
      include(closure, function->id);
    has_definition |= function->block_count > 0;
  }
}

// An annotation brings in what it refers to, which may have annotations in its turn.
static void close_slice(struct closure *closure) {
  const struct spirv_slice *slice = closure->slice;
  while (closure->unvisited.count) {
    visit_included(closure);
    SPIRV_FOR_EACH (instruction, slice->module, slice->module->globals)
      if (!instruction.result && spirv_slice_holds(slice, instruction))
        include_references(closure, instruction);
  }
}

// Decoration groups and continued instructions tie ids together in ways that are not followed.
static bool can_be_sliced(const struct spirv_module *module) {
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (instruction.opcode == SpvOpDecorationGroup)
      return false;
  return !spirv_has_capability(module, SpvCapabilityLongConstantCompositeINTEL);
}

bool spirv_next_slice(struct arena *arena, struct spirv_slice *slice) {
  const struct spirv_module *module = slice->module;
  const size_t first = (size_t)slice->number++ * SPIRV_SLICE_ENTRY_POINTS;
  const size_t end = first + SPIRV_SLICE_ENTRY_POINTS;
  if (!first && end < module->entry_point_count && can_be_sliced(module))
    slice->last_slice = ARENA_ARRAY(arena, uint32_t, module->bound);
  if (!slice->last_slice)
    return !first;
  if (first >= module->entry_point_count)
    return false;

  struct closure closure = {arena, slice};
  include_common_ids(&closure);
  for (size_t index = first; index < end && index < module->entry_point_count; index++)
    include(&closure, module->entry_points[index].function);
  for (spirv_id id = 1; end >= module->entry_point_count && id < module->bound; id++)
    if (!slice->last_slice[id]) // the last slice takes all that the others left
      include(&closure, id);
  close_slice(&closure);
  return true;
}
