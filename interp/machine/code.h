// Lane code: what the handlers execute. The kernel's arena owns it, and it never changes.
//
//   op          | handler | result | a | b | c | detail |      operands are offsets into registers
//
//   registers   | constants | loop records | uniform values | rows of 32 bits | of 64 | shapes |
//
// A uniform value takes 8 bytes. A row holds one value for each lane, and a handler runs over the
// chunks of it that have an active lane. Arithmetic ignores the mask within a chunk; memory, calls
// and the moves into a join obey it.
//
// Ops stand in an order in which only a loop leads backwards. When lanes split, those bound for
// the later op wait there, and a batch always runs the lanes that are furthest behind. So lanes
// meet again at the first op that their paths share.
#pragma once

#include "interp/machine/batch.h"

// Returns the op to go on with, or NULL when the batch leaves off.
typedef const struct op *handler(const struct op *op, uint8_t *registers, struct batch *batch,
                                 uint32_t chunks);

struct op {
  handler *run;
  uint32_t result, a, b, c;
  union {
    const struct memory_op *memory;
    const struct call_op *call;
    const struct meet_op *meet;
    const struct loop_op *loop;
  };
};

enum { REGISTER_ALIGNMENT = 64 };

// The part of a kernel argument that an input holds. A size of 0 is a pointer or a handle.
struct argument_piece {
  uint32_t argument, offset, size;
};

struct code {
  const struct op *prologue, *body;
  const struct step *steps; // one for each op, from the prologue on; see step.h
  uint32_t op_count;
  uint32_t lanes; // in a row
  uint32_t register_bytes, pending_capacity;
  const uint64_t *constants;
  size_t constant_count;

  const struct argument_piece *pieces; // input IR_INPUT_ARGUMENTS and up
  size_t piece_count;
  const struct ir_variable *const *variables; // the local and private ones that it uses
  size_t variable_count;
  uint32_t object_count; // arguments are numbered after these
  uint64_t local_bytes, private_bytes;

  bool uses_work_group; // local memory, a barrier or a collective
  bool uses_sub_groups, uses_active_lanes;
  bool communicates; // it has an atomic, a fence or a pipe operation
  bool cannot_be_packed;
  bool follows_addresses; // it makes pointers of addresses other than those in its arguments

  struct instruments instruments;
  const struct instrumentation *instrumentation; // that of the IR function
};

// What a SHAPE register holds: each lane's distance in bytes from the address of one of them.
enum pattern {
  PATTERN_AFFINE,    // one stride from each lane to the next
  PATTERN_RUNS,      // the same within each run of RUN_LANES lanes
  PATTERN_SCATTERED, // neither
  PATTERN_IRREGULAR, // too far apart for 32 bits
};

enum { RUN_LANES = 8 };

struct shape {
  uint64_t first; // the index in that lane
  enum pattern pattern;
  int32_t stride;
  int32_t low, high; // of the distances, unless affine
  uint32_t bits;     // set in any distance, for the alignment
  _Alignas(REGISTER_ALIGNMENT) int32_t distances[MAX_LANES]; // only code->lanes are there
};

// The details of ops.

struct memory_op {
  uint32_t root, offset, bias, shape; // registers; see enum ir_address
  struct operand index;               // size 0 if there is none
  enum ir_index kind;
  uint32_t scale;
  int64_t lowest, highest; // that a 32-bit index times the scale can be
  uint32_t size, count;    // bytes in the whole access, and components
  uint32_t alignment_mask;
  uint8_t space_bit;
  struct operand result; // of an atomic
  const struct ir_access *access;
  const struct place *place;
  // The operands after the address, or the results of a read. A component that nothing uses has
  // size 0, and a spare register.
  struct operand values[];
};

struct call_op {
  const struct ir_call *call; // or
  const struct ir_map *map;
  struct call arguments;
};

struct meet_op {
  const struct ir_collective *collective;
  struct meeting arguments;
  const uint32_t *loop_records; // whose counts tell one dynamic instance from another
  size_t loop_count;
  bool compares_arguments; // a barrier whose flags or scope are not constants
};

struct loop_record {
  uint64_t count, next_check;
  uint64_t window_end, epoch, hash; // see machine/watch.c
};

struct loop_op {
  const struct place *place;
  uint32_t record;
  const struct operand *state; // the phis that decide what an iteration does
  size_t state_count;
  bool polls, meets, reads_memory;
  bool has_counter; // in its state, which therefore does not repeat within any window
  bool is_endless;  // once it has gone round, it cannot be left
};
