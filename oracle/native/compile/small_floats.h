// What bfloat.c and conversion_calls.c share. Each value may be a scalar or a vector.
#pragma once

#include "oracle/native/compile/formats.h"
#include "runtime/library/small_float.h"

struct small_rounding {
  enum small_float format;
  enum rounding rounding;
  bool saturates;
};

static inline LLVMTypeRef integer_type(const struct compiler *compiler, unsigned bits) {
  return LLVMIntTypeInContext(compiler->context, bits);
}

static inline LLVMTypeRef shaped_like(LLVMValueRef model, LLVMTypeRef lane) {
  return with_lanes(lane, lane_count(LLVMTypeOf(model)));
}

static inline bool holds_bfloats(LLVMValueRef value) {
  return is_bfloat(lane_type(LLVMTypeOf(value)));
}

static inline unsigned scalar_count(LLVMValueRef value) {
  return lane_count(LLVMTypeOf(value)) ? lane_count(LLVMTypeOf(value)) : 1;
}

// small_floats.c
LLVMValueRef build_lane_bitcast(struct compiler *compiler, LLVMValueRef value, LLVMTypeRef lane);
LLVMValueRef build_with_number(struct compiler *compiler, LLVMOpcode opcode, LLVMValueRef value,
                               uint64_t number);
LLVMValueRef build_set_lane(struct compiler *compiler, LLVMValueRef whole, unsigned lane,
                            LLVMValueRef bits);

// From bfloats, or from integers that hold their bits.
LLVMValueRef build_widened_bfloats(struct compiler *compiler, LLVMValueRef value);

LLVMValueRef build_widened_bytes(struct compiler *compiler, LLVMValueRef value,
                                 enum small_float format);

// Refuses the kernel, and gives a value of the type to go on compiling with.
LLVMValueRef build_refused_value(struct compiler *compiler, const char *reason, LLVMTypeRef type);

// Gives the bits, as integers.
LLVMValueRef build_rounding(struct compiler *compiler, LLVMValueRef value, bool is_signed,
                            struct small_rounding target);

LLVMValueRef build_as_bfloats(struct compiler *compiler, LLVMValueRef bits);
enum rounding rounding_named(const char *suffix); // by _rtz and the like, or else to even

// conversion_calls.c. Each gives NULL if the name or the types make no conversion. The first takes
// what follows __builtin_spirv_.
LLVMValueRef expand_named_conversion(struct compiler *compiler, LLVMValueRef call,
                                     const char *name);
LLVMValueRef expand_intel_conversion(struct compiler *compiler, LLVMValueRef call,
                                     const char *name);
