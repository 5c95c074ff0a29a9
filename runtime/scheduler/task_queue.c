#include "runtime/scheduler/task_queue.h"

#include <stdlib.h>

enum {
  MOST_SLOTS = 1024,
  FEWEST_SLOTS = 16,
  SLOT_MEMORY_BUDGET = 1 << 30,
  LARGEST_CHUNK = 256,
  CHUNKS_PER_THREAD = 4, // of what is left, so that chunks shrink and threads end together
  SHUFFLED_TASKS = 128,  // a seed reorders runs of this many, so that all that wait can be parked
  SEEDED_SLOTS = 4,
  COMPETING_TASKS = 16, // whose work-items compete by priority
  FAIR_TAKES = 256,     // one take in this many ignores priorities, so that no task starves
};

static uint64_t smaller(uint64_t left, uint64_t right) {
  return left < right ? left : right;
}

static size_t slot_limit(const struct kernel *kernel, const struct launch *launch) {
  const size_t *local = launch->range.local;
  uint64_t bytes = 1 + kernel->local_bytes + kernel->private_bytes * local[0] * local[1] * local[2];
  for (size_t i = 0; i < launch->argument_count; i++)
    if (launch->arguments[i].kind == PARAMETER_LOCAL)
      bytes += launch->arguments[i].size;
  return smaller(MOST_SLOTS, FEWEST_SLOTS + SLOT_MEMORY_BUDGET / bytes);
}

// Tasks that still change memory probably hand a lock around, and more of them would only slow
// that down. They get several rounds before we suspect that they wait for a task not yet started.
static void renew_patience(struct task_queue *queue) {
  queue->patience = (1 + queue->parked_count) * (8 + queue->parked_count / 8);
}

void task_queue_init(struct task_queue *queue, const struct kernel *kernel,
                     const struct launch *launch, const struct run_plan *plan, unsigned threads) {
  const uint64_t groups = range_group_count(&launch->range);
  const uint64_t per_task = plan->groups_per_task ? plan->groups_per_task : 1;
  *queue = (struct task_queue){
      .launch = launch,
      .group_count = groups,
      .groups_per_task = per_task,
      .task_count =
          launch->settings.quick ? smaller(groups, 2) : (groups + per_task - 1) / per_task,
      .chunk_limit = 1,
      .threads = threads,
      .slot_limit = slot_limit(kernel, launch) + threads,
      .own_chooser = {.is_seeded = launch->settings.seed != 0, .random = {launch->settings.seed}},
      .has_priorities = plan->has_priorities,
  };
  queue->chooser = launch->chooser ? launch->chooser : &queue->own_chooser;
  if (launch->settings.seed != 0 && !launch->settings.canonical)
    queue->shuffle_key = choose(queue->chooser, (struct choice){CHOICE_TASK, UINT64_MAX});
  TAILQ_INIT(&queue->parked);
  TAILQ_INIT(&queue->idle);
  renew_patience(queue);
}

void task_queue_free(struct task_queue *queue, const struct engine *engine) {
  TAILQ_CONCAT(&queue->idle, &queue->parked, link);
  for (struct task_slot *slot = TAILQ_FIRST(&queue->idle), *next; slot; slot = next) {
    next = TAILQ_NEXT(slot, link);
    if (slot->worker)
      engine->destroy_worker(slot->worker);
    free(slot);
  }
}

static bool can_start(const struct task_queue *queue) {
  return (queue->next_task < queue->task_count || queue->parked_tasks > 0) &&
         queue->parked_count + queue->taken_count < queue->slot_limit;
}

static struct task_slot *first_to_resume(const struct task_queue *queue, uint64_t epoch) {
  struct task_slot *slot = TAILQ_FIRST(&queue->parked);
  while (slot && slot->stalled_in == epoch)
    slot = TAILQ_NEXT(slot, link);
  return slot;
}

bool task_queue_is_ready(const struct task_queue *queue, uint64_t epoch) {
  return can_start(queue) || first_to_resume(queue, epoch);
}

bool task_queue_is_finished(const struct task_queue *queue) {
  return queue->next_task == queue->task_count && queue->parked_count + queue->taken_count == 0;
}

static void claim_chunk(struct task_queue *queue, struct task_slot *slot) {
  if (queue->parked_tasks > 0) {
    struct task_slot *holder = TAILQ_FIRST(&queue->parked);
    while (holder->next == holder->end)
      holder = TAILQ_NEXT(holder, link);
    slot->next = holder->next;
    slot->end = holder->end;
    holder->end = holder->next;
    queue->parked_tasks -= slot->end - slot->next;
    return;
  }
  const uint64_t share =
      (queue->task_count - queue->next_task - 1) / (queue->threads * CHUNKS_PER_THREAD);
  slot->next = queue->next_task;
  slot->end = queue->next_task += smaller(1 + share, queue->chunk_limit);
  queue->chunk_limit = smaller(2 * queue->chunk_limit, LARGEST_CHUNK);
}

static struct task_slot *start(struct task_queue *queue) {
  struct task_slot *slot = TAILQ_FIRST(&queue->idle);
  if (slot)
    TAILQ_REMOVE(&queue->idle, slot, link);
  else
    slot = calloc(1, sizeof *slot);
  if (slot) {
    claim_chunk(queue, slot);
    queue->taken_count++;
  }
  return slot;
}

static bool tosses_heads(struct task_queue *queue) {
  return queue->launch->settings.seed != 0 &&
         choose(queue->chooser, (struct choice){CHOICE_TASK, 2});
}

static struct task_slot *unpark(struct task_queue *queue, struct task_slot *slot) {
  TAILQ_REMOVE(&queue->parked, slot, link);
  queue->parked_count--;
  queue->parked_tasks -= slot->end - slot->next;
  queue->taken_count++;
  return slot;
}

static struct task_slot *resume(struct task_queue *queue, struct task_slot *slot, uint64_t epoch) {
  struct task_slot *other = TAILQ_NEXT(slot, link);
  if (other && other->stalled_in != epoch && tosses_heads(queue))
    slot = other;
  queue->patience -= queue->patience > 0;
  return unpark(queue, slot);
}

static bool obeys_priorities(const struct task_queue *queue) {
  return queue->has_priorities && (queue->take_count + 1) % FAIR_TAKES != 0;
}

// A task has to start before it has a priority.
static bool needs_competitors(const struct task_queue *queue) {
  return can_start(queue) && queue->parked_count + queue->taken_count < COMPETING_TASKS;
}

static struct task_slot *highest_preempted(const struct task_queue *queue) {
  struct task_slot *best = NULL;
  for (struct task_slot *slot = TAILQ_FIRST(&queue->parked); slot; slot = TAILQ_NEXT(slot, link))
    if (slot->priority > (best ? best->priority : 0))
      best = slot;
  return best;
}

uint64_t task_queue_priority(const struct task_queue *queue) {
  if (!obeys_priorities(queue))
    return 0;
  if (needs_competitors(queue))
    return UINT64_MAX;
  const struct task_slot *best = highest_preempted(queue);
  return best ? best->priority : 0;
}

struct task_slot *task_queue_take(struct task_queue *queue, uint64_t epoch) {
  const bool is_by_priority = task_queue_priority(queue) != 0;
  queue->take_count++;
  if (is_by_priority)
    return needs_competitors(queue) ? start(queue) : unpark(queue, highest_preempted(queue));

  struct task_slot *waiting = first_to_resume(queue, epoch);
  if (!can_start(queue))
    return resume(queue, waiting, epoch);

  // Doubling the tasks in progress keeps a wait for all n groups at O(n) resumptions.
  if (queue->credit == 0 && queue->parked_count > 0 && (!waiting || queue->patience == 0)) {
    queue->credit = queue->parked_count;
    renew_patience(queue);
  }
  if (!waiting || queue->credit > 0 || (queue->parked_count < SEEDED_SLOTS && tosses_heads(queue)))
    return start(queue);
  return resume(queue, waiting, epoch);
}

void task_queue_give_back(struct task_queue *queue, struct task_slot *slot, bool finished_a_task) {
  queue->taken_count--;
  if (finished_a_task)
    renew_patience(queue);
  if (!slot->in_task) {
    TAILQ_INSERT_HEAD(&queue->idle, slot, link);
    return;
  }
  TAILQ_INSERT_TAIL(&queue->parked, slot, link);
  queue->parked_count++;
  queue->parked_tasks += slot->end - slot->next;
  queue->credit -= queue->credit > 0;
}

// Each step is a bijection on the run of tasks. Repeating it until the result is a task that
// exists is a bijection on those.
static uint64_t shuffle(const struct task_queue *queue, uint64_t task) {
  const uint64_t first = task - task % SHUFFLED_TASKS;
  uint64_t position = task - first;
  do {
    struct random keys = {queue->shuffle_key + first};
    for (int round = 0; round < 3; round++) {
      const uint64_t key = random_next(&keys);
      position = (position * (key | 1) + (key >> 32)) % SHUFFLED_TASKS;
      position ^= position >> 3;
    }
  } while (first + position >= queue->task_count);
  return first + position;
}

uint64_t task_queue_groups(const struct task_queue *queue, uint64_t task, uint64_t *count) {
  const struct settings *settings = &queue->launch->settings;
  if (queue->shuffle_key != 0)
    task = shuffle(queue, task);
  if (settings->quick) {
    *count = 1;
    return task == 0 ? 0 : queue->group_count - 1;
  }
  const uint64_t first = task * queue->groups_per_task;
  *count = smaller(queue->groups_per_task, queue->group_count - first);
  return first;
}
