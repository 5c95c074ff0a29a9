#include "oracle/diff/bench.h"

#include "oracle/diff/inputs.h"
#include "runtime/print.h"

#include <string.h>

enum { STEP_ALLOWANCE = 16 }; // a translation may turn an operation into a loop

static void list_exports(void *context) {
  struct bench *bench = context;
  struct arena *arena = bench->legs->arena;
  const struct leg *leg = bench_native_leg(bench);
  struct map listed = {0};
  for (size_t launch = 0; leg && launch < bench->launch_count; launch++) {
    const struct native_facts *facts = leg_facts(leg, launch);
    for (size_t i = 0; i < facts->export_count; i++)
      if (!(*map_slot(arena, &listed, (uintptr_t)facts->exports[i].name))++)
        VECTOR_PUSH(arena, &bench->exports, facts->exports[i]);
  }
}

bool bench_open(struct bench *bench, size_t launch_count, struct error *error) {
  bench->launch_count = launch_count;
  bench->exports.count = 0;
  bench->twin.kernels = NULL;
  return arena_guard(bench->legs->arena, list_exports, bench, error);
}

void bench_turn_to(struct bench *bench, const struct leg *leg) {
  bench->progress->leg = leg->position;
  atomic_store(&bench->progress->groups_done, 0);
  atomic_fetch_add(&bench->progress->heartbeat, 1);
}

struct leg *bench_native_leg(const struct bench *bench) {
  struct leg *first = bench->legs->items, *leg = first->is_native ? first : first + 1;
  return leg->kernels ? leg : NULL;
}

struct leg *bench_twin(struct bench *bench) {
  struct leg *twin = &bench->twin, *leg = bench_native_leg(bench);
  struct error ignored;
  if (twin->kernels)
    return twin;
  if (!leg_is_loaded(twin) || twin->options.only_kernel != leg->options.only_kernel) {
    struct native_program *earlier = twin->native_program;
    *twin = *leg;
    twin->native_program = earlier;
    twin->kernels = NULL;
    bench_turn_to(bench, twin);
    if (!leg_load(bench->legs->arena, twin, leg->options, &ignored))
      return NULL;
  }
  struct kernel **kernels = ARENA_ARRAY(bench->legs->arena, struct kernel *, bench->launch_count);
  for (size_t i = 0; kernels && i < bench->launch_count; i++) {
    kernels[i] = leg_kernel(twin, leg->kernels[i]->signature, &ignored);
    if (!kernels[i])
      return NULL;
  }
  twin->kernels = kernels;
  return kernels ? twin : NULL;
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

static struct settings settings_for(const struct bench *bench, const struct leg *leg,
                                    struct manner manner) {
  const uint64_t steps = bench->settings.step_limit;
  const bool gets_more =
      leg->position != LEG_FIRST && !manner.is_brief && steps < UINT64_MAX / STEP_ALLOWANCE;
  return (struct settings){
      .threads = 1,
      .checks = leg->is_native || manner.in_batches ? 0 : CHECK_RACES | CHECK_UNINITIALIZED,
      .sub_group_size = bench->settings.sub_group_size,
      .step_limit = gets_more ? steps * STEP_ALLOWANCE : steps,
      .canonical = !manner.in_batches,
  };
}

static bool keep_exports(const struct bench *bench, const struct leg *leg, struct job *job) {
  VECTOR_FOR_EACH (wanted, &bench->exports) {
    const uint8_t *bytes = leg_export_bytes(leg, *wanted);
    const struct job_object object = {
        .kind = PARAMETER_BUFFER,
        .name = wanted->name,
        .element = {SCALAR_NONE, 1},
        .data = bytes ? arena_copy(job->arena, bytes, wanted->size) : NULL,
        .size = wanted->size,
    };
    if ((bytes && !object.data) || !VECTOR_PUSH(job->arena, &job->objects, object))
      return false;
  }
  return true;
}

static uint64_t hash_exports(const struct bench *bench, const struct leg *leg) {
  uint64_t hash = 0;
  VECTOR_FOR_EACH (wanted, &bench->exports) {
    const uint8_t *bytes = leg_export_bytes(leg, *wanted);
    hash = bytes ? hash_bytes(hash, bytes, wanted->size) : hash;
  }
  return hash;
}

static enum launch_outcome run_job(struct bench *bench, struct leg *leg, const struct launch *model,
                                   struct observation *observation) {
  struct job *job = observation->job;
  ignore_restricted(leg, job, observation->trace);
  leg_reset(leg, job->launches.count);
  const uint64_t exports_before = hash_exports(bench, leg);
  const enum launch_outcome outcome =
      job_run(job, bench->device, leg->kernels, model, &observation->error);
  observation->changed_exports = hash_exports(bench, leg) != exports_before;
  print_buffer_take(model->prints, &observation->printed);
  return keep_exports(bench, leg, job) || error_out_of_memory(&observation->error) ? outcome
                                                                                   : LAUNCH_FAILED;
}

void bench_run(struct bench *bench, struct leg *leg, const struct job *job, struct manner manner,
               struct observation *observation) {
  const bool is_traced = !manner.in_batches && !has_concurrent_launches(job);
  bench_turn_to(bench, leg);
  observation->outcome = LAUNCH_FAILED;
  observation->job = job_copy(job, &observation->error);
  observation->findings = findings_create();
  observation->trace = sync_trace_create();
  const struct launch model = {
      .settings = settings_for(bench, leg, manner),
      .findings = observation->findings,
      .prints = print_buffer_create(),
      .observe_sync = is_traced ? sync_trace_add : NULL,
      .observe_memory = is_traced ? sync_trace_add_access : NULL,
      .observer = observation->trace,
      .groups_done = &bench->progress->groups_done,
  };
  if (leg->is_native)
    leg_probe(leg)->choices = manner.choices;
  if (observation->job && model.findings && model.prints && model.observer)
    observation->outcome = run_job(bench, leg, &model, observation);
  else
    error_out_of_memory(&observation->error);
  print_buffer_destroy(model.prints);
  if (leg->is_native)
    observation->probe = *leg_probe(leg);
}

void bench_count_launch(struct bench *bench, enum diff_verdict verdict,
                        struct diff_result *result) {
  struct leg *leg = bench_native_leg(bench);
  const bool counts = verdict <= DIFF_NOTHING_OBSERVABLE || verdict == DIFF_DIFFER;
  result->launches++;
  result->launches_compared += counts;
  if (!leg)
    return;
  result->block_count = leg_facts(leg, 0)->block_count;
  if (counts)
    result->blocks_covered = leg->native->cover_blocks(leg->kernels[0]);
}
