// The IR that stands for each intrinsic, as LLVM's language reference defines it. An expansion
// takes scalars of any width, and the vectors that SPIR-V has. It gives NULL to leave the call.
#pragma once

#include "translator/to_spirv/intrinsic_table.h"
#include "translator/to_spirv/regularize/regularize.h"

enum { EXPANSION_ARGUMENT_LIMIT = 4 };

struct expansion {
  struct regularizer *regularizer;
  LLVMValueRef call;
  const struct intrinsic *intrinsic;
  LLVMValueRef arguments[EXPANSION_ARGUMENT_LIMIT];
  LLVMTypeRef result;
  int variant;
};

typedef LLVMValueRef expander(const struct expansion *expansion);

// The variants of the float extremes.
enum extreme { EXTREME_MAXIMUM = 1, EXTREME_KEEPS_NAN = 2, EXTREME_ORDERS_ZEROS = 4 };

// The variants of fixed-point arithmetic.
enum { FIXED_SIGNED = 1, FIXED_SATURATES = 2, FIXED_DIVIDES = 4 };

// In integer_intrinsics.c. Overflowing and saturating ones take an LLVMOpcode, negated if signed.
expander expand_extreme, expand_absolute, expand_count, expand_reverse_bytes, expand_reverse_bits,
    expand_funnel_shift, expand_with_overflow, expand_saturating, expand_three_way,
    expand_fixed_point;

// In float_intrinsics.c.
expander expand_float_extreme, expand_class_test, expand_saturating_conversion, expand_two_results,
    expand_rounded_integer, expand_with_exponent, expand_canonicalize, expand_half_conversion;

// In memory_intrinsics.c.
expander expand_fill, expand_move, expand_masked, expand_pointer_mask;

// In vector_intrinsics.c.
enum { PLACES_REVERSED, PLACES_INTERLEAVED, PLACES_EXTRACTED, PLACES_INSERTED, PLACES_ACTIVE };
expander expand_places;

// In intrinsics.c.
expander expand_reduction, expand_is_constant, expand_object_size;

LLVMValueRef build_pair(const struct expansion *expansion, LLVMValueRef first, LLVMValueRef second);
LLVMValueRef build_extreme(struct regularizer *regularizer, LLVMIntPredicate predicate,
                           LLVMValueRef left, LLVMValueRef right);
LLVMValueRef build_float_extreme(struct regularizer *regularizer, enum extreme which,
                                 LLVMValueRef left, LLVMValueRef right);

// The largest value of an integer type.
LLVMValueRef build_maximum(struct regularizer *regularizer, LLVMTypeRef type, bool is_signed);
