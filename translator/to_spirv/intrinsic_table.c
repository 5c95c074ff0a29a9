#include "translator/to_spirv/intrinsic_table.h"

#include "base/vector.h"
#include "spirv/grammar.h"
#include "translator/to_spirv/regularize/expansions.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

// clang-format off
#define HINT(name) {name, INTRINSIC_IGNORED}
#define PASSED(name) {name, INTRINSIC_PASSED}
#define MATH(name, code) {#name, INTRINSIC_EXTENDED, OpenCLstd_##code}
#define NATIVE(name, code) {#name, INTRINSIC_NATIVE, OpenCLstd_##code}
#define CONSTRAINED(name, code, plain) \
  {#name, INTRINSIC_OPCODE, SpvOp##code, 0, expand_unconstrained, LLVM##plain}
#define EXPANDED(name, expander, ...) \
  {name, INTRINSIC_EXPANDED, 0, 0, expand_##expander, __VA_ARGS__}
#define WHOLE(name, expander, variant) EXPANDED(name, expander, variant, .vectors = VECTORS_ALWAYS)
#define EITHER(name, code, operands, expander, ...) \
  {name, INTRINSIC_EXTENDED, OpenCLstd_##code, operands, expand_##expander, __VA_ARGS__}
#define BOTH_SIGNS(name, expander, variant) \
  EXPANDED("s" name, expander, variant, true), EXPANDED("u" name, expander, variant, false)
#define FIXED_POINT(name, variant) \
  BOTH_SIGNS(name ".fix.sat", fixed_point, (variant) | FIXED_SATURATES), \
  BOTH_SIGNS(name ".fix", fixed_point, variant)
#define REDUCTION(name, code, expander, variant) \
  {"vector.reduce." #name, INTRINSIC_REDUCTION, SpvOp##code, 0, expand_##expander, variant, \
   .vectors = VECTORS_ALWAYS}
// Older releases call these experimental.
#define GRADUATED(name, expander, variant) \
  WHOLE(name, expander, variant), WHOLE("experimental." name, expander, variant)
#define INTERLEAVING(count) \
  GRADUATED("vector.interleave" #count, interleave, count), \
  GRADUATED("vector.deinterleave" #count, deinterleave, count)
#define FLOAT_EXTREMES(make, lead, name, expander, variant) \
  make(lead "min" name, expander, variant), \
  make(lead "max" name, expander, (variant) | EXTREME_MAXIMUM)
#define VARIABLE(name, code) {"spv." name, INTRINSIC_VARIABLE, SpvBuiltIn##code}

enum { ROUNDS_TO_NEAREST = 1 }; // as C's FLT_ROUNDS numbers it

// A name also matches all that go on from it after a dot, so the longer of two comes first.
static const struct intrinsic intrinsics[] = {
    HINT("dbg"), HINT("assume"), HINT("experimental.noalias.scope.decl"), HINT("invariant"),
    HINT("var.annotation"), HINT("codeview.annotation"), HINT("donothing"), HINT("sideeffect"),
    HINT("fake.use"), HINT("prefetch"), HINT("instrprof"), HINT("pseudoprobe"),
    HINT("debugtrap"), HINT("experimental.convergence"),
    PASSED("expect"), PASSED("annotation"), PASSED("ptr.annotation"), PASSED("ssa.copy"),
    PASSED("launder.invariant.group"), PASSED("strip.invariant.group"),
    {"arithmetic.fence", INTRINSIC_PASSED, 0, 0, expand_fence},
    PASSED("threadlocal.address"), // see regularize_thread_locals
    WHOLE("is.constant", is_constant, 0), WHOLE("objectsize", object_size, 0),
    WHOLE("allow.runtime.check", answer, true), WHOLE("allow.ubsan.check", answer, true),
    WHOLE("experimental.widenable.condition", answer, true),
    WHOLE("get.rounding", answer, ROUNDS_TO_NEAREST),
    WHOLE("flt.rounds", answer, ROUNDS_TO_NEAREST),
    WHOLE("trap", trap, 0), WHOLE("ubsantrap", trap, 0),

    {"lifetime.start", INTRINSIC_LIFETIME, SpvOpLifetimeStart},
    {"lifetime.end", INTRINSIC_LIFETIME, SpvOpLifetimeStop},
    {"memcpy", INTRINSIC_COPY}, {"memset", INTRINSIC_FILL, 0, 0, expand_fill},
    EXPANDED("memmove", move, 0), EXPANDED("ptrmask", pointer_mask, 0),
    WHOLE("experimental.memset.pattern", pattern_fill, 0),
    WHOLE("masked.load", masked, false), WHOLE("masked.store", masked, false),
    WHOLE("masked.gather", masked, false), WHOLE("masked.scatter", masked, false),
    WHOLE("masked.expandload", masked, true), WHOLE("masked.compressstore", masked, true),

    MATH(acos, Acos), MATH(asin, Asin), MATH(atan, Atan), MATH(atan2, Atan2), MATH(ceil, Ceil),
    MATH(copysign, Copysign), MATH(cosh, Cosh), MATH(fabs, Fabs), MATH(floor, Floor),
    MATH(fma, Fma), MATH(maxnum, Fmax), MATH(minnum, Fmin), MATH(nearbyint, Rint), MATH(pow, Pow),
    MATH(rint, Rint), MATH(round, Round), MATH(roundeven, Rint), MATH(sinh, Sinh),
    MATH(tanh, Tanh), MATH(trunc, Trunc),
    NATIVE(cos, Cos), NATIVE(exp, Exp), NATIVE(exp2, Exp2), NATIVE(exp10, Exp10), NATIVE(log, Log),
    NATIVE(log2, Log2), NATIVE(log10, Log10), NATIVE(sin, Sin), NATIVE(sqrt, Sqrt),
    NATIVE(tan, Tan),
    {"fmuladd", INTRINSIC_MULTIPLY_ADD, OpenCLstd_Mad},
    EITHER("powi", Pown, 0, with_exponent, 0), EITHER("ldexp", Ldexp, 0, with_exponent, 0),
    EXPANDED("frexp", two_results, 0), EXPANDED("modf", two_results, 0),
    EXPANDED("sincos", two_results, 0), EXPANDED("sincospi", sine_and_cosine_pi, 0),
    EXPANDED("lround", rounded_integer, OpenCLstd_Round),
    EXPANDED("llround", rounded_integer, OpenCLstd_Round),
    EXPANDED("lrint", rounded_integer, OpenCLstd_Rint),
    EXPANDED("llrint", rounded_integer, OpenCLstd_Rint),
    FLOAT_EXTREMES(EXPANDED, "", "imum", float_extreme, EXTREME_KEEPS_NAN | EXTREME_ORDERS_ZEROS),
    FLOAT_EXTREMES(EXPANDED, "", "imumnum", float_extreme, EXTREME_ORDERS_ZEROS),
    EXPANDED("is.fpclass", class_test, 0), EXPANDED("canonicalize", canonicalize, 0),
    EXPANDED("convert.to.fp16", half_conversion, 0),
    EXPANDED("convert.from.fp16", half_conversion, 0),
    {"fptosi.sat", INTRINSIC_SATURATED, SpvOpConvertFToS, 0, expand_saturating_conversion,
     .is_signed = true},
    {"fptoui.sat", INTRINSIC_SATURATED, SpvOpConvertFToU, 0, expand_saturating_conversion},

    CONSTRAINED(fadd, FAdd, FAdd), CONSTRAINED(fsub, FSub, FSub), CONSTRAINED(fmul, FMul, FMul),
    CONSTRAINED(fdiv, FDiv, FDiv), CONSTRAINED(frem, FRem, FRem),
    CONSTRAINED(fptoui, ConvertFToU, FPToUI), CONSTRAINED(fptosi, ConvertFToS, FPToSI),
    CONSTRAINED(uitofp, ConvertUToF, UIToFP), CONSTRAINED(sitofp, ConvertSToF, SIToFP),
    CONSTRAINED(fptrunc, FConvert, FPTrunc), CONSTRAINED(fpext, FConvert, FPExt),
    {"fcmp", INTRINSIC_COMPARISON}, {"fcmps", INTRINSIC_COMPARISON},

    EXPANDED("smax", extreme, LLVMIntSGT), EXPANDED("smin", extreme, LLVMIntSLT),
    EXPANDED("umax", extreme, LLVMIntUGT), EXPANDED("umin", extreme, LLVMIntULT),
    BOTH_SIGNS("cmp", three_way, 0), EITHER("abs", SAbs, 1, absolute, 0),
    EITHER("ctlz", Clz, 1, count, COUNT_LEADING, .vectors = VECTORS_NEVER),
    EITHER("cttz", Ctz, 1, count, COUNT_TRAILING, .vectors = VECTORS_NEVER),
    {"ctpop", INTRINSIC_OPCODE, SpvOpBitCount, 0, expand_count, COUNT_ONES,
     .vectors = VECTORS_NEVER},
    {"bitreverse", INTRINSIC_OPCODE, SpvOpBitReverse, 0, expand_reverse_bits},
    EXPANDED("bswap", reverse_bytes, 0),
    EXPANDED("fshl", funnel_shift, LLVMShl), EXPANDED("fshr", funnel_shift, LLVMLShr),
    EXPANDED("clmul", carryless_product, .vectors = VECTORS_NEVER),
    EITHER("sadd.sat", SAdd_sat, 0, saturating, LLVMAdd, true),
    EITHER("uadd.sat", UAdd_sat, 0, saturating, LLVMAdd, false),
    EITHER("ssub.sat", SSub_sat, 0, saturating, LLVMSub, true),
    EITHER("usub.sat", USub_sat, 0, saturating, LLVMSub, false),
    BOTH_SIGNS("shl.sat", saturating, LLVMShl),
    BOTH_SIGNS("add.with.overflow", with_overflow, LLVMAdd),
    BOTH_SIGNS("sub.with.overflow", with_overflow, LLVMSub),
    BOTH_SIGNS("mul.with.overflow", with_overflow, LLVMMul),
    FIXED_POINT("mul", 0), FIXED_POINT("div", FIXED_DIVIDES),

    GRADUATED("vector.extract.last.active", last_active, 0),
    GRADUATED("vector.extract", extract, 0), GRADUATED("vector.insert", insert, 0),
    GRADUATED("vector.splice.right", splice, true), GRADUATED("vector.splice", splice, false),
    GRADUATED("vector.reverse", reverse_elements, 0), GRADUATED("stepvector", steps, 0),
    GRADUATED("vector.compress", compress, 0), GRADUATED("cttz.elts", first_active, 0),
    GRADUATED("vector.partial.reduce.add", partial_reduction, LLVMAdd),
    WHOLE("vector.partial.reduce.fadd", partial_reduction, LLVMFAdd),
    WHOLE("get.active.lane.mask", active_lanes, 0),
    INTERLEAVING(2), INTERLEAVING(3), INTERLEAVING(4), INTERLEAVING(5), INTERLEAVING(6),
    INTERLEAVING(7), INTERLEAVING(8),
    WHOLE("matrix.transpose", transpose, 0), WHOLE("matrix.multiply", matrix_product, 0),
    WHOLE("matrix.column.major", matrix_access, 0),

    REDUCTION(add, IAdd, reduction, LLVMAdd), REDUCTION(mul, IMul, reduction, LLVMMul),
    REDUCTION(and, BitwiseAnd, reduction, LLVMAnd), REDUCTION(or, BitwiseOr, reduction, LLVMOr),
    REDUCTION(xor, BitwiseXor, reduction, LLVMXor), REDUCTION(fadd, FAdd, reduction, LLVMFAdd),
    REDUCTION(fmul, FMul, reduction, LLVMFMul),
    REDUCTION(smax, SGreaterThan, extreme_element, LLVMIntSGT),
    REDUCTION(smin, SLessThan, extreme_element, LLVMIntSLT),
    REDUCTION(umax, UGreaterThan, extreme_element, LLVMIntUGT),
    REDUCTION(umin, ULessThan, extreme_element, LLVMIntULT),
    FLOAT_EXTREMES(WHOLE, "vector.reduce.f", "", extreme_element, 0),
    FLOAT_EXTREMES(WHOLE, "vector.reduce.f", "imum", extreme_element,
                   EXTREME_KEEPS_NAN | EXTREME_ORDERS_ZEROS),

    // What clang's __builtin_spirv_ functions give.
    VARIABLE("thread.id.in.group", LocalInvocationId), VARIABLE("thread.id", GlobalInvocationId),
    VARIABLE("group.id", WorkgroupId), VARIABLE("num.workgroups", NumWorkgroups),
    VARIABLE("workgroup.size", WorkgroupSize), VARIABLE("global.size", GlobalSize),
    VARIABLE("global.offset", GlobalOffset), VARIABLE("subgroup.id", SubgroupId),
    VARIABLE("subgroup.size", SubgroupSize), VARIABLE("subgroup.max.size", SubgroupMaxSize),
    VARIABLE("num.subgroups", NumSubgroups),
    VARIABLE("subgroup.local.invocation.id", SubgroupLocalInvocationId),
    {"spv.generic.cast.to.ptr.explicit", INTRINSIC_INSTRUCTION, SpvOpGenericCastToPtrExplicit},
};
// clang-format on

const struct intrinsic *intrinsic_named(const char *name) {
  static const char constrained[] = "llvm.experimental.constrained.";
  // These take other arguments than the intrinsics whose names they start with.
  if (!ir_starts_with(name, "llvm.") || strstr(name, ".element.unordered."))
    return NULL;
  name += strlen(ir_starts_with(name, constrained) ? constrained : "llvm.");
  for (const struct intrinsic *row = intrinsics; row < intrinsics + COUNT_OF(intrinsics); row++) {
    const size_t length = strlen(row->name);
    if (strncmp(name, row->name, length) == 0 && (!name[length] || name[length] == '.'))
      return row;
  }
  return NULL;
}

int intrinsic_rounding(LLVMValueRef call) {
  static const char *const names[] = {"round.tonearest", "round.towardzero", "round.upward",
                                      "round.downward", "round.tonearestaway"};
  return ir_metadata_choice(call, names, COUNT_OF(names));
}
