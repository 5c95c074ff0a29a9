// Decides whether a call to an intrinsic is left for the writer or expanded, and has what the
// expansions share.
#include "translator/to_spirv/regularize/expansions.h"

#include "spirv/grammar.h"

#include <string.h>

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
  if (ir_is_bfloat(type) && !regularizer->target->bfloat_arithmetic)
    return false;
  return target_has_type(regularizer->target, type) &&
         (!bits || (bits <= 64 && bits == target_container_bits(bits)));
}

// By SPV_INTEL_masked_gather_scatter, whose data are numbers.
static bool gathers_directly(const struct regularizer *regularizer, LLVMValueRef pointers,
                             LLVMTypeRef data) {
  return target_has_type(regularizer->target, LLVMTypeOf(pointers)) &&
         is_plain(regularizer, data) && !ir_type_is(ir_scalar_type(data), LLVMPointerTypeKind);
}

static bool has_direct_form(const struct intrinsic_expansion *expansion) {
  const struct regularizer *regularizer = expansion->regularizer;
  const struct intrinsic *intrinsic = expansion->intrinsic;
  if (strcmp(intrinsic->name, "masked.gather") == 0)
    return gathers_directly(regularizer, expansion->arguments[0], expansion->result);
  if (strcmp(intrinsic->name, "masked.scatter") == 0)
    return gathers_directly(regularizer, expansion->arguments[1],
                            LLVMTypeOf(expansion->arguments[0]));
  if (intrinsic->expand == expand_fence)
    return target_has_type(regularizer->target, expansion->result);
  switch (intrinsic->form) {
  case INTRINSIC_EXPANDED:
  case INTRINSIC_FILL: return false;
  case INTRINSIC_IGNORED:
  case INTRINSIC_PASSED:
  case INTRINSIC_LIFETIME:
  case INTRINSIC_VARIABLE:
  case INTRINSIC_INSTRUCTION:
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
  const bool has_start = intrinsic->form == INTRINSIC_REDUCTION && expansion->arguments[1];
  return is_plain(regularizer, expansion->result) &&
         is_plain(regularizer, LLVMTypeOf(expansion->arguments[has_start]));
}

// As a call to OpenCL.std, which the rule for vectors can take apart.
static LLVMValueRef expand_extended(const struct intrinsic_expansion *expansion) {
  const enum intrinsic_form form = expansion->intrinsic->form;
  if (form != INTRINSIC_EXTENDED && form != INTRINSIC_NATIVE && form != INTRINSIC_MULTIPLY_ADD)
    regularize_refuse(expansion->regularizer, "SPIR-V has no such operation on these types");
  const struct spirv_entry *entry =
      spirv_extended_entry(SPIRV_SET_OPENCL, expansion->intrinsic->code);
  struct intrinsic_expansion copy = *expansion;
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

static LLVMValueRef expand_by_element(const struct intrinsic_expansion *whole) {
  struct regularizer *regularizer = whole->regularizer;
  const bool is_pair = ir_type_is(whole->result, LLVMStructTypeKind);
  LLVMValueRef results[2];
  for (unsigned half = 0; half <= is_pair; half++)
    results[half] = LLVMGetUndef(is_pair ? ir_member_type(whole->result, half) : whole->result);
  for (unsigned i = 0; i < ir_components(LLVMTypeOf(results[0])); i++) {
    struct intrinsic_expansion one = *whole;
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

// Only an instruction can be decorated with a rounding, and none with ties away from zero.
static bool can_round_as_asked(const struct intrinsic_expansion *expansion) {
  const struct intrinsic *intrinsic = expansion->intrinsic;
  const int rounding = intrinsic_rounding(expansion->call);
  if (rounding == ROUNDING_UNSTATED || rounding == SpvFPRoundingModeRTE)
    return true;
  if (rounding == ROUNDING_TIES_AWAY) // llvm-spirv takes this for the nearest even in fmuladd
    return intrinsic->form == INTRINSIC_MULTIPLY_ADD;
  return intrinsic->form == INTRINSIC_OPCODE && has_direct_form(expansion);
}

static bool goes_by_element(const struct intrinsic_expansion *expansion) {
  if (expansion->intrinsic->vectors == VECTORS_ALWAYS)
    return false;
  LLVMTypeRef first = LLVMTypeOf(expansion->arguments[0]);
  return ir_components(first) && (expansion->intrinsic->vectors == VECTORS_NEVER ||
                                  !target_has_type(expansion->regularizer->target, first));
}

LLVMValueRef regularize_intrinsic(struct regularizer *regularizer, LLVMValueRef call) {
  const struct intrinsic *intrinsic = intrinsic_of(regularizer, call);
  if (!intrinsic)
    return NULL;
  struct intrinsic_expansion expansion = {regularizer,
                                          call,
                                          intrinsic,
                                          .result = LLVMTypeOf(call),
                                          .variant = intrinsic->variant,
                                          .is_signed = intrinsic->is_signed};
  for (unsigned i = 0; i < EXPANSION_ARGUMENT_LIMIT && i < LLVMGetNumArgOperands(call); i++)
    expansion.arguments[i] = LLVMGetOperand(call, i);
  if (!can_round_as_asked(&expansion))
    regularize_refuse(regularizer, "SPIR-V has no such operation with that rounding");
  if (has_direct_form(&expansion))
    return NULL;
  regularize_limit_length(regularizer, expansion.result);
  for (unsigned i = 0; i < EXPANSION_ARGUMENT_LIMIT && expansion.arguments[i]; i++)
    regularize_limit_length(regularizer, LLVMTypeOf(expansion.arguments[i]));
  if (!intrinsic->expand)
    return expand_extended(&expansion);
  return goes_by_element(&expansion) ? expand_by_element(&expansion)
                                     : intrinsic->expand(&expansion);
}

int64_t expansion_literal(const struct intrinsic_expansion *expansion, unsigned index) {
  if (!LLVMIsAConstantInt(expansion->arguments[index]))
    regularize_refuse(expansion->regularizer, "argument %u must be a constant", index + 1);
  return LLVMConstIntGetSExtValue(expansion->arguments[index]);
}

LLVMValueRef build_vector(const struct intrinsic_expansion *expansion, element_builder *build) {
  LLVMValueRef result = LLVMGetUndef(expansion->result);
  for (unsigned place = 0; place < ir_components(expansion->result); place++)
    result = build_insert(expansion->regularizer, result, build(expansion, place), place);
  return result;
}

LLVMValueRef build_pair(const struct intrinsic_expansion *expansion, LLVMValueRef first,
                        LLVMValueRef second) {
  LLVMBuilderRef builder = expansion->regularizer->builder;
  LLVMValueRef half = LLVMBuildInsertValue(builder, LLVMGetUndef(expansion->result), first, 0, "");
  return LLVMBuildInsertValue(builder, half, second, 1, "");
}

LLVMValueRef expand_answer(const struct intrinsic_expansion *expansion) {
  return build_number(expansion->regularizer, expansion->result, expansion->variant);
}

// Of one element of a vector that SPIR-V lacks.
LLVMValueRef expand_fence(const struct intrinsic_expansion *expansion) {
  struct regularizer *regularizer = expansion->regularizer;
  LLVMTypeRef type = expansion->result;
  const unsigned id = LLVMGetIntrinsicID(LLVMGetCalledValue(expansion->call));
  LLVMValueRef fence = LLVMGetIntrinsicDeclaration(regularizer->module, id, &type, 1);
  LLVMValueRef element = expansion->arguments[0];
  return LLVMBuildCall2(regularizer->builder, LLVMGlobalGetValueType(fence), fence, &element, 1,
                        "");
}

LLVMValueRef expand_is_constant(const struct intrinsic_expansion *expansion) {
  LLVMValueRef value = expansion->arguments[0];
  return build_number(expansion->regularizer, expansion->result,
                      LLVMIsAConstant(value) && !LLVMIsAGlobalValue(value) &&
                          !LLVMIsAConstantExpr(value));
}

// The answer for an object whose size is unknown, which is always allowed.
LLVMValueRef expand_object_size(const struct intrinsic_expansion *expansion) {
  return build_number(expansion->regularizer, expansion->result,
                      LLVMIsNull(expansion->arguments[1]) ? -1 : 0);
}

static void write_dead_end(struct regularizer *regularizer, LLVMValueRef helper,
                           const void *context) {
  (void)helper, (void)context;
  LLVMBuildUnreachable(regularizer->builder);
}

// SPIR-V cannot abort, and the nearest that it has is OpUnreachable. That stands in a function of
// its own, so that no edge to a phi has to be taken away, and the interpreter knows it by its name.
LLVMValueRef expand_trap(const struct intrinsic_expansion *expansion) {
  return build_helper(expansion->regularizer, "trap", write_dead_end, NULL, expansion->result, NULL,
                      0);
}
