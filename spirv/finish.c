// Writes out a built module, in the order that llvm-spirv's users are used to.
#include "spirv/building.h"
#include "spirv/operands.h"

#include <stdlib.h>
#include <string.h>

// Lockstep has no registered tool number, and 0 is the one for any such tool.
enum { GENERATOR = 0 };

enum global_rank { RANK_INTEGER_TYPE, RANK_INTEGER, RANK_TYPE, RANK_OTHER, RANK_COUNT };

static int compare_words(const void *first, const void *second) {
  const uint32_t left = *(const uint32_t *)first, right = *(const uint32_t *)second;
  return (left > right) - (left < right);
}

static int compare_strings(const void *first, const void *second) {
  return strcmp(*(const char *const *)first, *(const char *const *)second);
}

// The header, the capabilities and the extensions.
static void push_preamble(struct spirv_builder *builder) {
  spirv_push_words(builder,
                   SPIRV_WORDS(SpvMagicNumber, builder->version, GENERATOR, builder->ids.count, 0));
  if (builder->capabilities.count)
    qsort(builder->capabilities.items, builder->capabilities.count, sizeof(uint32_t),
          compare_words);
  VECTOR_FOR_EACH (capability, &builder->capabilities)
    spirv_push_words(builder, SPIRV_WORDS(2 << SpvWordCountShift | SpvOpCapability, *capability));
  if (builder->extensions.count)
    qsort((void *)builder->extensions.items, builder->extensions.count, sizeof(char *),
          compare_strings);
  VECTOR_FOR_EACH (extension, &builder->extensions) {
    spirv_push(builder, (1 + spirv_string_words(*extension)) << SpvWordCountShift | SpvOpExtension);
    spirv_push_string(builder, *extension, strlen(*extension));
  }
}

static void write_words(struct text *binary, const uint32_t *words, size_t count) {
  text_append(binary, words, count * sizeof *words);
}

static void write_instruction(struct text *binary, const spirv_words *list, uint32_t offset) {
  write_words(binary, list->items + offset, list->items[offset] >> SpvWordCountShift);
}

static void write_section(const struct spirv_builder *builder, enum spirv_section section,
                          struct text *binary) {
  write_words(binary, builder->sections[section].items + 1, builder->sections[section].count - 1);
}

// Before 1.4 an interface may list only inputs and outputs.
static void write_entry_points(struct spirv_builder *builder, struct text *binary) {
  const spirv_words *list = &builder->sections[SPIRV_SECTION_ENTRY_POINTS];
  SPIRV_FOR_EACH_BUILT (offset, list) {
    const struct spirv_instruction entry = spirv_decode(list->items, offset);
    const uint32_t fixed = 2 + spirv_string_words(spirv_string_at(entry.operands + 2));
    const size_t mark = spirv_mark(builder);
    spirv_push_words(builder, entry.operands, fixed);
    for (uint32_t index = fixed; index < entry.operand_count; index++) {
      const uint32_t storage = spirv_built_definition(builder, entry.operands[index]).operands[0];
      if (builder->version >= SPIRV_VERSION(1, 4) || storage == SpvStorageClassInput ||
          storage == SpvStorageClassOutput)
        spirv_push(builder, entry.operands[index]);
    }
    size_t count;
    const uint32_t *operands = spirv_pop(builder, mark, &count);
    write_words(binary, SPIRV_WORDS((count + 1) << SpvWordCountShift | SpvOpEntryPoint));
    write_words(binary, operands, count);
  }
}

static int compare_keys(const void *first, const void *second) {
  const uint64_t left = *(const uint64_t *)first, right = *(const uint64_t *)second;
  return (left > right) - (left < right);
}

static void write_names_by_target(struct spirv_builder *builder, struct text *binary) {
  const spirv_words *list = &builder->sections[SPIRV_SECTION_NAMES];
  VECTOR(uint64_t) keys = {0};
  SPIRV_FOR_EACH_BUILT (offset, list)
    VECTOR_PUSH(builder->arena, &keys, (uint64_t)list->items[offset + 1] << 32 | offset);
  if (keys.count)
    qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
  VECTOR_FOR_EACH (key, &keys)
    write_instruction(binary, list, (uint32_t)*key);
}

static enum global_rank rank_of(const struct spirv_builder *builder,
                                struct spirv_instruction global) {
  if (global.opcode == SpvOpTypeInt)
    return RANK_INTEGER_TYPE;
  if ((global.opcode == SpvOpConstant || global.opcode == SpvOpSpecConstant) &&
      spirv_built_definition(builder, global.type).opcode == SpvOpTypeInt)
    return RANK_INTEGER;
  return spirv_is_type(global.opcode) ? RANK_TYPE : RANK_OTHER;
}

// Sorting by rank would put an array before its length if that is more than a plain integer.
static bool can_sort_globals(const struct spirv_builder *builder) {
  const spirv_words *list = &builder->sections[SPIRV_SECTION_GLOBALS];
  SPIRV_FOR_EACH_BUILT (offset, list) {
    const struct spirv_instruction global = spirv_decode(list->items, offset);
    if (global.opcode == SpvOpTypeArray &&
        rank_of(builder, spirv_built_definition(builder, global.operands[1])) != RANK_INTEGER)
      return false;
  }
  return true;
}

static void write_globals_by_rank(const struct spirv_builder *builder, struct text *binary) {
  const spirv_words *list = &builder->sections[SPIRV_SECTION_GLOBALS];
  for (enum global_rank rank = 0; rank < RANK_COUNT; rank++)
    SPIRV_FOR_EACH_BUILT (offset, list)
      if (rank_of(builder, spirv_decode(list->items, offset)) == rank)
        write_instruction(binary, list, offset);
}

void spirv_builder_finish(struct spirv_builder *builder, struct text *binary) {
  spirv_derive_requirements(builder);
  const size_t mark = spirv_mark(builder);
  push_preamble(builder);
  size_t count;
  const uint32_t *preamble = spirv_pop(builder, mark, &count);
  write_words(binary, preamble, count);
  for (enum spirv_section section = 0; section < SPIRV_SECTION_CODE; section++) {
    if (section == SPIRV_SECTION_ENTRY_POINTS)
      write_entry_points(builder, binary);
    else if (section == SPIRV_SECTION_NAMES)
      write_names_by_target(builder, binary);
    else if (section == SPIRV_SECTION_GLOBALS && can_sort_globals(builder))
      write_globals_by_rank(builder, binary);
    else
      write_section(builder, section, binary);
  }
  if (binary->failed)
    arena_fail(builder->arena, "out of memory");
}
