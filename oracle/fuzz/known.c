#include "oracle/fuzz/known.h"

#include "base/file.h"
#include "oracle/cause.h"
#include "oracle/fuzz/program.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t"

struct known_reader {
  struct arena *arena;
  const char *path;
  struct text contents;
  struct known_causes *known;
  size_t line;
};

#define FAIL(reader, format, ...)                                                                  \
  arena_fail((reader)->arena, "%s:%zu: " format, (reader)->path, (reader)->line, __VA_ARGS__)

// In lower case, or NULL at the end of the line.
static const char *next_word(char **rest) {
  if (*rest)
    *rest += strspn(*rest, SPACES);
  char *word = *rest && **rest && **rest != '#' ? strsep(rest, SPACES) : NULL;
  for (char *letter = word; letter && *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  return word;
}

static enum diff_verdict read_verdict(const struct known_reader *reader, const char *word) {
  for (enum diff_verdict verdict = DIFF_AGREE + 1; verdict < DIFF_VERDICT_COUNT; verdict++)
    if (strcmp(word, diff_verdict_name(verdict)) == 0)
      return verdict;
  FAIL(reader, "'%.80s' is no verdict; a line is as in 'differ on fshr' or 'refused saying WORDS'",
       word);
}

static void read_line(struct known_reader *reader, char *rest) {
  struct arena *arena = reader->arena;
  static const char no_break_space[] = "\xc2\xa0"; // in a line that is pasted from a web page
  for (char *space = rest; (space = strstr(space, no_break_space));)
    memset(space, ' ', strlen(no_break_space));
  const char *word = next_word(&rest);
  if (!word)
    return;
  struct known_cause cause = {read_verdict(reader, word), "", ""};
  word = next_word(&rest);
  if (word && strcmp(word, "on") == 0) {
    for (word = next_word(&rest); word && strcmp(word, "saying") != 0; word = next_word(&rest)) {
      if (!label_exists(word))
        FAIL(reader, "fuzz generates no operation named '%.80s'", word);
      cause.operations =
          arena_format(arena, "%s%s%s", cause.operations, *cause.operations ? " " : "", word);
    }
    if (!*cause.operations)
      FAIL(reader, "'%s' needs the name of an operation", "on");
  }
  if (word && strcmp(word, "saying") != 0)
    FAIL(reader, "after the verdict comes 'on' or 'saying', not '%.80s'", word);
  if (word && rest) {
    char *comment = strstr(rest, " # ");
    cause.words = cause_words(arena, comment ? arena_copy(arena, rest, comment - rest) : rest, "");
  }
  if (word && !*cause.words)
    FAIL(reader, "'%s' needs words of the message, other than names and numbers", "saying");
  VECTOR_PUSH(arena, &reader->known->list, cause);
}

static void read_lines(void *context) {
  struct known_reader *reader = context;
  const char *text = text_string(&reader->contents);
  if (strlen(text) != reader->contents.size)
    arena_fail(reader->arena, "%s: this is not text in UTF-8; save it as that", reader->path);
  text += text_byte_order_mark(text, reader->contents.size);
  while (*text) {
    const size_t length = strcspn(text, "\r\n");
    reader->line++;
    read_line(reader, arena_copy(reader->arena, text, length));
    text += length;
    text += *text == '\r';
    text += *text == '\n';
  }
}

bool known_read(struct arena *arena, const char *path, struct known_causes *known,
                struct error *error) {
  struct known_reader reader = {arena, path, .known = known};
  const bool is_read = file_read(path, KNOWN_FILE_LIMIT, &reader.contents, error) &&
                       arena_guard(arena, read_lines, &reader, error);
  text_free(&reader.contents);
  return is_read;
}

// A cause with only operations covers no failure, since no program has them any more.
bool known_has(const struct known_causes *known, enum diff_verdict verdict, const char *words) {
  VECTOR_FOR_EACH (cause, &known->list) {
    const bool matches =
        *cause->words ? strcasestr(words, cause->words) != NULL : !*cause->operations;
    if (cause->verdict == verdict && matches)
      return true;
  }
  return false;
}

void known_format(struct text *text, struct known_cause cause) {
  text_format(text, "%s%s%s%s%s", diff_verdict_name(cause.verdict), *cause.operations ? " on " : "",
              cause.operations, *cause.words ? " saying " : "", cause.words);
}
