#include "frontend/words.h"

#include <ctype.h>
#include <string.h>

void words_add(struct arena *arena, struct words *words, const char *word) {
  VECTOR_RESERVE(arena, words, words->count + 2);
  words->items[words->count++] = word;
  words->items[words->count] = NULL;
}

void words_add_all(struct arena *arena, struct words *words, const char *const *list) {
  for (; list && *list; list++)
    words_add(arena, words, *list);
}

void words_split(struct arena *arena, struct words *words, const char *line) {
  char *end = arena_allocate(arena, strlen(line) + 1, 1);
  for (const char *next = line; *next;) {
    if (isspace((unsigned char)*next)) {
      next++;
      continue;
    }
    words_add(arena, words, end);
    char quote = 0;
    for (; *next && (quote || !isspace((unsigned char)*next)); next++) {
      if (*next == '\\' && next[1] && (!quote || (quote == '"' && strchr("\"\\", next[1]))))
        *end++ = *++next;
      else if (quote ? *next == quote : *next == '"' || *next == '\'')
        quote = quote ? 0 : *next;
      else
        *end++ = *next;
    }
    if (quote)
      arena_fail(arena, "a %c is never closed in: %s", quote, line);
    end++;
  }
}
