// Variables. A built-in one is a private variable that is filled in when the kernel starts.
#include "interp/ir/local_variable.h"
#include "interp/lower/tables.h"

#include <ctype.h>

// Clang calls a parameter's copy "x.addr", an inlined variable "x.i", and a local one "kernel.x".
const char *lower_variable_name(struct arena *arena, const struct spirv_module *module,
                                spirv_id id) {
  const char *name = spirv_name(module, id);
  if (!name || !*name)
    return arena_format(arena, "%%%u", id);
  const char *dot = strrchr(name, '.');
  const char *suffix = strstr(name, ".addr") ? strstr(name, ".addr") : strstr(name, ".i");
  if (spirv_definition(module, id).offset >= module->globals.end)
    return suffix && suffix != name ? arena_copy(arena, name, (size_t)(suffix - name)) : name;
  return dot && dot != name && !isdigit((unsigned char)dot[1]) ? dot + 1 : name;
}

static struct ir_variable describe(struct lowering *lowering, spirv_id id, enum memory_space space,
                                   uint64_t size) {
  struct arena *arena = lowering->function->arena;
  if (size > UINT32_MAX)
    lower_refuse(lowering, "it is larger than the limit of 4 GiB");
  return (struct ir_variable){
      lower_variable_name(arena, lowering->module, id),
      space,
      size,
      lowering->function->place,
      0,
      &lowering->module->words[spirv_definition(lowering->module, id).offset]};
}

static void forget(struct ir_function *function, struct ir_variable *variable) {
  ir_add(function, IR_FORGET, IR_VOID, NULL, 0)->variable = variable;
}

struct ir_value *lower_new_variable(struct lowering *lowering, spirv_id id, uint64_t size) {
  struct ir_variable *variable = ARENA_NEW(lowering->function->arena, struct ir_variable);
  *variable = describe(lowering, id, SPACE_PRIVATE, size);
  forget(lowering->function, variable);
  return ir_object(lowering->function, variable);
}

static struct scalars built_in_value(struct lowering *lowering, SpvBuiltIn built_in,
                                     spirv_id type) {
  const struct leaves leaves = lower_leaves(lowering, type);
  const struct scalars value = lower_scalars(lowering, leaves.count);
  for (unsigned component = 0; component < leaves.count; component++) {
    struct ir_value *wide = lower_built_in(lowering, built_in, component);
    if (!wide)
      lower_refuse(lowering, "the interpreter has no built-in %s of this type",
                   spirv_enumerant_name(SPIRV_KIND_BUILT_IN, built_in));
    value.items[component] =
        ir_resize(lowering->function, wide, 64, leaves.items[component].bits, false);
  }
  return value;
}

static void lower_private(struct lowering *lowering, spirv_id type,
                          const struct spirv_decoration *built_in) {
  struct ir_function *function = lowering->function;
  const struct spirv_instruction instruction = lowering->instruction;
  struct ir_block *block = function->block;
  struct ir_value *cursor = function->cursor;
  if (instruction.offset < lowering->module->globals.end) {
    function->block = lowering->tables->entry_end->block;
    function->cursor = lowering->tables->entry_end;
  }
  struct ir_value *pointer =
      lower_new_variable(lowering, instruction.result, lower_size_of(lowering, type));
  lower_define_scalar(lowering, pointer);
  if (built_in)
    lower_store(lowering, type, SPACE_PRIVATE, pointer,
                built_in_value(lowering, (SpvBuiltIn)built_in->operands[0], type), 0, false);
  else if (instruction.operand_count > 1)
    lower_store(lowering, type, SPACE_PRIVATE, pointer, lower_operand(lowering, 1), 0, false);
  function->block = block;
  function->cursor = cursor;
}

static void lower_local(struct lowering *lowering, spirv_id type) {
  const struct spirv_instruction instruction = lowering->instruction;
  struct local_variable *local = ARENA_NEW(lowering->function->arena, struct local_variable);
  local->variable =
      describe(lowering, instruction.result, SPACE_LOCAL, lower_size_of(lowering, type));
  if (instruction.operand_count > 1 &&
      spirv_opcode_of(lowering->module, instruction.operands[1]) != SpvOpUndef)
    local->initial = lower_initial_bytes(lowering);
  lower_define_scalar(lowering, ir_object(lowering->function, &local->variable));
}

static void lower_variable(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  const spirv_id type = lower_pointee(lowering, instruction.type);
  const enum memory_space space = lower_space(lowering, instruction.type);
  const struct spirv_decoration *built_in =
      spirv_decoration(lowering->module, instruction.result, SpvDecorationBuiltIn);
  const uint64_t known = map_get(&lowering->program->variables, instruction.result);
  if (known) {
    lower_define_scalar(lowering,
                        ir_object(lowering->function, (struct ir_variable *)(uintptr_t)known));
  } else if (space == SPACE_LOCAL) {
    lower_local(lowering, type);
  } else if (built_in ||
             (space == SPACE_PRIVATE && instruction.operands[0] != SpvStorageClassInput)) {
    lower_private(lowering, type, built_in);
  } else {
    const char *name = spirv_linkage(lowering->module, instruction.result, NULL);
    lower_refuse(lowering, "variable '%s' is not defined in this module",
                 name ? name
                      : lower_variable_name(lowering->function->arena, lowering->module,
                                            instruction.result));
  }
}

bool lower_variables(struct lowering *lowering) {
  switch (lowering->instruction.opcode) {
  case SpvOpVariable: lower_variable(lowering); break;
  case SpvOpLifetimeStart: {
    const struct ir_value *pointer = lower_scalar(lowering, 0);
    const uint32_t size = lowering->instruction.operands[1];
    if (pointer->op == IR_OBJECT && pointer->variable->space == SPACE_PRIVATE &&
        (!size || size >= pointer->variable->size))
      forget(lowering->function, pointer->variable);
    break;
  }
  default: return false;
  }
  return true;
}
