// How a failure reaches the caller. A function that can fail takes a `struct error *` last, and
// returns false or NULL after filling it. The caller owns the struct; nothing is allocated.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

enum { ERROR_MESSAGE_CAPACITY = 2048 };

struct error {
  char message[ERROR_MESSAGE_CAPACITY]; // the place, then the cause; no final newline
};

// Each returns false, so that a caller can write `return error_set(error, ...)`.
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2);
bool error_set_list(struct error *error, const char *format, va_list arguments);
bool error_out_of_memory(struct error *error);

// Puts a place and ": " before the message already there.
bool error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);
