// Vectors with odd lanes that LLVM mishandles. Each case becomes shifts of one wide integer.
//
// It folds a bitcast wrongly when the lanes of one vector straddle those of the other, as from
// <3 x i64> to <8 x i24>. And its optimiser narrows loads to types such as <17 x i4> that end
// inside a byte, while its backend takes the rest of that byte to be zero.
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

void compile_expand_odd_lanes(struct compiler *compiler) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    FOR_EACH_INSTRUCTION (instruction, function) {
      if (LLVMIsABitCastInst(instruction))
        expand_bitcast(compiler, instruction);
      else if (LLVMIsALoadInst(instruction))
        expand_load(compiler, instruction);
    }
  }
}
