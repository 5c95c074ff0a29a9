// An atomicrmw that SPIR-V has no instruction for becomes a loop around a compare-and-exchange.
#include "translator/to_spirv/regularize/expansions.h"

#include "base/vector.h"

#include <string.h>

typedef LLVMValueRef updater(struct regularizer *regularizer, int variant, LLVMValueRef old,
                             LLVMValueRef operand);

static LLVMValueRef arithmetic(struct regularizer *regularizer, int opcode, LLVMValueRef old,
                               LLVMValueRef operand) {
  return build_binary(regularizer, opcode, old, operand);
}

static LLVMValueRef extreme(struct regularizer *regularizer, int which, LLVMValueRef old,
                            LLVMValueRef operand) {
  return build_float_extreme(regularizer, which, old, operand);
}

static LLVMValueRef inverted(struct regularizer *regularizer, int opcode, LLVMValueRef old,
                             LLVMValueRef operand) {
  return build_with(regularizer, LLVMXor, build_binary(regularizer, opcode, old, operand), -1);
}

// Both count within 0 to `limit`. Going down, 0 less one is above any limit that matters.
static LLVMValueRef wrapping(struct regularizer *regularizer, int step, LLVMValueRef old,
                             LLVMValueRef limit) {
  LLVMValueRef next = build_with(regularizer, LLVMAdd, old, step);
  return build_select(regularizer,
                      build_compare(regularizer, LLVMIntUGE, step > 0 ? old : next, limit),
                      step > 0 ? LLVMConstNull(LLVMTypeOf(old)) : limit, next);
}

static LLVMValueRef guarded_subtraction(struct regularizer *regularizer, int saturates,
                                        LLVMValueRef old, LLVMValueRef operand) {
  LLVMValueRef difference = build_binary(regularizer, LLVMSub, old, operand);
  return build_select(regularizer, build_compare(regularizer, LLVMIntUGE, old, operand), difference,
                      saturates ? LLVMConstNull(LLVMTypeOf(old)) : old);
}

static const struct update {
  const char *name;
  updater *apply;
  int variant;
  const char *extension; // with which it is one instruction
} updates[] = {
    {"nand", inverted, LLVMAnd},
    {"uinc_wrap", wrapping, 1},
    {"udec_wrap", wrapping, -1},
    {"usub_cond", guarded_subtraction, false},
    {"usub_sat", guarded_subtraction, true},
    {"fadd", arithmetic, LLVMFAdd, "SPV_EXT_shader_atomic_float_add"},
    {"fsub", arithmetic, LLVMFSub, "SPV_EXT_shader_atomic_float_add"},
    {"fmin", extreme, 0, "SPV_EXT_shader_atomic_float_min_max"},
    {"fmax", extreme, EXTREME_MAXIMUM, "SPV_EXT_shader_atomic_float_min_max"},
    {"fminimum", extreme, EXTREME_KEEPS_NAN | EXTREME_ORDERS_ZEROS},
    {"fmaximum", extreme, EXTREME_MAXIMUM | EXTREME_KEEPS_NAN | EXTREME_ORDERS_ZEROS},
};

// The loop's scope is the whole system, which is never weaker than the one asked for.
static void write_loop(struct regularizer *regularizer, LLVMValueRef helper, const void *context) {
  const struct update *update = context;
  LLVMBuilderRef builder = regularizer->builder;
  LLVMValueRef operand = LLVMGetParam(helper, 1);
  LLVMTypeRef type = LLVMTypeOf(operand);
  LLVMTypeRef bits = build_integer_type(
      regularizer, NULL, (unsigned)LLVMSizeOfTypeInBits(regularizer->target->layout, type));
  LLVMValueRef pointer =
      build_offset(regularizer, LLVMGetParam(helper, 0), LLVMConstNull(bits), bits);
  LLVMValueRef first = LLVMBuildLoad2(builder, bits, pointer, "");
  LLVMSetOrdering(first, LLVMAtomicOrderingMonotonic);
  LLVMBasicBlockRef entry = LLVMGetInsertBlock(builder), loop = build_block(regularizer, "loop");
  LLVMBasicBlockRef done = build_block(regularizer, "done");
  LLVMBuildBr(builder, loop);

  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef expected = build_phi(regularizer, first, entry);
  LLVMValueRef old = LLVMBuildBitCast(builder, expected, type, "");
  LLVMValueRef desired = LLVMBuildBitCast(
      builder, update->apply(regularizer, update->variant, old, operand), bits, "");
  LLVMValueRef attempt =
      LLVMBuildAtomicCmpXchg(builder, pointer, expected, desired, llvm_ordering(regularizer->place),
                             LLVMAtomicOrderingMonotonic, false);
  LLVMValueRef found = LLVMBuildExtractValue(builder, attempt, 0, "");
  LLVMAddIncoming(expected, &found, &loop, 1);
  LLVMBuildCondBr(builder, LLVMBuildExtractValue(builder, attempt, 1, ""), done, loop);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRet(builder, old);
}

static bool is_one_instruction(const struct regularizer *regularizer, const struct update *update,
                               LLVMTypeRef type) {
  const bool adds_halves = update->apply == arithmetic && ir_float_bits(type) == 16;
  return update->extension && !ir_components(type) && !ir_is_bfloat(type) &&
         options_allow_extension(
             regularizer->options,
             adds_halves ? "SPV_EXT_shader_atomic_float16_add" : update->extension, false);
}

LLVMValueRef regularize_atomic(struct regularizer *regularizer, LLVMValueRef update) {
  const char *name = llvm_atomic_operation(update);
  for (const struct update *row = updates; row < updates + COUNT_OF(updates); row++) {
    if (strcmp(name, row->name) != 0 || is_one_instruction(regularizer, row, LLVMTypeOf(update)))
      continue;
    return build_helper(
        regularizer,
        arena_format(regularizer->arena, "atomic_%s_order%d", name, llvm_ordering(update)),
        write_loop, row, LLVMTypeOf(update),
        BUILD_VALUES(LLVMGetOperand(update, 0), LLVMGetOperand(update, 1)));
  }
  return NULL;
}
