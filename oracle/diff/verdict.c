// The steps from the runs of one job to its verdict. In order:
//   1. The original must run clean, or there is nothing to compare with.
//   2. Each translation must run clean, leave the same results, and synchronize as strongly.
//   3. The interpreter must give those results in whole batches too.
//   4. If the request says `compile`, compiled code must match the interpreter.
//   5. A driver must give them too, within what a device is allowed.
// Each function named check_ returns true if it has given the verdict, which ends the steps.
#include "oracle/diff/verdict.h"

#include "oracle/diff/drivers.h"
#include "oracle/diff/explain.h"
#include "oracle/diff/leeway.h"
#include "oracle/diff/reruns.h"
#include "oracle/diff/result.h"
#include "oracle/diff/tiers.h"

struct verdict_trial {
  struct executor *executor;
  const struct job *job;
  struct leg *legs;
  struct observation seen[MAX_LEGS];
  struct reruns reruns;
  struct diff_result *result;
};

static bool can_run(const struct verdict_trial *trial, enum leg_position position) {
  return position < trial->executor->legs->count && trial->legs[position].kernels;
}

// As opposed to the control.
static bool is_under_test(const struct verdict_trial *trial, enum leg_position position) {
  return can_run(trial, position) && !trial->legs[position].is_control;
}

// The original reads zeros where nothing was written, and a translation reads other bytes. If those
// make its arithmetic undefined, that is no more than what it would have done in the original.
static void discount_fill(struct verdict_trial *trial, struct leg *leg, struct run_mode mode) {
  struct native_probe *probe = &trial->seen[leg->position].probe;
  struct observation unfilled = {0};
  mode.choices.fill = 0;
  executor_run(trial->executor, leg, trial->job, mode, &unfilled);
  if (observation_is_clean(&unfilled))
    probe->undefined = NULL;
  observation_free(&unfilled);
}

static void run_leg(struct verdict_trial *trial, struct leg *leg) {
  const bool is_filled = leg->is_compared && leg != executor_native_leg(trial->executor);
  struct run_mode mode = {
      .has_original_step_limit = true,
      .choices = {.fill = is_filled ? TRANSLATION_FILL : 0,
                  .requires_finite = leg->position >= LEG_THIRD && !leg->is_control},
  };
  struct observation *seen = &trial->seen[leg->position];
  executor_run(trial->executor, leg, trial->job, mode, seen);
  // The interpreter goes on after a bad access, and more steps would only add more of those.
  const struct finding *finding = observation_finding(seen);
  if (leg->position != LEG_FIRST && seen->outcome == LAUNCH_OVER_LIMIT &&
      (!finding || finding->kind == FINDING_NON_TERMINATION)) {
    observation_free(seen);
    mode.has_original_step_limit = false;
    executor_run(trial->executor, leg, trial->job, mode, seen);
  }
  if (is_filled && seen->probe.undefined && seen->outcome == LAUNCH_FINISHED)
    discount_fill(trial, leg, mode);
}

static bool results_differ(struct verdict_trial *trial, enum leg_position position) {
  struct difference ignored;
  return reruns_differ(&trial->reruns, &trial->seen[position], &ignored);
}

// LLVM IR that lets out the poison that the original froze.
static bool has_lost_freeze(const struct verdict_trial *trial, enum leg_position position) {
  const unsigned frozen_kinds = trial->seen[LEG_FIRST].probe.frozen_kinds;
  const unsigned escaped_kind = 1U << trial->seen[position].probe.undefined_kind;
  return trial->legs[position].is_compared && (frozen_kinds & escaped_kind);
}

// A value that the original leaves open may be one on which later arithmetic is undefined.
static bool is_unclean(const struct verdict_trial *trial, enum leg_position position) {
  const struct observation *seen = &trial->seen[position];
  if (seen->outcome != LAUNCH_FINISHED || observation_finding(seen))
    return true;
  return seen->probe.undefined && (position < LEG_THIRD || !reruns_leave_open(&trial->reruns) ||
                                   has_lost_freeze(trial, position));
}

// Only the interpreter sees these.
static bool is_race_or_uninitialized(const struct finding *finding) {
  return finding && (finding->kind == FINDING_DATA_RACE || finding->kind == FINDING_UNINITIALIZED);
}

static bool has_clean_control(const struct verdict_trial *trial) {
  return can_run(trial, LEG_FOURTH) && trial->legs[LEG_FOURTH].is_control &&
         observation_is_clean(&trial->seen[LEG_FOURTH]);
}

// The second leg's engine sees faults that the first's cannot, so what it finds may well be in the
// original. It is the translation's doing only if the control is free of it, or if the first
// engine sees it in the round trip too.
static bool original_may_be_at_fault(struct verdict_trial *trial) {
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
  return !is_under_test(trial, LEG_THIRD) ||
         (!is_unclean(trial, LEG_THIRD) && !results_differ(trial, LEG_THIRD));
}

// The native engine loses track of a pointer that a call takes past the end of its object. The
// interpreter still names the object, which a derived launch can then grow.
static enum leg_position leg_to_explain_original(struct verdict_trial *trial) {
  const struct finding *finding = observation_finding(&trial->seen[LEG_FIRST]);
  if (!trial->legs[LEG_FIRST].is_native || !finding || finding->kind != FINDING_INVALID_ACCESS ||
      !can_run(trial, LEG_SECOND))
    return LEG_FIRST;
  run_leg(trial, &trial->legs[LEG_SECOND]);
  finding = observation_finding(&trial->seen[LEG_SECOND]);
  return finding && finding->kind == FINDING_OUT_OF_BOUNDS ? LEG_SECOND : LEG_FIRST;
}

// A launch that is undefined is not compared, even if a translation happens to hide that. The
// control adds what only the other engine can see.
static bool check_original(struct verdict_trial *trial) {
  struct leg *original = &trial->legs[LEG_FIRST];
  run_leg(trial, original);
  if (!observation_is_clean(&trial->seen[LEG_FIRST])) {
    const enum leg_position position = leg_to_explain_original(trial);
    explain_unclean_run(trial->executor, &trial->legs[position], &trial->seen[position], false,
                        trial->result);
    return true;
  }
  struct leg *control = &trial->legs[LEG_FOURTH];
  if (!can_run(trial, LEG_FOURTH) || !control->is_control)
    return false;
  run_leg(trial, control);
  const struct observation *seen = &trial->seen[LEG_FOURTH];
  if (!seen->probe.undefined && !is_race_or_uninitialized(observation_finding(seen)))
    return false;
  explain_unclean_run(trial->executor, control, seen, false, trial->result);
  return true;
}

static bool check_engine(struct verdict_trial *trial, enum leg_position position) {
  run_leg(trial, &trial->legs[position]);
  const bool has_failed = trial->seen[position].outcome == LAUNCH_FAILED;
  if (has_failed)
    explain_unclean_run(trial->executor, &trial->legs[position], &trial->seen[position], false,
                        trial->result);
  return has_failed;
}

static bool check_synchronization(struct verdict_trial *trial, enum leg_position position) {
  const struct leg *leg = &trial->legs[position];
  struct sync_trace *original = trial->seen[LEG_FIRST].trace, *trace = trial->seen[position].trace;
  struct weakening weakening;
  if (!leg->is_compared || trial->seen[position].outcome != LAUNCH_FINISHED ||
      !weakening_find(original, trace, &weakening))
    return false;
  explain_weakening(trial->executor, leg, original, &weakening, trial->result);
  return true;
}

static bool check_clean_run(struct verdict_trial *trial, enum leg_position position) {
  const struct leg *leg = &trial->legs[position];
  const struct observation *seen = &trial->seen[position];
  const struct finding *finding = observation_finding(seen);
  // A lost barrier shows as a race.
  const bool only_races =
      finding && finding->kind == FINDING_DATA_RACE &&
      !(observation_has(seen, FINDING_UNINITIALIZED) && reruns_vary(&trial->reruns));
  if (only_races && check_synchronization(trial, position))
    return true;
  if (!is_unclean(trial, position))
    return false;
  // An optimiser may drop a test, or move a load, on the strength of a promise that was broken.
  if (position >= LEG_THIRD && trial->seen[LEG_FIRST].probe.broke_promise) {
    explain_open_value(leg->blame == BLAME_OPTIMIZER ? leg : NULL, trial->result);
    return true;
  }
  // A second file's own translation shows what the file's engine cannot see.
  const bool is_shown = leg->is_native ? seen->probe.undefined != NULL : finding != NULL;
  const bool is_from_original =
      position == LEG_SECOND ? original_may_be_at_fault(trial) : !leg->is_compared && !is_shown;
  explain_unclean_run(trial->executor, leg, seen, !is_from_original, trial->result);
  return true;
}

static bool check_results(struct verdict_trial *trial, enum leg_position position) {
  const struct leg *leg = &trial->legs[position];
  struct difference difference;
  if (!leg->is_compared)
    return false;
  if (!reruns_differ(&trial->reruns, &trial->seen[position], &difference))
    return check_synchronization(trial, position);
  if (reruns_leave_open(&trial->reruns))
    explain_open_value(leg->blame == BLAME_OPTIMIZER ? leg : NULL, trial->result);
  else if (check_synchronization(trial, position))
    return true;
  else if (leg->leeway.kinds)
    return leeway_check(&trial->reruns, leg, &trial->seen[position], trial->result);
  else
    explain_difference(trial->executor, trial->job, leg, &trial->seen[LEG_FIRST],
                       &trial->seen[position], &difference, trial->result);
  return true;
}

static bool check_trace_size(struct verdict_trial *trial, enum leg_position position) {
  const bool is_cut = trial->seen[LEG_FIRST].trace->failed || trial->seen[position].trace->failed;
  if (is_cut)
    result_give(trial->result, DIFF_UNSUPPORTED, &trial->legs[position], "size",
                "there are too many barriers, fences and atomics to record");
  return is_cut;
}

static bool has_object(const struct job *job, enum parameter_kind kind) {
  VECTOR_FOR_EACH (object, &job->objects) {
    if (object->kind == kind)
      return true;
  }
  return false;
}

static bool depends_on_order(const struct verdict_trial *trial, const struct observation *seen) {
  return has_object(trial->job, PARAMETER_PIPE) || has_concurrent_launches(trial->job) ||
         sync_trace_has_atomics(seen->trace);
}

static bool check_batched_run(struct verdict_trial *trial, const struct leg *leg,
                              const struct observation *batched) {
  struct diff_result found = *trial->result;
  struct difference difference;
  if (!observation_is_clean(batched))
    explain_unclean_run(trial->executor, leg, batched, true, &found);
  else if (reruns_differ(&trial->reruns, batched, &difference) &&
           !reruns_leave_open(&trial->reruns))
    explain_difference(trial->executor, trial->job, leg, &trial->seen[LEG_FIRST], batched,
                       &difference, &found);
  else
    return false;
  result_give(trial->result, DIFF_ENGINE_FAILED, leg, "batches",
              "the interpreter is right only one work-item at a time: %s", found.message);
  RESULT_SET(trial->result, place, "%s", found.place);
  return true;
}

// The canonical order takes one work-item at a time, so it does not test the interpreter as `run`
// uses it. Where no order can change the result, the SPIR-V runs once more in whole batches.
static bool check_batches(struct verdict_trial *trial) {
  const enum leg_position position = trial->legs[LEG_FIRST].is_native ? LEG_SECOND : LEG_FIRST;
  if (!is_under_test(trial, position) || depends_on_order(trial, &trial->seen[position]))
    return false;
  struct observation batched = {0};
  executor_run(trial->executor, &trial->legs[position], trial->job,
               (struct run_mode){.in_batches = true}, &batched);
  const bool differs = check_batched_run(trial, &trial->legs[position], &batched);
  observation_free(&batched);
  return differs;
}

static bool check_tiers(struct verdict_trial *trial) {
  const enum leg_position position = trial->legs[LEG_FIRST].is_native ? LEG_SECOND : LEG_FIRST;
  return trial->executor->settings.compile && is_under_test(trial, position) &&
         tiers_differ(trial->executor, &trial->legs[position], trial->job, trial->result);
}

static bool check_translations(struct verdict_trial *trial) {
  for (enum leg_position position = LEG_SECOND; position < MAX_LEGS; position++)
    if (is_under_test(trial, position) && check_engine(trial, position))
      return true;
  for (enum leg_position position = LEG_SECOND; position < MAX_LEGS; position++) {
    if (!is_under_test(trial, position))
      continue;
    if (check_clean_run(trial, position) || check_results(trial, position) ||
        check_trace_size(trial, position))
      return true;
  }
  return false;
}

static bool check_drivers(struct verdict_trial *trial) {
  struct drivers *drivers = trial->executor->drivers;
  return drivers && drivers_check(drivers, &trial->reruns, trial->result);
}

static bool orders_accesses(const struct sync_trace *trace) {
  VECTOR_FOR_EACH (event, &trace->events) {
    if (event->order != ORDER_RELAXED)
      return true;
  }
  return false;
}

static void note_unfollowed_accesses(struct verdict_trial *trial) {
  const struct sync_trace *trace = trial->seen[LEG_FIRST].trace;
  if (trace->lacks_accesses) {
    result_note(trial->result, "the order of loads and stores beyond the first part of the launch");
    return;
  }
  for (enum leg_position position = LEG_SECOND; position < MAX_LEGS; position++) {
    if (!is_under_test(trial, position) || !trial->legs[position].is_compared)
      continue;
    const char *name = sync_trace_unmatched_object(trace, trial->seen[position].trace);
    if (name)
      result_note(trial->result, "the order of the accesses of %s, which were not found in %s",
                  name, trial->legs[position].name);
  }
}

static void note_unchecked(struct verdict_trial *trial) {
  const struct sync_trace *trace = trial->seen[LEG_FIRST].trace;
  if (has_concurrent_launches(trial->job))
    result_note(trial->result, "barriers, fences and atomics, since launches run at the same time");
  if (orders_accesses(trace))
    note_unfollowed_accesses(trial);
  VECTOR_FOR_EACH (event, &trace->events) {
    if (event->memory & SYNC_IMAGE && has_object(trial->job, PARAMETER_IMAGE))
      result_note(trial->result, "on which side of a fence or a barrier each image access lies");
  }
  if (trial->executor->ulps && trial->reruns.stages_done)
    result_note(trial->result, "differences of up to %u units in the last place",
                trial->executor->ulps);
  if (trial->reruns.excused_by_fast_math)
    result_note(trial->result, "the last bits of results that fast-math flags leave inexact");
}

static void give_agreement(struct verdict_trial *trial) {
  note_unchecked(trial);
  if (observation_shows_anything(&trial->seen[LEG_FIRST], trial->job, &trial->reruns.variants))
    result_give(trial->result, DIFF_AGREE, NULL, "", "%s", "");
  else
    result_give(
        trial->result, DIFF_NOTHING_OBSERVABLE, NULL, "",
        "the kernel leaves no defined result in memory, pipes or printf, and does not synchronize");
}

// A launch that is too long, or that has pointers in its data, is derived again in a replay.
static void keep_launch(const struct job *job, struct diff_result *result) {
  VECTOR_FOR_EACH (object, &job->objects) {
    if (object->is_shared)
      return;
  }
  struct text launch = {0};
  job_format_command(&launch, job);
  if (launch.size < sizeof result->launch)
    RESULT_SET(result, launch, "%s", text_string(&launch));
  text_free(&launch);
}

void verdict_for_job(struct executor *executor, const struct job *job, struct diff_result *result) {
  struct verdict_trial trial = {executor, job, executor->legs->items,
                                .reruns = {executor, job, trial.seen}, .result = result};
  if (!check_original(&trial) && !check_translations(&trial) && !check_batches(&trial) &&
      !check_tiers(&trial) && !check_drivers(&trial))
    give_agreement(&trial);
  if (result->verdict != DIFF_AGREE)
    keep_launch(job, result);
  reruns_free(&trial.reruns);
  for (size_t i = 0; i < MAX_LEGS; i++)
    observation_free(&trial.seen[i]);
}
