// What SPIRV-Tools does for us: assembly in both directions, and validation.
#include "spirv/spirv_tools.h"

#include "spirv/forms.h"
#include "spirv/validate.h"

#include <spirv-tools/libspirv.h>
#include <string.h>
#include <sys/mman.h>

// SPIRV-Tools throws when memory runs out, which C cannot catch and which would end the process.
// So it is called only if the most that it is known to take for this much input is there.
static bool has_room_for(size_t input_bytes) {
  enum { FIXED_BYTES = 4 << 20, BYTES_PER_BYTE = 128 };
  const size_t size = FIXED_BYTES + BYTES_PER_BYTE * input_bytes;
  void *room =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, size) == 0;
}

// Puts the diagnostic in `error` if the call failed, and frees it.
static bool conclude(spv_result_t result, spv_diagnostic diagnostic, struct error *error) {
  if (result != SPV_SUCCESS) {
    const char *message = diagnostic ? diagnostic->error : "out of memory";
    size_t length = strlen(message);
    while (length && message[length - 1] == '\n')
      length--;
    error_set(error, "%.*s", (int)length, message);
  }
  spvDiagnosticDestroy(diagnostic);
  return result == SPV_SUCCESS;
}

static spv_result_t validate(const uint32_t *words, size_t count, bool has_friendly_names,
                             spv_diagnostic *diagnostic) {
  spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_validator_options options = spvValidatorOptionsCreate();
  spvValidatorOptionsSetFriendlyNames(options, has_friendly_names);
  const spv_result_t result =
      spvValidateWithOptions(context, options, &(spv_const_binary_t){words, count}, diagnostic);
  spvValidatorOptionsDestroy(options);
  spvContextDestroy(context);
  return result;
}

bool spirv_tools_validate(const struct text *binary, struct error *error) {
  if (binary->failed || !has_room_for(binary->size))
    return error_out_of_memory(error);
  const uint32_t *words = (const uint32_t *)binary->data;
  const size_t count = binary->size / sizeof *words;
  // Naming every id takes time that only a message needs.
  if (validate(words, count, false, NULL) == SPV_SUCCESS)
    return true;
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result = validate(words, count, true, &diagnostic);
  return conclude(result, diagnostic, error) || error_prefix(error, "invalid SPIR-V");
}

// The version in the comment that a disassembler puts first, or 0.
static uint32_t stated_version(const char *source) {
  static const char comment[] = "; Version: 1.";
  const char *found = strstr(source, comment);
  const unsigned minor = found ? (unsigned)(found[sizeof comment - 1] - '0') : UINT32_MAX;
  return minor <= SPIRV_VERSION_MINOR(SPIRV_VERSION_LATEST) ? SPIRV_VERSION(1, minor) : 0;
}

// Assembly states no version, and 1.4 made some modules invalid by asking entry points to list
// every global that they use. Such a module is taken for 1.3.
static void choose_version(struct text *binary) {
  static const uint32_t versions[] = {SPIRV_VERSION_LATEST, SPIRV_VERSION(1, 3)};
  uint32_t *version = (uint32_t *)binary->data + 1;
  for (size_t index = 0; index < sizeof versions / sizeof *versions; index++) {
    struct error ignored;
    *version = versions[index];
    struct spirv_module *module =
        spirv_read(SPIRV_FORM_BINARY, "", binary->data, binary->size, &ignored);
    const bool is_valid = module && spirv_validate(module, &ignored);
    spirv_module_destroy(module);
    if (is_valid)
      return;
  }
  *version = SPIRV_VERSION_LATEST;
}

bool spirv_assemble(const char *name, const struct text *source, struct text *binary,
                    struct error *error) {
  if (!has_room_for(source->size))
    return error_out_of_memory(error);
  const uint32_t version = stated_version(text_string(source));
  spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_binary words = NULL;
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result = spvTextToBinaryWithOptions(
      context, text_string(source), source->size, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
      &words, &diagnostic);
  spvContextDestroy(context);
  const spv_position_t place = diagnostic ? diagnostic->position : (spv_position_t){0};
  if (!conclude(result, diagnostic, error))
    return error_prefix(error, "%s:%zu:%zu", name, place.line + 1, place.column + 1);
  if (version)
    words->code[1] = version;
  text_append(binary, words->code, words->wordCount * sizeof *words->code);
  spvBinaryDestroy(words);
  if (!version && !binary->failed)
    choose_version(binary);
  return true;
}

bool spirv_disassemble(const struct spirv_module *module, struct text *output,
                       struct error *error) {
  if (!has_room_for(module->word_count * sizeof *module->words))
    return error_out_of_memory(error);
  spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_text text = NULL;
  spv_diagnostic diagnostic = NULL;
  const spv_result_t result =
      spvBinaryToText(context, module->words, module->word_count,
                      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                      &text, &diagnostic);
  spvContextDestroy(context);
  if (!conclude(result, diagnostic, error))
    return error_prefix(error, "%s: cannot be written as assembly", module->name);
  text_append(output, text->str, text->length);
  spvTextDestroy(text);
  return true;
}
