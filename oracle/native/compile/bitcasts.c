// LLVM folds a bitcast between vectors wrongly when the lanes of one straddle those of the other,
// as from <3 x i64> to <8 x i24>. Such a bitcast becomes shifts of one wide integer.
#include "oracle/native/compile/compile.h"

static unsigned bits_of(const struct compiler *compiler, LLVMTypeRef type) {
  return LLVMSizeOfTypeInBits(compiler->layout, type);
}

static void expand(struct compiler *compiler, LLVMValueRef bitcast, unsigned from_bits,
                   unsigned to_bits) {
  LLVMBuilderRef builder = compiler->builder;
  LLVMValueRef from = LLVMGetOperand(bitcast, 0);
  LLVMTypeRef type = LLVMTypeOf(bitcast);
  LLVMTypeRef wide = LLVMIntTypeInContext(compiler->context, bits_of(compiler, type));
  LLVMValueRef whole = LLVMConstNull(wide), result = LLVMConstNull(type);
  build_before(compiler, bitcast);
  for (unsigned lane = 0; lane < lane_count(LLVMTypeOf(from)); lane++) {
    LLVMValueRef piece = build_cast(compiler, build_lane(compiler, from, lane), wide);
    piece = LLVMBuildShl(builder, piece, LLVMConstInt(wide, lane * from_bits, false), "");
    whole = LLVMBuildOr(builder, whole, piece, "");
  }
  for (unsigned lane = 0; lane < lane_count(type); lane++) {
    LLVMValueRef piece =
        LLVMBuildLShr(builder, whole, LLVMConstInt(wide, lane * to_bits, false), "");
    piece = build_cast(compiler, piece, lane_type(type));
    result = LLVMBuildInsertElement(builder, result, piece, build_number(compiler, lane), "");
  }
  replace_instruction(compiler, bitcast, result);
}

void compile_expand_bitcasts(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    FOR_EACH_INSTRUCTION (instruction, function) {
      if (!LLVMIsABitCastInst(instruction))
        continue;
      const unsigned from =
          bits_of(compiler, lane_type(LLVMTypeOf(LLVMGetOperand(instruction, 0))));
      const unsigned to = bits_of(compiler, lane_type(LLVMTypeOf(instruction)));
      if (from % to && to % from)
        expand(compiler, instruction, from, to);
    }
  }
}
