// Constant folding, from the same rows as the handlers.
#include "interp/ir/formula.h"
#include "interp/ir/operations.h"

#include <string.h>

#define EVALUATOR(op, Result, First, Rest, expression)                                             \
  static uint64_t evaluate_##op##_##Result##_##First(uint64_t x, uint64_t y, uint64_t z) {         \
    First a;                                                                                       \
    Rest b, c;                                                                                     \
    memcpy(&a, &x, sizeof a);                                                                      \
    memcpy(&b, &y, sizeof b);                                                                      \
    memcpy(&c, &z, sizeof c);                                                                      \
    const Result result = (Result)(expression);                                                    \
    uint64_t result_bits = 0;                                                                      \
    memcpy(&result_bits, &result, sizeof result);                                                  \
    return result_bits;                                                                            \
  }
#define ALIKE(op, Result, First, expression) EVALUATOR(op, Result, First, First, expression)
#define TERNARY(op, Result, First, expression) EVALUATOR(op, Result, First, Result, expression)
UNARY_OPERATIONS(ALIKE)
HALF_OPERATIONS(ALIKE)
BINARY_OPERATIONS(ALIKE)
TERNARY_OPERATIONS(TERNARY)

#define ROW(op, Result, First, expression)                                                         \
  [IR_##op][sizeof(Result) == 8][sizeof(First) == 8] = evaluate_##op##_##Result##_##First,
static ir_evaluator *const EVALUATORS[IR_OP_COUNT][2][2] = {
    UNARY_OPERATIONS(ROW) HALF_OPERATIONS(ROW) BINARY_OPERATIONS(ROW) TERNARY_OPERATIONS(ROW)};

ir_evaluator *ir_evaluator_of(enum ir_op op, enum ir_type result, enum ir_type operand) {
  return EVALUATORS[op][result == IR_64][operand == IR_64];
}

uint64_t ir_evaluate(enum ir_op op, enum ir_type result, enum ir_type operand,
                     const uint64_t *bits) {
  // A missing row is an ill-typed module, which the emitter refuses unless the value is constant.
  ir_evaluator *evaluate = ir_evaluator_of(op, result, operand);
  return evaluate ? evaluate(bits[0], bits[1], bits[2]) : 0;
}
