// A growable run of bytes, for text or binary data. All zeros is empty. Its holder calls text_free.
// Running out of memory sets `failed` and drops later appends, so a writer checks once, at the end.
#pragma once

#include "base/error.h"

#include <stddef.h>

struct text {
  char *data; // followed by a zero byte; NULL until something is appended
  size_t size, capacity;
  bool failed;
};

void text_append(struct text *text, const void *bytes, size_t size);
void text_append_string(struct text *text, const char *string);
void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_format_list(struct text *text, const char *format, va_list arguments);

// Makes room for `size` more bytes and a zero. Returns where they go, or NULL.
char *text_reserve(struct text *text, size_t size);

const char *text_string(const struct text *text); // never NULL
void text_clear(struct text *text);               // keeps the storage
void text_free(struct text *text);

// The length of the UTF-8 byte-order mark that `data` starts with, or 0.
size_t text_byte_order_mark(const char *data, size_t size);

// Moves the cursor past `prefix`, if that is what it points at.
bool text_skip(const char **cursor, const char *prefix);
