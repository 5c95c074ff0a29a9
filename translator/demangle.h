// Reads the Itanium C++ names that clang gives to overloaded builtins. Results point into the name.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum mangled_base {
  MANGLED_UNKNOWN,
  MANGLED_VOID,
  MANGLED_BOOL,
  MANGLED_SIGNED,
  MANGLED_UNSIGNED,
  MANGLED_FLOAT,
  MANGLED_NAMED, // a struct, an enum or a handle
};

enum { MANGLED_POINTER_LIMIT = 3, MANGLED_PARAMETER_LIMIT = 24 };

// A scalar, a vector or a named type, behind any pointers. Qualifiers are dropped.
struct mangled_type {
  const char *name; // of a named type; it does not end in a zero byte
  uint16_t name_length;
  uint8_t base; // enum mangled_base
  uint8_t bits;
  uint8_t components; // 0 for a scalar
  uint8_t pointers;
  uint8_t spaces[MANGLED_POINTER_LIMIT + 1]; // where the base lives, then each pointer
};

struct demangled {
  const char *name; // without its namespaces; it does not end in a zero byte
  size_t name_length;
  bool is_mangled, is_nested;
  // As many as could be read, without any "void" or "...". The rest are MANGLED_UNKNOWN.
  struct mangled_type parameters[MANGLED_PARAMETER_LIMIT];
  size_t parameter_count;
  struct mangled_type result; // only a template's is mangled
};

// A symbol that is not mangled is its own name, and has no parameters.
void demangle(const char *symbol, struct demangled *result);
