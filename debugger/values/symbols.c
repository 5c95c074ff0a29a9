#include "debugger/values/symbols.h"

#include "runtime/demangle.h"
#include "runtime/place.h"

#include <string.h>
#include <sys/stat.h>

enum { FUNCTION_SCOPE_LINE = 8 };

static struct spirv_line start_of(struct spirv_debug function) {
  return (struct spirv_line){spirv_debug_string(spirv_debug_operand(function, SYMBOL_SOURCE), 0),
                             spirv_debug_number(function, SYMBOL_LINE)};
}

static void add_line(struct symbols *symbols, struct map *known, struct spirv_line line) {
  uint64_t *is_known =
      map_slot(symbols->arena, known, hash_bytes(line.line, &line.file, sizeof line.file));
  if (!*is_known && line.line)
    VECTOR_PUSH(symbols->arena, &symbols->lines, line);
  *is_known = true;
}

static void add_entity(struct symbols *symbols, struct spirv_debug entity) {
  switch (entity.number) {
  case SPIRV_DEBUG(DebugGlobalVariable):
    VECTOR_PUSH(symbols->arena, &symbols->globals, entity.id);
    break;
  case SPIRV_DEBUG(DebugLocalVariable):
    VECTOR_PUSH(symbols->arena, &symbols->locals, entity.id);
    break;
  case SPIRV_DEBUG(DebugFunction):
    VECTOR_PUSH(symbols->arena, &symbols->functions, entity.id);
    break;
  case SPIRV_DEBUG(DebugTypedef):
  case SPIRV_DEBUG(DebugTypeEnum):
  case SPIRV_DEBUG(DebugTypeComposite):
    VECTOR_PUSH(symbols->arena, &symbols->named_types, entity.id);
    break;
  default: break;
  }
}

static void read_module(void *context) {
  struct symbols *symbols = context;
  const struct spirv_module *module = symbols->module;
  struct spirv_position position = {0};
  struct map known = {0};
  SPIRV_FOR_EACH (instruction, module, module->all) {
    add_entity(symbols, spirv_debug_decode(module, instruction));
    if (instruction.opcode == SpvOpLabel)
      position = (struct spirv_position){0};
    spirv_position_advance(module, &position, instruction);
    if (instruction.offset >= module->globals.end && spirv_position_has_line(&position) &&
        spirv_is_executed(module, instruction) && instruction.opcode != SpvOpPhi)
      add_line(symbols, &known, position.line);
  }
  VECTOR_FOR_EACH (function, &symbols->functions)
    add_line(symbols, &known, start_of(spirv_debug_find(module, *function)));
  if (symbols->locals.count || symbols->globals.count)
    return;
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (instruction.opcode == SpvOpVariable && instruction.operands[0] != SpvStorageClassInput)
      VECTOR_PUSH(symbols->arena, &symbols->globals, instruction.result);
}

struct symbols *symbols_create(const struct spirv_module *module, struct error *error) {
  struct symbols *symbols = ARENA_CREATE_OWNER(struct symbols);
  if (!symbols) {
    error_out_of_memory(error);
    return NULL;
  }
  symbols->module = module;
  symbols->types = (struct source_types){symbols->arena, module};
  if (arena_guard(symbols->arena, read_module, symbols, error))
    return symbols;
  symbols_destroy(symbols);
  return NULL;
}

void symbols_destroy(struct symbols *symbols) {
  if (symbols)
    arena_destroy(symbols->arena);
}

const char *symbols_main_file(const struct symbols *symbols, const char *kernel) {
  struct spirv_line start;
  if (symbols_find_function(symbols, kernel, &start) && start.line &&
      !place_file_is_library(start.file))
    return start.file;
  VECTOR_FOR_EACH (line, &symbols->lines)
    if (!place_file_is_library(line->file))
      return line->file;
  return symbols->lines.count ? symbols->lines.items[0].file : NULL;
}

static bool ends_with_path(const char *path, const char *end) {
  while (text_skip(&end, "./"))
    continue;
  const size_t length = strlen(path), end_length = strlen(end);
  return end_length <= length && strcmp(path + length - end_length, end) == 0 &&
         (end_length == length || path[length - end_length - 1] == '/');
}

// An editor gives a whole path where the module may have a relative one.
static bool names_file(const char *typed, const char *file) {
  struct stat left, right;
  if (ends_with_path(file, typed))
    return true;
  if (stat(typed, &left) == 0 && stat(file, &right) == 0)
    return left.st_dev == right.st_dev && left.st_ino == right.st_ino;
  return ends_with_path(typed, file);
}

bool symbols_find_line(const struct symbols *symbols, const char *file, uint32_t line,
                       struct spirv_line *found, struct error *error) {
  if (!symbols->lines.count)
    return error_set(error,
                     "%s has no line information; break at a function, or at an id such as %%12",
                     symbols->module->name);
  const char *judged = NULL;
  bool is_named = false, has_file = false;
  *found = (struct spirv_line){0};
  VECTOR_FOR_EACH (candidate, &symbols->lines) {
    if (candidate->file != judged)
      is_named = names_file(file, candidate->file);
    judged = candidate->file;
    has_file |= is_named;
    if (is_named && candidate->line >= line && (!found->file || candidate->line < found->line))
      *found = *candidate;
  }
  if (!has_file)
    return error_set(error, "the program has no code from a file '%s'", file);
  return found->file || error_set(error, "%s has no code at line %u or after it", file, line);
}

bool symbols_names_function(const char *typed, const char *function) {
  const char *rest = function;
  if (text_skip(&rest, typed) && (!*rest || *rest == '<'))
    return true;
  return function[0] == '_' && function[1] == 'Z' && demangle_is_name_of(typed, function);
}

bool symbols_find_function(const struct symbols *symbols, const char *name,
                           struct spirv_line *start) {
  const struct spirv_module *module = symbols->module;
  *start = (struct spirv_line){0};
  VECTOR_FOR_EACH (id, &symbols->functions) {
    const struct spirv_debug function = spirv_debug_find(module, *id);
    if (symbols_names_function(name, spirv_debug_string(function, SYMBOL_NAME))) {
      *start = start_of(function);
      return true;
    }
  }
  for (size_t index = 0; index < module->function_count; index++) {
    const char *function = spirv_function_name(module, module->functions[index].id);
    if (function && module->functions[index].block_count && symbols_names_function(name, function))
      return true;
  }
  return false;
}

bool symbols_function_starts_at(const struct symbols *symbols, spirv_id function,
                                struct spirv_line line) {
  const struct spirv_debug entity = spirv_debug_find(symbols->module, function);
  const struct spirv_line start = start_of(entity);
  return (start.line == line.line ||
          spirv_debug_number(entity, FUNCTION_SCOPE_LINE) == line.line) &&
         strcmp(start.file, line.file) == 0;
}

static bool has_name(struct spirv_debug entity, const char *name) {
  return strcmp(spirv_debug_string(entity, SYMBOL_NAME), name) == 0;
}

const struct source_type *symbols_find_type(struct symbols *symbols, const char *name) {
  VECTOR_FOR_EACH (id, &symbols->named_types)
    if (has_name(spirv_debug_find(symbols->module, *id), name))
      return source_type_of(&symbols->types, *id);
  return NULL;
}

const struct source_type *symbols_parameter_type(struct symbols *symbols, const char *kernel,
                                                 const char *name) {
  VECTOR_FOR_EACH (id, &symbols->locals) {
    const struct spirv_debug variable = spirv_debug_find(symbols->module, *id);
    if (has_name(variable, name) && has_name(spirv_debug_parent(variable), kernel))
      return source_type_of(&symbols->types, spirv_debug_id(variable, SYMBOL_TYPE));
  }
  return NULL;
}

const struct source_type *symbols_find_enumerator(struct symbols *symbols, const char *name,
                                                  uint64_t *value) {
  VECTOR_FOR_EACH (id, &symbols->named_types) {
    if (spirv_debug_find(symbols->module, *id).number != SPIRV_DEBUG(DebugTypeEnum))
      continue;
    const struct source_type *type = source_type_of(&symbols->types, *id);
    for (size_t index = 0; index < type->count; index++) {
      *value = type->enumerators[index].value;
      if (strcmp(type->enumerators[index].name, name) == 0)
        return type;
    }
  }
  return NULL;
}

const struct source_type *symbols_element_type(struct symbols *symbols,
                                               struct element_type element) {
  const enum source_kind kind = scalar_is_float(element.scalar)    ? SOURCE_FLOAT
                                : scalar_is_signed(element.scalar) ? SOURCE_SIGNED
                                                                   : SOURCE_UNSIGNED;
  const struct source_type *scalar = source_number(kind, scalar_size(element.scalar));
  return element.count > 1 ? source_sequence(&symbols->types, SOURCE_VECTOR, scalar, element.count)
                           : scalar;
}
