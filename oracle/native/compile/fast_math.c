// Passes each result that fast-math flags leave inexact through the engine, which may move it a
// little. How far a kernel's output then moves is how far a right rewrite may move it.
#include "oracle/native/compile/compile.h"

static bool rounds(LLVMValueRef instruction) {
  LLVMValueRef callee = called_function(instruction);
  return LLVMIsABinaryOperator(instruction) || LLVMIsAFPTruncInst(instruction) ||
         (callee && !is_own(callee));
}

static unsigned freedoms_of(const struct compiler *compiler, LLVMValueRef instruction) {
  const unsigned promises = instruction_promises(compiler, instruction);
  const unsigned of_zeros = promises & PROMISE_NSZ ? FREEDOM_SIGN_OF_ZERO : 0;
  if (!rounds(instruction))
    return of_zeros;
  return of_zeros | (promises & PROMISE_ANY_ROUNDING ? FREEDOM_ROUNDING : 0) |
         (promises & PROMISE_ANY_ORDER ? FREEDOM_ROUNDING | FREEDOM_ORDER : 0);
}

LLVMValueRef build_relaxed(struct compiler *compiler, LLVMValueRef value, uint64_t freedoms) {
  LLVMTypeRef type = LLVMTypeOf(value);
  const unsigned lanes = lane_count(type);
  LLVMValueRef result = value;
  for (unsigned lane = 0; lane == 0 || lane < lanes; lane++) {
    LLVMValueRef bits =
        BUILD_ENGINE_CALL(compiler, relax, build_lane(compiler, value, lane),
                          build_number(compiler, number_spelling(type, false)->scalar),
                          build_number(compiler, freedoms));
    LLVMValueRef real = build_cast(compiler, bits, lane_type(type));
    result = lanes ? LLVMBuildInsertElement(compiler->builder, result, real,
                                            build_number(compiler, lane), "")
                   : real;
  }
  return result;
}

LLVMValueRef take_uses(struct compiler *compiler, LLVMValueRef instruction) {
  build_after(compiler, instruction);
  LLVMValueRef stand_in =
      LLVMBuildFreeze(compiler->builder, LLVMGetUndef(LLVMTypeOf(instruction)), "");
  LLVMReplaceAllUsesWith(instruction, stand_in);
  return stand_in;
}

void relax_result(struct compiler *compiler, LLVMValueRef instruction, uint64_t freedoms) {
  LLVMValueRef stand_in = take_uses(compiler, instruction);
  replace_instruction(compiler, stand_in, build_relaxed(compiler, instruction, freedoms));
}

static void relax(struct compiler *compiler, LLVMValueRef instruction, unsigned freedoms) {
  relax_result(compiler, instruction, freedoms);
  for (int i = 0; freedoms & FREEDOM_ORDER && i < LLVMGetNumOperands(instruction); i++) {
    LLVMValueRef operand = LLVMGetOperand(instruction, i);
    build_before(compiler, instruction);
    if (is_real(lane_type(LLVMTypeOf(operand))))
      build_relaxed(compiler, operand, FREEDOM_ORDER); // only to have its size looked at
  }
}

void fast_math_instrument(struct compiler *compiler, const LLVMValueRef *instructions,
                          size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!is_real(lane_type(LLVMTypeOf(instructions[i]))))
      continue;
    const unsigned freedoms = freedoms_of(compiler, instructions[i]);
    if (freedoms)
      relax(compiler, instructions[i], freedoms);
  }
}
