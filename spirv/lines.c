#include "spirv/lines.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

enum { SET, NUMBER };

static bool is_debug_instruction(const struct spirv_module *module,
                                 struct spirv_instruction instruction, uint32_t number) {
  if (instruction.opcode != SpvOpExtInst || instruction.operands[NUMBER] != number)
    return false;
  const enum spirv_set set = spirv_set_of(module, instruction.operands[SET]);
  return set == SPIRV_SET_DEBUG_SHADER_100 || set == SPIRV_SET_DEBUG_SHADER_200;
}

static uint32_t number_or_zero(const struct spirv_module *module, spirv_id constant) {
  uint64_t value = 0;
  spirv_integer_constant(module, constant, &value);
  return (uint32_t)value;
}

static struct spirv_line read_debug_line(const struct spirv_module *module,
                                         struct spirv_instruction debug_line) {
  enum { SOURCE = 2, LINE_START, LINE_END, COLUMN_START, FILE_OF_SOURCE = 2 };
  const struct spirv_instruction source =
      spirv_definition(module, spirv_operand_or(debug_line, SOURCE, 0));
  // DPC++ names the file's OpString, where the specification asks for a DebugSource.
  const spirv_id file =
      is_debug_instruction(module, source, NonSemanticShaderDebugInfo100DebugSource)
          ? spirv_operand_or(source, FILE_OF_SOURCE, 0)
          : source.result;
  return (struct spirv_line){spirv_string(module, file),
                             number_or_zero(module, spirv_operand_or(debug_line, LINE_START, 0)),
                             number_or_zero(module, spirv_operand_or(debug_line, COLUMN_START, 0))};
}

bool spirv_line_of(const struct spirv_module *module, struct spirv_instruction instruction,
                   struct spirv_line *line) {
  enum { FILE_NAME, LINE, COLUMN };
  const uint32_t *operands = instruction.operands;
  struct spirv_line found = {0};
  if (instruction.opcode == SpvOpLine)
    found = (struct spirv_line){spirv_string(module, operands[FILE_NAME]), operands[LINE],
                                operands[COLUMN]};
  else if (is_debug_instruction(module, instruction, NonSemanticShaderDebugInfo100DebugLine))
    found = read_debug_line(module, instruction);
  if (!found.file || !found.line)
    return false;
  *line = found;
  return true;
}
