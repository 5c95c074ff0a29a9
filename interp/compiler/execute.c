#include "interp/compiler/execute.h"

#include "interp/machine/access.h"
#include "interp/machine/pending.h"

_Static_assert((int)FRAME_MASK_WORDS == MAX_CHUNKS && (int)FRAME_ROW_LANES == CHUNK_LANES,
               "a frame's masks and rows are the machine's");

enum {
  // An access that goes to its handler costs as much as this many that do not. A region that is
  // slower than the interpreter so many times in a row is left to it.
  INTERPRETED_ACCESS_COST = 4,
  SLOW_RUN_LIMIT = 64,
};

struct compiled_worker {
  struct frame frame; // first, so that it leads back here
  struct shape irregular;
  const struct compiled *compiled;
  struct batch *batch;
  uint64_t interpreted_accesses; // in this run of a region
  uint8_t slow_runs[];           // by region
};

static const struct op *stop(const struct op *op, uint8_t *registers, struct batch *batch,
                             uint32_t chunks) {
  (void)op, (void)registers, (void)batch, (void)chunks;
  return NULL;
}

// The handler sees the frame as its registers, with rows placed so that the chunk's lanes fall on
// the frame's. The registers start this far before the frame, which keeps every offset positive.
enum { LEAD = MAX_LANES * sizeof(uint64_t) };

static struct operand row_at(size_t offset, uint8_t size, bool is_uniform, uint32_t first) {
  const size_t skipped = is_uniform ? 0 : first / CHUNK_LANES * CHUNK_LANES * size;
  return (struct operand){(uint32_t)(LEAD + offset - skipped), size, is_uniform};
}

static struct batch part_of(const struct batch *batch, uint32_t first, uint32_t mask) {
  struct batch part = *batch;
  union lane_mask lanes = {0};
  lanes.chunks[first / CHUNK_LANES] = mask << first % CHUNK_LANES;
  batch_activate(&part, &lanes);
  return part;
}

static void interpret_access(struct frame *frame, uint32_t number, uint32_t first, uint32_t mask) {
  struct compiled_worker *worker = (struct compiled_worker *)frame;
  const struct code *code = worker->compiled->target.code;
  const struct op *op = &code->prologue[number];
  const bool is_uniform = code->steps[number].kind == STEP_READ && op->memory->result.is_uniform;
  const uint8_t size = op->memory->access->size == 8 ? 8 : 4;
  union {
    struct memory_op op;
    uint8_t room[sizeof(struct memory_op) + FRAME_MAX_COMPONENTS * sizeof(struct operand)];
  } memory;
  memory.op = *op->memory;
  memory.op.root = LEAD + offsetof(struct frame, access.root);
  memory.op.offset = LEAD + offsetof(struct frame, access.offset);
  memory.op.bias = LEAD + offsetof(struct frame, access.bias);
  memory.op.shape = LEAD + offsetof(struct compiled_worker, irregular);
  memory.op.index =
      row_at(offsetof(struct frame, access.index), op->memory->index.size, false, first);
  for (size_t component = 0; component < memory.op.count; component++)
    memory.op.values[component] =
        row_at(offsetof(struct frame, access.values) + component * sizeof *frame->access.values,
               size, is_uniform, first);

  struct batch batch = part_of(worker->batch, first, mask);
  batch.registers = (uint8_t *)((uintptr_t)frame - LEAD);
  const struct op ops[] = {{op->run, memory.op.values[0].offset, .memory = &memory.op}, {stop}};
  op->run(ops, batch.registers, &batch, batch.chunks);
  worker->interpreted_accesses++;
}

static void interpret_atomic(struct frame *frame, uint8_t *registers, uint32_t number,
                             uint32_t first, uint32_t mask) {
  const struct compiled_worker *worker = (struct compiled_worker *)frame;
  struct batch batch = part_of(worker->batch, first, mask);
  batch.registers = registers;
  access_update(worker->compiled->target.code->prologue[number].memory, &batch);
}

static void map(struct frame *frame, uint32_t number, uint32_t count) {
  const struct compiled_worker *worker = (struct compiled_worker *)frame;
  const struct ir_map *function = worker->compiled->target.code->prologue[number].call->map;
  const void *operands[IR_MAP_MAX_OPERANDS];
  for (size_t index = 0; index < IR_MAP_MAX_OPERANDS; index++)
    operands[index] = frame->access.values[1 + index];
  function->run(function->data, worker->batch->worker, frame->access.values[0], operands, count);
}

// The registers are the batch's. Passing them tells the compiler that the call uses them.
static int call(struct frame *frame, uint8_t *registers, uint32_t number) {
  (void)registers;
  const struct compiled_worker *worker = (struct compiled_worker *)frame;
  const struct call_op *op = worker->compiled->target.code->prologue[number].call;
  struct call arguments = op->arguments;
  arguments.batch = worker->batch;
  op->call->run(&arguments);
  return !arguments.batch->worker->is_stopped;
}

// The last iteration before the loop is looked at, or the turn ends, is the interpreter's to count.
static void allow_iterations(struct frame *frame, const struct code_region *region,
                             const struct loop_record *record, int64_t fuel) {
  frame->fuel = fuel > 1 ? (uint64_t)fuel - 1 : 0;
  uint64_t allowed =
      record->next_check > record->count ? record->next_check - record->count - 1 : 0;
  allowed = allowed < frame->fuel ? allowed : frame->fuel;
  frame->iterations = allowed < region->iteration_limit ? allowed : region->iteration_limit;
}

static void judge_speed(struct compiled_worker *worker, uint32_t number,
                        const struct batch *batch) {
  const struct code_region *region = &worker->compiled->regions.items[number];
  const uint64_t vectors = (batch->last_lane - batch->first_lane) / region->width + 1;
  const uint64_t rounds = region->is_loop ? worker->frame.fuel + 1 : 1;
  const bool is_slow = worker->interpreted_accesses * INTERPRETED_ACCESS_COST >
                       vectors * rounds * region->access_count;
  worker->slow_runs[number] = is_slow ? worker->slow_runs[number] + 1 : 0;
  worker->interpreted_accesses = 0;
}

static const struct op *leave_region(const struct compiled_worker *worker,
                                     const struct code_region *region, struct batch *batch,
                                     uint32_t taken) {
  const struct op *ops = worker->compiled->ops;
  if (!(taken & (taken - 1))) {
    const struct op *target = ops + region->exits[__builtin_ctz(taken)];
    if ((uintptr_t)target < (uintptr_t)batch->nearest->target)
      return target;
    pending_add(batch, target, &batch->active);
    return pending_resume(batch);
  }
  for (; taken; taken &= taken - 1) {
    const int exit = __builtin_ctz(taken);
    union lane_mask lanes;
    for (size_t chunk = 0; chunk < MAX_CHUNKS; chunk++)
      lanes.chunks[chunk] = worker->frame.exits[exit][chunk] & batch->active.chunks[chunk];
    pending_add(batch, ops + region->exits[exit], &lanes);
  }
  return pending_resume(batch);
}

const struct op *execute_region(const struct op *op, uint8_t *registers, struct batch *batch,
                                uint32_t chunks) {
  struct compiled_worker *worker = task_of(batch)->compiled;
  const struct compiled *compiled = worker->compiled;
  const uint32_t number = compiled->region_at[op - compiled->ops];
  const struct code_region *region = &compiled->regions.items[number];
  const struct op *last = compiled->ops + region->end;
  // Compiled stores do not compare before they write, and no lanes can join a region halfway.
  if (batch->worker->is_watching || worker->slow_runs[number] == SLOW_RUN_LIMIT ||
      (uintptr_t)batch->nearest->target < (uintptr_t)(last + region->is_loop))
    return compiled->target.code->prologue[region->first].run(op, registers, batch, chunks);

  struct frame *frame = &worker->frame;
  worker->batch = batch;
  frame->active = batch->active.chunks;
  frame->first_lane = batch->first_lane;
  frame->last_lane = batch->last_lane;
  frame->private_memory = batch->private_memory;
  frame->group_of_lane = batch->worker->run->group_of_item + batch->first_item % MAX_LANES;
  struct loop_record *record = region->is_loop ? (void *)(registers + last->a) : NULL;
  if (record)
    allow_iterations(frame, region, record, task_fuel_for(task_of(batch), last->loop));
  const uint32_t taken = compiled->functions[number](frame, registers);
  if (frame->changed_bits) {
    worker_note_change(batch->worker);
    frame->changed_bits = 0;
  }
  if (!taken)
    return NULL;
  if (record) {
    record->count += frame->iterations;
    task_spend_fuel(task_of(batch), (int64_t)frame->fuel);
  }
  if (worker->interpreted_accesses || worker->slow_runs[number])
    judge_speed(worker, number, batch);
  return leave_region(worker, region, batch, taken);
}

static struct compiled_worker *create_worker(struct task *task, const struct compiled *compiled) {
  struct compiled_worker *worker = arena_try_allocate_aligned(
      task->arena, sizeof *worker + compiled->regions.count, REGISTER_ALIGNMENT);
  if (!worker)
    return NULL;
  worker->frame.objects = (const uint8_t *)task->worker.objects;
  worker->frame.object_count = task->worker.object_count;
  worker->frame.inputs = task->worker.inputs;
  worker->frame.lanes = task->worker.run->lanes;
  worker->frame.interpret_access = interpret_access;
  worker->frame.interpret_atomic = interpret_atomic;
  worker->frame.map = map;
  worker->frame.call = call;
  worker->irregular.pattern = PATTERN_IRREGULAR;
  worker->compiled = compiled;
  return worker;
}

static void switch_op(const struct compiled *compiled, const struct op **op) {
  const struct code *code = compiled->target.code;
  const size_t number = ((uintptr_t)*op - (uintptr_t)code->prologue) / sizeof **op;
  if (number < code->op_count)
    *op = compiled->ops + number;
}

void execute_switch(struct task *task, const struct compiled *compiled) {
  if (!task->compiled)
    task->compiled = create_worker(task, compiled);
  for (size_t index = 0; task->compiled && index < task->batch_count; index++) {
    struct batch *batch = task->batches.items[index];
    switch_op(compiled, &batch->resume);
    for (struct pending_lanes *entry = batch->nearest; entry != batch->pending; entry--)
      switch_op(compiled, &entry->target);
  }
}
