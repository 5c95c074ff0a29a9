// OpenCL C's builtin functions and the SPIR-V that each stands for: one table, read both ways.
// Conversions and the vector loads and stores spell sizes and rounding in their names, so their
// rows hold the name without those.
#pragma once

#include "spirv/grammar.h"

// How a call's arguments become operands. `code` is an opcode unless the family says otherwise.
enum builtin_family {
  BUILTIN_EXTENDED,      // code: in OpenCL.std; scalars widen to the result's vector length
  BUILTIN_VECTOR_MEMORY, // code: in OpenCL.std; vloadn, vstore_half_r and the like
  BUILTIN_VARIABLE,      // code: SpvBuiltIn; an argument picks the component
  BUILTIN_PLAIN,         // the arguments are the operands
  BUILTIN_RELATIONAL,    // gives 1 for a scalar and -1 in a vector, where SPIR-V has a bool
  BUILTIN_ANY_ALL,       // tests sign bits, where SPIR-V takes bools
  BUILTIN_BARRIER,       // (flags[, scope]); `scope` is the execution scope
  BUILTIN_FENCE,         // (flags[, order, scope]); `variant` is the ordering when none is given
  BUILTIN_ATOMIC_LEGACY, // atomic_NAME and atom_NAME; the row holds the first
  BUILTIN_ATOMIC,        // atomic_NAME and atomic_NAME_explicit; the row holds the first
  BUILTIN_GROUP, // `scope`, then `variant` if it takes a group operation, then the arguments
  BUILTIN_ASYNC_COPY,
  BUILTIN_PIPE,          // as clang lowers it: __read_pipe_2. Group forms have a `scope`
  BUILTIN_ADDRESS_SPACE, // `variant` is the storage class, for to_global and the like
  BUILTIN_IMAGE_READ,    // also OpImageSampleExplicitLod, when there is a sampler
  BUILTIN_IMAGE_WRITE,
  BUILTIN_IMAGE_QUERY, // `variant` is an enum image_query
  BUILTIN_NDRANGE,     // `variant` is the number of dimensions
  BUILTIN_ENQUEUE,     // takes a block, as clang lowers it: __enqueue_kernel_basic
  BUILTIN_DOT_PRODUCT, // of integers; `variant` is 1 for the packed forms
};

enum image_query { QUERY_WHOLE, QUERY_WIDTH, QUERY_HEIGHT, QUERY_DEPTH, QUERY_DIM, QUERY_LAYERS };

// The types that a row is for: those of the first parameter, or of what it points to. For an image
// it is the texel, and for an integer dot product both factors.
enum number_kind {
  NUMBER_UNKNOWN,
  NUMBER_SIGNED = 1,
  NUMBER_UNSIGNED = 2,
  NUMBER_FLOAT = 4,
  NUMBER_INTEGER = NUMBER_SIGNED | NUMBER_UNSIGNED,
  NUMBER_ANY = NUMBER_INTEGER | NUMBER_FLOAT,
};

enum { BUILTIN_NO_SCOPE = 0xff, BUILTIN_NO_OPERATION = 0xff };

struct builtin {
  const char *name;
  uint8_t family;  // enum builtin_family
  uint8_t numbers; // enum number_kind
  uint16_t code;
  // What a mangled name needs and SPIR-V does not say, as a letter for each parameter; the last
  // letter repeats, and NULL means "g".
  //   g  the row's own kind (signed if it serves both), or a pointer to that
  //   s  signed, or a pointer to signed       u  unsigned, or a pointer to unsigned
  //   c  a pointer to const g                 v  a pointer to volatile g
  //   b  an int in OpenCL C that is a bool in SPIR-V
  //   o  a pointer to void
  const char *parameters;
  uint8_t scope; // SpvScope, for barriers, groups and pipes
  uint8_t variant;
};

// NULL past the end. Of rows with the same code, the first is the one to write.
const struct builtin *builtin_at(size_t index);

// The first row of that name that serves one of `numbers`, or NULL.
const struct builtin *builtin_named(const char *name, size_t length, enum number_kind numbers);

// Each gives the first row with that code, or NULL.
const struct builtin *builtin_of_extended(uint32_t number);
const struct builtin *builtin_of_variable(SpvBuiltIn variable);
const struct builtin *builtin_of_opcode(SpvOp opcode);

// For the families with scopes. `operation` is a SpvGroupOperation or BUILTIN_NO_OPERATION.
const struct builtin *builtin_of_group(SpvOp opcode, SpvScope scope, uint32_t operation);

// The letter of a parameter.
char builtin_parameter(const struct builtin *builtin, size_t index);

// OpenCL C's enumerations beside SPIR-V's. Each list ends with the pair to use for any other value.
struct builtin_pair {
  uint32_t opencl, spirv;
};

enum { BUILTIN_FENCE_FLAG_COUNT = 3, BUILTIN_ORDER_COUNT = 5, BUILTIN_SCOPE_COUNT = 5 };

extern const struct builtin_pair builtin_fence_flags[BUILTIN_FENCE_FLAG_COUNT]; // bits
extern const struct builtin_pair builtin_orders[BUILTIN_ORDER_COUNT];
extern const struct builtin_pair builtin_scopes[BUILTIN_SCOPE_COUNT];

// What OpenCL adds to SPIR-V's image channel orders and data types.
enum { BUILTIN_CHANNEL_ORDER_BASE = 0x10B0, BUILTIN_CHANNEL_TYPE_BASE = 0x10D0 };

// "rte", "rtz", "rtp" and "rtn", by SpvFPRoundingMode.
extern const char builtin_rounding_names[4][4];
