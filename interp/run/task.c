#include "interp/run/task.h"

#include "interp/builtins/builtins.h"
#include "interp/check/check.h"

enum {
  TURN_FUEL = 1 << 12,    // loop iterations before the next batch has its turn
  SLICE_FUEL = 1 << 16,   // and before the scheduler has a say
  SEEDED_FUEL_LIMIT = 64, // short turns make more orders
  IDLE_SWEEP_LIMIT = 4,
};

static void *allocate_aligned(struct task *task, size_t size) {
  void *bytes = arena_allocate_aligned(task->arena, size, REGISTER_ALIGNMENT);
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
      !task->worker.is_stopped && VECTOR_PUSH(task->arena, &task->batches, batch);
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
  union lane_mask mask = {0};
  for (uint32_t word = 0; word * 64 < lanes; word++)
    mask.words[word] = lanes - word * 64 >= 64 ? UINT64_MAX : ir_ones(lanes % 64);
  batch_activate(batch, &mask);
  batch->nearest = batch->pending;
  batch->resume = op;
  batch->state = BATCH_READY;
  batch->loop = NULL;
  batch->cyclic_epoch = 0;
}

static uint32_t home_lanes(const struct task *task, size_t index) {
  const uint32_t lanes = task->worker.run->lanes,
                 left = task->worker.item_count - (uint32_t)index * lanes;
  return left < lanes ? left : lanes;
}

static void prepare_homes(struct task *task) {
  const struct run *run = task->worker.run;
  const size_t count = (task->worker.item_count + run->lanes - 1) / run->lanes;
  // A read of a row of private memory covers whole chunks, so it may pass the last lane.
  const size_t private_size = run->code->private_bytes * run->lanes + 4 * CHUNK_LANES;
  for (task->batch_count = 0; task->batch_count < count;) {
    const size_t index = task->batch_count;
    struct batch *batch = take_batch(task);
    if (!batch)
      return;
    if (index >= task->home_count)
      batch->private_memory = allocate_aligned(task, private_size);
    batch->first_item = (uint32_t)index * run->lanes;
    start_batch(batch, run->code->prologue, home_lanes(task, index));
    run_batch(batch);
  }
  task->home_count = count;
}

static void describe_groups(struct task *task, uint64_t first_group, uint64_t group_count) {
  struct worker *worker = &task->worker;
  const struct group *group = &worker->group;
  worker->group = range_group(&worker->run->launch->range, first_group);
  const uint64_t width = group->size[0] * group_count;
  task->prologue_is_stale = worker->inputs[IR_INPUT_TASK_WIDTH] != width;
  worker->inputs[IR_INPUT_TASK_WIDTH] = width;
  for (size_t dimension = 0; dimension < 3; dimension++) {
    uint64_t *inputs = worker->inputs + dimension;
    task->prologue_is_stale |= inputs[IR_INPUT_LOCAL_SIZE] != group->size[dimension];
    inputs[IR_INPUT_LOCAL_SIZE] = group->size[dimension];
    inputs[IR_INPUT_GROUP_ID] = group->id[dimension];
    inputs[IR_INPUT_FIRST_ITEM] = group->first_item[dimension];
  }
  worker->item_count = (uint32_t)(width * group->size[1] * group->size[2]);
}

void task_start(struct task *task, uint64_t first_group, uint64_t group_count) {
  struct worker *worker = &task->worker;
  describe_groups(task, first_group, group_count);
  if (task->prologue_is_stale)
    prepare_homes(task);
  if (worker->is_stopped)
    return;
  copies_forget(worker);
  task->batch_count = task->home_count;
  for (size_t index = 0; index < task->home_count; index++)
    start_batch(task->batches.items[index], worker->run->code->body, home_lanes(task, index));
  task->steps = 0;
  task->was_waiting = false;
  task->random.state = random_mix(worker->run->launch->settings.seed) + first_group;
  if (variant_is_checked(&worker->run->variant))
    check_begin_group(worker);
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

static void give_turn(struct task *task, struct batch *batch) {
  struct worker *worker = &task->worker;
  const int64_t fuel = worker->run->launch->settings.seed
                           ? 1 + (int64_t)random_below(&task->random, SEEDED_FUEL_LIMIT)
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
  if (!batch->cyclic_epoch && batch->state == BATCH_READY && batch->loop == loop)
    batch->cyclic_epoch = cyclic_epoch; // a circle may take longer than a turn
  // Lanes that wait further on may be the very ones that these are waiting for.
  if ((batch->state == BATCH_MEETING || batch->wants_others) && batch->nearest != batch->pending)
    task_split(batch, batch->active);
}

// With a seed, each batch sits a sweep out now and then, and the sweep starts anywhere.
static void sweep(struct task *task) {
  const size_t count = task->batch_count;
  const bool is_seeded = task->worker.run->launch->settings.seed;
  const size_t start = is_seeded ? random_below(&task->random, count) : 0;
  const size_t step = is_seeded && random_next(&task->random) & 1 ? count - 1 : 1;
  for (size_t turn = 0, index = start; turn < count && !task->worker.is_stopped; turn++) {
    struct batch *batch = task->batches.items[index];
    index = index + step >= count ? index + step - count : index + step;
    if (batch->state != BATCH_READY)
      continue;
    if (is_seeded && !batch->wants_others && random_next(&task->random) & 1)
      continue;
    give_turn(task, batch);
  }
}

struct census {
  size_t ready, meeting, wanting, cyclic;
  bool cycle_meets;
};

static struct census take_census(struct task *task) {
  struct census census = {0};
  struct batch **batches = task->batches.items;
  for (size_t index = task->batch_count; index-- > 0;) {
    struct batch *batch = batches[index];
    census.meeting += batch->state == BATCH_MEETING;
    if (batch->state == BATCH_READY) {
      const bool is_cyclic = batch->cyclic_epoch == task->worker.epoch;
      census.ready++;
      census.wanting += batch->wants_others;
      census.cyclic += is_cyclic;
      census.cycle_meets |= is_cyclic && batch->loop->meets;
    } else if (batch->state == BATCH_DONE && index >= task->home_count) {
      batches[index] = batches[--task->batch_count];
      batches[task->batch_count] = batch;
    }
  }
  return census;
}

static enum task_status finish(struct task *task) {
  copies_report_pending(&task->worker);
  if (variant_is_checked(&task->worker.run->variant))
    check_end_group(&task->worker);
  return task->worker.is_stopped ? TASK_STOPPED : TASK_DONE;
}

static enum task_status run_slice(struct task *task) {
  struct worker *worker = &task->worker;
  const uint64_t first_epoch = worker->epoch, first_step = task->steps;
  for (size_t idle_sweeps = 0; !worker->is_stopped;) {
    const uint64_t epoch = worker->epoch;
    sweep(task);
    struct census census = take_census(task);
    if (census.meeting && !worker->is_stopped && meeting_release(task))
      census = take_census(task);
    if (worker->is_stopped)
      return TASK_STOPPED;
    if (!census.ready && !census.meeting)
      return finish(task);
    if (!census.ready) {
      meeting_report_divergence(task);
      return TASK_STOPPED;
    }
    if (task->steps > worker->run->step_limit) {
      watch_report_step_limit(task);
      return TASK_OVER_LIMIT;
    }
    if (census.cyclic == census.ready && !(census.cycle_meets && census.meeting))
      return task->was_waiting && worker->epoch == first_epoch ? TASK_STALLED : TASK_WAITING;
    idle_sweeps = census.wanting == census.ready && worker->epoch == epoch ? idle_sweeps + 1 : 0;
    if (idle_sweeps == IDLE_SWEEP_LIMIT)
      return TASK_WAITING;
    if (task->steps - first_step >= SLICE_FUEL)
      return census.wanting ? TASK_WAITING : TASK_RUNNING;
  }
  return TASK_STOPPED;
}

enum task_status task_resume(struct task *task, struct error *error) {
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
