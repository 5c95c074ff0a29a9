// Makes the legs, and watches over the child process that runs them.
#include "oracle/diff.h"

#include "oracle/diff/child.h"
#include "oracle/diff/result.h"
#include "oracle/diff/translate.h"
#include "oracle/isolate.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT = 60, GIVEN_LAUNCH_TIMEOUT = 3600 }; // seconds

static size_t board_size(size_t kernel_count) {
  return sizeof(struct board) + kernel_count * sizeof(struct diff_result);
}

static bool bind_job(struct session *session, struct error *error) {
  const struct diff_request *request = session->request;
  const struct leg *first = session->legs.items;
  if (!request->job || !request->job->launches.count)
    return true;
  session->job = job_copy(request->job, error);
  if (!session->job || request->job_for_each)
    return session->job != NULL;
  return job_bind(session->job, first->signatures, first->signature_count, error);
}

static bool is_chosen(const struct session *session, const char *name) {
  if (session_runs_whole_job(session))
    return strcmp(name, session->job->launches.items[0].kernel) == 0;
  return !session->request->kernel || strcmp(name, session->request->kernel) == 0;
}

// With no translation of LLVM IR there is nothing to run, but it is still checked for being valid.
static bool make_board(struct session *session, struct error *error) {
  const struct leg *first = session->legs.items;
  const bool can_run = session->legs.count > 1;
  if (can_run && !bind_job(session, error))
    return false;
  session->board = isolate_share(board_size(first->signature_count));
  session->names = ARENA_ARRAY(session->legs.arena, const char *, first->signature_count + 1);
  if (!session->board || !session->names)
    return error_out_of_memory(error);
  for (size_t i = 0; can_run && i < first->signature_count; i++) {
    const char *name = first->signatures[i].name;
    if (!is_chosen(session, name))
      continue;
    struct diff_result *result = &session->board->kernels[session->kernel_count];
    session->names[session->kernel_count++] = name;
    RESULT_SET(result, kernel, "%s", name);
    if (session->job && session->job->launches.count > 1)
      RESULT_SET(result, kernel, "%s and %zu more", name, session->job->launches.count - 1);
  }
  return true;
}

static void show_progress(void *context) {
  const struct session *session = context;
  const struct diff_request *request = session->request;
  const struct board *board = session->board;
  const struct diff_progress progress = {
      board->next, session->kernel_count, session->legs.items[board->progress.leg].name,
      board->is_loading, atomic_load(&board->progress.groups_done)};
  if (request->progress)
    request->progress(request->context, &progress);
}

static void record_failure(struct session *session, struct isolate_result ending) {
  struct board *board = session->board;
  const struct leg *leg = &session->legs.items[board->progress.leg];
  if (board->is_loading && leg->is_native && !board->one_at_a_time) {
    board->one_at_a_time = true;
    return;
  }
  const bool has_kernel = !board->is_loading && board->next < session->kernel_count;
  result_give(has_kernel ? &board->kernels[board->next++] : &board->module, DIFF_ENGINE_FAILED, leg,
              "engine", "the %s %s on %s%s%s", leg->is_native ? "native engine" : "interpreter",
              ending.ending == PROCESS_TIMED_OUT ? "ran out of time" : "crashed", leg->name,
              ending.ending == PROCESS_SIGNALLED ? ": " : "",
              ending.ending == PROCESS_SIGNALLED ? strsignal(ending.code) : "");
  if (!has_kernel)
    session->kernel_count = board->next;
}

// A new child goes on from the kernel after the one that ended the last.
static bool supervise(struct session *session, double timeout_seconds, struct error *error) {
  struct board *board = session->board;
  const struct isolate_request request = {child_work, session, &board->progress.heartbeat,
                                          timeout_seconds, show_progress};
  struct isolate_result ending;
  do {
    if (!isolate_run(&request, &ending, error))
      return false;
    if (ending.ending != PROCESS_EXITED || ending.code)
      record_failure(session, ending);
  } while (board->next < session->kernel_count && !board->is_bad_input);
  if (board->is_bad_input)
    *error = board->error;
  return !board->is_bad_input;
}

static bool refuse_kernel_name(const struct session *session, struct error *error) {
  enum { LISTED_KERNELS = 12 };
  const struct leg *first = session->legs.items;
  struct text names = {0};
  for (size_t i = 0; i < first->signature_count && i <= LISTED_KERNELS; i++)
    text_format(&names, "%s%s", i ? ", " : "; it has ",
                i < LISTED_KERNELS ? first->signatures[i].name : "...");
  error_set(error, "%s has no kernel named '%s'%s", first->source.name, session->request->kernel,
            text_string(&names));
  text_free(&names);
  return false;
}

static bool make_report(const struct session *session, struct diff_report *report,
                        struct error *error) {
  const struct diff_request *request = session->request;
  const struct board *board = session->board;
  if (!session->kernel_count && board->module.verdict == DIFF_AGREE && request->kernel)
    return refuse_kernel_name(session, error);
  report->results = calloc(session->kernel_count + 1, sizeof *report->results);
  if (!report->results)
    return error_out_of_memory(error);
  if (board->module.verdict != DIFF_AGREE)
    report->results[report->count++] = board->module;
  for (size_t i = 0; i < session->kernel_count; i++)
    report->results[report->count++] = board->kernels[i];
  if (!report->count)
    result_give(&report->results[report->count++], DIFF_NOTHING_OBSERVABLE, NULL, "",
                "there are no kernels");
  for (size_t i = 0; i < report->count; i++)
    if (report->results[i].verdict > report->verdict)
      report->verdict = report->results[i].verdict;
  return true;
}

bool diff_run(const struct diff_request *given, struct diff_report *report, struct error *error) {
  struct diff_request request = *given;
  const double timeout = request.timeout_seconds > 0 ? request.timeout_seconds : DEFAULT_TIMEOUT;
  if (!request.frontend.timeout_seconds)
    request.frontend.timeout_seconds = timeout;
  struct session session = {&request};
  struct diff_result failure = {0};
  *report = (struct diff_report){0};
  bool done =
      legs_translate(&session.legs, &request, &failure, error) && make_board(&session, error);
  if (done) {
    const bool is_open_ended = session_runs_whole_job(&session) && !request.timeout_seconds;
    session.board->module = failure;
    done = supervise(&session, is_open_ended ? GIVEN_LAUNCH_TIMEOUT : timeout, error) &&
           make_report(&session, report, error);
  }
  isolate_unshare(session.board, board_size(session.legs.items[LEG_FIRST].signature_count));
  job_destroy(session.job);
  legs_free(&session.legs);
  return done;
}

void diff_report_free(struct diff_report *report) {
  free(report->results);
  *report = (struct diff_report){0};
}
