// Branches, loops, and the ops that call out of lane code.
#include "interp/handlers/shape.h"
#include "interp/run/task.h"

#include <immintrin.h>

INLINE void merge_lanes(union lane_mask *into, const union lane_mask *from) {
  for (size_t word = 0; word < COUNT_OF(into->words); word++)
    into->words[word] |= from->words[word];
}

INLINE void send_ahead(struct batch *batch, const struct op *target, const union lane_mask *mask) {
  struct pending_lanes *entry = batch->nearest;
  while ((uintptr_t)entry->target < (uintptr_t)target)
    entry--;
  if (entry->target == target) {
    merge_lanes(&entry->mask, mask);
    return;
  }
  for (struct pending_lanes *moved = batch->nearest++; moved > entry; moved--)
    moved[1] = moved[0];
  entry[1] = (struct pending_lanes){target, *mask};
}

HANDLER(resume_nearest) {
  const struct pending_lanes *nearest = batch->nearest--;
  batch_activate(batch, &nearest->mask);
  GO_TO(nearest->target, batch->chunks);
}

// `op` is where the active lanes are bound, and other lanes wait there or before it.
HANDLER(give_way) {
  send_ahead(batch, op, &batch->active);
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

HANDLER(branch_together) {
  if (*REGISTER(u32, op->a))
    GO_FORWARD(op + op->b, chunks);
  GO_FORWARD(op + op->c, chunks);
}

INLINE u32 true_lanes(const f32 *bools) {
  u32 bits = 0;
#ifdef __AVX__
  for (size_t lane = 0; lane < CHUNK_LANES; lane += 8)
    bits |= (u32)_mm256_movemask_ps(_mm256_load_ps(bools + lane)) << lane;
#else
  for (size_t lane = 0; lane < CHUNK_LANES; lane += 4)
    bits |= (u32)_mm_movemask_ps(_mm_load_ps(bools + lane)) << lane;
#endif
  return bits;
}

HANDLER(branch) {
  union lane_mask sides[2] = {0};
  u32 any_taken = 0, any_other = 0;
  FOR_EACH_CHUNK (base, chunks) {
    const u32 active = batch->active.chunks[base / CHUNK_LANES];
    const u32 bits = true_lanes(REGISTER(f32, op->a) + base);
    any_taken |= sides[0].chunks[base / CHUNK_LANES] = active & bits;
    any_other |= sides[1].chunks[base / CHUNK_LANES] = active & ~bits;
  }
  if (!any_other || op->b == op->c)
    GO_FORWARD(op + op->b, chunks);
  if (!any_taken)
    GO_FORWARD(op + op->c, chunks);
  const bool other_is_first = op->c < op->b;
  send_ahead(batch, op + (other_is_first ? op->b : op->c), &sides[!other_is_first]);
  batch_activate(batch, &sides[other_is_first]);
  GO_FORWARD(op + (other_is_first ? op->c : op->b), batch->chunks);
}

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
  if (watch_loop(batch, op->detail))
    return NULL;
  GO_TO(batch->resume, chunks);
}

HANDLER(loop_again) {
  struct loop_record *record = REGISTER(struct loop_record, op->a);
  if (LIKELY((++record->count < record->next_check) & (--batch->worker->fuel > 0)))
    GO_TO(op + (s32)op->b, chunks);
  TAIL_CALL(loop_check, op);
}

HANDLER(input) {
  *REGISTER(u64, op->result) = batch->worker->inputs[op->a];
  NEXT;
}

HANDLER(lane) {
  u32 *result = REGISTER(u32, op->result);
  const u32 first_item = batch->first_item;
  FOR_EACH_CHUNK (base, chunks)
    FOR_EACH_IN_CHUNK (lane, base)
      result[lane] = first_item + (u32)lane;
  NEXT;
}

// Runs the function over each run of neighbouring chunks.
HANDLER(map) {
  const struct call_op *call = op->detail;
  const struct call *arguments = &call->arguments;
  for (u32 left = arguments->result.is_uniform ? 1 : chunks; left;) {
    const size_t first = (size_t)__builtin_ctz(left);
    const size_t count = (size_t)__builtin_ctz(~(left >> first));
    const void *operands[IR_MAP_MAX_OPERANDS] = {0};
    for (size_t index = 0; index < arguments->operand_count; index++)
      operands[index] = registers + arguments->operands[index].offset +
                        first * CHUNK_LANES * arguments->operands[index].size;
    call->map->run(call->map->data, batch->worker,
                   registers + op->result + first * CHUNK_LANES * arguments->result.size, operands,
                   arguments->result.is_uniform ? 1 : count * CHUNK_LANES);
    left &= left + (left & -left);
  }
  NEXT;
}

static void make_call(const struct call_op *call, struct batch *batch) {
  struct call arguments = call->arguments;
  arguments.batch = batch;
  call->call->run(&arguments);
}

HANDLER(call) {
  make_call(op->detail, batch);
  if (batch->worker->is_stopped)
    return NULL;
  NEXT;
}

#define RESULT_HANDLER(Type)                                                                       \
  HANDLER(result_##Type) {                                                                         \
    Type *result = REGISTER(Type, op->result);                                                     \
    const u64 *extra = batch->worker->extra_results[op->a];                                        \
    FOR_EACH_CHUNK (base, chunks)                                                                  \
      FOR_EACH_IN_CHUNK (lane, base)                                                               \
        result[lane] = (Type)extra[lane];                                                          \
    NEXT;                                                                                          \
  }
RESULT_HANDLER(u32)
RESULT_HANDLER(u64)

HANDLER(meet) {
  batch->resume = op + 1;
  if (!meeting_arrive(batch, op->detail) || batch->worker->is_stopped)
    return NULL;
  NEXT;
}

HANDLER(shape) {
  FOR_ISA(shape_measure)(REGISTER(struct shape, op->result), batch, registers + op->a, op->b, op->c,
                         false);
  NEXT;
}

HANDLER(fence) {
  _mm_mfence();
  NEXT;
}

const struct control_handlers FOR_ISA(control) = {
    jump, branch, branch_together,          leave, loop_enter, loop_again, input, lane,
    map,  call,   {result_u32, result_u64}, meet,  fence,      shape,
};
