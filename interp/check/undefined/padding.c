// A copy of raw memory has no type, so whether it moves padding is told by where the bits came
// from. A private variable starts with its padding overwritten by undefined values that belong to
// no variable. Whatever still has the variable as its origin is then data that was never written.
#include "interp/check/undefined/undefined.h"

enum { MOST_GAPS = 64, MOST_GAP_BYTES = 256 };

struct gaps {
  const struct spirv_module *module;
  struct gap {
    uint64_t offset, size;
    bool is_array;
  } items[MOST_GAPS];
  size_t count;
  uint64_t bytes;
  bool has_layout_gap;
};

struct undefined_plan *undefined_plan_of(struct ir_function *function) {
  struct instrumentation *instrumentation = instrumentation_of(function);
  if (!instrumentation->undefined) {
    instrumentation->undefined = ARENA_NEW(function->arena, struct undefined_plan);
    VECTOR_PUSH(function->arena, &instrumentation->undefined->sources,
                (struct undefined_source){.is_load = true});
  }
  return instrumentation->undefined;
}

// Each of these is false if there is too much to mark, or if any byte could be padding.

static bool add_gap(struct gaps *gaps, uint64_t start, uint64_t end, bool is_array) {
  if (start >= end)
    return true;
  gaps->has_layout_gap |= !is_array;
  gaps->bytes += end - start;
  if (gaps->count == MOST_GAPS || gaps->bytes > MOST_GAP_BYTES)
    return false;
  gaps->items[gaps->count++] = (struct gap){start, end - start, is_array};
  return true;
}

static bool find_gaps(struct gaps *gaps, spirv_id type, uint64_t offset);

static bool find_in_struct(struct gaps *gaps, struct spirv_instruction type, uint64_t offset) {
  const char *name = spirv_name(gaps->module, type.result);
  if (name && strncmp(name, "union.", strlen("union.")) == 0)
    return false;
  uint64_t end = offset;
  for (uint32_t i = 0; i < type.operand_count; i++) {
    const uint64_t start = offset + spirv_member_offset(gaps->module, type.result, i);
    if (!add_gap(gaps, end, start, false) || !find_gaps(gaps, type.operands[i], start))
      return false;
    end = start + spirv_layout_of(gaps->module, type.operands[i]).size;
  }
  return add_gap(gaps, end, offset + spirv_layout_of(gaps->module, type.result).size, false);
}

// An array of bytes is how a compiler spells out padding.
static bool find_in_array(struct gaps *gaps, struct spirv_instruction type, uint64_t offset) {
  const uint64_t size = spirv_layout_of(gaps->module, type.result).size;
  const uint64_t stride = spirv_layout_of(gaps->module, type.operands[0]).size;
  if (stride <= 1)
    return add_gap(gaps, offset, offset + size, true);
  for (uint64_t start = 0; start < size; start += stride) {
    const size_t before = gaps->count;
    if (!find_gaps(gaps, type.operands[0], offset + start))
      return false;
    if (gaps->count == before)
      break;
  }
  return true;
}

static bool find_gaps(struct gaps *gaps, spirv_id type, uint64_t offset) {
  const struct spirv_instruction definition = spirv_definition(gaps->module, type);
  const uint64_t size = spirv_layout_of(gaps->module, type).size;
  switch (definition.opcode) {
  case SpvOpTypeStruct: return find_in_struct(gaps, definition, offset);
  case SpvOpTypeArray: return find_in_array(gaps, definition, offset);
  case SpvOpTypeVector:
    return definition.operands[1] != 3 ||
           add_gap(gaps, offset + size / 4 * 3, offset + size, false);
  default: return true;
  }
}

static void overwrite_gaps(struct ir_function *function, struct ir_value *pointer,
                           const struct gaps *gaps) {
  const struct ir_access byte = {
      .space = SPACE_PRIVATE, .size = 1, .count = 1, .alignment = 1, .is_check = true};
  for (const struct gap *gap = gaps->items; gap < gaps->items + gaps->count; gap++)
    for (uint64_t offset = gap->offset; offset < gap->offset + gap->size; offset++) {
      struct ir_value *nothing = ir_add(function, IR_UNDEFINED, IR_32, NULL, 0);
      nothing->variable = gap->is_array ? NULL : &undefined_plan_of(function)->gap;
      ir_store(function, byte, ir_with(function, IR_OFFSET, pointer, offset), &nothing);
    }
}

// Local memory is shared, so nobody can mark its padding: it counts only if it has none.
static void examine(struct lowering *lowering, spirv_id id, bool starts_its_life) {
  const struct spirv_module *module = lowering->module;
  const struct spirv_instruction definition = spirv_definition(module, id);
  struct gaps gaps = {.module = module};
  const bool has_all = find_gaps(&gaps, lower_pointee(lowering, definition.type), 0);
  struct ir_function *function = lowering->function;
  struct ir_value *pointer = lower_value(lowering, id).items[0];
  struct undefined_plan *plan = undefined_plan_of(function);
  const uintptr_t identity = (uintptr_t)pointer->variable->identity;
  if (gaps.has_layout_gap)
    *map_slot(function->arena, &plan->padded, identity) = true;
  if (!has_all || (gaps.count > 0 && !starts_its_life))
    return;
  *map_slot(function->arena, &plan->unpadded, identity) = true;
  overwrite_gaps(function, pointer, &gaps);
}

static bool is_variable(const struct spirv_module *module, spirv_id id, SpvStorageClass storage) {
  const struct spirv_instruction definition = spirv_definition(module, id);
  return definition.opcode == SpvOpVariable && definition.operands[0] == storage &&
         definition.operand_count == 1;
}

static void examine_if_local(void *context, struct spirv_instruction instruction,
                             struct spirv_operand operand) {
  struct lowering *lowering = context;
  const spirv_id id = instruction.operands[operand.index];
  if (spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID &&
      is_variable(lowering->module, id, SpvStorageClassWorkgroup))
    examine(lowering, id, false);
}

void undefined_mark_padding(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  const struct ir_value *last = lowering->function->block->last;
  if (check_instruction_name(lowering))
    spirv_visit_operands(lowering->module, instruction, examine_if_local, lowering);
  if (!last || last->op != IR_FORGET ||
      (instruction.opcode != SpvOpVariable && instruction.opcode != SpvOpLifetimeStart))
    return;
  spirv_id id = instruction.result ? instruction.result : instruction.operands[0];
  if (spirv_opcode_of(lowering->module, id) == SpvOpBitcast)
    id = spirv_definition(lowering->module, id).operands[0];
  if (is_variable(lowering->module, id, SpvStorageClassFunction))
    examine(lowering, id, true);
}
