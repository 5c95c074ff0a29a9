// The LLVM intrinsics that are understood. Each is written as one instruction where its types
// allow, or is first expanded into simpler IR; some can go either way.
#pragma once

#include "spirv/grammar.h"
#include "translator/to_spirv/ir.h"

enum intrinsic_form {
  INTRINSIC_EXPANDED, // it has no direct form
  INTRINSIC_IGNORED,  // a hint, which SPIR-V has no place for
  INTRINSIC_PASSED,   // a hint whose result is its first argument
  INTRINSIC_EXTENDED, // `code` in OpenCL.std
  INTRINSIC_NATIVE,   // the same, with a native_ form when it may be approximate
  INTRINSIC_OPCODE,   // `code` is an opcode; a constrained one has its rounding in metadata
  INTRINSIC_SATURATED,
  INTRINSIC_COMPARISON,
  INTRINSIC_REDUCTION, // `code` combines two elements, or compares them to choose one
  INTRINSIC_MULTIPLY_ADD,
  INTRINSIC_LIFETIME,
  INTRINSIC_COPY,
  INTRINSIC_FILL,
  INTRINSIC_VARIABLE,    // `code` is a SpvBuiltIn
  INTRINSIC_INSTRUCTION, // `code` is an opcode, which is written as its __spirv_ function is
};

// How an expansion is given vectors.
enum intrinsic_vectors {
  VECTORS_THAT_EXIST, // those that SPIR-V has come whole, and others one element at a time
  VECTORS_NEVER,
  VECTORS_ALWAYS,
};

struct intrinsic_expansion;

struct intrinsic {
  const char *name; // without "llvm." and the types
  enum intrinsic_form form;
  uint16_t code;
  uint8_t operands; // how many of the arguments count; 0 for all
  LLVMValueRef (*expand)(const struct intrinsic_expansion *expansion);
  int variant; // what the expansion needs to tell its intrinsics apart
  bool is_signed;
  enum intrinsic_vectors vectors;
};

// By the declaration's name; NULL if it is unknown. A constrained intrinsic without a row of its
// own has that of the plain one.
const struct intrinsic *intrinsic_named(const char *name);

// The rounding that a call names: a SpvFPRoundingMode, or one of these.
enum { ROUNDING_UNSTATED = -1, ROUNDING_TIES_AWAY = SpvFPRoundingModeRTN + 1 };
int intrinsic_rounding(LLVMValueRef call);
