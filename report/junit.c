#include "report/junit.h"

#include "base/file.h"
#include "base/printable.h"

#include <string.h>

static void append_attribute(struct text *text, const char *name, const char *value) {
  if (!value)
    return;
  text_format(text, " %s=\"", name);
  printable_append_markup(text, value);
  text_append_string(text, "\"");
}

static void append_case(struct text *text, const struct junit_case *result) {
  static const char *const elements[] = {
      [JUNIT_FAILED] = "failure", [JUNIT_ERROR] = "error", [JUNIT_SKIPPED] = "skipped"};
  text_append_string(text, "  <testcase");
  append_attribute(text, "classname", result->group);
  append_attribute(text, "name", result->name);
  if (result->outcome == JUNIT_PASSED) {
    text_append_string(text, "/>\n");
    return;
  }
  text_format(text, ">\n    <%s", elements[result->outcome]);
  append_attribute(text, "type", result->outcome == JUNIT_SKIPPED ? NULL : result->type);
  append_attribute(text, "message", result->message);
  text_append_string(text, ">");
  printable_append_markup(text, result->details);
  text_format(text, "</%s>\n  </testcase>\n", elements[result->outcome]);
}

static void append_suite(struct text *text, const char *suite, const struct junit_case *cases,
                         size_t count) {
  size_t counts[JUNIT_SKIPPED + 1] = {0};
  for (size_t i = 0; i < count; i++)
    counts[cases[i].outcome]++;
  text_append_string(text, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite");
  append_attribute(text, "name", suite);
  text_format(text, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", count,
              counts[JUNIT_FAILED], counts[JUNIT_ERROR], counts[JUNIT_SKIPPED]);
  for (size_t i = 0; i < count; i++)
    append_case(text, &cases[i]);
  text_append_string(text, "</testsuite>\n");
}

bool junit_save(const char *path, const char *suite, const struct junit_case *cases, size_t count,
                struct error *error) {
  struct text text = {0};
  append_suite(&text, suite, cases, count);
  const bool saved =
      text.failed ? error_out_of_memory(error) : file_write(path, text.data, text.size, error);
  text_free(&text);
  return saved;
}
