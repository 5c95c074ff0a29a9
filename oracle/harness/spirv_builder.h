// Writes a harness into SPIR-V. The module's functions are copied one by one, with additions, and
// writer_assemble then joins them to its other sections. Every id keeps its meaning.
#pragma once

#include "base/map.h"
#include "oracle/harness/common.h"
#include "spirv/module.h"

typedef VECTOR(uint32_t) word_list;

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

struct added_kernel {
  spirv_id function;
  const char *name;
  spirv_id replaced; // the function that has been this entry point, or 0
};

struct harness_writer {
  struct builder builder;
  const struct spirv_module *module;
  spirv_id bound, opencl_set;
  word_list capabilities, globals, code; // the additions, and every function that has a body
  word_list formats;                     // the ids of the variables that hold them
  word_list waiting, printed;            // variables that no code uses
  VECTOR(struct added_kernel) kernels;
  struct bytes_map declarations; // types and constants, by their words
  struct map types;              // of the new values
  struct map numbers;            // from a new number type to its struct type_facts
  struct map defined;            // imports that the harness defines
};

// spirv_builder.c
void writer_begin(struct harness_writer *writer, struct arena *arena,
                  const struct spirv_module *module);
void words_append(struct arena *arena, word_list *list, const uint32_t *words, size_t count);
void writer_copy(struct harness_writer *writer, struct spirv_instruction instruction);
// Adds to the code, and gives the result if the opcode has one.
spirv_id writer_emit(struct harness_writer *writer, SpvOp opcode, spirv_id type,
                     const uint32_t *operands, size_t count);
// A type or a constant, declared once.
spirv_id writer_declare(struct harness_writer *writer, SpvOp opcode, spirv_id type,
                        const uint32_t *operands, size_t count);
spirv_id writer_u32(struct harness_writer *writer, uint32_t number);

// What a typed pointer of the module leads to, or 0.
spirv_id writer_pointee(const struct harness_writer *writer, spirv_id pointer);
bool writer_has_attribute(const struct harness_writer *writer, spirv_id parameter,
                          SpvFunctionParameterAttribute attribute);

bool instruction_is_debug(const struct spirv_module *module, struct spirv_instruction instruction);

// Prints the variables that wait for it, if there are any.
void writer_print_variables(struct harness_writer *writer);

// spirv_discarded.c and spirv_wrapper.c. Each gives the changes that it made.
unsigned writer_print_discarded(struct harness_writer *writer, struct spirv_range body,
                                const char *name);
unsigned writer_add_wrapper(struct harness_writer *writer, const struct spirv_function *function,
                            const char *name);
void writer_add_variables_kernel(struct harness_writer *writer, const char *name);

// spirv_sections.c
void writer_assemble(struct harness_writer *writer, struct text *binary);
