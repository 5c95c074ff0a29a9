// Copies of raw memory: short ones as loads and stores, which can be promoted, and the rest as
// loops.
#include "interp/lower/tables.h"

enum { STRAIGHT_LIMIT = 512, STEP_BYTES = 16, SEARCH_LIMIT = 256 };

struct leaves lower_pieces(struct lowering *lowering, spirv_id type, uint64_t size,
                           unsigned alignment) {
  const struct leaves leaves = type ? lower_leaves(lowering, type) : (struct leaves){0};
  const uint64_t widest = alignment >= 4 ? 4 : alignment >= 2 ? 2 : 1;
  VECTOR(struct type_leaf) pieces = {0};
  for (uint64_t offset = 0, next = 0; offset < size;) {
    const uint64_t gap = (next < leaves.count ? leaves.items[next].offset : size) - offset;
    struct type_leaf piece = {offset, (uint8_t)widest};
    if (!gap) {
      piece.size = leaves.items[next].size;
      piece.kind = leaves.items[next++].kind == LEAF_POINTER ? LEAF_POINTER : LEAF_NUMBER;
      next += next < leaves.count && leaves.items[next].shift; // it shares the byte
    }
    while (gap && (piece.size > gap || offset % piece.size))
      piece.size /= 2;
    piece.bits = piece.size * 8;
    VECTOR_PUSH(lowering->function->scratch, &pieces, piece);
    offset += piece.size;
  }
  return (struct leaves){pieces.items, (uint32_t)pieces.count};
}

static void copy_pieces(struct lowering *lowering, struct location to, struct location from,
                        uint64_t size, spirv_id type) {
  const struct leaves pieces = lower_pieces(
      lowering, type, size, to.alignment < from.alignment ? to.alignment : from.alignment);
  const struct scalars values = lower_scalars(lowering, pieces.count);
  lower_load_leaves(lowering, pieces, from, values.items);
  lower_store_leaves(lowering, pieces, to, values.items);
}

// Goes on from the offset in the slot, while a whole step is left.
static void copy_in_steps(struct lowering *lowering, struct location to, struct location from,
                          struct ir_value *size, uint32_t slot, unsigned step) {
  struct ir_function *function = lowering->function;
  struct ir_block *test = ir_block(function), *body = ir_block(function),
                  *done = ir_block(function);
  ir_jump(function, test);
  ir_insert_at_end(function, test);
  struct ir_value *offset = ir_get(function, slot), *next = ir_with(function, IR_ADD, offset, step);
  ir_branch(function, ir_binary(function, IR_ULE, next, size), body, done);

  ir_insert_at_end(function, body);
  to.pointer = lower_element(lowering, to.pointer, offset, 64, 1);
  from.pointer = lower_element(lowering, from.pointer, offset, 64, 1);
  to.alignment = to.alignment < step ? to.alignment : step;
  from.alignment = from.alignment < step ? from.alignment : step;
  copy_pieces(lowering, to, from, step, 0);
  ir_set(function, slot, next);
  ir_jump(function, test);
  ir_insert_at_end(function, done);
}

static bool reaches(struct location end, const struct ir_variable *variable) {
  return !end.is_volatile && (end.space == variable->space || end.space == SPACE_GENERIC);
}

// Whether the variable's life starts in this block, and nothing has named it since.
static bool is_unused_so_far(const struct ir_function *function,
                             const struct ir_variable *variable) {
  const struct ir_value *value =
      function->cursor ? function->cursor->previous : function->block->last;
  for (int left = SEARCH_LIMIT; value && left > 0; value = value->previous, left--) {
    if (value->op == IR_FORGET && value->variable == variable)
      return true;
    for (size_t index = 0; index < value->operand_count; index++)
      if (value->operands[index] && ir_pointer_variable(value->operands[index]) == variable)
        return false;
  }
  return false;
}

// Whether all of a private variable is copied from bytes that may never change; see passes/share.c.
static bool note_fill(struct ir_function *function, struct location to, struct location from,
                      uint64_t size) {
  const bool has_offset =
      from.pointer->op == IR_OFFSET && ir_operand(from.pointer, 1)->op == IR_CONSTANT;
  const struct ir_value *root = has_offset ? ir_operand(from.pointer, 0) : from.pointer;
  const uint64_t offset = has_offset ? ir_operand(from.pointer, 1)->constant : 0;
  if (to.pointer->op != IR_OBJECT || root->op != IR_OBJECT)
    return false;
  struct ir_variable *target = to.pointer->variable;
  const struct ir_variable *source = root->variable;
  if (target->space != SPACE_PRIVATE || target->fill || target->size != size ||
      !(source->space == SPACE_CONSTANT || (source->fill && source->fill->starts_life)) ||
      offset > source->size || size > source->size - offset ||
      (from.alignment && offset % from.alignment) || !reaches(to, target) || !reaches(from, source))
    return false;
  const struct ir_fill fill = {source, offset, .starts_life = is_unused_so_far(function, target)};
  target->fill = arena_copy(function->arena, &fill, sizeof fill);
  return true;
}

void lower_copy(struct lowering *lowering, struct location to, struct location from,
                struct ir_value *size, spirv_id type) {
  struct ir_function *function = lowering->function;
  to.is_copy = from.is_copy = true;
  to.fills = size->op == IR_CONSTANT && note_fill(function, to, from, size->constant);
  if (size->op == IR_CONSTANT && size->constant <= STRAIGHT_LIMIT) {
    copy_pieces(lowering, to, from, size->constant, type);
    return;
  }
  const uint32_t slot = ir_slot(function, IR_64, NULL);
  ir_set(function, slot, ir_constant(function, IR_64, 0));
  copy_in_steps(lowering, to, from, size, slot, STEP_BYTES);
  copy_in_steps(lowering, to, from, size, slot, 1);
}

// The type of that size which the pointer had before it was cast, or 0.
static spirv_id type_behind(const struct lowering *lowering, spirv_id pointer, uint64_t size) {
  const struct spirv_module *module = lowering->module;
  for (int depth = 0; depth < 4; depth++) {
    const struct spirv_instruction definition = spirv_definition(module, pointer);
    const struct spirv_instruction type = spirv_definition(module, definition.type);
    const struct spirv_layout layout = spirv_layout_of(module, type.operands[1]);
    if (type.opcode == SpvOpTypePointer && layout.alignment && layout.size == size)
      return type.operands[1];
    if (definition.opcode != SpvOpBitcast && definition.opcode != SpvOpPtrCastToGeneric)
      break;
    pointer = definition.operands[0];
  }
  return 0;
}

bool lower_copies(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  const bool is_sized = instruction.opcode == SpvOpCopyMemorySized;
  if (!is_sized && instruction.opcode != SpvOpCopyMemory)
    return false;
  size_t first = is_sized ? 3 : 2, second = first;
  struct location to = lower_memory_operand(lowering, 0, &second);
  struct location from =
      lower_memory_operand(lowering, 1, second < instruction.operand_count ? &second : &first);
  if (!is_sized) {
    const spirv_id type = lower_pointee(lowering, lower_operand_type(lowering, 0));
    const unsigned natural = spirv_layout_of(lowering->module, type).alignment;
    to.alignment = to.alignment ? to.alignment : natural;
    from.alignment = from.alignment ? from.alignment : natural;
    lower_copy(lowering, to, from,
               ir_constant(lowering->function, IR_64, lower_size_of(lowering, type)), type);
    return true;
  }
  struct ir_value *size = lower_integer(lowering, 2, 64, false);
  const spirv_id type = type_behind(lowering, instruction.operands[0], size->constant);
  lower_copy(lowering, to, from, size,
             type ? type : type_behind(lowering, instruction.operands[1], size->constant));
  return true;
}
