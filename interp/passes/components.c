// Clang writes `v[i].x = a` as a load of the whole vector and a store of it with one component
// replaced. The kernel neither reads the others nor writes them, so only that one is stored.
#include "interp/passes/passes.h"

enum { SEARCH_LIMIT = 256 };

static uint32_t *count_uses(struct ir_function *function) {
  uint32_t *uses = IR_VALUE_TABLE(function, uint32_t);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      for (size_t index = 0; index < value->operand_count; index++)
        uses[ir_operand(value, index)->id]++;
  return uses;
}

bool components_still_hold(const struct ir_value *load, const struct ir_value *latest) {
  if (load->op != IR_LOAD || load->access->is_volatile)
    return false;
  for (int steps = 0; latest && latest != load && steps < SEARCH_LIMIT; steps++) {
    if (ir_has_flag(latest->op, IR_EFFECT) && !(latest->op == IR_CALL && latest->call->is_check))
      return false;
    latest = latest->previous;
  }
  return latest == load;
}

static bool is_written_back(const struct ir_value *store, size_t component) {
  const struct ir_value *load = ir_operand(store, 1 + component);
  return components_still_hold(load, store->previous) &&
         ir_operand(load, 0) == ir_operand(store, 0) && load->constant == component &&
         load->access->size == store->access->size;
}

static bool is_padding(const struct ir_value *store, size_t component) {
  const struct ir_value *value = ir_operand(store, 1 + component);
  return component == 3 && store->access->count == 4 && value->op == IR_UNDEFINED &&
         !value->variable;
}

static void narrow(struct ir_function *function, struct ir_value *store, uint32_t *uses) {
  struct ir_access access = *store->access;
  uint64_t unchanged = 0, padding = 0;
  for (size_t component = 0; component < access.count; component++) {
    unchanged |= (uint64_t)is_written_back(store, component) << component;
    padding |= (uint64_t)is_padding(store, component) << component;
  }
  if (!unchanged || (unchanged | padding) == ir_ones(access.count))
    return;
  ir_insert_before(function, store);
  access.count = 1;
  for (size_t component = 0; component < store->access->count; component++) {
    struct ir_value *value = ir_operand(store, 1 + component);
    const uint64_t offset = component * access.size, alignment = offset | store->access->alignment;
    access.alignment = (uint16_t)(alignment & -alignment);
    if (!((unchanged | padding) >> component & 1))
      ir_store(function, access, ir_with(function, IR_OFFSET, ir_operand(store, 0), offset),
               &value);
    else if (unchanged >> component & 1 && --uses[value->id] == 0)
      ir_remove(value);
  }
  ir_remove(store);
}

void components_narrow_stores(struct ir_function *function) {
  uint32_t *uses = count_uses(function);
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_STORE && value->access->count > 1 && !value->access->is_volatile &&
          !value->access->is_copy)
        narrow(function, value, uses);
}
