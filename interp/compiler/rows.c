// The rows of ir/operations.h, as text. Each that a kernel uses becomes a function in its source.
#include "interp/compiler/writer.h"

static const struct row {
  const char *name, *result, *first, *rest, *expression;
  unsigned operand_count;
} ROWS[IR_OP_COUNT][2][2] = {
#define AT(op, Result, First) [IR_##op][sizeof(Result) == 8][sizeof(First) == 8]
#define NAMES(op, Result, First) #op "_" #Result "_" #First, #Result, #First
#define UNARY(op, Result, First, ...)                                                              \
  AT(op, Result, First) = {NAMES(op, Result, First), #First, #__VA_ARGS__, 1},
#define BINARY(op, Result, First, ...)                                                             \
  AT(op, Result, First) = {NAMES(op, Result, First), #First, #__VA_ARGS__, 2},
#define TERNARY(op, Result, First, ...)                                                            \
  AT(op, Result, First) = {NAMES(op, Result, First), #Result, #__VA_ARGS__, 3},
    UNARY_OPERATIONS(UNARY) HALF_OPERATIONS(UNARY) BINARY_OPERATIONS(BINARY)
        TERNARY_OPERATIONS(TERNARY)};

// These rows spell out in C which NaN an instruction passes on. Compiled code has the instruction.
static const char *const INSTRUCTIONS[IR_OP_COUNT] = {
    [IR_FADD] = "vadd", [IR_FSUB] = "vsub",     [IR_FMUL] = "vmul",
    [IR_FDIV] = "vdiv", [IR_FMA] = "vfmadd231",
};

// Whether the expression, with the words of prelude/vectors.inc, serves for vectors as it stands.
// Any other row is right too, lane by lane, but takes longer to compile.
static bool suits_vectors(enum ir_op op) {
  return op == IR_ADD || op == IR_SUB || op == IR_MUL || (op >= IR_MUL_ADD && op <= IR_LSHR_XOR) ||
         (op >= IR_AND && op <= IR_SMAX) || ir_is_comparison(op) || op == IR_FMIN ||
         op == IR_FMAX || op == IR_SELECT || (op >= IR_ZEXT && op <= IR_FLOAT_TO_HALF);
}

const char *rows_call(struct c_writer *writer, enum ir_op operation, uint32_t result_size,
                      uint32_t first_size, uint32_t width, const char *const arguments[3]) {
  const struct row *row = &ROWS[operation][result_size == 8][first_size == 8];
  if (!row->name)
    arena_fail(writer->arena, "%s has no row", ir_op_name(operation));
  writer->needs->rows[operation][result_size == 8][first_size == 8][width_number(width)] = true;
  const char *suffix = width > 1 ? arena_format(writer->arena, "x%u", width) : "";
  return arena_format(writer->arena, "%s%s(%s, %s, %s)", row->name, suffix, arguments[0],
                      arguments[1], arguments[2]);
}

static const char *map_row(struct c_writer *writer, size_t row, uint32_t size, uint32_t width) {
  const char *suffix = width > 1 ? arena_format(writer->arena, "x%u", width) : "";
  return arena_format(writer->arena, "AT(u%u%s, frame->access.values[%zu])", size * 8, suffix, row);
}

const char *rows_compute(struct c_writer *writer, uint32_t op, uint32_t result_size, uint32_t width,
                         const char *const arguments[3]) {
  const struct step *step = &writer->code->steps[op];
  if (!step_is_map(step))
    return rows_call(writer, step->operation, result_size, step->operands[0].size, width,
                     arguments);
  const char *stores = "";
  for (size_t index = 0; index < COUNT_OF(step->operands) && step->operands[index].size; index++)
    stores = arena_format(writer->arena, "%s%s = %s, ", stores,
                          map_row(writer, 1 + index, step->operands[index].size, width),
                          arguments[index]);
  return arena_format(writer->arena, "(%sframe->map(frame, %u, %u), %s)", stores, op, width,
                      map_row(writer, 0, result_size, width));
}

const char *rows_apply(struct c_writer *writer, uint32_t op, struct operand result) {
  const struct step *step = &writer->code->steps[op];
  const bool is_vector = variable_is_vector(writer, result);
  const char *arguments[3] = {"0", "0", "0"};
  for (size_t index = 0; index < COUNT_OF(arguments) && step->operands[index].size; index++)
    arguments[index] = variable_read_as(writer, step->operands[index], is_vector);
  return rows_compute(writer, op, result.size, is_vector ? writer->region->width : 1, arguments);
}

static char precision_of(const struct row *row) {
  return strcmp(row->result, "f64") == 0 ? 'd' : 's';
}

static void define_scalar(enum ir_op op, const struct row *row, struct text *source) {
  if (INSTRUCTIONS[op])
    text_format(source, "SCALAR_INSTRUCTION(%s, %s, %u, \"%ss%c\")\n", row->name, row->result,
                row->operand_count, INSTRUCTIONS[op], precision_of(row));
  else
    text_format(source, "SCALAR_ROW(%s, %s, %s, %s, %s(%s))\n", row->name, row->result, row->first,
                row->rest, op == IR_FCONVERT ? "HIDDEN" : "", row->expression);
}

static const char *vector_expression(enum ir_op op, const struct row *row) {
  if (op == IR_FCONVERT)
    return precision_of(row) == 'd' ? "FLOAT_TO_DOUBLE(a)" : "DOUBLE_TO_FLOAT(a)";
  return op == IR_HALF_TO_FLOAT ? "half_to_float(CONVERT(a, V(u16)))" : row->expression;
}

static void define_vector(enum ir_op op, const struct row *row, struct text *source) {
  // The condition of a vector's `?:` must be as wide as its sides.
  const bool widens = op == IR_SELECT && strcmp(row->result, "u64") == 0;
  if (INSTRUCTIONS[op] || op == IR_SQRT)
    text_format(source, "VECTOR_INSTRUCTION(%s, %s, %u, \"%sp%c\")\n", row->name, row->result,
                row->operand_count, op == IR_SQRT ? "vsqrt" : INSTRUCTIONS[op], precision_of(row));
  else if (suits_vectors(op))
    text_format(source, "VECTOR_ROW(%s, %s, %s, %s, %s, %s)\n", row->name, row->result, row->first,
                widens ? "s64" : row->first, row->rest, vector_expression(op, row));
  else
    text_format(source, "LANE_BY_LANE_ROW(%s, %s, %s, %s, %s)\n", row->name, row->result,
                row->first, row->rest, row->expression);
}

void rows_define(const struct needs *needs, uint32_t width, struct text *source) {
  for (enum ir_op op = 0; op < IR_OP_COUNT; op++)
    for (size_t is_wide = 0; is_wide < 2; is_wide++)
      for (size_t takes_wide = 0; takes_wide < 2; takes_wide++)
        if (needs->rows[op][is_wide][takes_wide][width_number(width)])
          (width == 1 ? define_scalar : define_vector)(op, &ROWS[op][is_wide][takes_wide], source);
}
