// Changes that a module has a fair chance of surviving, so that the fuzzer gets past the loader.
#include "base/random.h"
#include "spirv/read.h"
#include "tests/fuzz/support/fuzzer.h"

#include <string.h>

static struct spirv_instruction any_instruction(const struct spirv_module *module,
                                                struct random *random) {
  const uint64_t word =
      module->all.begin + random_below(random, module->all.end - module->all.begin);
  SPIRV_FOR_EACH (instruction, module, module->all)
    if (instruction.end > word)
      return instruction;
  return spirv_at(module, 0);
}

// Another id that is of the same type, or is a type or a label as this one is.
static spirv_id similar_id(const struct spirv_module *module, spirv_id id, struct random *random) {
  enum { ATTEMPTS = 64 };
  const struct spirv_instruction old = spirv_definition(module, id);
  spirv_id other = id;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    other = random_below(random, module->bound);
    const struct spirv_instruction found = spirv_definition(module, other);
    if (other != id && (old.type ? found.type == old.type : found.opcode == old.opcode))
      break;
  }
  return other;
}

static uint32_t edge_value(uint32_t old, struct random *random) {
  const uint32_t power = 1U << random_below(random, 32);
  const uint32_t values[] = {0, 1, old + 1, old - 1, old ^ power, power, power - 1, UINT32_MAX};
  return values[random_below(random, COUNT_OF(values))];
}

static void change(const struct spirv_module *module, uint32_t *words, struct random *random) {
  enum { OPCODE_REACH = 8 }; // neighbouring opcodes tend to take the same operands
  const struct spirv_instruction instruction = any_instruction(module, random);
  uint32_t *word =
      words + instruction.offset + random_below(random, instruction.end - instruction.offset);
  if (word == words + instruction.offset)
    *word += random_below(random, 2 * OPCODE_REACH + 1) - OPCODE_REACH;
  else if (spirv_opcode_of(module, *word) && random_below(random, 4))
    *word = similar_id(module, *word, random);
  else
    *word = edge_value(*word, random);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  struct random random = {seed};
  struct error error;
  struct spirv_module *module = spirv_read(SPIRV_FORM_BINARY, "", data, size, &error);
  if (module && random_below(&random, 16)) {
    memcpy(data, module->words, size);
    change(module, (uint32_t *)data, &random);
  } else {
    size = LLVMFuzzerMutate(data, size, max_size);
  }
  spirv_module_destroy(module);
  return size;
}
