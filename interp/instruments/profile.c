// Fills a launch's profile. Each block of the code as lowered has one counter, and a list of what
// it holds. A worker owns its counters, and adds them to the profile when it ends.
#include "interp/instruments/state.h"

#include "interp/instruments/transactions.h"
#include "runtime/library/image.h"
#include "runtime/profile.h"

#include <ctype.h>
#include <sys/param.h>

enum traffic { TRAFFIC_LOAD, TRAFFIC_STORE, TRAFFIC_ATOMIC, TRAFFIC_COUNT };

struct profile_item {
  const struct ir_block *block; // only while lowering
  uint32_t counter;
  const struct place *place;
  const char *operation;
  struct profile_counts each; // for one work-item
};

struct profile_plan {
  VECTOR(struct profile_item) entries;
  uint32_t counter_count;
};

struct counter {
  uint64_t lanes, slots;
};

// The accesses of one place that were counted as they ran.
struct place_tally {
  const struct place *place;
  struct profile_counts counts[TRAFFIC_COUNT][SPACE_GENERIC];
};

struct profile_worker {
  struct counter *counters;
  struct map tallies; // by place
};

struct generic_access {
  enum traffic traffic;
  uint32_t size;
};

static const char *const traffic_names[TRAFFIC_COUNT][SPACE_GENERIC] = {
    {"load private", "load global", "load constant", "load local"},
    {"store private", "store global", "store constant", "store local"},
    {"atomic private", "atomic global", "atomic constant", "atomic local"},
};

static struct profile_plan *plan_of(struct ir_function *function) {
  struct instrumentation *instrumentation = function->instrumentation;
  if (!instrumentation->profile)
    instrumentation->profile = ARENA_NEW(function->arena, struct profile_plan);
  return instrumentation->profile;
}

static void add_traffic(struct profile_counts *counts, enum traffic traffic,
                        enum memory_space space, uint64_t size) {
  const enum profile_memory memory = space == SPACE_PRIVATE ? PROFILE_PRIVATE
                                     : space == SPACE_LOCAL ? PROFILE_LOCAL
                                                            : PROFILE_GLOBAL;
  counts->instructions++;
  counts->bytes_read[memory] += traffic != TRAFFIC_STORE ? size : 0;
  counts->bytes_written[memory] += traffic != TRAFFIC_LOAD ? size : 0;
}

// Accesses are counted from the IR, where a copy or a vload has become loads and stores too.
static void count_instruction(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  const SpvOp opcode = lowering->instruction.opcode;
  const char *name = instruction_name(lowering);
  if (!name || instruction_accesses_memory(lowering))
    return;
  char *operation =
      arena_format(function->arena, opcode == SpvOpExtInst ? "call %s()" : "%s", name);
  for (char *letter = operation; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  VECTOR_PUSH(
      function->arena, &plan_of(function)->entries,
      (struct profile_item){function->block, 0, function->place, operation, {.instructions = 1}});
}

static uint32_t batch_size(const struct batch *batch) {
  const uint32_t rest = batch->worker->item_count - batch->first_item;
  return rest < batch->worker->run->lanes ? rest : batch->worker->run->lanes;
}

static void count_block(const struct call *call) {
  struct counter *counter =
      &call->batch->worker->checks->profile->counters[*(const uint32_t *)call->data];
  counter->lanes += lanes_count(&call->batch->active);
  counter->slots += batch_size(call->batch);
}

// NULL when memory runs out.
static struct place_tally *tally_at(const struct worker *worker, const struct place *place) {
  struct profile_worker *profile = worker->checks->profile;
  uint64_t *slot = map_try_slot(worker->checks->arena, &profile->tallies, (uintptr_t)place);
  if (slot && !*slot)
    *slot = (uintptr_t)ARENA_TRY_NEW(worker->checks->arena, struct place_tally);
  struct place_tally *found = slot ? (struct place_tally *)(uintptr_t)*slot : NULL;
  if (found)
    found->place = place;
  return found;
}

static void tally(const struct worker *worker, const struct place *place, enum traffic traffic,
                  enum memory_space space, uint64_t size, uint32_t slots) {
  struct place_tally *found = tally_at(worker, place);
  if (!found || space >= SPACE_GENERIC)
    return;
  add_traffic(&found->counts[traffic][space], traffic, space, size);
  found->counts[traffic][space].lane_slots += slots;
}

static void count_pointer(const struct accessor *by, uint64_t pointer, enum traffic traffic,
                          uint64_t size) {
  const struct worker *worker = by->batch->worker;
  tally(worker, by->place, traffic, worker_object(worker, pointer)->space, size, 1);
}

static void count_call_access(const struct accessor *by, uint64_t pointer, const void *written,
                              size_t size) {
  count_pointer(by, pointer, written ? TRAFFIC_STORE : TRAFFIC_LOAD, size);
}

static void count_copy(const struct accessor *by, uint64_t to, uint64_t from, uint64_t size) {
  count_pointer(by, from, TRAFFIC_LOAD, size);
  count_pointer(by, to, TRAFFIC_STORE, size);
}

static void count_pixel(const struct accessor *by, const struct argument *argument,
                        const struct image_place *pixel, const union texel *written) {
  (void)pixel;
  tally(by->batch->worker, by->place, written ? TRAFFIC_STORE : TRAFFIC_LOAD, SPACE_GLOBAL,
        image_format_size(argument->image->format), 1);
}

static void count_generic(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct generic_access *access = call->data;
  uint32_t idle = batch_size(batch) - lanes_count(&batch->active);
  LANES_FOR_EACH (lane, &batch->active) {
    const struct object *object =
        worker_object(batch->worker, operand_get(batch, call->operands[0], lane));
    tally(batch->worker, call->place, access->traffic, object->space, access->size, 1 + idle);
    idle = 0;
  }
}

static void add_transactions(struct profile_transactions *sum, struct profile_transactions added) {
  sum->made += added.made;
  sum->fewest += added.fewest;
}

// The request of one sub-group, whose lanes end at `end`. Objects start far apart and aligned, so
// a pointer serves as an address.
static void count_request(const struct call *call, struct profile_counts *by_space, uint32_t lane,
                          uint32_t end) {
  const struct batch *batch = call->batch;
  const struct generic_access *access = call->data;
  uint64_t globals[LAUNCH_MAX_SUB_GROUP_SIZE], locals[LAUNCH_MAX_SUB_GROUP_SIZE];
  size_t global_count = 0, local_count = 0;
  for (; lane < end; lane = lanes_next(&batch->active, lane + 1)) {
    const uint64_t pointer = operand_get(batch, call->operands[0], lane);
    const enum memory_space space = worker_object(batch->worker, pointer)->space;
    if (space == SPACE_GLOBAL)
      globals[global_count++] = pointer;
    else if (space == SPACE_LOCAL)
      locals[local_count++] = pointer;
  }
  add_transactions(&by_space[SPACE_GLOBAL].sectors,
                   transactions_of_global(globals, global_count, access->size));
  add_transactions(&by_space[SPACE_LOCAL].bank_passes,
                   transactions_of_local(locals, local_count, access->size));
}

static void count_requests(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct generic_access *access = call->data;
  const uint32_t width = MIN(batch->worker->run->sub_group_size, LAUNCH_MAX_SUB_GROUP_SIZE);
  struct place_tally *found = tally_at(batch->worker, call->place);
  for (uint32_t lane = batch->first_lane; found && lane < MAX_LANES;) {
    const uint32_t end = MIN(lane + width - (batch->first_item + lane) % width, MAX_LANES);
    count_request(call, found->counts[access->traffic], lane, end);
    lane = lanes_next(&batch->active, end);
  }
}

// Unoptimised code keeps every variable in memory. One that is accessed whole, or as a vector of
// three, would be in a register on any device.
static bool is_register(const struct ir_value *pointer, uint64_t size) {
  return pointer->op == IR_OBJECT && size * 4 >= pointer->variable->size * 3;
}

static void add_access(struct ir_function *function, struct ir_value *value) {
  const struct ir_access *access = value->access;
  struct ir_value *pointer = ir_operand(value, 0);
  const struct ir_variable *variable = ir_pointer_variable(pointer);
  const enum memory_space space = variable ? variable->space : access->space;
  const struct generic_access generic = {value->op == IR_LOAD    ? TRAFFIC_LOAD
                                         : value->op == IR_STORE ? TRAFFIC_STORE
                                                                 : TRAFFIC_ATOMIC,
                                         access->size * access->count};
  if (space == SPACE_PRIVATE && is_register(pointer, generic.size))
    return;
  if (space != SPACE_PRIVATE && space != SPACE_CONSTANT && generic.traffic != TRAFFIC_ATOMIC) {
    ir_insert_before(function, value);
    instrument_add_call(function, "count.requests", count_requests, &generic, sizeof generic,
                        IR_VOID, &pointer, 1);
  }
  if (space == SPACE_GENERIC) {
    ir_insert_before(function, value);
    instrument_add_call(function, "count.access", count_generic, &generic, sizeof generic, IR_VOID,
                        &pointer, 1);
    return;
  }
  struct profile_item entry = {value->block, 0, value->place,
                               traffic_names[generic.traffic][space]};
  add_traffic(&entry.each, generic.traffic, space, generic.size);
  VECTOR_PUSH(function->arena, &plan_of(function)->entries, entry);
}

static void add_counters(struct ir_function *function) {
  struct profile_plan *plan = plan_of(function);
  IR_FOR_EACH_BLOCK (block, function) {
    IR_FOR_EACH_VALUE (value, block) {
      const bool is_access = value->op == IR_STORE || value->op == IR_ATOMIC ||
                             (value->op == IR_LOAD && value->constant == 0);
      if (is_access && !value->access->is_check)
        add_access(function, value);
    }
    if (!block->last)
      continue;
    ir_insert_before(function, block->last);
    instrument_add_call(function, "count.block", count_block, &block->order, sizeof block->order,
                        IR_VOID, NULL, 0);
  }
  plan->counter_count = (uint32_t)function->blocks.count;
  VECTOR_FOR_EACH (entry, &plan->entries)
    entry->counter = entry->block->order;
}

static bool begin_run(const struct run *run, struct run_plan *plan) {
  (void)plan;
  profile_add_launch(run->launch->profile, run->signature->name);
  return true;
}

static bool begin_worker(const struct worker *worker) {
  struct worker_checks *checks = worker->checks;
  const struct profile_worker profile = {
      .counters = ARENA_TRY_ARRAY(checks->arena, struct counter,
                                  checks->run->plan->profile->counter_count)};
  if (profile.counters)
    checks->profile = arena_try_copy(checks->arena, &profile, sizeof profile);
  return checks->profile != NULL;
}

static void add_tally(const struct run *run, const struct place_tally *found) {
  for (size_t traffic = 0; found && traffic < TRAFFIC_COUNT; traffic++)
    for (size_t space = 0; space < SPACE_GENERIC; space++) {
      const struct profile_counts *counts = &found->counts[traffic][space];
      if (counts->instructions || counts->sectors.made || counts->bank_passes.made)
        profile_add(run->launch->profile, run->signature->name, found->place,
                    traffic_names[traffic][space], counts);
    }
}

static void end_worker(const struct worker *worker) {
  const struct profile_worker *counts = worker->checks->profile;
  if (!counts)
    return;
  const struct run *run = worker->run;
  VECTOR_FOR_EACH (entry, &worker->checks->run->plan->profile->entries) {
    const struct counter counter = counts->counters[entry->counter];
    struct profile_counts sum = {counter.lanes, counter.slots};
    for (size_t memory = 0; memory < PROFILE_MEMORY_COUNT; memory++) {
      sum.bytes_read[memory] = counter.lanes * entry->each.bytes_read[memory];
      sum.bytes_written[memory] = counter.lanes * entry->each.bytes_written[memory];
    }
    if (counter.lanes > 0)
      profile_add(run->launch->profile, run->signature->name, entry->place, entry->operation, &sum);
  }
  for (size_t i = 0; i < counts->tallies.capacity; i++)
    if (counts->tallies.entries[i].key)
      add_tally(run, (const struct place_tally *)(uintptr_t)counts->tallies.entries[i].value);
}

static bool is_wanted(const struct launch *launch) {
  return launch->profile != NULL;
}

const struct instrument profile_instrument = {
    .is_wanted = is_wanted,
    .instruction_lowered = count_instruction,
    .instrument_source = add_counters,
    .begin_run = begin_run,
    .begin_worker = begin_worker,
    .end_worker = end_worker,
    .call_access = count_call_access,
    .image_access = count_pixel,
    .copy_bytes = count_copy,
};
