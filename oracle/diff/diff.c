// Makes the legs, and watches over the child process that runs them.
#include "oracle/diff.h"

#include "oracle/diff/child.h"
#include "oracle/diff/device_macros.h"
#include "oracle/diff/harnessed.h"
#include "oracle/diff/result.h"
#include "oracle/diff/specializations.h"
#include "oracle/diff/translate.h"
#include "oracle/isolate.h"
#include "runner/kernel_names.h"
#include "runtime/demangle.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT = 60, GIVEN_LAUNCH_TIMEOUT = 3600 }; // seconds

static size_t shared_state_size(size_t kernel_count) {
  return sizeof(struct shared_state) + kernel_count * sizeof(struct diff_result);
}

static bool bind_job(struct diff_session *session, struct error *error) {
  const struct diff_request *request = session->request;
  const struct leg *first = session->legs.items;
  if (!request->job || !request->job->launches.count)
    return true;
  session->job = job_copy(request->job, error);
  if (!session->job || request->job_for_each)
    return session->job != NULL;
  return job_bind(session->job, first->signatures, first->signature_count, error);
}

// Initializers and finalizers run with every kernel, so they are not tried by themselves.
static bool is_chosen(const struct diff_session *session, const struct signature *signature) {
  const char *name = signature->name;
  if (session->chosen)
    return bytes_map_get(session->chosen, name, strlen(name));
  if (session_runs_whole_job(session))
    return strcmp(name, session->job->launches.items[0].kernel) == 0;
  return session->request->kernel ? demangle_is_name_of(session->request->kernel, name)
                                  : signature->role == ROLE_KERNEL;
}

// With no translation of LLVM IR there is nothing to run, but it is still checked for being valid.
static bool make_shared_state(struct diff_session *session, struct error *error) {
  const struct leg *first = session->legs.items;
  const bool can_run = session->legs.count > 1;
  if (can_run && !bind_job(session, error))
    return false;
  session->shared = isolate_share(shared_state_size(first->signature_count));
  session->names = ARENA_TRY_ARRAY(session->legs.arena, const char *, first->signature_count + 1);
  if (!session->shared || !session->names)
    return error_out_of_memory(error);
  for (size_t i = 0; can_run && i < first->signature_count; i++) {
    const char *name = first->signatures[i].name;
    if (!is_chosen(session, &first->signatures[i]))
      continue;
    struct diff_result *result = &session->shared->kernels[session->kernel_count];
    session->names[session->kernel_count++] = name;
    RESULT_SET(result, kernel, "%s", name);
    if (session->job && session->job->launches.count > 1)
      RESULT_SET(result, kernel, "%s and %zu more", name, session->job->launches.count - 1);
  }
  return true;
}

static void show_progress(void *context) {
  const struct diff_session *session = context;
  const struct diff_request *request = session->request;
  const struct shared_state *shared = session->shared;
  const struct diff_progress progress = {
      shared->next, session->kernel_count, session->legs.items[shared->progress.leg].name,
      shared->is_loading, atomic_load(&shared->progress.groups_done)};
  if (request->progress)
    request->progress(request->context, &progress);
}

static void record_failure(struct diff_session *session, struct isolate_result ending) {
  struct shared_state *shared = session->shared;
  const struct leg *leg = &session->legs.items[shared->progress.leg];
  if (shared->is_loading && leg->is_native && !shared->one_at_a_time) {
    shared->one_at_a_time = true;
    return;
  }
  const bool has_kernel = !shared->is_loading && shared->next < session->kernel_count;
  struct diff_result *result = has_kernel ? &shared->kernels[shared->next] : &shared->module;
  result_give(result, DIFF_ENGINE_FAILED, leg, "engine", "the %s %s on %s%s%s",
              leg->is_native ? "native engine" : "interpreter",
              ending.ending == PROCESS_TIMED_OUT ? "ran out of time" : "crashed", leg->name,
              ending.ending == PROCESS_SIGNALLED ? ": " : "",
              ending.ending == PROCESS_SIGNALLED ? strsignal(ending.code) : "");
  if (has_kernel)
    shared->next++;
  else
    session->kernel_count = shared->next;
}

// A new child goes on from the kernel after the one that ended the last.
static bool supervise(struct diff_session *session, double timeout_seconds, struct error *error) {
  struct shared_state *shared = session->shared;
  const struct isolate_request request = {child_work, session, &shared->progress.heartbeat,
                                          timeout_seconds, show_progress};
  struct isolate_result ending;
  do {
    if (!isolate_run(&request, &ending, error))
      return false;
    if (ending.ending != PROCESS_EXITED || ending.code)
      record_failure(session, ending);
    if (shared->is_abandoned)
      session->kernel_count = shared->next;
  } while (shared->next < session->kernel_count && !shared->is_bad_input);
  if (shared->is_bad_input)
    *error = shared->error;
  return !shared->is_bad_input;
}

static bool make_report(const struct diff_session *session, struct diff_report *report,
                        struct error *error) {
  const struct shared_state *shared = session->shared;
  const size_t count = session->kernel_count + session->functions.count;
  report->results = calloc(count + 1, sizeof *report->results);
  if (!report->results)
    return error_out_of_memory(error);
  if (shared->module.verdict != DIFF_AGREE)
    report->results[report->count++] = shared->module;
  for (size_t i = 0; i < session->kernel_count; i++)
    report->results[report->count++] = shared->kernels[i];
  VECTOR_FOR_EACH (function, &session->functions)
    report->results[report->count++] = *function;
  if (!report->count)
    result_give(&report->results[report->count++], DIFF_NOTHING_OBSERVABLE, NULL, "",
                "there are no kernels");
  for (size_t i = 0; i < report->count; i++)
    if (report->results[i].verdict > report->verdict)
      report->verdict = report->results[i].verdict;
  return true;
}

static double timeout_of(const struct diff_request *request) {
  return request->timeout_seconds > 0 ? request->timeout_seconds : DEFAULT_TIMEOUT;
}

static bool run_session(struct diff_session *session, struct error *error) {
  const struct diff_request *request = session->request;
  struct diff_result failure = {0};
  if (!legs_translate(&session->legs, request, &failure, error) ||
      !make_shared_state(session, error))
    return false;
  const bool is_open_ended = session_runs_whole_job(session) && !request->timeout_seconds;
  session->shared->module = failure;
  return supervise(session, is_open_ended ? GIVEN_LAUNCH_TIMEOUT : timeout_of(request), error);
}

static void free_session(struct diff_session *session) {
  isolate_unshare(session->shared,
                  shared_state_size(session->legs.items[LEG_FIRST].signature_count));
  job_destroy(session->job);
  legs_free(&session->legs);
}

static bool has_difference(const struct diff_session *session) {
  bool differs = false;
  for (size_t i = 0; i < session->kernel_count; i++)
    differs |= session->shared->kernels[i].verdict == DIFF_DIFFER;
  VECTOR_FOR_EACH (function, &session->functions)
    differs |= function->verdict == DIFF_DIFFER;
  return differs;
}

// A harness that shows a difference is the one to save.
static bool check_with_other_numbers(struct diff_session *first, const struct bytes_map *kernels,
                                     struct error *error) {
  bool done = true, differs = false;
  for (enum harness_numbers numbers = HARNESS_SMALL + 1;
       done && !differs && numbers < HARNESS_NUMBERS_COUNT; numbers++) {
    struct harnessed harnessed = {numbers, kernels};
    struct diff_session second = {&harnessed.request, .chosen = &harnessed.chosen};
    struct error ignored; // the verdicts with the first numbers stand
    done = harnessed_prepare(&harnessed, first, error);
    if (done && harnessed.has_chosen && run_session(&second, &ignored))
      done = harnessed_merge_differences(&harnessed, first, &second, &differs, error) &&
             (!differs || harnessed_save(&harnessed, error));
    free_session(&second);
    harnessed_free(&harnessed);
  }
  return done;
}

static bool check_with_harness(struct diff_session *first, struct error *error) {
  struct harnessed harnessed = {0};
  struct diff_session second = {&harnessed.request, .chosen = &harnessed.chosen};
  struct bytes_map worth_varying = {0};
  struct error obstacle;
  bool done = harnessed_prepare(&harnessed, first, error), has_run = false, varies = false;
  if (done && harnessed.has_chosen) {
    has_run = run_session(&second, &obstacle);
    done = harnessed_save(&harnessed, error) &&
           harnessed_merge(&harnessed, first, has_run ? &second : NULL,
                           has_run ? NULL : obstacle.message, error);
  }
  done = done && harnessed_list_worth_varying(&harnessed, first, has_run ? &second : NULL,
                                              &worth_varying, &varies, error);
  free_session(&second);
  harnessed_free(&harnessed);
  return done && (!varies || has_difference(first) ||
                  check_with_other_numbers(first, &worth_varying, error));
}

static bool check_module(const struct diff_request *request, struct diff_report *report,
                         struct error *error);

// A launch that is given is for one program, so its constants stay as they are.
static void check_specializations(const struct diff_session *session, struct diff_report *report) {
  if (session->job || session->shared->module.verdict != DIFF_AGREE)
    return;
  for (unsigned round = 0; round < SPECIALIZATION_ROUNDS; round++) {
    struct job *job =
        diff_verdict_is_fault(report->verdict) ? NULL : specializations_vary(session, round);
    struct diff_request request = *session->request;
    struct diff_report varied;
    struct error ignored; // the other file may lack a constant
    request.job = job;
    request.harness_file = NULL;
    if (job && check_module(&request, &varied, &ignored)) {
      specializations_merge(job, &varied, report);
      diff_report_free(&varied);
    }
    job_destroy(job);
  }
}

static bool has_missed_kernel(const struct diff_session *session) {
  return session->request->kernel && !session->kernel_count && !session->functions.count &&
         session->shared->module.verdict == DIFF_AGREE;
}

// Only the harness can tell that a name is no function's, so a part of a kernel's is tried last.
static bool check_kernel_by_part(const struct diff_session *session, struct diff_report *report,
                                 struct error *error) {
  const struct leg *first = session->legs.items;
  struct diff_request request = *session->request;
  const struct kernel_choice choice = {request.kernel, true, first->source.name};
  const struct signature *found =
      kernel_names_find(first->signatures, first->signature_count, choice, error);
  if (!found)
    return false;
  if (strcmp(found->name, request.kernel) == 0)
    return make_report(session, report, error);
  request.kernel = found->name;
  return check_module(&request, report, error);
}

static bool check_module(const struct diff_request *request, struct diff_report *report,
                         struct error *error) {
  struct diff_session session = {request};
  *report = (struct diff_report){0};
  bool done = run_session(&session, error) && check_with_harness(&session, error);
  if (done && has_missed_kernel(&session)) {
    done = check_kernel_by_part(&session, report, error);
  } else if (done) {
    done = make_report(&session, report, error);
    if (done)
      check_specializations(&session, report);
  }
  free_session(&session);
  return done;
}

// With the driver's macros a kernel may be gone, or may no longer fit the launch that was given.
static void check_with_device_macros(struct diff_request request, struct diff_report *report) {
  struct device_macros macros = {0};
  struct diff_report second;
  device_macros_ask(&request, &macros);
  request.frontend.prelude = text_string(&macros.prelude);
  if (macros.prelude.size && check_module(&request, &second, &macros.unmatched)) {
    diff_report_free(report);
    *report = second;
    macros.unmatched = (struct error){0};
  } else if (macros.prelude.size) {
    error_prefix(&macros.unmatched, "with its macros");
  }
  device_macros_annotate(&macros, report);
  text_free(&macros.prelude);
}

bool diff_run(const struct diff_request *given, struct diff_report *report, struct error *error) {
  struct diff_request request = *given;
  if (!request.frontend.timeout_seconds)
    request.frontend.timeout_seconds = timeout_of(&request);
  if (!check_module(&request, report, error))
    return false;
  if (device_macros_are_suspect(report))
    check_with_device_macros(request, report);
  return true;
}

void diff_report_free(struct diff_report *report) {
  free(report->results);
  *report = (struct diff_report){0};
}
