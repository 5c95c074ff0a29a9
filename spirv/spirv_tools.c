// What SPIRV-Tools does for us, in a child process: assembly in both directions, and validation.
#include "spirv/spirv_tools.h"

#include "base/file.h"
#include "base/process.h"
#include "spirv/child/child.h"
#include "spirv/forms.h"
#include "spirv/validate.h"

#include <string.h>

static enum spirv_tools_answer read_answer(const char *job, const struct process_result *result,
                                           struct error *error) {
  const bool has_exited = result->ending == PROCESS_EXITED;
  if (has_exited && result->code == 0)
    return SPIRV_TOOLS_ACCEPTED;
  if (has_exited && result->code == SPIRV_CHILD_REJECTED) {
    const char *complaint = text_string(&result->output);
    size_t length = strnlen(complaint, ERROR_MESSAGE_CAPACITY);
    while (length && complaint[length - 1] == '\n')
      length--;
    error_set(error, "%.*s", (int)length, complaint);
    return SPIRV_TOOLS_REJECTED;
  }
  struct text ending = {0};
  process_describe(result, &ending);
  error_set(error, "SPIRV-Tools could not %s it, and %s", job, text_string(&ending));
  text_free(&ending);
  return SPIRV_TOOLS_FAILED;
}

// `output` may be NULL.
static enum spirv_tools_answer ask(const char *job, const void *input, size_t size,
                                   struct text *output, struct error *error) {
  struct text program = {0};
  struct process_result result = {0};
  enum spirv_tools_answer answer = SPIRV_TOOLS_FAILED;
  if (file_own_path(SPIRV_CHILD_PATH, &program, error)) {
    const char *const arguments[] = {text_string(&program), job, NULL};
    if (process_run(&(struct process_request){arguments, input, size}, &result, error))
      answer = read_answer(job, &result, error);
  }
  if (answer == SPIRV_TOOLS_ACCEPTED && output)
    text_append(output, result.output.data, result.output.size);
  process_result_free(&result);
  text_free(&program);
  return answer;
}

enum spirv_tools_answer spirv_tools_validate(const struct text *binary, struct error *error) {
  if (binary->failed) {
    error_out_of_memory(error);
    return SPIRV_TOOLS_FAILED;
  }
  return ask(SPIRV_CHILD_VALIDATE, binary->data, binary->size, NULL, error);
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
  const enum spirv_tools_answer answer =
      ask(SPIRV_CHILD_ASSEMBLE, source->data, source->size, binary, error);
  if (answer == SPIRV_TOOLS_FAILED)
    return error_prefix(error, "%s", name);
  if (answer == SPIRV_TOOLS_REJECTED) {
    const struct error at_line_and_column = *error;
    return error_set(error, "%s:%s", name, at_line_and_column.message);
  }
  if (binary->size < SPIRV_HEADER_WORDS * sizeof(uint32_t))
    return true; // loading says what is wrong
  const uint32_t version = stated_version(text_string(source));
  if (version)
    ((uint32_t *)binary->data)[1] = version;
  else
    choose_version(binary);
  return true;
}

bool spirv_disassemble(const struct spirv_module *module, struct text *output,
                       struct error *error) {
  const size_t size = module->word_count * sizeof *module->words;
  return ask(SPIRV_CHILD_DISASSEMBLE, module->words, size, output, error) == SPIRV_TOOLS_ACCEPTED ||
         error_prefix(error, "%s: cannot be written as assembly", module->name);
}
