// A campaign takes its shard's programs a round at a time, and makes one module of each kind from
// a round: starting clang, the translator and the JIT costs more than a kernel does. Each
// module is checked in a process of its own, several at a time.
#include "oracle/fuzz/fuzz.h"

#include "base/file.h"
#include "base/map.h"
#include "oracle/driver/connection.h"
#include "oracle/fuzz/report.h"
#include "oracle/fuzz/triage.h"
#include "oracle/fuzz/trial.h"
#include "oracle/parallel.h"
#include "oracle/replay.h"

#include <inttypes.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ROUND_SIZE = 32 * PROGRAM_KINDS, PARTS_OF_A_FAILED_MODULE = 6 };

const char *const fuzz_feature_names[] = {
    "branches",  "loops",      "gotos",       "calls",      "vectors",
    "odd-types", "floats",     "structs",     "intrinsics", "barriers",
    "atomics",   "pipes",      "half-stores", "variables",  "function-pointers",
    "poison",    "loop-hints", "optimizer",   "half",       "double",
    NULL,
};

struct outcome {
  uint64_t number;
  struct diff_result result;
};

struct fuzz_campaign {
  const struct fuzz_request *request;
  struct fuzz_report *report;
  const char *state; // the file that a later run resumes from
  struct error *error;
  bool has_failed;
  double started;                // in seconds of processor time
  uint64_t first_module, module; // of this run, and the next to record or the one in hand
  struct arena *arena;           // the module's
  struct text *output;           // in a child process
  const struct text *collected;  // from one
};

static void show_progress(const struct fuzz_campaign *campaign) {
  if (campaign->request->progress)
    campaign->request->progress(campaign->request->context, campaign->report, -1);
}

// Runs the work under the guard of a new arena, which is in `*arena` for as long as that takes.
static bool in_new_arena(struct arena **arena, void (*work)(void *), void *context,
                         struct error *error) {
  *arena = arena_create();
  const bool done = *arena ? arena_guard(*arena, work, context, error) : error_out_of_memory(error);
  arena_destroy(*arena);
  return done;
}

static void add_outcome(struct text *output, const struct program *program,
                        const struct diff_result *result) {
  struct outcome outcome = {program->number, *result};
  text_append(output, &outcome, sizeof outcome);
}

// A module that cannot be translated is divided until the programs to blame stand alone.
static void check_programs(struct fuzz_campaign *campaign, struct program *const *programs,
                           size_t count) {
  struct diff_result *results = ARENA_ARRAY(campaign->arena, struct diff_result, count);
  if (trial_run(campaign->arena, campaign->request, programs, count, results) || count == 1) {
    for (size_t i = 0; i < count; i++)
      add_outcome(campaign->output, programs[i], &results[i]);
    return;
  }
  const size_t part = (count + PARTS_OF_A_FAILED_MODULE - 1) / PARTS_OF_A_FAILED_MODULE;
  for (size_t first = 0; first < count; first += part)
    check_programs(campaign, programs + first, count - first < part ? count - first : part);
}

static void check_form(struct fuzz_campaign *campaign, enum diff_compiled_forms form) {
  const struct fuzz_request *request = campaign->request;
  const uint64_t start = campaign->module / PROGRAM_KINDS * ROUND_SIZE;
  struct program *programs[ROUND_SIZE];
  size_t count = 0;
  for (uint64_t i = start; i < start + ROUND_SIZE && i < campaign->report->total; i++) {
    const uint64_t number = request->first + request->shard + i * request->shard_count;
    if (trial_kind(request, number) == campaign->module % PROGRAM_KINDS &&
        trial_compiled_form(request, number) == form)
      programs[count++] = trial_program(campaign->arena, request, number);
  }
  if (count)
    check_programs(campaign, programs, count);
}

static void check_module(void *context) {
  check_form(context, DIFF_ONLY_BATCHES);
  check_form(context, DIFF_ONLY_LONE);
}

// In a child process. Its output is a struct error, which is empty if all went well, and then a
// struct outcome for each program.
static void work(void *context, size_t index, struct text *output) {
  struct fuzz_campaign campaign = *(struct fuzz_campaign *)context;
  struct error error = {0};
  campaign.module = campaign.first_module + index;
  campaign.output = output;
  text_append(output, &error, sizeof error);
  if (!in_new_arena(&campaign.arena, check_module, &campaign, &error)) {
    text_clear(output);
    text_append(output, &error, sizeof error);
  }
}

static void record(struct fuzz_campaign *campaign, const struct outcome *outcome) {
  const struct fuzz_request *request = campaign->request;
  const struct diff_result *result = &outcome->result;
  struct fuzz_report *report = campaign->report;
  const bool is_reported = fuzz_outcome_of(report, result->verdict) != FUZZ_NO_VERDICT ||
                           (request->strict && result->verdict != DIFF_AGREE);
  if (is_reported && !triage(campaign->arena, request, report, outcome->number, result))
    report->known++;
  else
    report->verdicts[result->verdict]++;
  report->programs++;
  show_progress(campaign);
}

static void record_module(void *context) {
  struct fuzz_campaign *campaign = context;
  const struct text *output = campaign->collected;
  if (!output)
    arena_fail(campaign->arena, "the process that checked the programs crashed");
  if (*output->data)
    arena_fail(campaign->arena, "%s", output->data);
  for (size_t next = sizeof(struct error); next < output->size; next += sizeof(struct outcome))
    record(campaign, arena_copy(campaign->arena, output->data + next, sizeof(struct outcome)));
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
      request->without, request->strict,      request->frontend.llvm_version,
      request->compile};
  uint64_t hash = hash_bytes(hash_bytes(0, LOCKSTEP_VERSION, sizeof LOCKSTEP_VERSION), settings,
                             sizeof settings);
  struct text options = {0};
  replay_format_translator(&options, &request->frontend);
  replay_format_subject(&options, &request->subject);
  VECTOR_FOR_EACH (cause, &request->known.list)
    known_format(&options, *cause);
  hash = hash_bytes(hash, text_string(&options), options.size);
  text_free(&options);
  text_format(path, "%s/unfinished-%016" PRIx64 ".json", request->folder, hash);
}

// Failures are reduced here, in the order of the modules, so that the causes found do not depend on
// how many modules are checked at a time.
static bool collect(void *context, size_t index, const struct text *output) {
  struct fuzz_campaign *campaign = context;
  campaign->collected = output;
  campaign->has_failed = !in_new_arena(&campaign->arena, record_module, campaign, campaign->error);
  campaign->report->cpu_seconds = cpu_seconds() - campaign->started;
  campaign->module = campaign->first_module + index + 1;
  campaign->has_failed =
      campaign->has_failed ||
      !fuzz_report_save(campaign->report, campaign->module, campaign->state, campaign->error);
  return !campaign->has_failed;
}

static bool run_modules(struct fuzz_campaign *campaign) {
  struct fuzz_report *report = campaign->report;
  if (!fuzz_report_restore(report, &campaign->first_module, campaign->state, campaign->error) ||
      !fuzz_report_save(report, campaign->first_module, campaign->state, campaign->error))
    return false;
  const uint64_t modules = (report->total + ROUND_SIZE - 1) / ROUND_SIZE * PROGRAM_KINDS;
  const struct parallel_loop loop = {
      .count = modules > campaign->first_module ? modules - campaign->first_module : 0,
      .jobs = campaign->request->jobs,
      .work = work,
      .collect = collect,
      .context = campaign,
  };
  campaign->started = cpu_seconds() - report->cpu_seconds;
  show_progress(campaign);
  return parallel_run(&loop, campaign->error) && !campaign->has_failed;
}

bool fuzz_fit_subject(struct fuzz_request *request, struct error *error) {
  const struct subject *subject = &request->subject;
  if (subject->optimizer || subject->driver)
    request->without |= FEATURE_OPTIMIZER; // there is no round trip for it to work on
  if (!subject->driver)
    return true;
  struct driver_description device;
  if (!driver_describe(subject->driver, &device, error))
    return false;
  request->without |= FEATURE_PIPES | FEATURE_FUNCTION_POINTERS |
                      (device.has_half ? 0 : FEATURE_HALF) |
                      (device.has_double ? 0 : FEATURE_DOUBLE);
  if (device.spirv_versions && !subject->skips_form[DRIVER_FROM_SPIRV])
    return true;
  if (request->language == FUZZ_LLVM || subject->skips_form[DRIVER_FROM_SOURCE])
    return error_set(error, "%s is given only OpenCL C, since %s", subject->driver,
                     device.spirv_versions ? "--driver-from says so"
                                           : "its device takes no SPIR-V");
  request->language = FUZZ_OPENCL;
  return true;
}

bool fuzz_run(const struct fuzz_request *request, struct fuzz_report *report, struct error *error) {
  *report = (struct fuzz_report){.total = request->count / request->shard_count +
                                          (request->shard < request->count % request->shard_count)};
  report->tests_compiled_code = request->compile;
  if (!file_make_folders(request->folder, 0777, error))
    return false;
  struct text state = {0};
  name_state(request, &state);
  const bool finished =
      state.failed ? error_out_of_memory(error)
                   : run_modules(&(struct fuzz_campaign){request, report, state.data, error});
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
  trial_show(showing->source, trial_program(showing->arena, request, request->first), request);
}

bool fuzz_show(const struct fuzz_request *request, struct text *source, struct error *error) {
  struct showing showing = {.request = request, .source = source};
  return in_new_arena(&showing.arena, show, &showing, error);
}
