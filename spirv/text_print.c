// Writes llvm-spirv's text form: a line of five header words, then for each instruction its word
// count, its name and its words, each followed by a space.
#include "spirv/forms.h"

#include <string.h>

struct printer {
  const struct spirv_module *module;
  struct text *output;
};

static void print_number(struct text *output, uint32_t number) {
  char digits[sizeof "4294967295"], *first = digits + sizeof digits;
  *--first = ' ';
  do
    *--first = (char)('0' + number % 10);
  while (number /= 10);
  text_append(output, first, digits + sizeof digits - first);
}

static void print_name(struct text *output, const char *name) {
  text_append_string(output, name);
  text_append(output, " ", 1);
}

// A quote gets a backslash. Backslashes are doubled only before a quote, where they would be
// mistaken for that one.
static void print_string(struct text *output, const char *string) {
  text_append(output, "\"", 1);
  for (;;) {
    const size_t length = strcspn(string, "\"");
    text_append(output, string, length);
    for (size_t end = length; end && string[end - 1] == '\\'; end--)
      text_append(output, "\\", 1);
    if (!string[length])
      break;
    text_append_string(output, "\\\"");
    string += length + 1;
  }
  text_append_string(output, "\" ");
}

// The few enumerants that are written by name.
static const struct spirv_entry *named_entry(const struct spirv_module *module,
                                             struct spirv_instruction instruction,
                                             struct spirv_operand operand) {
  const uint32_t value = instruction.operands[operand.index];
  switch (operand.kind) {
  case SPIRV_KIND_CAPABILITY:
  case SPIRV_KIND_DECORATION:
  case SPIRV_KIND_HOST_ACCESS_QUALIFIER:
  case SPIRV_KIND_INITIALIZATION_MODE_QUALIFIER:
  case SPIRV_KIND_LINKAGE_TYPE: return spirv_enumerant(operand.kind, value);
  case SPIRV_KIND_LITERAL_EXT_INST_INTEGER:
    return spirv_extended_entry(spirv_set_of(module, instruction.operands[0]), value);
  default: return NULL;
  }
}

static void print_operand(void *context, struct spirv_instruction instruction,
                          struct spirv_operand operand) {
  const struct printer *printer = context;
  const uint32_t *words = instruction.operands + operand.index;
  const struct spirv_entry *entry = named_entry(printer->module, instruction, operand);
  if (entry)
    print_name(printer->output, entry->text_name);
  else if (operand.kind == SPIRV_KIND_LITERAL_STRING)
    print_string(printer->output, spirv_string_at(words));
  else
    for (uint32_t index = 0; index < operand.word_count; index++)
      print_number(printer->output, words[index]);
}

void spirv_print_text(const struct spirv_module *module, struct text *output) {
  struct printer printer = {module, output};
  for (unsigned index = 0; index < SPIRV_HEADER_WORDS; index++)
    print_number(output, module->words[index]);
  text_append(output, "\n", 1);
  SPIRV_FOR_EACH (instruction, module, module->all) {
    const SpvOp opcode = instruction.opcode;
    if (opcode == SpvOpFunction || opcode == SpvOpLabel || opcode == SpvOpFunctionEnd)
      text_append(output, "\n", 1);
    print_number(output, instruction.end - instruction.offset);
    print_name(output, spirv_opcode_entry(opcode)->text_name);
    if (instruction.type)
      print_number(output, instruction.type);
    if (instruction.result)
      print_number(output, instruction.result);
    spirv_visit_operands(module, instruction, print_operand, &printer);
    text_append(output, "\n", 1);
  }
}
