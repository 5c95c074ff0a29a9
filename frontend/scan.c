#include "frontend/scan.h"

#include "base/vector.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

// A directive's name cannot come from a macro, so it is there to be read.
static const char *const reading_directives[] = {"include", "import", "embed"};

// These can also be pasted together from pieces.
static const char *const outside_macros[] = {"__DATE__",      "__TIME__",    "__TIMESTAMP__",
                                             "__has_include", "__has_embed", "__has_include_next"};

// The length of the line continuation at `text`, or 0. Clang allows a trigraph for the backslash,
// spaces after it, and any kind of line end.
static size_t continuation_length(const char *text) {
  const char *end = text;
  if (!text_skip(&end, "\\") && !text_skip(&end, "?\?/"))
    return 0;
  end += strspn(end, " \t\f\v");
  const size_t line_end = strspn(end, "\r\n");
  return line_end ? (size_t)(end - text) + line_end : 0;
}

const char *scan_text(struct arena *arena, const struct source *source, const char *build_options) {
  const char *options = build_options ? build_options : "", *bytes = source->bytes;
  char *text = arena_allocate(arena, source->size + strlen(options) + 2, 1), *end = text;
  for (size_t i = 0; i < source->size; i++)
    text[i] = (char)(bytes[i] ? bytes[i] : ' ');
  text[source->size] = '\n';
  memcpy(text + source->size + 1, options, strlen(options) + 1);
  for (const char *next = text; *next;) {
    const size_t skipped = *next == '\\' || *next == '?' ? continuation_length(next) : 0;
    next += skipped;
    if (!skipped)
      *end++ = *next++;
  }
  *end = '\0';
  return text;
}

static size_t name_length(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '_')
    length++;
  return length;
}

bool scan_can_spell(const char *text, const char *macro) {
  enum { LONGEST_MACRO = 63 };
  const size_t size = strlen(macro);
  uint64_t piece_ends[LONGEST_MACRO] = {0}; // a set of positions, for each where a piece starts
  while (*text) {
    const size_t length = name_length(text);
    for (size_t start = 0; length && start + length <= size; start++)
      if (macro[start] == *text && memcmp(macro + start, text, length) == 0)
        piece_ends[start] |= (uint64_t)1 << (start + length);
    text += length ? length : 1;
  }
  uint64_t reached = 1;
  for (size_t start = 0; start < size; start++)
    if (reached >> start & 1)
      reached |= piece_ends[start];
  return reached >> size & 1;
}

bool scan_may_read_headers(const char *text) {
  for (size_t i = 0; i < COUNT_OF(reading_directives); i++)
    if (strstr(text, reading_directives[i]))
      return true;
  return false;
}

bool scan_may_need_more_than_headers(const char *text) {
  if (strstr(text, "dependency")) // a pragma that compares the times of files
    return true;
  for (size_t i = 0; i < COUNT_OF(outside_macros); i++)
    if (scan_can_spell(text, outside_macros[i]))
      return true;
  return false;
}
