// Intrinsics that rearrange or combine the elements of vectors.
#include "translator/to_spirv/regularize/expansions.h"

static unsigned length_of(const struct intrinsic_expansion *expansion, unsigned argument) {
  return ir_components(LLVMTypeOf(expansion->arguments[argument]));
}

static LLVMValueRef element_of(const struct intrinsic_expansion *expansion, unsigned argument,
                               unsigned place) {
  return build_element(expansion->regularizer, expansion->arguments[argument], place);
}

static LLVMValueRef reversed(const struct intrinsic_expansion *expansion, unsigned place) {
  return element_of(expansion, 0, length_of(expansion, 0) - 1 - place);
}

LLVMValueRef expand_reverse_elements(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, reversed);
}

static LLVMValueRef extracted(const struct intrinsic_expansion *expansion, unsigned place) {
  return element_of(expansion, 0, place + (unsigned)expansion_literal(expansion, 1));
}

LLVMValueRef expand_extract(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, extracted);
}

static LLVMValueRef inserted(const struct intrinsic_expansion *expansion, unsigned place) {
  const unsigned inner = place - (unsigned)expansion_literal(expansion, 2);
  return inner < length_of(expansion, 1) ? element_of(expansion, 1, inner)
                                         : element_of(expansion, 0, place);
}

LLVMValueRef expand_insert(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, inserted);
}

// Before LLVM 22 a negative offset counts from the end of the first vector.
static LLVMValueRef spliced(const struct intrinsic_expansion *expansion, unsigned place) {
  const int64_t length = length_of(expansion, 0), offset = expansion_literal(expansion, 2);
  const int64_t start = expansion->variant ? length - offset
                        : offset < 0       ? length + offset
                                           : offset;
  if (start < 0 || start > length)
    regularize_refuse(expansion->regularizer, "the offset lies outside the vector");
  return element_of(expansion, start + place >= length, (unsigned)((start + place) % length));
}

LLVMValueRef expand_splice(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, spliced);
}

static LLVMValueRef interleaved(const struct intrinsic_expansion *expansion, unsigned place) {
  return element_of(expansion, place % expansion->variant, place / expansion->variant);
}

LLVMValueRef expand_interleave(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, interleaved);
}

LLVMValueRef expand_deinterleave(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const unsigned count = expansion->variant;
  LLVMValueRef result = LLVMGetUndef(expansion->result);
  for (unsigned member = 0; member < count; member++) {
    LLVMValueRef vector = LLVMGetUndef(ir_member_type(expansion->result, member));
    for (unsigned place = member; place < length_of(expansion, 0); place += count)
      vector = build_insert(regularizer, vector, element_of(expansion, 0, place), place / count);
    result = LLVMBuildInsertValue(regularizer->builder, result, vector, member, "");
  }
  return result;
}

static LLVMValueRef step(const struct intrinsic_expansion *expansion, unsigned place) {
  return build_number(expansion->regularizer, ir_scalar_type(expansion->result), place);
}

LLVMValueRef expand_steps(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, step);
}

// base + place < limit, in a form that cannot overflow.
static LLVMValueRef is_active(const struct intrinsic_expansion *expansion, unsigned place) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef base = expansion->arguments[0], limit = expansion->arguments[1];
  const unsigned bits = ir_integer_bits(LLVMTypeOf(base));
  LLVMValueRef end = build_extreme(regularizer, LLVMIntUGT, base, limit);
  LLVMValueRef room = build_binary(regularizer, LLVMSub, end, base);
  return build_test(regularizer, LLVMIntUGT,
                    build_resize(regularizer, room, bits < 32 ? 32 : bits, false), place);
}

LLVMValueRef expand_active_lanes(const struct intrinsic_expansion *expansion) {
  return build_vector(expansion, is_active);
}

// The place of the first element that is not zero, or the length.
LLVMValueRef expand_first_active(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  if (!ir_integer_bits(LLVMTypeOf(expansion->arguments[0])))
    regularize_refuse(regularizer, "only a vector of integers has zeros to count");
  LLVMValueRef result = step(expansion, length_of(expansion, 0));
  for (unsigned place = length_of(expansion, 0); place--;) {
    LLVMValueRef is_set = build_test(regularizer, LLVMIntNE, element_of(expansion, 0, place), 0);
    result = build_select(regularizer, is_set, step(expansion, place), result);
  }
  return result;
}

// (values, mask, the result if the mask is empty)
LLVMValueRef expand_last_active(const struct intrinsic_expansion *expansion) {
  LLVMValueRef result = expansion->arguments[2];
  for (unsigned place = 0; place < length_of(expansion, 0); place++) {
    LLVMValueRef is_set = element_of(expansion, 1, place);
    result = build_select(expansion->regularizer, is_set, element_of(expansion, 0, place), result);
  }
  return result;
}

// Floats have a first value, before the vector.
LLVMValueRef expand_reduction(const struct intrinsic_expansion *expansion) {
  const bool has_start = expansion->arguments[1];
  LLVMValueRef result = element_of(expansion, 0, 0);
  for (unsigned place = !has_start; place < length_of(expansion, has_start); place++)
    result = build_binary(expansion->regularizer, expansion->variant, result,
                          element_of(expansion, has_start, place));
  return result;
}

// LLVM leaves open which sum each element goes to.
static LLVMValueRef partial_sum(const struct intrinsic_expansion *expansion, unsigned place) {
  LLVMValueRef sum = element_of(expansion, 0, place);
  for (; place < length_of(expansion, 1); place += length_of(expansion, 0))
    sum = build_binary(expansion->regularizer, expansion->variant, sum,
                       element_of(expansion, 1, place));
  return sum;
}

LLVMValueRef expand_partial_reduction(const struct intrinsic_expansion *expansion) {
  if (ir_scalar_type(LLVMTypeOf(expansion->arguments[1])) != ir_scalar_type(expansion->result))
    regularize_refuse(expansion->regularizer, "the two vectors have different elements");
  return build_vector(expansion, partial_sum);
}

// The variant is an enum extreme for floats, and a predicate for integers.
LLVMValueRef expand_extreme_element(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef result = element_of(expansion, 0, 0);
  for (unsigned place = 1; place < length_of(expansion, 0); place++) {
    LLVMValueRef element = element_of(expansion, 0, place);
    result = ir_integer_bits(expansion->result)
                 ? build_extreme(regularizer, expansion->variant, result, element)
                 : build_float_extreme(regularizer, expansion->variant, result, element);
  }
  return result;
}
