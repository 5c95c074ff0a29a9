// Reading SPIR-V's access chains, for the checks that need the types which lowering drops.
#pragma once

#include "spirv/module.h"

// Operands of an access chain, and of the types that it steps through.
enum { CHAIN_BASE = 0, CHAIN_ELEMENT = 1 };
enum { TYPE_ELEMENT = 0, TYPE_LENGTH = 1, TYPE_POINTEE = 1 };

// The type that a value points to, or 0 if it is not a pointer.
spirv_id chain_pointee(const struct spirv_module *module, spirv_id pointer);

// The operand at which an access chain starts to select parts, or 0 for any other instruction.
uint32_t chain_first_selector(struct spirv_instruction chain);

// Whether it selects within what its base points to, and does not first step to a neighbour.
bool chain_stays_at_base(const struct spirv_module *module, struct spirv_instruction chain);

struct chain_part {
  spirv_id type; // 0 if there is no such part
  uint64_t index, offset;
  bool is_fixed; // else the index is not a constant, and those two are 0
};

// A member, an element or a component of a type.
struct chain_part chain_select(const struct spirv_module *module, spirv_id type, spirv_id selector);
