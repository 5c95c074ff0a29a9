// Calls, which are all inlined.
#include "interp/lower/tables.h"
#include "spirv/debug.h"

enum { CALL_DEPTH_LIMIT = 256, FUNCTION_ALIGNMENT = 4096 };

uint32_t lower_slots_for(struct lowering *lowering, spirv_id type) {
  const struct leaves leaves = lower_leaves(lowering, type);
  const uint32_t first = (uint32_t)lowering->function->slots.count;
  for (size_t index = 0; index < leaves.count; index++)
    ir_slot(lowering->function, lower_leaf_type(leaves.items[index]), NULL);
  return first;
}

void lower_set_slots(struct lowering *lowering, uint32_t first, struct scalars value) {
  for (uint32_t index = 0; index < value.count; index++)
    ir_set(lowering->function, first + index, value.items[index]);
}

struct scalars lower_get_slots(struct lowering *lowering, uint32_t first, spirv_id type) {
  const struct scalars value = lower_scalars(lowering, lower_leaves(lowering, type).count);
  for (uint32_t index = 0; index < value.count; index++)
    value.items[index] = ir_get(lowering->function, first + index);
  return value;
}

static bool is_by_value(const struct lowering *lowering, spirv_id parameter) {
  const struct spirv_decorations decorations = spirv_decorations(lowering->module, parameter);
  for (size_t index = 0; index < decorations.count; index++)
    if (decorations.items[index].kind == SpvDecorationFuncParamAttr &&
        decorations.items[index].operands[0] == SpvFunctionParameterAttributeByVal)
      return true;
  return false;
}

static bool is_being_inlined(const struct lowering *lowering, const struct spirv_function *callee) {
  const struct inline_frame *frame = lowering->frame;
  while (frame && frame->function != callee)
    frame = frame->caller;
  return frame;
}

static void define_parameter(struct lowering *lowering, spirv_id parameter, struct scalars value) {
  const spirv_id type = spirv_type_of(lowering->module, parameter);
  lower_require_type(lowering, value, type);
  lower_accept_decorations(lowering, parameter);
  if (lowering->frame && is_by_value(lowering, parameter)) {
    const spirv_id pointee = lower_pointee(lowering, type);
    const uint64_t size = lower_size_of(lowering, pointee);
    const unsigned alignment = spirv_layout_of(lowering->module, pointee).alignment;
    const struct location from = {value.items[0], lower_space(lowering, type), 1};
    value = lower_scalars(lowering, 1);
    value.items[0] = lower_new_variable(lowering, parameter, size);
    lower_copy(lowering, (struct location){value.items[0], SPACE_PRIVATE, alignment}, from,
               ir_constant(lowering->function, IR_64, size), pointee);
  }
  *lower_facts(lowering, parameter) = (struct id_facts){.value = value, .is_known = true};
}

// What is read through a pointer that outlives the call then counts as never written.
static void forget_variables(struct lowering *lowering, const struct spirv_function *callee) {
  SPIRV_FOR_EACH (instruction, lowering->module, callee->blocks[0].body)
    if (instruction.opcode == SpvOpVariable) {
      struct ir_value *forget = ir_add(lowering->function, IR_FORGET, IR_VOID, NULL, 0);
      forget->variable = lower_value(lowering, instruction.result).items[0]->variable;
      forget->constant = IR_LIFE_ENDS;
    }
}

struct scalars lower_inline(struct lowering *lowering, spirv_id id, const struct scalars *arguments,
                            size_t count) {
  struct ir_function *function = lowering->function;
  const struct spirv_function *callee = spirv_function(lowering->module, id);
  if (!callee || callee->parameter_count != count)
    lower_refuse(lowering, "%%%u is not a function of %zu parameters", id, count);
  const char *name = spirv_function_name(lowering->module, id);
  const uint32_t depth = lowering->frame ? lowering->frame->depth + 1 : 0;
  if (!callee->block_count)
    lower_refuse(lowering, "function '%s' is not defined in this module", name ? name : "");
  if (is_being_inlined(lowering, callee))
    lower_refuse(lowering, "function '%s' calls itself, which OpenCL forbids", name ? name : "");
  if (depth > CALL_DEPTH_LIMIT)
    lower_refuse(lowering, "calls nest more than the limit of %d deep", CALL_DEPTH_LIMIT);
  lower_accept_mask(lowering, SPIRV_KIND_FUNCTION_CONTROL, callee->control);
  lower_accept_decorations(lowering, id);
  lower_accept_modes(lowering, id);
  for (size_t index = 0; index < count; index++)
    define_parameter(lowering, callee->parameters[index], arguments[index]);

  const struct spirv_instruction call = lowering->instruction;
  const struct place *place = function->place;
  struct inline_frame frame = {callee,
                               lowering->frame,
                               depth,
                               .continuation = ir_block(function),
                               .first_result_slot = lower_slots_for(lowering, callee->return_type),
                               .line = *place};
  frame.line.function = frame.name = name;
  frame.line.caller = frame.call = depth ? lower_caller(name, place) : NULL;
  lowering->frame = &frame;
  lower_begin_stack(lowering);
  lower_blocks(lowering);
  lowering->frame = frame.caller;
  lowering->instruction = call;
  function->place = place;
  ir_insert_at_end(function, frame.continuation);
  if (lowering->frame && lowering->variant->tracks_lifetimes)
    forget_variables(lowering, callee);
  return lower_get_slots(lowering, frame.first_result_slot, callee->return_type);
}

static struct scalars call_with_operands(struct lowering *lowering, spirv_id callee) {
  const size_t count = lowering->instruction.operand_count - 1;
  struct scalars *arguments = ARENA_ARRAY(lowering->function->scratch, struct scalars, count);
  for (size_t index = 0; index < count; index++)
    arguments[index] = lower_operand(lowering, index + 1);
  return lower_inline(lowering, callee, arguments, count);
}

static bool have_same_scalars(struct lowering *lowering, spirv_id a, spirv_id b) {
  const struct leaves left = lower_leaves(lowering, a), right = lower_leaves(lowering, b);
  bool same = left.count == right.count;
  for (size_t index = 0; same && index < left.count; index++)
    same = left.items[index].bits == right.items[index].bits &&
           left.items[index].kind == right.items[index].kind;
  return same;
}

static bool fits_call(struct lowering *lowering, const struct spirv_function *callee) {
  bool fits = callee && callee->block_count && !is_being_inlined(lowering, callee) &&
              callee->parameter_count == lowering->instruction.operand_count - 1 &&
              have_same_scalars(lowering, callee->return_type, lowering->instruction.type);
  for (size_t index = 0; fits && index < callee->parameter_count; index++)
    fits = have_same_scalars(lowering, spirv_type_of(lowering->module, callee->parameters[index]),
                             lower_operand_type(lowering, index + 1));
  return fits;
}

// SPIR-V does not carry a function's alignment, so each gets a page. C++ needs the lowest bit
// clear, since in a pointer to a member function that bit means "virtual".
uint32_t lower_function_address(struct lowering *lowering, spirv_id id) {
  const struct spirv_function *function = spirv_function(lowering->module, id);
  if (!function)
    lower_refuse(lowering, "%%%u is not a function", id);
  const size_t number = (size_t)(function - lowering->module->functions) + 1;
  if (number > UINT32_MAX / FUNCTION_ALIGNMENT)
    lower_refuse(lowering, "only the first %u functions have addresses",
                 UINT32_MAX / FUNCTION_ALIGNMENT);
  return (uint32_t)number * FUNCTION_ALIGNMENT;
}

// The call tries each function whose address is taken.
static struct scalars call_through_pointer(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  struct ir_value *pointer = lower_scalar(lowering, 0);
  const uint32_t slots = lower_slots_for(lowering, lowering->instruction.type);
  struct ir_block *done = ir_block(function);
  SPIRV_FOR_EACH (constant, lowering->module, lowering->module->declarations) {
    if (constant.opcode != SpvOpConstantFunctionPointerINTEL ||
        !fits_call(lowering, spirv_function(lowering->module, constant.operands[0])))
      continue;
    struct ir_block *match = ir_block(function), *rest = ir_block(function);
    const uint32_t address = lower_function_address(lowering, constant.operands[0]);
    ir_branch(function, ir_with(function, IR_EQ, pointer, address), match, rest);
    ir_insert_at_end(function, match);
    lower_set_slots(lowering, slots, call_with_operands(lowering, constant.operands[0]));
    ir_jump(function, done);
    ir_insert_at_end(function, rest);
  }
  lower_dead_end(lowering,
                 "call through a pointer to no function of this type, or to one that is running");
  ir_insert_at_end(function, done);
  return lower_get_slots(lowering, slots, lowering->instruction.type);
}

bool lower_calls(struct lowering *lowering) {
  if (lowering->instruction.opcode == SpvOpFunctionCall)
    lower_define(lowering, call_with_operands(lowering, lowering->instruction.operands[0]));
  else if (lowering->instruction.opcode == SpvOpFunctionPointerCallINTEL)
    lower_define(lowering, call_through_pointer(lowering));
  else
    return false;
  return true;
}
