// Fills in a struct diff_result. Text that does not fit is cut short.
#pragma once

#include "oracle/diff/leg.h"

#include <stdio.h>

#define RESULT_SET(result, field, ...)                                                             \
  snprintf((result)->field, sizeof((result)->field), __VA_ARGS__)

// Forgets any earlier verdict. `leg` is the one that the verdict is about, or NULL.
void result_give(struct diff_result *result, enum diff_verdict verdict, const struct leg *leg,
                 const char *aspect, const char *format, ...) PRINTF_LIKE(5);
// Adds to what was not checked, unless it is there already. A later verdict keeps it.
void result_note(struct diff_result *result, const char *format, ...) PRINTF_LIKE(2);
// The same for what was assumed.
void result_assume(struct diff_result *result, const char *format, ...) PRINTF_LIKE(2);
void result_set_place(struct diff_result *result, const struct place *place); // accepts NULL
