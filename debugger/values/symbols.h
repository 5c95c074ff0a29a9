// What a module says of its source, apart from any run: lines, functions, types and the variables
// outside functions. It borrows the module, and its arena owns the rest.
#pragma once

#include "base/vector.h"
#include "runtime/scalar.h"
#include "spirv/debug.h"
#include "spirv/source_types.h"

// The operands that functions and variables start with.
enum { SYMBOL_NAME, SYMBOL_TYPE, SYMBOL_SOURCE, SYMBOL_LINE };

struct symbols {
  struct arena *arena;
  const struct spirv_module *module;
  struct source_types types;
  VECTOR(struct spirv_line) lines; // those that have code, or start a function
  VECTOR(spirv_id) globals;        // DebugGlobalVariables, and then named OpVariables
  VECTOR(spirv_id) locals, functions, named_types;
  struct map id_names; // "%12", once asked for
};

struct symbols *symbols_create(const struct spirv_module *module, struct error *error);
void symbols_destroy(struct symbols *symbols); // accepts NULL

// The file that the user most likely means by a bare line number, or NULL if there are no lines.
const char *symbols_main_file(const struct symbols *symbols, const char *kernel);

// The first line with code from `line` on. `file` is a path, or the end of one.
bool symbols_find_line(const struct symbols *symbols, const char *file, uint32_t line,
                       struct spirv_line *found, struct error *error);

// Whether a function has this name. `start` gets its first line, or zeros.
bool symbols_find_function(const struct symbols *symbols, const char *name,
                           struct spirv_line *start);

// The user may leave out a template's arguments, and need not mangle.
bool symbols_names_function(const char *typed, const char *function);

// Whether a DebugFunction's heading is on this line.
bool symbols_function_starts_at(const struct symbols *symbols, spirv_id function,
                                struct spirv_line line);

// These need the arena's guard. All but the first give NULL if there is no such thing.
const struct source_type *symbols_element_type(struct symbols *symbols,
                                               struct element_type element);
const struct source_type *symbols_find_type(struct symbols *symbols, const char *name);
const struct source_type *symbols_parameter_type(struct symbols *symbols, const char *kernel,
                                                 const char *name);
const struct source_type *symbols_find_enumerator(struct symbols *symbols, const char *name,
                                                  uint64_t *value);
