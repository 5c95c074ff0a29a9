#include "interp/addresses.h"

#include <stdlib.h>

enum id_role { ROLE_OTHER, ROLE_TYPE_WITH_POINTER, ROLE_ADDRESS };

struct scan {
  const struct spirv_module *module;
  uint8_t *roles; // an enum id_role for each id
};

// An operand may be a literal, which at worst makes the answer cautious.
static size_t count_operands(const struct scan *scan, struct spirv_instruction instruction,
                             enum id_role role) {
  size_t count = 0;
  for (size_t i = 0; i < instruction.operand_count; i++)
    count += instruction.operands[i] < scan->module->bound &&
             scan->roles[instruction.operands[i]] == role;
  return count;
}

static void assign_role(const struct scan *scan, struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpTypeForwardPointer:
    scan->roles[instruction.operands[0]] = ROLE_TYPE_WITH_POINTER;
    break;
  case SpvOpTypePointer: scan->roles[instruction.result] = ROLE_TYPE_WITH_POINTER; break;
  case SpvOpTypeVector:
    scan->roles[instruction.result] = scan->roles[instruction.operands[0]];
    break;
  case SpvOpTypeArray:
  case SpvOpTypeStruct:
    if (count_operands(scan, instruction, ROLE_TYPE_WITH_POINTER))
      scan->roles[instruction.result] = ROLE_TYPE_WITH_POINTER;
    break;
  case SpvOpConvertPtrToU: scan->roles[instruction.result] = ROLE_ADDRESS; break;
  default: break;
  }
}

static bool holds_pointer(const struct scan *scan, spirv_id type) {
  return type < scan->module->bound && scan->roles[type] == ROLE_TYPE_WITH_POINTER;
}

static bool outlasts_launch(SpvStorageClass storage) {
  return storage != SpvStorageClassFunction && storage != SpvStorageClassWorkgroup;
}

static spirv_id pointee_of(const struct scan *scan, spirv_id type) {
  const struct spirv_instruction pointer = spirv_definition(scan->module, type);
  return pointer.opcode == SpvOpTypePointer ? pointer.operands[1] : 0;
}

// Whether a pointer in memory may be read as a number, or the reverse, as in a union or memcpy.
static bool reinterprets_pointer(const struct scan *scan, spirv_id type, spirv_id other_type) {
  const spirv_id pointee = pointee_of(scan, type), other = pointee_of(scan, other_type);
  const bool both_are_pointers = pointee_of(scan, pointee) && pointee_of(scan, other);
  return pointee != other && !both_are_pointers &&
         (holds_pointer(scan, pointee) || holds_pointer(scan, other));
}

static bool may_keep(const struct scan *scan, struct spirv_instruction instruction) {
  const uint32_t *operands = instruction.operands;
  switch (instruction.opcode) {
  case SpvOpTypePointer: return outlasts_launch(operands[0]) && holds_pointer(scan, operands[1]);
  case SpvOpConvertUToPtr: return true;
  case SpvOpBitcast: {
    const spirv_id from = spirv_type_of(scan->module, operands[0]);
    return holds_pointer(scan, instruction.type) != holds_pointer(scan, from) ||
           reinterprets_pointer(scan, instruction.type, from);
  }
  case SpvOpCopyMemorySized:
    return reinterprets_pointer(scan, spirv_type_of(scan->module, operands[0]),
                                spirv_type_of(scan->module, operands[1]));
  // Comparing or subtracting two addresses gives neither away.
  case SpvOpIEqual:
  case SpvOpINotEqual:
  case SpvOpULessThan:
  case SpvOpULessThanEqual:
  case SpvOpUGreaterThan:
  case SpvOpUGreaterThanEqual:
  case SpvOpISub: return count_operands(scan, instruction, ROLE_ADDRESS) == 1;
  default:
    return instruction.offset >= scan->module->globals.end && instruction.opcode != SpvOpLine &&
           count_operands(scan, instruction, ROLE_ADDRESS) > 0;
  }
}

bool addresses_may_be_kept(const struct spirv_module *module) {
  const struct scan scan = {module, calloc(module->bound, 1)};
  if (!scan.roles)
    return true;
  const struct spirv_range types_and_code = {module->declarations.begin, module->all.end};
  SPIRV_FOR_EACH (instruction, module, types_and_code)
    assign_role(&scan, instruction);
  bool may_be_kept = false;
  SPIRV_FOR_EACH (instruction, module, types_and_code)
    may_be_kept = may_be_kept || may_keep(&scan, instruction);
  free(scan.roles);
  return may_be_kept;
}
