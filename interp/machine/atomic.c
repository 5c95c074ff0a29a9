#include "interp/machine/atomic.h"

static uint64_t combine_floats(enum ir_op op, unsigned size, uint64_t old, uint64_t operand) {
  if (size > 2)
    return ir_evaluate(op, ir_type_for(size * 8), ir_type_for(size * 8),
                       (uint64_t[3]){old, operand});
  const uint64_t floats[3] = {ir_evaluate(IR_HALF_TO_FLOAT, IR_32, IR_32, (uint64_t[3]){old}),
                              ir_evaluate(IR_HALF_TO_FLOAT, IR_32, IR_32, (uint64_t[3]){operand})};
  return ir_evaluate(IR_FLOAT_TO_HALF, IR_32, IR_32,
                     (uint64_t[3]){ir_evaluate(op, IR_32, IR_32, floats)});
}

INLINE uint64_t combine(enum ir_atomic kind, unsigned size, uint64_t old, uint64_t operand,
                        uint64_t comparator) {
  const uint64_t all = ir_ones(size * 8), sign = all ^ all >> 1;
  switch (kind) {
  case IR_ATOMIC_STORE:
  case IR_ATOMIC_EXCHANGE: return operand;
  case IR_ATOMIC_COMPARE_EXCHANGE: return old == comparator ? operand : old;
  case IR_ATOMIC_ADD: return (old + operand) & all;
  case IR_ATOMIC_SUB: return (old - operand) & all;
  case IR_ATOMIC_AND: return old & operand;
  case IR_ATOMIC_OR: return old | operand;
  case IR_ATOMIC_XOR: return old ^ operand;
  case IR_ATOMIC_SMIN: return (operand ^ sign) < (old ^ sign) ? operand : old;
  case IR_ATOMIC_SMAX: return (operand ^ sign) > (old ^ sign) ? operand : old;
  case IR_ATOMIC_UMIN: return operand < old ? operand : old;
  case IR_ATOMIC_UMAX: return operand > old ? operand : old;
  case IR_ATOMIC_FADD: return combine_floats(IR_FADD, size, old, operand);
  case IR_ATOMIC_FMIN: return combine_floats(IR_FMIN, size, old, operand);
  case IR_ATOMIC_FMAX: return combine_floats(IR_FMAX, size, old, operand);
  default: return old;
  }
}

uint64_t atomic_combine(enum ir_atomic kind, unsigned size, uint64_t old, uint64_t operand,
                        uint64_t comparator) {
  return combine(kind, size, old, operand, comparator);
}

INLINE uint64_t load(const uint8_t *address, unsigned size) {
  switch (size) {
  case 1: return __atomic_load_n(address, __ATOMIC_SEQ_CST);
  case 2: return __atomic_load_n((const uint16_t *)address, __ATOMIC_SEQ_CST);
  case 4: return __atomic_load_n((const uint32_t *)address, __ATOMIC_SEQ_CST);
  default: return __atomic_load_n((const uint64_t *)address, __ATOMIC_SEQ_CST);
  }
}

INLINE bool replace(uint8_t *address, unsigned size, uint64_t old, uint64_t new) {
  switch (size) {
  case 1: return __sync_bool_compare_and_swap(address, (uint8_t)old, (uint8_t)new);
  case 2: return __sync_bool_compare_and_swap((uint16_t *)address, (uint16_t)old, (uint16_t)new);
  case 4: return __sync_bool_compare_and_swap((uint32_t *)address, (uint32_t)old, (uint32_t)new);
  default: return __sync_bool_compare_and_swap((uint64_t *)address, old, new);
  }
}

// An update that changes nothing is only a read, which keeps a spinning lane off the bus.
INLINE bool update(const struct memory_op *memory, const struct batch *batch, uint32_t lane,
                   uint8_t *address, enum ir_atomic kind, unsigned size, bool is_local) {
  const uint64_t operand = operand_get(batch, memory->values[IR_ATOMIC_OPERAND - 1], lane);
  const uint64_t comparator = operand_get(batch, memory->values[IR_ATOMIC_COMPARATOR - 1], lane);
  uint64_t old, new;
  do {
    old = load(address, size);
    new = combine(kind, size, old, operand, comparator);
  } while (!is_local && new != old && !replace(address, size, old, new));
  if (is_local)
    memcpy(address, &new, size);
  operand_set(batch, memory->result, lane, old);
  return new != old;
}

bool atomic_update_lane(const struct memory_op *memory, struct batch *batch, uint32_t lane,
                        uint8_t *address) {
  const bool changed =
      update(memory, batch, lane, address, memory->access->atomic, memory->size, false);
  if (changed)
    worker_note_change(batch->worker);
  return changed;
}

void atomic_update_together(const struct memory_op *memory, struct batch *batch, uint8_t *address) {
  const enum ir_atomic kind = memory->access->atomic;
  uint64_t old, new;
  bool changed;
  do {
    old = new = load(address, memory->size);
    changed = false;
    LANES_FOR_EACH (lane, &batch->active) {
      operand_set(batch, memory->result, lane, new);
      new = combine(kind, memory->size, new,
                    operand_get(batch, memory->values[IR_ATOMIC_OPERAND - 1], lane),
                    operand_get(batch, memory->values[IR_ATOMIC_COMPARATOR - 1], lane));
      changed |= new != old;
    }
  } while (new != old && !replace(address, memory->size, old, new));
  if (changed)
    worker_note_change(batch->worker);
}

// The commonest atomics, on 32-bit words, have loops of their own.
INLINE bool update_words(const struct memory_op *memory, const struct batch *batch, uint8_t *start,
                         const int32_t *distances, enum ir_atomic kind, bool is_local) {
  const struct operand operand = memory->values[IR_ATOMIC_OPERAND - 1];
  const struct operand comparator = memory->values[IR_ATOMIC_COMPARATOR - 1];
  const uint32_t *operands = operand_lanes(batch, operand),
                 *comparators = operand_lanes(batch, comparator);
  uint32_t *results = operand_lanes(batch, memory->result), changed_bits = 0;
  for (size_t word = 0; word < COUNT_OF(batch->active.words); word++)
    for (uint64_t left = batch->active.words[word]; left; left &= left - 1) {
      const size_t lane = word * 64 + (size_t)__builtin_ctzll(left);
      uint32_t *cell = (uint32_t *)(start + distances[lane]);
      const uint32_t value = operands[operand.is_uniform ? 0 : lane];
      const uint32_t expected = comparators[comparator.is_uniform ? 0 : lane];
      uint32_t old = !is_local && kind == IR_ATOMIC_ADD
                         ? __atomic_fetch_add(cell, value, __ATOMIC_SEQ_CST)
                         : __atomic_load_n(cell, __ATOMIC_SEQ_CST);
      if (kind == IR_ATOMIC_COMPARE_EXCHANGE && old == expected)
        old = __sync_val_compare_and_swap(cell, expected, value);
      const uint32_t new = (uint32_t)combine(kind, 4, old, value, expected);
      if (is_local)
        *cell = new;
      changed_bits |= old ^ new;
      results[lane] = old;
    }
  return changed_bits;
}

void atomic_update_each(const struct memory_op *memory, struct batch *batch, uint8_t *start,
                        const int32_t *distances, bool is_local) {
  const enum ir_atomic kind = memory->access->atomic;
  bool changed = false;
  if (kind == IR_ATOMIC_ADD && memory->size == 4)
    changed = is_local ? update_words(memory, batch, start, distances, IR_ATOMIC_ADD, true)
                       : update_words(memory, batch, start, distances, IR_ATOMIC_ADD, false);
  else if (kind == IR_ATOMIC_COMPARE_EXCHANGE && memory->size == 4 && !is_local)
    changed = update_words(memory, batch, start, distances, kind, false);
  else
    LANES_FOR_EACH (lane, &batch->active)
      changed |= update(memory, batch, lane, start + distances[lane], kind, memory->size, is_local);
  if (changed)
    worker_note_change(batch->worker);
}
