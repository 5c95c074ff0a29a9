#include "tools/lockstep-spirv/report.h"

static void report_all(const struct spirv_module *module, SpvOp opcode, const char *plural,
                       const char *singular, struct text *output) {
  size_t count = 0;
  SPIRV_FOR_EACH (instruction, module, module->globals)
    count += instruction.opcode == opcode;
  text_format(output, "Number of %s: %zu\n", plural, count);
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (instruction.opcode == opcode)
      text_format(output, "\t%s: %s\n", singular,
                  opcode == SpvOpCapability
                      ? spirv_enumerant_name(SPIRV_KIND_CAPABILITY, instruction.operands[0])
                      : spirv_string_at(instruction.operands));
}

void report_module(const struct spirv_module *module, struct text *output) {
  text_format(output,
              "SPIR-V module report:\nVersion: 1.%u\nMemory model: %s\nAddressing model: %s\n",
              SPIRV_VERSION_MINOR(module->version),
              spirv_enumerant_name(SPIRV_KIND_MEMORY_MODEL, module->memory_model),
              spirv_enumerant_name(SPIRV_KIND_ADDRESSING_MODEL, module->addressing_model));
  report_all(module, SpvOpCapability, "capabilities", "Capability", output);
  report_all(module, SpvOpExtension, "extensions", "Extension", output);
  report_all(module, SpvOpExtInstImport, "extended instruction sets", "Extended Instruction Set",
             output);
}
