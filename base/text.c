#include "base/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_reserve(struct text *text, size_t size) {
  text->failed |= size > SIZE_MAX / 4;
  if (text->failed)
    return NULL;
  if (text->size + size >= text->capacity) {
    const size_t capacity = text->size + (size > text->size ? size : text->size) + 64;
    char *data = realloc(text->data, capacity);
    text->failed = !data;
    if (!data)
      return NULL;
    data[text->size] = 0;
    text->data = data;
    text->capacity = capacity;
  }
  return text->data + text->size;
}

void text_append(struct text *text, const void *bytes, size_t size) {
  char *end = text_reserve(text, size);
  if (!end || !size)
    return;
  memcpy(end, bytes, size);
  end[size] = 0;
  text->size += size;
}

void text_append_string(struct text *text, const char *string) {
  text_append(text, string, strlen(string));
}

void text_format_list(struct text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const size_t size = (size_t)vsnprintf(NULL, 0, format, again);
  va_end(again);
  char *end = text_reserve(text, size);
  if (end)
    text->size += (size_t)vsnprintf(end, size + 1, format, arguments);
}

void text_format(struct text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_format_list(text, format, arguments);
  va_end(arguments);
}

const char *text_string(const struct text *text) {
  return text->data ? text->data : "";
}

void text_clear(struct text *text) {
  text->size = 0;
  if (text->data)
    text->data[0] = 0;
}

void text_free(struct text *text) {
  free(text->data);
  *text = (struct text){0};
}

size_t text_byte_order_mark(const char *data, size_t size) {
  return size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool text_skip(const char **cursor, const char *prefix) {
  const size_t length = strlen(prefix);
  if (strncmp(*cursor, prefix, length) != 0)
    return false;
  *cursor += length;
  return true;
}
