// Where the numbers and pointers of a kernel's arguments lie, as its SPIR-V types tell. The arena
// that a layout was read in owns it.
#pragma once

#include "base/vector.h"
#include "runtime/signature.h"

enum field_kind { FIELD_NUMBER, FIELD_BOOL, FIELD_POINTER };

struct field {
  enum field_kind kind;
  size_t offset;
  enum scalar_type scalar;
  const struct layout *target; // what a pointer leads to, or NULL if it can only be null
};

// One value, or one element of a buffer.
struct layout {
  size_t size; // 0 if the type is not known
  struct element_type element;
  VECTOR(struct field) fields; // none for a number or a vector, which `element` describes
};

// One for each parameter. `module` may be NULL, and then none has fields. NULL if memory runs out.
const struct layout *layouts_read(struct arena *arena, const struct spirv_module *module,
                                  const struct signature *signature);
