#include "spirv/forms.h"

#include "base/vector.h"

#include <ctype.h>
#include <string.h>

// Copies the text without its byte-order mark, and with its line ends made plain. The first one
// shows their kind; any other kind is then part of a string.
static void clean_source(const char *bytes, size_t size, struct text *source) {
  const char *next = bytes + text_byte_order_mark(bytes, size), *end = bytes + size;
  const char *line_feed = memchr(next, '\n', end - next);
  if (!line_feed || (line_feed > next && line_feed[-1] == '\r')) {
    const char *ending = line_feed ? "\r\n" : "\r";
    for (const char *found; (found = memmem(next, end - next, ending, strlen(ending)));
         next = found + strlen(ending)) {
      text_append(source, next, found - next);
      text_append_string(source, "\n");
    }
  }
  text_append(source, next, end - next);
}

// These come along when text is copied from a page or a terminal, and a message that quotes them
// does not show them.
static void blame_hidden_character(struct error *error, const char *name) {
  static const struct {
    const char *bytes, *name;
  } characters[] = {
      {"\xc2\xa0", "a no-break space"},
      {"\xe2\x80\x8b", "a zero-width space"},
      {"\xef\xbb\xbf", "a byte-order mark"},
      {"\x1b", "a terminal's colour code"},
  };
  for (size_t index = 0; index < COUNT_OF(characters); index++) {
    const char *found =
        strstr(error->message + strnlen(name, strlen(error->message)), characters[index].bytes);
    if (found) {
      const struct error cause = *error;
      error_set(error, "%.*s...': there is %s here", (int)(found - error->message), cause.message,
                characters[index].name);
      return;
    }
  }
}

bool spirv_encode(enum spirv_form form, const char *name, const char *bytes, size_t size,
                  struct text *binary, struct error *error) {
  if (!size)
    return error_set(error, "%s: not a SPIR-V module: it is empty", name);
  if (memchr(bytes, 0, size))
    return error_set(error, "%s: expected UTF-8 text, but this is %s", name,
                     spirv_is_binary(bytes, size) ? "binary SPIR-V" : "UTF-16 or binary data");
  struct text source = {0};
  clean_source(bytes, size, &source);
  bool is_encoded = false;
  if (source.failed)
    error_out_of_memory(error);
  else if (form == SPIRV_FORM_TEXT)
    is_encoded = spirv_parse_text(name, &source, binary, error);
  else
    is_encoded = spirv_assemble(name, &source, binary, error);
  text_free(&source);
  if (!is_encoded)
    blame_hidden_character(error, name);
  return is_encoded;
}

enum spirv_form spirv_form_of(const void *bytes, size_t size) {
  if (spirv_is_binary(bytes, size))
    return SPIRV_FORM_BINARY;
  const unsigned char *text = bytes;
  bool is_comment = false;
  for (size_t index = text_byte_order_mark(bytes, size); index < size; index++) {
    is_comment = text[index] == ';' || (is_comment && text[index] != '\n' && text[index] != '\r');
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
