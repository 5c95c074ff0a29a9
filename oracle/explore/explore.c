#include "oracle/explore/explore.h"

#include "oracle/explore/watchdog.h"
#include "oracle/explore/witness.h"

#include <string.h>
#include <time.h>

#define MEMORY_LIMIT ((size_t)1 << 30) // mostly for outcomes
#define SECONDS_BETWEEN_UPDATES 0.25
#define SECONDS_FOR_THE_LAST_RUN 1

struct explore_search {
  struct exploration *exploration;
  struct replayer replayer;
  struct decision_tree tree;
  struct watchdog watchdog;
  struct text key, values;
  struct text *first_values; // of each object, once it has changed
  double started_at, next_update;
  uint64_t runs_before_a_finding;
};

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool is_observed(const struct explore_request *request, size_t index) {
  return request->job->objects.items[index].data &&
         (!request->is_observed || request->is_observed[index]);
}

static bool has_changed(const struct explore_search *search, size_t index) {
  const struct job_object *first = &search->exploration->request.job->objects.items[index];
  const struct job_object *now = &search->replayer.job->objects.items[index];
  return now->size != first->size || memcmp(now->data, first->data, now->size) != 0;
}

// An object that prints as it did at first is left out, as one that has not changed is.
static void write_changed_values(struct explore_search *search, size_t index) {
  struct text *first = &search->first_values[index], *values = &search->values;
  if (!first->data)
    job_format_values(first, &search->exploration->request.job->objects.items[index]);
  text_clear(values);
  job_format_values(values, &search->replayer.job->objects.items[index]);
  if (strcmp(text_string(values), text_string(first)) != 0)
    text_format(&search->key, "=%s", text_string(values));
  search->key.failed |= first->failed || values->failed;
}

// Outcomes are equal if they print alike, so padding and the payloads of NaNs do not count.
static void write_key(struct explore_search *search) {
  const struct explore_request *request = &search->exploration->request;
  text_clear(&search->key);
  for (size_t i = 0; i < request->job->objects.count; i++) {
    if (is_observed(request, i) && has_changed(search, i))
      write_changed_values(search, i);
    text_append_string(&search->key, "\n");
  }
  if (!request->is_observed)
    text_append_string(&search->key, text_string(&search->replayer.printed));
  if (search->key.failed)
    arena_fail(search->exploration->arena, "out of memory");
}

static void add_outcome(struct explore_search *search) {
  struct exploration *exploration = search->exploration;
  struct arena *arena = exploration->arena;
  const struct job *job = exploration->request.job;
  struct explore_outcome outcome = {
      .job = *job,
      .printed = arena_string(arena, text_string(&search->replayer.printed)),
      .key = arena_string(arena, text_string(&search->key)),
      .schedule = replayer_schedule(&search->replayer),
  };
  struct job_object *objects = ARENA_ARRAY(arena, struct job_object, job->objects.count);
  outcome.job.objects.items = objects;
  for (size_t i = 0; i < job->objects.count; i++) {
    const struct job_object *now = &search->replayer.job->objects.items[i];
    objects[i] = job->objects.items[i];
    if (!is_observed(&exploration->request, i) || !has_changed(search, i))
      continue;
    objects[i].data = arena_copy(arena, now->data, now->size);
    objects[i].size = now->size;
    exploration->has_changed[i] = true;
  }
  VECTOR_PUSH(arena, &exploration->outcomes, outcome);
}

static void count_outcome(struct explore_search *search) {
  struct exploration *exploration = search->exploration;
  write_key(search);
  uint64_t *number = bytes_map_slot(exploration->arena, &exploration->outcome_numbers,
                                    text_string(&search->key), search->key.size);
  if (!*number) {
    add_outcome(search);
    *number = exploration->outcomes.count;
  }
  exploration->outcomes.items[*number - 1].count++;
}

static void suppress_findings(struct exploration *exploration, const struct replayer *replayer) {
  const bool has_stopped =
      execution_ending(replayer->execution) == EXECUTION_WHOLE && !replayer->has_finished;
  suppressions_apply(exploration->request.suppressions, replayer->findings, exploration->suppressed,
                     has_stopped);
}

static void note_suppressed_races(struct exploration *exploration) {
  for (size_t i = 0; i < findings_count(exploration->suppressed); i++)
    exploration->has_suppressed_race |=
        findings_get(exploration->suppressed, i)->kind == FINDING_DATA_RACE;
  if (exploration->has_suppressed_race)
    findings_add_notice(exploration->notices, NOTICE_NOT_CHECKED,
                        "other orders of the accesses whose race is suppressed");
}

static void note_run(struct explore_search *search) {
  struct exploration *exploration = search->exploration;
  const struct replayer *replayer = &search->replayer;
  const enum execution_ending ending = execution_ending(replayer->execution);
  const char *limit = execution_limit(replayer->execution);
  if (limit && !exploration->limit)
    exploration->limit = arena_string(exploration->arena, limit);
  if (ending == EXECUTION_VOID)
    return;
  if (exploration->witnesses.count == 0)
    search->runs_before_a_finding = exploration->run_count;
  suppress_findings(exploration, replayer);
  witnesses_note(exploration, replayer);
  for (size_t i = 0; i < findings_notice_count(replayer->findings); i++) {
    const struct notice *notice = findings_get_notice(replayer->findings, i);
    findings_add_notice(exploration->notices, notice->kind, "%s", notice->message);
  }
  exploration->execution_count += ending == EXECUTION_WHOLE;
  exploration->cut_off_count += ending == EXECUTION_LIMITED;
  if (ending == EXECUTION_WHOLE && replayer->has_finished)
    count_outcome(search);
}

// Only a further execution shows that the budget was too small, since all that is left may be
// pruned.
static bool is_over_budget(const struct explore_search *search) {
  const struct exploration *exploration = search->exploration;
  const enum execution_ending ending = execution_ending(search->replayer.execution);
  const uint64_t budget = exploration->request.max_executions;
  return budget && exploration->execution_count + exploration->cut_off_count == budget &&
         (ending == EXECUTION_WHOLE || ending == EXECUTION_LIMITED);
}

static enum explore_stop reason_to_stop(struct explore_search *search) {
  struct exploration *exploration = search->exploration;
  const struct explore_request *request = &exploration->request;
  const double seconds = seconds_now() - search->started_at;
  if (request->show_progress && seconds >= search->next_update) {
    search->next_update = seconds + SECONDS_BETWEEN_UPDATES;
    request->show_progress(exploration);
  }
  if (request->max_seconds && seconds >= (double)request->max_seconds)
    return EXPLORE_OUT_OF_TIME;
  if (exploration->witnesses.count > 0 && !request->max_executions &&
      exploration->run_count - search->runs_before_a_finding >= EXPLORE_RUNS_AFTER_A_FINDING)
    return EXPLORE_FOUND_ENOUGH;
  return EXPLORE_FINISHED;
}

// The latest run does not count as covered.
static void stop_before_run(struct explore_search *search, enum explore_stop stop) {
  search->exploration->stop = stop;
  search->exploration->remainder.branch_count++;
}

static void walk(struct explore_search *search, struct execution_options options) {
  struct exploration *exploration = search->exploration;
  while (exploration->stop == EXPLORE_FINISHED) {
    replayer_run(&search->replayer, &search->tree.record, options);
    exploration->run_count++;
    exploration->remainder = tree_remainder(&search->tree);
    if (search->watchdog.has_expired) {
      exploration->limit = "an execution was still running; --max-steps finds a loop with no end";
      stop_before_run(search, EXPLORE_OUT_OF_TIME);
      break;
    }
    if (tree_owns_leaf(&search->tree) && is_over_budget(search)) {
      stop_before_run(search, EXPLORE_OUT_OF_EXECUTIONS);
      break;
    }
    if (tree_owns_leaf(&search->tree))
      note_run(search);
    if (!tree_advance(&search->tree))
      break;
    exploration->stop = reason_to_stop(search);
  }
}

static void run_search(void *context) {
  struct explore_search *search = context;
  struct exploration *exploration = search->exploration;
  const struct explore_request *request = &exploration->request;
  const struct execution_options options = {
      .prunes = true,
      .max_repeats = request->max_repeats ? request->max_repeats : EXPLORE_DEFAULT_REPEATS};
  exploration->notices = arena_require(exploration->arena, findings_create());
  exploration->suppressed = arena_require(exploration->arena, findings_create());
  exploration->has_changed = ARENA_ARRAY(exploration->arena, bool, request->job->objects.count);
  search->first_values = ARENA_ARRAY(exploration->arena, struct text, request->job->objects.count);
  replayer_prepare(&search->replayer);
  if (request->max_seconds &&
      !watchdog_start(&search->watchdog, (time_t)request->max_seconds + SECONDS_FOR_THE_LAST_RUN))
    arena_fail(exploration->arena, "cannot start a thread");
  walk(search, options);
  watchdog_stop(&search->watchdog);
  note_suppressed_races(exploration);
  witnesses_tell(exploration, &search->replayer, options);
}

struct exploration *explore(const struct explore_request *request, struct error *error) {
  struct exploration *exploration = ARENA_CREATE_OWNER(struct exploration);
  if (!exploration) {
    error_out_of_memory(error);
    return NULL;
  }
  arena_set_limit(exploration->arena, MEMORY_LIMIT);
  exploration->request = *request;
  struct explore_search search = {
      .exploration = exploration,
      .replayer = {exploration->arena, &exploration->request, &search.watchdog.has_expired},
      .tree = {{exploration->arena}, request->shard},
      .started_at = seconds_now(),
      .next_update = SECONDS_BETWEEN_UPDATES,
  };
  const bool has_run = arena_guard(exploration->arena, run_search, &search, error);
  watchdog_stop(&search.watchdog);
  replayer_release(&search.replayer);
  text_free(&search.key);
  text_free(&search.values);
  for (size_t i = 0; search.first_values && i < request->job->objects.count; i++)
    text_free(&search.first_values[i]);
  if (has_run)
    return exploration;
  exploration_destroy(exploration);
  return NULL;
}

void exploration_destroy(struct exploration *exploration) {
  if (!exploration)
    return;
  VECTOR_FOR_EACH (witness, &exploration->witnesses) {
    execution_destroy(witness->execution);
    if (witness->findings)
      findings_destroy(witness->findings);
  }
  if (exploration->notices)
    findings_destroy(exploration->notices);
  if (exploration->suppressed)
    findings_destroy(exploration->suppressed);
  arena_destroy(exploration->arena);
}

bool exploration_has_outcome(const struct exploration *exploration,
                             const struct explore_outcome *outcome) {
  return bytes_map_get(&exploration->outcome_numbers, outcome->key, strlen(outcome->key)) != 0;
}
