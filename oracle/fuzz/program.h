// A generated kernel, as a tree that can be written in OpenCL C or in LLVM IR.
//
// Every tree is well defined: operations guard their own operands, indexes wrap and loops count
// down. So the reducer may drop any statement, or put any leaf in the place of an expression.
// A program lives in its arena, and all of this is used under arena_guard.
//
//     kernel void k(global const ulong *in, global ulong *out, global uint *cells [, two pipes])
//
// Work-item i reads `in` from i on, and owns row i of `out`. Only atomics touch `cells`.
#pragma once

#include "base/arena.h"
#include "oracle/fuzz/fuzz.h"

#define PROGRAM_GROUP_SIZE 12 // not a power of two, so that batches have a tail
#define PROGRAM_ROW_WORDS 256

enum {
  PROGRAM_ITEMS = 2 * PROGRAM_GROUP_SIZE,
  PROGRAM_INPUT_OFFSETS = 16,
  PROGRAM_VARIABLES = 5,
  PROGRAM_FIELDS = 3,
  PROGRAM_DEPTH = 3, // of statements
  NODE_OPERANDS = 4,
  NODE_BODIES = 3,
};

// LLVM's integers count as unsigned.
struct value_type {
  uint8_t bits, length; // a scalar has length 1
  bool is_float, is_signed;
};

enum node_kind {
  NODE_CONSTANT,
  NODE_INPUT,    // `index` is the offset; with `variant`, all work-items read the same
  NODE_COUNTER,  // of the innermost loop, or 0 outside one
  NODE_VARIABLE, // `index` says which
  NODE_FIELD,    // operands: the array index, and perhaps which of the two records
  NODE_OPERATION,

  NODE_ASSIGN,
  NODE_OUTPUT,
  NODE_EFFECT,    // of an operation with no result
  NODE_SET_FIELD, // operands as for NODE_FIELD, and the value third
  NODE_COPY,      // one record to the other
  NODE_IF,
  NODE_SWITCH,
  NODE_LOOP,  // its operand counts the turns; without one, all work-items make as many
  NODE_GRAPH, // three blocks that jump among themselves, entered at either of two
  NODE_BREAK, // these three if their operand holds
  NODE_CONTINUE,
  NODE_RETURN,
  NODE_KIND_COUNT,
};

struct node {
  enum node_kind kind;
  struct value_type type;
  const struct fuzz_rule *rule; // of an operation, and
  const char *name;             // which of the rule's names it is
  unsigned index;
  bool variant;  // for an operation: it is a function of its own; for a loop: it has a hint
  uint64_t dice; // decides all that the other members leave open
  struct node *operands[NODE_OPERANDS];
  struct node *bodies[NODE_BODIES];
  struct node *next; // the statement after this one
};

struct program_field {
  struct value_type type;
  unsigned length;
};

// What the kernels of one module have in common.
struct dialect {
  enum fuzz_language language;
  bool optimized, has_pipes; // for OpenCL C
  bool typed_pointers;       // for LLVM IR
  bool optimized_after;      // the round trip goes through opt -O2
};

struct program {
  struct arena *arena;
  struct dialect dialect;
  uint64_t number;
  struct value_type variables[PROGRAM_VARIABLES];
  struct program_field fields[PROGRAM_FIELDS]; // of the two private records
  bool packed, blocks_reversed;
  bool has_random_output; // `out` starts as random bits, which shows a lost store, or else as zeros
  struct node *body;
};

// The same seed gives the same program. `features` are enum fuzz_feature; it takes some of them.
struct program *program_generate(struct arena *arena, struct dialect dialect, unsigned features,
                                 uint64_t seed);

// One module. A lone kernel is named "k", and the others "k" and their program's number.
const char *program_write_module(struct arena *arena, struct program *const *programs,
                                 size_t count);

bool node_has_result(const struct node *node); // of an expression

// What an operation or a statement is called in a cause, or NULL for what any kernel has.
const char *node_label(const struct node *node);

// What a label may end with, to name only an operation on types that tools often get wrong: "@bool"
// for i1, "@odd" for widths and lengths that OpenCL lacks, and otherwise "".
const char *node_label_suffix(const struct node *node);

bool label_exists(const char *label); // with or without a suffix
bool value_type_is_standard(
    struct value_type type); // 8, 16, 32 or 64 bits, in a length of OpenCL's

// Calls `visit` on each node of a list and all below, parents first.
void node_walk(struct node *list, void (*visit)(struct node *node, void *context), void *context);

struct usage {
  unsigned read, written; // a bit for each variable
  unsigned fields_written;
  bool records; // they are used at all
};

struct usage node_usage(struct node *list);

static inline bool value_types_equal(struct value_type a, struct value_type b) {
  return a.bits == b.bits && a.length == b.length && a.is_float == b.is_float &&
         a.is_signed == b.is_signed;
}
