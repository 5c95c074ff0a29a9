// Turns words into a module: checks the header, finds the instructions, and runs the other steps.
#include "spirv/forms.h"
#include "spirv/index.h"
#include "spirv/operands.h"
#include "spirv/support.h"

#include <string.h>

// Room to read any instruction's first operands, and to end any string.
enum { PADDING_BYTES = (SPIRV_SAFE_OPERANDS + 1) * sizeof(uint32_t) };

#define REFUSE_MODULE(module, ...) SPIRV_REFUSE(module, spirv_absent_instruction(), __VA_ARGS__)

bool spirv_is_binary(const void *bytes, size_t size) {
  uint32_t magic = 0;
  if (size >= sizeof magic)
    memcpy(&magic, bytes, sizeof magic);
  return magic == SpvMagicNumber || __builtin_bswap32(magic) == SpvMagicNumber;
}

static void take_words(struct spirv_module *module) {
  struct text *storage = &module->index->storage;
  if (!spirv_is_binary(storage->data, storage->size))
    REFUSE_MODULE(module, "not a SPIR-V module: %s",
                  storage->size ? "it does not start with the magic number" : "it is empty");
  if (storage->size % sizeof(uint32_t) || storage->size < SPIRV_HEADER_WORDS * sizeof(uint32_t))
    REFUSE_MODULE(module, "it is cut short: %zu bytes are not a header and whole words",
                  storage->size);
  char *padding = text_reserve(storage, PADDING_BYTES);
  if (!padding)
    REFUSE_MODULE(module, "out of memory");
  memset(padding, 0, PADDING_BYTES);

  uint32_t *words = (uint32_t *)storage->data;
  module->words = words;
  module->word_count = storage->size / sizeof *words;
  if (words[0] != SpvMagicNumber)
    for (size_t index = 0; index < module->word_count; index++)
      words[index] = __builtin_bswap32(words[index]);
}

static void read_header(struct spirv_module *module) {
  const uint32_t version = module->words[1], bound = module->words[3], schema = module->words[4];
  if (version < SPIRV_VERSION(1, 0) || version > SPIRV_VERSION_LATEST || (version & 0xff))
    REFUSE_MODULE(module, "unsupported SPIR-V version %u.%u (%#010x); 1.0 to 1.6 are known",
                  version >> 16, SPIRV_VERSION_MINOR(version), version);
  if (!bound || bound > SPIRV_BOUND_LIMIT)
    REFUSE_MODULE(module, "its id bound is %u, not between 1 and the limit of %d", bound,
                  SPIRV_BOUND_LIMIT);
  if (schema)
    REFUSE_MODULE(module, "unsupported instruction schema %u", schema);
  module->version = version;
  module->generator = module->words[2];
  module->index->ids = ARENA_ARRAY(module->index->arena, struct spirv_id_record, bound);
  module->bound = bound;
}

static struct spirv_instruction delimit(struct spirv_module *module, uint32_t offset) {
  const uint32_t opcode = module->words[offset] & SpvOpCodeMask;
  const uint32_t word_count = module->words[offset] >> SpvWordCountShift;
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  if (!entry)
    REFUSE_MODULE(module, "word %u: unknown opcode %u", offset, opcode);
  if (word_count < 1U + entry->has_type + entry->has_result)
    REFUSE_MODULE(module, "word %u: %s cannot be %u words long", offset, entry->name, word_count);
  if (word_count > module->word_count - offset)
    REFUSE_MODULE(module, "word %u: the module is cut short inside %s", offset, entry->name);
  module->all.end = offset + word_count;
  return spirv_decode(module->words, offset);
}

static void define(struct spirv_module *module, struct spirv_instruction instruction) {
  if (!instruction.result || instruction.result >= module->bound)
    SPIRV_REFUSE(module, instruction, "its result id is not between 0 and the bound, %u",
                 module->bound);
  struct spirv_id_record *record = &module->index->ids[instruction.result];
  if (record->definition)
    SPIRV_REFUSE(module, instruction, "the id is already defined, at word %u", record->definition);
  record->definition = instruction.offset;
  if (instruction.opcode == SpvOpExtInstImport)
    record->detail = spirv_set_named(spirv_string_at(instruction.operands));
}

static void index_definitions(struct spirv_module *module) {
  module->all = (struct spirv_range){SPIRV_HEADER_WORDS, SPIRV_HEADER_WORDS};
  while (module->all.end < module->word_count) {
    const struct spirv_instruction instruction = delimit(module, module->all.end);
    if (spirv_opcode_entry(instruction.opcode)->has_result)
      define(module, instruction);
    if (instruction.opcode == SpvOpName && instruction.operand_count > 1 &&
        instruction.operands[0] && instruction.operands[0] < module->bound)
      module->index->ids[instruction.operands[0]].name = instruction.offset + 2;
  }
}

static void load(void *context) {
  struct spirv_module *module = context;
  take_words(module);
  read_header(module);
  index_definitions(module);
  spirv_index_functions(module);
  spirv_check_operands(module);
  spirv_index_preamble(module);
  spirv_index_types(module);
}

static struct spirv_module *create_module(const char *name) {
  struct arena *arena = arena_create();
  if (!arena)
    return NULL;
  struct spirv_module *module = ARENA_TRY_NEW(arena, struct spirv_module);
  struct spirv_index *index = ARENA_TRY_NEW(arena, struct spirv_index);
  name = arena_try_string(arena, name);
  if (!module || !index || !name) {
    arena_destroy(arena);
    return NULL;
  }
  index->arena = arena;
  *module = (struct spirv_module){.name = name, .index = index};
  return module;
}

// A module that seems out of form may be a shader, or only newer than the grammar.
static void explain_refusal(const struct spirv_module *module, struct error *error) {
  const struct text *binary = &module->index->storage;
  const struct error cause = *error;
  struct error reason;
  if (spirv_is_shader(binary->data, binary->size, &reason))
    error_set(error, "%s: %s", module->name, reason.message);
  else if (spirv_is_newer_than_grammar(binary->data, binary->size, &reason))
    error_set(error, "%s (%s)", cause.message, reason.message);
}

static bool check_size(const char *name, size_t size, struct error *error) {
  return size <= SPIRV_SIZE_LIMIT ||
         error_set(error, "%s: larger than the limit of %d MiB", name, SPIRV_SIZE_LIMIT >> 20);
}

struct spirv_module *spirv_adopt(const char *name, struct text *binary, struct error *error) {
  struct spirv_module *module = binary->failed ? NULL : create_module(name);
  if (!module) {
    text_free(binary);
    error_out_of_memory(error);
    return NULL;
  }
  module->index->storage = *binary;
  *binary = (struct text){0};
  if (check_size(name, module->index->storage.size, error) &&
      arena_guard(module->index->arena, load, module, error))
    return module;
  explain_refusal(module, error);
  spirv_module_destroy(module);
  return NULL;
}

struct spirv_module *spirv_read(enum spirv_form form, const char *name, const void *bytes,
                                size_t size, struct error *error) {
  if (!check_size(name, size, error))
    return NULL;
  struct text binary = {0};
  if (form == SPIRV_FORM_BINARY) {
    text_append(&binary, bytes, size);
  } else if (!spirv_encode(form, name, bytes, size, &binary, error)) {
    text_free(&binary);
    return NULL;
  }
  return spirv_adopt(name, &binary, error);
}
