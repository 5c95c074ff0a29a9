#include "oracle/diff/result.h"

#include <string.h>

const char *diff_verdict_name(enum diff_verdict verdict) {
  static const char *const names[DIFF_VERDICT_COUNT] = {
      [DIFF_AGREE] = "agree",
      [DIFF_NOTHING_OBSERVABLE] = "nothing-observable",
      [DIFF_STEP_LIMIT] = "step-limit",
      [DIFF_RACE] = "race",
      [DIFF_UNDEFINED] = "undefined",
      [DIFF_UNSUPPORTED] = "unsupported",
      [DIFF_ENGINE_FAILED] = "engine-failed",
      [DIFF_REFUSED] = "refused",
      [DIFF_TRANSLATOR_HANG] = "translator-hang",
      [DIFF_TRANSLATOR_CRASH] = "translator-crash",
      [DIFF_HANG] = "hang",
      [DIFF_CRASH] = "crash",
      [DIFF_INVALID_MODULE] = "invalid-module",
      [DIFF_DIFFER] = "differ",
  };
  return names[verdict];
}

const char *diff_blame_name(enum diff_blame blame) {
  static const char *const names[] = {"none", "forward", "reverse", "optimizer", "driver"};
  return names[blame];
}

void result_give(struct diff_result *result, enum diff_verdict verdict, const struct leg *leg,
                 const char *aspect, const char *format, ...) {
  result->verdict = verdict;
  result->blame = leg && diff_verdict_is_fault(verdict) ? leg->blame : BLAME_NONE;
  result->position = result->element = -1;
  result->finding_kind = FINDING_KIND_COUNT;
  result->finding_offset = 0;
  result->depends_on_open_value = false;
  *result->argument = *result->place = *result->clue = *result->launch = '\0';
  *result->expected = *result->found = '\0';
  RESULT_SET(result, leg, "%s", leg ? leg->label : "");
  RESULT_SET(result, aspect, "%s", aspect);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result->message, sizeof result->message, format, arguments);
  va_end(arguments);
}

static void add_line(char lines[DIFF_TEXT_SIZE], const char *format, va_list arguments) {
  char line[DIFF_NAME_SIZE];
  vsnprintf(line, sizeof line, format, arguments);
  const size_t length = strlen(lines), room = DIFF_TEXT_SIZE - length;
  if (!strstr(lines, line) && strlen(line) + 1 < room)
    snprintf(lines + length, room, "%s%s", length ? "\n" : "", line);
}

void result_note(struct diff_result *result, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_line(result->unchecked, format, arguments);
  va_end(arguments);
}

void result_assume(struct diff_result *result, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  add_line(result->assumed, format, arguments);
  va_end(arguments);
}

static void place_format(struct text *text, const struct place *place) {
  if (place->line)
    text_format(text, "%s:%u:%u", place->file, place->line, place->column);
  else if (place->function)
    text_format(text, "%s: in function %s", place->file, place->function);
  else
    text_append_string(text, place->file);
}

void result_set_place(struct diff_result *result, const struct place *place) {
  struct text text = {0};
  if (place)
    place_format(&text, place);
  RESULT_SET(result, place, "%s", text_string(&text));
  text_free(&text);
}
