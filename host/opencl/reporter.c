#include "host/opencl/reporter.h"

#include "base/file.h"
#include "base/printable.h"
#include "frontend/cache.h"
#include "host/opencl/driver.h"
#include "host/opencl/interrupt.h"
#include "report/findings.h"
#include "report/summary.h"
#include "runtime/library/print.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool reporter_start(struct reporter *reporter, const struct run_options *options,
                    struct error *error) {
  reporter->options = options;
  reporter->started = (long long)driver_nanoseconds();
  reporter->errors = output_identify(STDERR_FILENO);
  reporter->writes_log = options->log != NULL;
  reporter->arena = arena_create();
  reporter->findings = findings_create();
  reporter->suppressed = findings_create();
  reporter->sources = sources_create();
  const bool profiling = options->profile || options->profile_html;
  reporter->profile = profiling ? profile_create() : NULL;
  if (!reporter->arena || !reporter->findings || !reporter->suppressed || !reporter->sources ||
      (profiling && !reporter->profile))
    return error_out_of_memory(error);
  reporter->suppressions = options->suppress ? suppressions_read(options->suppress, error) : NULL;
  if (options->suppress && !reporter->suppressions)
    return false;
  reporter->profile_page =
      options->profile_html ? output_absolute_path(options->profile_html) : NULL;
  if (options->profile_html && !reporter->profile_page)
    return error_set(error, "%s: cannot write it: %m", options->profile_html);
  return output_open(&reporter->log, options->log, error) &&
         output_open(&reporter->record, options->record, error);
}

// Takes the reference to the entry.
static bool append_to_record(struct reporter *reporter, json_t *entry) {
  char *json = json_dumps(entry, JSON_COMPACT);
  struct text line = {0};
  if (json)
    text_format(&line, "%s\n", json);
  const bool is_written = json && !line.failed && output_write(&reporter->record, &line);
  text_free(&line);
  free(json);
  json_decref(entry);
  return is_written;
}

static void write_to_errors(struct reporter *reporter, const struct text *text) {
  if (!text->size)
    return;
  if (reporter->record.path && output_has_lost_errors(reporter->errors))
    append_to_record(reporter, json_pack("{so}", "unshown", report_json_string(text->data)));
  else
    file_write_descriptor(STDERR_FILENO, text->data, text->size);
}

// Tells the reason that errno has.
static void warn_of_unwritten(struct reporter *reporter, const char *path, const char *outcome) {
  struct text warning = {0};
  text_format(&warning, "lockstep: warning: %s: cannot write it: %s; %s\n", path, strerror(errno),
              outcome);
  write_to_errors(reporter, &warning);
  text_free(&warning);
}

// To the log, or to standard error if there is none that can take it. Frees the text.
static void emit(struct reporter *reporter, struct text *text) {
  if (reporter->writes_log && !output_write(&reporter->log, text)) {
    warn_of_unwritten(reporter, reporter->log.path, "the rest follows here");
    reporter->writes_log = false;
  }
  if (!reporter->writes_log)
    write_to_errors(reporter, text);
  text_free(text);
}

// Through the host's own stream, to keep the order with what the host prints. Frees the text.
static void emit_on_stdout(struct text *text) {
  if (text->size) {
    fwrite(text->data, 1, text->size, stdout);
    fflush(stdout);
  }
  text_free(text);
}

static void emit_counted(struct reporter *reporter, struct text *text) {
  const uint64_t given = reporter->options->max_errors;
  const uint64_t limit = given ? given : OPTIONS_DEFAULT_MAX_ERRORS;
  const uint64_t earlier = reporter->printed++;
  if (earlier >= limit)
    text_clear(text);
  if (earlier == limit)
    text_format(text, "lockstep: no more are shown after the first %" PRIu64 " (--max-errors)\n",
                limit);
  emit(reporter, text);
}

// Takes the references to the findings and to the profile, which may be NULL. A child made by fork
// shares this reporter's past, but has a name of its own.
static void write_record(struct reporter *reporter, json_t *findings, bool is_final,
                         json_t *profile) {
  report_add_paths(findings, reporter->sources);
  json_t *record =
      json_pack("{so sI sI sI sI so so sb so*}", "process",
                json_sprintf("%d@%lld", getpid(), reporter->started), "launches",
                (json_int_t)reporter->launches, "failures", (json_int_t)reporter->failures,
                "api_errors", (json_int_t)reporter->api_errors, "suppressed",
                (json_int_t)findings_count(reporter->suppressed), "findings", findings, "notices",
                report_notices_json(reporter->findings), "final", is_final, "profile", profile);
  if (append_to_record(reporter, record) || reporter->has_lost_record)
    return;
  reporter->has_lost_record = true;
  warn_of_unwritten(reporter, reporter->record.path,
                    "the status of `lockstep exec` leaves this process out");
}

static void record_counts(struct reporter *reporter) {
  if (reporter->record.path)
    write_record(reporter, json_array(), false, NULL);
}

void reporter_failure(struct reporter *reporter, const char *message) {
  struct text text = {0};
  text_format(&text, "lockstep: error: %s\n", message);
  pthread_mutex_lock(&reporter->lock);
  emit_counted(reporter, &text);
  if (!reporter->failures++)
    record_counts(reporter);
  pthread_mutex_unlock(&reporter->lock);
}

void reporter_api_error(struct reporter *reporter, const char *function, const char *status,
                        const char *reason) {
  struct text text = {0};
  text_format(&text, "%s: error: %s: %s\n", function, status, reason);
  pthread_mutex_lock(&reporter->lock);
  reporter->api_errors++;
  emit_counted(reporter, &text);
  pthread_mutex_unlock(&reporter->lock);
}

const char *reporter_note_test(struct reporter *reporter) {
  const char *current = reporter->record.path ? getenv("PYTEST_CURRENT_TEST") : NULL;
  if (!current)
    return NULL;
  const char *phase = strrchr(current, ' '); // as in "test_blur.py::test_edge (call)"
  const size_t length = phase ? (size_t)(phase - current) : strlen(current);
  pthread_mutex_lock(&reporter->lock);
  if (!reporter->test || strncmp(reporter->test, current, length) != 0 || reporter->test[length])
    reporter->test = arena_try_copy(reporter->arena, current, length);
  const char *test = reporter->test;
  pthread_mutex_unlock(&reporter->lock);
  return test;
}

bool reporter_begin_launch(struct reporter *reporter, struct launch *launch, struct error *error) {
  if (!reporter->launches++) {
    pthread_mutex_lock(&reporter->lock);
    record_counts(reporter);
    pthread_mutex_unlock(&reporter->lock);
  }
  reporter->running++;
  launch->cancelled = &reporter->cancels_launches;
  if (reporter->record.path) {
    interrupt_watch(reporter);
    launch->positions = findings_create();
  }
  launch->findings = findings_create();
  launch->prints = print_buffer_create();
  launch->profile = reporter->profile;
  const bool counts_alone = !reporter->profile && reporter->options->instruction_counts;
  if (counts_alone)
    launch->profile = profile_create();
  if (reporter->exiting)
    return error_set(error, "a kernel was launched while the program was exiting");
  return (launch->findings && launch->prints && (launch->profile || !counts_alone)) ||
         error_out_of_memory(error);
}

// A program's own source has no file until a report needs one. See take_source for its name.
static void save_source(struct reporter *reporter, const char *name) {
  char folder[PATH_MAX];
  struct text path = {0};
  struct error ignored; // the report then gives the name alone
  if (fnmatch("program-*.cl", name, FNM_PATHNAME) != 0 ||
      sources_path(reporter->sources, name) != name || !cache_find_folder(folder))
    return;
  text_format(&path, "%s/sources", folder);
  if (!path.failed && file_make_folders(path.data, 0700, &ignored)) {
    text_format(&path, "/%s", name);
    if (!path.failed)
      sources_save(reporter->sources, name, path.data);
  }
  text_free(&path);
}

static void save_sources(struct reporter *reporter, struct findings *findings) {
  for (size_t i = 0; i < findings_count(findings); i++) {
    const struct finding *finding = findings_get(findings, i);
    for (size_t site = 0; site < finding->site_count; site++)
      for (const struct place *place = &finding->sites[site].place; place; place = place->caller)
        if (place->line)
          save_source(reporter, place->file);
  }
}

// Sources are copied only when something will quote them.
static void learn_sources(struct reporter *reporter, const struct text *files) {
  for (size_t at = 0; at < files->size;) {
    const char *name = files->data + at, *text = name + strlen(name) + 1;
    const size_t size = strlen(text);
    sources_add(reporter->sources, name, text, size);
    at = text + size + 1 - files->data;
  }
}

static void report_notices(struct reporter *reporter, struct findings *findings) {
  for (size_t i = 0; i < findings_notice_count(findings); i++) {
    const struct notice *notice = findings_get_notice(findings, i);
    if (!findings_add_notice(reporter->findings, notice->kind, "%s", notice->message))
      continue;
    struct text text = {0};
    report_notice(&text, notice);
    emit(reporter, &text);
    record_counts(reporter);
  }
}

static bool wants_colour(const struct reporter *reporter) {
  return !reporter->writes_log && report_wants_colour(STDERR_FILENO);
}

// Adds it to the totals, and says whether its cause has yet to be shown.
static bool count_finding(struct reporter *reporter, const struct finding *finding,
                          const struct launch_origin *origin) {
  const size_t before = findings_count(reporter->findings);
  findings_add(reporter->findings, finding);
  if (findings_count(reporter->findings) > before && reporter->record.path)
    write_record(reporter, json_pack("[o]", report_finding_json(finding)), false, NULL);
  struct text key = {0};
  text_format(&key, "%" PRIx64 " %" PRIu64 " %s", report_cause(finding), origin->build,
              origin->test ? origin->test : "");
  uint64_t *times =
      key.failed ? NULL : bytes_map_try_slot(reporter->arena, &reporter->shown, key.data, key.size);
  text_free(&key);
  return !times || (*times)++ == 0;
}

static void show_report(struct reporter *reporter, const struct report *report, const char *test,
                        struct text *news) {
  struct text text = {0};
  report_write(&text, report, reporter->sources, wants_colour(reporter));
  emit_counted(reporter, &text);
  report_write(&text, report, reporter->sources, false);
  text_append(news, text.data, text.size);
  if (test)
    append_to_record(reporter, json_pack("{sososo}", "test", report_json_string(test), "report",
                                         report_json_string(text_string(&text)), "cause",
                                         report_cause_json(report->findings.items[0])));
  text_free(&text);
}

static void report_findings(struct reporter *reporter, struct findings *findings,
                            const struct launch_origin *origin, struct text *news) {
  struct report_list list;
  bool has_shown = false;
  save_sources(reporter, findings);
  if (!report_list_gather(&list, findings)) {
    struct text text = {0};
    text_append_string(&text, "lockstep: error: out of memory for reporting findings\n");
    emit(reporter, &text);
    reporter->failures++;
    list.reports.count = 0;
  }
  VECTOR_FOR_EACH (report, &list.reports) {
    bool is_new = false;
    VECTOR_FOR_EACH (finding, &report->findings)
      is_new |= count_finding(reporter, *finding, origin);
    if (is_new)
      show_report(reporter, report, origin->test, news);
    reporter->repeats += !is_new;
    has_shown |= is_new;
  }
  report_list_free(&list);
  report_notices(reporter, findings);
  if (has_shown && reporter->options->abort_on_finding)
    abort_on_finding(&reporter->abort);
}

static bool is_in_ignored_kernel(const void *options, const struct finding *finding) {
  return finding->kernel && run_options_ignore_kernel(options, finding->kernel);
}

void reporter_add_findings(struct reporter *reporter, struct findings *findings,
                           struct text *news) {
  pthread_mutex_lock(&reporter->lock);
  findings_remove(findings, is_in_ignored_kernel, reporter->options);
  suppressions_apply(reporter->suppressions, findings, reporter->suppressed, false);
  report_findings(reporter, findings,
                  &(struct launch_origin){.build = reporter->builds, .test = reporter->test}, news);
  pthread_mutex_unlock(&reporter->lock);
}

// What did not run was not checked, so it counts as a failure.
static void report_interruption(struct reporter *reporter, const struct launch *launch,
                                const struct launch_origin *origin) {
  struct text text = {0};
  pthread_mutex_lock(&reporter->lock);
  learn_sources(reporter, origin->files);
  save_sources(reporter, launch->positions);
  text_format(&text, "lockstep: interrupted in launch %" PRIu64 ", of '", launch->number);
  printable_append(&text, origin->kernel);
  text_append_string(&text, "'\n");
  report_positions(&text, launch->positions, reporter->sources, wants_colour(reporter));
  emit(reporter, &text);
  reporter->failures++;
  record_counts(reporter);
  pthread_mutex_unlock(&reporter->lock);
}

void reporter_suppress(struct reporter *reporter, const struct launch *launch,
                       enum launch_outcome outcome) {
  if (!reporter->suppressions)
    return;
  pthread_mutex_lock(&reporter->lock);
  suppressions_apply(reporter->suppressions, launch->findings, reporter->suppressed,
                     outcome != LAUNCH_FINISHED);
  pthread_mutex_unlock(&reporter->lock);
}

void reporter_end_launch(struct reporter *reporter, struct launch *launch,
                         const struct launch_origin *origin, enum launch_outcome outcome,
                         struct text *news) {
  struct text printed = {0};
  const bool printed_all = !launch->prints || print_buffer_take(launch->prints, &printed);
  if (launch->profile != reporter->profile) {
    profile_write_instruction_counts(launch->profile, &printed);
    profile_destroy(launch->profile);
  }
  emit_on_stdout(&printed);
  if (!printed_all)
    reporter_failure(reporter, "a kernel printed more than the printf buffer holds");
  print_buffer_destroy(launch->prints);

  if (launch->findings &&
      (reporter->profile || launch->footprint || findings_count(launch->findings) ||
       findings_notice_count(launch->findings))) {
    pthread_mutex_lock(&reporter->lock);
    learn_sources(reporter, origin->files);
    report_findings(reporter, launch->findings, origin, news);
    pthread_mutex_unlock(&reporter->lock);
  }
  if (outcome == LAUNCH_CANCELLED && launch->positions && origin->kernel && !reporter->exiting)
    report_interruption(reporter, launch, origin);
  findings_destroy(launch->positions);
  findings_destroy(launch->findings);
  reporter->abort.last_ended = launch->number;
  reporter->running--;
  interrupt_wait_if_fatal();
}

static void write_profile(struct reporter *reporter) {
  const struct run_options *options = reporter->options;
  struct text text = {0};
  if (options->instruction_counts) {
    profile_write_instruction_counts(reporter->profile, &text);
    emit_on_stdout(&text);
  }
  if (options->profile) {
    profile_write_table(reporter->profile, reporter->sources, &text);
    pthread_mutex_lock(&reporter->lock);
    emit(reporter, &text);
    pthread_mutex_unlock(&reporter->lock);
  }
  if (options->profile_html) {
    struct error error;
    profile_write_html(reporter->profile, reporter->sources, &text);
    const bool written = text.failed
                             ? error_out_of_memory(&error)
                             : file_write(reporter->profile_page, text.data, text.size, &error);
    if (!written)
      reporter_failure(reporter, error.message);
    text_free(&text);
  }
}

void reporter_finish(struct reporter *reporter, bool all_have_run) {
  const bool has_profile = reporter->profile && reporter->launches;
  if (has_profile) {
    reporter->exiting = true;
    reporter->cancels_launches = true;
    while (reporter->running)
      usleep(1000);
    write_profile(reporter);
  }
  pthread_mutex_lock(&reporter->lock);
  struct text text = {0};
  if (!all_have_run)
    text_append_string(&text,
                       "lockstep: warning: the program exited before all its commands had run\n");
  if (reporter->repeats)
    text_format(&text, "lockstep: later launches repeated these findings %" PRIu64 " time%s\n",
                reporter->repeats, reporter->repeats == 1 ? "" : "s");
  if (!reporter->record.path) // `lockstep exec` sums them over its processes
    summary_write_suppressed(&text, findings_count(reporter->suppressed));
  emit(reporter, &text);
  if (reporter->record.path)
    write_record(reporter, report_findings_json(reporter->findings), true,
                 has_profile ? profile_json(reporter->profile) : NULL);
  pthread_mutex_unlock(&reporter->lock);
}
