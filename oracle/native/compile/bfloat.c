// Instructions and calls on LLVM's bfloat become ones on floats or on bits.
#include "oracle/native/compile/small_floats.h"

#include <string.h>

static LLVMValueRef build_fma(struct compiler *compiler, LLVMValueRef call) {
  LLVMTypeRef shorts = integer_type(compiler, 16);
  LLVMValueRef result = LLVMConstNull(shaped_like(call, shorts)), x[3];
  for (unsigned i = 0; i < COUNT_OF(x); i++)
    x[i] = build_lane_bitcast(compiler, LLVMGetOperand(call, i), shorts);
  for (unsigned lane = 0; lane < scalar_count(call); lane++)
    result = build_set_lane(
        compiler, result, lane,
        BUILD_ENGINE_CALL(compiler, fma_bfloat, build_lane(compiler, x[0], lane),
                          build_lane(compiler, x[1], lane), build_lane(compiler, x[2], lane)));
  return build_as_bfloats(compiler, result);
}

static bool mentions_any(const char *name, const char *const *words) {
  for (; *words; words++)
    if (strstr(name, *words))
      return true;
  return false;
}
#define MENTIONS(name, ...) mentions_any(name, (const char *const[]){__VA_ARGS__, NULL})

static LLVMValueRef build_intrinsic_on_floats(struct compiler *compiler, const char *name,
                                              LLVMTypeRef result, LLVMValueRef *operands,
                                              unsigned count) {
  for (const char *at = strstr(name, "bf16"); at; at = strstr(name, "bf16"))
    name = arena_format(compiler->arena, "%.*sf32%s", (int)(at - name), name, at + strlen("bf16"));
  return build_call(compiler, name, result, operands, count);
}

// The same call on the bits, if it only moves them, or else on floats.
static LLVMValueRef call_without_bfloats(struct compiler *compiler, LLVMValueRef call,
                                         const char *name, bool on_bits) {
  LLVMTypeRef lane =
      on_bits ? integer_type(compiler, 16) : LLVMFloatTypeInContext(compiler->context);
  const unsigned count = LLVMGetNumArgOperands(call);
  LLVMValueRef operands[MAX_CALL_OPERANDS];
  for (unsigned i = 0; i < count; i++) {
    operands[i] = LLVMGetOperand(call, i);
    if (holds_bfloats(operands[i]))
      operands[i] = on_bits ? build_lane_bitcast(compiler, operands[i], lane)
                            : build_widened_bfloats(compiler, operands[i]);
  }
  LLVMTypeRef type = holds_bfloats(call) ? shaped_like(call, lane) : LLVMTypeOf(call);
  LLVMValueRef result = has_prefix(name, "llvm.")
                            ? build_intrinsic_on_floats(compiler, name, type, operands, count)
                            : build_retyped_call(compiler, name, type, operands, count);
  if (!holds_bfloats(call))
    return result;
  return on_bits ? build_as_bfloats(compiler, result)
                 : build_float_cast(compiler, result, lane_type(LLVMTypeOf(call)), true);
}

static LLVMValueRef build_sign_change(struct compiler *compiler, LLVMValueRef call) {
  enum { SIGN = 0x8000 };
  LLVMTypeRef shorts = integer_type(compiler, 16);
  LLVMValueRef bits = build_lane_bitcast(compiler, LLVMGetOperand(call, 0), shorts);
  bits = build_with_number(compiler, LLVMAnd, bits, SIGN - 1);
  if (LLVMGetNumArgOperands(call) == 2) {
    LLVMValueRef other = build_lane_bitcast(compiler, LLVMGetOperand(call, 1), shorts);
    bits =
        LLVMBuildOr(compiler->builder, bits, build_with_number(compiler, LLVMAnd, other, SIGN), "");
  }
  return build_as_bfloats(compiler, bits);
}

static LLVMValueRef expand_bfloat_call(struct compiler *compiler, LLVMValueRef call,
                                       const char *name) {
  enum { QUIET_NAN = 0x7fc0, PAYLOAD = 0x3f };
  const unsigned count = LLVMGetNumArgOperands(call);
  LLVMValueRef first = LLVMGetOperand(call, 0);
  if (MENTIONS(name, "nextafter", "ocl_fract", "modf", "sincos", "frexp", "AtomicF", "Image",
               "constrained", "printf", "SpecConstant") ||
      count > MAX_CALL_OPERANDS)
    return build_refused_value(compiler, arena_format(compiler->arena, "%s on bfloat", name),
                               holds_bfloats(call) ? LLVMTypeOf(call) : compiler->i8);
  if (count == 3 && MENTIONS(name, "llvm.fma.", "llvm.fmuladd.", "ocl_fma", "ocl_mad", "FmaKHR"))
    return build_fma(compiler, call);
  if (MENTIONS(name, "fabs", "copysign"))
    return build_sign_change(compiler, call);
  if (MENTIONS(name, "llvm.arithmetic.fence", "FPGAReg"))
    return first;
  if (MENTIONS(name, "ocl_nan"))
    return build_as_bfloats(compiler,
                            build_with_number(compiler, LLVMOr,
                                              build_with_number(compiler, LLVMAnd, first, PAYLOAD),
                                              QUIET_NAN));
  if (holds_bfloats(call) && MENTIONS(name, "FConvert", "ConvertSToF", "ConvertUToF"))
    return build_as_bfloats(
        compiler, build_rounding(compiler, first, !MENTIONS(name, "ConvertUToF"),
                                 (struct small_rounding){SMALL_BFLOAT16, rounding_named(name)}));
  return call_without_bfloats(
      compiler, call, name,
      MENTIONS(name, "huffle", "roadcast", "Rotate", "elect", "vload", "vstore", "Atomic"));
}

static LLVMValueRef expand_call(struct compiler *compiler, LLVMValueRef call) {
  LLVMValueRef callee = called_function(call);
  const unsigned count = LLVMGetNumArgOperands(call);
  if (!callee || !LLVMIsDeclaration(callee) || !count)
    return NULL;
  const struct mangled mangled = mangled_split(value_name(callee));
  const char *name = LLVMGetIntrinsicID(callee)
                         ? value_name(callee)
                         : arena_copy(compiler->arena, mangled.name, mangled.length);
  if (text_skip(&name, "__builtin_spirv_"))
    return count == 1 ? expand_named_conversion(compiler, call, name) : NULL;
  bool hbuild_as_bfloats = holds_bfloats(call);
  for (unsigned i = 0; i < count; i++)
    hbuild_as_bfloats |= holds_bfloats(LLVMGetOperand(call, i));
  if (hbuild_as_bfloats && !has_prefix(name, "__spirv_") && !has_prefix(name, "llvm."))
    name = arena_format(compiler->arena, "__spirv_ocl_%s", name); // which binds by its operands
  if (hbuild_as_bfloats)
    return expand_bfloat_call(compiler, call, name);
  return count == 1 ? expand_intel_conversion(compiler, call, name) : NULL;
}

// Instructions.

static LLVMValueRef expand(struct compiler *compiler, LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (opcode == LLVMCall)
    return expand_call(compiler, instruction);
  LLVMValueRef first = LLVMGetNumOperands(instruction) ? LLVMGetOperand(instruction, 0) : NULL;
  if (!first || (!holds_bfloats(instruction) && !holds_bfloats(first)))
    return NULL;
  LLVMTypeRef lane = lane_type(LLVMTypeOf(instruction));
  switch (opcode) {
  case LLVMFAdd:
  case LLVMFSub:
  case LLVMFMul:
  case LLVMFDiv:
  case LLVMFRem: {
    LLVMValueRef x = build_widened_bfloats(compiler, first);
    LLVMValueRef y = build_widened_bfloats(compiler, LLVMGetOperand(instruction, 1));
    return build_float_cast(compiler, LLVMBuildBinOp(compiler->builder, opcode, x, y, ""), lane,
                            true);
  }
  case LLVMFNeg:
    first = build_lane_bitcast(compiler, first, integer_type(compiler, 16));
    return build_as_bfloats(compiler, build_with_number(compiler, LLVMXor, first, 0x8000));
  case LLVMFPTrunc:
  case LLVMFPExt:
  case LLVMSIToFP:
  case LLVMUIToFP: return build_float_cast(compiler, first, lane, opcode != LLVMUIToFP);
  case LLVMFCmp:
  case LLVMFPToSI:
  case LLVMFPToUI:
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
      LLVMSetOperand(instruction, i,
                     build_widened_bfloats(compiler, LLVMGetOperand(instruction, i)));
    return NULL;
  case LLVMAtomicRMW:
    return LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg
               ? NULL
               : build_refused_value(compiler, "atomic arithmetic on bfloat",
                                     LLVMTypeOf(instruction));
  default: return NULL;
  }
}

void compile_expand_small_floats(struct compiler *compiler) {
  expand_instructions(compiler, expand);
  FOR_EACH_FUNCTION (function, compiler->module) { // no intrinsic would take an i16 for a bfloat
    if (LLVMGetIntrinsicID(function) && !LLVMGetFirstUse(function))
      LLVMDeleteFunction(function);
  }
}
