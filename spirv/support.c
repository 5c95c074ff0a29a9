#include "spirv/support.h"

#include "spirv/read.h"

#include <string.h>

enum { VERSION_WORD = 1, LONGEST_NAME = 128 };

// What the instructions before the execution modes declare.
struct declarations {
  uint32_t version;
  bool has_kernel_capability, has_shader_capability, has_shader_entry_point;
  uint32_t shader_model;
  bool has_unknown_capability;
  uint32_t unknown_capability;
  char unknown_extension[LONGEST_NAME];
};

struct raw_binary {
  const char *bytes;
  size_t word_count;
};

static uint32_t word_at(struct raw_binary binary, size_t index) {
  uint32_t magic, word = 0;
  memcpy(&magic, binary.bytes, sizeof magic);
  if (index < binary.word_count)
    memcpy(&word, binary.bytes + index * sizeof word, sizeof word);
  return magic == SpvMagicNumber ? word : __builtin_bswap32(word);
}

static void note_capability(struct declarations *found, uint32_t capability) {
  found->has_kernel_capability |= capability == SpvCapabilityKernel;
  found->has_shader_capability |= capability == SpvCapabilityShader;
  if (!found->has_unknown_capability && !spirv_enumerant(SPIRV_KIND_CAPABILITY, capability)) {
    found->has_unknown_capability = true;
    found->unknown_capability = capability;
  }
}

static void note_extension(struct declarations *found, struct raw_binary binary, size_t first) {
  uint32_t words[LONGEST_NAME / sizeof(uint32_t)] = {0};
  for (size_t index = 0; index + 1 < sizeof words / sizeof *words; index++)
    words[index] = word_at(binary, first + index);
  const char *name = spirv_string_at(words);
  if (!found->unknown_extension[0] && !spirv_is_extension(name, strlen(name)))
    memcpy(found->unknown_extension, words, sizeof words);
}

static struct declarations read_declarations(const void *bytes, size_t size) {
  struct declarations found = {0};
  if (!spirv_is_binary(bytes, size))
    return found;
  const struct raw_binary binary = {bytes, size / sizeof(uint32_t)};
  found.version = word_at(binary, VERSION_WORD);
  for (size_t offset = SPIRV_HEADER_WORDS; offset < binary.word_count;) {
    const uint32_t opcode = word_at(binary, offset) & SpvOpCodeMask;
    const uint32_t length = word_at(binary, offset) >> SpvWordCountShift;
    const uint32_t operand = word_at(binary, offset + 1);
    if (length < 2 || spirv_is_type(opcode))
      break;
    if (opcode == SpvOpCapability)
      note_capability(&found, operand);
    if (opcode == SpvOpExtension)
      note_extension(&found, binary, offset + 1);
    if (opcode == SpvOpEntryPoint && operand != SpvExecutionModelKernel &&
        spirv_enumerant(SPIRV_KIND_EXECUTION_MODEL, operand)) {
      found.has_shader_entry_point = true;
      found.shader_model = operand;
    }
    offset += length;
  }
  return found;
}

bool spirv_is_shader(const void *binary, size_t size, struct error *error) {
  const struct declarations found = read_declarations(binary, size);
  if (found.has_shader_entry_point)
    error_set(error,
              "this is a shader: the %s execution model is not supported, only the Kernel one",
              spirv_enumerant_name(SPIRV_KIND_EXECUTION_MODEL, found.shader_model));
  else if (found.has_shader_capability && !found.has_kernel_capability)
    error_set(error, "this is a shader: only modules with the Kernel capability are supported");
  else
    return false;
  return true;
}

bool spirv_is_newer_than_grammar(const void *binary, size_t size, struct error *error) {
  const struct declarations found = read_declarations(binary, size);
  if (found.unknown_extension[0])
    error_set(error, "it uses %s, which this build does not know", found.unknown_extension);
  else if (found.has_unknown_capability)
    error_set(error, "it uses capability %u, which this build does not know",
              found.unknown_capability);
  else if (found.version > SPIRV_VERSION_LATEST && found.version < SPIRV_VERSION(2, 0))
    error_set(error, "it is SPIR-V 1.%u, which this build does not know",
              SPIRV_VERSION_MINOR(found.version));
  else
    return false;
  return true;
}
