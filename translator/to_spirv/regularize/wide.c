// Integers wider than 64 bits, as 64-bit limbs with the lowest first.
#include "translator/to_spirv/regularize/regularize.h"

static LLVMTypeRef limb_type(const struct regularizer *regularizer) {
  return LLVMInt64TypeInContext(regularizer->context);
}

static LLVMValueRef limb_number(struct regularizer *regularizer, int64_t number) {
  return build_number(regularizer, limb_type(regularizer), number);
}

static unsigned split(struct regularizer *regularizer, LLVMValueRef value,
                      LLVMValueRef limbs[IR_LIMB_LIMIT]) {
  const unsigned count = (ir_integer_bits(LLVMTypeOf(value)) + 63) / 64;
  regularize_limit_bits(regularizer, count * 64);
  value = build_resize(regularizer, value, count * 64, false);
  if (LLVMIsAConstantInt(value)) {
    uint64_t words[IR_LIMB_LIMIT];
    ir_integer_limbs(value, words);
    for (unsigned i = 0; i < count; i++)
      limbs[i] = limb_number(regularizer, (int64_t)words[i]);
    return count;
  }
  LLVMTypeRef vector =
      count == 1 ? limb_type(regularizer) : LLVMVectorType(limb_type(regularizer), count);
  const bool was_joined = LLVMIsABitCastInst(value) && ir_operand_type(value, 0) == vector;
  value = was_joined ? LLVMGetOperand(value, 0)
                     : LLVMBuildBitCast(regularizer->builder, value, vector, "");
  for (unsigned i = 0; i < count; i++)
    limbs[i] = build_element(regularizer, value, i);
  return count;
}

static LLVMValueRef join(struct regularizer *regularizer, const LLVMValueRef *limbs,
                         unsigned count) {
  LLVMTypeRef type = build_integer_type(regularizer, NULL, count * 64);
  uint64_t words[IR_LIMB_LIMIT] = {0};
  unsigned known = 0;
  while (known < count && (ir_integer(limbs[known], &words[known]) || LLVMIsUndef(limbs[known])))
    known++;
  if (known == count)
    return LLVMConstIntOfArbitraryPrecision(type, count, words);
  LLVMValueRef vector = LLVMGetUndef(LLVMVectorType(limb_type(regularizer), count));
  for (unsigned i = 0; i < count; i++)
    vector = build_insert(regularizer, vector, limbs[i], i);
  return LLVMBuildBitCast(regularizer->builder, vector, type, "");
}

// Adds to or takes from `*limb`, and gives the carry or the borrow as a limb.
static LLVMValueRef accumulate(struct regularizer *regularizer, LLVMOpcode opcode,
                               LLVMValueRef *limb, LLVMValueRef term) {
  if (LLVMIsNull(term))
    return term;
  LLVMValueRef before = *limb;
  *limb = build_binary(regularizer, opcode, before, term);
  return build_resize(
      regularizer, build_compare(regularizer, LLVMIntULT, opcode == LLVMAdd ? *limb : before, term),
      64, false);
}

static void add(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef *sum,
                const LLVMValueRef *terms, unsigned count) {
  LLVMValueRef carry = limb_number(regularizer, 0);
  for (unsigned i = 0; i + 1 < count; i++) {
    LLVMValueRef first = accumulate(regularizer, opcode, &sum[i], terms[i]);
    carry =
        build_binary(regularizer, LLVMOr, first, accumulate(regularizer, opcode, &sum[i], carry));
  }
  sum[count - 1] = build_binary(regularizer, opcode, sum[count - 1],
                                build_binary(regularizer, LLVMAdd, terms[count - 1], carry));
}

static void multiply(struct regularizer *regularizer, LLVMValueRef *product,
                     const LLVMValueRef *left, const LLVMValueRef *right, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    product[i] = limb_number(regularizer, 0);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef low[IR_LIMB_LIMIT], high[IR_LIMB_LIMIT];
    for (unsigned j = 0; i + j < count; j++) {
      low[j] = build_binary(regularizer, LLVMMul, left[i], right[j]);
      if (i + j + 1 < count)
        high[j] = build_opencl(regularizer, "u_mul_hi", limb_type(regularizer),
                               BUILD_VALUES(left[i], right[j]));
    }
    add(regularizer, LLVMAdd, product + i, low, count - i);
    if (i + 1 < count)
      add(regularizer, LLVMAdd, product + i + 1, high, count - i - 1);
  }
}

// First by whole limbs, one bit of the amount at a time, and then within them.
static void shift(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef *limbs,
                  LLVMValueRef amount, unsigned count) {
  const bool left = opcode == LLVMShl;
  LLVMValueRef fill = opcode == LLVMAShr ? build_with(regularizer, LLVMAShr, limbs[count - 1], 63)
                                         : limb_number(regularizer, 0);
  // Bits move from a later limb of `flow` to an earlier one, whichever way the shift goes.
  LLVMValueRef flow[IR_LIMB_LIMIT + 1];
  for (unsigned i = 0; i < count; i++)
    flow[i] = limbs[left ? count - 1 - i : i];
  flow[count] = fill;
  for (unsigned step = 1; step < count; step *= 2) {
    LLVMValueRef moves =
        build_test(regularizer, LLVMIntNE, build_with(regularizer, LLVMAnd, amount, step * 64), 0);
    for (unsigned i = 0; i < count; i++)
      flow[i] = build_select(regularizer, moves, i + step < count ? flow[i + step] : fill, flow[i]);
  }
  LLVMValueRef within = build_with(regularizer, LLVMAnd, amount, 63);
  LLVMValueRef rest = build_with(regularizer, LLVMXor, within, 63);
  const LLVMOpcode along = left ? LLVMShl : LLVMLShr, against = left ? LLVMLShr : LLVMShl;
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef limb = build_binary(regularizer, along, flow[i], within);
    if (!LLVMIsNull(within)) // two steps, since a shift by 64 is undefined
      limb = build_binary(regularizer, LLVMOr, limb,
                          build_binary(regularizer, against,
                                       build_with(regularizer, against, flow[i + 1], 1), rest));
    limbs[left ? count - 1 - i : i] = limb;
  }
}

// Long division, a bit at a time. The quotient moves in as the dividend moves out.
static void write_division(struct regularizer *regularizer, LLVMValueRef helper,
                           const void *context) {
  const bool *gives_remainder = context;
  LLVMBuilderRef builder = regularizer->builder;
  LLVMValueRef divisor = LLVMGetParam(helper, 1);
  const unsigned bits = ir_integer_bits(LLVMTypeOf(divisor));
  LLVMBasicBlockRef entry = LLVMGetInsertBlock(builder), loop = build_block(regularizer, "loop");
  LLVMBasicBlockRef done = build_block(regularizer, "done");
  LLVMBuildBr(builder, loop);
  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef dividend = build_phi(regularizer, LLVMGetParam(helper, 0), entry);
  LLVMValueRef rest = build_phi(regularizer, LLVMConstNull(LLVMTypeOf(divisor)), entry);
  LLVMValueRef steps = build_phi(regularizer, limb_number(regularizer, bits), entry);

  LLVMValueRef top = build_with(regularizer, LLVMLShr, dividend, bits - 1);
  LLVMValueRef partial =
      build_binary(regularizer, LLVMOr, build_with(regularizer, LLVMShl, rest, 1), top);
  LLVMValueRef fits = build_compare(regularizer, LLVMIntUGE, partial, divisor);
  LLVMValueRef digit = build_resize(regularizer, fits, bits, false);
  LLVMValueRef quotient =
      build_binary(regularizer, LLVMOr, build_with(regularizer, LLVMShl, dividend, 1), digit);
  LLVMValueRef remainder = build_select(
      regularizer, fits, build_binary(regularizer, LLVMSub, partial, divisor), partial);
  LLVMValueRef steps_left = build_with(regularizer, LLVMSub, steps, 1);
  LLVMAddIncoming(dividend, &quotient, &loop, 1);
  LLVMAddIncoming(rest, &remainder, &loop, 1);
  LLVMAddIncoming(steps, &steps_left, &loop, 1);
  LLVMBuildCondBr(builder, build_test(regularizer, LLVMIntNE, steps_left, 0), loop, done);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRet(builder, *gives_remainder ? remainder : quotient);
}

static LLVMValueRef divide(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef left,
                           LLVMValueRef right) {
  const bool gives_remainder = opcode == LLVMURem || opcode == LLVMSRem;
  if (opcode == LLVMUDiv || opcode == LLVMURem)
    return build_helper(regularizer, gives_remainder ? "urem" : "udiv", write_division,
                        &gives_remainder, LLVMTypeOf(left), BUILD_VALUES(left, right));
  LLVMValueRef negative = build_test(regularizer, LLVMIntSLT, left, 0);
  LLVMValueRef by_negative = build_test(regularizer, LLVMIntSLT, right, 0);
  left = build_negate_if(regularizer, negative, left);
  right = build_negate_if(regularizer, by_negative, right);
  if (!gives_remainder)
    negative = build_binary(regularizer, LLVMXor, negative, by_negative);
  return build_negate_if(regularizer, negative,
                         divide(regularizer, gives_remainder ? LLVMURem : LLVMUDiv, left, right));
}

LLVMValueRef wide_binary(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef left,
                         LLVMValueRef right) {
  if (opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem)
    return divide(regularizer, opcode, left, right);
  LLVMValueRef first[IR_LIMB_LIMIT], second[IR_LIMB_LIMIT], product[IR_LIMB_LIMIT];
  const unsigned count = split(regularizer, left, first);
  split(regularizer, right, second);
  switch (opcode) {
  case LLVMAdd:
  case LLVMSub: add(regularizer, opcode, first, second, count); break;
  case LLVMMul:
    multiply(regularizer, product, first, second, count);
    return join(regularizer, product, count);
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr: shift(regularizer, opcode, first, second[0], count); break;
  default:
    for (unsigned i = 0; i < count; i++)
      first[i] = build_binary(regularizer, opcode, first[i], second[i]);
  }
  return join(regularizer, first, count);
}

// The highest limb that differs decides, and only the top one has a sign.
LLVMValueRef wide_compare(struct regularizer *regularizer, LLVMIntPredicate predicate,
                          LLVMValueRef left, LLVMValueRef right) {
  LLVMValueRef first[IR_LIMB_LIMIT], second[IR_LIMB_LIMIT];
  const unsigned count = split(regularizer, left, first);
  split(regularizer, right, second);
  const LLVMIntPredicate unsigned_form =
      predicate >= LLVMIntSGT ? predicate - (LLVMIntSGT - LLVMIntUGT) : predicate;
  LLVMValueRef result = build_compare(regularizer, unsigned_form, first[0], second[0]);
  for (unsigned i = 1; i < count; i++) {
    LLVMValueRef same = build_compare(regularizer, LLVMIntEQ, first[i], second[i]);
    result = build_select(regularizer, same, result,
                          build_compare(regularizer, i + 1 == count ? predicate : unsigned_form,
                                        first[i], second[i]));
  }
  return result;
}

LLVMValueRef wide_extend_sign(struct regularizer *regularizer, LLVMValueRef value, unsigned bits) {
  if (ir_integer_bits(LLVMTypeOf(value)) < 64)
    value = build_resize(regularizer, value, 64, true);
  LLVMValueRef limbs[IR_LIMB_LIMIT];
  const unsigned count = split(regularizer, value, limbs);
  LLVMValueRef sign = build_with(regularizer, LLVMAShr, limbs[count - 1], 63);
  for (unsigned i = count; i < bits / 64; i++)
    limbs[i] = sign;
  return join(regularizer, limbs, bits / 64);
}

LLVMValueRef wide_count(struct regularizer *regularizer, LLVMValueRef value, enum bit_count which) {
  static const char *const names[] = {"clz", "ctz", "popcount"};
  const unsigned bits = ir_integer_bits(LLVMTypeOf(value));
  LLVMValueRef limbs[IR_LIMB_LIMIT];
  const unsigned count = split(regularizer, value, limbs);
  if (which == COUNT_TRAILING && bits % 64) // stops the count at the integer's own width
    limbs[count - 1] =
        build_with(regularizer, LLVMOr, limbs[count - 1], (int64_t)(UINT64_C(1) << bits % 64));
  LLVMValueRef total = limb_number(regularizer, 0);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef limb = limbs[which == COUNT_TRAILING ? count - 1 - i : i];
    LLVMValueRef own =
        build_opencl(regularizer, names[which], limb_type(regularizer), BUILD_VALUES(limb));
    total = build_binary(regularizer, LLVMAdd, total, own);
    if (which != COUNT_ONES && i)
      total = build_select(regularizer, build_test(regularizer, LLVMIntEQ, limb, 0), total, own);
  }
  return which == COUNT_LEADING
             ? build_with(regularizer, LLVMAdd, total, (int64_t)bits - count * 64)
             : total;
}

static LLVMValueRef scale(struct regularizer *regularizer, LLVMValueRef value,
                          LLVMValueRef exponent) {
  exponent = build_resize(regularizer, exponent, 32, true);
  return build_opencl(regularizer, "ldexp", LLVMTypeOf(value), BUILD_VALUES(value, exponent));
}

// The top 64 significant bits round as the whole does, once the lowest says if any others are set.
LLVMValueRef wide_to_float(struct regularizer *regularizer, LLVMValueRef value, LLVMTypeRef type,
                           bool is_signed) {
  LLVMBuilderRef builder = regularizer->builder;
  const unsigned bits = ir_integer_bits(LLVMTypeOf(value));
  LLVMValueRef negative = is_signed ? build_test(regularizer, LLVMIntSLT, value, 0)
                                    : LLVMConstNull(LLVMInt1TypeInContext(regularizer->context));
  value = build_negate_if(regularizer, negative, value);
  LLVMValueRef zeros =
      wide_count(regularizer, build_with(regularizer, LLVMOr, value, 1), COUNT_LEADING);
  LLVMValueRef limbs[IR_LIMB_LIMIT];
  const unsigned count = split(regularizer, value, limbs);
  shift(regularizer, LLVMShl, limbs, zeros, count);
  LLVMValueRef top = limbs[count - 1];
  for (unsigned i = 0; i + 1 < count; i++)
    top = build_binary(
        regularizer, LLVMOr, top,
        build_resize(regularizer, build_test(regularizer, LLVMIntNE, limbs[i], 0), 64, false));
  // A float holds every integer that a half can.
  LLVMTypeRef working =
      ir_float_bits(type) == 16 ? LLVMFloatTypeInContext(regularizer->context) : type;
  LLVMValueRef result = LLVMBuildUIToFP(builder, top, working, "");
  result = scale(regularizer, result,
                 build_binary(regularizer, LLVMSub, limb_number(regularizer, bits - 64), zeros));
  result = build_select(regularizer, negative, LLVMBuildFNeg(builder, result, ""), result);
  return LLVMBuildFPCast(builder, result, type, "");
}

LLVMValueRef wide_from_float(struct regularizer *regularizer, LLVMValueRef value, unsigned bits) {
  LLVMBuilderRef builder = regularizer->builder;
  if (ir_float_bits(LLVMTypeOf(value)) == 16)
    value = LLVMBuildFPExt(builder, value, LLVMFloatTypeInContext(regularizer->context), "");
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMValueRef negative = LLVMBuildFCmp(builder, LLVMRealOLT, value, LLVMConstNull(type), "");
  LLVMValueRef rest = build_opencl(regularizer, "fabs", type, BUILD_VALUES(value));
  LLVMValueRef limbs[IR_LIMB_LIMIT];
  for (int64_t i = bits / 64 - 1; i >= 0; i--) {
    LLVMValueRef digit = scale(regularizer, rest, limb_number(regularizer, -64 * i));
    digit = build_opencl(regularizer, "trunc", type, BUILD_VALUES(digit));
    limbs[i] = LLVMBuildFPToUI(builder, digit, limb_type(regularizer), "");
    rest = build_binary(regularizer, LLVMFSub, rest,
                        scale(regularizer, digit, limb_number(regularizer, 64 * i)));
  }
  return build_negate_if(regularizer, negative, join(regularizer, limbs, bits / 64));
}
