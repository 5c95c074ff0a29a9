// What calls ask of a batch, other than memory.
#include "interp/machine/batch.h"

uint64_t batch_work_item(const struct batch *batch, uint32_t lane) {
  const struct run *run = batch->worker->run;
  struct group group = batch->worker->group;
  uint32_t item = batch->first_item + lane;
  if (run->variant.packing == PACKING_SIDE_BY_SIDE) {
    for (size_t dimension = 0; dimension < run->variant.packed_dimension; dimension++)
      group.size[dimension] = run->launch->range.global[dimension];
    group.size[run->variant.packed_dimension] = batch->worker->inputs[IR_INPUT_TASK_WIDTH];
  } else if (run->variant.packing == PACKING_IN_TURN) {
    group = range_group(&run->launch->range, group.linear_id + item / run->group_size);
    item %= run->group_size;
  }
  return range_work_item(&run->launch->range, &group, item);
}

struct finding_site batch_site(const struct batch *batch, uint32_t lane, const struct place *place,
                               const char *message) {
  return range_site(&batch->worker->run->launch->range, batch_work_item(batch, lane), place,
                    message);
}

void batch_report(const struct batch *batch, uint32_t lane, const struct place *place,
                  enum finding_kind kind, const char *object, const char *format, ...) {
  struct error text;
  va_list arguments;
  va_start(arguments, format);
  error_set_list(&text, format, arguments);
  va_end(arguments);
  const struct run *run = batch->worker->run;
  const struct finding finding = {.kind = kind,
                                  .kernel = run->signature->name,
                                  .object = object,
                                  .sites = {batch_site(batch, lane, place, text.message)},
                                  .site_count = 1};
  findings_add(run->launch->findings, &finding);
}

void worker_fail(struct worker *worker, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  error_set_list(&worker->failure, format, arguments);
  va_end(arguments);
  worker_stop(worker);
}

const struct argument *worker_argument(const struct worker *worker, uint64_t handle,
                                       enum parameter_kind kind) {
  const struct launch *launch = worker->run->launch;
  if (!handle || handle > launch->argument_count || launch->arguments[handle - 1].kind != kind)
    return NULL;
  return &launch->arguments[handle - 1];
}

static enum sync_order decode_order(uint32_t semantics) {
  if (semantics & SpvMemorySemanticsSequentiallyConsistentMask)
    return ORDER_SEQUENTIAL;
  if (semantics & SpvMemorySemanticsAcquireReleaseMask)
    return ORDER_ACQUIRE_RELEASE;
  return (semantics & SpvMemorySemanticsAcquireMask ? ORDER_ACQUIRE : 0) |
         (semantics & SpvMemorySemanticsReleaseMask ? ORDER_RELEASE : 0);
}

struct sync_event sync_decode(const struct run *run, enum sync_kind kind, uint32_t scope,
                              uint32_t semantics) {
  static const enum sync_scope SCOPES[] = {
      [SpvScopeCrossDevice] = SCOPE_ALL,      [SpvScopeDevice] = SCOPE_DEVICE,
      [SpvScopeWorkgroup] = SCOPE_WORK_GROUP, [SpvScopeSubgroup] = SCOPE_SUB_GROUP,
      [SpvScopeInvocation] = SCOPE_WORK_ITEM,
  };
  const struct spirv_module *module = run->program->module;
  const bool is_legacy =
      module->source_language == SpvSourceLanguageOpenCL_C && module->source_version <= 102000;
  enum sync_order order = decode_order(semantics);
  if (kind == SYNC_BARRIER || (kind == SYNC_FENCE && !order && is_legacy))
    order = ORDER_ACQUIRE_RELEASE;
  // LLVM's atomics name no memory, and order all of it.
  const uint32_t all_memory =
      SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsCrossWorkgroupMemoryMask;
  if (kind != SYNC_BARRIER && kind != SYNC_FENCE && order && !(semantics & all_memory))
    semantics |= all_memory;
  return (struct sync_event){
      .kind = kind,
      .memory_scope = scope < COUNT_OF(SCOPES) ? SCOPES[scope] : SCOPE_DEVICE,
      .order = order,
      .memory = (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? SYNC_LOCAL : 0U) |
                (semantics & SpvMemorySemanticsCrossWorkgroupMemoryMask ? SYNC_GLOBAL : 0U) |
                (semantics & SpvMemorySemanticsImageMemoryMask ? SYNC_IMAGE : 0U),
  };
}
