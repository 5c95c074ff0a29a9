#include "host/opencl/reporter.h"

#include "base/file.h"
#include "runtime/print.h"
#include "runtime/report.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool open_to_append(const char *path, int *descriptor, struct error *error) {
  return !path ||
         (*descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) >= 0 ||
         error_set(error, "%s: cannot write it: %m", path);
}

bool reporter_start(struct reporter *reporter, const struct driver_options *options,
                    struct error *error) {
  reporter->options = options;
  reporter->started = time(NULL);
  reporter->output = STDERR_FILENO;
  reporter->record = -1;
  reporter->findings = findings_create();
  reporter->sources = sources_create();
  const bool profiling = options->profile || options->profile_html;
  reporter->profile = profiling ? profile_create() : NULL;
  if (!reporter->findings || !reporter->sources || (profiling && !reporter->profile))
    return error_out_of_memory(error);
  return open_to_append(options->log, &reporter->output, error) &&
         open_to_append(options->record, &reporter->record, error);
}

// One write where it can be, so that several processes do not mix their lines.
static bool write_text(int descriptor, const struct text *text) {
  return !text->size || file_write_descriptor(descriptor, text->data, text->size);
}

// To the log, or to standard error if there is none that can take it. Frees the text.
static void emit(struct reporter *reporter, struct text *text) {
  if (reporter->output != STDERR_FILENO && !write_text(reporter->output, text)) {
    dprintf(STDERR_FILENO, "lockstep: warning: %s: cannot write it: %m; the rest follows here\n",
            reporter->options->log);
    close(reporter->output);
    reporter->output = STDERR_FILENO;
  }
  if (reporter->output == STDERR_FILENO)
    write_text(STDERR_FILENO, text);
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
  json_t *record = json_pack(
      "{so sI sI sI so sb so*}", "process", json_sprintf("%d@%lld", getpid(), reporter->started),
      "launches", (json_int_t)reporter->launches, "failures", (json_int_t)reporter->failures,
      "api_errors", (json_int_t)reporter->api_errors, "findings", findings, "final", is_final,
      "profile", profile);
  char *json = json_dumps(record, JSON_COMPACT);
  struct text line = {0};
  if (json)
    text_format(&line, "%s\n", json);
  write_text(reporter->record, &line);
  text_free(&line);
  free(json);
  json_decref(record);
}

static void record_counts(struct reporter *reporter) {
  if (reporter->record >= 0)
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

bool reporter_begin_launch(struct reporter *reporter, struct launch *launch, struct error *error) {
  if (!reporter->launches++) {
    pthread_mutex_lock(&reporter->lock);
    record_counts(reporter);
    pthread_mutex_unlock(&reporter->lock);
  }
  reporter->running++;
  launch->cancelled = &reporter->exiting;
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

// Sources are copied only when something will quote them. A name is never used for another text.
static void learn_sources(struct reporter *reporter, const struct text *files) {
  for (size_t at = 0; at < files->size;) {
    const char *name = files->data + at, *text = name + strlen(name) + 1;
    const size_t size = strlen(text);
    if (!sources_line(reporter->sources, name, 1))
      sources_add(reporter->sources, name, text, size);
    at = text + size + 1 - files->data;
  }
}

static void report_findings(struct reporter *reporter, struct findings *findings,
                            struct text *news) {
  for (size_t i = 0; i < findings_count(findings); i++) {
    const struct finding *finding = findings_get(findings, i);
    const size_t before = findings_count(reporter->findings);
    findings_add(reporter->findings, finding);
    if (findings_count(reporter->findings) == before) {
      reporter->repeats++;
      continue;
    }
    struct text text = {0};
    report_finding(&text, finding, reporter->sources, report_wants_colour(reporter->output));
    emit_counted(reporter, &text);
    report_finding(news, finding, reporter->sources, false);
    if (reporter->record >= 0)
      write_record(reporter, json_pack("[o]", report_finding_json(finding)), false, NULL);
  }
}

void reporter_add_findings(struct reporter *reporter, struct findings *findings) {
  struct text news = {0};
  pthread_mutex_lock(&reporter->lock);
  report_findings(reporter, findings, &news);
  pthread_mutex_unlock(&reporter->lock);
  text_free(&news);
}

void reporter_end_launch(struct reporter *reporter, struct launch *launch, const struct text *files,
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
      (reporter->profile || launch->footprint || findings_count(launch->findings))) {
    pthread_mutex_lock(&reporter->lock);
    learn_sources(reporter, files);
    report_findings(reporter, launch->findings, news);
    pthread_mutex_unlock(&reporter->lock);
  }
  if (launch->findings)
    findings_destroy(launch->findings);
  reporter->running--;
}

static void write_profile(struct reporter *reporter) {
  const struct driver_options *options = reporter->options;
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
                             : file_write(options->profile_html, text.data, text.size, &error);
    if (!written)
      reporter_failure(reporter, error.message);
    text_free(&text);
  }
}

void reporter_finish(struct reporter *reporter) {
  const bool has_profile = reporter->profile && reporter->launches;
  if (has_profile) {
    reporter->exiting = true;
    while (reporter->running)
      usleep(1000);
    write_profile(reporter);
  }
  pthread_mutex_lock(&reporter->lock);
  struct text text = {0};
  if (reporter->repeats)
    text_format(&text, "lockstep: later launches repeated these findings %" PRIu64 " time%s\n",
                reporter->repeats, reporter->repeats == 1 ? "" : "s");
  emit(reporter, &text);
  if (reporter->record >= 0)
    write_record(reporter, report_findings_json(reporter->findings), true,
                 has_profile ? profile_json(reporter->profile) : NULL);
  pthread_mutex_unlock(&reporter->lock);
}
