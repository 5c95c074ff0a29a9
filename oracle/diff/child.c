#include "oracle/diff/child.h"

#include "oracle/diff/annotations.h"
#include "oracle/diff/clue.h"
#include "oracle/diff/derive.h"
#include "oracle/diff/judge.h"
#include "oracle/diff/result.h"

#include <string.h>

enum { GIVEN_LAUNCH_STEP_LIMIT = 1 << 28 };

struct child {
  struct session *session;
  struct bench bench;
  struct error load_errors[MAX_LEGS]; // of the legs that have no program
};

static void give_up(struct board *board, const char *message) {
  board->is_bad_input = true;
  error_set(&board->error, "%s", message);
}

static void load_leg(struct child *child, struct leg *leg, const char *only_kernel) {
  struct session *session = child->session;
  struct error *error = &child->load_errors[leg->position];
  const struct native_options options = {only_kernel, session->request->job};
  bench_turn_to(&child->bench, leg);
  if (leg_load(session->legs.arena, leg, options, error) || !leg->is_native)
    return;
  if (leg->native && (!leg->is_compared || leg->native->verify(&leg->source, error)))
    return; // each of its kernels is then refused
  if (!leg->native || leg->is_given)
    give_up(session->board, error->message);
  else
    result_give(&session->board->module, DIFF_INVALID_MODULE, leg, "translation", "%s",
                error->message);
}

// The kernels are listed from the SPIR-V, so one that the translator lost would go unnoticed.
static void check_no_kernel_is_lost(struct session *session) {
  const struct leg *first = &session->legs.items[LEG_FIRST], *second = first + 1;
  if (!first->native_program || session->legs.count <= LEG_SECOND || !second->is_compared)
    return;
  for (size_t i = 0; i < first->native->kernel_count(first->native_program); i++) {
    const char *name = first->native->kernel_name(first->native_program, i);
    if (!leg_signature(second, name, false))
      result_give(&session->board->module, DIFF_DIFFER, second, "signature", "%s has no kernel %s",
                  second->name, name);
  }
}

// Signedness is not compared, since SPIR-V and LLVM have none.
static bool same_parameters(const struct signature *a, const struct signature *b) {
  bool same = a->parameter_count == b->parameter_count;
  for (size_t i = 0; same && i < a->parameter_count; i++)
    same = a->parameters[i].kind == b->parameters[i].kind &&
           (a->parameters[i].kind != PARAMETER_VALUE ||
            a->parameters[i].size == b->parameters[i].size);
  return same;
}

static struct kernel *open_kernel(struct child *child, struct leg *leg, const char *name,
                                  struct diff_result *obstacle) {
  const struct session *session = child->session;
  const struct leg *first = session->legs.items;
  const bool is_lone = session->request->other && first->signature_count == 1;
  const struct signature *signature = leg_signature(leg, name, is_lone);
  struct error *error = &child->load_errors[leg->position];
  const enum diff_verdict mismatch = leg->is_compared ? DIFF_DIFFER : DIFF_UNSUPPORTED;
  bench_turn_to(&child->bench, leg);
  struct kernel *kernel =
      signature && leg_is_loaded(leg) ? leg_kernel(leg, signature, error) : NULL;
  if (!signature || (leg != first && leg->native_program &&
                     !leg->native->has_kernel(leg->native_program, signature->name)))
    result_give(obstacle, mismatch, leg, "signature", "%s has no kernel %s", leg->name, name);
  else if (!same_parameters(signature, leg_signature(first, name, false)))
    result_give(obstacle, mismatch, leg, "signature", "the kernel has other parameters in %s",
                leg->name);
  else if (!kernel)
    result_give(obstacle, DIFF_UNSUPPORTED, leg, "engine", "%s cannot run: %s", leg->name,
                error->message);
  else
    return kernel;
  return NULL;
}

static size_t launch_count(const struct session *session) {
  return session_runs_whole_job(session) ? session->job->launches.count : 1;
}

// The legs that can run are still compared. `obstacle` says why the worst of the others cannot.
static void open_legs(struct child *child, const char *name, struct diff_result *obstacle) {
  struct session *session = child->session;
  const size_t count = launch_count(session);
  FOR_EACH_LEG(leg, &session->legs) {
    struct diff_result problem = *obstacle;
    if (session->board->one_at_a_time && leg->is_native) {
      const struct signature *signature = leg_signature(leg, name, true);
      load_leg(child, leg, count == 1 && signature ? signature->name : NULL);
    }
    leg->kernels = ARENA_ARRAY(session->legs.arena, struct kernel *, count);
    if (!leg->kernels)
      result_give(&problem, DIFF_ENGINE_FAILED, NULL, "engine", "out of memory");
    for (size_t i = 0; leg->kernels && i < count; i++) {
      const char *wanted =
          session_runs_whole_job(session) ? session->job->launches.items[i].kernel : name;
      leg->kernels[i] = open_kernel(child, leg, wanted, &problem);
      if (!leg->kernels[i])
        leg->kernels = NULL;
    }
    if (problem.verdict > obstacle->verdict && !leg->is_control)
      *obstacle = problem;
  }
}

static void judge_given_job(struct child *child, struct diff_result *result) {
  const struct session *session = child->session;
  const struct leg *first = session->legs.items;
  struct error error;
  if (session->request->job_for_each) {
    session->job->launches.items[0].kernel = session->names[session->board->next];
    if (!job_bind(session->job, first->signatures, first->signature_count, &error)) {
      result_give(result, DIFF_UNSUPPORTED, NULL, "signature", "%s", error.message);
      return;
    }
  }
  judge(&child->bench, session->job, result);
  bench_count_launch(&child->bench, result->verdict, result);
  // The reference refuses a launch only if that does not fit the kernel.
  if (result->verdict == DIFF_UNSUPPORTED && strcmp(result->leg, first->label) == 0 &&
      !session->request->job_for_each)
    give_up(session->board, result->message);
}

static void check_kernel(struct child *child, struct diff_result *result) {
  const struct session *session = child->session;
  struct bench *bench = &child->bench;
  struct diff_result obstacle = *result;
  open_legs(child, session->names[session->board->next], &obstacle);
  if (!session->legs.items[LEG_FIRST].kernels) {
    *result = obstacle;
    return;
  }
  struct error error;
  if (!bench_open(bench, launch_count(session), &error)) {
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "%s", error.message);
    return;
  }
  bench->settings = session->request->settings;
  if (!bench->settings.step_limit)
    bench->settings.step_limit = GIVEN_LAUNCH_STEP_LIMIT;
  if (session->job)
    judge_given_job(child, result);
  else
    derive_and_judge(bench, session->request, result);
  if (!session->legs.items[LEG_SECOND].kernels) // then either translation may be at fault
    result->blame = BLAME_NONE;
  if (result->verdict == DIFF_DIFFER)
    clue_add(bench->legs, result);
  else if (!annotations_differ(bench->legs, result) && obstacle.verdict > result->verdict)
    *result = obstacle;
}

int child_work(void *context) {
  struct session *session = context;
  struct board *board = session->board;
  struct child child = {session, {&session->legs, device_create(), &board->progress}};
  if (!child.bench.device) {
    give_up(board, "out of memory");
    return 0;
  }
  board->is_loading = true;
  FOR_EACH_LEG(leg, &session->legs)
  if (!leg->is_native || !board->one_at_a_time)
    load_leg(&child, leg, session->request->other ? NULL : session->request->kernel);
  check_no_kernel_is_lost(session);
  board->is_loading = false;
  for (; board->next < session->kernel_count && !board->is_bad_input; board->next++)
    check_kernel(&child, &board->kernels[board->next]);
  return 0; // and the end of the process frees everything
}
