// Each stage reruns the original under one kind of open choice; see run_next_stage for their order.
#include "oracle/diff/reruns.h"

#include <string.h>

// NULL if it did not get to its end, since its results then say nothing of the others.
static const struct observation *rerun(struct reruns *reruns, struct leg *leg,
                                       struct native_choices choices,
                                       struct observation *observation) {
  executor_run(reruns->executor, leg, reruns->job, (struct run_mode){.choices = choices},
               observation);
  const bool is_finished = observation->outcome == LAUNCH_FINISHED;
  reruns->has_fault |= !is_finished;
  return is_finished ? observation : NULL;
}

static void mark_nans(struct reruns *reruns, struct leg *leg) {
  reruns->variants.marked =
      rerun(reruns, leg, (struct native_choices){.marks_nans = true}, &reruns->marked);
}

static void change_fill(struct reruns *reruns, struct leg *leg) {
  static const uint8_t fills[MAX_FILLS] = {0xff, TRANSLATION_FILL};
  struct variants *variants = &reruns->variants;
  variants->base = &reruns->seen[leg->position];
  variants->only_in_structs = !leg->is_given && leg->is_compared; // or it would excuse itself
  for (size_t i = 0; i < MAX_FILLS; i++)
    variants->filled[i] =
        rerun(reruns, leg, (struct native_choices){.fill = fills[i]}, &reruns->filled[i]);
}

static void move_objects(struct reruns *reruns, struct leg *leg) {
  bool exposes_addresses = false;
  for (size_t launch = 0; launch < reruns->executor->launch_count; launch++)
    exposes_addresses |= leg_facts(leg, launch)->exposes_addresses;
  struct leg *relocated = exposes_addresses ? executor_relocated_leg(reruns->executor) : NULL;
  reruns->variants.address_bytes = leg->kernels[0]->signature->address_bits / 8;
  if (relocated)
    reruns->variants.moved = rerun(reruns, relocated, (struct native_choices){0}, &reruns->moved);
}

static bool may_fuse(const struct executor *executor, const struct leg *leg) {
  for (size_t launch = 0; launch < executor->launch_count; launch++) {
    const struct native_facts *facts = leg_facts(leg, launch);
    for (size_t i = 0; i < facts->operation_count; i++)
      if (strcmp(facts->operations[i].name, "mad") == 0 ||
          strstr(facts->operations[i].name, "fmuladd"))
        return true;
  }
  return false;
}

static void unfuse(struct reruns *reruns, struct leg *leg) {
  static const struct native_choices ways[UNFUSED_WAYS] = {
      {.split_fmuladd = true}, {.split_mad = true}, {.split_fmuladd = true, .split_mad = true}};
  if (reruns->variants.only_in_structs || !may_fuse(reruns->executor, leg))
    return;
  for (size_t i = 0; i < UNFUSED_WAYS; i++)
    executor_run(reruns->executor, leg, reruns->job, (struct run_mode){.choices = ways[i]},
                 &reruns->unfused[i]);
}

static void relax(struct reruns *reruns, struct leg *leg) {
  if (reruns->variants.only_in_structs || !reruns->seen[leg->position].probe.inexact_results)
    return;
  for (unsigned way = 0; way < FAST_MATH_WAYS; way++)
    reruns->variants.relaxed[way] = rerun(
        reruns, leg, (struct native_choices){.fast_math_way = way + 1}, &reruns->relaxed[way]);
}

// False if there is none left.
static bool run_next_stage(struct reruns *reruns) {
  static void (*const stages[])(struct reruns *, struct leg *) = {mark_nans, change_fill,
                                                                  move_objects, unfuse, relax};
  struct leg *leg = executor_native_leg(reruns->executor);
  if (reruns->stages_done == COUNT_OF(stages))
    return false;
  if (leg && reruns->seen[leg->position].outcome == LAUNCH_FINISHED)
    stages[reruns->stages_done](reruns, leg);
  reruns->stages_done++;
  return true;
}

static bool matches_unfused(const struct reruns *reruns, const struct observation *found) {
  struct difference ignored;
  for (const struct observation *unfused = reruns->unfused;
       unfused < reruns->unfused + UNFUSED_WAYS; unfused++)
    if (unfused->job && unfused->outcome == LAUNCH_FINISHED &&
        !observations_differ(unfused, found, &reruns->variants, &ignored))
      return true;
  return false;
}

bool reruns_differ(struct reruns *reruns, const struct observation *found,
                   struct difference *difference) {
  const struct observation *expected = &reruns->seen[LEG_FIRST];
  reruns->variants.ulps = reruns->executor->ulps;
  const struct variants *variants = reruns->stages_done ? &reruns->variants : NULL;
  while (observations_differ(expected, found, variants, difference)) {
    if (!run_next_stage(reruns))
      return !matches_unfused(reruns, found);
    variants = &reruns->variants;
  }
  reruns->excused_by_fast_math |= reruns->relaxed[0].job != NULL;
  return false;
}

bool reruns_vary(struct reruns *reruns) {
  const struct variants *variants = &reruns->variants;
  struct difference ignored;
  while (run_next_stage(reruns))
    continue;
  for (size_t i = 0; i < MAX_FILLS; i++)
    if (variants->filled[i] &&
        observations_differ(variants->base, variants->filled[i], NULL, &ignored))
      return true;
  return reruns->has_fault ||
         (variants->moved && observations_differ(variants->base, variants->moved, NULL, &ignored));
}

bool reruns_leave_open(const struct reruns *reruns) {
  const struct leg *leg = executor_native_leg(reruns->executor);
  return reruns->has_fault || (leg && reruns->seen[leg->position].probe.used_open_value);
}

void reruns_free(struct reruns *reruns) {
  observation_free(&reruns->marked);
  observation_free(&reruns->moved);
  for (size_t i = 0; i < MAX_FILLS; i++)
    observation_free(&reruns->filled[i]);
  for (size_t i = 0; i < UNFUSED_WAYS; i++)
    observation_free(&reruns->unfused[i]);
  for (size_t i = 0; i < FAST_MATH_WAYS; i++)
    observation_free(&reruns->relaxed[i]);
}
