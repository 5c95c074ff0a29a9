// Tells one failure from another, whatever the names and numbers in the program that shows it.
// `file` is the name that messages give that program. Used under arena_guard.
#pragma once

#include "oracle/diff.h"

// The plain words of a message's first lines, separated by spaces.
const char *cause_words(struct arena *arena, const char *message, const char *file);

// Those of the result's message. Empty for a wrong result, whose message says nothing of its cause.
const char *cause_key(struct arena *arena, const struct diff_result *result, const char *file);

bool cause_is_same(struct arena *arena, const struct diff_result *a, const struct diff_result *b,
                   const char *file);

// Leaves out the form of a driver's program that is not at fault.
void cause_narrow_subject(struct subject *subject, const struct diff_result *result);
