// Guesses how each value grows from one lane to the next. Compiled code tries the guess first, and
// checks it, so a wrong one costs only time.
#include "interp/emit/emit.h"

#include <stdlib.h>

enum { ROUND_LIMIT = 3, SHORTEST_RUN_SHIFT = 4, SHORTEST_RUN = 1 << SHORTEST_RUN_SHIFT };

static const struct stride UNKNOWN = {0};

static struct stride stride_make(int64_t step, unsigned conditions) {
  if (step < INT16_MIN || step > INT16_MAX)
    return UNKNOWN;
  return (struct stride){(int16_t)step, true, (uint8_t)conditions};
}

static struct stride stride_of(const struct stride *strides, const struct ir_value *value) {
  return value->is_varying ? strides[value->id] : stride_make(0, 0);
}

static bool is_level(struct stride stride) {
  return stride.is_known && stride.step == 0;
}

static struct stride sum(struct stride a, struct stride b, int sign) {
  if (!a.is_known || !b.is_known)
    return UNKNOWN;
  return stride_make(a.step + sign * b.step, a.conditions | b.conditions);
}

static struct stride times(struct stride a, const struct ir_value *factor, bool is_shift) {
  if (!a.is_known || !a.step)
    return factor->is_varying ? UNKNOWN : a;
  if (factor->op != IR_CONSTANT)
    return UNKNOWN;
  if (is_shift)
    return factor->constant < 16
               ? stride_make((int64_t)a.step * (1 << factor->constant), a.conditions)
               : UNKNOWN;
  const int64_t number =
      factor->type == IR_64 ? (int64_t)factor->constant : (int32_t)factor->constant;
  return number == (int32_t)number ? stride_make(a.step * number, a.conditions) : UNKNOWN;
}

// One of two values, where most neighbouring lanes take the one that grows. The other is a border
// to which an index is clamped, or the index mirrored there.
static struct stride either(struct stride a, struct stride b) {
  if (!a.is_known || !b.is_known || (a.step && b.step && abs(a.step) != abs(b.step)))
    return UNKNOWN;
  const bool takes_first = a.step && (!b.step || a.step > 0);
  return stride_make(takes_first ? a.step : b.step, a.conditions | b.conditions | STRIDE_LIKELY);
}

static struct stride quotient(struct stride a, const struct ir_value *divisor) {
  if (!a.is_known || a.step != 1 || divisor->is_varying ||
      (divisor->op == IR_CONSTANT && divisor->constant < SHORTEST_RUN))
    return UNKNOWN;
  unsigned condition = STRIDE_LIKELY;
  if (divisor->op == IR_INPUT && divisor->constant == IR_INPUT_LOCAL_SIZE)
    condition = STRIDE_GROUP_WIDTH;
  if (divisor->op == IR_INPUT && divisor->constant == IR_INPUT_TASK_WIDTH)
    condition = STRIDE_TASK_WIDTH;
  return stride_make(0, a.conditions | condition);
}

static struct stride shifted_right(struct stride a, const struct ir_value *amount) {
  if (is_level(a) && !amount->is_varying)
    return a;
  const bool has_runs = a.is_known && a.step == 1 && amount->op == IR_CONSTANT &&
                        amount->constant >= SHORTEST_RUN_SHIFT;
  return has_runs ? stride_make(0, a.conditions | STRIDE_LIKELY) : UNKNOWN;
}

static struct stride masked(struct stride a, const struct ir_value *mask) {
  if (!a.is_known || mask->is_varying)
    return UNKNOWN;
  // Local ids are masked with this, and it changes none.
  if (!a.step || ir_is_constant(mask, 2 * LAUNCH_MAX_GROUP_SIZE - 1))
    return a;
  if (mask->op == IR_CONSTANT && mask->constant % SHORTEST_RUN == 0 && a.step == 1)
    return stride_make(0, a.conditions | STRIDE_LIKELY);
  if (mask->op == IR_CONSTANT && ~mask->constant % SHORTEST_RUN != 0)
    return UNKNOWN;
  return stride_make(a.step, a.conditions | STRIDE_LIKELY);
}

// On the first round, what comes by a back edge has no guess yet.
static struct stride phi_stride(const struct stride *strides, const struct ir_value *phi,
                                bool is_first_round) {
  struct stride result = UNKNOWN;
  for (size_t index = 0; !phi->block->is_join && index < phi->operand_count; index++) {
    if (is_first_round && phi->block->predecessors.items[index]->order >= phi->block->order)
      continue;
    const struct stride next = stride_of(strides, ir_operand(phi, index));
    if (!next.is_known || (result.is_known && result.step != next.step))
      return UNKNOWN;
    result = stride_make(next.step, result.conditions | next.conditions);
  }
  return result;
}

static struct stride arithmetic_stride(const struct stride *strides, const struct ir_value *value) {
  const struct ir_value *operands[3];
  struct stride of[3], level = stride_make(0, 0);
  for (size_t index = 0; index < COUNT_OF(of); index++) {
    operands[index] = ir_operand(value, index < value->operand_count ? index : 0);
    of[index] = stride_of(strides, operands[index]);
    level = is_level(of[index]) ? sum(level, of[index], 1) : UNKNOWN;
  }
  if (level.is_known)
    return level;
  const size_t varying = !operands[0]->is_varying; // of a commutative operation
  const struct stride product = is_level(of[0]) && is_level(of[1])
                                    ? sum(of[0], of[1], 1)
                                    : times(of[varying], operands[1 - varying], false);
  switch (value->op) {
  case IR_ZEXT:
  case IR_SEXT:
  case IR_NARROW: return of[0];
  case IR_OFFSET:
  case IR_ADD: return sum(of[0], of[1], 1);
  case IR_SUB: return sum(of[0], of[1], -1);
  case IR_ADD_ADD: return sum(sum(of[0], of[1], 1), of[2], 1);
  case IR_MUL: return product;
  case IR_MUL_ADD: return sum(product, of[2], 1);
  case IR_SHL: return times(of[0], operands[1], true);
  case IR_SHL_OR:
    return sum(sum(times(of[0], operands[1], true), of[2], 1), stride_make(0, STRIDE_LIKELY), 1);
  case IR_UDIV:
  case IR_SDIV: return quotient(of[0], operands[1]);
  case IR_ASHR:
  case IR_LSHR: return shifted_right(of[0], operands[1]);
  case IR_AND: return masked(of[varying], operands[1 - varying]);
  case IR_LSHR_AND: return masked(shifted_right(of[0], operands[1]), operands[2]);
  case IR_UMIN:
  case IR_UMAX:
  case IR_SMIN:
  case IR_SMAX: return either(of[0], of[1]);
  case IR_SELECT: return either(of[1], of[2]);
  default: return UNKNOWN;
  }
}

static struct stride guess(const struct stride *strides, const struct ir_value *value,
                           bool is_first_round) {
  switch (value->op) {
  case IR_LANE: return stride_make(1, 0);
  case IR_SPREAD: return stride_make(0, 0);
  case IR_PHI: return phi_stride(strides, value, is_first_round);
  case IR_READ: {
    const struct ir_value *index = ir_operand(value, IR_INDEX);
    const bool is_shared = index->is_varying && value->access->space != SPACE_PRIVATE;
    return is_shared && is_level(strides[index->id]) ? strides[index->id] : UNKNOWN;
  }
  default: return ir_is_arithmetic(value->op) ? arithmetic_stride(strides, value) : UNKNOWN;
  }
}

const struct stride *emit_guess_strides(struct ir_function *function) {
  struct stride *strides = IR_VALUE_TABLE(function, struct stride);
  for (int round = 0; round < (function->loops.count ? ROUND_LIMIT : 1); round++)
    IR_FOR_EACH_BLOCK (block, function)
      IR_FOR_EACH_VALUE (value, block)
        if (value->is_varying)
          strides[value->id] = guess(strides, value, round == 0);
  return strides;
}
