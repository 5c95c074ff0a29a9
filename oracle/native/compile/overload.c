// Compares mangled names. SPIR 1.2, SPIR 2.0 and translators spell a builtin's parameters in their
// own ways: qualifiers in another order, other substitutions, enums as int, images without access.
#include "oracle/native/compile/compile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { UNLIKE = -1 };

// A parameter without its pointers and qualifiers.
struct parameter_type {
  char letter; // the ABI's for a number, but 'H' for half, 'N' for a name, 'S' for a substitution
  unsigned long lanes;
  const char *name;
  size_t length;
};

// Reads "3abc".
static const char *read_name(const char *at, const char **name, size_t *length) {
  char *end;
  *length = strtoul(at, &end, 10);
  *name = end;
  *length = strnlen(end, *length);
  return end + *length;
}

struct mangled mangled_split(const char *symbol) {
  struct mangled mangled = {symbol, strlen(symbol), ""};
  if (has_prefix(symbol, "_Z") && isdigit((unsigned char)symbol[2]))
    mangled.parameters = read_name(symbol + 2, &mangled.name, &mangled.length);
  return mangled;
}

bool mangled_is(struct mangled mangled, const char *name) {
  return strlen(name) == mangled.length && memcmp(mangled.name, name, mangled.length) == 0;
}

static const char *past_underscore(const char *at) {
  at += strcspn(at, "_");
  return at + (*at != '\0');
}

static const char *read_parameter(const char *at, struct parameter_type *type) {
  *type = (struct parameter_type){0};
  for (;;) {
    at += strspn(at, "PRKVr");
    if (*at != 'U')
      break;
    at = read_name(at + 1, &type->name, &type->length);
  }
  if (has_prefix(at, "Dv")) {
    type->lanes = strtoul(at + 2, NULL, 10);
    at = past_underscore(at);
  }
  if (*at == 'N') { // a nested name, such as SYCL gives its enums
    type->letter = *at++;
    while (*at && *at != 'E')
      at = isdigit((unsigned char)*at) ? read_name(at, &type->name, &type->length)
                                       : past_underscore(at);
    return at + (*at != '\0');
  }
  if (isdigit((unsigned char)*at)) {
    type->letter = 'N';
    return read_name(at, &type->name, &type->length);
  }
  if (has_prefix(at, "Dh") || has_prefix(at, "DF16_")) {
    type->letter = 'H';
    return at[1] == 'h' ? at + 2 : past_underscore(at);
  }
  type->letter = *at == 'a' ? 'c' : *at == 'x' ? 'l' : *at == 'y' ? 'm' : *at;
  return *at == 'S' ? past_underscore(at) : at + (*at != '\0');
}

struct mangled mangled_parameter(struct mangled function, unsigned index) {
  struct parameter_type type;
  const char *start = function.parameters;
  for (; index; index--)
    start = read_parameter(start, &type);
  return (struct mangled){start, read_parameter(start, &type) - start, ""};
}

static char signed_letter(char letter) {
  static const char pairs[] = "chstijlm";
  const char *at = letter ? strchr(pairs, letter) : NULL;
  return at ? pairs[(at - pairs) & ~1] : letter;
}

static int parameter_distance(struct parameter_type given, struct parameter_type wanted,
                              bool is_32_bit) {
  if (given.letter == 'S' || wanted.letter == 'S')
    return 0; // the LLVM types still have to fit
  if (given.letter == 'N' && wanted.letter == 'N') {
    // "ocl_image2d" is near "ocl_image2d_ro".
    size_t same = 0;
    while (same < given.length && same < wanted.length && given.name[same] == wanted.name[same])
      same++;
    return (int)(given.length + wanted.length - 2 * same);
  }
  if (given.letter == 'N' || wanted.letter == 'N')
    return 1; // an enum or a sampler as a number
  if (given.lanes != wanted.lanes)
    return UNLIKE;
  if (given.letter == wanted.letter)
    return 0;
  if (signed_letter(given.letter) == signed_letter(wanted.letter))
    return 1;
  const bool is_size = is_32_bit && signed_letter(given.letter) == 'i' && wanted.letter == 'm';
  return is_size && !given.lanes ? 2 : UNLIKE;
}

int overload_distance(const char *parameters, const char *candidate, bool is_32_bit) {
  int total = 0;
  while (*parameters && *parameters != '.' && *candidate) {
    struct parameter_type given, wanted;
    parameters = read_parameter(parameters, &given);
    candidate = read_parameter(candidate, &wanted);
    const int distance = parameter_distance(given, wanted, is_32_bit);
    if (distance == UNLIKE)
      return UNLIKE;
    total += distance;
  }
  return (*parameters && *parameters != '.') || *candidate ? UNLIKE : total;
}
