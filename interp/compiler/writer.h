// Shared by the files that write a kernel's regions as C. All of it runs under the arena's guard.
//
// Each register of the lane code is a C variable, and each op a statement that does for one vector
// of lanes what its handler does for all. So the interpreter can take over wherever a region ends.
#pragma once

#include "interp/compiler/regions.h"

// What the source needs before its regions.
struct needs {
  bool rows[IR_OP_COUNT][2][2][4]; // as the handlers are, and then by width_number
  bool accesses[4][4];             // by width_number, and the logarithm of a component's size
  bool widths[4];
};

static inline size_t width_number(uint32_t width) {
  return width == 1 ? 0 : (size_t)__builtin_ctz(width) - 2;
}

struct c_variable {
  struct operand operand;
  bool is_written; // by the ops so far, or anywhere in a loop
  bool is_output;  // a uniform value that is stored when all lanes are through
};

struct c_writer {
  struct arena *arena;
  const struct region_target *target;
  const struct code *code;
  struct needs *needs;

  const struct code_region *region;
  struct text *setup, *body; // before the loop over vectors, and within it
  struct map variable_numbers;
  VECTOR(struct c_variable) variables;
  struct bytes_map views; // by the expression that makes one: its number
  uint64_t view_count;
};

#define WRITE(writer, ...) text_format((writer)->body, __VA_ARGS__)

// variables.c
void variables_begin(struct c_writer *writer);
bool variable_is_vector(const struct c_writer *writer, struct operand operand);
const char *variable_type(const struct c_writer *writer, uint32_t size, bool is_vector);
bool variable_is_fixed(struct c_writer *writer, struct operand operand); // in the whole region

// An expression for the operand: as it is, or spread over a vector.
const char *variable_read(struct c_writer *writer, struct operand operand);
const char *variable_read_as(struct c_writer *writer, struct operand operand, bool is_vector);
void variable_write(struct c_writer *writer, struct step_result result, const char *expression);

// Through the interpreter's own register, around a call. `variable_place` is an lvalue.
void variable_hand_over(struct c_writer *writer, struct operand operand);
const char *variable_place(const struct c_writer *writer, struct operand operand);

// Stores what the region has written and op number `exit`, or one after it, needs.
void variables_store(struct c_writer *writer, uint32_t exit, bool is_last_lane);
void variables_declare_uniform(struct c_writer *writer, struct text *source);
void variables_declare_per_vector(struct c_writer *writer, struct text *source);
void variables_finish(struct c_writer *writer);

// rows.c. These give an expression: of an operation, of what an op or its comparison computes from
// the given arguments, and of that from its own registers.
const char *rows_call(struct c_writer *writer, enum ir_op operation, uint32_t result_size,
                      uint32_t first_size, uint32_t width, const char *const arguments[3]);
const char *rows_compute(struct c_writer *writer, uint32_t op, uint32_t result_size, uint32_t width,
                         const char *const arguments[3]);
const char *rows_apply(struct c_writer *writer, uint32_t op, struct operand result);
void rows_define(const struct needs *needs, uint32_t width, struct text *source);

// accesses.c
void accesses_write(struct c_writer *writer, uint32_t op);
const char *accesses_view(struct c_writer *writer,
                          uint32_t op); // of a root that is not in the index

// Opens the block for lanes that are all sound, each at its distance `each` from `view.data`.
void accesses_check_atomic(struct c_writer *writer, uint32_t op);

// atomics.c
void atomics_write(struct c_writer *writer, uint32_t op);

// iterations.c. Writes nothing unless the loop suits it.
void iterations_write(struct c_writer *writer, uint32_t latch);

// control.c. Appends the function of writer->region.
void control_write_region(struct c_writer *writer, size_t number, struct text *source);
