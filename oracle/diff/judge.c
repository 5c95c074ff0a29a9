#include "oracle/diff/judge.h"

#include "oracle/diff/compare.h"
#include "oracle/diff/result.h"

#include <string.h>

// A translation may turn an operation into a loop.
enum { STEP_ALLOWANCE = 16, SPLIT_WAYS = 3 };

struct trial {
  struct bench *bench;
  const struct job *job;
  struct leg *legs;
  size_t leg_count;
  struct observation seen[MAX_LEGS];

  // These take more runs, so they are made only once two legs disagree.
  bool has_second_look;
  struct variants variants;
  struct observation unfused[SPLIT_WAYS];
  size_t unfused_count;
};

void bench_turn_to(struct bench *bench, const struct leg *leg) {
  bench->progress->leg = leg - bench->legs->items;
  atomic_fetch_add(&bench->progress->heartbeat, 1);
}

struct leg *bench_native_leg(const struct bench *bench) {
  struct leg *leg = &bench->legs->items[!bench->legs->items[0].is_native];
  return leg->kernels ? leg : NULL;
}

static void run_leg(struct trial *trial, struct leg *leg, struct observation *observation) {
  struct settings settings = trial->bench->settings;
  if (leg != trial->legs && settings.step_limit < UINT64_MAX / STEP_ALLOWANCE)
    settings.step_limit *= STEP_ALLOWANCE;
  bench_turn_to(trial->bench, leg);
  leg_run(leg, trial->bench->device, trial->job, &settings, observation);
}

static void run_with(struct trial *trial, struct leg *leg, struct native_choices choices,
                     struct observation *observation) {
  struct native_probe *probe = leg->native->probe(leg->native_program);
  probe->choices = choices;
  run_leg(trial, leg, observation);
  probe->choices = (struct native_choices){0};
}

// A second copy of the program has every object at another address.
static void run_elsewhere(struct trial *trial, struct leg *leg, struct observation *observation) {
  const size_t count = trial->job->launches.count;
  struct kernel **kernels = ARENA_ARRAY(trial->bench->legs->arena, struct kernel *, count);
  struct leg original = *leg;
  const char *only_kernel = count == 1 ? leg->kernels[0]->signature->name : NULL;
  bool ready = leg_load(leg, only_kernel, &observation->error) && kernels;
  for (size_t i = 0; ready && i < count; i++)
    ready = (kernels[i] = leg_kernel(leg, original.kernels[i]->signature, &observation->error));
  leg->kernels = kernels;
  if (ready)
    run_leg(trial, leg, observation);
  observation->probe = (struct native_probe){0}; // it points into the program
  leg_unload(leg);
  *leg = original;
}

static void note_habits(const struct leg *leg, size_t launch_count, bool *contracts,
                        bool *exposes_addresses) {
  for (size_t launch = 0; launch < launch_count; launch++) {
    const struct native_facts *facts = leg->native->facts(leg->kernels[launch]);
    *exposes_addresses |= facts->exposes_addresses;
    for (size_t i = 0; i < facts->operation_count; i++)
      *contracts |= strcmp(facts->operations[i].name, "mad") == 0 ||
                    strstr(facts->operations[i].name, "fmuladd");
  }
}

static void keep_variant(struct variants *variants) {
  variants->count += variants->others[variants->count].job != NULL;
}

static void take_second_look(struct trial *trial) {
  static const uint8_t fills[] = {0xff, 0x5a};
  struct leg *leg = bench_native_leg(trial->bench);
  struct variants *variants = &trial->variants;
  trial->has_second_look = true;
  if (!leg || !trial->seen[leg - trial->legs].job)
    return;
  bool contracts = false, exposes_addresses = false;
  note_habits(leg, trial->job->launches.count, &contracts, &exposes_addresses);
  variants->base = &trial->seen[leg - trial->legs];
  variants->only_in_structs = leg != trial->legs && leg->is_compared; // or it would excuse itself
  for (size_t i = 0; i < COUNT_OF(fills); i++) {
    run_with(trial, leg, (struct native_choices){fills[i]}, &variants->others[variants->count]);
    keep_variant(variants);
  }
  if (exposes_addresses) {
    run_elsewhere(trial, leg, &variants->others[variants->count]);
    variants->moves_addresses = variants->others[variants->count].job != NULL;
    keep_variant(variants);
  }
  for (unsigned way = 1; contracts && !variants->only_in_structs && way <= SPLIT_WAYS; way++) {
    struct observation *unfused = &trial->unfused[trial->unfused_count++];
    run_with(trial, leg, (struct native_choices){0, way & 1, way >> 1}, unfused);
  }
}

static bool results_differ(struct trial *trial, const struct observation *found,
                           struct difference *difference) {
  if (!observations_differ(trial->seen, found, &trial->variants, difference))
    return false;
  if (!trial->has_second_look)
    take_second_look(trial);
  for (size_t i = 0; i < trial->unfused_count; i++)
    if (trial->unfused[i].outcome == LAUNCH_FINISHED &&
        !observations_differ(&trial->unfused[i], found, &trial->variants, difference))
      return false;
  return observations_differ(trial->seen, found, &trial->variants, difference);
}

static bool has_run(const struct trial *trial, size_t index) {
  return index < trial->leg_count && trial->legs[index].kernels && !trial->legs[index].is_control;
}

// Whether what the original left open may explain a mismatch.
static bool is_open(const struct trial *trial) {
  const struct leg *leg = bench_native_leg(trial->bench);
  return leg && trial->seen[leg - trial->legs].probe.used_open_value;
}

// SPIR-V has no freeze, so poison that the original froze comes back unfrozen.
static bool is_troubled(const struct trial *trial, size_t index) {
  const struct observation *seen = &trial->seen[index];
  return seen->outcome != LAUNCH_FINISHED || observation_finding(seen) ||
         (seen->probe.undefined && (index < 2 || !is_open(trial)));
}

static bool original_varies(struct trial *trial) {
  struct difference difference;
  if (!trial->has_second_look)
    take_second_look(trial);
  for (size_t i = 0; i < trial->variants.count; i++)
    if (observation_finding(&trial->variants.others[i]) ||
        observations_differ(trial->variants.base, &trial->variants.others[i], &(struct variants){0},
                            &difference))
      return true;
  return false;
}

static bool control_is_clean(struct trial *trial) {
  struct leg *control = &trial->legs[trial->leg_count - 1];
  struct observation *seen = &trial->seen[trial->leg_count - 1];
  if (!control->is_control || !control->kernels)
    return false;
  run_leg(trial, control, seen);
  return observation_is_clean(seen);
}

// The second leg's engine sees faults that the first's cannot, so what it finds may well be in the
// original. It is the translation's doing only if the control is free of it, or if the first
// engine sees it in the round trip too.
static bool trouble_is_inherited(struct trial *trial) {
  const struct finding *finding = observation_finding(&trial->seen[1]);
  struct difference difference;
  if (!trial->legs[1].is_compared)
    return true;
  if (trial->legs[1].is_native)
    return trial->seen[1].probe.undefined && !control_is_clean(trial);
  if (finding && finding->kind == FINDING_DATA_RACE && control_is_clean(trial))
    return false;
  if (finding && finding->kind >= FINDING_DATA_RACE &&
      (!results_differ(trial, &trial->seen[1], &difference) || original_varies(trial)))
    return true;
  return !has_run(trial, 2) ||
         (!is_troubled(trial, 2) && !results_differ(trial, &trial->seen[2], &difference));
}

static bool is_weakened(struct trial *trial, size_t index, struct diff_result *result) {
  struct weakening weakening;
  const bool weakened =
      trial->legs[index].is_compared && trial->seen[index].outcome == LAUNCH_FINISHED &&
      sync_trace_find_weakening(trial->seen->trace, trial->seen[index].trace, &weakening);
  if (weakened)
    explain_weakening(trial->bench, &trial->legs[index], &weakening, result);
  return weakened;
}

static bool reads_uninitialized(const struct observation *observation) {
  for (size_t i = 0; i < findings_count(observation->findings); i++)
    if (findings_get(observation->findings, i)->kind == FINDING_UNINITIALIZED)
      return true;
  return false;
}

// Each of the next three returns true if it has given a verdict.

static bool judge_trouble(struct trial *trial, size_t index, struct diff_result *result) {
  const struct leg *leg = &trial->legs[index];
  const struct observation *seen = &trial->seen[index];
  const struct finding *finding = observation_finding(seen);
  // A lost barrier shows as a race.
  const bool only_races = finding && finding->kind == FINDING_DATA_RACE &&
                          !(reads_uninitialized(seen) && original_varies(trial));
  if (only_races && is_weakened(trial, index, result))
    return true;
  if (!is_troubled(trial, index))
    return false;
  const bool is_inherited = (index == 1 ? trouble_is_inherited(trial)
                                        : !leg->is_compared && (leg->is_native || !finding));
  explain_trouble(trial->bench, leg, seen, !is_inherited, result);
  return true;
}

static bool judge_results(struct trial *trial, size_t index, struct diff_result *result) {
  struct difference difference;
  if (!trial->legs[index].is_compared)
    return false;
  if (!results_differ(trial, &trial->seen[index], &difference))
    return is_weakened(trial, index, result);
  if (is_open(trial))
    result_give(result, DIFF_UNDEFINED, NULL, "open-value",
                "the result may depend on frozen poison, an address, or a NaN or an infinity");
  else if (!is_weakened(trial, index, result))
    explain_difference(trial->bench, trial->job, &trial->legs[index], trial->seen,
                       &trial->seen[index], &difference, result);
  return true;
}

static bool judge_trace_size(const struct trial *trial, size_t index, struct diff_result *result) {
  const bool is_cut =
      sync_trace_failed(trial->seen->trace) || sync_trace_failed(trial->seen[index].trace);
  if (is_cut)
    result_give(result, DIFF_UNSUPPORTED, &trial->legs[index], "size",
                "there are too many barriers, fences and atomics to record");
  return is_cut;
}

static bool depends_on_order(const struct trial *trial, const struct observation *seen) {
  VECTOR_FOR_EACH (object, &trial->job->objects) {
    if (object->kind == PARAMETER_PIPE)
      return true;
  }
  return has_concurrent_launches(trial->job) || sync_trace_has_atomics(seen->trace);
}

// The canonical order takes one work-item at a time, so it does not test the interpreter as `run`
// uses it. Where no order can change the result, the SPIR-V runs once more in whole batches.
static bool judge_batches(struct trial *trial, struct diff_result *result) {
  const size_t index = trial->legs->is_native;
  if (!has_run(trial, index) || depends_on_order(trial, &trial->seen[index]))
    return false;
  struct leg *leg = &trial->legs[index];
  struct observation batched = {0};
  struct difference difference;
  trial->bench->settings.canonical = false;
  run_leg(trial, leg, &batched);
  trial->bench->settings.canonical = true;
  bool differs = !observation_is_clean(&batched);
  if (differs) {
    explain_trouble(trial->bench, leg, &batched, true, result);
  } else if (results_differ(trial, &batched, &difference) && !is_open(trial)) {
    explain_difference(trial->bench, trial->job, leg, trial->seen, &batched, &difference, result);
    differs = true;
  }
  if (differs) {
    const struct diff_result found = *result;
    result_give(result, DIFF_ENGINE_FAILED, leg, "batches",
                "the interpreter is right only one work-item at a time: %s", found.message);
    RESULT_SET(result, place, "%s", found.place);
  }
  observation_free(&batched);
  return differs;
}

static void judge_trial(struct trial *trial, struct diff_result *result) {
  run_leg(trial, trial->legs, trial->seen);
  if (!observation_is_clean(trial->seen)) {
    explain_trouble(trial->bench, trial->legs, trial->seen, false, result);
    return;
  }
  for (size_t i = 1; i < trial->leg_count; i++)
    if (has_run(trial, i))
      run_leg(trial, &trial->legs[i], &trial->seen[i]);
  for (size_t i = 1; i < trial->leg_count; i++) {
    if (has_run(trial, i) && trial->seen[i].outcome == LAUNCH_FAILED) {
      explain_trouble(trial->bench, &trial->legs[i], &trial->seen[i], false, result);
      return;
    }
  }
  for (size_t i = 1; i < trial->leg_count; i++)
    if (has_run(trial, i) && (judge_trouble(trial, i, result) || judge_results(trial, i, result) ||
                              judge_trace_size(trial, i, result)))
      return;
  if (judge_batches(trial, result))
    return;
  if (observation_shows_anything(trial->seen, trial->job, &trial->variants))
    result_give(result, DIFF_AGREE, NULL, "", "%s", "");
  else
    result_give(
        result, DIFF_NOTHING_OBSERVABLE, NULL, "",
        "the kernel leaves no defined result in memory, pipes or printf, and does not synchronize");
}

void judge(struct bench *bench, const struct job *job, struct diff_result *result) {
  struct trial trial = {bench, job, bench->legs->items, bench->legs->count};
  judge_trial(&trial, result);
  if (result->verdict != DIFF_AGREE) {
    struct text launch = {0};
    job_format_command(&launch, job);
    if (launch.size < sizeof result->launch)
      RESULT_SET(result, launch, "%s", text_string(&launch));
    text_free(&launch);
  }
  for (size_t i = 0; i < MAX_LEGS; i++)
    observation_free(&trial.seen[i]);
  for (size_t i = 0; i < MAX_VARIANTS; i++)
    observation_free(&trial.variants.others[i]);
  for (size_t i = 0; i < SPLIT_WAYS; i++)
    observation_free(&trial.unfused[i]);
}
