// Copies a module instruction by instruction, letting a step write others in place of some.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "spirv/legalize.h"

typedef VECTOR(uint32_t) word_list;

struct rewriter {
  struct arena *arena;
  const struct spirv_module *module; // the original
  struct spirv_instruction original; // the instruction being replaced
  word_list globals, functions;
  spirv_id bound;
  struct bytes_map declared; // the new types, by their words
  struct map pointees;       // from an untyped pointer to what it is known to point to
};

struct legalizing_step {
  bool (*is_needed_by)(struct spirv_instruction declaration);
  void (*prepare)(struct rewriter *rewriter); // may be NULL
  void (*rewrite)(struct rewriter *rewriter, struct spirv_instruction instruction);
};

extern const struct legalizing_step LEGALIZE_SMALL_FLOATS, LEGALIZE_VECTORS, LEGALIZE_POINTERS;

// Writes the opcode, type, result and operands, in the section of the original.
void rewriter_emit(struct rewriter *rewriter, struct spirv_instruction instruction);

// A new value made from one other.
spirv_id rewriter_apply(struct rewriter *rewriter, SpvOp opcode, spirv_id type, spirv_id operand);

// Gives the instruction its own copy of its operands, and returns that to be changed.
uint32_t *rewriter_edit(struct rewriter *rewriter, struct spirv_instruction *instruction);

// A type, declared once.
spirv_id rewriter_type(struct rewriter *rewriter, SpvOp opcode, const uint32_t *operands,
                       uint32_t count);
#define REWRITER_TYPE(rewriter, opcode, ...)                                                       \
  rewriter_type(rewriter, opcode, (const uint32_t[]){__VA_ARGS__},                                 \
                COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

// The component type of any kind of vector or cooperative matrix, or else the type itself.
spirv_id legalize_component_type(const struct spirv_module *module, spirv_id type);

// A type of the same shape as `model`, with other components.
spirv_id rewriter_type_like(struct rewriter *rewriter, spirv_id model, spirv_id component);

// The number of an OpenCL.std instruction, or UINT32_MAX for any other.
uint32_t legalize_opencl_number(const struct spirv_module *module,
                                struct spirv_instruction instruction);
