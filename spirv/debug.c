#include "spirv/debug.h"

#include "base/text.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

struct spirv_debug spirv_debug_decode(const struct spirv_module *module,
                                      struct spirv_instruction instruction) {
  enum { SET, NUMBER, REST };
  const enum spirv_set set = instruction.opcode == SpvOpExtInst
                                 ? spirv_set_of(module, instruction.operands[SET])
                                 : SPIRV_SET_UNKNOWN;
  if (!spirv_set_is_debug(set))
    return (struct spirv_debug){module};
  return (struct spirv_debug){
      module, instruction.result,          instruction.operands[NUMBER],
      set,    instruction.operands + REST, instruction.operand_count - REST};
}

struct spirv_debug spirv_debug_find(const struct spirv_module *module, spirv_id id) {
  return spirv_debug_decode(module, spirv_definition(module, id));
}

spirv_id spirv_debug_id(struct spirv_debug entity, unsigned index) {
  return index < entity.operand_count ? entity.operands[index] : 0;
}

struct spirv_debug spirv_debug_operand(struct spirv_debug entity, unsigned index) {
  return spirv_debug_find(entity.module, spirv_debug_id(entity, index));
}

const char *spirv_debug_string(struct spirv_debug entity, unsigned index) {
  const char *string = spirv_string(entity.module, spirv_debug_id(entity, index));
  return string ? string : "";
}

uint64_t spirv_debug_constant(struct spirv_debug entity, unsigned index) {
  uint64_t value = 0;
  spirv_integer_constant(entity.module, spirv_debug_id(entity, index), &value);
  return value;
}

uint32_t spirv_debug_number(struct spirv_debug entity, unsigned index) {
  return spirv_set_is_non_semantic(entity.set) ? (uint32_t)spirv_debug_constant(entity, index)
                                               : spirv_debug_id(entity, index);
}

struct spirv_debug spirv_debug_parent(struct spirv_debug entity) {
  enum { OF_DISCRIMINATOR = 2, OF_BLOCK = 3, OF_NAMED = 5 };
  switch (entity.number) {
  case SPIRV_DEBUG(DebugLexicalBlockDiscriminator):
    return spirv_debug_operand(entity, OF_DISCRIMINATOR);
  case SPIRV_DEBUG(DebugLexicalBlock): return spirv_debug_operand(entity, OF_BLOCK);
  case SPIRV_DEBUG(DebugFunction):
  case SPIRV_DEBUG(DebugLocalVariable):
  case SPIRV_DEBUG(DebugGlobalVariable): return spirv_debug_operand(entity, OF_NAMED);
  default: return (struct spirv_debug){entity.module};
  }
}

struct spirv_debug spirv_debug_function_around(struct spirv_debug scope) {
  for (unsigned step = 0; scope.id && step < SPIRV_DEBUG_CHAIN_LIMIT; step++) {
    if (scope.number == SPIRV_DEBUG(DebugFunction))
      return scope;
    scope = spirv_debug_parent(scope);
  }
  return (struct spirv_debug){scope.module};
}

static const char *file_of(struct spirv_debug scope) {
  enum { BLOCK_SOURCE = 0, FUNCTION_SOURCE = 2, SOURCE_PATH = 0 };
  const bool is_function = scope.number == SPIRV_DEBUG(DebugFunction);
  return spirv_debug_string(
      spirv_debug_operand(scope, is_function ? FUNCTION_SOURCE : BLOCK_SOURCE), SOURCE_PATH);
}

struct spirv_position spirv_debug_call(struct spirv_debug inlined_at) {
  const bool has_column =
      inlined_at.set == SPIRV_SET_DEBUG_SHADER_200 && !spirv_debug_operand(inlined_at, 1).id;
  const struct spirv_debug scope = spirv_debug_operand(inlined_at, 1 + has_column);
  return (struct spirv_position){.line = {file_of(scope), spirv_debug_number(inlined_at, 0)},
                                 .scope = scope.id,
                                 .inlined_at = spirv_debug_id(inlined_at, 2 + has_column)};
}

void spirv_position_advance(const struct spirv_module *module, struct spirv_position *position,
                            struct spirv_instruction instruction) {
  if (spirv_line_of(module, instruction, &position->line))
    return;
  if (instruction.opcode == SpvOpLine || instruction.opcode == SpvOpNoLine)
    position->line = (struct spirv_line){0};
  const struct spirv_debug entity = spirv_debug_decode(module, instruction);
  switch (entity.number) {
  case SPIRV_DEBUG(DebugScope):
    position->scope = spirv_debug_id(entity, 0);
    position->inlined_at = spirv_debug_id(entity, 1);
    position->is_unplaced = false;
    break;
  case SPIRV_DEBUG(DebugNoScope): position->is_unplaced = true; break;
  case NonSemanticShaderDebugInfo100DebugLine:
  case NonSemanticShaderDebugInfo100DebugNoLine: position->line = (struct spirv_line){0}; break;
  default: break;
  }
}

bool spirv_is_executed(const struct spirv_module *module, struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpNop:
  case SpvOpUndef:
  case SpvOpLine:
  case SpvOpNoLine:
  case SpvOpFunction:
  case SpvOpFunctionParameter:
  case SpvOpFunctionEnd:
  case SpvOpLabel:
  case SpvOpVariable:
  case SpvOpLifetimeStart:
  case SpvOpLifetimeStop:
  case SpvOpLoopMerge:
  case SpvOpSelectionMerge:
  case SpvOpLoopControlINTEL: return false;
  case SpvOpExtInst: return spirv_set_of(module, instruction.operands[0]) == SPIRV_SET_OPENCL;
  default: return true;
  }
}

const char *spirv_function_name(const struct spirv_module *module, spirv_id function) {
  const struct spirv_entry_point *entry = spirv_entry_point_of(module, function);
  const char *name = entry ? entry->name : spirv_linkage(module, function, NULL);
  name = name ? name : spirv_name(module, function);
  if (name)
    text_skip(&name, SPIRV_KERNEL_BODY_PREFIX);
  return name;
}
