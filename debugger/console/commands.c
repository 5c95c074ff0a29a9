// The table of commands, and how a line finds its row.
#include "debugger/console/console.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char NAME_ENDS[] = " \t/";

static bool command_quit(struct console *console, char *rest) {
  (void)rest;
  console->has_quit = true;
  return true;
}

static console_command command_help;

static const struct command {
  const char *name;
  const char *aliases; // each between spaces
  const char *operands, *help;
  console_command *run;
  bool repeats;
} COMMANDS[] = {
    {"run", " r ", "", "run from the start", command_run},
    {"start", "", "", "run from the start to the first line", command_start},
    {"continue", " c ", "[N]", "go on to the next breakpoint or finding", command_continue, true},
    {"step", " s stepi si ", "[N]", "go to the next line, into calls", command_step, true},
    {"next", " n nexti ni ", "[N]", "go to the next line, over calls", command_next, true},
    {"finish", " fin ", "", "go on until this function returns", command_finish, true},
    {"reverse-continue", " rc ", "[N]", "go back to the last breakpoint or finding",
     command_reverse_continue, true},
    {"reverse-step", " rs reverse-stepi rsi ", "[N]", "go back a line, into calls",
     command_reverse_step, true},
    {"reverse-next", " rn reverse-nexti rni ", "[N]", "go back a line, over calls",
     command_reverse_next, true},
    {"reverse-finish", "", "", "go back to the call of this function", command_reverse_finish,
     true},
    {"break", " b br ", "[PLACE] [work-item ID] [if EXPR]",
     "stop at LINE, FILE:LINE, FUNCTION or %ID", command_break},
    {"tbreak", " tb ", "...", "the same, but only once", command_tbreak},
    {"watch", " wa ", "EXPR [if EXPR]", "stop when the memory there changes", command_watch},
    {"delete", " d ", "[N...]", "remove these breakpoints, or all", command_delete},
    {"disable", " dis ", "[N...]", "turn them off", command_disable},
    {"enable", "", "[N...]", "turn them on again", command_enable},
    {"work-item", " wi workitem thread ", "[X[,Y[,Z]]|any]",
     "follow the work-item with this global id", command_work_item},
    {"print", " p ", "[/x|d|u|t|c] EXPR", "show a value; a[0]@8 shows 8 elements", command_print},
    {"group", " g ", "[/x|d|u|t|c] EXPR", "show it for each work-item of the work-group",
     command_group},
    {"whatis", " ptype ", "EXPR", "show its type", command_whatis},
    {"memory", " x gmem gm lmem lm pmem pm ", "POINTER[, BYTES]", "show bytes in hexadecimal",
     command_memory},
    {"writer", "", "EXPR", "say which work-item and line last wrote there", command_writer},
    {"goto", "", "[writer [EXPR]]", "go back to that write", command_goto},
    {"backtrace", " bt where ", "", "show the calls that led here", command_backtrace},
    {"frame", " f ", "[N]", "look at one of those calls", command_frame},
    {"up", "", "[N]", "look at the caller", command_up, true},
    {"down", "", "[N]", "look at the callee", command_down, true},
    {"list", " l ", "[PLACE|FIRST,LAST]", "show source lines", command_list},
    {"info", " i ", "[WHAT]", "show locals, args, breakpoints or work-items", command_info},
    {"help", " h ", "[COMMAND]", "show this", command_help},
    {"quit", " q exit ", "", "leave the debugger", command_quit},
};

static bool has_alias(const struct command *command, const char *word) {
  const size_t length = strlen(word);
  for (const char *next = command->aliases; (next = strchr(next, ' ')); next++)
    if (strncasecmp(next + 1, word, length) == 0 && next[1 + length] == ' ')
      return true;
  return false;
}

// By its name, an alias, or a start of its name that no other has.
static const struct command *find_command(const char *line, struct error *error) {
  char word[64];
  const size_t length = strcspn(line, NAME_ENDS);
  snprintf(word, sizeof word, "%.*s", (int)(length < sizeof word ? length : sizeof word - 1), line);
  const struct command *found = NULL;
  size_t count = 0;
  for (size_t index = 0; *word && index < COUNT_OF(COMMANDS); index++) {
    if (strcasecmp(COMMANDS[index].name, word) == 0 || has_alias(&COMMANDS[index], word))
      return &COMMANDS[index];
    if (strncasecmp(COMMANDS[index].name, word, strlen(word)) == 0) {
      found = &COMMANDS[index];
      count++;
    }
  }
  if (count == 1)
    return found;
  error_set(error, "%s command '%s'; `help` lists them", count ? "ambiguous" : "unknown", word);
  return NULL;
}

bool console_names_command(const char *line) {
  return find_command(line, &(struct error){0}) != NULL;
}

const char *console_complete(const char *prefix, size_t index) {
  for (size_t row = 0; row < COUNT_OF(COMMANDS); row++)
    if (strncmp(COMMANDS[row].name, prefix, strlen(prefix)) == 0 && index-- == 0)
      return COMMANDS[row].name;
  return NULL;
}

static bool command_help(struct console *console, char *rest) {
  enum { COLUMN = 40 };
  const struct command *only = *rest ? find_command(rest, &console->error) : NULL;
  if (*rest && !only)
    return false;
  for (const struct command *command = COMMANDS; command < COMMANDS + COUNT_OF(COMMANDS);
       command++) {
    if (only && command != only)
      continue;
    text_format(&console->output, "%s %-*s %s\n", command->name,
                COLUMN - (int)strlen(command->name), command->operands, command->help);
    if (only && *command->aliases)
      text_format(&console->output, "also:%.*s\n", (int)strlen(command->aliases) - 1,
                  command->aliases);
  }
  return true;
}

static char *trim(char *text) {
  while (isspace((unsigned char)*text))
    text++;
  for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
    text[--length] = 0;
  return text;
}

char *console_split_at(char *text, const char *word) {
  const size_t length = strlen(word);
  for (char *next = text; (next = strcasestr(next, word)); next++) {
    const bool starts = next == text || isspace((unsigned char)next[-1]);
    if (starts && (!next[length] || next[length] == '(' || isspace((unsigned char)next[length]))) {
      *next = 0;
      trim(text);
      return trim(next + length);
    }
  }
  return NULL;
}

bool console_parse_count(struct console *console, const char *text, uint32_t *count) {
  *count = 1;
  return !*text || scalar_parse(SCALAR_U32, text, count, &console->error) ||
         error_set(&console->error, "expected a whole number, not '%s'", text);
}

static bool execute(struct console *console, char *line) {
  if (!*line || *line == '#')
    return true;
  const struct command *command = find_command(line, &console->error);
  console->may_repeat = command && command->repeats;
  return command && command->run(console, trim(line + strcspn(line, NAME_ENDS)));
}

bool console_execute(struct console *console, const char *line) {
  char *copy = strdup(line + text_byte_order_mark(line, strlen(line)));
  const bool has_succeeded =
      copy ? execute(console, trim(copy)) : error_out_of_memory(&console->error);
  free(copy);
  return has_succeeded;
}
