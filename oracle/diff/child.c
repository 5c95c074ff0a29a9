// In the child process: loads the legs, and checks the kernels one after another.
#include "oracle/diff/child.h"

#include "oracle/diff/annotations.h"
#include "oracle/diff/clue.h"
#include "oracle/diff/derive.h"
#include "oracle/diff/drivers.h"
#include "oracle/diff/result.h"
#include "oracle/diff/verdict.h"

#include <string.h>

enum { GIVEN_LAUNCH_STEP_LIMIT = 1 << 28 };

struct child {
  struct diff_session *session;
  struct executor executor;
  struct drivers drivers;
  struct error load_errors[MAX_LEGS]; // of the legs that have no program
};

struct diff_result *session_result(const struct diff_session *session, const char *kernel) {
  for (size_t i = 0; i < session->kernel_count; i++)
    if (strcmp(session->names[i], kernel) == 0)
      return &session->shared->kernels[i];
  return NULL;
}

static void give_up(struct shared_state *shared, const char *message) {
  shared->is_bad_input = true;
  error_set(&shared->error, "%s", message);
}

static void load_leg(struct child *child, struct leg *leg, const char *only_kernel) {
  struct diff_session *session = child->session;
  struct error *error = &child->load_errors[leg->position];
  const struct native_options options = {only_kernel, session->request->job};
  executor_publish_leg(&child->executor, leg);
  const bool is_loaded = leg_load(session->legs.arena, leg, options, error);
  if (is_loaded || !leg->is_native)
    return;
  if (leg->native && (!leg->is_compared || leg->native->verify(&leg->source, error)))
    return; // each of its kernels is then refused
  if (!leg->native || leg->is_given)
    give_up(session->shared, error->message);
  else
    result_give(&session->shared->module, DIFF_INVALID_MODULE, leg, "translation", "%s",
                error->message);
}

// The kernels are listed from the SPIR-V, so one that the translator lost would go unnoticed.
static void check_no_kernel_is_lost(struct diff_session *session) {
  const struct leg *first = &session->legs.items[LEG_FIRST], *second = first + 1;
  if (!first->native_program || session->legs.count <= LEG_SECOND || !second->is_compared)
    return;
  for (size_t i = 0; i < first->native->kernel_count(first->native_program); i++) {
    const char *name = first->native->kernel_name(first->native_program, i);
    if (!leg_signature(second, name, false))
      result_give(&session->shared->module, DIFF_DIFFER, second, "signature", "%s has no kernel %s",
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
  const struct diff_session *session = child->session;
  const struct leg *first = session->legs.items;
  const bool is_lone = session->request->other && first->signature_count == 1;
  const struct signature *signature = leg_signature(leg, name, is_lone);
  struct error *error = &child->load_errors[leg->position];
  const enum diff_verdict mismatch = leg->is_compared ? DIFF_DIFFER : DIFF_UNSUPPORTED;
  executor_publish_leg(&child->executor, leg);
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

static size_t launch_count(const struct diff_session *session) {
  return session_runs_whole_job(session) ? session->job->launches.count : 1;
}

// The legs that can run are still compared. `obstacle` says why the worst of the others cannot.
static void open_legs(struct child *child, const char *name, struct diff_result *obstacle) {
  struct diff_session *session = child->session;
  const size_t count = launch_count(session);
  FOR_EACH_LEG(leg, &session->legs) {
    struct diff_result problem = *obstacle;
    if (session->shared->one_at_a_time && leg->is_native) {
      const struct signature *signature = leg_signature(leg, name, true);
      load_leg(child, leg, count == 1 && signature ? signature->name : NULL);
    }
    leg->kernels = ARENA_TRY_ARRAY(session->legs.arena, struct kernel *, count);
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

static void check_given_job(struct child *child, struct diff_result *result) {
  const struct diff_session *session = child->session;
  const struct leg *first = session->legs.items;
  struct error error;
  if (session->request->job_for_each) {
    session->job->launches.items[0].kernel = session->names[session->shared->next];
    if (!job_bind(session->job, first->signatures, first->signature_count, &error)) {
      result_give(result, DIFF_UNSUPPORTED, NULL, "signature", "%s", error.message);
      return;
    }
  }
  verdict_for_job(&child->executor, session->job, result);
  executor_count_launch(&child->executor, result->verdict, result);
  // The reference refuses a launch only if that does not fit the kernel.
  if (result->verdict == DIFF_UNSUPPORTED && strcmp(result->leg, first->label) == 0 &&
      !session->request->job_for_each)
    give_up(session->shared, result->message);
}

static void note_hidden_variables(const struct executor *executor, struct diff_result *result) {
  const struct leg *leg = executor_native_leg(executor);
  for (size_t launch = 0; leg && launch < executor->launch_count; launch++) {
    const char *name = leg_facts(leg, launch)->hidden_variable;
    if (name)
      result_note(result, "what is left in variables that are static or hold pointers, such as %s",
                  name);
  }
}

static void check_kernel(struct child *child, struct diff_result *result) {
  const struct diff_session *session = child->session;
  struct executor *executor = &child->executor;
  struct diff_result obstacle = *result;
  open_legs(child, session->names[session->shared->next], &obstacle);
  if (!session->legs.items[LEG_FIRST].kernels) {
    *result = obstacle;
    return;
  }
  struct error error;
  if (!executor_open(executor, launch_count(session), &error)) {
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "%s", error.message);
    return;
  }
  executor->settings = session->request->settings;
  executor->compiled_forms = session->request->compiled_forms;
  if (!executor->settings.step_limit)
    executor->settings.step_limit = GIVEN_LAUNCH_STEP_LIMIT;
  if (session->job)
    check_given_job(child, result);
  else
    derive_and_check(executor, session->request, result);
  note_hidden_variables(executor, result);
  if (!session->legs.items[LEG_SECOND].kernels) // then either translation may be at fault
    result->blame = BLAME_NONE;
  if (result->verdict == DIFF_DIFFER) {
    clue_add(executor->legs, result);
    return;
  }
  if (annotations_differ(executor, result))
    return;
  if (obstacle.verdict > result->verdict)
    *result = obstacle;
}

// Returns whether there is anything left to run the kernels for.
static bool open_subject(struct child *child) {
  const struct diff_request *request = child->session->request;
  struct shared_state *shared = child->session->shared;
  struct error error;
  child->executor.ulps = request->subject.ulps;
  child->executor.host_program = request->host_program;
  if (request->subject.driver && !shared->is_bad_input) {
    child->executor.drivers = &child->drivers;
    if (!drivers_open(&child->drivers, &child->executor, request, &shared->module, &error))
      give_up(shared, error.message);
    if (!drivers_can_run(&child->drivers))
      return false;
  }
  const bool needs_module = request->stops_at_failure || request->subject.optimizer;
  return !needs_module || shared->module.verdict == DIFF_AGREE;
}

int child_work(void *context) {
  struct diff_session *session = context;
  struct shared_state *shared = session->shared;
  struct child child = {session, {&session->legs, device_create(), &shared->progress}};
  if (!child.executor.device) {
    give_up(shared, "out of memory");
    return 0;
  }
  shared->is_loading = true;
  const char *chosen = session->request->kernel; // the user may have demangled it
  if (chosen && session->kernel_count == 1)
    chosen = session->names[0];
  FOR_EACH_LEG(leg, &session->legs)
  if (!leg->is_native || !shared->one_at_a_time)
    load_leg(&child, leg, session->request->other ? NULL : chosen);
  check_no_kernel_is_lost(session);
  shared->is_abandoned = !open_subject(&child);
  shared->is_loading = false;
  for (; shared->next < session->kernel_count && !shared->is_bad_input && !shared->is_abandoned;
       shared->next++)
    check_kernel(&child, &shared->kernels[shared->next]);
  connection_close(&child.drivers.connection);
  return 0; // and the end of the process frees everything
}
