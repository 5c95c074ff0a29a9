// A task's batches take turns in sweeps. Under --seed and --weak, those of a kernel that
// communicates go by priority, as in PCT (Burckhardt et al., 2010): each gets a random one, the
// highest runs, and at random pause points the running batch drops to a random lower one.
#include "interp/machine/task.h"

#include "interp/ir/local_variable.h"
#include "interp/machine/copy_events.h"

enum {
  TURN_FUEL = 1 << 12,    // loop iterations before the next batch has its turn
  SLICE_FUEL = 1 << 16,   // and before the scheduler has a say
  LONE_FUEL = 1 << 20,    // for compiled code that has no other batch to give way to
  SEEDED_FUEL_LIMIT = 64, // short turns make more orders
  IDLE_SWEEP_LIMIT = 4,
  PRIORITY_BAND = 1 << 30,   // first priorities lie above this, and lowered ones do not
  IDLE_TURNS_PER_BATCH = 32, // by priority, before sweeps take over to tell whether it is stalled
  BUSY_TURNS = 127,          // that a busy loop has before it loses its priority
  FAIR_TURNS = 1024,         // one turn in this many is a sweep, so that no batch starves
};

static void *allocate_aligned(struct task *task, size_t size) {
  void *bytes = arena_try_allocate_aligned(task->arena, size, REGISTER_ALIGNMENT);
  if (!bytes)
    worker_fail(&task->worker, "out of memory");
  return bytes;
}

static struct batch *take_batch(struct task *task) {
  if (task->batch_count < task->batches.count)
    return task->batches.items[task->batch_count++];
  const struct code *code = task->worker.run->code;
  struct batch *batch = allocate_aligned(task, sizeof *batch);
  uint8_t *registers = allocate_aligned(task, code->register_bytes);
  const size_t capacity = task->worker.run->lanes + 1 < code->pending_capacity
                              ? task->worker.run->lanes + 1
                              : code->pending_capacity;
  struct pending_lanes *pending = allocate_aligned(task, capacity * sizeof *pending);
  const bool is_listed =
      !task->worker.is_stopped && VECTOR_TRY_PUSH(task->arena, &task->batches, batch);
  if (!is_listed) {
    worker_fail(&task->worker, "out of memory");
    return NULL;
  }
  task->batch_count++;
  pending->target = (const struct op *)UINTPTR_MAX;
  *batch = (struct batch){.registers = registers, .worker = &task->worker, .pending = pending};
  memcpy(registers, code->constants, code->constant_count * sizeof *code->constants);
  return batch;
}

static void run_batch(struct batch *batch) {
  for (const struct op *op = batch->resume; op;)
    op = op->run(op, batch->registers, batch, batch->chunks);
}

static void start_batch(struct batch *batch, const struct op *op, uint32_t lanes) {
  for (uint32_t word = 0; word < COUNT_OF(batch->active.words); word++)
    batch->active.words[word] = lanes >= word * 64 + 64 ? UINT64_MAX
                                : lanes > word * 64     ? ir_ones(lanes % 64)
                                                        : 0;
  batch->first_lane = 0;
  batch->last_lane = lanes - 1;
  batch->chunks = (2U << (lanes - 1) / CHUNK_LANES) - 1;
  batch->nearest = batch->pending;
  batch->resume = op;
  batch->state = BATCH_READY;
  batch->loop = NULL;
  batch->cyclic_epoch = 0;
}

static uint32_t initial_lanes(const struct task *task, size_t index) {
  const uint32_t lanes = task->worker.run->lanes,
                 left = task->worker.item_count - (uint32_t)index * lanes;
  return left < lanes ? left : lanes;
}

static void prepare_initial_batches(struct task *task) {
  const struct run *run = task->worker.run;
  const size_t count = (task->worker.item_count + run->lanes - 1) / run->lanes;
  // A read of a row of private memory covers whole chunks, so it may pass the last lane.
  const size_t private_size = run->code->private_bytes * run->lanes + 4 * CHUNK_LANES;
  for (task->batch_count = 0; task->batch_count < count;) {
    const size_t index = task->batch_count;
    struct batch *batch = take_batch(task);
    if (!batch)
      return;
    if (index >= task->initial_count)
      batch->private_memory = allocate_aligned(task, private_size);
    batch->first_item = (uint32_t)index * run->lanes;
    start_batch(batch, run->code->prologue, initial_lanes(task, index));
    run_batch(batch);
  }
  task->initial_count = count;
}

// Most tasks are like the one before and right beside it, which takes no division to describe.
static bool moves_along_row(struct task *task, uint64_t first_group, uint64_t group_count) {
  struct worker *worker = &task->worker;
  struct group *group = &worker->group;
  const struct range *range = &worker->run->launch->range;
  if (group_count != task->group_count || first_group != group->linear_id + group_count ||
      (group->id[0] + group_count + 1) * range->local[0] > range->global[0])
    return false;
  group->linear_id = first_group;
  worker->inputs[IR_INPUT_GROUP_ID] = group->id[0] += group_count;
  worker->inputs[IR_INPUT_FIRST_ITEM] = group->first_item[0] += group_count * range->local[0];
  task->prologue_is_stale = false;
  return true;
}

static void describe_groups(struct task *task, uint64_t first_group, uint64_t group_count) {
  struct worker *worker = &task->worker;
  const struct group *group = &worker->group;
  task->group_count = group_count;
  worker->group = range_group(&worker->run->launch->range, first_group);
  const unsigned packed = worker->run->variant.packed_dimension;
  const uint64_t width =
      group->size[packed] * group_count / range_groups_before(&worker->run->launch->range, packed);
  task->prologue_is_stale = worker->inputs[IR_INPUT_TASK_WIDTH] != width;
  worker->inputs[IR_INPUT_TASK_WIDTH] = width;
  for (size_t dimension = 0; dimension < 3; dimension++) {
    uint64_t *inputs = worker->inputs + dimension;
    task->prologue_is_stale |= inputs[IR_INPUT_LOCAL_SIZE] != group->size[dimension];
    inputs[IR_INPUT_LOCAL_SIZE] = group->size[dimension];
    inputs[IR_INPUT_GROUP_ID] = group->id[dimension];
    inputs[IR_INPUT_FIRST_ITEM] = group->first_item[dimension];
  }
  worker->item_count = (uint32_t)(group_count * group->size[0] * group->size[1] * group->size[2]);
}

static void initialize_locals(const struct worker *worker) {
  const struct code *code = worker->run->code;
  for (size_t index = 0; code->local_bytes && index < code->variable_count; index++) {
    const uint8_t *initial = local_initial_bytes(code->variables[index]);
    if (!initial)
      continue;
    const struct object *object = &worker->objects[code->variables[index]->object];
    uint8_t *first = object->copies ? object->copies : object->data;
    for (size_t group = 0; group < worker->run->groups_per_task; group++)
      memcpy(first + group * object_copy_size(object), initial, object->size);
  }
}

static uint64_t pick(struct task *task, enum choice_kind kind, uint64_t count) {
  return choose(task->chooser, (struct choice){kind, count});
}

static uint32_t pick_low_priority(struct task *task) {
  return 1 + (uint32_t)pick(task, CHOICE_PRIORITY, PRIORITY_BAND);
}

static void begin_choosing(struct task *task, uint64_t first_group) {
  const struct run *run = task->worker.run;
  task->own_chooser = chooser_seeded(random_mix(run->launch->settings.seed) + first_group);
  task->chooser = run->launch->chooser ? run->launch->chooser : &task->own_chooser;
  task->has_competed = false;
  task->turn_count = task->idle_turns = 0;
  for (size_t index = 0; run->preemption_odds && index < task->batch_count; index++)
    task->batches.items[index]->priority = PRIORITY_BAND + pick_low_priority(task);
}

void task_start(struct task *task, uint64_t first_group, uint64_t group_count) {
  struct worker *worker = &task->worker;
  if (!moves_along_row(task, first_group, group_count))
    describe_groups(task, first_group, group_count);
  if (task->prologue_is_stale)
    prepare_initial_batches(task);
  if (worker->is_stopped)
    return;
  copies_forget(worker);
  initialize_locals(worker);
  split_barrier_reset(task);
  task->batch_count = task->initial_count;
  for (size_t index = 0; index < task->initial_count; index++)
    start_batch(task->batches.items[index], worker->run->code->body, initial_lanes(task, index));
  task->steps = 0;
  task->was_waiting = false;
  begin_choosing(task, first_group);
  INSTRUMENTS_CALL(worker->run->instruments, begin_group, worker);
}

struct batch *task_split(struct batch *batch, union lane_mask lanes) {
  struct batch *part = take_batch(task_of(batch));
  if (!part)
    return NULL;
  struct batch copy = *batch;
  copy.registers =
      memcpy(part->registers, batch->registers, batch->worker->run->code->register_bytes);
  copy.pending = copy.nearest = part->pending;
  *part = copy;
  batch_activate(part, &lanes);

  union lane_mask rest;
  for (size_t word = 0; word < COUNT_OF(rest.words); word++)
    rest.words[word] = batch->active.words[word] & ~lanes.words[word];
  if (lanes_count(&rest)) {
    batch_activate(batch, &rest);
    return part;
  }
  batch_activate(batch, &batch->nearest->mask);
  batch->resume = batch->nearest->target;
  batch->nearest--;
  batch->state = BATCH_READY;
  batch->cyclic_epoch = 0;
  batch->wants_others = false;
  return part;
}

int64_t task_fuel_for(const struct task *task, const struct loop_op *loop) {
  const struct worker *worker = &task->worker;
  if (worker->item_count != 1 || loop->polls || task->steps > worker->run->step_limit)
    return worker->fuel;
  const uint64_t to_limit = worker->run->step_limit - task->steps;
  const uint64_t to_slice_end = LONE_FUEL - 1 - task->steps % LONE_FUEL;
  const uint64_t turns = (to_limit < to_slice_end ? to_limit : to_slice_end) / TURN_FUEL;
  return worker->fuel + (int64_t)turns * TURN_FUEL;
}

void task_spend_fuel(struct task *task, int64_t iterations) {
  struct worker *worker = &task->worker;
  const int64_t turns =
      iterations && iterations >= worker->fuel ? (iterations - worker->fuel) / TURN_FUEL + 1 : 0;
  task->steps += (uint64_t)turns * TURN_FUEL;
  worker->fuel += turns * TURN_FUEL - iterations;
}

static void give_turn(struct task *task, struct batch *batch) {
  struct worker *worker = &task->worker;
  const int64_t fuel = worker->run->launch->settings.seed
                           ? 1 + (int64_t)pick(task, CHOICE_TURN, SEEDED_FUEL_LIMIT)
                           : TURN_FUEL;
  const struct loop_op *loop = batch->loop;
  const uint64_t cyclic_epoch = batch->cyclic_epoch;
  batch->cyclic_epoch = 0;
  batch->wants_others = false;
  do { // in the canonical order a work-item that is only slow keeps its turn
    worker->fuel = fuel;
    run_batch(batch);
    task->steps += (uint64_t)(fuel - worker->fuel);
  } while (worker->run->launch->settings.canonical && worker->fuel <= 0 && !batch->wants_others &&
           task->steps <= worker->run->step_limit && !worker->is_stopped);
  if (batch->state == BATCH_PREEMPTED)
    batch->state = BATCH_READY;
  if (!batch->cyclic_epoch && batch->state == BATCH_READY && batch->loop == loop)
    batch->cyclic_epoch = cyclic_epoch; // one cycle of a repeating loop may outlast a turn
  // Lanes that wait further on may be the very ones that these are waiting for.
  if ((batch->state == BATCH_MEETING || batch->wants_others) && batch->nearest != batch->pending)
    task_split(batch, batch->active);
}

// With a seed, each batch sits a sweep out now and then, and the sweep starts anywhere.
static void sweep(struct task *task) {
  const size_t count = task->batch_count;
  const bool is_seeded = task->worker.run->launch->settings.seed;
  const size_t start = is_seeded ? pick(task, CHOICE_WORK_ITEM, count) : 0;
  const size_t step = is_seeded && pick(task, CHOICE_WORK_ITEM, 2) ? count - 1 : 1;
  for (size_t turn = 0, index = start; turn < count && !task->worker.is_stopped; turn++) {
    struct batch *batch = task->batches.items[index];
    index = index + step >= count ? index + step - count : index + step;
    if (batch->state != BATCH_READY)
      continue;
    if (is_seeded && !batch->wants_others && pick(task, CHOICE_WORK_ITEM, 2))
      continue;
    give_turn(task, batch);
  }
}

static bool obeys_priorities(const struct task *task) {
  return task->worker.run->preemption_odds &&
         task->idle_turns < IDLE_TURNS_PER_BATCH * (1 + task->batch_count);
}

void task_consider_preemption(struct batch *batch) {
  struct task *task = task_of(batch);
  if (!obeys_priorities(task))
    return;
  const uint32_t odds = batch->worker->run->preemption_odds;
  if (pick(task, CHOICE_PREEMPTION, odds) != odds - 1)
    return;
  batch->priority = pick_low_priority(task);
  batch->state = BATCH_PREEMPTED;
}

// Of the batches that are ready and wait for no other. NULL if there is none.
static struct batch *highest_batch(const struct task *task) {
  struct batch *best = NULL;
  for (size_t index = 0; index < task->batch_count; index++) {
    struct batch *batch = task->batches.items[index];
    if (batch->state == BATCH_READY && !batch->wants_others &&
        (!best || batch->priority > best->priority))
      best = batch;
  }
  return best;
}

uint64_t task_priority(const struct task *task) {
  return highest_batch(task)->priority;
}

static void take_turns(struct task *task) {
  const bool is_by_priority = obeys_priorities(task) && ++task->turn_count % FAIR_TURNS != 0;
  struct batch *batch = is_by_priority ? highest_batch(task) : NULL;
  if (!batch) {
    sweep(task);
    return;
  }
  const uint64_t epoch = task->worker.epoch;
  give_turn(task, batch);
  // A loop that changes memory is probably no wait, so it keeps its priority for longer.
  if (task->worker.epoch != epoch && task->turn_count % BUSY_TURNS != 0)
    batch->wants_others = false;
  else if (task->worker.fuel <= 0)
    batch->priority = pick_low_priority(task);
}

// Whether the scheduler should compare priorities before the next turn.
static bool gives_way(struct task *task, bool has_changed_memory) {
  if (!task->worker.run->preemption_odds)
    return false;
  task->idle_turns = has_changed_memory ? 0 : task->idle_turns + 1;
  return obeys_priorities(task) && highest_batch(task);
}

void task_release(struct task *task, uint32_t item) {
  for (size_t index = 0; index < task->batch_count; index++) {
    struct batch *batch = task->batches.items[index];
    const uint32_t lane = item - batch->first_item;
    if (batch->state == BATCH_PAUSED && lane < MAX_LANES &&
        lanes_next(&batch->active, lane) == lane)
      batch->state = BATCH_READY;
  }
}

struct state_counts {
  size_t ready, meeting, paused, wanting, cyclic;
  bool cycle_meets;
};

static struct state_counts count_states(struct task *task) {
  struct state_counts states = {0};
  struct batch **batches = task->batches.items;
  for (size_t index = task->batch_count; index-- > 0;) {
    struct batch *batch = batches[index];
    states.meeting += batch->state == BATCH_MEETING;
    states.paused += batch->state == BATCH_PAUSED;
    if (batch->state == BATCH_READY) {
      const bool is_cyclic = batch->cyclic_epoch == task->worker.epoch;
      states.ready++;
      states.wanting += batch->wants_others;
      states.cyclic += is_cyclic;
      states.cycle_meets |= is_cyclic && batch->loop->meets;
    } else if (batch->state == BATCH_DONE && index >= task->initial_count) {
      batches[index] = batches[--task->batch_count];
      batches[task->batch_count] = batch;
    }
  }
  return states;
}

static enum task_status finish(struct task *task) {
  copies_report_pending(&task->worker);
  split_barrier_report_absent(task);
  INSTRUMENTS_CALL(task->worker.run->instruments, end_group, &task->worker);
  return task->worker.is_stopped ? TASK_STOPPED : TASK_DONE;
}

static enum task_status run_slice(struct task *task) {
  struct worker *worker = &task->worker;
  const uint64_t first_epoch = worker->epoch, first_step = task->steps;
  for (size_t idle_sweeps = 0; !worker->is_stopped;) {
    const uint64_t epoch = worker->epoch;
    take_turns(task);
    struct state_counts states = count_states(task);
    if (states.meeting && !worker->is_stopped && meeting_release(task))
      states = count_states(task);
    if (worker->is_stopped)
      return TASK_STOPPED;
    if (!states.ready && states.paused)
      return TASK_PAUSED;
    if (!states.ready && !states.meeting)
      return finish(task);
    if (!states.ready) {
      meeting_report_divergence(task);
      return TASK_STOPPED;
    }
    if (task->steps > worker->run->step_limit) {
      watch_report_step_limit(task);
      return TASK_OVER_LIMIT;
    }
    if (gives_way(task, worker->epoch != epoch))
      return TASK_PREEMPTED;
    if (states.cyclic == states.ready && !(states.cycle_meets && states.meeting))
      return task->was_waiting && worker->epoch == first_epoch ? TASK_STALLED : TASK_WAITING;
    idle_sweeps = states.wanting == states.ready && worker->epoch == epoch ? idle_sweeps + 1 : 0;
    if (idle_sweeps == IDLE_SWEEP_LIMIT)
      return TASK_WAITING;
    if (task->steps - first_step >= SLICE_FUEL)
      return states.wanting ? TASK_WAITING : TASK_RUNNING;
  }
  return TASK_STOPPED;
}

enum task_status task_resume(struct task *task, struct error *error) {
  if (task->worker.run->preemption_odds && !task->has_competed && !task->worker.is_stopped) {
    task->has_competed = true;
    return TASK_PREEMPTED;
  }
  worker_note_change(&task->worker); // other tasks have run meanwhile
  task->worker.is_watching = task->was_waiting;
  const enum task_status status = run_slice(task);
  task->was_waiting = status == TASK_WAITING || status == TASK_STALLED;
  if (!task->worker.failure.message[0])
    return status;
  error_set(error, "kernel %s: %s", task->worker.run->signature->name,
            task->worker.failure.message);
  return TASK_FAILED;
}
