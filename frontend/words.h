// An argument vector, kept in an arena. Use these only under arena_guard.
#pragma once

#include "base/vector.h"

struct words {
  const char **items; // ends with NULL, unless it is NULL itself
  size_t count, capacity;
};

// The word is not copied.
void words_add(struct arena *arena, struct words *words, const char *word);
void words_add_all(struct arena *arena, struct words *words, const char *const *list);
#define WORDS_ADD(arena, words, ...)                                                               \
  words_add_all(arena, words, (const char *const[]){__VA_ARGS__, NULL})

// Splits at spaces, with a shell's quotes and backslashes. Nothing is expanded. A character
// constant after an =, as in -DC='x', keeps its quotes, and a backslash stays unless it comes
// before a quote, a space or another backslash.
void words_split(struct arena *arena, struct words *words, const char *line);
