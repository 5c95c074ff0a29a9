// Geometric functions and matrices.
#include "interp/builtins/rules.h"

static struct ir_value *dot(const struct expansion *expansion, struct scalars p, struct scalars q) {
  struct ir_value *sum = BINARY(FMUL, p.items[0], q.items[0]);
  for (uint32_t i = 1; i < p.count; i++)
    sum = TERNARY(FMA, p.items[i], q.items[i], sum);
  return sum;
}

static struct scalars combine(const struct expansion *expansion, enum ir_op op, struct scalars p,
                              struct ir_value *scalar) {
  const struct scalars result = lower_scalars(expansion->lowering, p.count);
  for (uint32_t i = 0; i < p.count; i++)
    result.items[i] = ir_binary(expansion->function, op, p.items[i], scalar);
  return result;
}

static struct scalars second_vector(const struct expansion *expansion, struct scalars first) {
  const struct scalars second = operand_prepared(expansion, 1);
  if (second.count != first.count)
    lower_refuse(expansion->lowering, "the vectors differ in length");
  return second;
}

static void define_number(const struct expansion *expansion, struct ir_value *number) {
  lower_define_scalar(expansion->lowering,
                      lower_to_half(expansion->lowering, number, expansion->bits));
}

static void dot_product(const struct expansion *expansion) {
  const struct scalars p = operand_prepared(expansion, 0);
  define_number(expansion, dot(expansion, p, second_vector(expansion, p)));
}

static void cross(const struct expansion *expansion) {
  const struct scalars p = operand_prepared(expansion, 0), q = second_vector(expansion, p);
  if (p.count != 3 && p.count != 4)
    lower_refuse(expansion->lowering, "the vectors must have three or four components");
  const struct scalars result = lower_scalars(expansion->lowering, p.count);
  result.items[p.count - 1] = FLOAT_LIKE(p.items[0], 0);
  for (uint32_t i = 0; i < 3; i++) {
    const uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
    result.items[i] =
        BINARY(FSUB, BINARY(FMUL, p.items[j], q.items[k]), BINARY(FMUL, p.items[k], q.items[j]));
  }
  define_prepared(expansion, result);
}

static struct ir_value *is_infinite(const struct expansion *expansion, struct ir_value *magnitude) {
  return BINARY(FEQ, magnitude, FLOAT_LIKE(magnitude, INFINITY));
}

static struct ir_value *magnitude_of(const struct expansion *expansion, struct ir_value *x) {
  return WITH(AND, x, sign_bit(ir_bits(x->type)) - 1);
}

// A power of two that brings a sum of squares into range, raised to `power`, which is 1 or -1.
static struct ir_value *range_scale(const struct expansion *expansion, struct ir_value *squares,
                                    int power) {
  static const struct {
    int shrink, grow, small;
  } exponents[] = {[IR_32] = {-66, 100, -100}, [IR_64] = {-514, 600, -900}};
  const int shrink = exponents[squares->type].shrink, grow = exponents[squares->type].grow;
  struct ir_value *is_small =
      BINARY(FLT, squares, FLOAT_LIKE(squares, ldexp(1, exponents[squares->type].small)));
  return TERNARY(SELECT, is_infinite(expansion, squares),
                 FLOAT_LIKE(squares, ldexp(1, power * shrink)),
                 TERNARY(SELECT, is_small, FLOAT_LIKE(squares, ldexp(1, power * grow)),
                         FLOAT_LIKE(squares, 1)));
}

enum { CAREFUL, FAST };

// Of the operand, or of the difference of two.
static void length(const struct expansion *expansion) {
  const struct scalars p = operand_prepared(expansion, 0);
  if (expansion->rule->operands[1]) {
    const struct scalars q = second_vector(expansion, p);
    for (uint32_t i = 0; i < p.count; i++)
      p.items[i] = BINARY(FSUB, p.items[i], q.items[i]);
  }
  struct ir_value *squares = dot(expansion, p, p);
  if (expansion->rule->option == FAST) {
    define_number(expansion, UNARY(SQRT, squares));
  } else if (p.count == 1) {
    define_number(expansion, magnitude_of(expansion, p.items[0]));
  } else {
    const struct scalars v = combine(expansion, IR_FMUL, p, range_scale(expansion, squares, 1));
    define_number(expansion, BINARY(FMUL, UNARY(SQRT, dot(expansion, v, v)),
                                    range_scale(expansion, squares, -1)));
  }
}

// Scaled into range. If some components are infinite, they alone give the direction.
static struct scalars direction(const struct expansion *expansion, struct scalars p) {
  const struct scalars v =
      combine(expansion, IR_FMUL, p, range_scale(expansion, dot(expansion, p, p), 1));
  struct ir_value *overflows = is_infinite(expansion, dot(expansion, v, v));
  for (uint32_t i = 0; i < v.count; i++) {
    struct ir_value *x = v.items[i], *sign = WITH(AND, x, sign_bit(ir_bits(x->type)));
    struct ir_value *unit = TERNARY(SELECT, is_infinite(expansion, magnitude_of(expansion, x)),
                                    FLOAT_LIKE(x, 1), FLOAT_LIKE(x, 0));
    v.items[i] = TERNARY(SELECT, overflows, BINARY(OR, sign, unit), x);
  }
  return v;
}

static void normalize(const struct expansion *expansion) {
  const bool is_fast = expansion->rule->option == FAST;
  const struct scalars p = operand_prepared(expansion, 0),
                       v = is_fast ? p : direction(expansion, p);
  struct ir_value *squares = dot(expansion, v, v), *root = UNARY(SQRT, squares);
  const struct scalars result =
      is_fast ? combine(expansion, IR_FMUL, v, BINARY(FDIV, FLOAT_LIKE(root, 1), root))
              : combine(expansion, IR_FDIV, v, root);
  struct ir_value *is_zero = BINARY(FEQ, squares, FLOAT_LIKE(root, 0));
  for (uint32_t i = 0; i < p.count; i++)
    result.items[i] = TERNARY(SELECT, is_zero, p.items[i], result.items[i]);
  define_prepared(expansion, result);
}

// Its values are held column by column. A vector is one column, and a scalar is 1 by 1.
struct matrix_operand {
  struct scalars values;
  uint32_t rows, columns;
  unsigned bits;
};

static struct matrix_operand operand_matrix(const struct expansion *expansion, size_t index) {
  const struct spirv_module *module = expansion->lowering->module;
  const struct spirv_instruction type = spirv_definition(module, operand_type(expansion, index));
  const spirv_id column = type.opcode == SpvOpTypeMatrix ? type.operands[0] : type.result;
  if (spirv_opcode_of(module, spirv_scalar_type(module, column)) != SpvOpTypeFloat)
    lower_refuse(expansion->lowering, "operand %zu must be made of floats", index + 1);
  const struct scalars values = operand_scalars(expansion, index);
  const uint32_t rows = spirv_component_count(module, column);
  return (struct matrix_operand){values, rows, values.count / rows,
                                 spirv_scalar_bits(module, column)};
}

static struct matrix_operand transposed(const struct expansion *expansion,
                                        struct matrix_operand matrix) {
  const struct scalars values = lower_scalars(expansion->lowering, matrix.values.count);
  for (uint32_t i = 0; i < values.count; i++)
    values.items[i] = matrix.values.items[i % matrix.columns * matrix.rows + i / matrix.columns];
  return (struct matrix_operand){values, matrix.columns, matrix.rows, matrix.bits};
}

static void transpose(const struct expansion *expansion) {
  lower_define(expansion->lowering, transposed(expansion, operand_matrix(expansion, 0)).values);
}

static struct ir_value *rounded(const struct expansion *expansion, enum ir_op op, unsigned bits,
                                struct ir_value *a, struct ir_value *b) {
  struct lowering *lowering = expansion->lowering;
  return lower_to_half(lowering,
                       ir_binary(expansion->function, op, lower_from_half(lowering, a, bits),
                                 lower_from_half(lowering, b, bits)),
                       bits);
}

enum { AS_GIVEN, FIRST_IS_ROW, SECOND_IS_ROW, FIRST_IS_ONE_COLUMN };

static void multiply(const struct expansion *expansion) {
  struct matrix_operand a = operand_matrix(expansion, 0), b = operand_matrix(expansion, 1);
  if (expansion->rule->option == FIRST_IS_ROW)
    a = transposed(expansion, a);
  else if (expansion->rule->option == SECOND_IS_ROW)
    b = transposed(expansion, b);
  else if (expansion->rule->option == FIRST_IS_ONE_COLUMN)
    a = (struct matrix_operand){a.values, a.values.count, 1, a.bits};
  if (a.columns != b.rows || a.bits != b.bits)
    lower_refuse(expansion->lowering, "the operands do not fit each other");

  const struct scalars result = lower_scalars(expansion->lowering, (size_t)a.rows * b.columns);
  for (uint32_t i = 0; i < result.count; i++)
    for (uint32_t k = 0; k < a.columns; k++) {
      struct ir_value *term =
          rounded(expansion, IR_FMUL, a.bits, a.values.items[k * a.rows + i % a.rows],
                  b.values.items[i / a.rows * b.rows + k]);
      result.items[i] = k ? rounded(expansion, IR_FADD, a.bits, result.items[i], term) : term;
    }
  lower_define(expansion->lowering, result);
}

const struct rule geometric_rules[] = {
    {SpvOpDot, "ff", .whole = dot_product},
    {STD(Cross), "ff", .whole = cross},
    {STD(Length), "f", NULL, CAREFUL, length},
    {STD(Distance), "ff", NULL, CAREFUL, length},
    {STD(Normalize), "f", NULL, CAREFUL, normalize},
    {STD(Fast_length), "f", NULL, FAST, length},
    {STD(Fast_distance), "ff", NULL, FAST, length},
    {STD(Fast_normalize), "f", NULL, FAST, normalize},

    {SpvOpTranspose, .whole = transpose},
    {SpvOpMatrixTimesMatrix, .option = AS_GIVEN, multiply},
    {SpvOpMatrixTimesVector, .option = AS_GIVEN, multiply},
    {SpvOpVectorTimesMatrix, .option = FIRST_IS_ROW, multiply},
    {SpvOpOuterProduct, .option = SECOND_IS_ROW, multiply},
    {SpvOpMatrixTimesScalar, .option = FIRST_IS_ONE_COLUMN, multiply},
    {0},
};
