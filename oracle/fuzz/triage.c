#include "oracle/fuzz/triage.h"

#include "oracle/cause.h"
#include "oracle/fuzz/reduce.h"
#include "oracle/fuzz/report.h"
#include "oracle/fuzz/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define REFUSALS_FOLDER "refused"

// A program that failed, and how.
struct failure {
  struct arena *arena;
  struct fuzz_request request; // with only the form of a driver's program that failed
  struct fuzz_report *report;
  struct program *program;
  struct diff_result result;
  time_t deadline;
};

struct lone_trial {
  struct arena *arena;
  const struct failure *failure;
  struct program *program;
  struct diff_result result;
  bool same;
};

static void run_lone_trial(void *context) {
  struct lone_trial *trial = context;
  const struct failure *failure = trial->failure;
  trial_run(trial->arena, &failure->request, &trial->program, 1, &trial->result);
  trial->same = cause_is_same(trial->arena, &trial->result, &failure->result,
                              trial_file(trial->arena, trial->program));
}

// Whether the program fails as the failure did. Each trial's text is freed, since there are many.
static bool fails_alike(const struct failure *failure, struct program *program,
                        struct diff_result *result) {
  struct lone_trial trial = {arena_create(), failure, program};
  struct error error;
  const bool has_run = trial.arena ? arena_guard(trial.arena, run_lone_trial, &trial, &error)
                                   : error_out_of_memory(&error);
  arena_destroy(trial.arena);
  if (!has_run)
    arena_fail(failure->arena, "%s", error.message);
  if (trial.same && result)
    *result = trial.result;
  return trial.same;
}

static enum trial_outcome test_reduction(void *context) {
  struct failure *failure = context;
  const struct fuzz_request *request = &failure->request;
  if (request->progress)
    request->progress(request->context, failure->report, (int64_t)failure->program->number);
  if (time(NULL) >= failure->deadline)
    return TRIAL_STOP;
  return fails_alike(failure, failure->program, &failure->result) ? TRIAL_KEPT : TRIAL_LOST;
}

// A wrong result has a known cause if it goes away with the operations of that cause's reproducer.
static bool explains(const struct fuzz_cause *cause, const struct failure *failure) {
  struct program *program =
      trial_program(failure->arena, &failure->request, failure->program->number);
  return program_remove_labelled(program, cause->key) && !fails_alike(failure, program, NULL);
}

static struct fuzz_cause *find_cause(const struct failure *failure, const char *key) {
  const struct fuzz_report *report = failure->report;
  for (struct fuzz_cause *cause = report->causes;
       cause && cause < report->causes + report->cause_count; cause++)
    if (cause->verdict == failure->result.verdict && cause->blame == failure->result.blame &&
        (key ? strncmp(cause->key, key, sizeof cause->key - 1) == 0 : explains(cause, failure)))
      return cause;
  return NULL;
}

// Returns what the reproducer has to say about that, or NULL.
static const char *reduce(struct failure *failure) {
  const double seconds = failure->request.reduce_seconds;
  if (!fails_alike(failure, failure->program, &failure->result))
    return "not reduced: it failed in one module with other kernels, and does not fail so alone";
  failure->deadline = time(NULL) + (time_t)seconds;
  if (program_reduce(failure->program, test_reduction, failure))
    return NULL;
  return arena_format(failure->arena, "reduction stopped early: it took the %.0f seconds allowed",
                      seconds);
}

static struct fuzz_cause *add_cause(const struct failure *failure, const char *key,
                                    const char *remark) {
  const struct fuzz_request *request = &failure->request;
  const struct diff_result *result = &failure->result;
  const bool is_refusal = result->verdict == DIFF_REFUSED,
             is_wrong = result->verdict == DIFF_DIFFER;
  struct arena *arena = failure->arena;
  const struct reproducer reproducer = {
      .result = result,
      .folder = arena_format(arena, "%s%s", request->folder, is_refusal ? "/" REFUSALS_FOLDER : ""),
      .stem = arena_format(arena, "%s-%" PRIu64 "-%" PRIu64, diff_verdict_name(result->verdict),
                           request->seed, failure->program->number),
      .remark = remark,
  };
  trial_write_reproducer(failure->program, request, reproducer);
  const struct known_cause known = {result->verdict, program_labels(failure->program),
                                    is_wrong ? "" : key};
  struct fuzz_cause *cause = fuzz_report_add_cause(failure->report);
  if (!cause)
    arena_fail(arena, "out of memory");
  cause->verdict = result->verdict;
  cause->blame = result->blame;
  cause->first_program = failure->program->number;
  snprintf(cause->key, sizeof cause->key, "%s", key);
  snprintf(cause->message, sizeof cause->message, "%s", result->message);
  snprintf(cause->file, sizeof cause->file, "%s%s%s", is_refusal ? REFUSALS_FOLDER "/" : "",
           reproducer.stem, trial_suffix(failure->program));
  struct text line = {0};
  if (*known.operations || *known.words) // a verdict alone would hide every other cause of it
    known_format(&line, known);
  snprintf(cause->known_line, sizeof cause->known_line, "%s", text_string(&line));
  text_free(&line);
  return cause;
}

bool triage(struct arena *arena, const struct fuzz_request *request, struct fuzz_report *report,
            uint64_t number, const struct diff_result *result) {
  struct failure failure = {arena, *request, report, trial_program(arena, request, number),
                            *result};
  const char *file = trial_file(arena, failure.program), *key = cause_key(arena, result, file);
  if (known_has(&request->known, result->verdict,
                *key ? key : cause_words(arena, result->message, file)))
    return false;
  cause_narrow_subject(&failure.request.subject, result);
  struct fuzz_cause *cause = find_cause(&failure, *key ? key : NULL);
  if (!cause) {
    const char *remark = reduce(&failure);
    key = *key ? key : program_labels(failure.program);
    cause = find_cause(&failure, key);
    cause = cause ? cause : add_cause(&failure, key, remark);
  }
  cause->count++;
  return true;
}
