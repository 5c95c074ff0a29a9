#include "oracle/cause.h"

#include <stdio.h>
#include <string.h>

enum { KEY_LINES = 2, KEY_LENGTH = 200 };

// Whether a line is a passing remark, or quotes the program's code.
static bool is_noise(const char *line) {
  return strcasestr(line, "warning:") || strstr(line, "bug report") || strstr(line, "Stack dump") ||
         strstr(line, "Program arguments") || (*line == ' ' && strpbrk(line, "%#"));
}

// Adds the plain words of a line. Names, numbers, paths, and all in brackets or backquotes, vary
// with the program.
static void add_words(const char *line, char key[KEY_LENGTH]) {
  static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789/";
  for (int depth = 0; *line;) {
    const char *quote_end = *line == '`' ? strchr(line + 1, '`') : NULL;
    line = quote_end ? quote_end : line;
    const size_t length = strchr("%@", *line) ? strcspn(line, " ") : strspn(line, letters);
    const size_t used = strlen(key);
    if (strchr("(<[{", *line))
      depth++;
    else if (depth && strchr(")>]}", *line))
      depth--;
    else if (!depth && length > 1 && strcspn(line, "%@/0123456789") >= length)
      snprintf(key + used, KEY_LENGTH - used, "%s%.*s", used ? " " : "", (int)length, line);
    line += length ? length : 1;
  }
}

const char *cause_words(struct arena *arena, const char *message, const char *file) {
  char *key = arena_allocate(arena, KEY_LENGTH, 1), *rest = arena_string(arena, message);
  for (char *name = rest; *file && (name = strstr(name, file)); name += strlen(file))
    memset(name, '/', strlen(file)); // which makes it a path
  for (size_t lines = 0; rest && lines < KEY_LINES;) {
    const char *line = strsep(&rest, "\n");
    if (!is_noise(line)) {
      add_words(line, key);
      lines++;
    }
  }
  return key;
}

const char *cause_key(struct arena *arena, const struct diff_result *result, const char *file) {
  if (result->verdict == DIFF_DIFFER)
    return "";
  const char *words = cause_words(arena, result->message, file);
  return *words ? words : diff_verdict_name(result->verdict);
}

bool cause_is_same(struct arena *arena, const struct diff_result *a, const struct diff_result *b,
                   const char *file) {
  return a->verdict == b->verdict && a->blame == b->blame &&
         (a->blame != BLAME_DRIVER || strcmp(a->leg, b->leg) == 0) &&
         strcmp(cause_key(arena, a, file), cause_key(arena, b, file)) == 0;
}

void cause_narrow_subject(struct subject *subject, const struct diff_result *result) {
  if (result->blame != BLAME_DRIVER)
    return;
  const bool is_from_source = strcmp(result->leg, DIFF_DRIVER_SOURCE_LEG) == 0;
  subject->skips_form[is_from_source ? DRIVER_FROM_SPIRV : DRIVER_FROM_SOURCE] = true;
}
