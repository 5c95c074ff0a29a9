#include "spirv/building.h"
#include "spirv/operands.h"

#include <string.h>

enum { WORD_COUNT_LIMIT = UINT16_MAX, SECTION_WORD_LIMIT = SPIRV_SIZE_LIMIT / sizeof(uint32_t) };

struct spirv_builder *spirv_builder_create(struct arena *arena, const struct spirv_target *target) {
  struct spirv_builder *builder = ARENA_NEW(arena, struct spirv_builder);
  builder->arena = arena;
  builder->target = *target;
  builder->version = SPIRV_VERSION(1, 0);
  for (size_t section = 0; section < SPIRV_SECTION_COUNT; section++)
    VECTOR_PUSH(arena, &builder->sections[section], 0);
  VECTOR_RESERVE(arena, &builder->stack, 1);
  spirv_new_id(builder);
  return builder;
}

spirv_id spirv_new_id(struct spirv_builder *builder) {
  if (builder->ids.count >= SPIRV_BOUND_LIMIT)
    arena_fail(builder->arena, "the module needs more than the limit of %d ids", SPIRV_BOUND_LIMIT);
  VECTOR_PUSH(builder->arena, &builder->ids, (struct spirv_built_id){0});
  return builder->ids.count - 1;
}

// Leaves `gap` words, then copies `words`, which may lie in the list itself. Returns the gap.
static uint32_t *append(struct spirv_builder *builder, spirv_words *list, size_t gap,
                        const uint32_t *words, size_t count) {
  const size_t position = ((uintptr_t)words - (uintptr_t)list->items) / sizeof *words;
  const bool is_inside = position < list->capacity;
  if (list->count + gap + count >= SECTION_WORD_LIMIT)
    arena_fail(builder->arena, "the module is larger than the limit of %d MiB",
               SPIRV_SIZE_LIMIT >> 20);
  VECTOR_RESERVE(builder->arena, list, list->count + gap + count);
  uint32_t *start = list->items + list->count;
  if (count)
    memmove(start + gap, is_inside ? list->items + position : words, count * sizeof *words);
  list->count += gap + count;
  return start;
}

static const struct spirv_entry *entry_of(const struct spirv_builder *builder, SpvOp opcode) {
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  if (!entry)
    arena_fail(builder->arena,
               "the module needs opcode %u, which is newer than the SPIRV-Headers of this build",
               opcode);
  return entry;
}

static enum spirv_section section_of(const struct spirv_builder *builder, SpvOp opcode,
                                     const uint32_t *operands) {
  switch (opcode) {
  case SpvOpExtInstImport: return SPIRV_SECTION_IMPORTS;
  case SpvOpMemoryModel: return SPIRV_SECTION_MEMORY_MODEL;
  case SpvOpEntryPoint: return SPIRV_SECTION_ENTRY_POINTS;
  case SpvOpExecutionMode:
  case SpvOpExecutionModeId: return SPIRV_SECTION_EXECUTION_MODES;
  case SpvOpString: return SPIRV_SECTION_STRINGS;
  case SpvOpSource:
  case SpvOpSourceContinued:
  case SpvOpSourceExtension: return SPIRV_SECTION_SOURCES;
  case SpvOpName:
  case SpvOpMemberName: return SPIRV_SECTION_NAMES;
  case SpvOpModuleProcessed: return SPIRV_SECTION_PROCESSES;
  case SpvOpAliasDomainDeclINTEL:
  case SpvOpAliasScopeDeclINTEL:
  case SpvOpAliasScopeListDeclINTEL: return SPIRV_SECTION_ALIASING;
  case SpvOpUndef:
  case SpvOpPoisonKHR:
  case SpvOpAsmTargetINTEL:
  case SpvOpAsmINTEL: return SPIRV_SECTION_GLOBALS;
  case SpvOpVariable:
  case SpvOpUntypedVariableKHR:
    return operands[0] == SpvStorageClassFunction ? SPIRV_SECTION_VARIABLES : SPIRV_SECTION_GLOBALS;
  default: break;
  }
  const enum spirv_class class = entry_of(builder, opcode)->instruction_class;
  if (class == SPIRV_CLASS_OTHER)
    return SPIRV_SECTION_CODE;
  return class == SPIRV_CLASS_ANNOTATION ? SPIRV_SECTION_ANNOTATIONS : SPIRV_SECTION_GLOBALS;
}

static void close_function(struct spirv_builder *builder) {
  spirv_words *code = &builder->sections[SPIRV_SECTION_CODE];
  spirv_words *variables = &builder->sections[SPIRV_SECTION_VARIABLES];
  spirv_words *functions = &builder->sections[builder->entry_block ? SPIRV_SECTION_DEFINITIONS
                                                                   : SPIRV_SECTION_DECLARATIONS];
  const size_t split = builder->entry_block ? builder->entry_block : code->count;
  append(builder, functions, 0, code->items + 1, split - 1);
  append(builder, functions, 0, variables->items + 1, variables->count - 1);
  append(builder, functions, 0, code->items + split, code->count - split);
  code->count = variables->count = 1;
  builder->entry_block = 0;
}

// The instruction that carries on one with too many operands, or OpNop.
static SpvOp continuation_of(uint32_t opcode) {
  switch (opcode) {
  case SpvOpCompositeConstruct:
  case SpvOpCompositeConstructContinuedINTEL: return SpvOpCompositeConstructContinuedINTEL;
  case SpvOpTypeStruct:
  case SpvOpTypeStructContinuedINTEL: return SpvOpTypeStructContinuedINTEL;
  case SpvOpConstantComposite:
  case SpvOpConstantCompositeContinuedINTEL: return SpvOpConstantCompositeContinuedINTEL;
  case SpvOpSpecConstantComposite:
  case SpvOpSpecConstantCompositeContinuedINTEL: return SpvOpSpecConstantCompositeContinuedINTEL;
  default: return SpvOpNop;
  }
}

static void define(struct spirv_builder *builder, spirv_id result, struct spirv_built_id id,
                   SpvOp opcode) {
  if (!result || result >= builder->ids.count || builder->ids.items[result].definition.offset)
    arena_fail(builder->arena, "internal error: %s cannot define %%%u", spirv_opcode_name(opcode),
               result);
  builder->ids.items[result] = id;
}

void spirv_put_in(struct spirv_builder *builder, enum spirv_section section, SpvOp opcode,
                  spirv_id type, spirv_id result, const uint32_t *operands, size_t count) {
  const struct spirv_entry *entry = entry_of(builder, opcode);
  const size_t head = 1 + entry->has_type + entry->has_result;
  const size_t taken = head + count > WORD_COUNT_LIMIT ? WORD_COUNT_LIMIT - head : count;
  if (taken < count && !continuation_of(opcode))
    arena_fail(builder->arena, "%s needs %zu words, and an instruction can have at most %d",
               entry->name, head + count, WORD_COUNT_LIMIT);

  if (taken < count && entry->has_result) {
    spirv_words *whole = ARENA_NEW(builder->arena, spirv_words);
    operands = append(builder, whole, 0, operands, count);
    *map_slot(builder->arena, &builder->continued, result) = (uintptr_t)whole;
  }

  spirv_words *list = &builder->sections[section];
  const struct spirv_location location = {list->count, section};
  uint32_t *words = append(builder, list, head, operands, taken);
  *words++ = (uint32_t)(head + taken) << SpvWordCountShift | opcode;
  if (entry->has_type)
    *words++ = type;
  if (entry->has_result) {
    *words = result;
    define(builder, result, (struct spirv_built_id){entry->has_type ? type : 0, location}, opcode);
  }

  if (taken < count)
    spirv_put_in(builder, section, continuation_of(opcode), 0, 0, operands + taken, count - taken);
  if (section == SPIRV_SECTION_CODE && opcode == SpvOpLabel && !builder->entry_block)
    builder->entry_block = list->count;
  if (section == SPIRV_SECTION_CODE && opcode == SpvOpFunctionEnd)
    close_function(builder);
}

void spirv_put(struct spirv_builder *builder, SpvOp opcode, spirv_id type, spirv_id result,
               const uint32_t *operands, size_t count) {
  spirv_put_in(builder, section_of(builder, opcode, operands), opcode, type, result, operands,
               count);
}

static spirv_id new_result(struct spirv_builder *builder, SpvOp opcode) {
  return entry_of(builder, opcode)->has_result ? spirv_new_id(builder) : 0;
}

spirv_id spirv_emit(struct spirv_builder *builder, SpvOp opcode, spirv_id type,
                    const uint32_t *operands, size_t count) {
  const spirv_id result = new_result(builder, opcode);
  spirv_put(builder, opcode, type, result, operands, count);
  return result;
}

spirv_id spirv_intern(struct spirv_builder *builder, SpvOp opcode, spirv_id type,
                      const uint32_t *operands, size_t count) {
  const enum spirv_section section =
      opcode == SpvOpExtInst ? SPIRV_SECTION_DEBUG : section_of(builder, opcode, operands);
  const spirv_words *list = &builder->sections[section];
  if (!entry_of(builder, opcode)->has_type)
    type = 0;
  if (section >= SPIRV_SECTION_CODE || count > WORD_COUNT_LIMIT - 3)
    return spirv_emit(builder, opcode, type, operands, count);

  // The section is part of the key, since the map holds only offsets. A clash takes the next key.
  const uint64_t hash =
      hash_bytes((uint64_t)opcode << 32 | type, operands, count * sizeof(uint32_t));
  for (uint64_t key = hash * SPIRV_SECTION_COUNT + section;; key += SPIRV_SECTION_COUNT) {
    uint64_t *offset = map_slot(builder->arena, &builder->interned, key);
    if (!*offset) {
      *offset = list->count;
      const spirv_id result = new_result(builder, opcode);
      spirv_put_in(builder, section, opcode, type, result, operands, count);
      return result;
    }
    const struct spirv_instruction found = spirv_decode(list->items, *offset);
    if (found.opcode == opcode && found.type == type && found.operand_count == count &&
        (!count || memcmp(found.operands, operands, count * sizeof *operands) == 0))
      return found.result;
  }
}

size_t spirv_mark(const struct spirv_builder *builder) {
  return builder->stack.count;
}

void spirv_push(struct spirv_builder *builder, uint32_t word) {
  VECTOR_PUSH(builder->arena, &builder->stack, word);
}

void spirv_push_words(struct spirv_builder *builder, const uint32_t *words, size_t count) {
  append(builder, &builder->stack, 0, words, count);
}

void spirv_push_string(struct spirv_builder *builder, const char *string, size_t length) {
  length = length ? strnlen(string, length) : 0;
  const size_t count = length / sizeof(uint32_t) + 1;
  uint32_t *words = append(builder, &builder->stack, count, NULL, 0);
  words[count - 1] = 0;
  if (length)
    memcpy(words, string, length);
}

const uint32_t *spirv_pop(struct spirv_builder *builder, size_t mark, size_t *count) {
  *count = builder->stack.count - mark;
  builder->stack.count = mark;
  return builder->stack.items + mark;
}

spirv_id spirv_emit_pushed(struct spirv_builder *builder, SpvOp opcode, spirv_id type,
                           size_t mark) {
  const spirv_id result = new_result(builder, opcode);
  spirv_put_pushed(builder, opcode, type, result, mark);
  return result;
}

void spirv_put_pushed(struct spirv_builder *builder, SpvOp opcode, spirv_id type, spirv_id result,
                      size_t mark) {
  size_t count;
  const uint32_t *operands = spirv_pop(builder, mark, &count);
  spirv_put(builder, opcode, type, result, operands, count);
}

spirv_id spirv_intern_pushed(struct spirv_builder *builder, SpvOp opcode, spirv_id type,
                             size_t mark) {
  size_t count;
  const uint32_t *operands = spirv_pop(builder, mark, &count);
  return spirv_intern(builder, opcode, type, operands, count);
}

struct spirv_instruction spirv_built_definition(const struct spirv_builder *builder, spirv_id id) {
  const struct spirv_location location =
      builder->ids.items[id < builder->ids.count ? id : 0].definition;
  if (!location.offset || location.section >= SPIRV_SECTION_CODE)
    return spirv_absent_instruction();
  struct spirv_instruction definition =
      spirv_decode(builder->sections[location.section].items, location.offset);
  const spirv_words *whole = (const spirv_words *)(uintptr_t)map_get(&builder->continued, id);
  if (whole) {
    definition.operands = whole->items;
    definition.operand_count = whole->count;
  }
  return definition;
}

spirv_id spirv_built_type_of(const struct spirv_builder *builder, spirv_id id) {
  return id < builder->ids.count ? builder->ids.items[id].type : 0;
}

size_t spirv_code_size(const struct spirv_builder *builder) {
  return builder->sections[SPIRV_SECTION_CODE].count;
}

void spirv_patch_code(struct spirv_builder *builder, size_t position, uint32_t word) {
  builder->sections[SPIRV_SECTION_CODE].items[position] = word;
}
