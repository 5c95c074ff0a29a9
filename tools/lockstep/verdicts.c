#include "tools/lockstep/verdicts.h"

#include "base/printable.h"
#include "runtime/demangle.h"

#include <string.h>

// The results or the error's message follow it.
struct packed_header {
  size_t count;
  enum diff_verdict verdict;
  bool is_error;
};

void verdicts_pack(struct text *packed, const struct verdicts *verdicts) {
  const struct diff_report *report = &verdicts->report;
  const struct packed_header header = {report->count, report->verdict, verdicts->error != NULL};
  text_append(packed, &header, sizeof header);
  if (verdicts->error)
    text_append_string(packed, verdicts->error);
  else
    text_append(packed, report->results, report->count * sizeof *report->results);
}

void verdicts_unpack(struct verdicts *verdicts, const struct text *packed) {
  struct packed_header header;
  memcpy(&header, packed->data, sizeof header);
  void *rest = packed->data + sizeof header;
  if (header.is_error)
    verdicts->error = rest;
  else
    verdicts->report = (struct diff_report){header.verdict, rest, header.count};
}

void tally_add(struct tally *tally, const struct verdicts *verdicts) {
  tally->errors += verdicts->error != NULL;
  for (size_t i = 0; i < verdicts->report.count; i++) {
    tally->kernels += *verdicts->report.results[i].kernel != '\0';
    tally->counts[verdicts->report.results[i].verdict]++;
  }
  if (verdicts->report.verdict > tally->worst)
    tally->worst = verdicts->report.verdict;
}

void tally_format(struct text *text, const struct tally *tally) {
  const char *before = "";
  for (enum diff_verdict verdict = 0; verdict < DIFF_VERDICT_COUNT; verdict++) {
    if (tally->counts[verdict]) {
      text_format(text, "%s%zu %s", before, tally->counts[verdict], diff_verdict_name(verdict));
      before = ", ";
    }
  }
  if (tally->errors)
    text_format(text, "%s%zu unreadable", before, tally->errors);
  text_append_string(text, "\n");
}

json_t *tally_json(const struct tally *tally) {
  json_t *object = json_object();
  for (enum diff_verdict verdict = 0; verdict < DIFF_VERDICT_COUNT; verdict++)
    json_object_set_new(object, diff_verdict_name(verdict),
                        json_integer((json_int_t)tally->counts[verdict]));
  json_object_set_new(object, "error", json_integer((json_int_t)tally->errors));
  return object;
}

// A launch too long to print is derived again.
static void format_replay(struct text *text, const struct verdicts *verdicts,
                          const struct diff_result *result) {
  text_append_string(text, verdicts->command);
  if (verdicts->has_launch)
    return;
  if (*result->launch) {
    text_format(text, " %s", result->launch);
  } else if (*result->kernel) {
    text_append_string(text, " --kernel ");
    job_format_word(text, result->kernel);
  }
}

static void format_line(struct text *text, const char *label, const char *string) {
  if (!*string)
    return;
  text_append_string(text, label);
  printable_append(text, string);
  text_append_string(text, "\n");
}

static void format_lines(struct text *text, const char *label, const char *lines) {
  for (const char *line = lines; *line;) {
    const size_t length = strcspn(line, "\n");
    text_append_string(text, label);
    printable_append_bytes(text, line, length);
    text_append_string(text, "\n");
    line += length + (line[length] != '\0');
  }
}

static void format_details(struct text *text, const struct verdicts *verdicts,
                           const struct diff_result *result) {
  static const char *const culprits[] = {"", "the forward translation", "the reverse translation",
                                         "the optimiser", "the driver"};
  format_line(text, "  blame:  ", culprits[result->blame]);
  format_line(text, "  where:  ", result->place);
  format_line(text, "  clue:   ", result->clue);
  format_lines(text, "  assumed ", result->assumed);
  if (result->verdict == DIFF_NOTHING_OBSERVABLE)
    return;
  text_append_string(text, "  replay: ");
  format_replay(text, verdicts, result);
  text_append_string(text, "\n");
}

static void format_result(struct text *text, const struct verdicts *verdicts,
                          const struct diff_result *result, bool colour) {
  const char *tint = result->verdict == DIFF_AGREE            ? "\033[32m"
                     : diff_verdict_is_fault(result->verdict) ? "\033[1;31m"
                                                              : "\033[33m";
  struct text kernel = {0};
  demangle_append(&kernel, result->kernel);
  printable_append(text, kernel.size ? kernel.data : verdicts->file);
  text_free(&kernel);
  text_format(text, ": %s%s%s", colour ? tint : "", diff_verdict_name(result->verdict),
              colour ? "\033[0m" : "");
  if (result->verdict == DIFF_AGREE) {
    text_format(text, " (%u launch%s, %u of %u blocks covered)\n", result->launches_compared,
                result->launches_compared == 1 ? "" : "es", result->blocks_covered,
                result->block_count);
    format_lines(text, "  assumed ", result->assumed);
    format_lines(text, "  not checked: ", result->unchecked);
  } else {
    text_append_string(text, ": ");
    printable_append_lines(text, result->message);
    text_append_string(text, "\n");
    format_details(text, verdicts, result);
  }
}

void verdicts_format(struct text *text, const struct verdicts *verdicts, bool brief, bool colour) {
  if (verdicts->error) {
    printable_append(text, verdicts->file);
    text_append_string(text, ": unreadable: ");
    printable_append_lines(text, verdicts->error);
    text_append_string(text, "\n");
  }
  for (size_t i = 0; i < verdicts->report.count; i++) {
    const struct diff_result *result = &verdicts->report.results[i];
    if (brief && result->verdict == DIFF_AGREE && !*result->unchecked && !*result->assumed)
      continue;
    if (brief && *result->kernel) {
      printable_append(text, verdicts->file);
      text_append_string(text, ": ");
    }
    format_result(text, verdicts, result, colour);
  }
  if (verdicts->reproducer)
    format_line(text, "reproducer: ", verdicts->reproducer);
}

// An empty string and a negative number do not apply, and are left out.
static void add_string(json_t *object, const char *key, const char *string) {
  if (string && *string)
    json_object_set_new(object, key, report_json_string(string));
}

static void add_number(json_t *object, const char *key, int64_t number) {
  if (number >= 0)
    json_object_set_new(object, key, json_integer(number));
}

static json_t *result_json(const struct verdicts *verdicts, const struct diff_result *result) {
  struct text replay = {0};
  if (result->verdict != DIFF_AGREE)
    format_replay(&replay, verdicts, result);
  json_t *object = json_object();
  add_string(object, "kernel", result->kernel);
  add_string(object, "verdict", diff_verdict_name(result->verdict));
  add_string(object, "message", result->message);
  add_string(object, "leg", result->leg);
  add_string(object, "blame", result->blame ? diff_blame_name(result->blame) : NULL);
  add_string(object, "aspect", result->aspect);
  add_string(object, "argument", result->argument);
  add_number(object, "position", result->position);
  add_number(object, "element", result->element);
  add_string(object, "expected", result->expected);
  add_string(object, "found", result->found);
  add_string(object, "place", result->place);
  add_string(object, "clue", result->clue);
  add_string(object, "assumed", result->assumed);
  add_string(object, "not_checked", result->unchecked);
  add_string(object, "replay", replay.data);
  add_number(object, "launches", result->launches);
  add_number(object, "launches_compared", result->launches_compared);
  add_number(object, "blocks", result->block_count);
  add_number(object, "blocks_covered", result->blocks_covered);
  text_free(&replay);
  return object;
}

json_t *verdicts_json(const struct verdicts *verdicts) {
  json_t *results = json_array();
  for (size_t i = 0; i < verdicts->report.count; i++)
    json_array_append_new(results, result_json(verdicts, &verdicts->report.results[i]));
  json_t *object = json_object();
  add_string(object, "file", verdicts->file);
  add_string(object, "status",
             verdicts->error ? "error" : diff_verdict_name(verdicts->report.verdict));
  add_string(object, "error", verdicts->error);
  add_string(object, "reproducer", verdicts->reproducer);
  json_object_set_new(object, "results", results);
  return object;
}

void verdicts_add_cases(struct arena *arena, struct junit_cases *cases,
                        const struct verdicts *verdicts) {
  if (verdicts->error)
    VECTOR_PUSH(arena, cases,
                (struct junit_case){verdicts->file, "(module)", JUNIT_ERROR, "unreadable",
                                    arena_string(arena, verdicts->error)});
  for (size_t i = 0; i < verdicts->report.count; i++) {
    const struct diff_result *result = &verdicts->report.results[i];
    struct text text = {0};
    format_result(&text, verdicts, result, false);
    const char *details = arena_string(arena, text_string(&text));
    text_free(&text);
    const enum junit_outcome outcome = result->verdict == DIFF_AGREE            ? JUNIT_PASSED
                                       : diff_verdict_is_fault(result->verdict) ? JUNIT_FAILED
                                                                                : JUNIT_SKIPPED;
    VECTOR_PUSH(
        arena, cases,
        (struct junit_case){verdicts->file,
                            arena_string(arena, *result->kernel ? result->kernel : "(module)"),
                            outcome, diff_verdict_name(result->verdict),
                            arena_string(arena, result->message), details});
  }
}
