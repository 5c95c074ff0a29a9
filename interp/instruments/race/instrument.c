// Puts a check before each load and store that can reach shared memory, and works out which global
// memory the kernel can write. Atomics are checked with their ordering, in sync.c.
#include "interp/instruments/race/channels.h"
#include "interp/instruments/race/races.h"

static bool may_be_shared(const struct ir_value *access) {
  const struct ir_variable *variable = ir_pointer_variable(ir_operand(access, 0));
  const enum memory_space space = variable ? variable->space : access->access->space;
  return space != SPACE_PRIVATE && !(variable && space == SPACE_CONSTANT);
}

static void add_roots(struct ir_function *function, struct root_set *set,
                      struct ir_value *pointer) {
  struct pointer_roots roots;
  if (!pointer_find_roots(pointer, &roots)) {
    set->has_all = true;
    return;
  }
  for (size_t i = 0; i < roots.count; i++) {
    bool is_known = roots.items[i].variable && roots.items[i].variable->space != SPACE_GLOBAL;
    VECTOR_FOR_EACH (root, &set->roots)
      is_known |= root->variable == roots.items[i].variable && root->input == roots.items[i].input;
    if (!is_known)
      VECTOR_PUSH(function->arena, &set->roots, roots.items[i]);
  }
}

static bool has_device_scope(const struct ir_value *atomic) {
  const struct ir_value *scope = ir_operand(atomic, IR_ATOMIC_SCOPE);
  return ir_is_constant(scope, SpvScopeDevice) || ir_is_constant(scope, SpvScopeCrossDevice);
}

static void note_access(struct ir_function *function, const struct ir_value *value,
                        struct map *term_numbers) {
  struct race_plan *plan = function->instrumentation->race;
  if (value->access->space == SPACE_PRIVATE || value->access->space == SPACE_LOCAL)
    return;
  if (value->op != IR_LOAD && value->access->atomic != IR_ATOMIC_LOAD)
    add_roots(function, &plan->written, ir_operand(value, 0));
  if (value->op != IR_ATOMIC || !has_device_scope(value))
    add_roots(function, &plan->needs_order, ir_operand(value, 0));
  plan->has_global_atomics |= value->op == IR_ATOMIC;
  if (may_be_shared(value) &&
      !partition_add_access(function, &plan->partition, term_numbers, value))
    add_roots(function, &plan->unpredictable, ir_operand(value, 0));
}

// Nothing says which operands of a call are pointers, so each that could be counts.
static void note_call(struct ir_function *function, const struct ir_value *call) {
  struct race_plan *plan = function->instrumentation->race;
  plan->polls |= call->op == IR_CALL && call->call->polls;
  for (uint32_t i = 0; i < call->operand_count; i++) {
    struct ir_value *operand = ir_operand(call, i);
    if (operand->type != IR_64 || operand->op == IR_CONSTANT)
      continue;
    if (call->op == IR_MEET || !call->call->observes)
      add_roots(function, &plan->written, operand);
    add_roots(function, &plan->needs_order, operand);
    add_roots(function, &plan->unpredictable, operand);
    plan->has_calls = true;
  }
}

static void make_plan(struct ir_function *function) {
  function->instrumentation->race = ARENA_NEW(function->arena, struct race_plan);
  struct map term_numbers = {0};
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block) {
      if (value->op == IR_LOAD || value->op == IR_STORE || value->op == IR_ATOMIC)
        note_access(function, value, &term_numbers);
      else if (value->op == IR_MEET || (value->op == IR_CALL && !value->call->is_check))
        note_call(function, value);
    }
}

static struct access_check describe(const struct ir_value *access, uint32_t first, uint32_t count) {
  return (struct access_check){
      .skipped = first * access->access->size,
      .size = count * access->access->size,
      .component_size = access->access->size,
      .has_one_object = pointer_has_one_root(ir_operand(access, 0)),
  };
}

static void check_components(struct ir_function *function, const struct ir_value *load,
                             uint32_t count, struct ir_value *is_used) {
  const struct access_check check = describe(load, (uint32_t)load->constant, count);
  struct ir_value *operands[] = {ir_operand(load, 0), is_used};
  instrument_add_call(function, "race.load", race_check_loads, &check, sizeof check, IR_VOID,
                      operands, is_used ? 2 : 1);
}

static void check_where_used(struct ir_function *function, struct ir_value *load,
                             struct ir_value *is_used) {
  check_components(function, load, 1, is_used);
}

// The components of one vector are side by side, and stay so. Returns the value after them.
static struct ir_value *instrument_load(struct ir_function *function, struct demand *demand,
                                        struct ir_value *first) {
  struct ir_value *matters[UINT8_MAX], *load = first;
  size_t count = 0;
  for (; load->op == IR_LOAD && load->access == first->access && count < COUNT_OF(matters);
       load = load->next)
    if (demand_follow(demand, load, check_where_used))
      matters[count++] = load;
  ir_insert_before(function, first);
  for (size_t start = 0, end = 1; start < count; end++)
    if (end == count || matters[end]->constant != matters[end - 1]->constant + 1) {
      check_components(function, matters[start], (uint32_t)(end - start), NULL);
      start = end;
    }
  return load;
}

static void instrument_store(struct ir_function *function, struct ir_value *store) {
  const struct access_check check = describe(store, 0, store->access->count);
  for (uint32_t i = 0; i < store->operand_count; i++)
    ir_operand(store, i);
  ir_insert_before(function, store);
  instrument_add_call(function, "race.store", race_check_stores, &check, sizeof check, IR_VOID,
                      store->operands, store->operand_count);
}

void race_add_checks(struct ir_function *function, const struct variant *variant) {
  (void)variant;
  make_plan(function);
  race_find_retry_loops(function);
  struct demand *demand = demand_analyze(function);
  IR_FOR_EACH_BLOCK (block, function)
    for (struct ir_value *value = block->first; value;) {
      if (value->op == IR_LOAD && may_be_shared(value)) {
        value = instrument_load(function, demand, value);
        continue;
      }
      if (value->op == IR_STORE && may_be_shared(value))
        instrument_store(function, value);
      if (value->op == IR_ATOMIC && value->access->space != SPACE_LOCAL)
        channels_instrument_atomic(function, value);
      value = value->next;
    }
}
