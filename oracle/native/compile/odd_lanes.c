// Vectors with odd lanes that LLVM mishandles. Each case is restated on scalars.
//
// It folds a bitcast wrongly when the lanes of one vector straddle those of the other, as from
// <3 x i64> to <8 x i24>. And its optimiser narrows loads to types such as <17 x i4> that end
// inside a byte, while its backend takes the rest of that byte to be zero. Its x86 backend also
// gets funnel shifts wrong on a vector that it must widen, such as <5 x i32>.
#include "oracle/native/compile/compile.h"

#include <limits.h>

static unsigned bits_of(const struct compiler *compiler, LLVMTypeRef type) {
  return LLVMSizeOfTypeInBits(compiler->layout, type);
}

static LLVMValueRef split_into_lanes(struct compiler *compiler, LLVMValueRef whole,
                                     LLVMTypeRef type) {
  LLVMBuilderRef builder = compiler->builder;
  const unsigned lane_bits = bits_of(compiler, lane_type(type));
  LLVMValueRef result = LLVMConstNull(type);
  for (unsigned lane = 0; lane < lane_count(type); lane++) {
    LLVMValueRef shift = LLVMConstInt(LLVMTypeOf(whole), lane * lane_bits, false);
    LLVMValueRef piece =
        build_cast(compiler, LLVMBuildLShr(builder, whole, shift, ""), lane_type(type));
    result = LLVMBuildInsertElement(builder, result, piece, build_number(compiler, lane), "");
  }
  return result;
}

static void expand_bitcast(struct compiler *compiler, LLVMValueRef bitcast) {
  LLVMBuilderRef builder = compiler->builder;
  LLVMValueRef from = LLVMGetOperand(bitcast, 0);
  LLVMTypeRef type = LLVMTypeOf(bitcast);
  const unsigned from_bits = bits_of(compiler, lane_type(LLVMTypeOf(from)));
  const unsigned to_bits = bits_of(compiler, lane_type(type));
  if (from_bits % to_bits == 0 || to_bits % from_bits == 0)
    return;
  LLVMTypeRef wide = LLVMIntTypeInContext(compiler->context, bits_of(compiler, type));
  LLVMValueRef whole = LLVMConstNull(wide);
  build_before(compiler, bitcast);
  for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(from)); lane++) {
    LLVMValueRef piece = build_cast(compiler, build_lane(compiler, from, lane), wide);
    piece = LLVMBuildShl(builder, piece, LLVMConstInt(wide, lane * from_bits, false), "");
    whole = LLVMBuildOr(builder, whole, piece, "");
  }
  replace_instruction(compiler, bitcast, split_into_lanes(compiler, whole, type));
}

static void expand_load(struct compiler *compiler, LLVMValueRef load) {
  LLVMTypeRef type = LLVMTypeOf(load);
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind || bits_of(compiler, type) % CHAR_BIT == 0)
    return;
  const unsigned stored_bits = LLVMStoreSizeOfType(compiler->layout, type) * CHAR_BIT;
  build_before(compiler, load);
  LLVMValueRef whole =
      LLVMBuildLoad2(compiler->builder, LLVMIntTypeInContext(compiler->context, stored_bits),
                     LLVMGetOperand(load, 0), "");
  LLVMSetAlignment(whole, LLVMGetAlignment(load));
  LLVMSetVolatile(whole, LLVMGetVolatile(load));
  replace_instruction(compiler, load, split_into_lanes(compiler, whole, type));
}

static void expand_funnel_shift(struct compiler *compiler, LLVMValueRef call) {
  const unsigned lanes = lane_count(LLVMTypeOf(call));
  const char *callee = value_name(called_function(call));
  const char *name = has_prefix(callee, "llvm.fshl") ? "llvm.fshl" : "llvm.fshr";
  if (!has_prefix(callee, name) || __builtin_popcount(lanes) <= 1)
    return;
  LLVMValueRef result = LLVMConstNull(LLVMTypeOf(call)), operands[3];
  build_before(compiler, call);
  for (unsigned lane = 0; lane < lanes; lane++) {
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
      operands[i] = build_lane(compiler, LLVMGetOperand(call, i), lane);
    LLVMValueRef shifted = build_intrinsic(compiler, name, operands, COUNT_OF(operands));
    result = LLVMBuildInsertElement(compiler->builder, result, shifted,
                                    build_number(compiler, lane), "");
  }
  replace_instruction(compiler, call, result);
}

void compile_expand_odd_lanes(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    FOR_EACH_INSTRUCTION (instruction, function) {
      if (LLVMIsABitCastInst(instruction))
        expand_bitcast(compiler, instruction);
      else if (LLVMIsALoadInst(instruction))
        expand_load(compiler, instruction);
      else if (called_function(instruction))
        expand_funnel_shift(compiler, instruction);
    }
  }
}
