#include "translator/mangle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Types beyond this many are spelt out again, which still gives each overload its own symbol.
enum { CANDIDATE_LIMIT = 128 };

// Every type here wraps at most one other, so a type is a suffix of its parameter's text.
struct mangler {
  struct text *out;
  const char *candidates[CANDIDATE_LIMIT];
  size_t candidate_count;
};

static const char PRIVATE_SPACE[] = "U3AS0";

static bool starts_with(const char *string, const char *prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

// The length of the outermost layer, or 0 if the type has nothing inside it.
static size_t layer_length(const char *type) {
  if (type[0] == 'P')
    return 1;
  if (starts_with(type, "Dv"))
    return strcspn(type, "_") + 1;
  if (starts_with(type, "U7_Atomic"))
    return strlen("U7_Atomic");
  if (starts_with(type, "U13block_pointer"))
    return strlen("U13block_pointer");
  // An address space and the qualifiers after it make one layer.
  size_t length = 0;
  if (type[0] == 'U') {
    char *name = NULL;
    const size_t name_length = strtoul(type + 1, &name, 10);
    length = (size_t)(name - type) + strnlen(name, name_length);
  }
  return length + strspn(type + length, "rVK");
}

static void write_reference(struct text *out, size_t index) {
  static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  enum { BASE = sizeof digits - 1 };
  text_append_string(out, "S");
  if (index > BASE)
    text_append(out, &digits[(index - 1) / BASE], 1);
  if (index > 0)
    text_append(out, &digits[(index - 1) % BASE], 1);
  text_append_string(out, "_");
}

static void write_type(struct mangler *mangler, const char *type) {
  for (size_t i = 0; i < mangler->candidate_count; i++) {
    if (strcmp(mangler->candidates[i], type) == 0) {
      write_reference(mangler->out, i);
      return;
    }
  }
  const size_t length = layer_length(type);
  if (length) {
    const size_t hidden = starts_with(type, PRIVATE_SPACE) ? strlen(PRIVATE_SPACE) : 0;
    text_append(mangler->out, type + hidden, length - hidden);
    write_type(mangler, type + length);
  } else {
    text_append_string(mangler->out, type);
  }
  const bool is_fundamental = !length && !isdigit((unsigned char)type[0]) && type[0] != 'F';
  if (!is_fundamental && mangler->candidate_count < CANDIDATE_LIMIT)
    mangler->candidates[mangler->candidate_count++] = type;
}

void mangle_function(struct text *out, const char *name, const char *const *parameters,
                     size_t parameter_count) {
  struct mangler mangler;
  mangler.out = out;
  mangler.candidate_count = 0;
  text_format(out, "_Z%zu%s%s", strlen(name), name, parameter_count ? "" : "v");
  for (size_t i = 0; i < parameter_count; i++)
    write_type(&mangler, parameters[i]);
}
