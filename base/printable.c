#include "base/printable.h"

#include <stdio.h>
#include <string.h>

static bool is_printable(uint32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool moves_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !is_control && !moves_text && code != 0xfffe && code != 0xffff;
}

// The C library's decoder depends on the locale, which belongs to the host program.
struct character printable_character(const char *bytes) {
  static const uint32_t least_codes[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
  const struct character invalid = {1};
  const unsigned char first = *bytes;
  if (first < 0x80)
    return (struct character){1, first, true, is_printable(first)};
  if (first < 0xc0 || first >= 0xf8)
    return invalid;
  const size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  uint32_t code = first & (0x7fU >> size);
  for (size_t i = 1; i < size; i++) {
    const unsigned char next = bytes[i];
    if ((next & 0xc0) != 0x80)
      return invalid;
    code = code << 6 | (next & 0x3f);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < least_codes[size] || code > 0x10ffff || is_surrogate)
    return invalid;
  return (struct character){size, code, true, is_printable(code)};
}

static void append(struct text *text, const char *bytes, size_t size, const char *kept_controls) {
  for (size_t at = 0; at < size && bytes[at];) {
    const struct character character = printable_character(bytes + at);
    if (character.is_printable || strchr(kept_controls, bytes[at]))
      text_append(text, bytes + at, character.size);
    else
      text_append_string(text, "?");
    at += character.size;
  }
}

void printable_append(struct text *text, const char *string) {
  append(text, string ? string : "", SIZE_MAX, "\t");
}

void printable_append_bytes(struct text *text, const char *bytes, size_t size) {
  append(text, bytes, size, "\t");
}

void printable_append_lines(struct text *text, const char *string) {
  append(text, string, SIZE_MAX, "\t\n");
}

void printable_append_markup(struct text *text, const char *string) {
  for (const char *next = string ? string : ""; *next;) {
    const struct character character = printable_character(next);
    if (strchr("<>&\"'\t\n\r", *next))
      text_format(text, "&#%d;", *next);
    else
      append(text, next, character.size, "");
    next += character.size;
  }
}

void printable_report(const char *format, ...) {
  struct text raw = {0}, shown = {0};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(&raw, format, arguments);
  va_end(arguments);
  printable_append_lines(&shown, text_string(&raw));
  fputs(raw.failed || shown.failed ? "out of memory\n" : text_string(&shown), stderr);
  text_free(&raw);
  text_free(&shown);
}
