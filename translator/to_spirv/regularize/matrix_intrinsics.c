// LLVM's matrices, which are vectors that hold one column after another.
#include "translator/to_spirv/regularize/expansions.h"

// (matrix, rows, columns)
static LLVMValueRef transposed(const struct intrinsic_expansion *expansion, unsigned place) {
  const unsigned rows = (unsigned)expansion_literal(expansion, 1);
  const unsigned columns = (unsigned)expansion_literal(expansion, 2);
  return build_element(expansion->regularizer, expansion->arguments[0],
                       place % columns * rows + place / columns);
}

LLVMValueRef expand_transpose(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, transposed);
}

// (left, right, the rows of left, its columns, the columns of right)
static LLVMValueRef row_times_column(const struct intrinsic_expansion *expansion, unsigned place) {
  struct regularizer *regularizer = expansion->regularizer;
  const unsigned rows = (unsigned)expansion_literal(expansion, 2);
  const unsigned terms = (unsigned)expansion_literal(expansion, 3);
  const bool is_integer = ir_integer_bits(expansion->result);
  LLVMValueRef sum = NULL;
  for (unsigned i = 0; i < terms; i++) {
    LLVMValueRef left =
        build_element(regularizer, expansion->arguments[0], i * rows + place % rows);
    LLVMValueRef right =
        build_element(regularizer, expansion->arguments[1], place / rows * terms + i);
    LLVMValueRef product = build_binary(regularizer, is_integer ? LLVMMul : LLVMFMul, left, right);
    sum = sum ? build_binary(regularizer, is_integer ? LLVMAdd : LLVMFAdd, sum, product) : product;
  }
  return sum;
}

LLVMValueRef expand_matrix_product(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, row_times_column);
}

// ([matrix to store,] pointer, the distance between columns, volatile, rows, columns)
LLVMValueRef expand_matrix_access(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool stores = ir_type_is(expansion->result, LLVMVoidTypeKind);
  const LLVMValueRef *arguments = expansion->arguments + stores;
  LLVMValueRef matrix = stores ? expansion->arguments[0] : LLVMGetUndef(expansion->result);
  LLVMTypeRef type = ir_scalar_type(LLVMTypeOf(matrix));
  const unsigned given = ir_argument_alignment(expansion->call, stores);
  const unsigned alignment =
      target_alignment_at(given ? given : LLVMABIAlignmentOfType(regularizer->target->layout, type),
                          LLVMABISizeOfType(regularizer->target->layout, type));
  const unsigned rows = (unsigned)expansion_literal(expansion, stores + 3);
  LLVMValueRef stride =
      build_resize(regularizer, arguments[1], regularizer->target->address_bits, false);
  for (unsigned place = 0; place < ir_components(LLVMTypeOf(matrix)); place++) {
    LLVMValueRef column = build_with(regularizer, LLVMMul, stride, place / rows);
    LLVMValueRef pointer = build_indexed(
        regularizer, arguments[0], build_with(regularizer, LLVMAdd, column, place % rows), type);
    LLVMValueRef stored = stores ? build_element(regularizer, matrix, place) : NULL;
    LLVMValueRef access =
        build_access(regularizer, pointer, type, stored, alignment, !LLVMIsNull(arguments[2]));
    if (!stores)
      matrix = build_insert(regularizer, matrix, access, place);
  }
  return matrix;
}
