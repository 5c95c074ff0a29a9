// Makes code ask the engine wherever a device has a choice; see oracle/native/leeway.h. The limits
// are those of the OpenCL C specification's tables for the full profile.
#include "oracle/native/leeway.h"

#include "oracle/native/compile/compile.h"

#include <string.h>

enum { HALF_FUNCTION_ULPS = 8192 };
#define NO_LIMIT (-1)

// A limit is for half, float and double, and grows by `for_each_lane` with the first operand.
static const struct limit {
  const char *names; // each between spaces
  enum leeway_kind kind;
  double amounts[3], for_each_lane;
} limits[] = {
    {" fdiv ", LEEWAY_DIVISION, {1, 2.5, 0}},
    {" sqrt ", LEEWAY_DIVISION, {1.5, 3, 0}},
    {" frem ", LEEWAY_REMAINDER, {1, 1, 1}},
    {" rsqrt ", LEEWAY_FUNCTION, {1, 2, 2}},
    {" cbrt log1p degrees radians ", LEEWAY_FUNCTION, {2, 2, 2}},
    {" exp exp2 exp10 expm1 log log2 log10 ", LEEWAY_FUNCTION, {2, 3, 3}},
    {" acos asin acosh asinh cos cosh cospi sin sinh sinpi hypot ", LEEWAY_FUNCTION, {2, 4, 4}},
    {" acospi asinpi atan atanpi atanh tanh ", LEEWAY_FUNCTION, {2, 5, 5}},
    {" tan ", LEEWAY_FUNCTION, {2.5, 5, 5}},
    {" atan2 atan2pi tanpi ", LEEWAY_FUNCTION, {2, 6, 6}},
    {" erf erfc pow pown powr rootn tgamma ", LEEWAY_FUNCTION, {4, 16, 16}},
    {" length ", LEEWAY_FUNCTION, {0.25, 2.75, 5.5}, 1},
    {" distance ", LEEWAY_FUNCTION, {0.5, 2.5, 5.5}, 2},
    {" normalize ", LEEWAY_FUNCTION, {1, 2, 4.5}, 1},
    {" fast_length fast_distance fast_normalize ", LEEWAY_FUNCTION, {8192, 8192, 8192}, 2},
    {" dot ", LEEWAY_PRODUCTS, {-1, -1, -1}, 2},
    {" cross ", LEEWAY_PRODUCTS, {3, 3, 3}},
    {" mix ", LEEWAY_ABSOLUTE, {NO_LIMIT, 1000, NO_LIMIT}},
    {" smoothstep ", LEEWAY_ABSOLUTE, {NO_LIMIT, 10, NO_LIMIT}},
    {" mad ", LEEWAY_ABSOLUTE, {NO_LIMIT, 0, NO_LIMIT}},
    {" fmin fmax min max clamp minmag maxmag ", LEEWAY_SIGN_OF_ZERO, {1, 1, 1}},
    // These have no limit, a second result, or a result that depends on the device's filter.
    {" lgamma lgamma_r sincos remquo read_imagef read_imageh ", LEEWAY_UNBOUNDED, {1, 1, 1}},
};

static uint64_t question_of(enum leeway_kind kind, double amount) {
  return (uint64_t)kind << LEEWAY_KIND_SHIFT | (uint64_t)amount << LEEWAY_AMOUNT_SHIFT;
}

static enum scalar_type scalar_of(LLVMValueRef value) {
  return number_spelling(LLVMTypeOf(value), false)->scalar;
}

static bool is_float(LLVMValueRef value) {
  return is_real(lane_type(LLVMTypeOf(value))) && scalar_is_float(scalar_of(value));
}

static LLVMValueRef build_question(struct compiler *compiler, LLVMValueRef scalar,
                                   uint64_t question) {
  return BUILD_ENGINE_CALL(compiler, relax, scalar, build_number(compiler, scalar_of(scalar)),
                           build_number(compiler, question));
}

static void move_result(struct compiler *compiler, LLVMValueRef instruction, enum leeway_kind kind,
                        double amount) {
  const bool counts_units = kind == LEEWAY_FUNCTION || kind == LEEWAY_DIVISION;
  relax_result(compiler, instruction, question_of(kind, counts_units ? 2 * amount : amount));
}

static void show_operands(struct compiler *compiler, LLVMValueRef call) {
  unsigned shown = 0;
  build_after(compiler, call);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    LLVMValueRef operand = LLVMGetOperand(call, i);
    for (unsigned lane = 0; lane == 0 || lane < lane_count(LLVMTypeOf(operand)); lane++)
      build_question(compiler, build_lane(compiler, operand, lane),
                     question_of(LEEWAY_OPERAND, shown++));
  }
}

// "sin" for the builtin, its SPIR-V form or llvm.sin.f32. Empty if it is none of the library's.
static const char *operation_name(struct compiler *compiler, LLVMValueRef instruction) {
  LLVMValueRef callee = called_function(instruction);
  if (LLVMGetInstructionOpcode(instruction) == LLVMFDiv)
    return "fdiv";
  if (LLVMGetInstructionOpcode(instruction) == LLVMFRem)
    return "frem";
  if (!callee || is_own(callee))
    return "";
  const struct mangled mangled = mangled_split(value_name(callee));
  const char *name = arena_copy(compiler->arena, mangled.name, mangled.length);
  text_skip(&name, "llvm.");
  text_skip(&name, "__spirv_ocl_");
  return arena_copy(compiler->arena, name, strcspn(name, "."));
}

static void apply_limit(struct compiler *compiler, LLVMValueRef instruction,
                        const struct limit *limit) {
  const unsigned lanes = lane_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
  const double amount = limit->amounts[scalar_of(instruction) - SCALAR_F16] +
                        limit->for_each_lane * (lanes ? lanes : 1);
  if (amount != 0)
    move_result(compiler, instruction, amount > 0 ? limit->kind : LEEWAY_UNBOUNDED,
                amount > 0 ? amount : 0);
  if (limit->kind == LEEWAY_PRODUCTS)
    show_operands(compiler, instruction); // this goes before the question about the result
}

static void move_inexact_result(struct compiler *compiler, LLVMValueRef instruction) {
  const char *name = operation_name(compiler, instruction);
  const char *word = arena_format(compiler->arena, " %s ", name);
  // A group may add and multiply its floats in any order.
  const bool has_any_order =
      strstr(name, "_group_") && (strstr(name, "add") || strstr(name, "mul"));
  const bool is_relaxed = *name && instruction_promises(compiler, instruction) & PROMISE_ANY_ORDER;
  if (has_prefix(name, "native_") || has_any_order || is_relaxed)
    move_result(compiler, instruction, LEEWAY_UNBOUNDED, 0);
  if (has_prefix(name, "native_") || has_prefix(name, "half_") || has_any_order)
    move_result(compiler, instruction, LEEWAY_FUNCTION, HALF_FUNCTION_ULPS);
  for (size_t i = 0; i < COUNT_OF(limits); i++)
    if (strstr(limits[i].names, word))
      apply_limit(compiler, instruction, &limits[i]);
}

// product + addend with one rounding, or NULL if `product` is none.
static LLVMValueRef build_fused(struct compiler *compiler, LLVMValueRef product, bool is_negated,
                                LLVMValueRef addend) {
  if (!LLVMIsAInstruction(product))
    return NULL;
  if (LLVMGetInstructionOpcode(product) == LLVMFNeg)
    return build_fused(compiler, LLVMGetOperand(product, 0), !is_negated, addend);
  if (LLVMGetInstructionOpcode(product) != LLVMFMul)
    return NULL;
  LLVMValueRef operands[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1), addend};
  if (is_negated)
    operands[0] = LLVMBuildFNeg(compiler->builder, operands[0], "");
  return build_intrinsic(compiler, "llvm.fma", operands, COUNT_OF(operands));
}

static void offer_contraction(struct compiler *compiler, LLVMValueRef sum) {
  LLVMBuilderRef builder = compiler->builder;
  const bool subtracts = LLVMGetInstructionOpcode(sum) == LLVMFSub;
  LLVMValueRef left = LLVMGetOperand(sum, 0), right = LLVMGetOperand(sum, 1);
  build_before(compiler, sum);
  LLVMValueRef with_left =
      build_fused(compiler, left, false, subtracts ? LLVMBuildFNeg(builder, right, "") : right);
  LLVMValueRef with_right = build_fused(compiler, right, subtracts, left);
  if (!with_left && !with_right)
    return;
  LLVMValueRef fused[FUSION_COUNT] = {[FUSE_LEFT] = with_left ? with_left : with_right,
                                      [FUSE_RIGHT] = with_right ? with_right : with_left};
  LLVMValueRef answer = build_question(compiler, LLVMConstNull(lane_type(LLVMTypeOf(sum))),
                                       question_of(LEEWAY_CONTRACTION, 0));
  LLVMValueRef stand_in = take_uses(compiler, sum), result = sum;
  for (enum fusion fusion = FUSE_LEFT; fusion < FUSION_COUNT; fusion++)
    result = LLVMBuildSelect(
        builder, LLVMBuildICmp(builder, LLVMIntEQ, answer, build_number(compiler, fusion), ""),
        fused[fusion], result, "");
  replace_instruction(compiler, stand_in, result);
}

// As opposed to moving a float about. Half's loads and stores may not flush.
static bool computes(struct compiler *compiler, LLVMValueRef instruction) {
  const char *name = operation_name(compiler, instruction);
  return LLVMIsABinaryOperator(instruction) || LLVMIsAFCmpInst(instruction) ||
         (LLVMIsACastInst(instruction) && !LLVMIsABitCastInst(instruction)) ||
         (*name && !has_prefix(name, "vload") && !has_prefix(name, "vstore"));
}

static void offer_flushing(struct compiler *compiler, LLVMValueRef instruction) {
  const uint64_t question = question_of(LEEWAY_SUBNORMAL, 0);
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    build_before(compiler, instruction);
    if (is_float(operand))
      LLVMSetOperand(instruction, i, build_relaxed(compiler, operand, question));
  }
  if (is_float(instruction))
    relax_result(compiler, instruction, question);
}

// Contraction comes first, while a sum's operands are still the products themselves.
void leeway_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const LLVMOpcode opcode = LLVMGetInstructionOpcode(instructions[i]);
    if ((opcode == LLVMFAdd || opcode == LLVMFSub) && is_float(instructions[i]))
      offer_contraction(compiler, instructions[i]);
  }
  for (size_t i = 0; i < count; i++) {
    if (!computes(compiler, instructions[i]))
      continue;
    offer_flushing(compiler, instructions[i]);
    if (is_float(instructions[i]))
      move_inexact_result(compiler, instructions[i]);
  }
}
