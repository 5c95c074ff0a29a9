// First it looks for one launch that is well defined, trying shapes and mild values and growing
// whatever is overrun. Then it varies that launch towards harsher values.
#include "oracle/diff/derive.h"

#include "base/random.h"
#include "oracle/diff/inputs.h"
#include "oracle/diff/judge.h"
#include "oracle/diff/result.h"

#include <string.h>
#include <time.h>

enum {
  STEP_LIMIT = 1 << 18,
  PATIENT_STEP_LIMIT = 1 << 25,
  GROWTH = 4,
  BUFFER_LIMIT = 16 << 20, // bytes
  LOCAL_LIMIT = 256 << 10,
  WORK_ITEMS_TO_COMPARE = 512, // over all launches
  FEWEST_TRIALS = 10,
  MOST_TRIALS = 48,
  ATTEMPTS_FOR_EACH_TRIAL = 4,
  HARSH_STYLES = STYLE_COUNT - STYLE_SIGNED,
  MAX_EDGES = 16,
  GLOBAL_OFFSET = 3,
  SECONDS_TO_SEARCH = 20, // of processor time, for one kernel
  SECONDS_TO_VARY = 3,
};

// Work-group sizes along each side, by the number of dimensions.
static const size_t usual_edges[3][8] = {
    {8, 64, 256, 16, 32, 128, 2}, {4, 16, 8, 2, 32}, {2, 4, 8}};

static const struct mild {
  enum value_style buffers, values;
} mild_styles[] = // the last two are for kernels that accept nothing mild
    {{STYLE_SMALL, STYLE_SIZE},
     {STYLE_IOTA, STYLE_SIZE},
     {STYLE_SMALL, STYLE_SMALL},
     {STYLE_ONE, STYLE_ONE},
     {STYLE_BITS, STYLE_BITS}};

struct search {
  struct bench *bench;
  const struct signature *signature;
  const struct native_facts *facts;
  struct diff_result *result; // the most telling so far
  struct diff_result latest;
  struct random random;
  size_t edges[MAX_EDGES], edge_count;
  struct input_plan base, plan;
  clock_t start;
  unsigned lone_launches; // compared, beyond the trials
  bool saw_conflict;      // between work-items: a race, or a barrier that only some reach
  bool saw_only_step_limits;
};

static bool has_taken(const struct search *search, int seconds) {
  return clock() - search->start > (clock_t)seconds * CLOCKS_PER_SEC;
}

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
  return result->verdict == DIFF_UNDEFINED && strcmp(result->aspect, finding_kind_name(kind)) == 0;
}

static enum diff_verdict attempt_once(struct search *search) {
  struct diff_result *latest = &search->latest, *result = search->result;
  struct error error;
  struct job *job = inputs_make(search->signature, search->facts, &search->plan, &error);
  *latest = *result;
  if (job)
    judge(search->bench, job, latest);
  else
    result_give(latest, DIFF_ENGINE_FAILED, NULL, "engine", "%s", error.message);
  job_destroy(job);
  if (!result->launches || weight_of(latest->verdict) > weight_of(result->verdict))
    *result = *latest;
  bench_count_launch(search->bench, latest->verdict, result);
  search->saw_conflict |=
      latest->verdict == DIFF_RACE || is_undefined_by(latest, FINDING_BARRIER_DIVERGENCE);
  search->saw_only_step_limits &= latest->verdict == DIFF_STEP_LIMIT;
  return latest->verdict;
}

static bool grow_overrun_argument(struct search *search) {
  const struct diff_result *latest = &search->latest;
  if (!is_undefined_by(latest, FINDING_OUT_OF_BOUNDS) ||
      strstr(latest->message, "at offset -")) // before its start
    return false;
  for (size_t i = 0; i < search->signature->parameter_count; i++) {
    const struct parameter *parameter = &search->signature->parameters[i];
    char unnamed[INPUTS_NAME_SIZE];
    size_t *scale = &search->plan.arguments[i].scale;
    const size_t limit = parameter->kind == PARAMETER_LOCAL ? LOCAL_LIMIT : BUFFER_LIMIT;
    if (parameter->kind != PARAMETER_VALUE &&
        strcmp(latest->argument, inputs_name(parameter, i, unnamed)) == 0 &&
        inputs_bytes(parameter, &search->plan, *scale * GROWTH) <= limit) {
      *scale *= GROWTH;
      return true;
    }
  }
  return false;
}

static enum diff_verdict attempt(struct search *search, size_t growths) {
  search->plan.seed = random_next(&search->random);
  enum diff_verdict verdict = attempt_once(search);
  for (; growths && grow_overrun_argument(search); growths--)
    verdict = attempt_once(search);
  return verdict;
}

static bool reads_ids(const struct search *search) {
  return !search->facts || search->facts->reads_local_id || search->facts->reads_global_id;
}

static unsigned dimensions_of(const struct search *search) {
  const size_t *required = search->signature->required_local_size;
  const unsigned asked = search->facts ? search->facts->dimensions : 1;
  const unsigned needed = required[2] > 1 ? 3 : required[1] > 1 ? 2 : 1;
  return asked > needed ? asked : needed;
}

static void add_edge(struct search *search, int64_t edge) {
  int64_t items = 1;
  for (unsigned d = 0; d < dimensions_of(search) && edge <= LAUNCH_MAX_GROUP_SIZE; d++)
    items *= edge;
  bool is_new = edge > 1 && edge <= LAUNCH_MAX_GROUP_SIZE && items <= LAUNCH_MAX_GROUP_SIZE;
  for (size_t i = 0; i < search->edge_count; i++)
    is_new &= search->edges[i] != (size_t)edge;
  if (is_new && search->edge_count < MAX_EDGES - 1)
    search->edges[search->edge_count++] = edge;
}

// A kernel that reads no id starts as one work-item. Others may need a size that their code names.
static void list_edges(struct search *search) {
  const bool is_free = !search->signature->required_local_size[0];
  if (!reads_ids(search) || !is_free)
    search->edges[search->edge_count++] = 1;
  if (!is_free || (!reads_ids(search) && !search->facts->has_collectives))
    return;
  for (size_t i = 0; i < COUNT_OF(usual_edges[0]); i++)
    add_edge(search, (int64_t)usual_edges[dimensions_of(search) - 1][i]);
  for (size_t i = 0; search->facts && i < search->facts->integer_count; i++)
    add_edge(search, search->facts->integers[i]);
  if (reads_ids(search))
    search->edges[search->edge_count++] = 1;
}

// Two work-groups each way, unless they could not tell themselves apart.
static struct range range_with(const struct search *search, size_t edge, size_t offset) {
  const size_t *required = search->signature->required_local_size;
  const size_t groups = !search->facts || search->facts->reads_global_id ? 2 : 1;
  struct range range = {dimensions_of(search), {1, 1, 1}, {1, 1, 1}};
  for (unsigned d = 0; d < range.dimensions; d++) {
    range.local[d] = required[0] ? required[d] : edge;
    range.global[d] = groups * range.local[d];
    range.offset[d] = groups > 1 ? offset : 0;
  }
  return range;
}

static void copy_plan(const struct search *search, struct input_plan *to,
                      const struct input_plan *from) {
  to->range = from->range;
  to->pipes = from->pipes;
  memcpy(to->arguments, from->arguments,
         search->signature->parameter_count * sizeof *to->arguments);
}

static enum diff_verdict attempt_mild(struct search *search, struct range range, struct mild mild) {
  search->plan.range = range;
  for (size_t i = 0; i < search->signature->parameter_count; i++) {
    const bool is_value = search->signature->parameters[i].kind == PARAMETER_VALUE;
    search->plan.arguments[i] = (struct argument_plan){is_value ? mild.values : mild.buffers, 1};
  }
  return attempt(search, SIZE_MAX);
}

// Once a conflict has been seen, it is not hidden by a launch too small to show it.
static bool find_base(struct search *search) {
  for (size_t i = 0; i <= search->edge_count; i++) {
    const bool is_shifted = i == search->edge_count; // for a kernel that looks before its own id
    const size_t edge = search->edges[is_shifted ? 0 : i];
    const struct range range = range_with(search, edge, is_shifted ? GLOBAL_OFFSET : 0);
    for (size_t style = 0; style < COUNT_OF(mild_styles); style++) {
      if (search->saw_conflict && ((edge == 1 && i) || mild_styles[style].values >= STYLE_ONE))
        continue;
      const enum diff_verdict verdict = attempt_mild(search, range, mild_styles[style]);
      if (is_well_defined(verdict) || verdict >= DIFF_UNSUPPORTED ||
          has_taken(search, SECONDS_TO_SEARCH))
        return is_well_defined(verdict);
    }
  }
  if (!search->saw_only_step_limits || search->bench->settings.step_limit != STEP_LIMIT)
    return false;
  search->bench->settings.step_limit = PATIENT_STEP_LIMIT;
  return is_well_defined(
      attempt_mild(search, range_with(search, search->edges[0], 0), mild_styles[0]));
}

static enum value_style harsh_style(uint64_t number) {
  return STYLE_SIGNED + number % HARSH_STYLES;
}

// The first rounds give each harsh style to every buffer, and then to every argument. Later ones
// leave more and more as it was, since some arguments are counts or indexes.
static void vary_styles(struct search *search, unsigned round) {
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
    if (round < 2 * HARSH_STYLES)
      *style = is_value && round < HARSH_STYLES ? *style : common;
    else if (random_below(random, QUARTERS) >= quarters_kept)
      *style = random_below(random, 2) ? common : random_below(random, STYLE_COUNT);
  }
}

static void vary_range(struct search *search, unsigned round) {
  enum { SMALL_GROUP = 64, ROUNDS_FOR_A_SHAPE = 4, ROUNDS_FOR_A_THIRD_GROUP = 8 };
  struct range *range = &search->plan.range;
  const size_t edge = search->edges[random_below(&search->random, search->edge_count)];
  const struct range other =
      range_with(search, edge, random_below(&search->random, 2) * GLOBAL_OFFSET);
  if ((round + 1) % ROUNDS_FOR_A_SHAPE == 0 && round > HARSH_STYLES &&
      other.local[0] * other.local[1] * other.local[2] <= SMALL_GROUP)
    *range = other;
  if ((round + 1) % ROUNDS_FOR_A_THIRD_GROUP == 0 && range->global[0] > range->local[0])
    range->global[0] += range->local[0];
}

// One work-item races with nobody and indexes from 0, so it is well defined on far harsher values.
static enum diff_verdict attempt_alone(struct search *search) {
  search->plan.range = (struct range){search->plan.range.dimensions, {1, 1, 1}, {1, 1, 1}};
  const enum diff_verdict verdict = attempt(search, search->signature->parameter_count);
  search->lone_launches += is_well_defined(verdict);
  return verdict;
}

static enum diff_verdict attempt_variation(struct search *search, unsigned round) {
  copy_plan(search, &search->plan, &search->base);
  search->plan.pipes = round % PIPE_LEVEL_COUNT;
  vary_styles(search, round);
  vary_range(search, round);
  // Enough growths for each buffer to have one, and one of them two.
  const enum diff_verdict verdict = attempt(search, search->signature->parameter_count + 1);
  const bool may_be_alone = reads_ids(search) && !search->signature->required_local_size[0];
  return may_be_alone && (verdict == DIFF_UNDEFINED || verdict == DIFF_RACE) ? attempt_alone(search)
                                                                             : verdict;
}

static unsigned affordable_trials(const struct search *search) {
  const size_t *global = search->base.range.global;
  const size_t trials = WORK_ITEMS_TO_COMPARE / (global[0] * global[1] * global[2]);
  return trials < FEWEST_TRIALS ? FEWEST_TRIALS : trials > MOST_TRIALS ? MOST_TRIALS : trials;
}

// `asked` is the number of trials that the user wants, or 0.
static void vary(struct search *search, unsigned asked) {
  const unsigned trials = asked ? asked : affordable_trials(search);
  const struct diff_result *result = search->result;
  search->start = clock();
  for (unsigned round = 0; round / ATTEMPTS_FOR_EACH_TRIAL < trials; round++) {
    const bool is_covered = result->blocks_covered == result->block_count;
    if ((result->launches_compared - search->lone_launches) / (is_covered || asked ? 1 : 2) >=
            trials ||
        (!asked && has_taken(search, SECONDS_TO_VARY)))
      break;
    if (is_final(attempt_variation(search, round)))
      break;
  }
}

static void *join(struct arena *arena, const void *first, size_t first_size, const void *second,
                  size_t second_size) {
  uint8_t *both = arena_allocate(arena, 1, first_size + second_size + 1);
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

void derive_and_judge(struct bench *bench, const struct diff_request *request,
                      struct diff_result *result) {
  const struct leg *first = bench->legs->items, *native = bench_native_leg(bench);
  struct native_facts facts = native ? *leg_facts(native, 0) : (struct native_facts){0};
  struct search search = {
      .bench = bench,
      .signature = leg_signature(first, first->kernels[0]->signature->name, false),
      .facts = native ? &facts : NULL,
      .result = result,
      .random = {request->seed},
      .start = clock(),
      .saw_only_step_limits = true,
  };
  const size_t count = search.signature->parameter_count + 1;
  search.base.arguments = ARENA_ARRAY(bench->legs->arena, struct argument_plan, count);
  search.plan.arguments = ARENA_ARRAY(bench->legs->arena, struct argument_plan, count);
  if (!search.base.arguments || !search.plan.arguments ||
      (request->other && !add_other_constants(bench->legs, &facts))) {
    result_give(result, DIFF_ENGINE_FAILED, NULL, "engine", "out of memory");
    return;
  }
  if (!request->settings.step_limit)
    bench->settings.step_limit = STEP_LIMIT;
  list_edges(&search);
  if (!find_base(&search))
    return;
  copy_plan(&search, &search.base, &search.plan);
  // With nothing to vary, one launch has shown all that there is.
  if (search.signature->parameter_count || search.edge_count > 1)
    vary(&search, request->trials);
}
