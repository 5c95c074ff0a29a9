#include "report/summary.h"

#include "base/printable.h"
#include "runtime/demangle.h"

enum { TESTS_SHOWN = 3 };

static json_int_t number_of(const json_t *finding, const char *key) {
  return json_integer_value(json_object_get(finding, key));
}

static const char *string_of(const json_t *finding, const char *key) {
  return json_string_value(json_object_get(finding, key));
}

static void add_alike(json_t *first, json_t *finding) {
  json_object_set_new(first, "count",
                      json_integer(number_of(first, "count") + number_of(finding, "count")));
  json_array_append(json_object_get(first, "alike"), finding);
}

json_t *summary_by_cause(const json_t *findings) {
  json_t *causes = json_array(), *by_key = json_object();
  for (size_t i = 0; i < json_array_size(findings); i++) {
    json_t *finding = json_array_get(findings, i);
    const char *key = string_of(finding, "cause");
    if (json_object_get(by_key, key)) {
      add_alike(json_object_get(by_key, key), finding);
      continue;
    }
    json_t *first = json_copy(finding);
    json_object_set_new(first, "alike", json_array());
    json_object_set(by_key, key, first);
    if (json_array_append_new(causes, first) != 0) {
      json_decref(causes);
      causes = NULL;
    }
  }
  json_decref(by_key);
  return causes;
}

static void write_demangled(struct text *text, const char *string) {
  struct text demangled = {0};
  demangle_append(&demangled, string);
  printable_append(text, text_string(&demangled));
  text_free(&demangled);
}

static void write_tests(struct text *text, const json_t *tests) {
  const size_t count = json_array_size(tests);
  for (size_t i = 0; i < count && i < TESTS_SHOWN; i++) {
    text_append_string(text, i ? ", " : "; in ");
    printable_append(text, json_string_value(json_array_get(tests, i)));
  }
  if (count > TESTS_SHOWN)
    text_format(text, " and %zu more", count - TESTS_SHOWN);
}

// Tools count the lines that say "error:", so the summary says it only where pytest has captured
// the report itself.
static void write_line(struct text *text, const json_t *finding) {
  const json_t *tests = json_object_get(finding, "tests");
  const char *path = string_of(finding, "path");
  text_append_string(text, "  ");
  printable_append(text, path ? path : string_of(finding, "file"));
  text_format(text, ":%" JSON_INTEGER_FORMAT ":%" JSON_INTEGER_FORMAT ": %s",
              number_of(finding, "line"), number_of(finding, "column"), tests ? "error: " : "");
  printable_append(text, string_of(finding, "kind"));
  if (string_of(finding, "kernel")) {
    text_append_string(text, " in kernel '");
    write_demangled(text, string_of(finding, "kernel"));
    text_append_string(text, "'");
  }
  if (string_of(finding, "object")) {
    text_append_string(text, ", on '");
    write_demangled(text, string_of(finding, "object"));
    text_append_string(text, "'");
  }
  if (number_of(finding, "count") > 1)
    text_format(text, ", %" JSON_INTEGER_FORMAT " times", number_of(finding, "count"));
  write_tests(text, tests);
  text_append_string(text, "\n");
}

void summary_write(struct text *text, const json_t *findings, size_t limit) {
  json_t *causes = summary_by_cause(findings);
  const size_t count = json_array_size(causes);
  if (count)
    text_format(text, "lockstep: %zu finding%s in all:\n", count, count == 1 ? "" : "s");
  for (size_t i = 0; i < count && i < limit; i++)
    write_line(text, json_array_get(causes, i));
  if (count > limit)
    text_format(text, "  and %zu more\n", count - limit);
  json_decref(causes);
}

void summary_write_suppressed(struct text *text, size_t count) {
  if (count)
    text_format(text, "lockstep: note: %zu finding%s suppressed\n", count,
                count == 1 ? " was" : "s were");
}
