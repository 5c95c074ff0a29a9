// Gives undef and poison constants a value that the engine chooses when the kernel runs. A result
// that changes with that choice is one that the kernel does not define.
#include "oracle/native/compile/compile.h"

struct filler {
  struct compiler *compiler;
  LLVMValueRef function;
  struct map by_type;
};

// It is read once, on entry to the function. NULL for a type that has no such value.
static LLVMValueRef fill_value(struct filler *filler, LLVMTypeRef type) {
  struct compiler *compiler = filler->compiler;
  uint64_t *known = map_slot(compiler->arena, &filler->by_type, (uintptr_t)type);
  if (*known || !LLVMTypeIsSized(type) || LLVMABISizeOfType(compiler->layout, type) > FILL_BYTES)
    return (LLVMValueRef)(uintptr_t)*known;
  const bool is_boolean = is_integer(lane_type(type)) && LLVMGetIntTypeWidth(lane_type(type)) < 8;
  build_before(compiler, first_instruction(filler->function));
  LLVMValueRef value = LLVMBuildLoad2(
      compiler->builder, is_boolean ? with_lanes(compiler->i8, lane_count(type)) : type,
      shared_variable(compiler, FILL_SYMBOL), "");
  LLVMSetAlignment(value, 1);
  if (is_boolean)
    value = LLVMBuildTrunc(compiler->builder, value, type, "");
  *known = (uintptr_t)value;
  return value;
}

// A shuffle mask that takes the undefined lanes of a constant vector, or of a shuffle's result,
// from the second operand. NULL if there are none.
static LLVMValueRef mask_of_holes(struct compiler *compiler, LLVMValueRef vector) {
  const unsigned lanes = lane_count(LLVMTypeOf(vector));
  LLVMValueRef *indexes = ARENA_ARRAY(compiler->arena, LLVMValueRef, lanes);
  bool has_holes = false;
  for (unsigned lane = 0; lane < lanes; lane++) {
    const bool is_hole = LLVMIsAShuffleVectorInst(vector)
                             ? LLVMGetMaskValue(vector, lane) == LLVMGetUndefMaskElem()
                             : LLVMIsUndef(LLVMGetOperand(vector, lane));
    indexes[lane] = LLVMConstInt(compiler->i32, is_hole ? lanes + lane : lane, false);
    has_holes |= is_hole;
  }
  return has_holes ? LLVMConstVector(indexes, lanes) : NULL;
}

static void fill_operand(struct filler *filler, LLVMValueRef instruction, unsigned index) {
  struct compiler *compiler = filler->compiler;
  LLVMValueRef operand = LLVMGetOperand(instruction, index);
  // A shuffle's result that is shuffled again mostly loses its holes.
  const bool may_have_holes =
      LLVMIsAConstantVector(operand) ||
      (LLVMIsAShuffleVectorInst(operand) && !LLVMIsAShuffleVectorInst(instruction));
  LLVMValueRef mask = may_have_holes ? mask_of_holes(compiler, operand) : NULL;
  LLVMValueRef fill = mask || LLVMIsUndef(operand) ? fill_value(filler, LLVMTypeOf(operand)) : NULL;
  if (!fill)
    return;
  if (mask) {
    build_before(compiler,
                 LLVMIsAPHINode(instruction)
                     ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(instruction, index))
                     : instruction);
    fill = LLVMBuildShuffleVector(compiler->builder, operand, fill, mask, "");
  }
  LLVMSetOperand(instruction, index, fill);
}

void undef_instrument(struct compiler *compiler, const LLVMValueRef *instructions, size_t count) {
  struct filler filler = {compiler,
                          LLVMGetBasicBlockParent(LLVMGetInstructionParent(instructions[0]))};
  for (size_t i = 0; i < count; i++)
    for (int operand = 0; operand < LLVMGetNumOperands(instructions[i]); operand++)
      fill_operand(&filler, instructions[i], operand);
}
