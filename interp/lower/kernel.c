// A kernel's arguments, which come from the launch as inputs.
#include "interp/lower/tables.h"
#include "interp/machine/code.h"

struct kernel_entry {
  struct lowering lowering;
  VECTOR(struct argument_piece) pieces;
};

static struct ir_value *read_piece(struct kernel_entry *entry, size_t argument,
                                   struct type_leaf leaf, bool is_bytes) {
  struct ir_function *function = entry->lowering.function;
  VECTOR_PUSH(
      function->arena, &entry->pieces,
      (struct argument_piece){(uint32_t)argument, (uint32_t)leaf.offset, is_bytes ? leaf.size : 0});
  const uint32_t input = IR_INPUT_ARGUMENTS + (uint32_t)entry->pieces.count - 1;
  if (!is_bytes)
    return ir_input(function, lower_leaf_type(leaf), input);
  struct ir_value *value = ir_input(function, ir_type_for(leaf.size * 8U), input);
  value = ir_with(function, IR_LSHR, value, leaf.shift);
  if (leaf.kind == LEAF_POINTER)
    return lower_from_address(&entry->lowering, value, leaf.bits);
  return leaf.kind == LEAF_BOOL ? ir_with(function, IR_NE, value, 0)
                                : ir_resize(function, value, leaf.size * 8U, leaf.bits, false);
}

static struct scalars read_pieces(struct kernel_entry *entry, size_t argument, struct leaves leaves,
                                  bool is_bytes) {
  const struct scalars value = lower_scalars(&entry->lowering, leaves.count);
  for (size_t index = 0; index < leaves.count; index++)
    value.items[index] = read_piece(entry, argument, leaves.items[index], is_bytes);
  return value;
}

static struct scalars read_argument(struct kernel_entry *entry, size_t argument, spirv_id id,
                                    bool is_value) {
  struct lowering *lowering = &entry->lowering;
  const spirv_id type = spirv_type_of(lowering->module, id);
  lowering->instruction = spirv_definition(lowering->module, id);
  if (!is_value || spirv_opcode_of(lowering->module, type) != SpvOpTypePointer ||
      lower_is_function_pointer(lowering, type))
    return read_pieces(entry, argument, lower_leaves(lowering, type), is_value);

  // A struct is passed as a pointer to each work-item's own copy.
  const spirv_id pointee = lower_pointee(lowering, type);
  const uint64_t size = lower_size_of(lowering, pointee);
  const struct leaves pieces = lower_pieces(lowering, pointee, size, sizeof(uint32_t));
  const struct scalars pointer = lower_scalars(lowering, 1);
  pointer.items[0] = lower_new_variable(lowering, id, size);
  const struct ir_fill fill = {.argument = (uint32_t)argument, .starts_life = true};
  pointer.items[0]->variable->fill = arena_copy(lowering->function->arena, &fill, sizeof fill);
  const struct location to = {pointer.items[0], SPACE_PRIVATE, .is_copy = true, .fills = true};
  lower_store_leaves(lowering, pieces, to, read_pieces(entry, argument, pieces, true).items);
  return pointer;
}

static void lower_entry_point(struct kernel_entry *entry, const struct kernel_source *kernel) {
  struct lowering *lowering = &entry->lowering;
  const struct spirv_module *module = lowering->module;
  const struct signature *signature = kernel->signature;
  const struct spirv_function *source = spirv_function(module, kernel->entry_point->function);
  lowering->instruction = spirv_definition(module, source->id);
  if (kernel->entry_point->model != SpvExecutionModelKernel)
    lower_refuse(lowering, "the interpreter runs only the Kernel execution model");

  struct scalars *arguments =
      ARENA_ARRAY(lowering->function->scratch, struct scalars, source->parameter_count);
  for (size_t index = 0; index < source->parameter_count; index++)
    arguments[index] = read_argument(entry, index, source->parameters[index],
                                     signature->parameters[index].kind == PARAMETER_VALUE);
  lowering->instruction = spirv_definition(module, source->id);
  lower_inline(lowering, source->id, arguments, source->parameter_count);
}

static void lower_in_turn(struct lowering *lowering, struct spirv_functions functions) {
  for (size_t index = 0; index < functions.count; index++) {
    lowering->instruction = spirv_definition(lowering->module, functions.items[index]);
    lower_inline(lowering, functions.items[index], NULL, 0);
  }
}

void lower_kernel(const struct lowering *start, const struct kernel_source *kernel,
                  struct code *code) {
  struct ir_function *function = start->function;
  const struct place place = {start->program->file, .function = kernel->signature->name};
  function->place = arena_copy(function->arena, &place, sizeof place);
  struct kernel_entry entry = {*start};
  lower_begin(&entry.lowering);
  if (kernel->entry_point)
    lower_entry_point(&entry, kernel);
  else
    lower_in_turn(&entry.lowering, kernel->joined);
  ir_add(function, IR_RETURN, IR_VOID, NULL, 0);
  code->pieces = entry.pieces.items;
  code->piece_count = entry.pieces.count;
}
