#include "oracle/diff/leeway.h"

#include "oracle/diff/explain.h"
#include "oracle/diff/result.h"
#include "oracle/diff/tolerance.h"

#include <string.h>

enum { ORDERS = 16, WAYS = 32 };

struct leeway_search {
  struct reruns *reruns;
  const struct leg *leg;
  const struct observation *found;
  struct tolerance tolerance;
  struct variants variants;
  struct difference difference;
  bool has_inexact_results, has_order;
  unsigned habits_that_show; // a bit for each row of `habits`
  const char *open_cause;    // what keeps the runs from bounding a device's results, or NULL
};

static bool still_differs(struct leeway_search *search) {
  return observations_differ(&search->reruns->seen[LEG_FIRST], search->found, &search->variants,
                             &search->difference);
}

static struct leg *interpreted_leg(const struct executor *executor) {
  struct leg *legs = executor->legs->items;
  return &legs[legs[LEG_FIRST].is_native ? LEG_SECOND : LEG_FIRST];
}

// Without atomics, a kernel that has no race gives the same results in any order.
static void try_orders(struct leeway_search *search) {
  struct reruns *reruns = search->reruns;
  struct leg *leg = interpreted_leg(reruns->executor);
  if (!sync_trace_has_atomics(reruns->seen[LEG_FIRST].trace))
    return;
  if (!leg->kernels)
    search->open_cause = "the order of the work-items";
  for (unsigned seed = 1; leg->kernels && seed <= ORDERS && still_differs(search); seed++) {
    struct observation run = {0};
    executor_run(reruns->executor, leg, reruns->job,
                 (struct run_mode){.in_batches = true, .batch_width = 1, .seed = seed}, &run);
    if (!observation_is_clean(&run) ||
        tolerance_widen(&search->tolerance, &reruns->seen[leg->position], &run, CHOICE_OF_ORDER)) {
      search->has_order = true;
      search->open_cause = "the order of the work-items";
    }
    observation_free(&run);
  }
}

#define PADDING_NOTE "the fourth half that vstorea_half3 may write"
#define ILOGB_NOTE "which legal value ilogb gives for a zero or a NaN, and floats that depend on it"

// What a device decides once and for all, and what is then not checked.
static const struct device_habit {
  struct native_choices choices;
  enum run_choice choice;
  const char *note;
} habits[] = {
    // vstorea_half3 writes "the half3 value", which has the size of four halves. The two patterns
    // share no byte, so one of them changes any old value.
    {{.fourth_half = 0x5555}, CHOICE_OF_PADDING, PADDING_NOTE},
    {{.fourth_half = 0x2a2a}, CHOICE_OF_PADDING, PADDING_NOTE},
    {{.other_ilogb_of_zero = true}, CHOICE_OF_VALUES, ILOGB_NOTE},
    {{.other_ilogb_of_nan = true}, CHOICE_OF_VALUES, ILOGB_NOTE},
    {{.other_ilogb_of_zero = true, .other_ilogb_of_nan = true}, CHOICE_OF_VALUES, ILOGB_NOTE},
};

static void try_habits(struct leeway_search *search) {
  struct reruns *reruns = search->reruns;
  struct leg *leg = executor_native_leg(reruns->executor);
  for (unsigned i = 0; leg && i < COUNT_OF(habits) && still_differs(search); i++) {
    struct observation run = {0};
    executor_run(reruns->executor, leg, reruns->job,
                 (struct run_mode){.choices = habits[i].choices}, &run);
    if (observation_is_clean(&run) &&
        tolerance_widen(&search->tolerance, &reruns->seen[leg->position], &run, habits[i].choice))
      search->habits_that_show |= 1U << i;
    observation_free(&run);
  }
}

// Returns whether the run had anything to choose.
static bool try_way(struct leeway_search *search, struct leg *leg, unsigned way,
                    enum run_choice choice) {
  enum { ROUNDINGS = LEEWAY_CONTRACTION | LEEWAY_SUBNORMAL };
  struct reruns *reruns = search->reruns;
  struct native_choices choices = {.leeway = search->leg->leeway};
  choices.leeway.way = way;
  if (choice == CHOICE_OF_ROUNDINGS) {
    choices.leeway.kinds &= ROUNDINGS;
    choices.split_mad = choices.split_fmuladd = way % 2;
  } else if (way < WAYS / 2) { // the later ways mix both kinds of choice
    choices.leeway.kinds &= ~(unsigned)ROUNDINGS;
  }
  struct observation run = {0};
  executor_run(reruns->executor, leg, reruns->job, (struct run_mode){.choices = choices}, &run);
  const bool is_clean = observation_is_clean(&run);
  if (is_clean)
    search->has_inexact_results |=
        tolerance_widen(&search->tolerance, &reruns->seen[leg->position], &run, choice);
  if (!is_clean)
    search->open_cause = "a float that may be inexact, and that can make the kernel undefined";
  else if (run.probe.choices.leeway.met_unbounded)
    search->open_cause = "a builtin whose error has no limit";
  const bool had_choices = run.probe.choices.leeway.choices != 0;
  observation_free(&run);
  return had_choices;
}

static void try_ways(struct leeway_search *search) {
  struct leg *leg = executor_leg_with_leeway(search->reruns->executor);
  bool has_errors = true, has_roundings = true;
  if (!leg)
    search->open_cause = "inexact floats, which only the native engine can follow";
  for (unsigned way = 0; leg && way < WAYS && still_differs(search); way++) {
    if (has_errors)
      has_errors = try_way(search, leg, way, CHOICE_OF_ERRORS);
    if (has_roundings || way == LEEWAY_INWARDS) // which splits mad, with no choice of its own
      has_roundings = try_way(search, leg, way, CHOICE_OF_ROUNDINGS);
  }
}

static bool depends_on_sub_group_size(const struct executor *executor) {
  const struct leg *leg = executor_native_leg(executor);
  for (size_t launch = 0; leg && launch < executor->launch_count; launch++) {
    const struct native_facts *facts = leg_facts(leg, launch);
    if (executor->settings.sub_group_size ||
        leg->kernels[launch]->signature->required_sub_group_size)
      continue;
    for (size_t i = 0; i < facts->operation_count; i++)
      if (strstr(facts->operations[i].name, "sub_group"))
        return true;
  }
  return false;
}

// Both engines give `mul24`, `clamp` and their like one answer outside their domains, and a device
// may give another.
static bool uses_undefined_result(const struct reruns *reruns) {
  struct leg *leg = interpreted_leg(reruns->executor);
  struct observation run = {0};
  if (leg->kernels)
    executor_run(reruns->executor, leg, reruns->job, (struct run_mode){.checks_arithmetic = true},
                 &run);
  const bool uses_any = observation_has(&run, FINDING_UNDEFINED_RESULT);
  observation_free(&run);
  return uses_any;
}

static void give_verdict(struct leeway_search *search, struct diff_result *result) {
  struct reruns *reruns = search->reruns;
  if (search->tolerance.has_failed) {
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "out of memory");
    return;
  }
  explain_difference(reruns->executor, reruns->job, search->leg, &reruns->seen[LEG_FIRST],
                     search->found, &search->difference, result);
  if (!search->open_cause)
    return;
  const struct diff_result mismatch = *result;
  result_give(result, DIFF_UNDEFINED, search->leg, "device-choice",
              "the result may depend on %s; %s", search->open_cause, mismatch.message);
  result_note(result, "launches whose results differ but may depend on %s", search->open_cause);
}

bool leeway_check(struct reruns *reruns, const struct leg *leg, const struct observation *found,
                  struct diff_result *result) {
  struct leeway_search search = {reruns, leg, found, .variants = reruns->variants};
  const bool is_device = leg->blame == BLAME_DRIVER;
  search.variants.tolerance = &search.tolerance;
  search.variants.rounds_pixels_freely = is_device;
  if (is_device) {
    try_habits(&search);
    try_orders(&search);
  }
  if (still_differs(&search))
    try_ways(&search);
  if (is_device && depends_on_sub_group_size(reruns->executor))
    search.open_cause = "the size of the device's sub-groups, which --sub-group-size gives";
  const bool differs = still_differs(&search);
  if (differs && is_device && !search.open_cause && uses_undefined_result(reruns))
    search.open_cause = "a result that OpenCL leaves open, which `run --check arithmetic` shows";
  if (differs)
    give_verdict(&search, result);
  for (unsigned i = 0; !differs && i < COUNT_OF(habits); i++)
    if (search.habits_that_show >> i & 1)
      result_note(result, "%s", habits[i].note);
  if (!differs && search.has_order)
    result_note(result, "results that depend on the order of the work-items");
  if (!differs && search.has_inexact_results)
    result_note(result, "the last bits of inexact floats, and the integers and text made of them");
  tolerance_free(&search.tolerance);
  return differs;
}
