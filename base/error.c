#include "base/error.h"

#include <stdio.h>

bool error_set_list(struct error *error, const char *format, va_list arguments) {
  vsnprintf(error->message, sizeof error->message, format, arguments);
  return false;
}

bool error_set(struct error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_set_list(error, format, arguments);
  va_end(arguments);
  return false;
}

bool error_out_of_memory(struct error *error) {
  return error_set(error, "out of memory");
}

bool error_prefix(struct error *error, const char *format, ...) {
  const struct error cause = *error;
  struct error place;
  va_list arguments;
  va_start(arguments, format);
  error_set_list(&place, format, arguments);
  va_end(arguments);
  return error_set(error, "%s: %s", place.message, cause.message);
}
