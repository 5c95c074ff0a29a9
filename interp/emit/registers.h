// Gives each value a register, reusing them so that a batch stays in the nearest cache.
// The tables are indexed by value id, and the function's scratch arena owns them.
#pragma once

#include "interp/ir/cfg.h"
#include "interp/machine/step.h"

enum register_class { CLASS_UNIFORM, CLASS_ROW_32, CLASS_ROW_64, CLASS_SHAPE, CLASS_COUNT };

struct registers {
  uint32_t *offsets;
  uint32_t *positions;     // at which each value's op reads
  struct live_span *lives; // over which its register holds it
  uint32_t loop_records;
  uint32_t spare[CLASS_COUNT]; // for breaking a cycle of moves
};

enum register_class registers_class(const struct ir_value *value);

// Also sets the code's lanes, constants and register size.
struct registers registers_allocate(struct ir_function *function, const struct variant *variant,
                                    struct code *code);
