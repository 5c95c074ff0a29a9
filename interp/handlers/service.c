// Inputs, shapes, and the ops that call out of lane code.
#include "interp/handlers/shape.h"
#include "interp/machine/task.h"

#include <immintrin.h>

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
  const struct call_op *call = op->call;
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
  make_call(op->call, batch);
  if (batch->worker->is_stopped)
    return NULL;
  NEXT;
}

HANDLER(pause_point) {
  batch->resume = op + 1;
  make_call(op->call, batch);
  if (batch->state != BATCH_READY || batch->worker->is_stopped)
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
  if (!meeting_arrive(batch, op->meet) || batch->worker->is_stopped)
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

const struct service_handlers FOR_ISA(service) = {
    input, lane, map, call, pause_point, {result_u32, result_u64}, meet, fence, shape};
