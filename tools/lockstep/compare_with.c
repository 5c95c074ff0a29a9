#include "tools/lockstep/compare_with.h"

#include "base/printable.h"
#include "oracle/driver/connection.h"
#include "oracle/replay.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool compare_with_prepare(struct cli *cli, struct compare_with *comparison) {
  struct run_options *options = &cli->options;
  struct driver_description device;
  if (!comparison->driver)
    return !comparison->ulps || error_set(&cli->error, "--ulps needs --compare-with FILE.icd");
  if (comparison->ulps > SUBJECT_MAX_ULPS)
    return error_set(&cli->error, "--ulps takes 0 to %d", SUBJECT_MAX_ULPS);
  if (!driver_describe(comparison->driver, &device, &cli->error))
    return false;
  if (!options->captured_kernels)
    options->captured_kernels = "*";
  if (!options->capture) {
    const char *parent = getenv("TMPDIR");
    char *folder =
        arena_try_format(cli->arena, "%s/lockstep-XXXXXX", parent && *parent ? parent : "/tmp");
    options->capture = folder ? mkdtemp(folder) : NULL;
    if (!options->capture)
      return error_set(&cli->error, "cannot make a folder for the launches: %m");
    comparison->is_temporary = options->is_capture_temporary = true;
  }
  comparison->folder = options->capture;
  return true;
}

static struct subject subject_of(const struct compare_with *comparison) {
  return (struct subject){.driver = comparison->driver, .ulps = (unsigned)comparison->ulps};
}

static void format_replay(struct text *text, const struct compare_with *comparison) {
  const struct captured_launch *fault = &comparison->report.fault;
  struct subject subject = subject_of(comparison);
  subject.skips_form[DRIVER_FROM_SPIRV] = fault->is_from_source;
  text_append_string(text, "lockstep diff ");
  job_format_word(text, fault->file);
  replay_format_subject(text, &subject);
}

static void format_launch(struct text *text, const struct captured_launch *launch) {
  const struct diff_result *result = &launch->result;
  text_format(text, "lockstep: launch %" PRIu64 "%s%s%s: %s: %s\n", launch->number,
              *result->kernel ? " (" : "", result->kernel, *result->kernel ? ")" : "",
              diff_verdict_name(result->verdict), result->message);
  if (*result->place)
    text_format(text, "  where:  %s\n", result->place);
}

static uint64_t not_compared(const struct compare_with *comparison) {
  const struct captured_report *report = &comparison->report;
  const uint64_t compared = report->agreed + report->without_verdict + report->has_fault;
  return comparison->launches > compared ? comparison->launches - compared : 0;
}

// A path in the launch's own folder would lead nowhere once that is removed.
static void format_removed_launch(struct text *text, const struct captured_launch *launch) {
  const size_t folder_length = (size_t)(strrchr(launch->file, '/') + 1 - launch->file);
  struct text lines = {0};
  format_launch(&lines, launch);
  for (const char *next = text_string(&lines); *next;) {
    if (strncmp(next, launch->file, folder_length) == 0)
      next += folder_length;
    else
      text_append(text, next++, 1);
  }
  text_append_string(text, "  `--capture DIR` keeps this launch and its program\n");
  text_free(&lines);
}

static void print_report(const struct compare_with *comparison) {
  const struct captured_report *report = &comparison->report;
  struct text text = {0};
  if (report->without_verdict && comparison->is_temporary)
    format_removed_launch(&text, &report->first_without_verdict);
  else if (report->without_verdict)
    format_launch(&text, &report->first_without_verdict);
  if (report->has_fault) {
    format_launch(&text, &report->fault);
    text_append_string(&text, "  replay: ");
    format_replay(&text, comparison);
    text_append_string(&text, "\n");
  }
  text_format(&text, "lockstep: compared with %s: %" PRIu64 " of %" PRIu64 " launches agree",
              comparison->driver, report->agreed, comparison->launches);
  if (report->without_verdict)
    text_format(&text, ", %" PRIu64 " without a verdict", report->without_verdict);
  if (not_compared(comparison))
    text_format(&text, ", %" PRIu64 " not compared", not_compared(comparison));
  printable_report("%s\n", text_string(&text));
  text_free(&text);
}

bool compare_with_run(struct cli *cli, struct compare_with *comparison, uint64_t launches) {
  if (!comparison->driver)
    return true;
  for (size_t i = 0; i < setting_count; i++) // they were for the program, not for the other driver
    if (setting_table[i].variable)
      unsetenv(setting_table[i].variable);
  comparison->launches = launches;
  if (!captured_compare(comparison->folder, subject_of(comparison), &comparison->report,
                        &cli->error))
    return false;
  print_report(comparison);
  return true;
}

static json_t *fault_json(const struct compare_with *comparison) {
  const struct captured_launch *fault = &comparison->report.fault;
  struct text replay = {0};
  format_replay(&replay, comparison);
  json_t *object = json_pack("{sI so ss so so}", "launch", (json_int_t)fault->number, "kernel",
                             report_json_string(fault->result.kernel), "verdict",
                             diff_verdict_name(fault->result.verdict), "message",
                             report_json_string(fault->result.message), "replay",
                             report_json_string(text_string(&replay)));
  text_free(&replay);
  return object;
}

json_t *compare_with_json(const struct compare_with *comparison) {
  const struct captured_report *report = &comparison->report;
  if (!comparison->driver)
    return NULL;
  return json_pack("{sI sI sI so*}", "agree", (json_int_t)report->agreed, "no_verdict",
                   (json_int_t)report->without_verdict, "not_compared",
                   (json_int_t)not_compared(comparison), "fault",
                   report->has_fault ? fault_json(comparison) : NULL);
}

enum status compare_with_status(const struct compare_with *comparison) {
  if (comparison->report.has_fault)
    return STATUS_FINDINGS;
  return comparison->launches && !comparison->report.agreed ? STATUS_CANNOT_TELL : STATUS_CLEAN;
}

void compare_with_finish(const struct compare_with *comparison) {
  if (comparison->is_temporary)
    captured_remove_others(comparison->folder, &comparison->report);
}
