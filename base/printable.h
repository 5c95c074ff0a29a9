// Names, paths, source lines and other programs' messages are the user's text. They may hold any
// bytes, and must neither drive a terminal nor break the file that they are written into.
#pragma once

#include "base/text.h"

#include <stdint.h>

struct character {
  size_t size;   // in bytes; 1 for a byte that starts no UTF-8 character
  uint32_t code; // of a valid one
  bool is_valid;
  bool is_printable; // valid, and no control, change of direction or noncharacter
};

// The character that starts at `bytes`, which end with a zero.
struct character printable_character(const char *bytes);

// These write '?' for each character that is neither printable nor a tab.
void printable_append(struct text *text, const char *string);                   // accepts NULL
void printable_append_bytes(struct text *text, const char *bytes, size_t size); // or up to a zero
void printable_append_lines(struct text *text, const char *string);             // keeps newlines

// For the text or an attribute of XML or HTML. Accepts NULL.
void printable_append_markup(struct text *text, const char *string);

// Writes lines to standard error, as printable_append_lines would.
void printable_report(const char *format, ...) PRINTF_LIKE(1);
