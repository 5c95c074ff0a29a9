// Restates some extensions in the core's terms, so that the interpreter and its checks meet one
// form of each thing. Every id keeps its meaning.
//
//   - Arithmetic on bfloat16 or an 8-bit float is done in float, between two conversions.
//   - OpTypeVectorIdEXT is OpTypeVector.
//   - A cooperative matrix is a vector with room for all its elements. Its MatrixStride decoration
//     is its number of columns.
//   - An untyped pointer points to bytes, or to what it is known to hold.
//
// The result is for running only. It is not valid SPIR-V: pointers of different types are mixed.
#pragma once

#include "spirv/module.h"

// Sets `legal` to a module for the caller to destroy, or to NULL if there is nothing to restate.
bool spirv_legalize(const struct spirv_module *module, struct spirv_module **legal,
                    struct error *error);

// Whether a type's components are floats with an FP Encoding operand, and so not IEEE 754's.
bool spirv_has_small_floats(const struct spirv_module *module, spirv_id type);

// Whether an instruction needs the value of a small float, and not just its bits.
bool spirv_computes_on_small_floats(const struct spirv_module *module,
                                    struct spirv_instruction instruction);
