// An execution's life, its actors and its decisions.
#include "runtime/execution/graph.h"

struct execution *execution_create(struct execution_options options) {
  struct execution *execution = ARENA_CREATE_OWNER(struct execution);
  if (!options.max_repeats)
    options.max_repeats = EXECUTION_MAX_REPEATS;
  if (execution)
    execution->options = options;
  return execution;
}

void execution_destroy(struct execution *execution) {
  if (execution)
    arena_destroy(execution->arena);
}

enum execution_ending execution_ending(const struct execution *execution) {
  return execution->ending;
}

size_t execution_step_count(const struct execution *execution) {
  return execution->step_count;
}

const char *execution_limit(const struct execution *execution) {
  return execution->limit;
}

void execution_set_limit(struct execution *execution, const struct place *place,
                         const char *clause) {
  if (execution->limit)
    return;
  if (!place)
    execution->limit = clause;
  else if (place->line)
    execution->limit =
        arena_format(execution->arena, "%s:%u: %s", place->file, place->line, clause);
  else
    execution->limit = arena_format(execution->arena, "%s: %s", place->file, clause);
}

uint64_t execution_choose(struct execution *execution, struct choice choice, size_t *decision) {
  struct chooser *chooser = execution->options.chooser;
  const bool is_free = !execution->is_settling && choice.count > 1;
  *decision = is_free ? chooser->position : NO_DECISION;
  return is_free ? choose(chooser, choice) : 0;
}

struct actor *execution_actor(struct execution *execution, uint32_t item) {
  struct group_task *task = execution->running;
  if (!task->actors)
    task->actors = ARENA_ARRAY(execution->arena, struct actor *, task->item_count);
  if (task->actors[item])
    return task->actors[item];
  if (execution->actors.count == EXECUTION_MAX_WORK_ITEMS)
    arena_fail(execution->arena,
               "kernel %s: executions are explored with up to %d work-items that use atomics or "
               "pipes; try a smaller launch",
               task_kernel_name(task), EXECUTION_MAX_WORK_ITEMS);
  const struct range *range = &task->launch->launch->range;
  struct actor *actor = ARENA_NEW(execution->arena, struct actor);
  *actor = (struct actor){
      .execution = execution,
      .task = task,
      .item = item,
      .sub_group = item / task->sub_group_size,
      .key = task->first_key + item,
      .site =
          range_site(range, range_work_item(range, &task->group, item), &(struct place){0}, NULL),
  };
  task->actors[item] = actor;
  VECTOR_PUSH(execution->arena, &execution->actors, actor);
  return actor;
}
