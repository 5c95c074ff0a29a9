// The instrument itself: it tells a launch's listener of sites, writes and groups.
#include "interp/instruments/probes/plan.h"

void events_reach_site(const struct call *call) {
  const struct batch *batch = call->batch;
  struct probed_group *group = probed_group_of(batch);
  if (group->active.first_item == batch->first_item &&
      memcmp(&group->active.mask, &batch->active, sizeof batch->active) == 0) {
    group->active.previous = group->active.site;
  } else {
    LANES_FOR_EACH (lane, &group->active.mask)
      group->positions[group->active.first_item + lane] = group->active.site;
    group->active.first_item = batch->first_item;
    group->active.mask = batch->active;
    group->active.previous = NULL;
  }
  group->active.site = call->data;
  group->time++;
  group->probes->reach_site(group->probes->listener, group, call->data);
}

static void tell_of_write(struct probed_group *group, struct probe_write write) {
  uint64_t offset;
  const struct object *object = worker_locate(group->worker, write.pointer, write.size, &offset);
  if (object && group->probes->watched_spaces >> object->space & 1)
    group->probes->write(group->probes->listener, group, &write);
}

// The operands are the pointer, and after a compare-exchange the comparator and the old value.
static void tell_of_store(const struct call *call, bool is_before) {
  const struct ir_access *access = call->data;
  const struct batch *batch = call->batch;
  struct probed_group *group = probed_group_of(batch);
  const unsigned spaces = access->space == SPACE_GENERIC ? ~0U : 1U << access->space;
  group->time++;
  if (!(group->probes->watched_spaces & spaces))
    return;
  LANES_FOR_EACH (lane, &batch->active)
    if (is_before ||
        operand_get(batch, call->operands[1], lane) == operand_get(batch, call->operands[2], lane))
      tell_of_write(
          group, (struct probe_write){batch->first_item + lane,
                                      operand_get(batch, call->operands[0], lane),
                                      (uint64_t)access->size * access->count,
                                      is_before && access->atomic == IR_ATOMIC_COMPARE_EXCHANGE});
}

void events_announce_store(const struct call *call) {
  tell_of_store(call, true);
}

static void confirm_exchange(const struct call *call) {
  tell_of_store(call, false);
}

static void instrument(struct ir_function *function, const struct variant *variant) {
  (void)variant;
  variables_lay_out(function->instrumentation->probes);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if ((value->op != IR_STORE && value->op != IR_ATOMIC) || value->access->is_check ||
          value->access->atomic == IR_ATOMIC_LOAD)
        continue;
      struct ir_value *operands[] = {ir_operand(value, 0), NULL, value};
      ir_insert_before(function, value);
      instrument_add_call(function, "store", events_announce_store, value->access, 0, IR_VOID,
                          operands, 1);
      if (value->access->atomic != IR_ATOMIC_COMPARE_EXCHANGE)
        continue;
      operands[1] = ir_operand(value, IR_ATOMIC_COMPARATOR);
      ir_insert_after(function, value);
      instrument_add_call(function, "stored", confirm_exchange, value->access, 0, IR_VOID, operands,
                          COUNT_OF(operands));
    }
}

static void write_by_call(const struct accessor *by, uint64_t pointer, uint64_t size) {
  struct probed_group *group = probed_group_of(by->batch);
  group->time++;
  tell_of_write(group, (struct probe_write){by->batch->first_item + by->lane, pointer, size});
}

static void call_access(const struct accessor *by, uint64_t pointer, const void *written,
                        size_t size) {
  if (written)
    write_by_call(by, pointer, size);
}

static void copy_bytes(const struct accessor *by, uint64_t to, uint64_t from, uint64_t size) {
  (void)from;
  write_by_call(by, to, size);
}

static bool begin_run(const struct run *run, struct run_plan *plan) {
  (void)run;
  plan->one_thread = true;
  return true;
}

static bool begin_worker(const struct worker *worker) {
  struct worker_checks *checks = worker->checks;
  const struct run *run = worker->run;
  checks->probes = ARENA_TRY_NEW(checks->arena, struct probes_worker);
  if (!checks->probes)
    return false;
  struct probed_group *group = &checks->probes->group;
  group->probes = run->launch->probes;
  group->positions = ARENA_TRY_ARRAY(checks->arena, const struct probe_site *, run->group_size);
  group->records = arena_try_allocate(checks->arena, run->group_size,
                                      checks->run->plan->probes->record_bytes + 1);
  return group->positions && group->records;
}

static void drop_group(struct probed_group *group) {
  if (group->is_live && group->probes->drop_group)
    group->probes->drop_group(group->probes->listener, group);
  group->is_live = false;
}

static void end_worker(const struct worker *worker) {
  if (worker->checks->probes)
    drop_group(&worker->checks->probes->group);
}

static void begin_group(struct worker *worker) {
  struct probed_group *group = &worker->checks->probes->group;
  drop_group(group);
  *group = (struct probed_group){worker, group->probes, .is_live = true, .records = group->records,
                                 .positions = group->positions};
  memset(group->positions, 0, worker->item_count * sizeof *group->positions);
  memset(group->records, RECORD_NOWHERE,
         worker->item_count * worker->checks->run->plan->probes->record_bytes);
  group->probes->begin_group(group->probes->listener, group);
}

static void end_group(struct worker *worker) {
  struct probed_group *group = &worker->checks->probes->group;
  group->time++;
  group->probes->end_group(group->probes->listener, group);
}

static bool is_wanted(const struct launch *launch) {
  return launch->probes != NULL;
}

const struct instrument probes_instrument = {
    .is_wanted = is_wanted,
    .begin_kernel = sites_begin_kernel,
    .lowering_instruction = sites_before_instruction,
    .instrument_source = forward_stores,
    .instrument = instrument,
    .begin_run = begin_run,
    .begin_worker = begin_worker,
    .end_worker = end_worker,
    .begin_group = begin_group,
    .end_group = end_group,
    .call_access = call_access,
    .copy_bytes = copy_bytes,
};
