#include "host/opencl/capture.h"

#include "base/file.h"
#include "host/float_state.h"
#include "host/opencl/driver.h"
#include "host/opencl/recipe.h"
#include "runner/job/captures.h"
#include "runner/job/from_launch.h"
#include "runner/job/npy.h"
#include "runner/job/write.h"

#include <inttypes.h>
#include <string.h>

static const size_t default_limit = (size_t)4 << 30;
enum {
  FILE_BYTES = 4096, // the least that a file takes on a disk
  FIXED_FILES = 4,   // the program, the launch file and two folders
};

bool capturer_start(struct capturer *capturer, const struct run_options *options,
                    struct error *error) {
  capturer->options = options;
  if (!options->capture)
    return true;
  capturer->folder = output_absolute_path(options->capture);
  if (!capturer->folder)
    return error_set(error, "%s: cannot save captures there: %m", options->capture);
  capturer->findings = findings_create();
  return capturer->findings || error_out_of_memory(error);
}

static size_t limit_of(const struct capturer *capturer) {
  return capturer->options->capture_limit ? capturer->options->capture_limit : default_limit;
}

static void notify(const struct text *message) {
  struct findings *findings = findings_create();
  if (!findings)
    return;
  struct text news = {0};
  findings_add_notice(findings, NOTICE_CAPTURE, "%s", text_string(message));
  reporter_add_findings(&driver_get()->reporter, findings, &news);
  text_free(&news);
  findings_destroy(findings);
}

void capturer_finish(struct capturer *capturer) {
  if (!capturer->folder || !driver_get()->reporter.launches)
    return;
  struct text message = {0};
  pthread_mutex_lock(&capturer->lock);
  text_format(&message, "captured %zu launch%s", capturer->count, capturer->count == 1 ? "" : "es");
  if (!capturer->options->is_capture_temporary)
    text_format(&message, " in %s", capturer->folder);
  if (capturer->left_out)
    text_format(&message, ", and left out %zu to stay within %zu bytes (--capture-limit)",
                capturer->left_out, limit_of(capturer));
  else if (!capturer->count && capturer->options->captured_kernels)
    text_format(&message, ": no kernel that was launched matches '%s'",
                capturer->options->captured_kernels);
  pthread_mutex_unlock(&capturer->lock);
  notify(&message);
  text_free(&message);
}

static void report_failure(const struct launch *launch, struct error *error) {
  error_prefix(error, "launch %" PRIu64 " cannot be captured", launch->number);
  reporter_failure(&driver_get()->reporter, error->message);
}

static bool may_change(const struct job_object *object) {
  return object->data && object->kind != PARAMETER_VALUE && object->access != ACCESS_READ;
}

// A generous estimate, with room for the results.
static size_t bytes_on_disk(const struct job *job, const struct binary *binary) {
  size_t bytes = binary->code.size + binary->files.size + (size_t)FIXED_FILES * FILE_BYTES;
  VECTOR_FOR_EACH (object, &job->objects) {
    const size_t room = object->kind == PARAMETER_PIPE
                            ? object->capacity * element_size(object->element)
                            : object->size;
    const size_t copies =
        (object->data && !object->parent) + (object->unwritten != NULL) + may_change(object);
    bytes += object->kind == PARAMETER_VALUE ? 0 : copies * (room + FILE_BYTES);
  }
  return bytes;
}

// From here to capture_begin(), functions are called with the lock held.

static bool has_room(const struct capturer *capturer, size_t used, size_t bytes) {
  return used <= limit_of(capturer) && bytes <= limit_of(capturer) - used;
}

// Whether launches without findings are wanted.
static bool takes_all(const struct capturer *capturer) {
  return capturer->options->captured_kernels || !findings_count(capturer->findings);
}

static void save(struct capturer *capturer, struct capture *capture, const struct binary *binary,
                 const struct launch *launch) {
  struct error error;
  capture->is_saved = recipe_save(binary, capture->path.data, capture->job, &error) &&
                      job_write(capture->job, capture->path.data, &error);
  if (!capture->is_saved) {
    report_failure(launch, &error);
    job_destroy(capture->job);
    capture->job = NULL;
    return;
  }
  capturer->count++;
  capturer->bytes += capture->bytes;
}

static void remove_clean(struct capturer *capturer) {
  const struct text *paths = &capturer->clean_paths;
  struct error error;
  for (size_t at = 0; at < paths->size; at += strlen(paths->data + at) + 1)
    if (!captures_remove(paths->data + at, &error))
      reporter_failure(&driver_get()->reporter, error.message);
  capturer->count -= capturer->clean_count;
  capturer->bytes -= capturer->clean_bytes;
  capturer->clean_count = capturer->clean_bytes = capturer->left_out = 0;
  text_free(&capturer->clean_paths);
}

// True if any of the launch's findings is new.
static bool learn_findings(struct capturer *capturer, const struct launch *launch) {
  const size_t known = findings_count(capturer->findings);
  for (size_t i = 0; i < findings_count(launch->findings); i++)
    findings_add(capturer->findings, findings_get(launch->findings, i));
  if (!known && findings_count(capturer->findings) && !capturer->options->captured_kernels)
    remove_clean(capturer);
  return findings_count(capturer->findings) > known;
}

static void place(struct capturer *capturer, struct capture *capture, const struct kernel *kernel,
                  const struct binary *binary, struct launch *launch) {
  struct error error;
  if (!captures_add(capturer->folder, launch->number, kernel->signature->name, &capture->path,
                    &error)) {
    report_failure(launch, &error);
    capture_free(capture);
    return;
  }
  if (takes_all(capturer) && has_room(capturer, capturer->bytes, capture->bytes))
    save(capturer, capture, binary, launch);
  struct text file = {0};
  text_format(&file, "%s/" JOB_FILE_NAME, capture->path.data);
  text_append_string(&capture->replay, "lockstep run ");
  job_format_word(&capture->replay, text_string(&file));
  run_options_format_flags(capturer->options, &capture->replay);
  if (capture->job && !file.failed && !capture->replay.failed)
    launch->replay = capture->replay.data;
  text_free(&file);
}

static bool is_chosen(const struct capturer *capturer, const struct kernel *kernel) {
  const char *patterns = capturer->options->captured_kernels;
  return capturer->folder && (!patterns || kernel_name_matches(patterns, kernel->signature->name));
}

struct capture capture_begin(struct capturer *capturer, struct kernel *kernel,
                             const struct binary *binary, struct launch *launch) {
  struct capture capture = {0};
  if (!is_chosen(capturer, kernel))
    return capture;
  DEFAULT_FLOAT_STATE();
  struct error error;
  bool is_too_large = false;
  capture.job = job_from_launch(kernel, launch, limit_of(capturer), &is_too_large, &error);
  if (!capture.job && !is_too_large)
    report_failure(launch, &error);
  if (!capture.job)
    return capture;
  capture.bytes = bytes_on_disk(capture.job, binary);
  pthread_mutex_lock(&capturer->lock);
  // Clean launches would give way to this one, if it has a finding.
  if (has_room(capturer, capturer->bytes - capturer->clean_bytes, capture.bytes))
    place(capturer, &capture, kernel, binary, launch);
  else
    capture_free(&capture);
  pthread_mutex_unlock(&capturer->lock);
  return capture;
}

static bool has_changed(struct job *before, const struct job_object *object) {
  struct error ignored;
  const struct job_object *old = job_find_object(before, object->name, &ignored);
  return old && may_change(object) &&
         (old->size != object->size || memcmp(old->data, object->data, object->size) != 0);
}

static bool save_result(const char *capture, const struct job_object *object, struct error *error) {
  struct text path = {0};
  text_format(&path, "%s/results", capture);
  bool ok = path.failed ? error_out_of_memory(error) : file_make_folders(path.data, 0777, error);
  text_append_string(&path, "/");
  job_format_file_name(&path, object->name);
  text_append_string(&path, ".npy");
  ok = ok && (path.failed ? error_out_of_memory(error) : npy_write(object, path.data, error));
  text_free(&path);
  return ok;
}

static void save_results(const struct capture *capture, struct kernel *kernel,
                         const struct launch *launch) {
  struct error error;
  struct job *after = job_from_launch(kernel, launch, SIZE_MAX, NULL, &error);
  bool ok = after != NULL;
  for (size_t i = 0; ok && i < after->objects.count; i++)
    if (has_changed(capture->job, &after->objects.items[i]))
      ok = save_result(capture->path.data, &after->objects.items[i], &error);
  if (!ok)
    report_failure(launch, &error);
  job_destroy(after);
}

// With the lock held. Repeats get only half of the room, so that a late new finding still has some.
static bool decide(struct capturer *capturer, struct capture *capture, const struct binary *binary,
                   const struct launch *launch, enum launch_outcome outcome) {
  const bool is_new = learn_findings(capturer, launch);
  const bool is_clean = !findings_count(launch->findings) && outcome != LAUNCH_FAILED;
  const bool is_wanted = !is_clean || takes_all(capturer);
  const bool may_be_saved =
      is_new || has_room(capturer, capturer->bytes + limit_of(capturer) / 2, capture->bytes);
  if (capture->job && !capture->is_saved && !is_clean && may_be_saved)
    save(capturer, capture, binary, launch);
  capturer->left_out += is_wanted && !capture->is_saved;
  if (capture->is_saved && !is_wanted) { // another launch has had a finding meanwhile
    capturer->count--;
    capturer->bytes -= capture->bytes;
  }
  return capture->is_saved && is_wanted;
}

void capture_end(struct capturer *capturer, struct capture *capture, struct kernel *kernel,
                 const struct binary *binary, const struct launch *launch,
                 enum launch_outcome outcome) {
  if (!is_chosen(capturer, kernel))
    return;
  DEFAULT_FLOAT_STATE();
  struct error error;
  pthread_mutex_lock(&capturer->lock);
  const bool is_kept = decide(capturer, capture, binary, launch, outcome);
  if (is_kept && outcome == LAUNCH_FINISHED)
    save_results(capture, kernel, launch);
  if (is_kept) { // the true size replaces the estimate
    capturer->bytes -= capture->bytes;
    capture->bytes = captures_size(capture->path.data);
    capturer->bytes += capture->bytes;
  }
  if (!is_kept && capture->path.size && !captures_remove(capture->path.data, &error))
    report_failure(launch, &error);
  const bool may_give_way = is_kept && outcome == LAUNCH_FINISHED &&
                            !findings_count(launch->findings) &&
                            !capturer->options->captured_kernels;
  if (may_give_way) {
    text_append(&capturer->clean_paths, capture->path.data, capture->path.size + 1);
    capturer->clean_count++;
    capturer->clean_bytes += capture->bytes;
  }
  pthread_mutex_unlock(&capturer->lock);
}

void capture_free(struct capture *capture) {
  job_destroy(capture->job);
  text_free(&capture->path);
  text_free(&capture->replay);
  *capture = (struct capture){0};
}
