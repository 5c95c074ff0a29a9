// Standard output, and the line of progress on a terminal.
#include "base/file.h"
#include "base/printable.h"
#include "tools/lockstep/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PROGRESS_WIDTH = 79 }; // a line that wraps cannot be overwritten

bool cli_print(struct cli *cli, const struct text *text) {
  return text->failed ? error_out_of_memory(&cli->error)
                      : file_write("-", text->data, text->size, &cli->error);
}

bool cli_print_lines(struct cli *cli, const struct text *text) {
  struct text shown = {.failed = text->failed};
  printable_append_lines(&shown, text_string(text));
  const bool printed = cli_print(cli, &shown);
  text_free(&shown);
  return printed;
}

// Jansson escapes only the controls below a space. It never splits a character between pieces.
static int append_json(const char *piece, size_t size, void *text) {
  for (size_t at = 0; at < size;) {
    const bool is_plain = (unsigned char)piece[at] < 0x7f;
    const struct character character =
        is_plain ? (struct character){1} : printable_character(piece + at);
    if (is_plain || character.is_printable)
      text_append(text, piece + at, character.size);
    else
      text_format(text, "\\u%04x", character.code);
    at += character.size;
  }
  return 0;
}

bool cli_print_json(struct cli *cli, json_t *object) {
  struct text text = {0};
  text.failed = json_dump_callback(object, append_json, &text, 0) != 0;
  text_append_string(&text, "\n");
  const bool printed = cli_print(cli, &text);
  text_free(&text);
  json_decref(object);
  return printed;
}

bool cli_shows_progress(void) {
  const char *terminal = getenv("TERM");
  return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void cli_progress(const char *format, ...) {
  if (!cli_shows_progress())
    return;
  char line[PROGRESS_WIDTH + 1];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  struct text shown = {0};
  printable_append(&shown, line);
  fprintf(stderr, "\r%-*s\r", PROGRESS_WIDTH, text_string(&shown));
  text_free(&shown);
}

void cli_progress_clear(void) {
  cli_progress("%s", "");
}
