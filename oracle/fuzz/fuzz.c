// A campaign takes its shard's programs a round at a time, and makes one module of each kind from
// a round: starting clang, the translator and the JIT costs more than a kernel does.
#include "oracle/fuzz/fuzz.h"

#include "base/file.h"
#include "base/map.h"
#include "oracle/fuzz/reduce.h"
#include "oracle/fuzz/report.h"
#include "oracle/fuzz/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { ROUND_SIZE = 32 * PROGRAM_KINDS, PARTS_OF_A_FAILED_MODULE = 6 };

const char *const fuzz_feature_names[] = {
    "branches", "loops",      "gotos",    "calls",   "vectors", "odd-types",   "floats",
    "structs",  "intrinsics", "barriers", "atomics", "pipes",   "half-stores", NULL,
};

struct campaign {
  const struct fuzz_request *request;
  struct fuzz_report *report;
  uint64_t module;
  struct arena *arena; // the module's
};

// A program that failed, and how.
struct failure {
  struct campaign *campaign;
  struct program *program;
  struct diff_result result;
  const char *key;
  time_t deadline;
};

static void show_progress(const struct campaign *campaign, int64_t reducing) {
  if (campaign->request->progress)
    campaign->request->progress(campaign->request->context, campaign->report, reducing);
}

// Runs the work under the guard of a new arena, which is in `*arena` for as long as that takes.
static bool in_new_arena(struct arena **arena, void (*work)(void *), void *context,
                         struct error *error) {
  *arena = arena_create();
  const bool done = *arena ? arena_guard(*arena, work, context, error) : error_out_of_memory(error);
  arena_destroy(*arena);
  return done;
}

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
  trial_run(trial->arena, failure->campaign->request, &trial->program, 1, &trial->result);
  trial->same = trial->result.verdict == failure->result.verdict &&
                trial->result.blame == failure->result.blame &&
                strcmp(trial_key(trial->arena, &trial->result), failure->key) == 0;
}

// Whether the program fails as the failure did. Each trial's text is freed, since there are many.
static bool fails_alike(const struct failure *failure, struct program *program,
                        struct diff_result *result) {
  struct lone_trial trial = {.failure = failure, .program = program};
  struct error error;
  if (!in_new_arena(&trial.arena, run_lone_trial, &trial, &error))
    arena_fail(failure->campaign->arena, "%s", error.message);
  if (trial.same && result)
    *result = trial.result;
  return trial.same;
}

static enum trial_outcome test_reduction(void *context) {
  struct failure *failure = context;
  show_progress(failure->campaign, (int64_t)failure->program->number);
  if (time(NULL) >= failure->deadline)
    return TRIAL_STOP;
  return fails_alike(failure, failure->program, &failure->result) ? TRIAL_KEPT : TRIAL_LOST;
}

// A wrong result has a known cause if it goes away with the operations of that cause's reproducer.
static bool explains(const struct fuzz_cause *cause, const struct failure *failure) {
  const struct campaign *campaign = failure->campaign;
  struct program *program =
      trial_program(campaign->arena, campaign->request, failure->program->number);
  return program_remove_labelled(program, cause->key) && !fails_alike(failure, program, NULL);
}

static struct fuzz_cause *find_cause(const struct failure *failure, const char *key) {
  const struct fuzz_report *report = failure->campaign->report;
  for (struct fuzz_cause *cause = report->causes;
       cause && cause < report->causes + report->cause_count; cause++)
    if (cause->verdict == failure->result.verdict && cause->blame == failure->result.blame &&
        (key ? strncmp(cause->key, key, sizeof cause->key - 1) == 0 : explains(cause, failure)))
      return cause;
  return NULL;
}

static struct fuzz_cause *add_cause(const struct failure *failure, const char *key) {
  const struct fuzz_request *request = failure->campaign->request;
  const struct diff_result *result = &failure->result;
  struct arena *arena = failure->campaign->arena;
  struct fuzz_cause *cause = fuzz_report_add_cause(failure->campaign->report);
  if (!cause)
    arena_fail(arena, "out of memory");
  cause->verdict = result->verdict;
  cause->blame = result->blame;
  cause->first_program = failure->program->number;
  snprintf(cause->key, sizeof cause->key, "%s", key);
  snprintf(cause->message, sizeof cause->message, "%s", result->message);
  snprintf(cause->file, sizeof cause->file, "%s-%" PRIu64 "-%" PRIu64 "%s",
           diff_verdict_name(cause->verdict), request->seed, cause->first_program,
           trial_suffix(failure->program));
  const char *text = trial_stand_alone(
      failure->program, request, cause->file,
      arena_format(arena, "%s: %.300s", diff_verdict_name(cause->verdict), cause->message));
  struct error error;
  if (!file_write(arena_format(arena, "%s/%s", request->folder, cause->file), text, strlen(text),
                  &error))
    arena_fail(arena, "%s", error.message);
  return cause;
}

static void triage(struct campaign *campaign, struct program *program,
                   const struct diff_result *result) {
  struct failure failure = {campaign, program, *result, trial_key(campaign->arena, result)};
  struct fuzz_cause *cause = find_cause(&failure, *failure.key ? failure.key : NULL);
  if (!cause) {
    failure.deadline = time(NULL) + (time_t)campaign->request->reduce_seconds;
    program_reduce(program, test_reduction, &failure);
    const char *key = *failure.key ? failure.key : program_labels(program);
    cause = find_cause(&failure, key);
    cause = cause ? cause : add_cause(&failure, key);
  }
  cause->count++;
}

static void record(struct campaign *campaign, struct program *program,
                   const struct diff_result *result) {
  if (diff_verdict_is_fault(result->verdict) ||
      (campaign->request->strict && result->verdict != DIFF_AGREE))
    triage(campaign, program, result);
  campaign->report->verdicts[result->verdict]++;
  campaign->report->programs++;
  show_progress(campaign, -1);
}

// A module that cannot be translated is divided until the programs to blame stand alone.
static void check_programs(struct campaign *campaign, struct program *const *programs,
                           size_t count) {
  struct diff_result *results = ARENA_ARRAY(campaign->arena, struct diff_result, count);
  if (trial_run(campaign->arena, campaign->request, programs, count, results) || count == 1) {
    for (size_t i = 0; i < count; i++)
      record(campaign, programs[i], &results[i]);
    return;
  }
  const size_t part = (count + PARTS_OF_A_FAILED_MODULE - 1) / PARTS_OF_A_FAILED_MODULE;
  for (size_t first = 0; first < count; first += part)
    check_programs(campaign, programs + first, count - first < part ? count - first : part);
}

static void check_module(void *context) {
  struct campaign *campaign = context;
  const struct fuzz_request *request = campaign->request;
  const uint64_t start = campaign->module / PROGRAM_KINDS * ROUND_SIZE;
  struct program *programs[ROUND_SIZE];
  size_t count = 0;
  for (uint64_t i = start; i < start + ROUND_SIZE && i < campaign->report->total; i++) {
    const uint64_t number = request->first + request->shard + i * request->shard_count;
    if (trial_kind(request, number) == campaign->module % PROGRAM_KINDS)
      programs[count++] = trial_program(campaign->arena, request, number);
  }
  if (count)
    check_programs(campaign, programs, count);
}

static double cpu_seconds(void) {
  static const int parties[] = {RUSAGE_SELF, RUSAGE_CHILDREN};
  double seconds = 0;
  for (size_t i = 0; i < COUNT_OF(parties); i++) {
    struct rusage usage;
    getrusage(parties[i], &usage);
    seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  }
  return seconds;
}

// Each request has a file of its own, so shards can share a folder.
static void name_state(const struct fuzz_request *request, struct text *path) {
  const uint64_t settings[] = {
      request->seed,    request->first,       request->count,
      request->shard,   request->shard_count, request->language,
      request->without, request->strict,      request->frontend.llvm_version};
  uint64_t hash = hash_bytes(hash_bytes(0, LOCKSTEP_VERSION, sizeof LOCKSTEP_VERSION), settings,
                             sizeof settings);
  for (const char *const *word = request->frontend.translator; word && *word; word++)
    hash = hash_bytes(hash, *word, strlen(*word) + 1);
  text_format(path, "%s/unfinished-%016" PRIx64 ".json", request->folder, hash);
}

static bool run_modules(struct campaign *campaign, const char *state, struct error *error) {
  struct fuzz_report *report = campaign->report;
  if (!fuzz_report_restore(report, &campaign->module, state, error))
    return false;
  const uint64_t modules = (report->total + ROUND_SIZE - 1) / ROUND_SIZE * PROGRAM_KINDS;
  const double started = cpu_seconds() - report->cpu_seconds;
  show_progress(campaign, -1);
  while (fuzz_report_save(report, campaign->module, state, error)) {
    if (campaign->module >= modules)
      return true;
    if (!in_new_arena(&campaign->arena, check_module, campaign, error))
      return false;
    report->cpu_seconds = cpu_seconds() - started;
    campaign->module++;
  }
  return false;
}

bool fuzz_run(const struct fuzz_request *request, struct fuzz_report *report, struct error *error) {
  *report = (struct fuzz_report){.total = request->count / request->shard_count +
                                          (request->shard < request->count % request->shard_count)};
  if (!file_make_folders(request->folder, 0777, error))
    return false;
  struct text state = {0};
  name_state(request, &state);
  const bool finished = state.failed
                            ? error_out_of_memory(error)
                            : run_modules(&(struct campaign){request, report}, state.data, error);
  text_free(&state);
  return finished;
}

void fuzz_forget(const struct fuzz_request *request) {
  struct text state = {0};
  name_state(request, &state);
  unlink(text_string(&state));
  text_free(&state);
}

struct showing {
  struct arena *arena;
  const struct fuzz_request *request;
  struct text *source;
};

static void show(void *context) {
  const struct showing *showing = context;
  const struct fuzz_request *request = showing->request;
  struct program *program = trial_program(showing->arena, request, request->first);
  const char *name =
      arena_format(showing->arena, "program-%" PRIu64 "%s", request->first, trial_suffix(program));
  const char *remark = arena_format(showing->arena, "Program %" PRIu64 " of seed %" PRIu64,
                                    request->first, request->seed);
  text_append_string(showing->source, trial_stand_alone(program, request, name, remark));
}

bool fuzz_show(const struct fuzz_request *request, struct text *source, struct error *error) {
  struct showing showing = {.request = request, .source = source};
  return in_new_arena(&showing.arena, show, &showing, error);
}
