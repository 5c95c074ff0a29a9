// Writes DWARF expressions, from the text that LLVM prints for them.
#include "translator/debug/writer.h"

#include <stdlib.h>
#include <string.h>

enum { OPERAND_LIMIT = 2, DWARF_SIGNED = 5, DWARF_UNSIGNED = 7 };

struct expression_step {
  struct debug_operation operation;
  uint32_t operands[OPERAND_LIMIT];
};

static const char *after_item(const char *text) {
  text += strcspn(text, ",)");
  return text + strspn(text, ", ");
}

// False if it needs more than a word.
static bool parse_operand(const char *text, bool is_signed, uint32_t *word) {
  static const char encoding[] = "DW_ATE_";
  if (strncmp(text, encoding, strlen(encoding)) == 0) {
    *word = text[strlen(encoding)] == 's' ? DWARF_SIGNED : DWARF_UNSIGNED;
    return true;
  }
  const uint64_t value = strtoull(text, NULL, 10);
  *word = (uint32_t)value;
  return value == (is_signed ? (uint64_t)(int32_t)*word : *word);
}

// Returns the text after the step, or NULL if the set cannot express it.
static const char *parse_step(const struct debug_writer *writer, const char *text,
                              struct expression_step *step) {
  struct debug_operation *operation = &step->operation;
  if (!debug_operation_named(text, strcspn(text, ",)"), operation) ||
      (operation->number > DEBUG_OPENCL(Fragment) && !writer->has_all_operations))
    return NULL;
  for (unsigned index = 0; index < operation->operand_count; index++) {
    text = after_item(text);
    const bool is_signed = operation->is_signed && index + 1 == operation->operand_count;
    if (!parse_operand(text, is_signed, &step->operands[index]))
      return NULL;
  }
  return after_item(text);
}

spirv_id debug_new_expression(struct debug_writer *writer, const char *operations) {
  struct expression_step step;
  for (const char *text = operations; *text != ')';) {
    text = parse_step(writer, text, &step);
    if (!text)
      return 0;
  }
  const size_t mark = debug_begin(writer, DEBUG_OPENCL(DebugExpression));
  for (const char *text = operations; *text != ')';) {
    text = parse_step(writer, text, &step);
    const size_t operation = debug_begin(writer, DEBUG_OPENCL(DebugOperation));
    debug_push_number(writer, step.operation.number);
    for (unsigned index = 0; index < step.operation.operand_count; index++)
      debug_push_number(writer, step.operands[index]);
    debug_push(writer, debug_end(writer, operation, NULL));
  }
  return debug_end(writer, mark, NULL);
}

spirv_id debug_expression(struct debug_writer *writer, const char *operations) {
  uint64_t *id =
      bytes_map_slot(writer->arena, &writer->expressions, operations, strlen(operations));
  if (!*id)
    *id = debug_new_expression(writer, operations);
  return *id;
}
