// What the handlers are written with. ISA is the name of the instruction set being built.
#pragma once

#include "interp/handlers/handlers.h"

#define JOIN(a, b) a##_##b
#define EXPAND_AND_JOIN(a, b) JOIN(a, b)
#define FOR_ISA(name) EXPAND_AND_JOIN(name, ISA)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNUSED __attribute__((unused))

#define HANDLER(name)                                                                              \
  static const struct op *name(const struct op *op UNUSED, uint8_t *registers UNUSED,              \
                               struct batch *batch UNUSED, uint32_t chunks UNUSED)

// A result is either the same row as an operand or apart from it, which no compiler can see.
// Without guaranteed tail calls, a handler returns to the loop in batch_run.
#ifdef __clang__
#define GO_TO(target, chunks)                                                                      \
  do {                                                                                             \
    const struct op *const next_ = (target);                                                       \
    __attribute__((musttail)) return next_->run(next_, registers, batch, chunks);                  \
  } while (0)
#define TAIL_CALL(run, op) __attribute__((musttail)) return run(op, registers, batch, chunks)
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#define ONE_BY_ONE _Pragma("clang loop vectorize(disable) unroll_count(8)")
#else
#define GO_TO(target, chunks) return target
#define TAIL_CALL(run, op) return run(op, registers, batch, chunks)
#define INDEPENDENT _Pragma("GCC ivdep")
#define ONE_BY_ONE _Pragma("GCC unroll 8")
#endif
#define NEXT GO_TO(op + 1, chunks)

#define REGISTER(type, offset) ((type *)(registers + (offset)))

// `base` is the first lane of each chunk that has an active one. There is always at least one.
#define FOR_EACH_CHUNK(base, chunks)                                                               \
  for (size_t left_ = (chunks), base;                                                              \
       left_ && (base = (size_t)__builtin_ctzll(left_) * CHUNK_LANES, true); left_ &= left_ - 1)

#define FOR_EACH_IN_CHUNK(lane, base)                                                              \
  INDEPENDENT for (size_t step_ = 0, lane = base; step_ < CHUNK_LANES; step_++, lane++)

// Eight lanes at a time, where a plain loop would not say enough.
typedef s32 s32x8 __attribute__((vector_size(32), aligned(4), may_alias));
typedef u32 u32x8 __attribute__((vector_size(32), aligned(4), may_alias));
#define EIGHT_STEPS ((u32x8){0, 1, 2, 3, 4, 5, 6, 7})

// All ones in each of eight lanes whose bit is set.
#define EIGHT_MASKS(bits) ((s32x8)(((u32x8){0} + (u32)(bits)) << (31 - EIGHT_STEPS)) >> 31)
