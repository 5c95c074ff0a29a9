// A kernel's arguments, which come from the launch as inputs.
#include "interp/code/code.h"
#include "interp/lower/tables.h"
#include "interp/program.h"

struct entry {
  struct lowering lowering;
  VECTOR(struct argument_piece) pieces;
};

static struct ir_value *read_piece(struct entry *entry, size_t argument, struct leaf leaf,
                                   bool is_bytes) {
  struct ir_function *function = entry->lowering.function;
  VECTOR_PUSH(
      function->arena, &entry->pieces,
      (struct argument_piece){(uint32_t)argument, (uint32_t)leaf.offset, is_bytes ? leaf.size : 0});
  const uint32_t input = IR_INPUT_ARGUMENTS + (uint32_t)entry->pieces.count - 1;
  if (!is_bytes)
    return ir_input(function, lower_leaf_type(leaf), input);
  struct ir_value *value = ir_input(function, ir_type_for(leaf.size * 8U), input);
  if (leaf.kind == LEAF_POINTER)
    return lower_from_address(&entry->lowering, value, leaf.bits);
  return leaf.kind == LEAF_BOOL ? ir_with(function, IR_NE, value, 0)
                                : ir_resize(function, value, leaf.size * 8U, leaf.bits, false);
}

static struct scalars read_pieces(struct entry *entry, size_t argument, struct leaves leaves,
                                  bool is_bytes) {
  const struct scalars value = lower_scalars(&entry->lowering, leaves.count);
  for (size_t index = 0; index < leaves.count; index++)
    value.items[index] = read_piece(entry, argument, leaves.items[index], is_bytes);
  return value;
}

static struct scalars read_argument(struct entry *entry, size_t argument, spirv_id id,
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
  lower_store_leaves(lowering, pieces,
                     (struct location){pointer.items[0], SPACE_PRIVATE, .is_copy = true},
                     read_pieces(entry, argument, pieces, true).items);
  return pointer;
}

void lower_kernel(struct ir_function *function, struct interp_program *program, size_t kernel,
                  const struct variant *variant, struct code *code) {
  const struct spirv_module *module = program->module;
  const struct signature *signature = interp_signature(program, kernel);
  const struct spirv_function *source =
      spirv_function(module, module->entry_points[kernel].function);
  const struct place start = {program->file, .function = signature->name};
  function->place = arena_copy(function->arena, &start, sizeof start);
  struct entry entry = {{function, module, variant, program, spirv_definition(module, source->id)}};
  struct lowering *lowering = &entry.lowering;
  if (module->entry_points[kernel].model != SpvExecutionModelKernel)
    lower_refuse(lowering, "the interpreter runs only the Kernel execution model");
  lower_begin(lowering);

  struct scalars *arguments =
      ARENA_ARRAY(function->scratch, struct scalars, source->parameter_count);
  for (size_t index = 0; index < source->parameter_count; index++)
    arguments[index] = read_argument(&entry, index, source->parameters[index],
                                     signature->parameters[index].kind == PARAMETER_VALUE);
  lowering->instruction = spirv_definition(module, source->id);
  lower_inline(lowering, source->id, arguments, source->parameter_count);
  ir_add(function, IR_RETURN, IR_VOID, NULL, 0);
  code->pieces = entry.pieces.items;
  code->piece_count = entry.pieces.count;
}
