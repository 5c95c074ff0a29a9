// What LLVM's C API has no getter or setter for, done through the printed IR. It is slow, so only
// modules that need it pay for it. Everything returned lives in the arena, under its guard.
#pragma once

#include "base/map.h"
#include "base/vector.h"

#include <llvm-c/Types.h>

// Those that a name can have without quotes or escapes.
extern const char printed_name_characters[];

struct printed_assembly {
  const char *text, *constraints;
  bool has_effects;
};

struct printed_assembly printed_assembly(struct arena *arena, LLVMValueRef assembly);

struct printed_attribute {
  const char *name, *value; // the value is "" if there is none
};

struct printed_attributes {
  VECTOR(struct printed_attribute) list;
};

struct printed_module {
  struct map variable_attributes; // a variable to its string attributes, as printed_attributes
  struct map attribute_names;     // the kind of an enum attribute in use, to its name
  struct map metadata_names;      // likewise for the kinds of metadata
};

struct printed_module printed_module(struct arena *arena, LLVMModuleRef module);

// A copy of the module with attributes added to its variables, or NULL if LLVM refuses it.
// `attributes` is as variable_attributes above. The caller disposes of both modules. The copy is
// made in `context`. If that is the module's own, its structs get numbers added to their names.
LLVMModuleRef printed_add_attributes(struct arena *arena, LLVMModuleRef module,
                                     LLVMContextRef context, const struct map *attributes);
