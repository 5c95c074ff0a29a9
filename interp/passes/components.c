// Clang writes `v[i].x = a` as a load of the whole vector and a store of it with one component
// replaced. The kernel neither reads the others nor writes them, so only that one is stored.
//
// This is done as each OpStore is lowered. Later, a vector that the source itself loads into a
// variable, changes and stores whole would look the same.
#include "interp/passes/passes.h"

enum { SEARCH_LIMIT = 256 };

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

void components_narrow_store(struct ir_function *function) {
  struct ir_value *store = function->block->last;
  if (!store || store->op != IR_STORE || store->access->is_volatile || store->access->is_copy)
    return;
  struct ir_access access = *store->access;
  uint64_t unchanged = 0, padding = 0;
  for (size_t component = 0; component < access.count; component++) {
    unchanged |= (uint64_t)is_written_back(store, component) << component;
    padding |= (uint64_t)is_padding(store, component) << component;
  }
  if (!unchanged || (unchanged | padding) == ir_ones(access.count))
    return;
  access.count = 1;
  for (size_t component = 0; component < store->access->count; component++) {
    struct ir_value *value = ir_operand(store, 1 + component);
    const uint64_t offset = component * access.size, alignment = offset | store->access->alignment;
    access.alignment = (uint16_t)(alignment & -alignment);
    if (!((unchanged | padding) >> component & 1))
      ir_store(function, access, ir_with(function, IR_OFFSET, ir_operand(store, 0), offset),
               &value);
    else if (unchanged >> component & 1)
      ((struct ir_access *)value->access)->is_check = true; // so it goes, unless something uses it
  }
  ir_remove(store);
}
