#include "interp/machine/pause.h"

#include "interp/machine/task.h"

void pause_here(const struct call *call) {
  if (call->batch->worker->run->launch->pauses)
    call->batch->state = BATCH_PAUSED;
  else
    task_consider_preemption(call->batch);
}

void pause_emit(struct ir_function *function, void (*run)(const struct call *call),
                const void *data, struct ir_value *const *operands, size_t count) {
  struct ir_call *call = ARENA_NEW(function->arena, struct ir_call);
  *call = (struct ir_call){"pause", run, data, .observes = true, .is_check = true, .pauses = true};
  ir_call(function, call, IR_VOID, operands, count);
}
