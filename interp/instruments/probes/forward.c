// A variable that stays in memory for the debugger would make the code slow, since what is loaded
// from private memory is never known to be uniform. It would also hide a loop that spins and
// counts, since that would seem to change memory. So a scalar that is only loaded and stored whole
// lives in a slot, and a call that the kernel cannot observe copies each new value to memory.
#include "interp/instruments/probes/plan.h"
#include "interp/machine/view.h"

struct forwarding {
  const struct ir_value *first_access;
  enum ir_type type;
  bool is_refused;
  uint32_t slot;
  bool has_slot;
};

static struct forwarding *forwarding_of(const struct map *all, const struct ir_variable *variable) {
  return (struct forwarding *)(uintptr_t)map_get(all, (uintptr_t)variable);
}

static bool is_access(const struct ir_value *value) {
  return value->op == IR_LOAD || value->op == IR_STORE;
}

static enum ir_type type_moved_by(const struct ir_value *access) {
  return access->op == IR_LOAD ? access->type : ir_operand(access, 1)->type;
}

static void note_use(struct forwarding *forwarding, const struct ir_value *user, size_t index) {
  if (variables_is_keep(user))
    return;
  const struct ir_value *first = forwarding->first_access ? forwarding->first_access : user;
  forwarding->is_refused |= index != 0 || !is_access(user) || user->access->count != 1 ||
                            user->access->is_copy ||
                            user->access->size != ir_operand(user, 0)->variable->size ||
                            user->access->is_pointer != first->access->is_pointer ||
                            type_moved_by(user) != type_moved_by(first);
  if (forwarding->is_refused)
    return;
  forwarding->first_access = first;
  forwarding->type = type_moved_by(first);
}

static void copy_word(const struct batch *batch, uint32_t *row, struct operand value,
                      unsigned shift) {
  const uint32_t first = batch->first_lane, end = batch->last_lane + 1;
  if (lanes_count(&batch->active) != end - first) {
    LANES_FOR_EACH (lane, &batch->active)
      row[lane] = (uint32_t)(operand_get(batch, value, lane) >> shift);
  } else if (!value.is_uniform && value.size == sizeof *row) {
    memcpy(row + first, (const uint32_t *)operand_lanes(batch, value) + first,
           (end - first) * sizeof *row);
  } else if (value.is_uniform) {
    const uint32_t word = (uint32_t)(operand_get(batch, value, 0) >> shift);
    for (uint32_t lane = first; lane < end; lane++)
      row[lane] = word;
  } else {
    const uint64_t *values = operand_lanes(batch, value);
    for (uint32_t lane = first; lane < end; lane++)
      row[lane] = (uint32_t)(values[lane] >> shift);
  }
}

// The operands are the variable and its value. Its room is whole words.
static void run_copy(const struct call *call) {
  const struct ir_access *access = call->data;
  const struct batch *batch = call->batch;
  const struct worker *worker = batch->worker;
  events_announce_store(call);
  const struct object *object =
      worker_object(worker, operand_get(batch, call->operands[0], batch->first_lane));
  const struct object_view view = view_of(batch, object, LAYOUT_PRIVATE);
  for (unsigned offset = 0; offset < access->size; offset += sizeof(uint32_t)) {
    uint32_t *row = (uint32_t *)view_address(view, offset, 0, sizeof *row);
    if (!access->is_pointer || !worker->run->variant.translates_pointers) {
      copy_word(batch, row, call->operands[1], offset * 8);
      continue;
    }
    LANES_FOR_EACH (lane, &batch->active)
      row[lane] =
          (uint32_t)(worker_address_of(worker, operand_get(batch, call->operands[1], lane)) >>
                     offset * 8);
  }
}

static void rewrite(struct ir_function *function, struct forwarding *forwarding,
                    struct ir_variable *variable, struct ir_value *value) {
  const enum ir_type type = forwarding->type;
  if (!forwarding->has_slot)
    forwarding->slot = ir_slot(function, type, variable);
  forwarding->has_slot = true;
  ir_insert_before(function, value);
  if (value->op == IR_LOAD) {
    ir_replace(value, ir_get(function, forwarding->slot));
  } else if (value->op == IR_STORE) {
    ir_set(function, forwarding->slot, ir_operand(value, 1));
    instrument_add_call(function, "copy", run_copy, value->access, 0, IR_VOID, value->operands, 2);
    ir_remove(value);
  } else {
    struct ir_value *undefined = ir_add(function, IR_UNDEFINED, type, NULL, 0);
    undefined->variable = variable;
    undefined->constant = variable->size * 8;
    ir_set(function, forwarding->slot, undefined);
  }
}

void forward_stores(struct ir_function *function) {
  struct map all = {0};
  VECTOR_FOR_EACH (variable, &function->instrumentation->probes->variables)
    if ((*variable)->memory && (*variable)->memory->space == SPACE_PRIVATE)
      *map_slot(function->scratch, &all, (uintptr_t)(*variable)->memory) =
          (uintptr_t)ARENA_NEW(function->scratch, struct forwarding);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (size_t index = 0; index < value->operand_count; index++) {
        const struct ir_value *operand = ir_operand(value, index);
        if (operand->op == IR_OBJECT && forwarding_of(&all, operand->variable))
          note_use(forwarding_of(&all, operand->variable), value, index);
      }
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      const bool names_object = is_access(value) && ir_operand(value, 0)->op == IR_OBJECT;
      struct ir_variable *variable = value->op == IR_FORGET ? value->variable
                                     : names_object         ? ir_operand(value, 0)->variable
                                                            : NULL;
      struct forwarding *forwarding = forwarding_of(&all, variable);
      if (forwarding && forwarding->first_access && !forwarding->is_refused)
        rewrite(function, forwarding, variable, value);
    }
}
