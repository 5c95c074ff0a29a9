// Short ways to build IR, which fold what LLVM's builder would leave for an optimiser.
#include "translator/to_spirv/regularize/regularize.h"

#include <ctype.h>

LLVMTypeRef build_integer_type(const struct regularizer *regularizer, LLVMTypeRef shape,
                               unsigned bits) {
  LLVMTypeRef scalar = LLVMIntTypeInContext(regularizer->context, bits);
  return shape ? ir_with_scalar(shape, scalar) : scalar;
}

LLVMValueRef build_splat(struct regularizer *regularizer, LLVMTypeRef type, LLVMValueRef scalar) {
  const unsigned count = ir_components(type);
  if (!count)
    return scalar;
  LLVMValueRef *elements = ARENA_ARRAY(regularizer->arena, LLVMValueRef, count);
  for (unsigned i = 0; i < count; i++)
    elements[i] = scalar;
  return LLVMConstVector(elements, count);
}

LLVMValueRef build_number(struct regularizer *regularizer, LLVMTypeRef type, int64_t number) {
  const unsigned bits = ir_integer_bits(type);
  const uint64_t mask = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
  return build_splat(regularizer, type,
                     bits ? LLVMConstInt(ir_scalar_type(type), (uint64_t)number & mask, bits > 64)
                          : LLVMConstReal(ir_scalar_type(type), (double)number));
}

LLVMValueRef build_binary(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef left,
                          LLVMValueRef right) {
  const bool is_shift = opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr;
  const bool commutes = opcode == LLVMAdd || opcode == LLVMOr;
  if (LLVMIsNull(right) && (is_shift || commutes))
    return left;
  if (LLVMIsNull(left) && commutes)
    return right;
  return LLVMBuildBinOp(regularizer->builder, opcode, left, right, "");
}

LLVMValueRef build_with(struct regularizer *regularizer, LLVMOpcode opcode, LLVMValueRef left,
                        int64_t right) {
  return build_binary(regularizer, opcode, left,
                      build_number(regularizer, LLVMTypeOf(left), right));
}

LLVMValueRef build_compare(struct regularizer *regularizer, LLVMIntPredicate predicate,
                           LLVMValueRef left, LLVMValueRef right) {
  return LLVMBuildICmp(regularizer->builder, predicate, left, right, "");
}

LLVMValueRef build_test(struct regularizer *regularizer, LLVMIntPredicate predicate,
                        LLVMValueRef left, int64_t right) {
  return build_compare(regularizer, predicate, left,
                       build_number(regularizer, LLVMTypeOf(left), right));
}

LLVMValueRef build_select(struct regularizer *regularizer, LLVMValueRef condition,
                          LLVMValueRef chosen, LLVMValueRef other) {
  uint64_t known;
  if (ir_integer(condition, &known))
    return known ? chosen : other;
  return LLVMBuildSelect(regularizer->builder, condition, chosen, other, "");
}

LLVMValueRef build_resize(struct regularizer *regularizer, LLVMValueRef value, unsigned bits,
                          bool is_signed) {
  return LLVMBuildIntCast2(regularizer->builder, value,
                           build_integer_type(regularizer, LLVMTypeOf(value), bits), is_signed, "");
}

LLVMValueRef build_negate_if(struct regularizer *regularizer, LLVMValueRef condition,
                             LLVMValueRef value) {
  return build_select(regularizer, condition, LLVMBuildNeg(regularizer->builder, value, ""), value);
}

// A scalar stands for each of its elements. Elements that were just inserted are reused.
LLVMValueRef build_element(struct regularizer *regularizer, LLVMValueRef value, unsigned index) {
  const unsigned count = ir_components(LLVMTypeOf(value));
  if (!count)
    return value;
  uint64_t inserted;
  for (unsigned step = 0; step < count && step < 64 && LLVMIsAInsertElementInst(value) &&
                          ir_integer(LLVMGetOperand(value, 2), &inserted);
       step++) {
    if (inserted == index)
      return LLVMGetOperand(value, 1);
    value = LLVMGetOperand(value, 0);
  }
  return LLVMBuildExtractElement(
      regularizer->builder, value,
      LLVMConstInt(LLVMInt32TypeInContext(regularizer->context), index, false), "");
}

LLVMValueRef build_insert(struct regularizer *regularizer, LLVMValueRef vector,
                          LLVMValueRef element, unsigned index) {
  if (!ir_components(LLVMTypeOf(vector)))
    return element;
  return LLVMBuildInsertElement(
      regularizer->builder, vector, element,
      LLVMConstInt(LLVMInt32TypeInContext(regularizer->context), index, false), "");
}

LLVMValueRef build_offset(struct regularizer *regularizer, LLVMValueRef pointer,
                          LLVMValueRef offset, LLVMTypeRef type) {
  LLVMBuilderRef builder = regularizer->builder;
  const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
  LLVMTypeRef byte = LLVMInt8TypeInContext(regularizer->context);
  if (!LLVMIsNull(offset)) {
    pointer = LLVMBuildPointerCast(builder, pointer, LLVMPointerType(byte, space), "");
    pointer = LLVMBuildGEP2(builder, byte, pointer, &offset, 1, "");
  }
  return LLVMBuildPointerCast(builder, pointer, LLVMPointerType(type, space), "");
}

LLVMValueRef build_indexed(struct regularizer *regularizer, LLVMValueRef pointer,
                           LLVMValueRef index, LLVMTypeRef type) {
  const uint64_t size = LLVMABISizeOfType(regularizer->target->layout, type);
  index = build_resize(regularizer, index, regularizer->target->address_bits, false);
  return build_offset(regularizer, pointer,
                      size == 1 ? index : build_with(regularizer, LLVMMul, index, (int64_t)size),
                      type);
}

LLVMValueRef build_size(struct regularizer *regularizer, uint64_t size) {
  return build_number(regularizer,
                      build_integer_type(regularizer, NULL, regularizer->target->address_bits),
                      (int64_t)size);
}

LLVMValueRef build_variable(struct regularizer *regularizer, LLVMTypeRef type) {
  LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(regularizer->place));
  LLVMPositionBuilderBefore(regularizer->builder,
                            LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
  LLVMValueRef variable = LLVMBuildAlloca(regularizer->builder, type, "");

  regularize_move_to(regularizer, regularizer->place);
  return variable;
}

LLVMValueRef build_access(struct regularizer *regularizer, LLVMValueRef pointer, LLVMTypeRef type,
                          LLVMValueRef stored, unsigned alignment, bool is_volatile) {
  LLVMValueRef access = stored ? LLVMBuildStore(regularizer->builder, stored, pointer)
                               : LLVMBuildLoad2(regularizer->builder, type, pointer, "");
  LLVMSetAlignment(access, alignment);
  LLVMSetVolatile(access, is_volatile);
  return access;
}

// The function of that stem and type; a new one has no blocks. The name spells the type.
static LLVMValueRef function_for(struct regularizer *regularizer, const char *stem,
                                 LLVMTypeRef result, LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef *types = ARENA_ARRAY(regularizer->arena, LLVMTypeRef, count);
  for (unsigned i = 0; i < count; i++)
    types[i] = LLVMTypeOf(arguments[i]);
  LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
  char *name =
      arena_format(regularizer->arena, "%s.%s", stem, ir_describe_type(regularizer->arena, type));
  size_t length = 0;
  for (const char *letter = name; *letter; letter++)
    if (isalnum((unsigned char)*letter) || *letter == '.' || *letter == '_')
      name[length++] = *letter;
    else if (*letter == ',' || *letter == '(')
      name[length++] = '_';
  name[length] = 0;
  LLVMValueRef function = LLVMGetNamedFunction(regularizer->module, name);
  if (function && LLVMGlobalGetValueType(function) == type)
    return function;
  function = LLVMAddFunction(regularizer->module, name, type);
  LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
  return function;
}

static LLVMValueRef build_call(struct regularizer *regularizer, LLVMValueRef function,
                               LLVMValueRef *arguments, unsigned count) {
  LLVMValueRef call = LLVMBuildCall2(regularizer->builder, LLVMGlobalGetValueType(function),
                                     function, arguments, count, "");
  LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
  return call;
}

LLVMValueRef build_opencl(struct regularizer *regularizer, const char *name, LLVMTypeRef result,
                          LLVMValueRef *arguments, unsigned count) {
  const char *stem = arena_format(regularizer->arena, "__spirv_ocl_%s", name);
  return build_call(regularizer, function_for(regularizer, stem, result, arguments, count),
                    arguments, count);
}

LLVMValueRef build_helper(struct regularizer *regularizer, const char *name, helper_writer *write,
                          const void *context, LLVMTypeRef result, LLVMValueRef *arguments,
                          unsigned count) {
  // llvm-spirv would read a function whose name starts with "spirv.llvm_" as an intrinsic.
  const char *stem = arena_format(regularizer->arena, "lockstep.%s", name);
  LLVMValueRef helper = function_for(regularizer, stem, result, arguments, count);
  if (LLVMIsDeclaration(helper)) {
    LLVMSetLinkage(helper, LLVMInternalLinkage);
    LLVMPositionBuilderAtEnd(regularizer->builder,
                             LLVMAppendBasicBlockInContext(regularizer->context, helper, "entry"));
    LLVMSetCurrentDebugLocation2(regularizer->builder, NULL);
    write(regularizer, helper, context);
    regularize_move_to(regularizer, regularizer->place);
  }
  return build_call(regularizer, helper, arguments, count);
}

LLVMBasicBlockRef build_block(struct regularizer *regularizer, const char *name) {
  return LLVMAppendBasicBlockInContext(
      regularizer->context, LLVMGetBasicBlockParent(LLVMGetInsertBlock(regularizer->builder)),
      name);
}

LLVMValueRef build_phi(struct regularizer *regularizer, LLVMValueRef start,
                       LLVMBasicBlockRef from) {
  LLVMValueRef phi = LLVMBuildPhi(regularizer->builder, LLVMTypeOf(start), "");
  LLVMAddIncoming(phi, &start, &from, 1);
  return phi;
}
