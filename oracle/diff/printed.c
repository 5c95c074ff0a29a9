#include "oracle/diff/printed.h"

#include "base/map.h"
#include "base/vector.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

struct printed_ordering {
  struct arena *arena;
  const struct text *found, *expected;
  struct text ordered;
};

static size_t line_size(const char *line) {
  const size_t length = strcspn(line, "\n");
  return length + (line[length] != '\0');
}

#define FOR_EACH_LINE(line, text)                                                                  \
  for (const char *line = text_string(text); *line; line += line_size(line))

// Takes one from the count of a line, if there is any.
static bool take(struct arena *arena, struct bytes_map *counts, const char *line) {
  uint64_t *count = bytes_map_slot(arena, counts, line, line_size(line));
  const bool has_any = *count != 0;
  *count -= has_any;
  return has_any;
}

static void put_in_order(void *context) {
  struct printed_ordering *ordering = context;
  struct arena *arena = ordering->arena;
  struct bytes_map wanted = {0}, matched = {0};
  VECTOR(const char *) others = {0};
  FOR_EACH_LINE(line, ordering->expected) {
    ++*bytes_map_slot(arena, &wanted, line, line_size(line));
  }
  FOR_EACH_LINE(line, ordering->found) {
    if (take(arena, &wanted, line))
      ++*bytes_map_slot(arena, &matched, line, line_size(line));
    else
      VECTOR_PUSH(arena, &others, line);
  }
  size_t used = 0;
  FOR_EACH_LINE(line, ordering->expected) {
    const char *next = take(arena, &matched, line) ? line : NULL;
    if (!next && used < others.count)
      next = others.items[used++];
    text_append(&ordering->ordered, next ? next : "\n", next ? line_size(next) : 1);
  }
  for (; used < others.count; used++)
    text_append(&ordering->ordered, others.items[used], line_size(others.items[used]));
}

static bool have_same_characters(const struct text *a, const struct text *b) {
  ptrdiff_t surplus[UCHAR_MAX + 1] = {0};
  static const ptrdiff_t none[UCHAR_MAX + 1] = {0};
  for (size_t i = 0; i < a->size; i++)
    surplus[(unsigned char)a->data[i]]++;
  for (size_t i = 0; i < b->size; i++)
    surplus[(unsigned char)b->data[i]]--;
  return memcmp(surplus, none, sizeof none) == 0;
}

bool printed_put_in_order(struct text *found, const struct text *expected) {
  if (strcmp(text_string(found), text_string(expected)) == 0)
    return true;
  const bool is_permutation = have_same_characters(found, expected);
  struct printed_ordering ordering = {arena_create(), found, expected};
  struct error ignored; // the text then stays in the device's order
  if (ordering.arena && arena_guard(ordering.arena, put_in_order, &ordering, &ignored)) {
    text_clear(found);
    text_append_string(found, text_string(&ordering.ordered));
  }
  arena_destroy(ordering.arena);
  text_free(&ordering.ordered);
  if (!is_permutation || strcmp(text_string(found), text_string(expected)) == 0)
    return true;
  text_clear(found);
  text_append_string(found, text_string(expected));
  return false;
}

static bool is_in_word(char character) {
  return isalnum((unsigned char)character) || (character && strchr("+-.", character));
}

// Moves `at` to the next word that is only digits after any sign. Returns its size, or 0 at the
// end.
static size_t find_integer(const char *text, size_t *at) {
  while (text[*at]) {
    const char *word = text + *at;
    const size_t sign = *word == '-' || *word == '+', digits = strspn(word + sign, "0123456789");
    size_t size = 0;
    while (is_in_word(word[size]))
      size++;
    if (digits && size == sign + digits)
      return size;
    *at += size ? size : 1;
  }
  return 0;
}

bool printed_blank_missing(struct text *text, const struct text *other) {
  struct arena *arena = arena_create();
  struct bytes_map counts = {0};
  const char *given = text_string(other);
  bool has_room = arena != NULL;
  for (size_t at = 0, size; has_room && (size = find_integer(given, &at)); at += size) {
    uint64_t *count = bytes_map_try_slot(arena, &counts, given + at, size);
    has_room = count != NULL;
    if (count)
      ++*count;
  }
  for (size_t at = 0, size; has_room && (size = find_integer(text_string(text), &at)); at += size) {
    uint64_t *count = bytes_map_try_slot(arena, &counts, text->data + at, size);
    has_room = count != NULL;
    if (count && *count)
      --*count;
    else
      memset(text->data + at, ' ', size);
  }
  arena_destroy(arena);
  return has_room;
}
