#include "oracle/fuzz/trial.h"

#include "base/random.h"
#include "oracle/fuzz/reduce.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIND_IS_OPENCL = 1, KIND_IS_OPTIMIZED = 2, KIND_HAS_PIPES = 4 }; // the bits of a kind
enum { FIRST_OPAQUE_LLVM = 17 };

// Edges of the common widths, among numbers with no pattern. Each work-item starts one further on.
static const char *const arguments[] = {
    ("u64:64=0,1,0x9e3779b97f4a7c15,0xffffffffffffffff,5,0x80,0xbf58476d1ce4e5b9,0x7fffffff,2,"
     "0x8000,"
     "0xfffffffffffffff9,0x80000000,31,0x94d049bb133111eb,0x7fffffffffffffff,0xff,0x800000,1000,"
     "0x8000000000000000,0xffffffffffff7fff,0x12345678,64,0xd1b54a32d192ed03"),
    // A short pattern, since a reproducer's host program spells it out. No byte is 0 or 0xff.
    "u64:6144=0xbfef8130ddc2d772,0x5f552ce482f2aa47,0x70335fc3daf3d8a7",
    "u32:32=iota",
    "pipe:u32:64=iota",
    "pipe:u32:64",
};

static const char blank_output[] = "u64:6144";

enum { OUTPUT_ARGUMENT = 1, PIPE_ARGUMENTS = 2 };
_Static_assert(PROGRAM_ITEMS *PROGRAM_ROW_WORDS == 6144, "`out` has a row for each work-item");

static uint64_t seed_of(const struct fuzz_request *request, uint64_t number) {
  return random_mix(random_mix(request->seed + 1) + number);
}

unsigned trial_kind(const struct fuzz_request *request, uint64_t number) {
  return random_mix(seed_of(request, number)) % PROGRAM_KINDS;
}

enum diff_compiled_forms trial_compiled_form(const struct fuzz_request *request, uint64_t number) {
  return request->compile && number % 2 ? DIFF_ONLY_LONE : DIFF_ONLY_BATCHES;
}

struct program *trial_program(struct arena *arena, const struct fuzz_request *request,
                              uint64_t number) {
  const unsigned kind = trial_kind(request, number);
  const enum fuzz_language language = request->language       ? request->language
                                      : kind & KIND_IS_OPENCL ? FUZZ_OPENCL
                                                              : FUZZ_LLVM;
  const struct dialect dialect = {
      .language = language,
      .optimized = language == FUZZ_OPENCL && (kind & KIND_IS_OPTIMIZED),
      .has_pipes =
          language == FUZZ_OPENCL && (kind & KIND_HAS_PIPES) && !(request->without & FEATURE_PIPES),
      .optimized_after = (kind & KIND_IS_OPTIMIZED) && !(kind & KIND_HAS_PIPES) &&
                         !(request->without & FEATURE_OPTIMIZER),
      .typed_pointers = frontend_llvm_version(&request->frontend) < FIRST_OPAQUE_LLVM,
  };
  struct program *program =
      program_generate(arena, dialect, ~request->without, seed_of(request, number));
  program->number = number;
  VECTOR_FOR_EACH (cause, &request->known.list)
    program_remove_labelled(program, cause->operations);
  return program;
}

const char *trial_suffix(const struct program *program) {
  return program->dialect.language == FUZZ_LLVM ? ".ll" : ".cl";
}

const char *trial_file(struct arena *arena, const struct program *program) {
  return arena_format(arena, "generated%s", trial_suffix(program));
}

// The caller destroys it.
static struct job *make_job(const struct program *program, struct error *error) {
  const size_t count = COUNT_OF(arguments) - (program->dialect.has_pipes ? 0 : PIPE_ARGUMENTS);
  const struct range range = {1, {PROGRAM_ITEMS, 1, 1}, {PROGRAM_GROUP_SIZE, 1, 1}};
  struct job *job = job_create(NULL, error);
  bool complete = job && job_add_launch(job, NULL, range, error);
  for (size_t i = 0; complete && i < count; i++) {
    const bool is_blank = i == OUTPUT_ARGUMENT && !program->has_random_output;
    complete = job_parse_argument(job, is_blank ? blank_output : arguments[i], error);
  }
  if (complete)
    return job;
  job_destroy(job);
  return NULL;
}

static bool sort_results(const struct diff_report *report, struct program *const *programs,
                         size_t count, struct diff_result *results) {
  if (!report->results[0].kernel[0] || report->count != count) {
    results[0] = report->results[0];
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    const uint64_t number = strtoull(report->results[i].kernel + 1, NULL, 10);
    size_t position = 0;
    while (position + 1 < count && programs[position]->number != number)
      position++;
    results[position] = report->results[i];
  }
  return true;
}

// diff excuses any mismatch in a program that freezes poison, not knowing whether the result
// depends on it. No generated program's does.
static void reject_excuse(const struct fuzz_request *request, struct diff_result *result) {
  if (!result->depends_on_open_value)
    return;
  result->verdict = DIFF_DIFFER;
  if (request->subject.driver || request->subject.optimizer)
    result->blame = !*result->leg             ? BLAME_NONE
                    : request->subject.driver ? BLAME_DRIVER
                                              : BLAME_OPTIMIZER;
  snprintf(
      result->message, sizeof result->message,
      "a result differs; diff calls that undefined, but nothing here depends on an open value");
}

// The caller gives it a job.
static struct diff_request comparison_of(struct arena *arena, const struct fuzz_request *request,
                                         struct program *const *programs, size_t count) {
  const struct dialect dialect = programs[0]->dialect;
  const char *text = program_write_module(arena, programs, count);
  const struct source source = {dialect.language == FUZZ_LLVM ? FORMAT_LLVM_TEXT : FORMAT_OPENCL_C,
                                trial_file(arena, programs[0]), text, strlen(text)};
  struct diff_request comparison = {
      .source = arena_copy(arena, &source, sizeof source),
      .frontend = request->frontend,
      .subject = request->subject,
      .settings = {.compile = request->compile},
      .compiled_forms = trial_compiled_form(request, programs[0]->number),
      .job_for_each = true,
      .timeout_seconds = request->timeout_seconds,
      .stops_at_failure = true,
  };
  comparison.frontend.optimize = dialect.optimized;
  comparison.frontend.optimizes_reverse = dialect.optimized_after;
  comparison.frontend.without_cache = true;
  return comparison;
}

bool trial_run(struct arena *arena, const struct fuzz_request *request,
               struct program *const *programs, size_t count, struct diff_result *results) {
  struct diff_request comparison = comparison_of(arena, request, programs, count);
  struct error error;
  struct job *job = make_job(programs[0], &error);
  comparison.job = job;
  comparison.frontend.build_options = "-w";
  struct diff_report report = {0};
  const bool compared = job && diff_run(&comparison, &report, &error);
  const bool each = compared && sort_results(&report, programs, count, results);
  for (size_t i = 0; each && i < count; i++)
    reject_excuse(request, &results[i]);
  diff_report_free(&report);
  job_destroy(job);
  if (!compared)
    arena_fail(arena, "program %" PRIu64 "%s: %s", programs[0]->number,
               count > 1 ? " and others" : "", error.message);
  return each;
}

void trial_write_reproducer(struct program *program, const struct fuzz_request *request,
                            struct reproducer reproducer) {
  struct diff_request comparison = comparison_of(program->arena, request, &program, 1);
  struct error error;
  struct job *job = make_job(program, &error);
  comparison.job = job;
  reproducer.request = &comparison;
  const bool is_written = job && reproducer_write(&reproducer, &error);
  job_destroy(job);
  if (!is_written)
    arena_fail(program->arena, "%s", error.message);
}

void trial_show(struct text *text, struct program *program, const struct fuzz_request *request) {
  struct arena *arena = program->arena;
  const struct diff_request comparison = comparison_of(arena, request, &program, 1);
  const struct source *source = comparison.source;
  const char *file =
      arena_format(arena, "program-%" PRIu64 "%s", program->number, trial_suffix(program));
  reproducer_format_comment(
      text, source->format,
      arena_format(arena, "Program %" PRIu64 " of seed %" PRIu64, program->number, request->seed));
  struct error error;
  struct job *job = make_job(program, &error);
  if (!job)
    arena_fail(arena, "%s", error.message);
  struct text command = {0};
  reproducer_format_diff(&command, &comparison, file);
  text_append_string(&command, " ");
  job_format_command(&command, job);
  job_destroy(job);
  reproducer_format_comment(text, source->format, text_string(&command));
  text_free(&command);
  text_append(text, source->bytes, source->size);
}
