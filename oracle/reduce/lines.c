#include "oracle/reduce/candidates.h"

#include <string.h>

// The offset `count` lines further on, or the end.
static size_t skip_lines(const struct text *text, size_t offset, size_t count) {
  for (; count && offset < text->size; count--) {
    const char *end = memchr(text->data + offset, '\n', text->size - offset);
    offset = end ? (size_t)(end - text->data) + 1 : text->size;
  }
  return offset;
}

// Takes out the bytes from `start` to `end`, except those from `kept_start` to `kept_end`.
static bool try_cut(struct judge *judge, size_t start, size_t kept_start, size_t kept_end,
                    size_t end) {
  const struct text *best = &judge->best;
  struct text candidate = {0};
  text_append(&candidate, best->data, start);
  text_append(&candidate, best->data + kept_start, kept_end - kept_start);
  text_append(&candidate, best->data + end, best->size - end);
  const size_t before = best->size;
  const bool is_kept = !candidate.failed && judge->keeps(judge, &candidate);
  text_free(&candidate);
  return is_kept && best->size < before;
}

// The offset of the brace that closes the first one which the line leaves open, or 0.
static size_t closing_brace(const struct text *text, size_t start, size_t line_end) {
  size_t depth = 0;
  for (size_t i = start; i < text->size && (depth || i < line_end); i++) {
    depth += text->data[i] == '{';
    if (text->data[i] != '}' || !depth)
      continue;
    depth--;
    if (!depth && i >= line_end)
      return i;
  }
  return 0;
}

// A block goes with the line that opens it, whole or leaving its body.
static bool cut_blocks(struct judge *judge) {
  const struct text *best = &judge->best;
  bool has_changed = false;
  for (size_t start = 0; start < best->size && !judge->has_stopped;) {
    const size_t body = skip_lines(best, start, 1), brace = closing_brace(best, start, body);
    const size_t end = skip_lines(best, brace, 1);
    const bool is_cut = brace && (try_cut(judge, start, end, end, end) ||
                                  try_cut(judge, start, body, brace, brace + 1));
    has_changed |= is_cut;
    start = is_cut ? start : body;
  }
  return has_changed;
}

// From the end, since a line is needed by those after it.
static bool cut_runs(struct judge *judge, size_t lines, size_t run) {
  bool has_changed = false;
  for (size_t first = lines; first && !judge->has_stopped;) {
    const size_t length = first < run ? first : run;
    first -= length;
    const size_t start = skip_lines(&judge->best, 0, first);
    const size_t end = skip_lines(&judge->best, start, length);
    has_changed |= start < end && try_cut(judge, start, end, end, end);
  }
  return has_changed;
}

static size_t count_lines(const struct text *text) {
  size_t lines = 0;
  for (size_t offset = 0; offset < text->size; offset = skip_lines(text, offset, 1))
    lines++;
  return lines;
}

void lines_reduce(struct judge *judge) {
  for (bool has_changed = true; has_changed && !judge->has_stopped;) {
    has_changed = cut_blocks(judge);
    for (size_t run = (count_lines(&judge->best) + 1) / 2; run; run /= 2)
      has_changed |= cut_runs(judge, count_lines(&judge->best), run);
  }
}
