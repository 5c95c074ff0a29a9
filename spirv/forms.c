#include "spirv/forms.h"

#include <ctype.h>
#include <string.h>

bool spirv_clean_source(const char *name, const char *bytes, size_t size, struct text *source,
                        struct error *error) {
  if (!size)
    return error_set(error, "%s: not a SPIR-V module: it is empty", name);
  if (memchr(bytes, 0, size))
    return error_set(error, "%s: expected UTF-8 text, but this is %s", name,
                     spirv_is_binary(bytes, size) ? "binary SPIR-V" : "UTF-16 or binary data");
  const char *next = bytes + text_byte_order_mark(bytes, size), *end = bytes + size;
  // In a file whose lines end plainly, a CRLF can only be part of a string.
  const char *first_line_end = memchr(next, '\n', end - next);
  if (first_line_end && first_line_end > next && first_line_end[-1] == '\r') {
    for (const char *crlf; (crlf = memmem(next, end - next, "\r\n", 2)); next = crlf + 1)
      text_append(source, next, crlf - next);
  }
  text_append(source, next, end - next);
  return !source->failed || error_out_of_memory(error);
}

enum spirv_form spirv_form_of(const void *bytes, size_t size) {
  if (spirv_is_binary(bytes, size))
    return SPIRV_FORM_BINARY;
  const unsigned char *text = bytes;
  bool is_comment = false;
  for (size_t index = text_byte_order_mark(bytes, size); index < size; index++) {
    is_comment = text[index] == ';' || (is_comment && text[index] != '\n');
    if (!is_comment && !isspace(text[index]))
      return isdigit(text[index]) ? SPIRV_FORM_TEXT : SPIRV_FORM_ASSEMBLY;
  }
  return SPIRV_FORM_ASSEMBLY;
}

bool spirv_write(const struct spirv_module *module, enum spirv_form form, struct text *output,
                 struct error *error) {
  if (form == SPIRV_FORM_BINARY)
    text_append(output, module->words, module->word_count * sizeof *module->words);
  else if (form == SPIRV_FORM_TEXT)
    spirv_print_text(module, output);
  else if (!spirv_disassemble(module, output, error))
    return false;
  return !output->failed || error_out_of_memory(error);
}
