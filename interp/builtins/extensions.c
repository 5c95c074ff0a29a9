// Hints, the clock, and block access to buffers.
#include "interp/builtins/rules.h"

#include <time.h>

static void ignore(const struct expansion *expansion) {
  (void)expansion;
}

static void pass_on(const struct expansion *expansion) {
  lower_define(expansion->lowering, operand_scalars(expansion, 0));
}

// Nanoseconds, which serve every scope.
static void run_clock(const struct call *call) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  LANES_FOR_EACH (lane, &call->batch->active)
    operand_set(call->batch, call->result, lane,
                (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
  worker_note_change(call->batch->worker); // a loop that waits for the clock does end
}

// As one number, or as its low and high halves.
static void read_clock(const struct expansion *expansion) {
  static const struct ir_call call = {"clock", run_clock, .observes = true};
  struct ir_value *time = ir_call(expansion->function, &call, IR_64, NULL, 0);
  const struct scalars result = lower_scalars(expansion->lowering, expansion->result_count);
  for (uint32_t i = 0; i < result.count; i++)
    result.items[i] = result.count == 1
                          ? time
                          : ir_resize(expansion->function, WITH(LSHR, time, 32 * i), 64, 32, false);
  lower_define(expansion->lowering, result);
}

// Work-items take elements side by side, and each component of a vector is one such row.
static void move_block(const struct expansion *expansion) {
  struct lowering *lowering = expansion->lowering;
  const bool writes = expansion->rule->code == SpvOpSubgroupBlockWriteINTEL;
  const struct scalars data =
      writes ? operand_scalars(expansion, 1) : lower_scalars(lowering, expansion->result_count);
  const unsigned bits = writes ? operand_bits(expansion, 1) : expansion->result_bits;
  if (bits < 8 || bits & (bits - 1))
    lower_refuse(lowering, "a block is made of numbers of 8, 16, 32 or 64 bits");
  struct ir_value *start = operand_pointer(expansion, 0);
  const struct ir_access access = {lower_space(lowering, operand_type(expansion, 0)), bits / 8, 1,
                                   bits / 8};
  struct ir_value *index = expansion_built_in(expansion, SpvBuiltInSubgroupLocalInvocationId);
  for (uint32_t i = 0; i < data.count; i++) {
    struct ir_value *pointer = lower_element(lowering, start, index, 32, access.size);
    if (writes)
      ir_store(expansion->function, access, pointer, &data.items[i]);
    else
      ir_load(expansion->function, access, pointer, &data.items[i]);
    index = BINARY(ADD, index, expansion_built_in(expansion, SpvBuiltInSubgroupMaxSize));
  }
  if (!writes)
    lower_define(lowering, data);
}

const struct rule extension_rules[] = {
    {STD(Prefetch), .whole = ignore},
    {SpvOpUntypedPrefetchKHR, .whole = ignore},
    {SpvOpSubgroupBlockPrefetchINTEL, .whole = ignore},
    {SpvOpCooperativeMatrixPrefetchINTEL, .whole = ignore},
    {SpvOpAssumeTrueKHR, .whole = ignore},
    {SpvOpExpectKHR, .whole = pass_on},
    {SpvOpFPGARegINTEL, .whole = pass_on},
    {SpvOpReadClockKHR, .whole = read_clock},
    {SpvOpSubgroupBlockReadINTEL, .whole = move_block},
    {SpvOpSubgroupBlockWriteINTEL, .whole = move_block},
    {0},
};
