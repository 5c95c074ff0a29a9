// Runs one job on one leg, and records what the run showed and how much work it was.
#include "oracle/diff/executor.h"

#include "oracle/diff/inputs.h"
#include "runtime/library/print.h"

#include <string.h>

enum { STEP_ALLOWANCE = 16 }; // a translation may turn an operation into a loop

static void list_exports(void *context) {
  struct executor *executor = context;
  struct arena *arena = executor->legs->arena;
  const struct leg *leg = executor_native_leg(executor);
  struct map listed = {0};
  for (size_t launch = 0; leg && launch < executor->launch_count; launch++) {
    const struct native_facts *facts = leg_facts(leg, launch);
    for (size_t i = 0; i < facts->export_count; i++) {
      uint64_t *is_listed = map_slot(arena, &listed, (uintptr_t)facts->exports[i].name);
      if (!*is_listed)
        VECTOR_PUSH(arena, &executor->exports, facts->exports[i]);
      *is_listed = true;
    }
  }
}

bool executor_open(struct executor *executor, size_t launch_count, struct error *error) {
  executor->launch_count = launch_count;
  executor->exports.count = 0;
  executor->native_steps = 0;
  executor->relocated.kernels = executor->with_leeway.kernels = NULL;
  return arena_guard(executor->legs->arena, list_exports, executor, error);
}

void executor_publish_leg(struct executor *executor, const struct leg *leg) {
  executor->progress->leg = leg->position;
  atomic_store(&executor->progress->groups_done, 0);
  atomic_fetch_add(&executor->progress->heartbeat, 1);
}

struct leg *executor_native_leg(const struct executor *executor) {
  struct leg *legs = executor->legs->items;
  struct leg *leg = &legs[legs[LEG_FIRST].is_native ? LEG_FIRST : LEG_SECOND];
  return leg->kernels ? leg : NULL;
}

static struct leg *copy_native_leg(struct executor *executor, struct leg *copy, bool with_leeway) {
  const struct leg *leg = executor_native_leg(executor);
  struct error ignored;
  if (!leg || copy->kernels)
    return leg ? copy : NULL;
  if (!leg_is_loaded(copy) || copy->options.only_kernel != leg->options.only_kernel) {
    struct native_program *earlier = copy->native_program;
    struct native_options options = leg->options;
    options.with_leeway = with_leeway;
    *copy = *leg;
    copy->native_program = earlier;
    copy->kernels = NULL;
    executor_publish_leg(executor, copy);
    if (!leg_load(executor->legs->arena, copy, options, &ignored))
      return NULL;
  }
  struct kernel **kernels =
      ARENA_TRY_ARRAY(executor->legs->arena, struct kernel *, executor->launch_count);
  for (size_t i = 0; kernels && i < executor->launch_count; i++) {
    kernels[i] = leg_kernel(copy, leg->kernels[i]->signature, &ignored);
    if (!kernels[i])
      return NULL;
  }
  copy->kernels = kernels;
  return kernels ? copy : NULL;
}

struct leg *executor_relocated_leg(struct executor *executor) {
  return copy_native_leg(executor, &executor->relocated, false);
}

struct leg *executor_leg_with_leeway(struct executor *executor) {
  return copy_native_leg(executor, &executor->with_leeway, true);
}

bool has_concurrent_launches(const struct job *job) {
  VECTOR_FOR_EACH (launch, &job->launches) {
    if (launch->with_previous)
      return true;
  }
  return false;
}

// `restrict` lets a compiler move an access anywhere.
static void ignore_restricted(const struct leg *leg, const struct job *job,
                              struct sync_trace *trace) {
  for (size_t i = 0; i < job->launches.count; i++) {
    const struct job_launch *launch = &job->launches.items[i];
    const struct signature *signature = leg->kernels[i]->signature;
    for (size_t k = 0; k < launch->arguments.count && k < signature->parameter_count; k++) {
      const char *name = job->objects.items[launch->arguments.items[k]].name;
      const struct parameter *parameter = &signature->parameters[k];
      char unnamed[INPUTS_NAME_SIZE];
      if (strstr(parameter->qualifiers, "restrict"))
        sync_trace_ignore(trace, name ? name : inputs_name(parameter, k, unnamed));
    }
  }
}

static struct settings settings_for(const struct executor *executor, const struct leg *leg,
                                    struct run_mode mode) {
  const uint64_t steps = executor->settings.step_limit;
  const bool gets_more = leg->position != LEG_FIRST && !mode.has_original_step_limit &&
                         steps < UINT64_MAX / STEP_ALLOWANCE;
  const bool is_checked = !leg->is_native && !leg->may_speculate && !mode.in_batches;
  const unsigned usual_checks = is_checked ? CHECK_RACES | CHECK_UNINITIALIZED : 0;
  return (struct settings){
      .threads = 1,
      .checks = mode.checks_arithmetic ? CHECK_ARITHMETIC : usual_checks,
      .seed = mode.seed,
      .assumptions = leg->assumptions,
      .sub_group_size = executor->settings.sub_group_size,
      .step_limit = gets_more ? steps * STEP_ALLOWANCE : steps,
      .batch_width = mode.batch_width,
      .interpret = !mode.is_compiled,
      .compile = mode.is_compiled,
      .canonical = !mode.in_batches,
  };
}

static bool keep_exports(const struct executor *executor, const struct leg *leg, struct job *job) {
  VECTOR_FOR_EACH (wanted, &executor->exports) {
    const uint8_t *bytes = leg_export_bytes(leg, *wanted);
    const struct job_object object = {
        .kind = PARAMETER_BUFFER,
        .name = wanted->name,
        .element = {SCALAR_NONE, 1},
        .data = bytes ? arena_try_copy(job->arena, bytes, wanted->size) : NULL,
        .size = wanted->size,
    };
    if ((bytes && !object.data) || !VECTOR_TRY_PUSH(job->arena, &job->objects, object))
      return false;
  }
  return true;
}

static uint64_t hash_exports(const struct executor *executor, const struct leg *leg) {
  uint64_t hash = 0;
  VECTOR_FOR_EACH (wanted, &executor->exports) {
    const uint8_t *bytes = leg_export_bytes(leg, *wanted);
    if (bytes)
      hash = hash_bytes(hash, bytes, wanted->size);
  }
  return hash;
}

static enum launch_outcome run_job(struct executor *executor, struct leg *leg,
                                   const struct launch *model, struct observation *observation) {
  struct job *job = observation->job;
  ignore_restricted(leg, job, observation->trace);
  leg_reset(leg, job->launches.count);
  const bool is_original = leg->position == LEG_FIRST;
  const uint64_t exports_before = is_original ? hash_exports(executor, leg) : 0;
  const enum launch_outcome outcome =
      job_run(job, executor->device, leg->kernels, model, &observation->error);
  observation->changed_exports = is_original && hash_exports(executor, leg) != exports_before;
  print_buffer_take(model->prints, &observation->printed);
  if (!keep_exports(executor, leg, job)) {
    error_out_of_memory(&observation->error);
    return LAUNCH_FAILED;
  }
  return outcome;
}

// A count, and no clock, so that every machine tries the same launches.
// The interpreter does not count its loop iterations, so those of the latest native run stand in.
static uint64_t work_of(const struct executor *executor, const struct leg *leg,
                        const struct observation *observation, const struct settings *settings) {
  enum {
    WORK_FOR_A_WORK_ITEM = 8,
    WORK_FOR_A_FINDING = 4,
    BYTES_FOR_A_UNIT = 256,
    NATIVE_SPEED = 2
  };
  const bool is_cut = !leg->is_native && observation->outcome == LAUNCH_OVER_LIMIT;
  uint64_t work =
      (is_cut ? settings->step_limit : executor->native_steps) + observation->trace->access_count;
  if (leg->is_native)
    work /= NATIVE_SPEED;
  work += observation->printed.size;
  for (size_t i = 0; i < findings_count(observation->findings); i++)
    work += WORK_FOR_A_FINDING * findings_get(observation->findings, i)->count;
  VECTOR_FOR_EACH (launch, &observation->job->launches) {
    const size_t *global = launch->range.global;
    work += WORK_FOR_A_WORK_ITEM * global[0] * global[1] * global[2];
  }
  VECTOR_FOR_EACH (object, &observation->job->objects)
    work += object->size / BYTES_FOR_A_UNIT;
  return work;
}

void executor_run(struct executor *executor, struct leg *leg, const struct job *job,
                  struct run_mode mode, struct observation *observation) {
  const bool is_traced = !mode.in_batches && !has_concurrent_launches(job);
  executor_publish_leg(executor, leg);
  observation->outcome = LAUNCH_FAILED;
  observation->job = job_copy(job, &observation->error);
  observation->findings = findings_create();
  observation->trace = sync_trace_create(leg->is_native);
  const struct launch model = {
      .settings = settings_for(executor, leg, mode),
      .findings = observation->findings,
      .prints = print_buffer_create(),
      .observe_sync = is_traced ? sync_trace_add : NULL,
      .observe_memory = is_traced ? sync_trace_add_access : NULL,
      .observer = observation->trace,
      .groups_done = &executor->progress->groups_done,
  };
  if (leg->is_native)
    leg_probe(leg)->choices = mode.choices;
  if (observation->job && model.findings && model.prints && model.observer)
    observation->outcome = run_job(executor, leg, &model, observation);
  else
    error_out_of_memory(&observation->error);
  print_buffer_destroy(model.prints);
  if (leg->is_native) {
    observation->probe = *leg_probe(leg);
    executor->native_steps = observation->probe.steps;
  }
  if (observation->outcome != LAUNCH_FAILED)
    executor->work += work_of(executor, leg, observation, &model.settings);
}

void executor_count_launch(struct executor *executor, enum diff_verdict verdict,
                           struct diff_result *result) {
  struct leg *leg = executor_native_leg(executor);
  const bool counts = verdict <= DIFF_NOTHING_OBSERVABLE || verdict == DIFF_DIFFER;
  result->launches++;
  result->launches_compared += counts;
  if (!leg)
    return;
  result->block_count = leg_facts(leg, 0)->block_count;
  if (counts)
    result->blocks_covered = leg->native->cover_blocks(leg->kernels[0]);
}
