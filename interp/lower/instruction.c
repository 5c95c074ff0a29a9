// Finds each instruction's family, and holds what all families use to get at values.
#include "interp/lower/tables.h"

enum { CONSTANT_DEPTH_LIMIT = 2 * SPIRV_NESTING_LIMIT, IDS_IN_PAGE = 256 };

bool lower_no_meaning(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  switch (instruction.opcode) {
  case SpvOpNop:
  case SpvOpLoopMerge:
  case SpvOpSelectionMerge:
  case SpvOpLoopControlINTEL:
  case SpvOpLifetimeStop:
  case SpvOpAliasDomainDeclINTEL:
  case SpvOpAliasScopeDeclINTEL:
  case SpvOpAliasScopeListDeclINTEL: return true;
  case SpvOpExtInst: {
    const enum spirv_set set = spirv_set_of(lowering->module, instruction.operands[0]);
    return set != SPIRV_SET_OPENCL && set != SPIRV_SET_UNKNOWN; // debug or other information
  }
  default: return false;
  }
}

void lower_instruction(struct lowering *lowering) {
  for (lower_family *const *family = lowering->families; *family; family++)
    if ((*family)(lowering))
      return;
  lower_refuse(lowering, "the interpreter does not support this instruction");
}

spirv_id lower_enclosing_function(const struct lowering *lowering, unsigned outward) {
  const struct inline_frame *frame = lowering->frame;
  for (; frame && outward; outward--)
    frame = frame->caller;
  return frame ? frame->function->id : 0;
}

void lower_begin(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  lowering->tables = ARENA_NEW(function->scratch, struct lowering_tables);
  lowering->tables->id_pages =
      ARENA_ARRAY(function->scratch, struct id_facts *, lowering->module->bound / IDS_IN_PAGE + 1);
  ir_insert_at_end(function, ir_block(function));
  struct ir_block *body = ir_block(function);
  ir_jump(function, body);
  lowering->tables->entry_end = function->block->last;
  ir_insert_at_end(function, body);
}

struct id_facts *lower_facts(struct lowering *lowering, spirv_id id) {
  struct id_facts **page = &lowering->tables->id_pages[id / IDS_IN_PAGE];
  if (!*page)
    *page = ARENA_ARRAY(lowering->function->scratch, struct id_facts, IDS_IN_PAGE);
  return &(*page)[id % IDS_IN_PAGE];
}

void lower_refuse(struct lowering *lowering, const char *format, ...) {
  struct error cause;
  va_list arguments;
  va_start(arguments, format);
  error_set_list(&cause, format, arguments);
  va_end(arguments);
  spirv_fail(lowering->function->arena, lowering->module, lowering->instruction, "%s",
             cause.message);
}

static bool is_free_of_blocks(struct scalars value) {
  for (size_t index = 0; index < value.count; index++)
    if (value.items[index]->block)
      return false;
  return true;
}

// What the module declares outside functions is lowered where it is first needed.
static struct scalars lower_global(struct lowering *lowering, struct spirv_instruction definition) {
  struct id_facts *facts = lower_facts(lowering, definition.result);
  if (++lowering->tables->constant_depth > CONSTANT_DEPTH_LIMIT)
    lower_refuse(lowering, "its constants nest more than %d deep", CONSTANT_DEPTH_LIMIT);
  const struct spirv_instruction user = lowering->instruction;
  lowering->instruction = definition;
  lower_instruction(lowering);
  if (!facts->is_known)
    lower_refuse(lowering, "this is not a value");
  lowering->instruction = user;
  lowering->tables->constant_depth--;
  facts->is_known = is_free_of_blocks(facts->value);
  return facts->value;
}

struct scalars lower_value(struct lowering *lowering, spirv_id id) {
  const struct spirv_instruction definition = spirv_definition(lowering->module, id);
  if (!definition.type || definition.opcode == SpvOpFunction)
    lower_refuse(lowering, "%%%u is not a value", id);
  const struct id_facts *facts = lower_facts(lowering, id);
  if (!facts->is_known && definition.offset >= lowering->module->globals.end)
    lower_refuse(lowering, "%%%u is used before it is defined", id);
  const struct scalars value = facts->is_known ? facts->value : lower_global(lowering, definition);
  if (definition.opcode == SpvOpVariable && value.items[0]->variable->place &&
      !value.items[0]->variable->place->line)
    value.items[0]->variable->place = lowering->function->place;
  return value;
}

struct scalars lower_scalars(struct lowering *lowering, size_t count) {
  return (struct scalars){ARENA_ARRAY(lowering->function->scratch, struct ir_value *, count),
                          (uint32_t)count};
}

spirv_id lower_operand_id(struct lowering *lowering, size_t index) {
  if (index >= lowering->instruction.operand_count)
    lower_refuse(lowering, "it has too few operands");
  return lowering->instruction.operands[index];
}

spirv_id lower_operand_type(struct lowering *lowering, size_t index) {
  return spirv_type_of(lowering->module, lower_operand_id(lowering, index));
}

struct scalars lower_operand(struct lowering *lowering, size_t index) {
  return lower_value(lowering, lower_operand_id(lowering, index));
}

struct ir_value *lower_scalar(struct lowering *lowering, size_t index) {
  const struct scalars value = lower_operand(lowering, index);
  if (value.count != 1)
    lower_refuse(lowering, "%%%u is not a scalar", lower_operand_id(lowering, index));
  return value.items[0];
}

uint64_t lower_constant_operand(struct lowering *lowering, size_t index) {
  const struct ir_value *value = lower_scalar(lowering, index);
  if (value->op != IR_CONSTANT)
    lower_refuse(lowering, "%%%u is not a constant", lower_operand_id(lowering, index));
  return value->constant;
}

struct ir_value *lower_component(struct lowering *lowering, size_t index, size_t component) {
  const struct scalars value = lower_operand(lowering, index);
  if (value.count != 1 && component >= value.count)
    lower_refuse(lowering, "%%%u has too few components", lower_operand_id(lowering, index));
  return value.items[value.count == 1 ? 0 : component];
}

struct ir_value *lower_integer(struct lowering *lowering, size_t index, unsigned bits,
                               bool is_signed) {
  struct ir_value *value = lower_scalar(lowering, index);
  const struct type_leaf leaf =
      lower_leaves(lowering, lower_operand_type(lowering, index)).items[0];
  if (leaf.kind == LEAF_POINTER)
    lower_refuse(lowering, "%%%u is not an integer", lower_operand_id(lowering, index));
  if (leaf.kind == LEAF_BOOL)
    value = lower_wrap(lowering, value, 1);
  return ir_resize(lowering->function, value, leaf.bits, bits, is_signed);
}

void lower_define(struct lowering *lowering, struct scalars result) {
  lower_require_type(lowering, result, lowering->instruction.type);
  lower_accept_decorations(lowering, lowering->instruction.result);
  struct id_facts *facts = lower_facts(lowering, lowering->instruction.result);
  facts->value = result;
  facts->is_known = true;
}

void lower_define_scalar(struct lowering *lowering, struct ir_value *result) {
  const struct scalars value = lower_scalars(lowering, 1);
  value.items[0] = result;
  lower_define(lowering, value);
}

struct ir_value *lower_sign_extend(struct lowering *lowering, struct ir_value *value,
                                   unsigned bits) {
  return ir_resize(lowering->function, value, bits, ir_bits(value->type), true);
}

struct ir_value *lower_wrap(struct lowering *lowering, struct ir_value *value, unsigned bits) {
  return ir_resize(lowering->function, value, ir_bits(value->type), bits, false);
}

struct ir_value *lower_from_half(struct lowering *lowering, struct ir_value *value, unsigned bits) {
  return bits == 16 ? ir_unary(lowering->function, IR_HALF_TO_FLOAT, IR_32, value) : value;
}

struct ir_value *lower_to_half(struct lowering *lowering, struct ir_value *value, unsigned bits) {
  return bits == 16 ? ir_unary(lowering->function, IR_FLOAT_TO_HALF, IR_32, value) : value;
}
