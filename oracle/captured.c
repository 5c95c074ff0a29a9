#include "oracle/captured.h"

#include "base/interruption.h"
#include "oracle/diff/result.h"
#include "oracle/parallel.h"
#include "runner/job/captures.h"
#include "runner/job/write.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct captured_listing {
  const char *folder;
  struct dirent **entries;
  int count;
};

struct captured_comparison {
  struct captured_listing listing;
  struct subject subject;
  struct captured_report *report;
};

static int is_capture(const struct dirent *entry) {
  return isdigit((unsigned char)*entry->d_name) && strchr(entry->d_name, '-');
}

static struct captured_listing list_captures(const char *folder) {
  struct captured_listing listing = {folder};
  listing.count = scandir(folder, &listing.entries, is_capture, versionsort);
  return listing;
}

static void free_listing(const struct captured_listing *listing) {
  for (int i = 0; i < listing->count; i++)
    free(listing->entries[i]);
  free((void *)listing->entries);
}

static struct captured_launch launch_at(const struct captured_listing *listing, size_t index) {
  const char *name = listing->entries[index]->d_name;
  struct captured_launch launch = {strtoull(name, NULL, 10)};
  snprintf(launch.file, sizeof launch.file, "%s/%s/" JOB_FILE_NAME, listing->folder, name);
  RESULT_SET(&launch.result, kernel, "%s", strchr(name, '-') + 1);
  return launch;
}

static bool compare_job(const struct job *job, struct subject subject,
                        struct captured_launch *launch, struct error *error) {
  struct text contents = {0};
  struct source source;
  struct diff_request request = {
      .source = &source,
      .frontend = {job->build_options},
      .subject = subject,
      .settings = {.sub_group_size = job->sub_group_size},
      .job = job,
  };
  struct diff_report report = {0};
  bool is_compared = frontend_read(job->program, &contents, &source, error);
  launch->is_from_source = is_compared && source.format == FORMAT_OPENCL_C;
  request.subject.skips_form[DRIVER_FROM_SPIRV] = launch->is_from_source;
  is_compared = is_compared && diff_run(&request, &report, error);
  for (size_t i = report.count; i-- > 0;)
    if (report.results[i].verdict == report.verdict)
      launch->result = report.results[i];
  diff_report_free(&report);
  text_free(&contents);
  return is_compared;
}

static void work(void *context, size_t index, struct text *output) {
  const struct captured_comparison *comparison = context;
  struct captured_launch launch = launch_at(&comparison->listing, index);
  struct error error;
  struct job *job = job_read(launch.file, &error);
  if (!job || !compare_job(job, comparison->subject, &launch, &error))
    result_give(&launch.result, DIFF_UNSUPPORTED, NULL, "engine", "%s", error.message);
  job_destroy(job);
  text_append(output, &launch, sizeof launch);
}

static bool collect(void *context, size_t index, const struct text *output) {
  const struct captured_comparison *comparison = context;
  struct captured_report *report = comparison->report;
  struct captured_launch launch = launch_at(&comparison->listing, index);
  const struct diff_result *result = &launch.result;
  if (interruption_is_pending())
    return false;
  if (output)
    memcpy(&launch, output->data, sizeof launch);
  else
    result_give(&launch.result, DIFF_ENGINE_FAILED, NULL, "engine", "the comparison crashed");
  report->has_fault = result->blame == BLAME_DRIVER;
  if (report->has_fault) {
    report->fault = launch;
  } else if (result->verdict <= DIFF_NOTHING_OBSERVABLE) { // the driver changed nothing either
    report->agreed++;
  } else {
    if (!report->without_verdict)
      report->first_without_verdict = launch;
    report->without_verdict++;
  }
  return !report->has_fault;
}

bool captured_compare(const char *folder, struct subject subject, struct captured_report *report,
                      struct error *error) {
  struct captured_comparison comparison = {list_captures(folder), subject, report};
  *report = (struct captured_report){0};
  if (comparison.listing.count < 0)
    return error_set(error, "%s: %s", folder, strerror(errno));
  const struct parallel_loop loop = {(size_t)comparison.listing.count, .work = work,
                                     .collect = collect, .context = &comparison};
  const bool is_done = parallel_run(&loop, error);
  free_listing(&comparison.listing);
  return is_done;
}

void captured_remove_others(const char *folder, const struct captured_report *report) {
  const struct captured_listing listing = list_captures(folder);
  struct error ignored; // it is only a temporary folder
  for (int i = 0; i < listing.count; i++) {
    struct captured_launch launch = launch_at(&listing, (size_t)i);
    if (report->has_fault && strcmp(launch.file, report->fault.file) == 0)
      continue;
    *strrchr(launch.file, '/') = '\0';
    captures_remove(launch.file, &ignored);
  }
  free_listing(&listing);
  rmdir(folder);
}
