// Where work-items run one at a time, a simple loop runs several iterations as one vector.
//
// The vector is a try: it reads and computes into variables of its own, and writes last. If one of
// its iterations would leave the loop, or an access is not a line within bounds, or a write touches
// what another iteration uses, nothing has happened yet and the scalar loop takes over.
//
// The loop may hold others that write nothing and go round alike in all its iterations, as the dot
// products of a matrix's row do. Each sum then keeps its order, in a lane of its own.
//
// All of it runs under the guard of the writer's arena.
#pragma once

#include "interp/compiler/writer.h"

// In rising order: an operation's result is of the highest kind among its operands.
enum term_kind {
  KIND_INVARIANT, // a scalar that is the same in all the iterations
  KIND_LINEAR,    // a vector that likely grows by a constant
  KIND_VECTOR,
  KIND_SERIAL, // a scalar that needs the iteration before, as a sum does
};

// A value that is `first + iteration * step` if `holds` is true. Both are scalar C expressions.
struct linear_value {
  const char *first, *holds;
  int64_t step;
};

// What a register has at some point of the try.
struct iteration_term {
  enum term_kind kind;
  const char *name;
  struct linear_value progression; // unless the kind is above KIND_LINEAR
};

// The bytes of an access, as C expressions.
struct iteration_span {
  const char *start, *size;
  uint32_t line_bytes; // 0 unless they are one line
  bool is_write;
};

struct vectorizing_attempt {
  struct c_writer *writer;
  uint32_t width;
  uint32_t depth;   // of inner loops around the op at hand
  struct map terms; // by register
  VECTOR(struct iteration_span) spans;
  size_t vector_count, serial_count; // of operations
  // In the order in which they run. A `break` among the first gives the try up.
  VECTOR(const char *) trying, writing, in_turn;
};

#define FORMAT(attempt, ...) arena_format((attempt)->writer->arena, __VA_ARGS__)
#define ADD(attempt, list, ...)                                                                    \
  VECTOR_PUSH((attempt)->writer->arena, &(attempt)->list, FORMAT(attempt, __VA_ARGS__))

static inline uint64_t term_key(struct operand operand) {
  return (uint64_t)operand.offset << 8 | operand.size;
}

static inline bool kind_is_vector(enum term_kind kind) {
  return kind == KIND_LINEAR || kind == KIND_VECTOR;
}

// iteration_terms.c
const char *term_type(const struct vectorizing_attempt *attempt, uint32_t size, bool is_vector);
struct iteration_term term_of(const struct vectorizing_attempt *attempt, struct operand operand);
void term_bind(struct vectorizing_attempt *attempt, struct operand operand,
               struct iteration_term term);
bool term_is_constant(const struct vectorizing_attempt *attempt, struct operand operand,
                      int64_t *value);

// The operand as an operation of the given kind takes it.
const char *term_use(const struct vectorizing_attempt *attempt, struct operand operand,
                     enum term_kind kind);

// What an op, or its comparison, computes. Its name is an expression until it is declared.
struct iteration_term term_apply(struct vectorizing_attempt *attempt, uint32_t op, uint32_t size);
struct iteration_term term_declare(struct vectorizing_attempt *attempt, uint32_t size,
                                   struct iteration_term term);

// The distance of an access from its root, whose parts are at most linear; see enum ir_address.
struct linear_value term_distance(const struct vectorizing_attempt *attempt,
                                  const struct memory_op *memory);

// iteration_accesses.c. False if the access does not suit a try.
bool iteration_add_access(struct vectorizing_attempt *attempt, uint32_t op);
