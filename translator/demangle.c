#include "translator/demangle.h"

#include "base/text.h"
#include "base/vector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { REFERENCE_LIMIT = 64, TEMPLATE_LIMIT = 16, DEPTH_LIMIT = 32 };

struct demangle_reader {
  const char *cursor;
  struct mangled_type references[REFERENCE_LIMIT]; // what S_, S0_... stand for
  struct mangled_type templates[TEMPLATE_LIMIT];   // what T_, T0_... stand for
  size_t reference_count, template_count;
  unsigned depth;
};

static const struct {
  const char *code;
  uint8_t base, bits;
} scalars[] = {
    {"v", MANGLED_VOID, 0},       {"b", MANGLED_BOOL, 1},       {"c", MANGLED_SIGNED, 8},
    {"a", MANGLED_SIGNED, 8},     {"h", MANGLED_UNSIGNED, 8},   {"s", MANGLED_SIGNED, 16},
    {"t", MANGLED_UNSIGNED, 16},  {"i", MANGLED_SIGNED, 32},    {"j", MANGLED_UNSIGNED, 32},
    {"l", MANGLED_SIGNED, 64},    {"m", MANGLED_UNSIGNED, 64},  {"x", MANGLED_SIGNED, 64},
    {"y", MANGLED_UNSIGNED, 64},  {"n", MANGLED_SIGNED, 128},   {"o", MANGLED_UNSIGNED, 128},
    {"f", MANGLED_FLOAT, 32},     {"d", MANGLED_FLOAT, 64},     {"Dh", MANGLED_FLOAT, 16},
    {"DF16_", MANGLED_FLOAT, 16}, {"DF16b", MANGLED_FLOAT, 16},
};

static bool read_type(struct demangle_reader *reader, struct mangled_type *type);

static bool accept(struct demangle_reader *reader, const char *text) {
  return text_skip(&reader->cursor, text);
}

static size_t read_number(struct demangle_reader *reader, int radix) {
  char *end;
  const size_t number = strtoul(reader->cursor, &end, radix);
  reader->cursor = end;
  return number;
}

static bool remember(struct demangle_reader *reader, const struct mangled_type *type) {
  if (reader->reference_count < REFERENCE_LIMIT)
    reader->references[reader->reference_count++] = *type;
  return true;
}

static bool read_identifier(struct demangle_reader *reader, struct mangled_type *type) {
  if (!isdigit((unsigned char)*reader->cursor))
    return false;
  const size_t length = read_number(reader, 10);
  if (length > UINT16_MAX || strnlen(reader->cursor, length) < length)
    return false;
  *type = (struct mangled_type){reader->cursor, (uint16_t)length, MANGLED_NAMED};
  reader->cursor += length;
  return true;
}

static bool read_reference(struct demangle_reader *reader, const struct mangled_type *known,
                           size_t count, struct mangled_type *type) {
  const size_t index = *reader->cursor == '_' ? 0 : read_number(reader, 36) + 1;
  if (index >= count || !accept(reader, "_"))
    return false;
  *type = known[index];
  return true;
}

// After the "I". Keeps the arguments if they are the function's own.
static bool read_template_arguments(struct demangle_reader *reader, bool keep) {
  while (!accept(reader, "E")) {
    struct mangled_type argument;
    const bool is_literal = accept(reader, "L");
    if (!read_type(reader, &argument))
      return false;
    if (is_literal) {
      reader->cursor += strcspn(reader->cursor, "E");
      accept(reader, "E");
    }
    if (keep && reader->template_count < TEMPLATE_LIMIT)
      reader->templates[reader->template_count++] = argument;
  }
  return true;
}

// After the "N". Every prefix can be referred to; the caller decides about the whole.
static bool read_nested_name(struct demangle_reader *reader, struct mangled_type *type) {
  accept(reader, "K");
  while (!accept(reader, "E")) {
    if (accept(reader, "S")) {
      if (!accept(reader, "t") &&
          !read_reference(reader, reader->references, reader->reference_count, type))
        return false;
      continue;
    }
    if (accept(reader, "I") ? !read_template_arguments(reader, false)
                            : !read_identifier(reader, type))
      return false;
    if (*reader->cursor != 'E')
      remember(reader, type);
  }
  return true;
}

// All of a type's qualifiers count as one step for references, but _Atomic is a step of its own.
static bool read_qualified(struct demangle_reader *reader, struct mangled_type *type) {
  uint8_t space = 0;
  while (strncmp(reader->cursor, "U7_Atomic", 9) != 0 && accept(reader, "U")) {
    struct mangled_type qualifier;
    if (!read_identifier(reader, &qualifier))
      return false;
    if (strncmp(qualifier.name, "AS", 2) == 0 && qualifier.name_length == 3)
      space = (uint8_t)(qualifier.name[2] - '0');
  }
  reader->cursor += strspn(reader->cursor, "rVK");
  if (!read_type(reader, type))
    return false;
  type->spaces[type->pointers] = space;
  return remember(reader, type);
}

static bool read_compound(struct demangle_reader *reader, struct mangled_type *type) {
  if (accept(reader, "P") || accept(reader, "R")) {
    if (!read_type(reader, type) || type->pointers == MANGLED_POINTER_LIMIT)
      return false;
    type->pointers++;
    return remember(reader, type);
  }
  if (accept(reader, "Dv")) {
    const size_t components = read_number(reader, 10);
    if (!accept(reader, "_") || !read_type(reader, type))
      return false;
    type->components = (uint8_t)components;
    return remember(reader, type);
  }
  if (accept(reader, "U7_Atomic"))
    return read_type(reader, type) && remember(reader, type);
  if (*reader->cursor && strchr("UrVK", *reader->cursor))
    return read_qualified(reader, type);
  if (accept(reader, "S"))
    return read_reference(reader, reader->references, reader->reference_count, type);
  if (accept(reader, "T"))
    return read_reference(reader, reader->templates, reader->template_count, type) &&
           remember(reader, type);
  if (accept(reader, "N"))
    return read_nested_name(reader, type) && remember(reader, type);
  if (!read_identifier(reader, type))
    return false;
  remember(reader, type);
  return !accept(reader, "I") || (read_template_arguments(reader, false) && remember(reader, type));
}

static bool read_type(struct demangle_reader *reader, struct mangled_type *type) {
  *type = (struct mangled_type){0};
  for (size_t i = 0; i < COUNT_OF(scalars); i++)
    if (accept(reader, scalars[i].code)) {
      *type = (struct mangled_type){.base = scalars[i].base, .bits = scalars[i].bits};
      return true;
    }
  if (reader->depth == DEPTH_LIMIT)
    return false;
  reader->depth++;
  const bool read = read_compound(reader, type);
  reader->depth--;
  return read;
}

void demangle(const char *symbol, struct demangled *result) {
  *result = (struct demangled){.name = symbol, .name_length = strlen(symbol)};
  struct demangle_reader reader = {.cursor = symbol};
  struct mangled_type type = {0};
  if (!accept(&reader, "_Z"))
    return;
  accept(&reader, "L");
  const bool is_nested = accept(&reader, "N");
  if (!(is_nested ? read_nested_name(&reader, &type) : read_identifier(&reader, &type)) ||
      !type.name)
    return;
  *result = (struct demangled){type.name, type.name_length, true, is_nested};

  // A template's name can be referred to, and its return type comes before its parameters.
  if (accept(&reader, "I") &&
      !(remember(&reader, &type) && read_template_arguments(&reader, true) &&
        read_type(&reader, &result->result)))
    return;
  while (result->parameter_count < MANGLED_PARAMETER_LIMIT && read_type(&reader, &type))
    if (type.base != MANGLED_VOID || type.pointers)
      result->parameters[result->parameter_count++] = type;
}
