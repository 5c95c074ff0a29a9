// The intrinsics that regularizing has left, each of which has a direct form.
#include "translator/to_spirv/callee.h"
#include "translator/to_spirv/intrinsic_table.h"
#include "translator/to_spirv/pointers.h"

#include <spirv/unified1/OpenCL.std.h>
#include <string.h>

// In the order of LLVMRealPredicate.
static const char *const predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "uno",   "ueq", "ugt", "uge", "ult", "ule", "une"};

static bool is_metadata(LLVMValueRef value) {
  return ir_type_is(LLVMTypeOf(value), LLVMMetadataTypeKind);
}

static bool rounds_otherwise(LLVMValueRef intrinsic) {
  IR_USES (use, intrinsic) {
    const int rounding = intrinsic_rounding(LLVMGetUser(use));
    if (rounding != ROUNDING_UNSTATED && rounding != SpvFPRoundingModeRTE)
      return true;
  }
  return false;
}

// Whether anything in the module may round other than to the nearest even.
static bool mixes_roundings(struct writer *writer) {
  struct writer_findings *found = &writer->found;
  if (found->knows_roundings)
    return found->mixes_roundings;
  found->knows_roundings = true;
  found->mixes_roundings =
      ir_named_metadata(writer->arena, writer->module, "spirv.ExecutionMode").count > 0;
  IR_FUNCTIONS (function, writer->module) {
    if (ir_starts_with(ir_name(function), "llvm.experimental.constrained."))
      found->mixes_roundings |= rounds_otherwise(function);
  }
  return found->mixes_roundings;
}

// OpenCL allows FPRoundingMode only on conversions, so arithmetic has none where it can do without.
static bool needs_decoration(struct writer *writer, SpvOp opcode, int rounding) {
  if (rounding == ROUNDING_UNSTATED || opcode == SpvOpFRem) // a remainder is exact
    return false;
  const bool converts = opcode >= SpvOpConvertFToU && opcode <= SpvOpFConvert;
  return converts || rounding != SpvFPRoundingModeRTE || mixes_roundings(writer);
}

static spirv_id write_opcode(const struct llvm_call *call, const struct intrinsic *intrinsic) {
  struct writer *writer = call->writer;
  const spirv_id id = call_write_instruction(call, intrinsic->code, spirv_mark(writer->builder));
  const int rounding = intrinsic_rounding(call->instruction);
  if (needs_decoration(writer, intrinsic->code, rounding))
    spirv_decorate(writer->builder, id,
                   SPIRV_WORDS(SpvDecorationFPRoundingMode, (uint32_t)rounding));
  if (intrinsic->form == INTRINSIC_SATURATED)
    spirv_decorate(writer->builder, id, SPIRV_WORDS(SpvDecorationSaturatedConversion));
  return id;
}

static uint32_t native_form(const struct llvm_call *call, uint32_t number) {
  if (ir_float_bits(call->result) != 32 ||
      !(llvm_fast_math_flags(call->instruction) & LLVM_FLAG_APPROXIMATE))
    return number;
  const char *name =
      arena_format(call->writer->arena, "native_%s", spirv_extended_name(SPIRV_SET_OPENCL, number));
  return spirv_extended_named(SPIRV_SET_OPENCL, name, strlen(name))->value;
}

static spirv_id multiply_add(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  if (!writer->options->fmuladd_in_two_steps && !writer->options->without_opencl_instructions &&
      call->count == LLVMGetNumArgOperands(call->instruction))
    return call_write_opencl_std(call, OpenCLstd_Mad);
  const spirv_id type = call_type(call), first = call_value(call, 0), second = call_value(call, 1);
  const spirv_id addend = call_value(call, 2);
  return writer_emit_2(writer, SpvOpFAdd, type,
                       writer_emit_2(writer, SpvOpFMul, type, first, second), addend);
}

// SPIR-V gives a size only with a pointer to bytes; 0 is the whole variable.
static spirv_id lifetime(const struct llvm_call *call, SpvOp opcode) {
  struct writer *writer = call->writer;
  LLVMValueRef variable = ir_strip_casts(call_argument(call, call->count - 1));
  uint64_t size = UINT64_MAX;
  if (call->count > 1)
    ir_integer(call_argument(call, 0), &size);
  if (!LLVMIsAAllocaInst(variable) || !LLVMIsAConstant(LLVMGetOperand(variable, 0)) ||
      LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) != SPACE_PRIVATE ||
      size < LLVMStoreSizeOfType(writer->target.layout, LLVMGetAllocatedType(variable)))
    return 0;
  const spirv_id pointer =
      writer->target.untyped_pointers
          ? writer_typed_pointer_to(writer, variable, writer_contents_type(writer, variable))
          : writer_value(writer, variable);
  return writer_emit_2(writer, opcode, 0, pointer, 0);
}

static spirv_id combine(struct writer *writer, SpvOp opcode, spirv_id left, spirv_id right) {
  if (opcode >= SpvOpUGreaterThan && opcode <= SpvOpSLessThanEqual)
    return writer_select(writer, writer_compare(writer, opcode, left, right), left, right);
  return writer_emit_2(writer, opcode, writer_type_of(writer, left), left, right);
}

// Integers are combined in pairs. Floats have a first value, and must be taken in order.
static spirv_id reduction(const struct llvm_call *call, SpvOp opcode) {
  struct writer *writer = call->writer;
  const spirv_id vector = call_value(call, call->count - 1);
  uint32_t count = writer_components(writer, writer_type_of(writer, vector));
  spirv_id *elements = ARENA_ARRAY(writer->arena, spirv_id, count);
  for (uint32_t i = 0; i < count; i++)
    elements[i] = writer_emit_2(writer, SpvOpVectorExtractDynamic, call_type(call), vector,
                                spirv_constant_u32(writer->builder, i));
  if (call->count > 1) {
    spirv_id result = call_value(call, 0);
    for (uint32_t i = 0; i < count; i++)
      result = combine(writer, opcode, result, elements[i]);
    return result;
  }
  for (; count > 1; count = (count + 1) / 2)
    for (uint32_t i = 0; i < count; i += 2)
      elements[i / 2] =
          i + 1 < count ? combine(writer, opcode, elements[i], elements[i + 1]) : elements[i];
  return elements[0];
}

static spirv_id unknown_intrinsic(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  if (!options_allow_intrinsic(writer->options, call->callee->name))
    writer_refuse(writer, "InvalidFunctionCall: Unexpected llvm intrinsic:\n%s",
                  call->callee->name);
  return writer_call_function(writer, call->instruction, ir_called_function(call->instruction));
}

static spirv_id write_known(const struct llvm_call *call, const struct intrinsic *intrinsic) {
  switch (intrinsic->form) {
  case INTRINSIC_IGNORED:
    return ir_type_is(call->result, LLVMVoidTypeKind) || ir_type_is(call->result, LLVMTokenTypeKind)

               ? 0
               : spirv_intern(call->writer->builder, SpvOpUndef, call_type(call), SPIRV_NO_WORDS);
  case INTRINSIC_PASSED: return call_value(call, 0);
  case INTRINSIC_REDUCTION: return reduction(call, intrinsic->code);
  case INTRINSIC_EXTENDED: return call_write_opencl_std(call, intrinsic->code);
  case INTRINSIC_NATIVE: return call_write_opencl_std(call, native_form(call, intrinsic->code));
  case INTRINSIC_OPCODE:
  case INTRINSIC_SATURATED: return write_opcode(call, intrinsic);
  case INTRINSIC_COMPARISON: {
    const int predicate = ir_metadata_choice(call->instruction, predicates, COUNT_OF(predicates));
    return writer_float_comparison(call->writer, predicate < 0 ? 0 : predicate, call->instruction);
  }
  case INTRINSIC_MULTIPLY_ADD: return multiply_add(call);
  case INTRINSIC_LIFETIME: return lifetime(call, intrinsic->code);
  case INTRINSIC_COPY: return writer_copy_memory(call->writer, call->instruction);
  case INTRINSIC_FILL: return writer_fill_memory(call->writer, call->instruction);
  default: return unknown_intrinsic(call);
  }
}

spirv_id call_write_intrinsic(const struct llvm_call *call) {
  const struct intrinsic *intrinsic = call->callee->intrinsic;
  if (!intrinsic)
    return unknown_intrinsic(call);
  struct llvm_call operands = *call;
  while (operands.count && is_metadata(call_argument(call, operands.count - 1)))
    operands.count--;
  if (intrinsic->operands)
    operands.count = intrinsic->operands;
  return write_known(&operands, intrinsic);
}
