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

// The length of the C character constant at `text`, such as 'x' or '\n', or 0.
static size_t character_length(const char *text) {
  if (text[0] != '\'' || !text[1] || text[1] == '\'')
    return 0;
  size_t length = 2;
  if (text[1] == '\\' && text[2])
    length = 3 + strspn(text + 3, "0123456789abcdefABCDEF");
  return text[length] == '\'' ? length + 1 : 0;
}

static bool is_escape(const char *text, char quote) {
  if (text[0] != '\\' || !text[1] || quote == '\'')
    return false;
  return strchr(quote ? "\"\\" : "\"\\' \t\n", text[1]);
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
    bool is_in_value = false;
    for (; *next && (quote || !isspace((unsigned char)*next)); next++) {
      is_in_value |= !quote && *next == '=';
      const size_t character = is_in_value && !quote ? character_length(next) : 0;
      if (character) {
        end = mempcpy(end, next, character);
        next += character - 1;
      } else if (is_escape(next, quote))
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
