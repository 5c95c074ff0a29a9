// The handlers of one instruction set. The sources of this folder are built once
// for each set, and give the same bits in all.
#pragma once

#include "interp/machine/code.h"

// By operation, whether the result and the first operand are 64 bits, and a bit for each operand
// that is a row. PHI copies a uniform value, SPREAD copies into a row, and KEEP obeys the mask.
typedef handler *const arithmetic_handlers[IR_OP_COUNT][2][2][8];

// A jump's distance in ops is in b, and that of a branch's false side in c.
struct control_handlers {
  handler *jump, *leave, *loop_enter, *loop_again;
  handler *branch[IR_FUNO][2][4]; // by comparison, width and rows
};

struct service_handlers {
  handler *input, *lane, *map, *call, *pause, *result[2], *meet, *fence, *shape;
};

// By the logarithm of a component's size. The shared forms have one address for all lanes.
struct read_handlers {
  handler *scalar[4], *shaped[4], *shared[4], *uniform[4];
};

struct write_handlers {
  handler *scalar[4], *shaped[4], *shared[4], *update;
};

struct handlers {
  arithmetic_handlers *arithmetic;
  const struct control_handlers *control;
  const struct service_handlers *service;
  const struct read_handlers *read;
  const struct write_handlers *write;
};

#define HANDLERS_DECLARE(isa)                                                                      \
  extern arithmetic_handlers arithmetic_##isa;                                                     \
  extern const struct control_handlers control_##isa;                                              \
  extern const struct service_handlers service_##isa;                                              \
  extern const struct read_handlers read_##isa;                                                    \
  extern const struct write_handlers write_##isa;
HANDLERS_DECLARE(baseline)
HANDLERS_DECLARE(avx2)
HANDLERS_DECLARE(avx512)
