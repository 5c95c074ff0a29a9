// First it looks for one launch that is well defined, trying shapes and mild values and growing
// whatever is overrun. Then it varies that launch towards harsher values.
#include "oracle/diff/derive.h"

#include "base/random.h"
#include "oracle/diff/inputs.h"
#include "oracle/diff/result.h"
#include "oracle/diff/verdict.h"

#include <string.h>
#include <sys/param.h>

enum {
  STEP_LIMIT = 1 << 18,
  RAISED_STEP_LIMIT = 1 << 25,
  WORK_ITEMS_TO_COMPARE = 512, // over all launches
  FEWEST_TRIALS = 10,
  MOST_TRIALS = 48,
  ATTEMPTS_FOR_EACH_TRIAL = 4,
  HARSH_STYLES = STYLE_COUNT - STYLE_SIGNED,
  MAX_GROUP_SIDES = 16,
  GLOBAL_OFFSET = 3,
  WORK_TO_SEARCH = 1 << 25, // for one kernel; see struct executor
  WORK_TO_VARY = 1 << 22,
};

// Work-group sizes along each side, by the number of dimensions.
static const size_t usual_sides[3][8] = {
    {8, 64, 256, 16, 32, 128, 2}, {4, 16, 8, 2, 32}, {2, 4, 8}};

static const struct style_pair {
  enum value_style buffers, values;
} mild_styles[] = // the last two are for kernels that accept nothing mild
    {{STYLE_SMALL, STYLE_SIZE},
     {STYLE_IOTA, STYLE_SIZE},
     {STYLE_SMALL, STYLE_SMALL},
     {STYLE_ONE, STYLE_ONE},
     {STYLE_BITS, STYLE_BITS}};

struct launch_search {
  struct executor *executor;
  const struct signature *signature;
  const struct layout *layouts;
  const struct native_facts *facts;
  struct diff_result *result; // the most telling so far
  struct diff_result latest;
  struct random random;
  size_t sides[MAX_GROUP_SIDES], side_count;
  struct input_plan base, plan;
  unsigned lone_launches; // compared, beyond the trials
  bool saw_conflict;      // between work-items: a race, or a barrier that only some reach
  bool saw_only_step_limits;
  bool has_outgrown_result; // which is an overrun of a buffer that has grown since
  const uint64_t *number;   // for every integer argument, or NULL
};

static bool is_well_defined(enum diff_verdict verdict) {
  return verdict <= DIFF_NOTHING_OBSERVABLE;
}

static bool is_final(enum diff_verdict verdict) {
  return verdict >= DIFF_ENGINE_FAILED;
}

// One launch that agrees outweighs those that were not well defined.
static int weight_of(enum diff_verdict verdict) {
  static const int weights[] = {[DIFF_STEP_LIMIT] = 1,  [DIFF_UNDEFINED] = 2,
                                [DIFF_UNSUPPORTED] = 3, [DIFF_NOTHING_OBSERVABLE] = 4,
                                [DIFF_RACE] = 5,        [DIFF_AGREE] = 6};
  return is_final(verdict) ? 7 : weights[verdict];
}

static bool is_undefined_by(const struct diff_result *result, enum finding_kind kind) {
  return result->verdict == DIFF_UNDEFINED && result->finding_kind == kind;
}

static bool is_integer_value(const struct parameter *parameter) {
  return parameter->kind == PARAMETER_VALUE && parameter->element.count == 1 &&
         parameter->element.scalar && !scalar_is_float(parameter->element.scalar);
}

static void give_number(const struct launch_search *search, const struct job *job) {
  for (size_t i = 0; i < search->signature->parameter_count; i++) {
    const struct job_object *object = &job->objects.items[job->launches.items->arguments.items[i]];
    const bool is_bool = search->layouts[i].fields.count; // which must stay 0 or 1
    if (is_integer_value(&search->signature->parameters[i]) && !is_bool)
      scalar_store(object->element.scalar, *search->number, object->data);
  }
}

// An overrun that a larger buffer has mended is not why the kernel is undefined.
static bool latest_tells_more(const struct launch_search *search) {
  const struct diff_result *latest = &search->latest, *result = search->result;
  return !result->launches || weight_of(latest->verdict) > weight_of(result->verdict) ||
         (search->has_outgrown_result && latest->verdict == DIFF_UNDEFINED &&
          strcmp(latest->argument, result->argument) != 0);
}

static enum diff_verdict attempt_once(struct launch_search *search) {
  struct diff_result *latest = &search->latest, *result = search->result;
  struct error error;
  const struct derived_kernel kernel = {search->signature, search->layouts, search->facts};
  struct job *job = inputs_make(&kernel, &search->plan, &error);
  if (job && job->objects.count > search->signature->parameter_count)
    result_assume(result, "that each pointer inside an argument leads to memory of its own");
  if (job && search->number)
    give_number(search, job);
  *latest = *result;
  if (job)
    verdict_for_job(search->executor, job, latest);
  else
    result_give(latest, DIFF_ENGINE_FAILED, NULL, "engine", "%s", error.message);
  job_destroy(job);
  if (latest_tells_more(search))
    *result = *latest;
  search->has_outgrown_result = false;
  RESULT_SET(result, unchecked, "%s", latest->unchecked);
  executor_count_launch(search->executor, latest->verdict, result);
  search->saw_conflict |=
      latest->verdict == DIFF_RACE || is_undefined_by(latest, FINDING_BARRIER_DIVERGENCE);
  search->saw_only_step_limits &= latest->verdict == DIFF_STEP_LIMIT;
  return latest->verdict;
}

static bool grow_overrun_argument(struct launch_search *search) {
  const struct diff_result *latest = &search->latest;
  return is_undefined_by(latest, FINDING_OUT_OF_BOUNDS) &&
         inputs_grow(search->signature, &search->plan, latest->argument, latest->finding_offset);
}

static enum diff_verdict attempt(struct launch_search *search, size_t growths) {
  search->plan.seed = random_next(&search->random);
  enum diff_verdict verdict = attempt_once(search);
  for (; growths && grow_overrun_argument(search); growths--) {
    search->has_outgrown_result = is_undefined_by(search->result, FINDING_OUT_OF_BOUNDS) &&
                                  strcmp(search->result->argument, search->latest.argument) == 0;
    verdict = attempt_once(search);
  }
  return verdict;
}

static bool reads_ids(const struct launch_search *search) {
  return !search->facts || search->facts->reads_local_id || search->facts->reads_global_id;
}

static unsigned dimensions_of(const struct launch_search *search) {
  const size_t *required = search->signature->required_local_size;
  const unsigned asked = search->facts ? search->facts->dimensions : 1;
  const unsigned needed = required[2] > 1 ? 3 : required[1] > 1 ? 2 : 1;
  return asked > needed ? asked : needed;
}

static void add_side(struct launch_search *search, int64_t side) {
  int64_t items = 1;
  for (unsigned d = 0; d < dimensions_of(search) && side <= LAUNCH_MAX_GROUP_SIZE; d++)
    items *= side;
  bool is_new = side > 1 && side <= LAUNCH_MAX_GROUP_SIZE && items <= LAUNCH_MAX_GROUP_SIZE;
  for (size_t i = 0; i < search->side_count; i++)
    is_new &= search->sides[i] != (size_t)side;
  if (is_new && search->side_count < MAX_GROUP_SIDES - 1)
    search->sides[search->side_count++] = side;
}

// A kernel that reads no id starts as one work-item. Others may need a size that their code names.
static void list_sides(struct launch_search *search) {
  const bool is_free = !search->signature->required_local_size[0];
  const struct signature *signature = search->signature;
  if (is_free && signature->required_sub_group_count && dimensions_of(search) == 1) {
    const struct launch launch = {.settings = search->executor->settings};
    search->sides[search->side_count++] =
        (size_t)signature->required_sub_group_count * launch_sub_group_size(&launch, signature);
    return;
  }
  if (!reads_ids(search) || !is_free)
    search->sides[search->side_count++] = 1;
  if (!is_free || (!reads_ids(search) && !search->facts->has_collectives))
    return;
  for (size_t i = 0; i < COUNT_OF(usual_sides[0]); i++)
    add_side(search, (int64_t)usual_sides[dimensions_of(search) - 1][i]);
  for (size_t i = 0; search->facts && i < search->facts->integer_count; i++)
    add_side(search, search->facts->integers[i]);
  if (reads_ids(search))
    search->sides[search->side_count++] = 1;
}

// Two work-groups each way, unless they could not tell themselves apart.
static struct range range_with(const struct launch_search *search, size_t side, size_t offset) {
  const size_t *required = search->signature->required_local_size;
  const size_t groups = !search->facts || search->facts->reads_global_id ? 2 : 1;
  struct range range = {dimensions_of(search), {1, 1, 1}, {1, 1, 1}};
  for (unsigned d = 0; d < range.dimensions; d++) {
    range.local[d] = required[0] ? required[d] : side;
    range.global[d] = groups * range.local[d];
    range.offset[d] = groups > 1 ? offset : 0;
  }
  return range;
}

static void copy_plan(const struct launch_search *search, struct input_plan *to,
                      const struct input_plan *from) {
  to->range = from->range;
  to->pipes = from->pipes;
  memcpy(to->arguments, from->arguments,
         search->signature->parameter_count * sizeof *to->arguments);
}

static enum diff_verdict attempt_mild(struct launch_search *search, struct range range,
                                      struct style_pair mild) {
  search->plan.range = range;
  for (size_t i = 0; i < search->signature->parameter_count; i++) {
    const bool is_value = search->signature->parameters[i].kind == PARAMETER_VALUE;
    const enum value_style style = is_value ? mild.values : mild.buffers;
    search->plan.arguments[i] = (struct argument_plan){style, 1, style, mild.buffers, 1};
  }
  return attempt(search, SIZE_MAX);
}

// Once a conflict has been seen, it is not hidden by a launch too small to show it.
static bool find_base(struct launch_search *search) {
  for (size_t i = 0; i <= search->side_count; i++) {
    const bool is_shifted = i == search->side_count; // for a kernel that looks before its own id
    const size_t side = search->sides[is_shifted ? 0 : i];
    const struct range range = range_with(search, side, is_shifted ? GLOBAL_OFFSET : 0);
    for (size_t style = 0; style < COUNT_OF(mild_styles); style++) {
      const bool has_shrunk_to_one = side == 1 && i > 0;
      const bool may_hide_conflict = has_shrunk_to_one || mild_styles[style].values >= STYLE_ONE;
      if (search->saw_conflict && may_hide_conflict)
        continue;
      const enum diff_verdict verdict = attempt_mild(search, range, mild_styles[style]);
      if (is_well_defined(verdict) || verdict >= DIFF_UNSUPPORTED ||
          search->executor->work > WORK_TO_SEARCH)
        return is_well_defined(verdict);
    }
  }
  if (!search->saw_only_step_limits || search->executor->settings.step_limit != STEP_LIMIT)
    return false;
  search->executor->settings.step_limit = RAISED_STEP_LIMIT;
  return is_well_defined(
      attempt_mild(search, range_with(search, search->sides[0], 0), mild_styles[0]));
}

static enum value_style harsh_style(uint64_t number) {
  return STYLE_SIGNED + number % HARSH_STYLES;
}

// The first rounds give each harsh style to every buffer, and then to every argument. Later ones
// leave more and more as it was, since some arguments are counts or indexes.
static void vary_styles(struct launch_search *search, unsigned round) {
  enum { QUARTERS = 4 };
  struct random *random = &search->random;
  const enum value_style common =
      harsh_style(round < 2 * HARSH_STYLES ? round : random_next(random));
  const uint64_t quarters_kept = random_below(random, QUARTERS);
  for (size_t i = 0; i < search->signature->parameter_count; i++) {
    const bool is_value = search->signature->parameters[i].kind == PARAMETER_VALUE;
    enum value_style *style = &search->plan.arguments[i].style;
    // A value that had to be the size is likely a pitch or a count, which may also be a little
    // more.
    if (*style == STYLE_SIZE && round % 2)
      *style = STYLE_PAST_SIZE;
    if (round < 2 * HARSH_STYLES || round % QUARTERS >= quarters_kept)
      search->plan.arguments[i].target_style = common;
    if (round < HARSH_STYLES) {
      if (!is_value)
        *style = common;
    } else if (round < 2 * HARSH_STYLES) {
      *style = common;
    } else if (random_below(random, QUARTERS) >= quarters_kept) {
      *style = random_below(random, 2) ? common : random_below(random, STYLE_COUNT);
    }
  }
}

static void vary_range(struct launch_search *search, unsigned round) {
  enum { SMALL_GROUP = 64, ROUNDS_FOR_A_SHAPE = 4, ROUNDS_FOR_A_THIRD_GROUP = 8 };
  struct range *range = &search->plan.range;
  const size_t side = search->sides[random_below(&search->random, search->side_count)];
  const struct range other =
      range_with(search, side, random_below(&search->random, 2) * GLOBAL_OFFSET);
  if ((round + 1) % ROUNDS_FOR_A_SHAPE == 0 && round > HARSH_STYLES &&
      other.local[0] * other.local[1] * other.local[2] <= SMALL_GROUP)
    *range = other;
  if ((round + 1) % ROUNDS_FOR_A_THIRD_GROUP == 0 && range->global[0] > range->local[0])
    range->global[0] += range->local[0];
  // With no id of 0 and one of 1, a test for the first work-item shows which id it asks for.
  if (round == HARSH_STYLES && range->global[0] > range->local[0])
    range->offset[0] = 1;
}

// One work-item races with nobody and indexes from 0, so it is well defined on far harsher values.
static enum diff_verdict attempt_alone(struct launch_search *search) {
  search->plan.range = (struct range){search->plan.range.dimensions, {1, 1, 1}, {1, 1, 1}};
  const enum diff_verdict verdict = attempt(search, search->signature->parameter_count);
  search->lone_launches += is_well_defined(verdict);
  return verdict;
}

static enum diff_verdict attempt_variation(struct launch_search *search, unsigned round) {
  copy_plan(search, &search->plan, &search->base);
  search->plan.pipes = round % PIPE_LEVEL_COUNT;
  vary_styles(search, round);
  vary_range(search, round);
  // Enough growths for each buffer to have one, and one of them two.
  const enum diff_verdict verdict = attempt(search, search->signature->parameter_count + 1);
  const bool may_be_alone = reads_ids(search) && !search->signature->required_local_size[0] &&
                            !search->signature->required_sub_group_count;
  if (may_be_alone && (verdict == DIFF_UNDEFINED || verdict == DIFF_RACE))
    return attempt_alone(search);
  return verdict;
}

static unsigned affordable_trials(const struct launch_search *search) {
  const size_t *global = search->base.range.global;
  const size_t trials = WORK_ITEMS_TO_COMPARE / (global[0] * global[1] * global[2]);
  return trials < FEWEST_TRIALS ? FEWEST_TRIALS : trials > MOST_TRIALS ? MOST_TRIALS : trials;
}

// Chance seldom gives a value argument the one number that overflows, or a NaN, so each takes every
// limit once. Only where one work-item makes the launch, since a limit as a count runs to the step
// limit.
static void attempt_limits(struct launch_search *search) {
  unsigned turns = 0;
  copy_plan(search, &search->plan, &search->base);
  for (size_t i = 0; i < search->signature->parameter_count; i++) {
    const struct parameter *parameter = &search->signature->parameters[i];
    if (parameter->kind == PARAMETER_VALUE) {
      search->plan.arguments[i].style = STYLE_EDGES;
      const enum scalar_type scalar = parameter->element.scalar; // none for a struct
      turns =
          MAX(turns, !scalar || scalar_is_float(scalar) ? INPUTS_FLOAT_TURNS : INPUTS_LIMIT_TURNS);
    }
  }
  if (reads_ids(search))
    return;
  for (unsigned turn = 1; turn <= turns; turn++) {
    search->plan.limit_turn = turn;
    if (search->executor->work > WORK_TO_VARY)
      break;
    const enum diff_verdict verdict = attempt(search, 0);
    if (is_final(verdict))
      break;
  }
}

static bool compares_integer_argument(const struct launch_search *search) {
  bool has_integer = false, compares = false;
  for (size_t i = 0; i < search->signature->parameter_count; i++)
    has_integer |= is_integer_value(&search->signature->parameters[i]);
  for (size_t i = 0; search->facts && i < search->facts->operation_count; i++) {
    const char *name = search->facts->operations[i].name;
    compares |= text_skip(&name, "icmp") || text_skip(&name, "switch");
  }
  return has_integer && compares;
}

// A bound that is off by one shows on one number. One work-item tries one number in a launch, so
// the arguments take each constant and its neighbours in turn. Chance finds the small ones.
static void attempt_constants(struct launch_search *search) {
  enum { SMALL = 8, MOST_CONSTANTS = 12 };
  if (reads_ids(search) || !compares_integer_argument(search))
    return;
  copy_plan(search, &search->plan, &search->base);
  search->plan.limit_turn = 0;
  for (size_t i = 0, tried = 0; i < search->facts->integer_count && tried < MOST_CONSTANTS; i++) {
    const int64_t constant = search->facts->integers[i];
    if (constant >= -SMALL && constant <= SMALL)
      continue;
    tried++;
    for (int step = -1; step <= 1; step++) {
      if (is_final(search->result->verdict) || search->executor->work > WORK_TO_VARY)
        return;
      const uint64_t number = (uint64_t)constant + step;
      search->number = &number;
      attempt(search, 0);
      search->number = NULL;
    }
  }
}

static bool asks_about_range(const struct launch_search *search) {
  static const char *const queries[] = {"local_size", "get_global_size", "get_global_offset",
                                        "get_num_",   "sub_group_size",  "get_work_dim"};
  for (size_t i = 0; i < COUNT_OF(queries); i++)
    if (inputs_calls(search->facts, queries[i]))
      return true;
  return false;
}

// The other launches have equal sides, or one work-item, so that one size could pass for another.
static void attempt_uneven_ranges(struct launch_search *search) {
  static const struct range ranges[] = {{3, {6, 3, 10}, {2, 3, 5}, {1, 4, 7}},
                                        {2, {5, 8, 1}, {5, 2, 1}, {2, 1}}};
  const struct signature *signature = search->signature;
  if (!asks_about_range(search) || signature->required_local_size[0] ||
      signature->required_sub_group_count)
    return;
  for (size_t i = 0; i < COUNT_OF(ranges); i++) {
    if (search->result->verdict != DIFF_AGREE || search->executor->work > WORK_TO_VARY)
      return;
    copy_plan(search, &search->plan, &search->base);
    search->plan.limit_turn = 0;
    search->plan.range = ranges[i];
    // Work-items that differ only along a side that the kernel ignores would race.
    if (!reads_ids(search) || ranges[i].dimensions == dimensions_of(search))
      attempt(search, signature->parameter_count);
  }
}

// A harsh count may send a loop far past the end of a buffer. The native engine stops at the first
// bad access, but the interpreter goes on, and reports each.
static void shorten_runaway_loops(struct executor *executor) {
  enum { LEAST_STEPS = 1 << 15, STEPS_FOR_A_MILD_ONE = 64 };
  const uint64_t limit = MAX(LEAST_STEPS, STEPS_FOR_A_MILD_ONE * executor->native_steps);
  if (!executor->legs->items[LEG_FIRST].is_native && executor_native_leg(executor))
    executor->settings.step_limit = MIN(executor->settings.step_limit, limit);
}

// `asked` is the number of trials that the user wants, or 0.
static void vary(struct launch_search *search, unsigned asked) {
  const unsigned trials = asked ? asked : affordable_trials(search);
  struct diff_result *result = search->result;
  search->executor->work = 0;
  for (unsigned round = 0; round / ATTEMPTS_FOR_EACH_TRIAL < trials; round++) {
    const bool is_covered = result->blocks_covered == result->block_count;
    const unsigned compared = result->launches_compared - search->lone_launches;
    const unsigned launches_for_a_trial = is_covered || asked ? 1 : 2;
    if (compared / launches_for_a_trial >= trials)
      break;
    if (!asked && search->executor->work > WORK_TO_VARY) {
      result_note(result, "further launches, since these were long; --trials asks for more");
      break;
    }
    if (is_final(attempt_variation(search, round)))
      return;
  }
  if (!asked) {
    attempt_limits(search);
    attempt_constants(search);
  }
}

static void *join(struct arena *arena, const void *first, size_t first_size, const void *second,
                  size_t second_size) {
  uint8_t *both = arena_try_allocate(arena, 1, first_size + second_size + 1);
  if (both && first_size)
    memcpy(both, first, first_size);
  if (both && second_size)
    memcpy(both + first_size, second, second_size);
  return both;
}

// The second file may treat a value specially that the first never names.
static bool add_other_constants(const struct legs *legs, struct native_facts *facts) {
  const struct leg *leg = &legs->items[legs->items[LEG_THIRD].is_native ? LEG_THIRD : LEG_FOURTH];
  if (!leg->kernels)
    return true;
  const struct native_facts *other = leg_facts(leg, 0);
  facts->integers = join(legs->arena, facts->integers, facts->integer_count * sizeof(int64_t),
                         other->integers, other->integer_count * sizeof(int64_t));
  facts->reals = join(legs->arena, facts->reals, facts->real_count * sizeof(double), other->reals,
                      other->real_count * sizeof(double));
  facts->integer_count += other->integer_count;
  facts->real_count += other->real_count;
  return facts->integers && facts->reals;
}

static const struct spirv_module *module_with_signatures(const struct legs *legs) {
  return legs->items[legs->items->is_native ? LEG_SECOND : LEG_FIRST].executable.module;
}

void derive_and_check(struct executor *executor, const struct diff_request *request,
                      struct diff_result *result) {
  const struct leg *first = executor->legs->items, *native = executor_native_leg(executor);
  struct native_facts facts = native ? *leg_facts(native, 0) : (struct native_facts){0};
  struct launch_search search = {
      .executor = executor,
      .signature = leg_signature(first, first->kernels[0]->signature->name, false),
      .facts = native ? &facts : NULL,
      .result = result,
      .random = {request->seed},
      .saw_only_step_limits = true,
  };
  const size_t count = search.signature->parameter_count + 1;
  search.base.arguments = ARENA_TRY_ARRAY(executor->legs->arena, struct argument_plan, count);
  search.plan.arguments = ARENA_TRY_ARRAY(executor->legs->arena, struct argument_plan, count);
  search.layouts =
      layouts_read(executor->legs->arena, module_with_signatures(executor->legs), search.signature);
  if (!search.base.arguments || !search.plan.arguments || !search.layouts ||
      (request->other && !add_other_constants(executor->legs, &facts))) {
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "out of memory");
    return;
  }
  if (!request->settings.step_limit)
    executor->settings.step_limit = STEP_LIMIT;
  executor->work = 0;
  list_sides(&search);
  if (!find_base(&search))
    return;
  copy_plan(&search, &search.base, &search.plan);
  if (!request->settings.step_limit)
    shorten_runaway_loops(executor);
  // With nothing to vary, one launch has shown all that there is.
  if (search.signature->parameter_count || search.side_count > 1)
    vary(&search, request->trials);
  if (!request->trials)
    attempt_uneven_ranges(&search);
}
