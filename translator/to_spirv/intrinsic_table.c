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
#define CONSTRAINED(name, code) {#name, INTRINSIC_OPCODE, SpvOp##code}
#define EXPANDED(name, expander, variant) \
  {name, INTRINSIC_EXPANDED, 0, 0, expand_##expander, variant}
#define EITHER(name, code, operands, expander, variant) \
  {name, INTRINSIC_EXTENDED, OpenCLstd_##code, operands, expand_##expander, variant}
#define REDUCTION(name, code, variant) \
  {"vector.reduce." #name, INTRINSIC_REDUCTION, SpvOp##code, 0, expand_reduction, variant}
#define FIXED_POINT(name, variant) \
  EXPANDED(name ".fix.sat", fixed_point, (variant) | FIXED_SATURATES), \
  EXPANDED(name ".fix", fixed_point, variant)
#define PLACES(name, variant) \
  EXPANDED("vector." name, places, PLACES_##variant), \
  EXPANDED("experimental.vector." name, places, PLACES_##variant)
#define FLOAT_EXTREMES(lead, name, expander, variant) \
  EXPANDED(lead "min" name, expander, variant), \
  EXPANDED(lead "max" name, expander, (variant) | EXTREME_MAXIMUM)

static const struct intrinsic intrinsics[] = {
    HINT("dbg"), HINT("assume"), HINT("experimental.noalias.scope.decl"), HINT("invariant"),
    HINT("var.annotation"), HINT("codeview.annotation"), HINT("donothing"), HINT("sideeffect"),
    HINT("fake.use"), HINT("prefetch"), HINT("instrprof"), HINT("pseudoprobe"),
    HINT("trap"), HINT("debugtrap"), HINT("ubsantrap"), // an `unreachable` follows
    PASSED("expect"), PASSED("annotation"), PASSED("ptr.annotation"), PASSED("ssa.copy"),
    PASSED("launder.invariant.group"), PASSED("strip.invariant.group"), PASSED("arithmetic.fence"),
    EXPANDED("is.constant", is_constant, 0), EXPANDED("objectsize", object_size, 0),

    {"lifetime.start", INTRINSIC_LIFETIME, SpvOpLifetimeStart},
    {"lifetime.end", INTRINSIC_LIFETIME, SpvOpLifetimeStop},
    {"memcpy", INTRINSIC_COPY}, {"memset", INTRINSIC_FILL, 0, 0, expand_fill},
    EXPANDED("memmove", move, 0), EXPANDED("ptrmask", pointer_mask, 0),
    EXPANDED("masked.load", masked, 0), EXPANDED("masked.store", masked, 0),
    EXPANDED("masked.gather", masked, 0), EXPANDED("masked.scatter", masked, 0),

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
    EXPANDED("sincos", two_results, 0),
    EXPANDED("lround", rounded_integer, 0), EXPANDED("llround", rounded_integer, 0),
    EXPANDED("lrint", rounded_integer, 1), EXPANDED("llrint", rounded_integer, 1),
    FLOAT_EXTREMES("", "imum", float_extreme, EXTREME_KEEPS_NAN | EXTREME_ORDERS_ZEROS),
    FLOAT_EXTREMES("", "imumnum", float_extreme, EXTREME_ORDERS_ZEROS),
    EXPANDED("is.fpclass", class_test, 0), EXPANDED("canonicalize", canonicalize, 0),
    EXPANDED("convert.to.fp16", half_conversion, 0),
    EXPANDED("convert.from.fp16", half_conversion, 0),
    {"fptosi.sat", INTRINSIC_SATURATED, SpvOpConvertFToS, 0, expand_saturating_conversion, 1},
    {"fptoui.sat", INTRINSIC_SATURATED, SpvOpConvertFToU, 0, expand_saturating_conversion, 0},

    CONSTRAINED(fadd, FAdd), CONSTRAINED(fsub, FSub), CONSTRAINED(fmul, FMul),
    CONSTRAINED(fdiv, FDiv), CONSTRAINED(frem, FRem), CONSTRAINED(fptoui, ConvertFToU),
    CONSTRAINED(fptosi, ConvertFToS), CONSTRAINED(uitofp, ConvertUToF),
    CONSTRAINED(sitofp, ConvertSToF), CONSTRAINED(fptrunc, FConvert), CONSTRAINED(fpext, FConvert),
    {"fcmp", INTRINSIC_COMPARISON}, {"fcmps", INTRINSIC_COMPARISON},

    EXPANDED("smax", extreme, LLVMIntSGT), EXPANDED("smin", extreme, LLVMIntSLT),
    EXPANDED("umax", extreme, LLVMIntUGT), EXPANDED("umin", extreme, LLVMIntULT),
    EXPANDED("scmp", three_way, 1), EXPANDED("ucmp", three_way, 0),
    EITHER("abs", SAbs, 1, absolute, 0),
    EITHER("ctlz", Clz, 1, count, COUNT_LEADING), EITHER("cttz", Ctz, 1, count, COUNT_TRAILING),
    {"ctpop", INTRINSIC_OPCODE, SpvOpBitCount, 0, expand_count, COUNT_ONES},
    {"bitreverse", INTRINSIC_OPCODE, SpvOpBitReverse, 0, expand_reverse_bits},
    EXPANDED("bswap", reverse_bytes, 0),
    EXPANDED("fshl", funnel_shift, LLVMShl), EXPANDED("fshr", funnel_shift, LLVMLShr),
    EITHER("sadd.sat", SAdd_sat, 0, saturating, -LLVMAdd),
    EITHER("uadd.sat", UAdd_sat, 0, saturating, LLVMAdd),
    EITHER("ssub.sat", SSub_sat, 0, saturating, -LLVMSub),
    EITHER("usub.sat", USub_sat, 0, saturating, LLVMSub),
    EXPANDED("sshl.sat", saturating, -LLVMShl), EXPANDED("ushl.sat", saturating, LLVMShl),
    EXPANDED("sadd.with.overflow", with_overflow, -LLVMAdd),
    EXPANDED("uadd.with.overflow", with_overflow, LLVMAdd),
    EXPANDED("ssub.with.overflow", with_overflow, -LLVMSub),
    EXPANDED("usub.with.overflow", with_overflow, LLVMSub),
    EXPANDED("smul.with.overflow", with_overflow, -LLVMMul),
    EXPANDED("umul.with.overflow", with_overflow, LLVMMul),
    FIXED_POINT("smul", FIXED_SIGNED), FIXED_POINT("umul", 0),
    FIXED_POINT("sdiv", FIXED_DIVIDES | FIXED_SIGNED), FIXED_POINT("udiv", FIXED_DIVIDES),

    PLACES("reverse", REVERSED), PLACES("interleave2", INTERLEAVED),
    PLACES("extract", EXTRACTED), PLACES("insert", INSERTED),
    EXPANDED("get.active.lane.mask", places, PLACES_ACTIVE),

    REDUCTION(add, IAdd, LLVMAdd), REDUCTION(mul, IMul, LLVMMul),
    REDUCTION(and, BitwiseAnd, LLVMAnd), REDUCTION(or, BitwiseOr, LLVMOr),
    REDUCTION(xor, BitwiseXor, LLVMXor), REDUCTION(fadd, FAdd, LLVMFAdd),
    REDUCTION(fmul, FMul, LLVMFMul),
    REDUCTION(smax, SGreaterThan, -LLVMIntSGT), REDUCTION(smin, SLessThan, -LLVMIntSLT),
    REDUCTION(umax, UGreaterThan, -LLVMIntUGT), REDUCTION(umin, ULessThan, -LLVMIntULT),
    FLOAT_EXTREMES("vector.reduce.f", "", reduction, 0),
    FLOAT_EXTREMES("vector.reduce.f", "imum", reduction, EXTREME_KEEPS_NAN | EXTREME_ORDERS_ZEROS),
};
// clang-format on

const struct intrinsic *intrinsic_named(const char *name) {
  static const char constrained[] = "llvm.experimental.constrained.";
  // These take other arguments than the intrinsics whose names they start with.
  if (!ir_starts_with(name, "llvm.") || strstr(name, ".element.unordered.") ||
      strstr(name, ".pattern"))
    return NULL;
  name += strlen(ir_starts_with(name, constrained) ? constrained : "llvm.");
  for (const struct intrinsic *row = intrinsics; row < intrinsics + COUNT_OF(intrinsics); row++) {
    const size_t length = strlen(row->name);
    if (strncmp(name, row->name, length) == 0 && (!name[length] || name[length] == '.'))
      return row;
  }
  return NULL;
}
