#include "runtime/demangle.h"

#include <stdlib.h>
#include <string.h>

// From the Itanium C++ ABI, whose header is for C++ only.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

static const char WORD_CHARACTERS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$";

static void append_word(struct text *text, const char *word, size_t length) {
  char *symbol = strncmp(word, "_Z", 2) == 0 ? strndup(word, length) : NULL;
  char *demangled = symbol ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
  if (demangled) {
    const char *name = demangled;
    text_skip(&name, "typeinfo name for ");
    text_append_string(text, name);
  } else {
    text_append(text, word, length);
  }
  free(demangled);
  free(symbol);
}

void demangle_append(struct text *text, const char *string) {
  while (string && *string) {
    const size_t word = strspn(string, WORD_CHARACTERS);
    const size_t gap = strcspn(string + word, WORD_CHARACTERS);
    append_word(text, string, word);
    text_append(text, string + word, gap);
    string += word + gap;
  }
}

bool demangle_is_name_of(const char *name, const char *symbol) {
  struct text demangled = {0};
  demangle_append(&demangled, symbol);
  const bool is_name = strcmp(name, symbol) == 0 || strcmp(name, text_string(&demangled)) == 0;
  text_free(&demangled);
  return is_name;
}
