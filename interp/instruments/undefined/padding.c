// A copy of raw memory has no type, so whether it moves padding is told by where its bits came
// from. While types are still at hand, this notes what will give each origin its role:
//
//   - the layout of each variable and of what each argument points to;
//   - for a store to a member, the struct around it, since memory may be declared as anything;
//   - for a variable that may come to live in registers, undefined values stored in its padding.
#include "interp/instruments/undefined/undefined.h"

enum { MOST_MARKED_BYTES = 256 };

static struct undefined_plan *plan_of(const struct ir_function *function) {
  return function->instrumentation->undefined;
}

void undefined_begin_kernel(struct lowering *lowering) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_function *kernel =
      spirv_function(module, lower_enclosing_function(lowering, 0));
  struct undefined_plan *plan = ARENA_NEW(lowering->function->arena, struct undefined_plan);
  lowering->function->instrumentation->undefined = plan;
  plan->argument_layouts = ARENA_ARRAY(lowering->function->arena, const struct type_layout *,
                                       kernel->parameter_count + 1);
  for (size_t i = 0; i < kernel->parameter_count; i++) {
    const spirv_id type = spirv_type_of(module, kernel->parameters[i]);
    const struct type_layout *layout =
        spirv_opcode_of(module, type) == SpvOpTypePointer
            ? layout_of(lowering, &plan->layouts, lower_pointee(lowering, type))
            : NULL;
    plan->argument_layouts[i] = layout && layout->size > 1 ? layout : NULL; // bytes hold anything
  }
}

static const struct type_layout *note_variable(struct lowering *lowering, spirv_id id) {
  struct undefined_plan *plan = plan_of(lowering->function);
  const struct type_layout *layout = layout_of(
      lowering, &plan->layouts, lower_pointee(lowering, spirv_type_of(lowering->module, id)));
  const struct ir_variable *variable = lower_value(lowering, id).items[0]->variable;
  *map_slot(lowering->function->arena, &plan->variable_layouts, (uintptr_t)variable->identity) =
      (uintptr_t)layout;
  return layout;
}

static bool can_mark(const struct ir_variable *variable, const struct type_layout *layout) {
  uint64_t marks = 0;
  for (uint64_t offset = 0; offset < layout->size; offset++)
    marks += layout->roles[offset] != BYTE_DATA;
  return marks * (variable->size / layout->size) <= MOST_MARKED_BYTES;
}

static void give_role(struct ir_function *function, const struct ir_variable *variable,
                      enum byte_role role) {
  *map_slot(function->arena, &plan_of(function)->roles, (uintptr_t)variable) = role;
}

// The undefined value names a copy of the variable that has the byte's role.
static void mark_byte(struct ir_function *function, struct ir_value *pointer, uint64_t offset,
                      enum byte_role role) {
  const struct ir_access byte = {
      .space = SPACE_PRIVATE, .size = 1, .count = 1, .alignment = 1, .is_check = true};
  struct ir_value *nothing = ir_add(function, IR_UNDEFINED, IR_32, NULL, 0);
  nothing->variable = arena_copy(function->arena, pointer->variable, sizeof *pointer->variable);
  give_role(function, nothing->variable, role);
  ir_store(function, byte, ir_with(function, IR_OFFSET, pointer, offset), &nothing);
}

static void start_life(struct lowering *lowering, spirv_id id) {
  const struct type_layout *layout = note_variable(lowering, id);
  struct ir_value *pointer = lower_value(lowering, id).items[0];
  if (!layout || !can_mark(pointer->variable, layout))
    return;
  give_role(lowering->function, pointer->variable, BYTE_DATA);
  for (uint64_t offset = 0; offset < layout->size; offset++)
    for (uint64_t byte = offset;
         layout->roles[offset] != BYTE_DATA && byte < pointer->variable->size; byte += layout->size)
      mark_byte(lowering->function, pointer, byte, layout->roles[offset]);
}

static bool is_variable(const struct spirv_module *module, spirv_id id, SpvStorageClass storage) {
  const struct spirv_instruction definition = spirv_definition(module, id);
  return definition.opcode == SpvOpVariable && definition.operands[0] == storage &&
         definition.operand_count == 1;
}

static void note_if_private(struct lowering *lowering, spirv_id id) {
  if (spirv_opcode_of(lowering->module, id) == SpvOpBitcast)
    id = spirv_definition(lowering->module, id).operands[0];
  if (is_variable(lowering->module, id, SpvStorageClassFunction))
    start_life(lowering, id);
}

// A local variable may first appear inside a constant pointer to one of its parts.
static void note_if_local(void *context, struct spirv_instruction instruction,
                          struct spirv_operand operand) {
  struct lowering *lowering = context;
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return;
  spirv_id id = instruction.operands[operand.index];
  while (spirv_opcode_of(lowering->module, id) == SpvOpSpecConstantOp &&
         spirv_opcode_of(lowering->module, spirv_type_of(lowering->module, id)) == SpvOpTypePointer)
    id = spirv_definition(lowering->module, id).operands[1];
  if (is_variable(lowering->module, id, SpvStorageClassWorkgroup))
    note_variable(lowering, id);
}

static void note_store(struct lowering *lowering, const struct ir_value *store) {
  struct arena *arena = lowering->function->arena;
  struct undefined_plan *plan = plan_of(lowering->function);
  const struct enclosure enclosure =
      layout_enclosure(lowering, &plan->layouts, lowering->instruction.operands[0]);
  if (enclosure.layout && !store->access->is_copy)
    *map_slot(arena, &plan->enclosures, (uintptr_t)store->access) =
        (uintptr_t)arena_copy(arena, &enclosure, sizeof enclosure);
}

void undefined_note_types(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  const struct ir_value *last = lowering->function->block->last;
  if (instruction.opcode == SpvOpStore && last && last->op == IR_STORE)
    note_store(lowering, last);
  if (instruction_name(lowering))
    spirv_visit_operands(lowering->module, instruction, note_if_local, lowering);
  else if (instruction.opcode == SpvOpVariable && last && last->op == IR_FORGET)
    note_if_private(lowering, instruction.result);
  else if (instruction.opcode == SpvOpLifetimeStart && last && last->op == IR_FORGET)
    note_if_private(lowering, instruction.operands[0]);
}
