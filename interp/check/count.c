#include "interp/check/count.h"

#include "runtime/profile.h"

#include <ctype.h>

enum traffic { TRAFFIC_LOAD, TRAFFIC_STORE, TRAFFIC_ATOMIC, TRAFFIC_COUNT };

struct entry {
  const struct ir_block *block; // only while lowering
  uint32_t counter;
  const struct place *place;
  const char *operation;
  struct profile_counts each; // for one work-item
};

struct profile_plan {
  VECTOR(struct entry) entries;
  uint32_t counter_count;
};

struct counter {
  uint64_t lanes, slots;
};

// The accesses of one place that were counted as they ran.
struct tally {
  const struct place *place;
  struct profile_counts counts[TRAFFIC_COUNT][SPACE_GENERIC];
};

struct profile_worker {
  struct arena *arena;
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
  struct instrumentation *instrumentation = instrumentation_of(function);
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
void count_instruction(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  const SpvOp opcode = lowering->instruction.opcode;
  const char *name = check_instruction_name(lowering);
  if (!name || check_instruction_accesses_memory(lowering))
    return;
  char *operation =
      arena_format(function->arena, opcode == SpvOpExtInst ? "call %s()" : "%s", name);
  for (char *letter = operation; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  VECTOR_PUSH(function->arena, &plan_of(function)->entries,
              (struct entry){function->block, 0, function->place, operation, {.instructions = 1}});
}

static uint32_t batch_size(const struct batch *batch) {
  const uint32_t rest = batch->worker->item_count - batch->first_item;
  return rest < batch->worker->run->lanes ? rest : batch->worker->run->lanes;
}

static void count_block(const struct call *call) {
  struct counter *counter =
      &checks_of(call->batch->worker)->profile->counters[*(const uint32_t *)call->data];
  counter->lanes += lanes_count(&call->batch->active);
  counter->slots += batch_size(call->batch);
}

static void tally(const struct worker *worker, const struct place *place, enum traffic traffic,
                  enum memory_space space, uint64_t size, uint32_t slots) {
  struct profile_worker *profile = checks_of(worker)->profile;
  uint64_t *slot = map_slot(profile->arena, &profile->tallies, (uintptr_t)place);
  if (slot && !*slot)
    *slot = (uintptr_t)ARENA_NEW(profile->arena, struct tally);
  if (!slot || !*slot || space >= SPACE_GENERIC)
    return;
  struct tally *found = (struct tally *)(uintptr_t)*slot;
  found->place = place;
  add_traffic(&found->counts[traffic][space], traffic, space, size);
  found->counts[traffic][space].lane_slots += slots;
}

void count_access(const struct worker *worker, const struct place *place, enum memory_space space,
                  bool writes, uint64_t size) {
  tally(worker, place, writes ? TRAFFIC_STORE : TRAFFIC_LOAD, space, size, 1);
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
  if (space == SPACE_GENERIC) {
    ir_insert_before(function, value);
    check_emit_call(function, "count.access", count_generic, &generic, sizeof generic, IR_VOID,
                    &pointer, 1);
    return;
  }
  struct entry entry = {value->block, 0, value->place, traffic_names[generic.traffic][space]};
  add_traffic(&entry.each, generic.traffic, space, generic.size);
  VECTOR_PUSH(function->arena, &plan_of(function)->entries, entry);
}

void count_instrument(struct ir_function *function) {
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
    check_emit_call(function, "count.block", count_block, &block->order, sizeof block->order,
                    IR_VOID, NULL, 0);
  }
  plan->counter_count = (uint32_t)function->blocks.count;
  VECTOR_FOR_EACH (entry, &plan->entries)
    entry->counter = entry->block->order;
}

struct profile_worker *count_begin_worker(const struct worker *worker) {
  const struct profile_plan *plan = checks_of(worker)->run->plan->profile;
  struct profile_worker *profile = ARENA_CREATE_OWNER(struct profile_worker);
  if (!profile)
    return NULL;
  profile->counters = ARENA_ARRAY(profile->arena, struct counter, plan->counter_count);
  if (profile->counters)
    return profile;
  arena_destroy(profile->arena);
  return NULL;
}

static void add_tally(const struct run *run, const struct tally *found) {
  for (size_t traffic = 0; found && traffic < TRAFFIC_COUNT; traffic++)
    for (size_t space = 0; space < SPACE_GENERIC; space++)
      if (found->counts[traffic][space].instructions > 0)
        profile_add(run->launch->profile, run->signature->name, found->place,
                    traffic_names[traffic][space], &found->counts[traffic][space]);
}

void count_end_worker(const struct worker *worker, struct profile_worker *counts) {
  const struct run *run = worker->run;
  VECTOR_FOR_EACH (entry, &checks_of(worker)->run->plan->profile->entries) {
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
      add_tally(run, (const struct tally *)(uintptr_t)counts->tallies.entries[i].value);
  arena_destroy(counts->arena);
}
