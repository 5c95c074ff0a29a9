// What an IR_ATOMIC_FORMULA makes of the old value: a few pure operations, for one lane at a time.
//
//   slots    | old value | inputs | the result of each step; the last is the new value |
//
// The inputs are the atomic's operands after the usual ones. The function's arena owns a formula.
#pragma once

#include "interp/ir/ir.h"

enum { FORMULA_MAX_INPUTS = 16, FORMULA_MAX_STEPS = 16 };
enum { FORMULA_SLOT_COUNT = 1 + FORMULA_MAX_INPUTS + FORMULA_MAX_STEPS };

// A row of operations.h, on the bits of its operands.
typedef uint64_t ir_evaluator(uint64_t a, uint64_t b, uint64_t c);

// NULL for an operation that has no row of these widths.
ir_evaluator *ir_evaluator_of(enum ir_op op, enum ir_type result, enum ir_type operand);

struct ir_formula {
  uint32_t input_count, step_count;
  struct formula_step {
    enum ir_op op;
    enum ir_type type, operand_type;
    ir_evaluator *evaluate;
    uint8_t slots[3]; // of its operands
  } steps[FORMULA_MAX_STEPS];
};

// What an atomic does to its old value and its operand, or IR_CONSTANT if that is no operation.
static inline enum ir_op ir_atomic_operation(enum ir_atomic kind) {
  static const enum ir_op OPERATIONS[IR_ATOMIC_FORMULA + 1] = {
      [IR_ATOMIC_FADD] = IR_FADD,
      [IR_ATOMIC_FMIN] = IR_FMIN,
      [IR_ATOMIC_FMAX] = IR_FMAX,
      [IR_ATOMIC_ADD] = IR_ADD,
      [IR_ATOMIC_SUB] = IR_SUB,
      [IR_ATOMIC_AND] = IR_AND,
      [IR_ATOMIC_OR] = IR_OR,
      [IR_ATOMIC_XOR] = IR_XOR,
      [IR_ATOMIC_SMIN] = IR_SMIN,
      [IR_ATOMIC_SMAX] = IR_SMAX,
      [IR_ATOMIC_UMIN] = IR_UMIN,
      [IR_ATOMIC_UMAX] = IR_UMAX,
      [IR_ATOMIC_FADD_SWAPPED] = IR_FADD,
  };
  return OPERATIONS[kind];
}

// `slots` has the inputs already.
static inline uint64_t formula_apply(const struct ir_formula *formula, uint64_t *slots,
                                     uint64_t old) {
  uint64_t value = slots[0] = old;
  for (size_t index = 0; index < formula->step_count; index++) {
    const struct formula_step *step = &formula->steps[index];
    value = step->evaluate(slots[step->slots[0]], slots[step->slots[1]], slots[step->slots[2]]);
    slots[1 + FORMULA_MAX_INPUTS + index] = value;
  }
  return value;
}
