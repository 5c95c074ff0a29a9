// What each op of lane code does, as data. An op names only its handler, so the emitter keeps this
// beside it for the compiler. The kernel's arena owns it.
#pragma once

#include "interp/machine/code.h"

enum step_kind {
  STEP_OTHER, // a call, a barrier, an atomic and the like
  STEP_ARITHMETIC,
  STEP_MOVE, // under the mask if its operation is IR_KEEP
  STEP_INPUT,
  STEP_SHAPE,
  STEP_READ,
  STEP_WRITE,
  STEP_JUMP,
  STEP_BRANCH, // its operation is the comparison
  STEP_LOOP_ENTER,
  STEP_LOOP_AGAIN,
  STEP_LEAVE,
};

// Positions rise with the order of the ops. Both ends are included.
struct live_span {
  uint32_t from, until;
};

struct step_result {
  struct operand operand;
  struct live_span live;
};

// What a guess at a stride rests on.
enum stride_condition {
  STRIDE_LIKELY = 1,      // it fails for some lanes, as where an index is clamped
  STRIDE_GROUP_WIDTH = 2, // the lanes are in one row of a work-group
  STRIDE_TASK_WIDTH = 4,  // or in one row of the work-groups that lie side by side
};

// A guess at how a value grows from one lane to the next. Nothing may rely on it unchecked.
struct stride {
  int16_t step;
  bool is_known;
  uint8_t conditions; // enum stride_condition
};

struct step {
  uint8_t kind;         // enum step_kind
  uint8_t operation;    // enum ir_op
  struct stride stride; // of the index of a read or write
  uint32_t position;    // a register is needed by this op or a later one if its span holds this
  struct step_result result;
  union {
    struct operand operands[3];
    const struct step_result *components; // of a read, in place of `result`
  };
};
