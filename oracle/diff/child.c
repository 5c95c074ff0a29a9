#include "oracle/diff/child.h"

#include "oracle/diff/derive.h"
#include "oracle/diff/result.h"

#include <string.h>

enum { GIVEN_LAUNCH_STEP_LIMIT = 1 << 28 };

struct child {
  struct session *session;
  struct bench bench;
  struct error load_errors[MAX_LEGS]; // of the legs that have no program
};

static bool is_loaded(const struct leg *leg) {
  return leg->native_program || leg->interp_program;
}

static void load_leg(struct child *child, struct leg *leg, const char *only_kernel) {
  struct board *board = child->session->board;
  const struct leg *first = child->session->legs.items;
  struct error *error = &child->load_errors[leg - first];
  leg_unload(leg);
  bench_turn_to(&child->bench, leg);
  if (leg_load(leg, only_kernel, error) || !leg->is_native)
    return;
  const bool is_given = leg == first || (child->session->request->other && leg->is_compared);
  if (!leg->native || (is_given && !leg->native->verify(&leg->source, error))) {
    board->is_bad_input = true;
    board->error = *error;
  } else if (leg->is_compared && !leg->native->verify(&leg->source, error)) {
    result_give(&board->module, DIFF_INVALID_MODULE, leg, "translation", "%s", error->message);
  }
}

static bool has_native_kernel(const struct leg *leg, const char *name) {
  for (size_t i = 0; i < leg->native->kernel_count(leg->native_program); i++)
    if (strcmp(leg->native->kernel_name(leg->native_program, i), name) == 0)
      return true;
  return false;
}

// The kernels are listed from the SPIR-V, so one that the translator lost would go unnoticed.
static void check_no_kernel_is_lost(struct child *child) {
  const struct leg *legs = child->session->legs.items;
  if (!legs->native_program || !legs[1].is_compared || child->session->legs.count < 2)
    return;
  for (size_t i = 0; i < legs->native->kernel_count(legs->native_program); i++) {
    const char *name = legs->native->kernel_name(legs->native_program, i);
    if (!leg_signature(&legs[1], name, false))
      result_give(&child->session->board->module, DIFF_DIFFER, &legs[1], "signature",
                  "%s has no kernel %s", legs[1].name, name);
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
  struct error *error = &child->load_errors[leg - first];
  const enum diff_verdict mismatch = leg->is_compared ? DIFF_DIFFER : DIFF_UNSUPPORTED;
  bench_turn_to(&child->bench, leg);
  struct kernel *kernel = signature && is_loaded(leg) ? leg_kernel(leg, signature, error) : NULL;
  if (!signature ||
      (leg != first && leg->native_program && !has_native_kernel(leg, signature->name)))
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

// The legs that can run are still compared. `obstacle` says why the worst of the others cannot.
static void open_legs(struct child *child, const char *name, struct diff_result *obstacle) {
  struct session *session = child->session;
  const bool runs_whole_job = session->job && !session->request->job_for_each;
  const size_t count = runs_whole_job ? session->job->launches.count : 1;
  for (struct leg *leg = session->legs.items; leg < session->legs.items + session->legs.count;
       leg++) {
    struct diff_result problem = *obstacle;
    if (session->board->one_at_a_time && leg->is_native) {
      const struct signature *signature = leg_signature(leg, name, true);
      load_leg(child, leg, count == 1 && signature ? signature->name : NULL);
    }
    leg->kernels = ARENA_ARRAY(session->legs.arena, struct kernel *, count);
    if (!leg->kernels)
      result_give(&problem, DIFF_ENGINE_FAILED, NULL, "engine", "out of memory");
    for (size_t i = 0; leg->kernels && i < count; i++) {
      const char *wanted = runs_whole_job ? session->job->launches.items[i].kernel : name;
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
  count_launch(&child->bench, result->verdict, result);
  // The reference refuses a launch only if that does not fit the kernel.
  if (result->verdict == DIFF_UNSUPPORTED && strcmp(result->leg, first->label) == 0 &&
      !session->request->job_for_each)
    session->board->is_bad_input = !error_set(&session->board->error, "%s", result->message);
}

static void check_kernel(struct child *child, struct diff_result *result) {
  const struct session *session = child->session;
  struct bench *bench = &child->bench;
  struct diff_result obstacle = *result;
  open_legs(child, session->names[session->board->next], &obstacle);
  if (!session->legs.items[0].kernels) {
    *result = obstacle;
    return;
  }
  bench->settings = session->request->settings;
  bench->settings.canonical = true;
  if (!bench->settings.step_limit)
    bench->settings.step_limit = GIVEN_LAUNCH_STEP_LIMIT;
  if (session->job)
    judge_given_job(child, result);
  else
    derive_and_judge(bench, session->request, result);
  if (!session->legs.items[1].kernels) // then either translation may be at fault
    result->blame = BLAME_NONE;
  if (result->verdict == DIFF_DIFFER)
    explain_operations(bench, result);
  else if (!annotations_differ(bench, result) && obstacle.verdict > result->verdict)
    *result = obstacle;
}

int child_work(void *context) {
  struct session *session = context;
  struct board *board = session->board;
  struct child child = {session, {&session->legs, device_create(), &board->progress}};
  if (!child.bench.device) {
    board->is_bad_input = !error_out_of_memory(&board->error);
    return 0;
  }
  board->is_loading = true;
  for (struct leg *leg = session->legs.items; leg < session->legs.items + session->legs.count;
       leg++)
    if (!leg->is_native || !board->one_at_a_time)
      load_leg(&child, leg, session->request->other ? NULL : session->request->kernel);
  check_no_kernel_is_lost(&child);
  board->is_loading = false;
  for (; board->next < session->kernel_count && !board->is_bad_input; board->next++)
    check_kernel(&child, &board->kernels[board->next]);
  return 0; // and the end of the process frees everything
}
