#include "translator/to_spirv/regularize/expansions.h"

#include "spirv/grammar.h"

#include <math.h>

static LLVMValueRef compare(struct regularizer *regularizer, LLVMRealPredicate predicate,
                            LLVMValueRef left, LLVMValueRef right) {
  return LLVMBuildFCmp(regularizer->builder, predicate, left, right, "");
}

static LLVMValueRef as_bits(struct regularizer *regularizer, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  if (!ir_float_bits(type))
    regularize_refuse(regularizer, "SPIR-V has no type for %s",
                      ir_describe_type(regularizer->arena, type));
  return LLVMBuildBitCast(regularizer->builder, value,
                          build_integer_type(regularizer, type, ir_float_bits(type)), "");
}

LLVMValueRef build_float_extreme(struct regularizer *regularizer, enum extreme which,
                                 LLVMValueRef left, LLVMValueRef right) {
  LLVMTypeRef type = LLVMTypeOf(left);
  const bool is_maximum = which & EXTREME_MAXIMUM;
  LLVMValueRef result =
      build_opencl(regularizer, is_maximum ? "fmax" : "fmin", type, BUILD_VALUES(left, right));
  if (which & EXTREME_ORDERS_ZEROS) { // equal numbers differ at most in the sign of zero
    LLVMValueRef first = as_bits(regularizer, left);
    LLVMValueRef merged = build_binary(regularizer, is_maximum ? LLVMAnd : LLVMOr, first,
                                       as_bits(regularizer, right));
    merged = LLVMBuildBitCast(regularizer->builder, merged, type, "");
    result =
        build_select(regularizer, compare(regularizer, LLVMRealOEQ, left, right), merged, result);
  }
  if (which & EXTREME_KEEPS_NAN) {
    LLVMValueRef quiet = build_binary(regularizer, LLVMFAdd, left, right);
    result =
        build_select(regularizer, compare(regularizer, LLVMRealUNO, left, right), quiet, result);
  }
  return result;
}

LLVMValueRef expand_float_extreme(const struct intrinsic_expansion *expansion) {
  return build_float_extreme(expansion->regularizer, expansion->variant, expansion->arguments[0],
                             expansion->arguments[1]);
}

// The classes are ranges of the bits as an unsigned number, here in their order.
LLVMValueRef expand_class_test(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  enum { ZERO, SUBNORMAL, NORMAL, INFINITE, SIGNALLING, QUIET, CLASS_COUNT };
  // The bit of the argument that asks for each class, of positive and of negative numbers.
  static const unsigned flags[2][CLASS_COUNT] = {{1 << 6, 1 << 7, 1 << 8, 1 << 9, 1 << 0, 1 << 1},
                                                 {1 << 5, 1 << 4, 1 << 3, 1 << 2, 1 << 0, 1 << 1}};
  const int64_t wanted = expansion_literal(expansion, 1);
  LLVMValueRef value = as_bits(regularizer, expansion->arguments[0]);
  const unsigned bits = ir_integer_bits(LLVMTypeOf(value));
  const uint64_t sign = UINT64_C(1) << (bits - 1);
  const uint64_t normal = UINT64_C(1) << (bits == 16 ? 10 : bits == 32 ? 23 : 52);
  const uint64_t infinity = sign - normal;
  const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};

  LLVMValueRef result = LLVMConstNull(expansion->result);
  for (unsigned negative = 0; negative < 2; negative++)
    for (unsigned first = 0, end; first < CLASS_COUNT; first = end + 1) {
      for (end = first; end < CLASS_COUNT && wanted & flags[negative][end];)
        end++;
      if (end == first)
        continue;
      LLVMValueRef past =
          build_with(regularizer, LLVMAdd, value, (int64_t)(0 - starts[first] - negative * sign));
      result = build_binary(
          regularizer, LLVMOr, result,
          build_test(regularizer, LLVMIntULT, past, (int64_t)(starts[end] - starts[first])));
    }
  return result;
}

// The bounds are powers of two, so they are exact, or infinite if the float cannot reach them.
LLVMValueRef expand_saturating_conversion(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool is_signed = expansion->is_signed;
  LLVMValueRef value = expansion->arguments[0];
  LLVMTypeRef type = LLVMTypeOf(value), result = expansion->result;
  const double limit = ldexp(1, (int)ir_integer_bits(result) - is_signed);
  LLVMValueRef high = build_splat(regularizer, type, LLVMConstReal(ir_scalar_type(type), limit));
  LLVMValueRef low =
      build_splat(regularizer, type, LLVMConstReal(ir_scalar_type(type), is_signed ? -limit : 0));
  LLVMValueRef maximum = build_maximum(regularizer, result, is_signed);
  LLVMValueRef minimum = build_with(regularizer, LLVMXor, maximum, -1);
  LLVMValueRef below = compare(regularizer, LLVMRealOLE, value, low);
  LLVMValueRef above = compare(regularizer, LLVMRealOGE, value, high);
  LLVMValueRef outside =
      build_binary(regularizer, LLVMOr, below, compare(regularizer, LLVMRealUGE, value, high));
  LLVMValueRef safe = build_select(regularizer, outside, LLVMConstNull(type), value);
  LLVMValueRef converted =
      LLVMBuildCast(regularizer->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, safe, result, "");
  return build_select(regularizer, above, maximum,
                      build_select(regularizer, below, minimum, converted));
}

// OpenCL.std gives the second result of frexp, modf and sincos through a pointer.
LLVMValueRef expand_two_results(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef value = expansion->arguments[0];
  const unsigned exponent_bits = ir_integer_bits(ir_member_type(expansion->result, 1));
  LLVMTypeRef type =
      exponent_bits ? build_integer_type(regularizer, LLVMTypeOf(value), 32) : LLVMTypeOf(value);
  LLVMValueRef variable = build_variable(regularizer, type);
  LLVMValueRef first = build_opencl(regularizer, expansion->intrinsic->name, LLVMTypeOf(value),
                                    BUILD_VALUES(value, variable));
  LLVMValueRef second = LLVMBuildLoad2(regularizer->builder, type, variable, "");
  return build_pair(expansion, first,
                    exponent_bits ? build_resize(regularizer, second, exponent_bits, true)
                                  : second);
}

LLVMValueRef expand_sine_and_cosine_pi(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef value = expansion->arguments[0];
  LLVMValueRef sine = build_opencl(regularizer, "sinpi", LLVMTypeOf(value), BUILD_VALUES(value));
  return build_pair(expansion, sine,
                    build_opencl(regularizer, "cospi", LLVMTypeOf(value), BUILD_VALUES(value)));
}

// Out of range the result may be any number, but not undefined, as a plain conversion's would be.
LLVMValueRef expand_rounded_integer(const struct intrinsic_expansion *expansion) {
  static const char saturated[] = "llvm.fptosi.sat";
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef value = expansion->arguments[0];
  value = build_opencl(regularizer, spirv_extended_name(SPIRV_SET_OPENCL, expansion->variant),
                       LLVMTypeOf(value), BUILD_VALUES(value));
  LLVMTypeRef types[] = {expansion->result, LLVMTypeOf(value)};
  LLVMValueRef convert = LLVMGetIntrinsicDeclaration(
      regularizer->module, LLVMLookupIntrinsicID(saturated, sizeof saturated - 1), types, 2);
  return LLVMBuildCall2(regularizer->builder, LLVMGlobalGetValueType(convert), convert, &value, 1,
                        "");
}

// OpenCL.std takes an i32. A larger exponent is clamped, keeping whether it is odd.
LLVMValueRef expand_with_exponent(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef exponent = expansion->arguments[1];
  LLVMTypeRef type = LLVMTypeOf(exponent);
  if (ir_integer_bits(type) > 32) {
    LLVMValueRef odd = build_with(regularizer, LLVMAnd, exponent, 1);
    exponent = build_extreme(regularizer, LLVMIntSLT, exponent,
                             build_number(regularizer, type, INT32_MAX - 1));
    exponent = build_extreme(regularizer, LLVMIntSGT, exponent,
                             build_number(regularizer, type, INT32_MIN));
    exponent = build_binary(regularizer, LLVMOr, exponent, odd);
  }
  exponent = build_resize(regularizer, exponent, 32, true);
  return build_opencl(regularizer,
                      spirv_extended_name(SPIRV_SET_OPENCL, expansion->intrinsic->code),
                      expansion->result, BUILD_VALUES(expansion->arguments[0], exponent));
}

LLVMValueRef expand_canonicalize(const struct intrinsic_expansion *expansion) {
  return build_with(expansion->regularizer, LLVMFMul, expansion->arguments[0], 1);
}

LLVMValueRef expand_half_conversion(const struct intrinsic_expansion *expansion) {
  LLVMBuilderRef builder = expansion->regularizer->builder;
  LLVMTypeRef half = LLVMHalfTypeInContext(expansion->regularizer->context);
  if (ir_float_bits(expansion->result))
    return LLVMBuildFPCast(builder, LLVMBuildBitCast(builder, expansion->arguments[0], half, ""),
                           expansion->result, "");
  return as_bits(expansion->regularizer,
                 LLVMBuildFPCast(builder, expansion->arguments[0], half, ""));
}

// On types that SPIR-V lacks, a constrained operation is the plain instruction, its variant.
LLVMValueRef expand_unconstrained(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef left = expansion->arguments[0], right = expansion->arguments[1];
  if (LLVMTypeOf(left) == LLVMTypeOf(right))
    return build_binary(regularizer, expansion->variant, left, right);
  return LLVMBuildCast(regularizer->builder, expansion->variant, left, expansion->result, "");
}
