#include "spirv/grammar.h"

#include "spirv/tables.h"

#include <stdlib.h>
#include <string.h>

static const char *const set_names[SPIRV_SET_COUNT] = {
    [SPIRV_SET_OPENCL] = "OpenCL.std",
    [SPIRV_SET_DEBUG_LEGACY] = "SPIRV.debug",
    [SPIRV_SET_DEBUG_OPENCL] = "OpenCL.DebugInfo.100",
    [SPIRV_SET_DEBUG_SHADER_100] = "NonSemantic.Shader.DebugInfo.100",
    [SPIRV_SET_DEBUG_SHADER_200] = "NonSemantic.Shader.DebugInfo.200",
    [SPIRV_SET_AUXILIARY] = "NonSemantic.AuxData",
};

struct name_key {
  const char *name;
  size_t length;
};

static int compare_value(const void *key, const void *entry) {
  const uint32_t left = *(const uint32_t *)key, right = ((const struct spirv_entry *)entry)->value;
  return (left > right) - (left < right);
}

static int compare_name(const void *key, const void *spelling) {
  const struct name_key *left = key;
  const char *right = ((const struct spirv_spelling *)spelling)->name;
  const size_t length = strlen(right);
  const int order = memcmp(left->name, right, left->length < length ? left->length : length);
  return order ? order : (left->length > length) - (left->length < length);
}

static const struct spirv_entry *find_value(const struct spirv_table *table, uint32_t value) {
  if (!table->entry_count)
    return NULL;
  return bsearch(&value, table->entries, table->entry_count, sizeof *table->entries, compare_value);
}

static const struct spirv_entry *find_name(const struct spirv_table *table, const char *name,
                                           size_t length) {
  if (!table->spelling_count)
    return NULL;
  const struct spirv_spelling *spelling =
      bsearch(&(struct name_key){name, length}, table->spellings, table->spelling_count,
              sizeof *spelling, compare_name);
  return spelling ? &table->entries[spelling->row] : NULL;
}

static const char *name_of(const struct spirv_entry *entry) {
  return entry ? entry->name : "unknown";
}

const struct spirv_entry *spirv_opcode_entry(uint32_t opcode) {
  const unsigned row = opcode < SPIRV_OPCODE_LIMIT ? spirv_opcode_rows[opcode] : 0;
  return row ? &spirv_instruction_table.entries[row - 1] : NULL;
}

const struct spirv_entry *spirv_opcode_named(const char *name, size_t length) {
  return find_name(&spirv_instruction_table, name, length);
}

const struct spirv_entry *spirv_enumerant(enum spirv_kind kind, uint32_t value) {
  return find_value(&spirv_kind_tables[kind].enumerants, value);
}

const struct spirv_entry *spirv_enumerant_named(enum spirv_kind kind, const char *name,
                                                size_t length) {
  return find_name(&spirv_kind_tables[kind].enumerants, name, length);
}

const struct spirv_entry *spirv_extended_entry(enum spirv_set set, uint32_t number) {
  return find_value(&spirv_set_tables[set], number);
}

const struct spirv_entry *spirv_extended_named(enum spirv_set set, const char *name,
                                               size_t length) {
  return find_name(&spirv_set_tables[set], name, length);
}

const char *spirv_opcode_name(uint32_t opcode) {
  return name_of(spirv_opcode_entry(opcode));
}

const char *spirv_enumerant_name(enum spirv_kind kind, uint32_t value) {
  return name_of(spirv_enumerant(kind, value));
}

const char *spirv_extended_name(enum spirv_set set, uint32_t number) {
  return name_of(spirv_extended_entry(set, number));
}

const char *spirv_kind_name(enum spirv_kind kind) {
  return spirv_kind_tables[kind].name;
}

enum spirv_category spirv_kind_category(enum spirv_kind kind) {
  return spirv_kind_tables[kind].category;
}

enum spirv_set spirv_set_named(const char *name) {
  static const char prefix[] = "NonSemantic.";
  for (enum spirv_set set = 0; set < SPIRV_SET_COUNT; set++)
    if (set_names[set] && strcmp(name, set_names[set]) == 0)
      return set;
  return strncmp(name, prefix, sizeof prefix - 1) == 0 ? SPIRV_SET_NON_SEMANTIC : SPIRV_SET_UNKNOWN;
}

const char *spirv_set_name(enum spirv_set set) {
  return set_names[set] ? set_names[set] : "unknown";
}

bool spirv_set_is_debug(enum spirv_set set) {
  return set >= SPIRV_SET_DEBUG_LEGACY && set <= SPIRV_SET_DEBUG_SHADER_200;
}

bool spirv_set_is_non_semantic(enum spirv_set set) {
  return set >= SPIRV_SET_DEBUG_SHADER_100;
}

bool spirv_is_extension(const char *name, size_t length) {
  for (size_t index = 0; index < SPIRV_EXTENSION_COUNT; index++)
    if (strncmp(spirv_extension_names[index], name, length) == 0 &&
        !spirv_extension_names[index][length])
      return true;
  return false;
}

bool spirv_implies_shader(uint32_t capability) {
  const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_CAPABILITY, capability);
  for (size_t index = 0; entry && index < entry->capability_count; index++)
    if (spirv_implies_shader(entry->capabilities[index]))
      return true;
  return capability == SpvCapabilityShader;
}

static bool has_class(uint32_t opcode, enum spirv_class class) {
  const struct spirv_entry *entry = spirv_opcode_entry(opcode);
  return entry && entry->instruction_class == class;
}

bool spirv_is_type(uint32_t opcode) {
  return has_class(opcode, SPIRV_CLASS_TYPE);
}

bool spirv_is_constant(uint32_t opcode) {
  return has_class(opcode, SPIRV_CLASS_CONSTANT);
}

bool spirv_is_terminator(uint32_t opcode) {
  return (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) ||
         opcode == SpvOpTerminateInvocation;
}

size_t spirv_string_words(const char *string) {
  return strlen(string) / sizeof(uint32_t) + 1;
}
