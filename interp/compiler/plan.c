#include "interp/compiler/plan.h"

enum { WIDEST_SPACING = 64 }; // in bytes; beyond it the time goes to memory, and not to addresses

// The local or private variable whose start is the root, or NULL.
static const struct ir_variable *root_variable(const struct code *code,
                                               const struct memory_op *memory) {
  if (!plan_is_constant(code, memory->root))
    return NULL;
  const uint64_t root = code->constants[memory->root / sizeof(uint64_t)];
  for (size_t index = 0; index < code->variable_count; index++)
    if (pointer_to_object(code->variables[index]->object) == root)
      return code->variables[index];
  return NULL;
}

static enum memory_space likely_space(const struct code *code, const struct memory_op *memory) {
  const struct ir_variable *variable = root_variable(code, memory);
  return memory->access->space == SPACE_GENERIC && variable ? variable->space
                                                            : memory->access->space;
}

static enum lane_layout likely_layout(const struct region_target *target,
                                      const struct memory_op *memory) {
  const enum memory_space space = likely_space(target->code, memory);
  if (space == SPACE_PRIVATE && !target->key.is_lone)
    return LAYOUT_PRIVATE;
  return space == SPACE_LOCAL && target->variant.packing == PACKING_IN_TURN ? LAYOUT_COPIES
                                                                            : LAYOUT_FLAT;
}

uint64_t plan_known_size(const struct region_target *target, uint32_t op, enum lane_layout layout) {
  const struct memory_op *memory = target->code->prologue[op].memory;
  const struct ir_variable *variable = root_variable(target->code, memory);
  const bool is_certain = variable && variable->space == likely_space(target->code, memory) &&
                          (variable->space == SPACE_PRIVATE || variable->space == SPACE_LOCAL) &&
                          layout == likely_layout(target, memory);
  return is_certain ? variable->size : 0;
}

uint32_t plan_widest(const struct region_target *target, uint32_t op) {
  const struct stride stride = target->code->steps[op].stride;
  uint32_t widest = CHUNK_LANES;
  if (stride.conditions & STRIDE_GROUP_WIDTH)
    widest = target->key.group_width;
  if (stride.conditions & STRIDE_TASK_WIDTH && target->key.task_width < widest)
    widest = target->key.task_width;
  return widest;
}

struct access_plan plan_access(const struct region_target *target, uint32_t op, uint32_t width) {
  const struct memory_op *memory = target->code->prologue[op].memory;
  const struct step *step = &target->code->steps[op];
  const enum lane_layout layout = likely_layout(target, memory);
  const struct access_plan scattered = {layout, FORM_SCATTERED, .may_scatter = true};
  const bool has_uniform_result = step->kind == STEP_READ && memory->result.is_uniform;
  if (has_uniform_result)
    return (struct access_plan){LAYOUT_FLAT, FORM_ONE_PLACE};
  if (width == 1 || (!memory->index.size && layout != LAYOUT_COPIES))
    return (struct access_plan){layout, FORM_ONE_PLACE};
  const bool spans_rows = plan_widest(target, op) < width;
  if (!step->stride.is_known || (spans_rows && !step->stride.step) || layout == LAYOUT_COPIES)
    return scattered;

  const bool is_doubtful = spans_rows || step->stride.conditions & STRIDE_LIKELY;
  if (!step->stride.step)
    return (struct access_plan){layout, FORM_ONE_PLACE, .may_scatter = is_doubtful};
  const int64_t bytes = (int64_t)step->stride.step * memory->scale;
  const int64_t pitch = bytes % memory->access->size ? 0 : bytes / memory->access->size;
  const bool is_line = layout == LAYOUT_FLAT && pitch > 0 && pitch <= FRAME_MAX_COMPONENTS &&
                       !(bytes & memory->alignment_mask) &&
                       (step->kind == STEP_READ ? pitch >= memory->count : pitch == memory->count);
  if (is_line)
    return (struct access_plan){layout, FORM_LINE, (uint32_t)pitch, is_doubtful};
  const bool is_spaced = layout == LAYOUT_FLAT && memory->count == 1 && !spans_rows && bytes > 0 &&
                         bytes <= WIDEST_SPACING && !(bytes & memory->alignment_mask);
  return (struct access_plan){layout, FORM_SCATTERED, .may_scatter = true,
                              .spacing = is_spaced ? (uint32_t)bytes : 0};
}
