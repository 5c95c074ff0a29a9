// Decides whether a call to an intrinsic is left for the writer or expanded.
#include "translator/to_spirv/regularize/expansions.h"

#include "spirv/grammar.h"

static const struct intrinsic *intrinsic_of(struct regularizer *regularizer, LLVMValueRef call) {
  LLVMValueRef function = LLVMIsAFunction(LLVMGetCalledValue(call));
  // The verifier has checked the arguments only of those that this LLVM knows.
  if (!function || !LLVMGetIntrinsicID(function))
    return NULL;
  uint64_t *known = map_slot(regularizer->arena, &regularizer->intrinsics, (uintptr_t)function);
  if (!*known)
    *known = (uintptr_t)intrinsic_named(ir_name(function));
  return (const struct intrinsic *)(uintptr_t)*known;
}

static bool is_plain(const struct regularizer *regularizer, LLVMTypeRef type) {
  const unsigned bits = ir_integer_bits(type);
  return target_has_type(regularizer->target, type) &&
         (!bits || (bits <= 64 && bits == target_container_bits(bits)));
}

static bool has_direct_form(const struct expansion *expansion) {
  const struct regularizer *regularizer = expansion->regularizer;
  const struct intrinsic *intrinsic = expansion->intrinsic;
  switch (intrinsic->form) {
  case INTRINSIC_EXPANDED:
  case INTRINSIC_FILL: return false;
  case INTRINSIC_IGNORED:
  case INTRINSIC_PASSED:
  case INTRINSIC_LIFETIME:
  case INTRINSIC_COPY: return true;
  case INTRINSIC_COMPARISON: return is_plain(regularizer, LLVMTypeOf(expansion->arguments[0]));
  default: break;
  }
  if (intrinsic->expand == expand_with_exponent &&
      ir_integer_bits(LLVMTypeOf(expansion->arguments[1])) != 32)
    return false;
  if (intrinsic->expand == expand_reverse_bits)
    return options_allow_extension(regularizer->options, "SPV_KHR_bit_instructions", false) &&
           is_plain(regularizer, expansion->result);
  return is_plain(regularizer, expansion->result) &&
         is_plain(regularizer,
                  LLVMTypeOf(expansion->arguments[intrinsic->form == INTRINSIC_REDUCTION &&
                                                  expansion->arguments[1]]));
}

// As a call to OpenCL.std, which the rule for vectors can take apart.
static LLVMValueRef expand_extended(const struct expansion *expansion) {
  const enum intrinsic_form form = expansion->intrinsic->form;
  if (form != INTRINSIC_EXTENDED && form != INTRINSIC_NATIVE && form != INTRINSIC_MULTIPLY_ADD)
    regularize_refuse(expansion->regularizer, "SPIR-V has no such operation on these types");
  const struct spirv_entry *entry =
      spirv_extended_entry(SPIRV_SET_OPENCL, expansion->intrinsic->code);
  struct expansion copy = *expansion;
  return build_opencl(copy.regularizer, entry->name, copy.result, copy.arguments,
                      entry->operand_count);
}

static LLVMTypeRef element_type(const struct regularizer *regularizer, LLVMTypeRef type) {
  if (!ir_type_is(type, LLVMStructTypeKind))
    return ir_scalar_type(type);
  LLVMTypeRef members[] = {ir_scalar_type(ir_member_type(type, 0)),
                           ir_scalar_type(ir_member_type(type, 1))};
  return LLVMStructTypeInContext(regularizer->context, members, 2, false);
}

static LLVMValueRef expand_by_element(const struct expansion *whole) {
  struct regularizer *regularizer = whole->regularizer;
  const bool is_pair = ir_type_is(whole->result, LLVMStructTypeKind);
  LLVMValueRef results[2];
  for (unsigned half = 0; half <= is_pair; half++)
    results[half] = LLVMGetUndef(is_pair ? ir_member_type(whole->result, half) : whole->result);
  for (unsigned i = 0; i < ir_components(LLVMTypeOf(results[0])); i++) {
    struct expansion one = *whole;
    one.result = element_type(regularizer, whole->result);
    for (unsigned j = 0; j < EXPANSION_ARGUMENT_LIMIT && one.arguments[j]; j++)
      one.arguments[j] = build_element(regularizer, one.arguments[j], i);
    LLVMValueRef value = whole->intrinsic->expand(&one);
    for (unsigned half = 0; half <= is_pair; half++)
      results[half] = build_insert(
          regularizer, results[half],
          is_pair ? LLVMBuildExtractValue(regularizer->builder, value, half, "") : value, i);
  }
  return is_pair ? build_pair(whole, results[0], results[1]) : results[0];
}

LLVMValueRef regularize_intrinsic(struct regularizer *regularizer, LLVMValueRef call) {
  const struct intrinsic *intrinsic = intrinsic_of(regularizer, call);
  if (!intrinsic)
    return NULL;
  struct expansion expansion = {regularizer, call, intrinsic, .result = LLVMTypeOf(call),
                                .variant = intrinsic->variant};
  for (unsigned i = 0; i < EXPANSION_ARGUMENT_LIMIT && i < LLVMGetNumArgOperands(call); i++)
    expansion.arguments[i] = LLVMGetOperand(call, i);
  if (has_direct_form(&expansion))
    return NULL;
  if (!intrinsic->expand)
    return expand_extended(&expansion);
  LLVMTypeRef first = LLVMTypeOf(expansion.arguments[0]);
  const bool is_whole = intrinsic->expand == expand_reduction ||
                        intrinsic->expand == expand_masked || intrinsic->expand == expand_places ||
                        intrinsic->expand == expand_is_constant;
  const bool needs_scalars =
      !target_has_type(regularizer->target, first) || intrinsic->expand == expand_count;
  return ir_components(first) && needs_scalars && !is_whole ? expand_by_element(&expansion)
                                                            : intrinsic->expand(&expansion);
}

LLVMValueRef build_pair(const struct expansion *expansion, LLVMValueRef first,
                        LLVMValueRef second) {
  LLVMBuilderRef builder = expansion->regularizer->builder;
  LLVMValueRef half = LLVMBuildInsertValue(builder, LLVMGetUndef(expansion->result), first, 0, "");
  return LLVMBuildInsertValue(builder, half, second, 1, "");
}

// The variant is an opcode, a predicate negated, or for floats without a first value an extreme.
LLVMValueRef expand_reduction(const struct expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  const bool has_start = expansion->arguments[1];
  const int variant = expansion->variant;
  LLVMValueRef vector = expansion->arguments[has_start];
  LLVMValueRef result = build_element(regularizer, expansion->arguments[0], 0);
  for (unsigned i = !has_start; i < ir_components(LLVMTypeOf(vector)); i++) {
    LLVMValueRef element = build_element(regularizer, vector, i);
    if (!has_start && ir_float_bits(expansion->result))
      result = build_float_extreme(regularizer, variant, result, element);
    else
      result = variant < 0 ? build_extreme(regularizer, -variant, result, element)
                           : build_binary(regularizer, variant, result, element);
  }
  return result;
}

LLVMValueRef expand_is_constant(const struct expansion *expansion) {
  LLVMValueRef value = expansion->arguments[0];
  return build_number(expansion->regularizer, expansion->result,
                      LLVMIsAConstant(value) && !LLVMIsAGlobalValue(value) &&
                          !LLVMIsAConstantExpr(value));
}

// The answer for an object whose size is unknown, which is always allowed.
LLVMValueRef expand_object_size(const struct expansion *expansion) {
  return build_number(expansion->regularizer, expansion->result,
                      LLVMIsNull(expansion->arguments[1]) ? -1 : 0);
}
