// The IR that stands for each intrinsic, as LLVM's language reference defines it. An expansion
// takes scalars of any width, and the vectors that its row of the table asks for. It gives NULL to
// leave the call.
#pragma once

#include "translator/to_spirv/intrinsic_table.h"
#include "translator/to_spirv/regularize/regularize.h"

enum { EXPANSION_ARGUMENT_LIMIT = 8 };

struct intrinsic_expansion {
  struct regularizer *regularizer;
  LLVMValueRef call;
  const struct intrinsic *intrinsic;
  LLVMValueRef arguments[EXPANSION_ARGUMENT_LIMIT]; // NULL past the last
  LLVMTypeRef result;
  int variant;
  bool is_signed;
};

typedef LLVMValueRef expander(const struct intrinsic_expansion *expansion);

// The variants of the float extremes.
enum extreme { EXTREME_MAXIMUM = 1, EXTREME_KEEPS_NAN = 2, EXTREME_ORDERS_ZEROS = 4 };

// The variants of fixed-point arithmetic.
enum { FIXED_SATURATES = 1, FIXED_DIVIDES = 2 };

// In integer_intrinsics.c. The variant of an overflowing or a saturating one is an LLVMOpcode.
expander expand_extreme, expand_absolute, expand_count, expand_reverse_bytes, expand_reverse_bits,
    expand_funnel_shift, expand_with_overflow, expand_saturating, expand_three_way,
    expand_fixed_point, expand_carryless_product;

// In float_intrinsics.c.
expander expand_float_extreme, expand_class_test, expand_saturating_conversion, expand_two_results,
    expand_sine_and_cosine_pi, expand_rounded_integer, expand_with_exponent, expand_canonicalize,
    expand_half_conversion, expand_unconstrained;

// In memory_intrinsics.c. The variant of a masked access says whether its elements lie packed.
expander expand_fill, expand_pattern_fill, expand_move, expand_masked, expand_compress,
    expand_pointer_mask;

// In vector_intrinsics.c. The variant of a splice says whether it counts from the end.
expander expand_reverse_elements, expand_extract, expand_insert, expand_splice, expand_interleave,
    expand_deinterleave, expand_steps, expand_active_lanes, expand_first_active, expand_last_active,
    expand_reduction, expand_partial_reduction, expand_extreme_element;

// In matrix_intrinsics.c.
expander expand_transpose, expand_matrix_product, expand_matrix_access;

// In intrinsics.c. An answer is its variant.
expander expand_answer, expand_fence, expand_is_constant, expand_object_size, expand_trap;

// An argument that LLVM requires to be a constant.
int64_t expansion_literal(const struct intrinsic_expansion *expansion, unsigned index);

// The result as a vector, from a function that gives the element at each place.
typedef LLVMValueRef element_builder(const struct intrinsic_expansion *expansion, unsigned place);
LLVMValueRef build_vector(const struct intrinsic_expansion *expansion, element_builder *build);

LLVMValueRef build_pair(const struct intrinsic_expansion *expansion, LLVMValueRef first,
                        LLVMValueRef second);
LLVMValueRef build_extreme(struct regularizer *regularizer, LLVMIntPredicate predicate,
                           LLVMValueRef left, LLVMValueRef right);
LLVMValueRef build_float_extreme(struct regularizer *regularizer, enum extreme which,
                                 LLVMValueRef left, LLVMValueRef right);

// The largest value of an integer type.
LLVMValueRef build_maximum(struct regularizer *regularizer, LLVMTypeRef type, bool is_signed);
