#include "translator/to_spirv/regularize/expansions.h"

LLVMValueRef build_extreme(struct regularizer *regularizer, LLVMIntPredicate predicate,
                           LLVMValueRef left, LLVMValueRef right) {
  return build_select(regularizer, build_compare(regularizer, predicate, left, right), left, right);
}

LLVMValueRef build_maximum(struct regularizer *regularizer, LLVMTypeRef type, bool is_signed) {
  if (is_signed && ir_integer_bits(type) == 1)
    return LLVMConstNull(type);
  return build_with(regularizer, LLVMLShr, LLVMConstAllOnes(type), is_signed);
}

LLVMValueRef expand_extreme(const struct intrinsic_expansion *expansion) {
  return build_extreme(expansion->regularizer, expansion->variant, expansion->arguments[0],
                       expansion->arguments[1]);
}

LLVMValueRef expand_absolute(const struct intrinsic_expansion *expansion) {
  LLVMValueRef value = expansion->arguments[0];
  return build_negate_if(expansion->regularizer,
                         build_test(expansion->regularizer, LLVMIntSLT, value, 0), value);
}

LLVMValueRef expand_count(const struct intrinsic_expansion *expansion) {
  return build_resize(
      expansion->regularizer,
      wide_count(expansion->regularizer, expansion->arguments[0], expansion->variant),
      ir_integer_bits(expansion->result), false);
}

LLVMValueRef expand_three_way(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMValueRef left = expansion->arguments[0], right = expansion->arguments[1];
  LLVMTypeRef type = expansion->result;
  LLVMValueRef at_most =
      build_compare(regularizer, expansion->is_signed ? LLVMIntSLE : LLVMIntULE, left, right);
  LLVMValueRef less =
      build_compare(regularizer, expansion->is_signed ? LLVMIntSLT : LLVMIntULT, left, right);
  LLVMValueRef not_above =
      build_select(regularizer, less, build_number(regularizer, type, -1), LLVMConstNull(type));
  return build_select(regularizer, at_most, not_above, build_number(regularizer, type, 1));
}

// Swaps neighbouring runs of `unit` bits, then of twice as many, in a width that is a power of two.
static LLVMValueRef reverse(const struct intrinsic_expansion *expansion, unsigned unit) {
  struct regularizer *regularizer = expansion->regularizer;
  const unsigned bits = ir_integer_bits(expansion->result);
  unsigned padded = 8;
  while (padded < bits)
    padded *= 2;
  regularize_limit_bits(regularizer, padded);
  LLVMValueRef value = build_resize(regularizer, expansion->arguments[0], padded, false);
  LLVMTypeRef type = LLVMTypeOf(value);
  for (unsigned run = unit; run < padded; run *= 2) {
    uint64_t words[IR_LIMB_LIMIT] = {0};
    for (unsigned bit = 0; bit < padded; bit++)
      words[bit / 64] |= (uint64_t)!(bit & run) << bit % 64;
    LLVMValueRef mask = build_splat(
        regularizer, type,
        LLVMConstIntOfArbitraryPrecision(ir_scalar_type(type), (padded + 63) / 64, words));
    LLVMValueRef up = value, down = build_with(regularizer, LLVMLShr, value, run);
    if (run * 2 < padded) {
      up = build_binary(regularizer, LLVMAnd, up, mask);
      down = build_binary(regularizer, LLVMAnd, down, mask);
    }
    value = build_binary(regularizer, LLVMOr, build_with(regularizer, LLVMShl, up, run), down);
  }
  return build_resize(regularizer, build_with(regularizer, LLVMLShr, value, padded - bits), bits,
                      false);
}

LLVMValueRef expand_reverse_bytes(const struct intrinsic_expansion *expansion) {
  return reverse(expansion, 8);
}

LLVMValueRef expand_reverse_bits(const struct intrinsic_expansion *expansion) {
  return reverse(expansion, 1);
}

LLVMValueRef expand_funnel_shift(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const LLVMOpcode along = expansion->variant, against = along == LLVMShl ? LLVMLShr : LLVMShl;
  const unsigned bits = ir_integer_bits(expansion->result);
  LLVMValueRef kept = expansion->arguments[along != LLVMShl];
  LLVMValueRef entering = expansion->arguments[along == LLVMShl];
  if (bits == 1)
    return kept;
  LLVMValueRef amount = bits & (bits - 1)
                            ? build_with(regularizer, LLVMURem, expansion->arguments[2], bits)
                            : build_with(regularizer, LLVMAnd, expansion->arguments[2], bits - 1);
  kept = build_binary(regularizer, along, kept, amount);
  // The other half goes in two steps, since a shift by the whole width is undefined.
  entering = build_with(regularizer, against, entering, 1);
  LLVMValueRef rest = build_binary(regularizer, LLVMSub,
                                   build_number(regularizer, expansion->result, bits - 1), amount);
  return build_binary(regularizer, LLVMOr, kept,
                      build_binary(regularizer, against, entering, rest));
}

static LLVMValueRef doubled_product(const struct intrinsic_expansion *expansion, bool is_signed) {
  struct regularizer *regularizer = expansion->regularizer;
  const unsigned bits = 2 * ir_integer_bits(LLVMTypeOf(expansion->arguments[0]));
  LLVMValueRef left = build_resize(regularizer, expansion->arguments[0], bits, is_signed);
  return build_binary(regularizer, LLVMMul, left,
                      build_resize(regularizer, expansion->arguments[1], bits, is_signed));
}

static LLVMValueRef product_overflows(const struct intrinsic_expansion *expansion, LLVMValueRef low,
                                      bool is_signed) {
  struct regularizer *regularizer = expansion->regularizer;
  const unsigned bits = ir_integer_bits(LLVMTypeOf(low));
  if (bits > 64 || bits != target_container_bits(bits)) {
    LLVMValueRef exact = doubled_product(expansion, is_signed);
    return build_compare(regularizer, LLVMIntNE, exact,
                         build_resize(regularizer, low, 2 * bits, is_signed));
  }
  LLVMValueRef high =
      build_opencl(regularizer, is_signed ? "s_mul_hi" : "u_mul_hi", LLVMTypeOf(low),
                   BUILD_VALUES(expansion->arguments[0], expansion->arguments[1]));
  return build_compare(regularizer, LLVMIntNE, high,
                       is_signed ? build_with(regularizer, LLVMAShr, low, bits - 1)
                                 : LLVMConstNull(LLVMTypeOf(low)));
}

static LLVMValueRef overflows(const struct intrinsic_expansion *expansion, LLVMValueRef result) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool is_signed = expansion->is_signed;
  const LLVMOpcode opcode = expansion->variant;
  LLVMValueRef left = expansion->arguments[0], right = expansion->arguments[1];
  if (opcode == LLVMMul)
    return product_overflows(expansion, result, is_signed);
  if (opcode == LLVMShl)
    return build_compare(regularizer, LLVMIntNE, left,
                         build_binary(regularizer, is_signed ? LLVMAShr : LLVMLShr, result, right));
  if (!is_signed)
    return build_compare(regularizer, LLVMIntULT, opcode == LLVMAdd ? result : left, right);
  // Without overflow, a sum falls, and a difference rises, just when `right` is negative.
  LLVMValueRef moved =
      build_compare(regularizer, opcode == LLVMAdd ? LLVMIntSLT : LLVMIntSGT, result, left);
  return build_binary(regularizer, LLVMXor, moved, build_test(regularizer, LLVMIntSLT, right, 0));
}

static LLVMValueRef wrapped(const struct intrinsic_expansion *expansion) {
  return build_binary(expansion->regularizer, expansion->variant, expansion->arguments[0],
                      expansion->arguments[1]);
}

LLVMValueRef expand_with_overflow(const struct intrinsic_expansion *expansion) {
  LLVMValueRef result = wrapped(expansion);
  return build_pair(expansion, result, overflows(expansion, result));
}

// A signed result overflows only towards the sign of its first operand.
LLVMValueRef expand_saturating(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool is_signed = expansion->is_signed;
  LLVMValueRef result = wrapped(expansion);
  LLVMValueRef bound = expansion->variant == LLVMSub && !is_signed
                           ? LLVMConstNull(expansion->result)
                           : build_maximum(regularizer, expansion->result, is_signed);
  if (is_signed)
    bound = build_binary(regularizer, LLVMXor, bound,
                         build_with(regularizer, LLVMAShr, expansion->arguments[0],
                                    ir_integer_bits(expansion->result) - 1));
  return build_select(regularizer, overflows(expansion, result), bound, result);
}

// LLVM leaves the direction of rounding open.
static LLVMValueRef doubled_quotient(const struct intrinsic_expansion *expansion, bool is_signed,
                                     int64_t scale) {
  struct regularizer *regularizer = expansion->regularizer;
  const unsigned bits = 2 * ir_integer_bits(expansion->result);
  LLVMValueRef left = build_resize(regularizer, expansion->arguments[0], bits, is_signed);
  left = build_with(regularizer, LLVMShl, left, scale);
  return build_binary(regularizer, is_signed ? LLVMSDiv : LLVMUDiv, left,
                      build_resize(regularizer, expansion->arguments[1], bits, is_signed));
}

LLVMValueRef expand_fixed_point(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool is_signed = expansion->is_signed;
  const unsigned bits = ir_integer_bits(expansion->result);
  const int64_t scale = expansion_literal(expansion, 2);
  LLVMValueRef exact = expansion->variant & FIXED_DIVIDES
                           ? doubled_quotient(expansion, is_signed, scale)
                           : build_with(regularizer, is_signed ? LLVMAShr : LLVMLShr,
                                        doubled_product(expansion, is_signed), scale);
  if (expansion->variant & FIXED_SATURATES) {
    LLVMValueRef maximum = build_resize(
        regularizer, build_maximum(regularizer, expansion->result, is_signed), 2 * bits, false);
    exact = build_extreme(regularizer, is_signed ? LLVMIntSLT : LLVMIntULT, exact, maximum);
    if (is_signed)
      exact = build_extreme(regularizer, LLVMIntSGT, exact,
                            build_with(regularizer, LLVMXor, maximum, -1));
  }
  return build_resize(regularizer, exact, bits, false);
}

// Long multiplication, which ends when no bits of the second factor are left.
static void write_carryless_product(struct regularizer *regularizer, LLVMValueRef helper,
                                    const void *context) {
  (void)context;
  LLVMBuilderRef builder = regularizer->builder;
  LLVMBasicBlockRef entry = LLVMGetInsertBlock(builder), loop = build_block(regularizer, "loop");
  LLVMBasicBlockRef done = build_block(regularizer, "done");
  LLVMBuildBr(builder, loop);
  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef left = build_phi(regularizer, LLVMGetParam(helper, 0), entry);
  LLVMValueRef right = build_phi(regularizer, LLVMGetParam(helper, 1), entry);
  LLVMValueRef sum = build_phi(regularizer, LLVMConstNull(LLVMTypeOf(left)), entry);

  LLVMValueRef is_odd = build_resize(regularizer, right, 1, false);
  LLVMValueRef next_sum =
      build_select(regularizer, is_odd, build_binary(regularizer, LLVMXor, sum, left), sum);
  LLVMValueRef next_left = build_with(regularizer, LLVMShl, left, 1);
  LLVMValueRef next_right = build_with(regularizer, LLVMLShr, right, 1);
  LLVMAddIncoming(left, &next_left, &loop, 1);
  LLVMAddIncoming(right, &next_right, &loop, 1);
  LLVMAddIncoming(sum, &next_sum, &loop, 1);
  LLVMBuildCondBr(builder, build_test(regularizer, LLVMIntNE, next_right, 0), loop, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRet(builder, next_sum);
}

LLVMValueRef expand_carryless_product(const struct intrinsic_expansion *expansion) {
  LLVMValueRef left = expansion->arguments[0], right = expansion->arguments[1];
  if (ir_integer_bits(expansion->result) == 1) // which cannot be shifted by one
    return build_binary(expansion->regularizer, LLVMAnd, left, right);
  return build_helper(expansion->regularizer, "clmul", write_carryless_product, NULL,
                      expansion->result, BUILD_VALUES(left, right));
}
