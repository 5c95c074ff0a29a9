// Widens and rounds bfloat16, the 8-bit floats and TF32. The runtime does the rounding.
#include "oracle/native/compile/small_floats.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

LLVMValueRef build_lane_bitcast(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef lane) {
  return LLVMBuildBitCast(compiler->builder, value, shaped_like(value, lane), "");
}

LLVMValueRef build_with_number(struct compiler *compiler, LLVMOpcode opcode, LLVMValueRef value,
                               uint64_t number) {
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMValueRef constant = LLVMConstInt(lane_type(type), number, false);
  return LLVMBuildBinOp(compiler->builder, opcode, value,
                        build_splat(compiler, constant, lane_count(type)), "");
}

LLVMValueRef build_set_lane(struct compiler *compiler, LLVMValueRef whole, unsigned lane,
                            LLVMValueRef bits) {
  LLVMTypeRef type = LLVMTypeOf(whole);
  LLVMValueRef value = build_cast(compiler, bits, lane_type(type));
  return lane_count(type) ? LLVMBuildInsertElement(compiler->builder, whole, value,
                                                   build_number(compiler, lane), "")
                          : value;
}

LLVMValueRef build_widened_bfloats(struct compiler *compiler, LLVMValueRef value) {
  value = build_lane_bitcast(compiler, value, integer_type(compiler, 16));
  value = LLVMBuildZExt(compiler->builder, value, shaped_like(value, compiler->i32), "");
  return build_lane_bitcast(compiler, build_with_number(compiler, LLVMShl, value, 16),
                            LLVMFloatTypeInContext(compiler->context));
}

LLVMValueRef build_widened_bytes(struct compiler *compiler, LLVMValueRef value,
                                 enum small_float format) {
  LLVMValueRef result =
      LLVMConstNull(shaped_like(value, LLVMFloatTypeInContext(compiler->context)));
  for (unsigned lane = 0; lane < scalar_count(value); lane++)
    result = build_set_lane(compiler, result, lane,
                            BUILD_ENGINE_CALL(compiler, widen_small, build_number(compiler, format),
                                              build_lane(compiler, value, lane)));
  return result;
}

LLVMValueRef build_refused_value(struct compiler *compiler, const char *reason, LLVMTypeRef type) {
  build_call(compiler, arena_format(compiler->arena, REFUSAL_PREFIX "%s", reason), compiler->i8,
             NULL, 0);
  return LLVMConstNull(type);
}

LLVMValueRef build_rounding(struct compiler *compiler, LLVMValueRef value, bool is_signed,
                            struct small_rounding target) {
  const unsigned bits = target.format == SMALL_TF32 ? 32 : target.format == SMALL_BFLOAT16 ? 16 : 8;
  LLVMTypeRef type = shaped_like(value, integer_type(compiler, bits));
  LLVMTypeRef from = lane_type(LLVMTypeOf(value));
  if (is_integer(from) && LLVMGetIntTypeWidth(from) <= 64)
    value = LLVMBuildIntCast2(compiler->builder, value, shaped_like(value, compiler->i64),
                              is_signed, "");
  else if (is_bfloat(from))
    value = build_widened_bfloats(compiler, value);
  else if (!is_real(from))
    return build_refused_value(compiler, "a conversion of this type to a small float", type);
  const enum scalar_type source = number_spelling(LLVMTypeOf(value), !is_signed)->scalar;
  LLVMValueRef result = LLVMConstNull(type);
  for (unsigned lane = 0; lane < scalar_count(value); lane++)
    result = build_set_lane(compiler, result, lane,
                            BUILD_ENGINE_CALL(compiler, round_small, build_number(compiler, source),
                                              build_number(compiler, target.format),
                                              build_number(compiler, target.rounding),
                                              build_number(compiler, target.saturates),
                                              build_lane(compiler, value, lane)));
  return result;
}

LLVMValueRef build_as_bfloats(struct compiler *compiler, LLVMValueRef bits) {
  return build_lane_bitcast(compiler, bits, LLVMBFloatTypeInContext(compiler->context));
}

LLVMValueRef build_float_cast(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef lane,
                              bool is_signed) {
  if (is_bfloat(lane))
    return build_as_bfloats(compiler, build_rounding(compiler, value, is_signed,
                                                     (struct small_rounding){SMALL_BFLOAT16}));
  if (is_integer(lane_type(LLVMTypeOf(value))))
    return LLVMBuildCast(compiler->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, value,
                         shaped_like(value, lane), "");
  return LLVMBuildFPCast(compiler->builder,
                         holds_bfloats(value) ? build_widened_bfloats(compiler, value) : value,
                         shaped_like(value, lane), "");
}

enum rounding rounding_named(const char *suffix) {
  return strstr(suffix, "_rtz")   ? ROUND_TO_ZERO
         : strstr(suffix, "_rtp") ? ROUND_UP
         : strstr(suffix, "_rtn") ? ROUND_DOWN
                                  : ROUND_TO_EVEN;
}

LLVMValueRef build_retyped_call(struct compiler *compiler, const char *name, LLVMTypeRef result,
                                LLVMValueRef *operands, unsigned count) {
  LLVMTypeRef *types = ARENA_ARRAY(compiler->arena, LLVMTypeRef, count + 1);
  for (unsigned i = 0; i < count; i++)
    types[i] = LLVMTypeOf(operands[i]);
  LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
  // If LLVM adds a suffix to make the symbol unique, that lands among the parameters.
  const char *symbol = arena_format(compiler->arena, "_Z%zu%sv", strlen(name), name);
  return LLVMBuildCall2(compiler->builder, type, LLVMAddFunction(compiler->module, symbol, type),
                        operands, count, "");
}

void expand_instructions(struct compiler *compiler,
                         LLVMValueRef (*expand)(struct compiler *, LLVMValueRef instruction)) {
  FOR_EACH_FUNCTION (function, compiler->module) {
    FOR_EACH_INSTRUCTION (instruction, function) {
      build_before(compiler, instruction);
      LLVMSetCurrentDebugLocation2(compiler->builder, LLVMInstructionGetDebugLoc(instruction));
      LLVMValueRef value = expand(compiler, instruction);
      if (value)
        replace_instruction(compiler, instruction, value);
    }
  }
  LLVMSetCurrentDebugLocation2(compiler->builder, NULL);
}
