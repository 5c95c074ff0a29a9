// What a module's triple and the options allow, and so which LLVM types SPIR-V has as they are.
//
// The others are kept in a standard type:
//   an integer up to 64 bits    in the next larger one, zero-extended
//   a wider integer             in an array of 64-bit limbs, low first, zero-extended
//   any other vector            in an array of its elements
#pragma once

#include "translator/options.h"
#include "translator/to_spirv/ir.h"

#include <llvm-c/Target.h>

struct target {
  LLVMTargetDataRef layout; // the module's
  unsigned address_bits;
  uint32_t version; // what the triple asks for, or 0
  uint32_t max_version;
  bool any_integer_width, any_vector_length;

  // Extensions that change how ordinary IR is written. Most count only if they are named, so that
  // "+all" gives a module that any consumer takes.
  bool vector_compute; // vectors of any length are that extension's, not SPV_EXT_long_vector's
  bool int4, pointer_vectors, untyped_pointers, bfloat_arithmetic, float_controls2, poison_freeze;
};

// Gives the module SPIR's data layout if it has none. Fails the arena's guard on another triple.
struct target target_of_module(struct arena *arena, LLVMModuleRef module,
                               const struct translator_options *options);

bool target_has_integer(const struct target *target, unsigned bits); // i1 is a bool, so yes

// Of a scalar or a vector. Any other type counts as present.
bool target_has_type(const struct target *target, LLVMTypeRef type);

// Whether it is a vector whose elements LLVM packs closer than an array's.
bool target_packs_bits(const struct target *target, LLVMTypeRef type);

// The width that holds an integer: 8, 16, 32 or a multiple of 64.
unsigned target_container_bits(unsigned bits);

// The alignment of what lies `offset` bytes after something with that alignment.
unsigned target_alignment_at(unsigned alignment, uint64_t offset);
