// Says where an instruction is. It also serves a module that is only partly loaded.
#include "spirv/index.h"
#include "spirv/lines.h"

// A mangled name can be longer than a whole message, and must leave room for the cause.
enum { SHOWN_LENGTH = 400 };

static const struct spirv_function *enclosing_function(const struct spirv_module *module,
                                                       uint32_t offset) {
  for (size_t index = 0; index < module->function_count; index++) {
    const struct spirv_function *function = &module->functions[index];
    if (offset >= function->range.begin && offset < function->range.end)
      return function;
  }
  return NULL;
}

static void append_line(struct text *place, const struct spirv_module *module,
                        const struct spirv_function *function, uint32_t offset) {
  struct spirv_line line = {0};
  const struct spirv_range before = {function->range.begin, offset};
  SPIRV_FOR_EACH (instruction, module, before) {
    spirv_line_of(module, instruction, &line);
    if (instruction.opcode == SpvOpNoLine || spirv_is_terminator(instruction.opcode))
      line.file = NULL;
  }
  if (line.file)
    text_format(place, "%.*s:%u:%u: ", SHOWN_LENGTH, line.file, line.line, line.column);
}

static void append_function(struct text *place, const struct spirv_module *module, spirv_id id) {
  const struct spirv_entry_point *entry_point = spirv_entry_point_of(module, id);
  const char *name = entry_point ? entry_point->name : spirv_linkage(module, id, NULL);
  if (!name)
    name = spirv_name(module, id);
  if (name)
    text_format(place, "in function %.*s, ", SHOWN_LENGTH, name);
  else
    text_format(place, "in function %%%u, ", id);
}

static void append_instruction(struct text *place, const struct spirv_module *module,
                               struct spirv_instruction instruction) {
  if (instruction.result)
    text_format(place, "%%%u = ", instruction.result);
  text_append_string(place, spirv_opcode_name(instruction.opcode));
  if (instruction.opcode == SpvOpExtInst) {
    const enum spirv_set set = spirv_set_of(module, instruction.operands[0]);
    text_format(place, " %s", spirv_extended_name(set, instruction.operands[1]));
  }
  if (!instruction.result)
    text_format(place, " at word %u", instruction.offset);
}

static void describe(const struct spirv_module *module, struct spirv_instruction instruction,
                     struct error *error, const char *format, va_list arguments) {
  struct text place = {0};
  const struct spirv_function *function = enclosing_function(module, instruction.offset);
  if (function) {
    append_line(&place, module, function, instruction.offset);
    append_function(&place, module, function->id);
  }
  if (instruction.offset)
    append_instruction(&place, module, instruction);
  error_set_list(error, format, arguments);
  if (place.size)
    error_prefix(error, "%s", text_string(&place));
  error_prefix(error, "%s", module->name);
  text_free(&place);
}

bool spirv_error(const struct spirv_module *module, struct spirv_instruction instruction,
                 struct error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  describe(module, instruction, error, format, arguments);
  va_end(arguments);
  return false;
}

void spirv_fail(struct arena *arena, const struct spirv_module *module,
                struct spirv_instruction instruction, const char *format, ...) {
  struct error error;
  va_list arguments;
  va_start(arguments, format);
  describe(module, instruction, &error, format, arguments);
  va_end(arguments);
  arena_fail(arena, "%s", error.message);
}
