// SPIRV-Tools crashes on some damaged modules, and throws when memory runs out. In a process of its
// own, neither can end the program that asked.
#include "base/file.h"
#include "spirv/child/child.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static spv_result_t assemble(spv_context context, const struct text *input,
                             spv_diagnostic *diagnostic) {
  spv_binary binary = NULL;
  const spv_result_t result = spvTextToBinaryWithOptions(
      context, text_string(input), input->size, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS,
      &binary, diagnostic);
  if (result == SPV_SUCCESS)
    fwrite(binary->code, sizeof *binary->code, binary->wordCount, stdout);
  else if (*diagnostic)
    printf("%zu:%zu: ", (*diagnostic)->position.line + 1, (*diagnostic)->position.column + 1);
  spvBinaryDestroy(binary);
  return result;
}

static spv_result_t disassemble(spv_context context, spv_const_binary_t binary,
                                spv_diagnostic *diagnostic) {
  spv_text text = NULL;
  const spv_result_t result =
      spvBinaryToText(context, binary.code, binary.wordCount,
                      SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES,
                      &text, diagnostic);
  if (result == SPV_SUCCESS)
    fwrite(text->str, 1, text->length, stdout);
  spvTextDestroy(text);
  return result;
}

static spv_result_t validate(spv_context context, spv_const_binary_t binary,
                             spv_diagnostic *diagnostic) {
  spv_validator_options options = spvValidatorOptionsCreate();
  // Naming every id takes time that only a message needs.
  spvValidatorOptionsSetFriendlyNames(options, false);
  spv_result_t result = spvValidateWithOptions(context, options, &binary, NULL);
  if (result != SPV_SUCCESS) {
    spvValidatorOptionsSetFriendlyNames(options, true);
    result = spvValidateWithOptions(context, options, &binary, diagnostic);
  }
  spvValidatorOptionsDestroy(options);
  return result;
}

static int serve(const char *job, const struct text *input) {
  const spv_const_binary_t binary = {(const uint32_t *)input->data, input->size / sizeof(uint32_t)};
  spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
  spv_diagnostic diagnostic = NULL;
  spv_result_t result = SPV_UNSUPPORTED;
  if (strcmp(job, SPIRV_CHILD_ASSEMBLE) == 0)
    result = assemble(context, input, &diagnostic);
  else if (strcmp(job, SPIRV_CHILD_DISASSEMBLE) == 0)
    result = disassemble(context, binary, &diagnostic);
  else if (strcmp(job, SPIRV_CHILD_VALIDATE) == 0)
    result = validate(context, binary, &diagnostic);

  int status = result == SPV_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
  if (result != SPV_SUCCESS && diagnostic) {
    fputs(diagnostic->error, stdout);
    status = SPIRV_CHILD_REJECTED;
  }
  spvDiagnosticDestroy(diagnostic);
  spvContextDestroy(context);
  return fflush(stdout) == 0 && !ferror(stdout) ? status : EXIT_FAILURE;
}

int main(int count, char **arguments) {
  struct text input = {0};
  struct error error;
  const bool has_input = count == 2 && file_read("-", SIZE_MAX / 2, &input, &error);
  const int status = has_input ? serve(arguments[1], &input) : EXIT_FAILURE;
  text_free(&input);
  return status;
}
