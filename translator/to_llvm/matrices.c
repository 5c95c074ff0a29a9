// Matrices, which become arrays of column vectors, and the other products of vectors.
#include "translator/to_llvm/calls.h"

enum { SIDE_LIMIT = 16 }; // the longest vector that a kernel has

static LLVMValueRef matrix_operand(struct reader *reader, size_t index) {
  LLVMValueRef matrix = reader_operand(reader, index);
  LLVMTypeRef type = LLVMTypeOf(matrix);
  if (LLVMGetTypeKind(type) != LLVMArrayTypeKind || !type_member_count(type) ||
      type_member_count(type) > SIDE_LIMIT || !type_is(type_member(type, 0), SORT_FLOAT) ||
      !type_lanes(type_member(type, 0)) || type_lanes(type_member(type, 0)) > SIDE_LIMIT)
    reader_fail(reader, "%%%u is not a matrix", reader->at.operands[index]);
  return matrix;
}

static unsigned column_count(LLVMValueRef matrix) {
  return type_member_count(LLVMTypeOf(matrix));
}

static LLVMTypeRef column_type(LLVMValueRef matrix) {
  return type_member(LLVMTypeOf(matrix), 0);
}

static LLVMTypeRef row_type(LLVMValueRef matrix) {
  return LLVMVectorType(type_scalar(column_type(matrix)), column_count(matrix));
}

static LLVMValueRef row_of(struct reader *reader, LLVMValueRef matrix, uint32_t index) {
  LLVMValueRef row = LLVMGetPoison(row_type(matrix));
  for (unsigned i = 0; i < column_count(matrix); i++) {
    LLVMValueRef entry = reader_extract(reader, reader_extract(reader, matrix, i), index);
    row = reader_insert(reader, row, entry, i);
  }
  return row;
}

// The sum of a matrix's columns or rows, each scaled by its component of the vector.
static LLVMValueRef combine(struct reader *reader, LLVMValueRef matrix, LLVMValueRef weights,
                            bool of_rows) {
  LLVMTypeRef type = of_rows ? row_type(matrix) : column_type(matrix);
  if (LLVMTypeOf(weights) != (of_rows ? column_type(matrix) : row_type(matrix)))
    reader_fail(reader, "the factors' sizes do not match");
  LLVMValueRef sum = LLVMConstNull(type);
  for (unsigned i = 0; i < type_lanes(LLVMTypeOf(weights)); i++) {
    LLVMValueRef weight =
        reader_splat(reader, reader_extract(reader, weights, i), type_lanes(type));
    LLVMValueRef line = of_rows ? row_of(reader, matrix, i) : reader_extract(reader, matrix, i);
    sum = reader_float_operation(reader, LLVMFAdd, sum,
                                 reader_float_operation(reader, LLVMFMul, weight, line, ""), "");
  }
  return sum;
}

static LLVMValueRef new_matrix(LLVMTypeRef column, unsigned columns) {
  return LLVMGetPoison(LLVMArrayType(column, columns));
}

static LLVMValueRef read_matrix_and_vector(struct reader *reader, int matrix_index) {
  LLVMValueRef matrix = matrix_operand(reader, matrix_index);
  return combine(reader, matrix, reader_operand(reader, 1 - matrix_index), matrix_index == 1);
}

static LLVMValueRef read_matrix_times_matrix(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef left = matrix_operand(reader, 0);
  LLVMValueRef right = matrix_operand(reader, 1);
  LLVMValueRef product = new_matrix(column_type(left), column_count(right));
  for (unsigned i = 0; i < column_count(right); i++)
    product = reader_insert(reader, product,
                            combine(reader, left, reader_extract(reader, right, i), false), i);
  return product;
}

static LLVMValueRef scale_operand(struct reader *reader, LLVMTypeRef vector) {
  return reader_splat(reader, reader_operand_as(reader, 1, type_scalar(vector)),
                      type_lanes(vector));
}

static LLVMValueRef read_vector_times_scalar(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef vector = reader_operand_of(reader, 0, SORT_FLOAT);
  LLVMValueRef factors = scale_operand(reader, LLVMTypeOf(vector));
  LLVMSetValueName2(factors, "", 0); // as llvm-spirv leaves it
  return reader_float_operation(reader, LLVMFMul, vector, factors, "scale");
}

static LLVMValueRef read_matrix_times_scalar(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef matrix = matrix_operand(reader, 0);
  LLVMValueRef scale = scale_operand(reader, column_type(matrix));
  LLVMValueRef product = LLVMGetPoison(LLVMTypeOf(matrix));
  for (unsigned i = 0; i < column_count(matrix); i++) {
    LLVMValueRef column = reader_extract(reader, matrix, i);
    product = reader_insert(reader, product,
                            reader_float_operation(reader, LLVMFMul, column, scale, ""), i);
  }
  return product;
}

static LLVMValueRef read_outer_product(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef column = reader_operand_of(reader, 0, SORT_FLOAT);
  LLVMValueRef row = reader_operand_of(reader, 1, SORT_FLOAT);
  const unsigned columns = type_lanes(LLVMTypeOf(row));
  if (columns > SIDE_LIMIT || type_scalar(LLVMTypeOf(row)) != type_scalar(LLVMTypeOf(column)))
    reader_fail(reader, "the factors do not make a matrix");
  LLVMValueRef product = new_matrix(LLVMTypeOf(column), columns);
  for (unsigned i = 0; i < columns; i++) {
    LLVMValueRef scale =
        reader_splat(reader, reader_extract(reader, row, i), type_lanes(LLVMTypeOf(column)));
    product = reader_insert(reader, product,
                            reader_float_operation(reader, LLVMFMul, column, scale, ""), i);
  }
  return product;
}

static LLVMValueRef read_transpose(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef matrix = matrix_operand(reader, 0);
  const unsigned rows = type_lanes(column_type(matrix));
  LLVMValueRef result = new_matrix(row_type(matrix), rows);
  for (unsigned i = 0; i < rows; i++)
    result = reader_insert(reader, result, row_of(reader, matrix, i), i);
  return result;
}

// OpenCL C's dot stops at four components.
static LLVMValueRef read_dot(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef left = reader_operand_of(reader, 0, SORT_FLOAT);
  const unsigned lanes = type_lanes(LLVMTypeOf(left));
  if (lanes <= 4 || lanes > SIDE_LIMIT || !reader_writes_opencl(reader))
    return reader_other_builtin(reader);
  LLVMValueRef products = reader_float_operation(
      reader, LLVMFMul, left, reader_operand_as(reader, 1, LLVMTypeOf(left)), "");
  LLVMValueRef sum = reader_extract(reader, products, 0);
  for (unsigned i = 1; i < lanes; i++)
    sum = reader_float_operation(reader, LLVMFAdd, sum, reader_extract(reader, products, i), "");
  return sum;
}

const struct reader_rule reader_matrix_rules[] = {
    {SpvOpMatrixTimesVector, read_matrix_and_vector, 0},
    {SpvOpVectorTimesMatrix, read_matrix_and_vector, 1},
    {SpvOpMatrixTimesMatrix, read_matrix_times_matrix},
    {SpvOpVectorTimesScalar, read_vector_times_scalar},
    {SpvOpMatrixTimesScalar, read_matrix_times_scalar},
    {SpvOpOuterProduct, read_outer_product},
    {SpvOpTranspose, read_transpose},
    {SpvOpDot, read_dot},
    {0},
};
