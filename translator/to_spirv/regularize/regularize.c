#include "translator/to_spirv/regularize/regularize.h"

#include "base/vector.h"
#include "spirv/grammar.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { ELEMENT_LIMIT = 4096 };

void regularize_refuse(struct regularizer *regularizer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ir_refuse(regularizer->arena, regularizer->place, format, arguments);
}

void regularize_limit_bits(struct regularizer *regularizer, unsigned bits) {
  if (bits > IR_INTEGER_BITS_LIMIT)
    regularize_refuse(regularizer, "i%u is wider than the limit of %d bits", bits,
                      IR_INTEGER_BITS_LIMIT);
}

unsigned regularize_limit_length(struct regularizer *regularizer, LLVMTypeRef type) {
  if (ir_type_is(type, LLVMScalableVectorTypeKind))
    regularize_refuse(regularizer, "SPIR-V has no type for %s",
                      ir_describe_type(regularizer->arena, type));
  if (ir_components(type) > ELEMENT_LIMIT)
    regularize_refuse(regularizer, "a vector is longer than the limit of %d", ELEMENT_LIMIT);
  return ir_components(type);
}

void regularize_move_to(struct regularizer *regularizer, LLVMValueRef instruction) {
  regularizer->place = instruction;
  LLVMPositionBuilderBefore(regularizer->builder, instruction);
  LLVMSetCurrentDebugLocation2(regularizer->builder, LLVMInstructionGetDebugLoc(instruction));
}

void regularize_replace(LLVMValueRef instruction, LLVMValueRef replacement) {
  char name[256] = "";
  strncat(name, ir_name(instruction), sizeof name - 1);
  if (!ir_type_is(LLVMTypeOf(instruction), LLVMVoidTypeKind))
    LLVMReplaceAllUsesWith(instruction, replacement);
  LLVMInstructionEraseFromParent(instruction);
  if (*name && LLVMIsAInstruction(replacement) && !*ir_name(replacement))
    LLVMSetValueName2(replacement, name, strlen(name));
}

// An integer that is kept in a wider one must not get any high bits.
bool regularize_keeps_freeze(const struct regularizer *regularizer, LLVMValueRef freeze) {
  return regularizer->target->poison_freeze &&
         target_has_type(regularizer->target, LLVMTypeOf(freeze));
}

static LLVMValueRef apply_rules(struct regularizer *regularizer, LLVMValueRef instruction) {
  const LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (opcode == LLVMFreeze && !regularize_keeps_freeze(regularizer, instruction))
    return regularize_freeze(regularizer, instruction);
  LLVMValueRef replacement =
      opcode == LLVMPHI ? NULL : regularize_operands(regularizer, instruction);
  if (!replacement && regularizer->cache_controls)
    replacement = regularize_cache_controls(regularizer, instruction);
  if (replacement)
    return replacement;
  switch (opcode) {
  case LLVMPHI:
  case LLVMBr:
  case LLVMRet:
  case LLVMFreeze:
  case LLVMAlloca: return NULL;
  case LLVMLoad:
  case LLVMStore: return regularize_access(regularizer, instruction);
  case LLVMAtomicRMW: return regularize_atomic(regularizer, instruction);
  case LLVMCall: replacement = regularize_intrinsic(regularizer, instruction); break;
  case LLVMGetElementPtr: replacement = regularize_matrix_address(regularizer, instruction); break;
  case LLVMBitCast:
    if (!ir_type_is(ir_scalar_type(LLVMTypeOf(instruction)), LLVMPointerTypeKind))
      return regularize_bitcast(regularizer, instruction);
    break;
  default: break;
  }
  if (!replacement)
    replacement = regularize_vector(regularizer, instruction);
  if (!replacement)
    replacement = regularize_bfloat(regularizer, instruction);
  return replacement ? replacement : regularize_integer(regularizer, instruction);
}

static void regularize_block(struct regularizer *regularizer, LLVMBasicBlockRef block) {
  LLVMValueRef previous = NULL;
  for (;;) {
    LLVMValueRef instruction =
        previous ? LLVMGetNextInstruction(previous) : LLVMGetFirstInstruction(block);
    if (!instruction)
      return;
    regularize_move_to(regularizer, instruction);
    LLVMValueRef replacement = apply_rules(regularizer, instruction);
    if (!replacement)
      previous = instruction;
    else if (replacement != instruction)
      regularize_replace(instruction, replacement);
  }
}

// Code that nothing reaches may use its own result, which no later walk would survive.
static void empty_unreached_blocks(struct regularizer *regularizer, LLVMValueRef function) {
  VECTOR(LLVMBasicBlockRef) pending = {0};
  if (LLVMCountBasicBlocks(function) < 2)
    return;
  VECTOR_PUSH(regularizer->arena, &pending, LLVMGetEntryBasicBlock(function));
  while (pending.count) {
    LLVMBasicBlockRef block = pending.items[--pending.count];
    if ((*map_slot(regularizer->arena, &regularizer->reached, (uintptr_t)block))++)
      continue;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
      VECTOR_PUSH(regularizer->arena, &pending, LLVMGetSuccessor(terminator, i));
  }
  IR_BLOCKS (block, function) {
    LLVMValueRef first;
    while (!map_get(&regularizer->reached, (uintptr_t)block) &&
           (first = LLVMGetFirstInstruction(block)) != LLVMGetBasicBlockTerminator(block))
      regularize_replace(first, ir_type_is(LLVMTypeOf(first), LLVMVoidTypeKind)
                                    ? first
                                    : LLVMGetUndef(LLVMTypeOf(first)));
  }
}

// Under "+all", a build whose grammar lacks the hints leaves them out.
static bool writes_cache_controls(const struct translator_options *options) {
  static const char extension[] = "SPV_INTEL_cache_controls";
  return spirv_is_extension(extension, strlen(extension))
             ? options_allow_extension(options, extension, false)
             : options_name_extension(options, extension);
}

// Helpers are added at the module's end, so they are visited too.
void regularize_module(struct regularizer *regularizer) {
  static const char cache_controls[] = "spirv.DecorationCacheControlINTEL";
  if (writes_cache_controls(regularizer->options))
    regularizer->cache_controls =
        LLVMGetMDKindIDInContext(regularizer->context, cache_controls, strlen(cache_controls));
  IR_FUNCTIONS (function, regularizer->module)
    empty_unreached_blocks(regularizer, function);
  regularize_frozen_sources(regularizer);
  regularize_builtin_variables(regularizer);
  regularize_thread_locals(regularizer);
  IR_FUNCTIONS (function, regularizer->module) {
    IR_BLOCKS (block, function) {
      IR_PHIS (phi, block)
        regularize_phi(regularizer, phi);
    }
    IR_BLOCKS (block, function) {
      regularize_block(regularizer, block);
    }
  }
}
