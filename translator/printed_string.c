#include "translator/printed_string.h"

#include <stdlib.h>
#include <string.h>

// A backslash comes before two hex digits or itself, so no quote is bare.
const char *printed_string(struct arena *arena, const char **cursor) {
  const char *from = *cursor + 1;
  const char *end = from + strcspn(from, "\"");
  char *string = arena_allocate(arena, end - from + 1, 1);
  for (char *to = string; from < end; to++) {
    if (from[0] == '\\' && from[1] != '\\') {
      *to = (char)strtol((char[]){from[1], from[2], 0}, NULL, 16);
      from += 3;
    } else {
      *to = *from;
      from += *from == '\\' ? 2 : 1;
    }
  }
  *cursor = end + (*end != 0);
  return string;
}
