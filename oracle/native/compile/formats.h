// Number formats and types that the x86 back end lacks, or gets from a library that is not ours.
// These passes come first, and leave only operations that move such values. Retargeting then makes
// a bfloat an i16, and a cooperative matrix a vector with room for all its elements.
#pragma once

#include "oracle/native/compile/compile.h"

void compile_expand_matrices(struct compiler *compiler);
void compile_expand_small_floats(struct compiler *compiler);

// From any number to bfloat, half, float or double, and from those to a float or a double.
LLVMValueRef build_float_cast(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef lane,
                              bool is_signed);

// Calls a new declaration of a __spirv_ or __builtin_spirv_ function, whose name says no types.
LLVMValueRef build_retyped_call(struct compiler *compiler, const char *name, LLVMTypeRef result,
                                LLVMValueRef *operands, unsigned count);

static inline bool is_bfloat(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMBFloatTypeKind;
}

// Runs `expand` with the builder before each instruction. What it gives, unless that is NULL,
// replaces the instruction.
void expand_instructions(struct compiler *compiler,
                         LLVMValueRef (*expand)(struct compiler *, LLVMValueRef instruction));
