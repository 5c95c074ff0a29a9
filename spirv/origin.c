#include "spirv/origin.h"

#include <string.h>

enum { BOUND_WORD = 3, HEADER_WORDS = 5, WORD_SIZE = sizeof(uint32_t) };

const char *spirv_origin_mark(enum spirv_origin origin) {
  static const char *const marks[SPIRV_ORIGIN_COUNT] = {
      [SPIRV_ORIGIN_FOREIGN] = "lockstep.origin.foreign",
      [SPIRV_ORIGIN_UNOPTIMIZED] = "lockstep.origin.unoptimized",
      [SPIRV_ORIGIN_OPTIMIZED] = "lockstep.origin.optimized",
  };
  return marks[origin];
}

enum spirv_origin spirv_origin_of(const struct spirv_module *module) {
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    if (instruction.opcode != SpvOpString)
      continue;
    for (enum spirv_origin origin = 0; origin < SPIRV_ORIGIN_COUNT; origin++)
      if (strcmp(spirv_string_at(instruction.operands), spirv_origin_mark(origin)) == 0)
        return origin;
  }
  return SPIRV_ORIGIN_FOREIGN;
}

static uint32_t word_at(const char *bytes, size_t offset) {
  uint32_t word;
  memcpy(&word, bytes + offset, WORD_SIZE);
  return word;
}

// The offset of the first OpSource, where an OpString may stand too, or 0.
static size_t find_source(const char *bytes, size_t size) {
  for (size_t offset = (size_t)HEADER_WORDS * WORD_SIZE; offset + WORD_SIZE <= size;) {
    const uint32_t first = word_at(bytes, offset);
    const size_t word_count = first >> SpvWordCountShift;
    if ((first & SpvOpCodeMask) == SpvOpSource)
      return offset;
    if (word_count == 0)
      break;
    offset += word_count * WORD_SIZE;
  }
  return 0;
}

void spirv_origin_record(const void *binary, size_t size, enum spirv_origin origin,
                         struct text *marked) {
  const char *bytes = binary, *mark = spirv_origin_mark(origin);
  const size_t place = find_source(bytes, size), start = marked->size;
  if (!place) {
    text_append(marked, binary, size);
    return;
  }
  const size_t bound_offset = (size_t)BOUND_WORD * WORD_SIZE, length = strlen(mark);
  const uint32_t id = word_at(bytes, bound_offset), bound = id + 1, zeros = 0;
  const uint32_t word_count = (uint32_t)(2 + length / WORD_SIZE + 1);
  const uint32_t opening[] = {word_count << SpvWordCountShift | SpvOpString, id};
  text_append(marked, bytes, place);
  text_append(marked, opening, sizeof opening);
  text_append(marked, mark, length);
  text_append(marked, &zeros, WORD_SIZE - length % WORD_SIZE);
  text_append(marked, bytes + place, size - place);
  if (!marked->failed)
    memcpy(marked->data + start + bound_offset, &bound, WORD_SIZE);
}
