// SPV_KHR_bfloat16's numbers can only be moved and converted, so arithmetic is done on floats.
// A float has more than twice their digits, so a sum, product, quotient or root that is rounded
// to a float and then to a bfloat is rounded correctly.
#include "translator/to_spirv/regularize/regularize.h"

#include "base/vector.h"
#include "translator/demangle.h"

#include <string.h>

enum { ARGUMENT_LIMIT = 3, SIGN_BIT = 0x8000 };

static LLVMTypeRef widened_type(struct regularizer *regularizer, LLVMTypeRef type) {
  return ir_is_bfloat(type) ? ir_with_scalar(type, LLVMFloatTypeInContext(regularizer->context))
                            : type;
}

static LLVMValueRef widened(struct regularizer *regularizer, LLVMValueRef instruction,
                            unsigned index) {
  LLVMValueRef value = LLVMGetOperand(instruction, index);
  if (!ir_is_bfloat(LLVMTypeOf(value)))
    return value;
  return LLVMBuildFPExt(regularizer->builder, value, widened_type(regularizer, LLVMTypeOf(value)),
                        "");
}

static LLVMValueRef narrowed(struct regularizer *regularizer, LLVMValueRef value,
                             LLVMTypeRef type) {
  return ir_is_bfloat(type) ? LLVMBuildFPTrunc(regularizer->builder, value, type, "") : value;
}

static LLVMValueRef negation(struct regularizer *regularizer, LLVMValueRef value) {
  LLVMTypeRef type = LLVMTypeOf(value);
  LLVMValueRef bits =
      LLVMBuildBitCast(regularizer->builder, value, build_integer_type(regularizer, type, 16), "");
  return LLVMBuildBitCast(regularizer->builder, build_with(regularizer, LLVMXor, bits, SIGN_BIT),
                          type, "");
}

static LLVMValueRef real(struct regularizer *regularizer, LLVMTypeRef type, double number) {
  return build_splat(regularizer, type, LLVMConstReal(ir_scalar_type(type), number));
}

// The product is exact as a double. An addend too small to change it may still break a tie, so
// then the product is moved a little that way.
static LLVMValueRef fused(struct regularizer *regularizer, LLVMValueRef call) {
  LLVMBuilderRef builder = regularizer->builder;
  LLVMTypeRef type =
      ir_with_scalar(LLVMTypeOf(call), LLVMDoubleTypeInContext(regularizer->context));
  LLVMValueRef terms[ARGUMENT_LIMIT], zero = LLVMConstNull(type);
  for (unsigned i = 0; i < ARGUMENT_LIMIT; i++)
    terms[i] = LLVMBuildFPExt(builder, LLVMGetOperand(call, i), type, "");
  LLVMValueRef product = LLVMBuildFMul(builder, terms[0], terms[1], "");
  LLVMValueRef sum = LLVMBuildFAdd(builder, product, terms[2], "");
  LLVMValueRef is_unchanged = LLVMBuildFCmp(builder, LLVMRealOEQ, sum, product, "");
  LLVMValueRef signs = LLVMBuildFMul(builder, product, terms[2], "");
  LLVMValueRef is_lost = build_binary(regularizer, LLVMAnd, is_unchanged,
                                      LLVMBuildFCmp(builder, LLVMRealONE, signs, zero, ""));
  LLVMValueRef shrinks = LLVMBuildFCmp(builder, LLVMRealOLT, signs, zero, "");
  LLVMValueRef less = real(regularizer, type, 1 - 0x1p-32),
               more = real(regularizer, type, 1 + 0x1p-32);
  LLVMValueRef moved =
      LLVMBuildFMul(builder, product, build_select(regularizer, shrinks, less, more), "");
  return narrowed(regularizer, build_select(regularizer, is_lost, moved, sum), LLVMTypeOf(call));
}

// Of OpenCL.std, on numbers alone. The bits that nextafter, bitselect and select look at do not
// survive widening.
static LLVMValueRef widened_call(struct regularizer *regularizer, LLVMValueRef call) {
  static const char *const on_bits[] = {"nextafter", "bitselect", "select"};
  LLVMValueRef function = ir_called_function(call);
  const unsigned count = LLVMGetNumArgOperands(call);
  if (!function || !LLVMIsDeclaration(function) || count > ARGUMENT_LIMIT)
    return NULL;
  struct demangled signature;
  demangle(ir_name(function), &signature);
  const char *name = arena_copy(regularizer->arena, signature.name, signature.name_length);
  if (!text_skip(&name, "__spirv_ocl_"))
    return NULL;
  name = arena_copy(regularizer->arena, name, strcspn(name, "."));
  for (size_t i = 0; i < COUNT_OF(on_bits); i++)
    if (strcmp(name, on_bits[i]) == 0)
      return NULL;
  for (unsigned i = 0; i < count; i++)
    if (ir_is_pointer(LLVMGetOperand(call, i)))
      return NULL;
  if (count == 3 && (strcmp(name, "fma") == 0 || strcmp(name, "mad") == 0))
    return fused(regularizer, call);
  LLVMValueRef arguments[ARGUMENT_LIMIT];
  for (unsigned i = 0; i < count; i++)
    arguments[i] = widened(regularizer, call, i);
  LLVMTypeRef type = LLVMTypeOf(call);
  return narrowed(
      regularizer,
      build_opencl(regularizer, name, widened_type(regularizer, type), arguments, count), type);
}

LLVMValueRef regularize_bfloat(struct regularizer *regularizer, LLVMValueRef instruction) {
  LLVMBuilderRef builder = regularizer->builder;
  LLVMTypeRef type = LLVMTypeOf(instruction);
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if ((opcode == LLVMSIToFP || opcode == LLVMUIToFP) && ir_is_bfloat(type) &&
      ir_integer_bits(ir_operand_type(instruction, 0)) > 64 &&
      !regularizer->target->any_integer_width)
    regularize_refuse(regularizer, "an integer of more than 64 bits cannot be converted to bfloat");
  if (!LLVMGetNumOperands(instruction) || !ir_is_bfloat(ir_operand_type(instruction, 0)))
    return NULL;
  if ((opcode == LLVMFPToSI || opcode == LLVMFPToUI) && !target_has_type(regularizer->target, type))
    return LLVMBuildCast(builder, opcode, widened(regularizer, instruction, 0), type, "");
  if (regularizer->target->bfloat_arithmetic)
    return NULL;
  if (opcode == LLVMFNeg)
    return negation(regularizer, LLVMGetOperand(instruction, 0));
  if (opcode == LLVMCall)
    return widened_call(regularizer, instruction);
  if (opcode != LLVMFCmp && !LLVMIsABinaryOperator(instruction))
    return NULL;
  LLVMValueRef left = widened(regularizer, instruction, 0),
               right = widened(regularizer, instruction, 1);
  if (opcode == LLVMFCmp)
    return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(instruction), left, right, "");
  return narrowed(regularizer, LLVMBuildBinOp(builder, opcode, left, right, ""), type);
}
