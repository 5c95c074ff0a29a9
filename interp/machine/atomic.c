#include "interp/machine/atomic.h"

#include "interp/ir/formula.h"

#define FLOAT_ROW(op, Result, Operand, expression)                                                 \
  if (operation == IR_##op && size == sizeof(Operand)) {                                           \
    Operand a, b;                                                                                  \
    memcpy(&a, &old, sizeof a);                                                                    \
    memcpy(&b, &operand, sizeof b);                                                                \
    const Result result = (Result)(expression);                                                    \
    memcpy(&new, &result, sizeof result);                                                          \
  }

static uint64_t combine_halves(enum ir_op op, uint64_t old, uint64_t operand) {
  const uint64_t floats[3] = {ir_evaluate(IR_HALF_TO_FLOAT, IR_32, IR_32, (uint64_t[3]){old}),
                              ir_evaluate(IR_HALF_TO_FLOAT, IR_32, IR_32, (uint64_t[3]){operand})};
  return ir_evaluate(IR_FLOAT_TO_HALF, IR_32, IR_32,
                     (uint64_t[3]){ir_evaluate(op, IR_32, IR_32, floats)});
}

INLINE uint64_t combine_floats(enum ir_op operation, unsigned size, uint64_t old,
                               uint64_t operand) {
  uint64_t new = 0;
  FLOAT_OPERATIONS(FLOAT_ROW, f32)
  FLOAT_OPERATIONS(FLOAT_ROW, f64)
  return size > 2 ? new : combine_halves(operation, old, operand);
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
  case IR_ATOMIC_FADD_SWAPPED: return combine_floats(IR_FADD, size, operand, old);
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

// Gives the old value. An update that changes nothing is only a read, which keeps a spinning lane
// off the bus.
INLINE uint64_t update(uint8_t *address, enum ir_atomic kind, unsigned size, bool is_local,
                       uint64_t operand, uint64_t comparator, bool *changed) {
  uint64_t old, new;
  if (!is_local && size == sizeof(uint32_t) && (kind == IR_ATOMIC_ADD || kind == IR_ATOMIC_SUB)) {
    *changed |= operand != 0;
    return __atomic_fetch_add((uint32_t *)address, kind == IR_ATOMIC_ADD ? operand : -operand,
                              __ATOMIC_SEQ_CST);
  }
  do {
    old = load(address, size);
    new = combine(kind, size, old, operand, comparator);
  } while (!is_local && new != old && !replace(address, size, old, new));
  if (is_local)
    memcpy(address, &new, size);
  *changed |= new != old;
  return old;
}

// An operand's register, which the loops over lanes keep at hand.
struct atomic_row {
  uint8_t *values;
  size_t lane_mask; // 0 for a uniform value
};

INLINE struct atomic_row row_of(const struct batch *batch, struct operand operand) {
  return (struct atomic_row){operand_lanes(batch, operand), operand.is_uniform ? 0 : SIZE_MAX};
}

INLINE uint64_t row_get(struct atomic_row row, size_t lane, unsigned size) {
  lane &= row.lane_mask;
  return size == 8 ? ((const uint64_t *)row.values)[lane] : ((const uint32_t *)row.values)[lane];
}

INLINE void row_set(void *row, size_t lane, unsigned size, uint64_t value) {
  if (size == 8)
    ((uint64_t *)row)[lane] = value;
  else
    ((uint32_t *)row)[lane] = (uint32_t)value;
}

#define FOR_EACH_ACTIVE_LANE(lane, batch)                                                          \
  for (size_t word_ = (batch)->first_lane / 64, lane; word_ <= (batch)->last_lane / 64; word_++)   \
    for (uint64_t left_ = (batch)->active.words[word_];                                            \
         left_ && (lane = word_ * 64 + (size_t)__builtin_ctzll(left_), true); left_ &= left_ - 1)

// These return whether memory changed.
INLINE bool update_together(const struct memory_op *memory, const struct batch *batch,
                            uint8_t *address, enum ir_atomic kind, unsigned size) {
  const struct atomic_row operands = row_of(batch, memory->values[IR_ATOMIC_OPERAND - 1]);
  const struct atomic_row comparators = row_of(batch, memory->values[IR_ATOMIC_COMPARATOR - 1]);
  void *results = operand_lanes(batch, memory->result);
  uint64_t old, new, changed_bits;
  do {
    old = new = load(address, size);
    changed_bits = 0;
    FOR_EACH_ACTIVE_LANE (lane, batch) {
      row_set(results, lane, size, new);
      new =
          combine(kind, size, new, row_get(operands, lane, size), row_get(comparators, lane, size));
      changed_bits |= new ^ old;
    }
  } while (new != old && !replace(address, size, old, new));
  return changed_bits;
}

INLINE bool update_each(const struct memory_op *memory, const struct batch *batch, uint8_t *start,
                        const int32_t *distances, enum ir_atomic kind, unsigned size,
                        bool is_local) {
  const struct atomic_row operands = row_of(batch, memory->values[IR_ATOMIC_OPERAND - 1]);
  const struct atomic_row comparators = row_of(batch, memory->values[IR_ATOMIC_COMPARATOR - 1]);
  void *results = operand_lanes(batch, memory->result);
  bool changed = false;
  FOR_EACH_ACTIVE_LANE (lane, batch) {
    const uint64_t old =
        update(start + distances[lane], kind, size, is_local, row_get(operands, lane, size),
               row_get(comparators, lane, size), &changed);
    row_set(results, lane, size, old);
  }
  return changed;
}

INLINE bool update_lanes(const struct memory_op *memory, const struct batch *batch, uint8_t *start,
                         const int32_t *distances, enum ir_atomic kind, unsigned size,
                         bool is_local) {
  if (!distances)
    return update_together(memory, batch, start, kind, size);
  return is_local ? update_each(memory, batch, start, distances, kind, size, true)
                  : update_each(memory, batch, start, distances, kind, size, false);
}

INLINE void load_inputs(const struct memory_op *memory, const struct batch *batch, size_t lane,
                        uint64_t *slots) {
  const struct operand *inputs = memory->values + IR_ATOMIC_OPERAND_COUNT - 1;
  for (size_t index = 0; index < memory->access->formula->input_count; index++)
    slots[1 + index] = operand_get(batch, inputs[index], (uint32_t)lane);
}

INLINE bool update_by_formula(const struct memory_op *memory, const struct batch *batch,
                              size_t lane, uint8_t *address, unsigned size) {
  uint64_t slots[FORMULA_SLOT_COUNT], old, new;
  load_inputs(memory, batch, lane, slots);
  do {
    old = load(address, size);
    new = formula_apply(memory->access->formula, slots, old);
  } while (new != old && !replace(address, size, old, new));
  row_set(operand_lanes(batch, memory->result), lane, size, old);
  return new != old;
}

static bool update_each_by_formula(const struct memory_op *memory, const struct batch *batch,
                                   uint8_t *start, const int32_t *distances) {
  bool changed = false;
  FOR_EACH_ACTIVE_LANE (lane, batch) {
    uint8_t *address = start + (distances ? distances[lane] : 0);
    changed |= memory->size == 8 ? update_by_formula(memory, batch, lane, address, 8)
                                 : update_by_formula(memory, batch, lane, address, 4);
  }
  return changed;
}

bool atomic_update_lane(const struct memory_op *memory, struct batch *batch, uint32_t lane,
                        uint8_t *address) {
  bool changed = false;
  if (memory->access->formula)
    changed = update_by_formula(memory, batch, lane, address, memory->size);
  else
    operand_set(batch, memory->result, lane,
                update(address, memory->access->atomic, memory->size, false,
                       operand_get(batch, memory->values[IR_ATOMIC_OPERAND - 1], lane),
                       operand_get(batch, memory->values[IR_ATOMIC_COMPARATOR - 1], lane),
                       &changed));
  if (changed)
    worker_note_change(batch->worker);
  return changed;
}

// Each operation has loops of its own, for 32 and for 64 bits.
// clang-format off
#define ATOMIC_KINDS(X)                                                                            \
  X(LOAD)  X(STORE)  X(EXCHANGE)  X(COMPARE_EXCHANGE)  X(ADD)  X(SUB)  X(AND)  X(OR)  X(XOR)       \
  X(SMIN)  X(SMAX)   X(UMIN)      X(UMAX)              X(FADD) X(FMIN) X(FMAX) X(FADD_SWAPPED)
// clang-format on

typedef bool atomic_loop(const struct memory_op *memory, const struct batch *batch, uint8_t *start,
                         const int32_t *distances, bool is_local);

#define DEFINE_LOOP(name, kind, size)                                                              \
  static bool name(const struct memory_op *memory, const struct batch *batch, uint8_t *start,      \
                   const int32_t *distances, bool is_local) {                                      \
    return update_lanes(memory, batch, start, distances, kind, size, is_local);                    \
  }
#define DEFINE_LOOPS(kind)                                                                         \
  DEFINE_LOOP(update_##kind##_32, IR_ATOMIC_##kind, 4)                                             \
  DEFINE_LOOP(update_##kind##_64, IR_ATOMIC_##kind, 8)
ATOMIC_KINDS(DEFINE_LOOPS)
DEFINE_LOOP(update_narrow, memory->access->atomic, memory->size == 1 ? 1 : 2)

#define LOOP_ROW(kind) [IR_ATOMIC_##kind] = {update_##kind##_32, update_##kind##_64},
static atomic_loop *const LOOPS[][2] = {ATOMIC_KINDS(LOOP_ROW)};

void atomic_update_lanes(const struct memory_op *memory, struct batch *batch, uint8_t *start,
                         const int32_t *distances, bool is_local) {
  bool changed;
  if (memory->access->formula)
    changed = update_each_by_formula(memory, batch, start, distances);
  else if (memory->size < 4)
    changed = update_narrow(memory, batch, start, distances, is_local);
  else
    changed =
        LOOPS[memory->access->atomic][memory->size == 8](memory, batch, start, distances, is_local);
  if (changed)
    worker_note_change(batch->worker);
}
