// Branches and loops; code.h says how lanes split and meet again.
#include "interp/handlers/lanes.h"
#include "interp/machine/pending.h"
#include "interp/machine/task.h"

#include <immintrin.h>

HANDLER(resume_nearest) {
  const struct op *target = pending_resume(batch);
  GO_TO(target, batch->chunks);
}

// `op` is where the active lanes are bound, and other lanes wait there or before it.
HANDLER(give_way) {
  pending_add(batch, op, &batch->active);
  TAIL_CALL(resume_nearest, op);
}

#define GO_FORWARD(destination, chunks)                                                            \
  do {                                                                                             \
    const struct op *const target_ = (destination);                                                \
    if (LIKELY((uintptr_t)target_ < (uintptr_t)batch->nearest->target))                            \
      GO_TO(target_, chunks);                                                                      \
    TAIL_CALL(give_way, target_);                                                                  \
  } while (0)

HANDLER(jump) {
  GO_FORWARD(op + op->b, chunks);
}

// Sends the lanes in batch->taken one way, and the other active lanes the other.
HANDLER(split_lanes) {
  union lane_mask sides[2];
  for (size_t chunk = 0; chunk < MAX_CHUNKS; chunk++) {
    sides[0].chunks[chunk] = batch->active.chunks[chunk] & batch->taken.chunks[chunk];
    sides[1].chunks[chunk] = batch->active.chunks[chunk] & ~batch->taken.chunks[chunk];
  }
  if (op->b == op->c)
    GO_FORWARD(op + op->b, chunks);
  const bool other_is_first = op->c < op->b;
  pending_add(batch, op + (other_is_first ? op->b : op->c), &sides[!other_is_first]);
  batch_activate(batch, &sides[other_is_first]);
  GO_FORWARD(op + (other_is_first ? op->c : op->b), batch->chunks);
}

#ifdef __AVX__
#define VECTOR_BYTES 32
#define SIGN_BITS(Type, vector)                                                                    \
  (sizeof(Type) == 8 ? _mm256_movemask_pd((__m256d)(vector)) : _mm256_movemask_ps((__m256)(vector)))
#else
#define VECTOR_BYTES 16
#define SIGN_BITS(Type, vector)                                                                    \
  (sizeof(Type) == 8 ? _mm_movemask_pd((__m128d)(vector)) : _mm_movemask_ps((__m128)(vector)))
#endif

// A branch compares its operands `a` and `result`. Bit 0 or 1 of `rows` says that one is a row.
#define BRANCH(name, rows, Type, relation)                                                         \
  HANDLER(name##_##rows) {                                                                         \
    typedef Type vector __attribute__((vector_size(VECTOR_BYTES)));                                \
    const Type *as = REGISTER(Type, op->a), *bs = REGISTER(Type, op->result);                      \
    const vector a_shared = *as - (vector){0}, b_shared = *bs - (vector){0};                       \
    u32 any_taken = 0, any_other = 0;                                                              \
    FOR_EACH_CHUNK (base, chunks) {                                                                \
      u32 bits = 0;                                                                                \
      for (size_t lane = 0; lane < CHUNK_LANES; lane += VECTOR_BYTES / sizeof(Type)) {             \
        const vector a = (rows) & 1 ? *(const vector *)(as + base + lane) : a_shared;              \
        const vector b = (rows) & 2 ? *(const vector *)(bs + base + lane) : b_shared;              \
        bits |= (u32)SIGN_BITS(Type, a relation b) << lane;                                        \
      }                                                                                            \
      batch->taken.chunks[base / CHUNK_LANES] = bits;                                              \
      any_taken |= batch->active.chunks[base / CHUNK_LANES] & bits;                                \
      any_other |= batch->active.chunks[base / CHUNK_LANES] & ~bits;                               \
    }                                                                                              \
    if (!any_other)                                                                                \
      GO_FORWARD(op + op->b, chunks);                                                              \
    if (!any_taken)                                                                                \
      GO_FORWARD(op + op->c, chunks);                                                              \
    TAIL_CALL(split_lanes, op);                                                                    \
  }

#define BRANCHES(name, Type, relation)                                                             \
  HANDLER(name##_##Type##_0) {                                                                     \
    if (*REGISTER(Type, op->a) relation * REGISTER(Type, op->result))                              \
      GO_FORWARD(op + op->b, chunks);                                                              \
    GO_FORWARD(op + op->c, chunks);                                                                \
  }                                                                                                \
  BRANCH(name##_##Type, 1, Type, relation)                                                         \
  BRANCH(name##_##Type, 2, Type, relation)                                                         \
  BRANCH(name##_##Type, 3, Type, relation)

// clang-format off
#define RELATIONS(X, U, S, F)                                                                      \
  X(EQ, U, ==)   X(NE, U, !=)   X(ULT, U, <)   X(ULE, U, <=)   X(SLT, S, <)   X(SLE, S, <=)        \
  X(FEQ, F, ==)  X(FLT, F, <)   X(FLE, F, <=)
// clang-format on
RELATIONS(BRANCHES, u32, s32, f32)
RELATIONS(BRANCHES, u64, s64, f64)

HANDLER(leave) {
  if (batch->nearest != batch->pending)
    TAIL_CALL(resume_nearest, op);
  batch->state = BATCH_DONE;
  return NULL;
}

HANDLER(loop_enter) {
  struct loop_record *record = REGISTER(struct loop_record, op->a);
  record->count = record->window_end = 0;
  record->next_check = op->b;
  NEXT;
}

HANDLER(loop_check) {
  batch->resume = op + (s32)op->b;
  if (watch_loop(batch, op->loop))
    return NULL;
  GO_TO(batch->resume, chunks);
}

HANDLER(loop_again) {
  struct loop_record *record = REGISTER(struct loop_record, op->a);
  if (LIKELY((++record->count < record->next_check) & (--batch->worker->fuel > 0)))
    GO_TO(op + (s32)op->b, chunks);
  TAIL_CALL(loop_check, op);
}

#define ROW(name, Type, relation)                                                                  \
  [IR_##name][sizeof(Type) == 8] = {name##_##Type##_0, name##_##Type##_1, name##_##Type##_2,       \
                                    name##_##Type##_3},

const struct control_handlers FOR_ISA(control) = {
    jump,
    leave,
    loop_enter,
    loop_again,
    {RELATIONS(ROW, u32, s32, f32) RELATIONS(ROW, u64, s64, f64)}};
