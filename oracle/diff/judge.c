// Each function named judge_ returns true if it has given the verdict.
#include "oracle/diff/judge.h"

#include "oracle/diff/explain.h"
#include "oracle/diff/reruns.h"
#include "oracle/diff/result.h"

struct trial {
  struct bench *bench;
  const struct job *job;
  struct leg *legs;
  struct observation seen[MAX_LEGS];
  struct reruns reruns;
  struct diff_result *result;
};

static bool can_run(const struct trial *trial, enum leg_position position) {
  return position < trial->bench->legs->count && trial->legs[position].kernels;
}

// As opposed to the control.
static bool is_on_trial(const struct trial *trial, enum leg_position position) {
  return can_run(trial, position) && !trial->legs[position].is_control;
}

static void run_leg(struct trial *trial, struct leg *leg) {
  const bool is_filled = leg->is_compared && leg != bench_native_leg(trial->bench);
  struct manner manner = {.is_brief = true, .choices.fill = is_filled ? TRANSLATION_FILL : 0};
  struct observation *seen = &trial->seen[leg->position];
  bench_run(trial->bench, leg, trial->job, manner, seen);
  // The interpreter goes on after a bad access, and more steps would only add more of those.
  const struct finding *finding = observation_finding(seen);
  if (leg->position == LEG_FIRST || seen->outcome != LAUNCH_OVER_LIMIT ||
      (finding && finding->kind != FINDING_NON_TERMINATION))
    return;
  observation_free(seen);
  manner.is_brief = false;
  bench_run(trial->bench, leg, trial->job, manner, seen);
}

static bool results_differ(struct trial *trial, enum leg_position position) {
  struct difference ignored;
  return reruns_differ(&trial->reruns, &trial->seen[position], &ignored);
}

// SPIR-V has no freeze, so poison that the original froze comes back unfrozen.
static bool is_troubled(const struct trial *trial, enum leg_position position) {
  const struct observation *seen = &trial->seen[position];
  return seen->outcome != LAUNCH_FINISHED || observation_finding(seen) ||
         (seen->probe.undefined && (position < LEG_THIRD || !reruns_leave_open(&trial->reruns)));
}

// Only the interpreter sees these.
static bool is_race_or_uninitialized(const struct finding *finding) {
  return finding && (finding->kind == FINDING_DATA_RACE || finding->kind == FINDING_UNINITIALIZED);
}

static bool has_clean_control(const struct trial *trial) {
  return can_run(trial, LEG_FOURTH) && trial->legs[LEG_FOURTH].is_control &&
         observation_is_clean(&trial->seen[LEG_FOURTH]);
}

// The second leg's engine sees faults that the first's cannot, so what it finds may well be in the
// original. It is the translation's doing only if the control is free of it, or if the first
// engine sees it in the round trip too.
static bool trouble_is_inherited(struct trial *trial) {
  const struct leg *leg = &trial->legs[LEG_SECOND];
  const struct finding *finding = observation_finding(&trial->seen[LEG_SECOND]);
  if (!leg->is_compared)
    return true;
  if (leg->is_native)
    return trial->seen[LEG_SECOND].probe.undefined && !has_clean_control(trial);
  if (finding && finding->kind == FINDING_DATA_RACE && has_clean_control(trial))
    return false;
  if (is_race_or_uninitialized(finding) && !has_clean_control(trial) &&
      (!results_differ(trial, LEG_SECOND) || reruns_vary(&trial->reruns)))
    return true;
  return !is_on_trial(trial, LEG_THIRD) ||
         (!is_troubled(trial, LEG_THIRD) && !results_differ(trial, LEG_THIRD));
}

// A launch that is undefined is not compared, even if a translation happens to hide that. The
// control adds what only the other engine can see.
static bool judge_original(struct trial *trial) {
  struct leg *witness = &trial->legs[LEG_FIRST];
  run_leg(trial, witness);
  if (observation_is_clean(&trial->seen[LEG_FIRST])) {
    witness = &trial->legs[LEG_FOURTH];
    if (!can_run(trial, LEG_FOURTH) || !witness->is_control)
      return false;
    const struct observation *seen = &trial->seen[LEG_FOURTH];
    run_leg(trial, witness);
    if (!seen->probe.undefined && !is_race_or_uninitialized(observation_finding(seen)))
      return false;
  }
  explain_trouble(trial->bench, witness, &trial->seen[witness->position], false, trial->result);
  return true;
}

static bool judge_engine(struct trial *trial, enum leg_position position) {
  run_leg(trial, &trial->legs[position]);
  const bool has_failed = trial->seen[position].outcome == LAUNCH_FAILED;
  if (has_failed)
    explain_trouble(trial->bench, &trial->legs[position], &trial->seen[position], false,
                    trial->result);
  return has_failed;
}

static bool judge_synchronization(struct trial *trial, enum leg_position position) {
  const struct leg *leg = &trial->legs[position];
  struct sync_trace *original = trial->seen[LEG_FIRST].trace, *trace = trial->seen[position].trace;
  struct weakening weakening;
  if (!leg->is_compared || trial->seen[position].outcome != LAUNCH_FINISHED ||
      !weakening_find(original, trace, &weakening))
    return false;
  explain_weakening(trial->bench, leg, original, &weakening, trial->result);
  return true;
}

static bool judge_trouble(struct trial *trial, enum leg_position position) {
  const struct leg *leg = &trial->legs[position];
  const struct observation *seen = &trial->seen[position];
  const struct finding *finding = observation_finding(seen);
  // A lost barrier shows as a race.
  const bool only_races =
      finding && finding->kind == FINDING_DATA_RACE &&
      !(observation_has(seen, FINDING_UNINITIALIZED) && reruns_vary(&trial->reruns));
  if (only_races && judge_synchronization(trial, position))
    return true;
  if (!is_troubled(trial, position))
    return false;
  const bool is_inherited = position == LEG_SECOND
                                ? trouble_is_inherited(trial)
                                : !leg->is_compared && (leg->is_native || !finding);
  explain_trouble(trial->bench, leg, seen, !is_inherited, trial->result);
  return true;
}

static bool judge_results(struct trial *trial, enum leg_position position) {
  const struct leg *leg = &trial->legs[position];
  struct difference difference;
  if (!leg->is_compared)
    return false;
  if (!reruns_differ(&trial->reruns, &trial->seen[position], &difference))
    return judge_synchronization(trial, position);
  if (reruns_leave_open(&trial->reruns))
    result_give(trial->result, DIFF_UNDEFINED, NULL, "open-value",
                "the result may depend on frozen poison, an address, or a NaN or an infinity");
  else if (!judge_synchronization(trial, position))
    explain_difference(trial->bench, trial->job, leg, &trial->seen[LEG_FIRST],
                       &trial->seen[position], &difference, trial->result);
  return true;
}

static bool judge_trace_size(struct trial *trial, enum leg_position position) {
  const bool is_cut = trial->seen[LEG_FIRST].trace->failed || trial->seen[position].trace->failed;
  if (is_cut)
    result_give(trial->result, DIFF_UNSUPPORTED, &trial->legs[position], "size",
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

static bool judge_batched_run(struct trial *trial, const struct leg *leg,
                              const struct observation *batched) {
  struct diff_result found = *trial->result;
  struct difference difference;
  if (!observation_is_clean(batched))
    explain_trouble(trial->bench, leg, batched, true, &found);
  else if (reruns_differ(&trial->reruns, batched, &difference) &&
           !reruns_leave_open(&trial->reruns))
    explain_difference(trial->bench, trial->job, leg, &trial->seen[LEG_FIRST], batched, &difference,
                       &found);
  else
    return false;
  result_give(trial->result, DIFF_ENGINE_FAILED, leg, "batches",
              "the interpreter is right only one work-item at a time: %s", found.message);
  RESULT_SET(trial->result, place, "%s", found.place);
  return true;
}

// The canonical order takes one work-item at a time, so it does not test the interpreter as `run`
// uses it. Where no order can change the result, the SPIR-V runs once more in whole batches.
static bool judge_batches(struct trial *trial) {
  const enum leg_position position = trial->legs[LEG_FIRST].is_native ? LEG_SECOND : LEG_FIRST;
  if (!is_on_trial(trial, position) || depends_on_order(trial, &trial->seen[position]))
    return false;
  struct observation batched = {0};
  bench_run(trial->bench, &trial->legs[position], trial->job, (struct manner){.in_batches = true},
            &batched);
  const bool differs = judge_batched_run(trial, &trial->legs[position], &batched);
  observation_free(&batched);
  return differs;
}

static bool judge_translations(struct trial *trial) {
  for (enum leg_position position = LEG_SECOND; position < MAX_LEGS; position++)
    if (is_on_trial(trial, position) && judge_engine(trial, position))
      return true;
  for (enum leg_position position = LEG_SECOND; position < MAX_LEGS; position++)
    if (is_on_trial(trial, position) &&
        (judge_trouble(trial, position) || judge_results(trial, position) ||
         judge_trace_size(trial, position)))
      return true;
  return false;
}

static void give_agreement(struct trial *trial) {
  if (observation_shows_anything(&trial->seen[LEG_FIRST], trial->job, &trial->reruns.variants))
    result_give(trial->result, DIFF_AGREE, NULL, "", "%s", "");
  else
    result_give(
        trial->result, DIFF_NOTHING_OBSERVABLE, NULL, "",
        "the kernel leaves no defined result in memory, pipes or printf, and does not synchronize");
}

// A launch too long to keep is left out, and is derived again in a replay.
static void keep_launch(const struct job *job, struct diff_result *result) {
  struct text launch = {0};
  job_format_command(&launch, job);
  if (launch.size < sizeof result->launch)
    RESULT_SET(result, launch, "%s", text_string(&launch));
  text_free(&launch);
}

void judge(struct bench *bench, const struct job *job, struct diff_result *result) {
  struct trial trial = {bench, job, bench->legs->items, .reruns = {bench, job, trial.seen},
                        .result = result};
  if (!judge_original(&trial) && !judge_translations(&trial) && !judge_batches(&trial))
    give_agreement(&trial);
  if (result->verdict != DIFF_AGREE)
    keep_launch(job, result);
  reruns_free(&trial.reruns);
  for (size_t i = 0; i < MAX_LEGS; i++)
    observation_free(&trial.seen[i]);
}
