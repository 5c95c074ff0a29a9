#include "oracle/fuzz/report.h"

#include "base/file.h"
#include "report/findings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void fuzz_report_free(struct fuzz_report *report) {
  free(report->causes);
  *report = (struct fuzz_report){0};
}

struct fuzz_cause *fuzz_report_add_cause(struct fuzz_report *report) {
  struct fuzz_cause *causes = realloc(report->causes, (report->cause_count + 1) * sizeof *causes);
  if (!causes)
    return NULL;
  report->causes = causes;
  return memset(&causes[report->cause_count++], 0, sizeof *causes);
}

enum fuzz_outcome fuzz_outcome_of(const struct fuzz_report *report, enum diff_verdict verdict) {
  if (verdict == DIFF_REFUSED)
    return FUZZ_REFUSED;
  if (verdict == DIFF_ENGINE_FAILED && report->tests_compiled_code)
    return FUZZ_FAILED;
  return diff_verdict_is_fault(verdict) ? FUZZ_FAILED : FUZZ_NO_VERDICT;
}

uint64_t fuzz_report_count(const struct fuzz_report *report, enum fuzz_outcome outcome) {
  uint64_t count = 0;
  for (enum diff_verdict verdict = DIFF_AGREE + 1; verdict < DIFF_VERDICT_COUNT; verdict++)
    count += fuzz_outcome_of(report, verdict) == outcome ? report->verdicts[verdict] : 0;
  return count;
}

static json_t *cause_json(const struct fuzz_cause *cause, const char *folder) {
  char path[2 * DIFF_TEXT_SIZE];
  snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", cause->file);
  return json_pack("{so ss ss so so so sI sI}", "cause", report_json_string(cause->key), "verdict",
                   diff_verdict_name(cause->verdict), "blame", diff_blame_name(cause->blame),
                   "message", report_json_string(cause->message), "reproducer",
                   report_json_string(path), "known_line", report_json_string(cause->known_line),
                   "first_program", (json_int_t)cause->first_program, "programs",
                   (json_int_t)cause->count);
}

json_t *fuzz_report_json(const struct fuzz_report *report, const char *folder) {
  json_t *verdicts = json_object(), *causes = json_array(), *refusals = json_array();
  for (enum diff_verdict verdict = 0; verdict < DIFF_VERDICT_COUNT; verdict++)
    if (report->verdicts[verdict])
      json_object_set_new(verdicts, diff_verdict_name(verdict),
                          json_integer((json_int_t)report->verdicts[verdict]));
  for (size_t i = 0; i < report->cause_count; i++)
    json_array_append_new(report->causes[i].verdict == DIFF_REFUSED ? refusals : causes,
                          cause_json(&report->causes[i], folder));
  return json_pack("{sI sI sI sI sI sI sI so sf so so}", "programs", (json_int_t)report->programs,
                   "agree", (json_int_t)report->verdicts[DIFF_AGREE], "failed",
                   (json_int_t)fuzz_report_count(report, FUZZ_FAILED), "refused",
                   (json_int_t)fuzz_report_count(report, FUZZ_REFUSED), "known",
                   (json_int_t)report->known, "no_verdict",
                   (json_int_t)fuzz_report_count(report, FUZZ_NO_VERDICT), "resumed",
                   (json_int_t)report->resumed, "verdicts", verdicts, "cpu_seconds",
                   report->cpu_seconds, "causes", causes, "refusals", refusals);
}

bool fuzz_report_save(const struct fuzz_report *report, uint64_t modules, const char *path,
                      struct error *error) {
  json_t *state = fuzz_report_json(report, "");
  json_object_set_new(state, "modules", json_integer((json_int_t)modules));
  char *text = json_dumps(state, JSON_INDENT(1));
  const bool saved =
      text ? file_write(path, text, strlen(text), error) : error_out_of_memory(error);
  free(text);
  json_decref(state);
  return saved;
}

static bool restore_cause(struct fuzz_report *report, json_t *saved) {
  const char *key, *verdict, *blame, *message, *file, *known_line;
  json_int_t first, count;
  struct fuzz_cause *cause = fuzz_report_add_cause(report);
  if (!cause || json_unpack(saved, "{ss ss ss ss ss ss sI sI}", "cause", &key, "verdict", &verdict,
                            "blame", &blame, "message", &message, "reproducer", &file, "known_line",
                            &known_line, "first_program", &first, "programs", &count) != 0)
    return false;
  snprintf(cause->key, sizeof cause->key, "%s", key);
  snprintf(cause->message, sizeof cause->message, "%s", message);
  snprintf(cause->file, sizeof cause->file, "%s", file);
  snprintf(cause->known_line, sizeof cause->known_line, "%s", known_line);
  cause->first_program = (uint64_t)first;
  cause->count = (uint64_t)count;
  while (cause->verdict < DIFF_DIFFER && strcmp(diff_verdict_name(cause->verdict), verdict) != 0)
    cause->verdict++;
  while (cause->blame < BLAME_DRIVER && strcmp(diff_blame_name(cause->blame), blame) != 0)
    cause->blame++;
  return true;
}

static bool restore(struct fuzz_report *report, uint64_t *modules, json_t *state) {
  json_int_t programs, known, modules_done;
  json_t *verdicts, *causes, *refusals;
  if (json_unpack(state, "{sI sI sI sF so so so}", "programs", &programs, "known", &known,
                  "modules", &modules_done, "cpu_seconds", &report->cpu_seconds, "verdicts",
                  &verdicts, "causes", &causes, "refusals", &refusals) != 0 ||
      json_array_extend(causes, refusals) != 0)
    return false;
  report->known = (uint64_t)known;
  report->programs = report->resumed = (uint64_t)programs;
  *modules = (uint64_t)modules_done;
  for (enum diff_verdict verdict = 0; verdict < DIFF_VERDICT_COUNT; verdict++)
    report->verdicts[verdict] =
        (uint64_t)json_integer_value(json_object_get(verdicts, diff_verdict_name(verdict)));
  for (size_t i = 0; i < json_array_size(causes); i++)
    if (!restore_cause(report, json_array_get(causes, i)))
      return false;
  return true;
}

bool fuzz_report_restore(struct fuzz_report *report, uint64_t *modules, const char *path,
                         struct error *error) {
  if (access(path, F_OK) != 0)
    return true;
  json_t *state = json_load_file(path, 0, NULL);
  const bool restored = state && restore(report, modules, state);
  json_decref(state);
  return restored ||
         error_set(error, "%s: the saved state is damaged; remove it to start again", path);
}
