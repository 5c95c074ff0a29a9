// Chooses the variant and the batch width of a launch, and makes its workers.
#include "interp/run/engine.h"

#include "interp/builtins/builtins.h"
#include "interp/check/check.h"
#include "interp/pipes/pipes.h"
#include "interp/program.h"
#include "interp/run/objects.h"
#include "interp/run/task.h"
#include "runtime/device.h"

static uint16_t instruments_for(const struct launch *launch) {
  const struct settings *settings = &launch->settings;
  return (uint16_t)((settings->checks & CHECK_RACES ? INSTRUMENT_RACES : 0) |
                    (settings->checks & CHECK_UNINITIALIZED ? INSTRUMENT_UNINITIALIZED : 0) |
                    (settings->weak ? INSTRUMENT_WEAK : 0) |
                    (launch->profile ? INSTRUMENT_PROFILE : 0) |
                    (launch->trace ? INSTRUMENT_TRACE : 0) |
                    (launch->observe_sync ? INSTRUMENT_SYNC : 0));
}

static bool uses_shared_memory(const struct launch *launch) {
  for (size_t index = 0; index < launch->argument_count; index++) {
    const struct argument *argument = &launch->arguments[index];
    if (argument->kind == PARAMETER_BUFFER && argument->buffer && argument->buffer->is_shared)
      return true;
  }
  return launch->shared_buffer_count;
}

// Work-items run one at a time where the order between them is the point.
static uint32_t lane_limit(const struct settings *settings) {
  if (settings->canonical || settings->seed)
    return 1;
  return settings->batch_width && settings->batch_width < MAX_LANES ? settings->batch_width
                                                                    : MAX_LANES;
}

static enum packing packing_for(const struct run *run, const struct code *code) {
  enum { FEW_GROUPS = 8 }; // not worth lowering another variant for
  const struct launch *launch = run->launch;
  if (run->variant.instruments || launch->settings.quick ||
      range_group_count(&launch->range) < FEW_GROUPS ||
      launch->range.global[0] % launch->range.local[0])
    return PACKING_NONE;
  bool cooperates = code->uses_work_group;
  for (size_t index = 0; index < launch->argument_count; index++)
    cooperates |= launch->arguments[index].kind == PARAMETER_LOCAL;
  if (!cooperates)
    return PACKING_SIDE_BY_SIDE;
  // Packed local memory is reached lane by lane, which pays only where chunks would be half empty.
  // Groups are told apart by their size, so none may be short.
  const bool pays = !code->cannot_be_packed && run->group_size <= CHUNK_LANES / 2 &&
                    launch->range.global[1] % launch->range.local[1] == 0 &&
                    launch->range.global[2] % launch->range.local[2] == 0;
  return pays ? PACKING_IN_TURN : PACKING_NONE;
}

// Small groups fill a batch together, as far as no task then wraps round a row of groups.
static uint32_t groups_to_pack(const struct run *run) {
  const struct launch *launch = run->launch;
  const struct range *range = &launch->range;
  const size_t across = range_groups_in(range, 0), total = range_group_count(range);
  size_t count = lane_limit(&launch->settings) / run->group_size;
  const size_t share =
      total / (launch->settings.threads ? launch->settings.threads : device_core_count());
  if (count > share && share * range->local[0] >= CHUNK_LANES)
    count = share;
  count = count < across ? count : across;
  while (count > 1 && across != total && across % count)
    count--;
  return count ? (uint32_t)count : 1;
}

static bool choose_code(struct run *run, struct interp_kernel *kernel, enum packing packing,
                        struct error *error) {
  const size_t *local = run->launch->range.local;
  uint32_t lanes = lane_limit(&run->launch->settings);
  struct variant *variant = &run->variant;
  run->groups_per_task = packing ? groups_to_pack(run) : 1;
  variant->packing = (uint8_t)(run->groups_per_task > 1 ? packing : PACKING_NONE);
  for (size_t dimension = 0; dimension < 3; dimension++)
    variant->varies[dimension] =
        local[dimension] > 1 || (dimension == 0 && variant->packing == PACKING_SIDE_BY_SIDE);
  // Narrow rows keep the many batches of a large group small.
  variant->max_lanes =
      lanes <= CHUNK_LANES && !kernel->plain->uses_active_lanes ? CHUNK_LANES : MAX_LANES;
  run->code = program_code(kernel, variant, error);
  if (!run->code)
    return false;

  const uint32_t items = run->groups_per_task * run->group_size;
  lanes = lanes < run->code->lanes ? lanes : run->code->lanes;
  if (run->code->uses_sub_groups && lanes >= run->sub_group_size)
    lanes -= lanes % run->sub_group_size;
  else if (run->code->uses_active_lanes && run->sub_group_size <= run->code->lanes)
    lanes = run->sub_group_size;
  run->lanes = lanes < items ? lanes : items;
  return true;
}

static void finish_run(void *context) {
  const struct run *run = context;
  pipe_storage_end_launch(run->program->pipes, run->launch, true);
}

static void end_run(void *context) {
  struct run *run = context;
  pipe_storage_end_launch(run->program->pipes, run->launch, false);
  if (run->objects && variant_is_checked(&run->variant))
    check_end_run(run);
  arena_destroy(run->arena);
}

static bool prepare_run(struct run *run, struct interp_kernel *kernel, struct run_plan *plan,
                        struct error *error) {
  const struct launch *launch = run->launch;
  run->variant = kernel->program->plain_variant;
  run->variant.instruments = instruments_for(launch);
  run->variant.translates_pointers |= uses_shared_memory(launch);
  run->sub_group_size = launch_sub_group_size(launch, run->signature);
  run->step_limit = launch_step_limit(launch);
  const size_t *local = launch->range.local;
  run->group_size = (uint32_t)(local[0] * local[1] * local[2]);
  // The plain code is a guide, but may have folded away a barrier that this launch has.
  const enum packing packing = packing_for(run, kernel->plain);
  if (!choose_code(run, kernel, packing, error) ||
      (packing != packing_for(run, run->code) && !choose_code(run, kernel, PACKING_NONE, error)))
    return false;
  for (uint32_t item = 0;
       run->variant.packing == PACKING_IN_TURN && item < run->groups_per_task * run->group_size;
       item++)
    run->group_of_item[item] = (uint8_t)(item / run->group_size);
  *plan = (struct run_plan){.groups_per_task = run->groups_per_task};
  return objects_bind(run, error) &&
         (!variant_is_checked(&run->variant) || check_begin_run(run, plan, error));
}

static void *begin_run(struct kernel *kernel, const struct launch *launch, struct run_plan *plan,
                       struct error *error) {
  struct interp_kernel *own = (struct interp_kernel *)kernel;
  struct run *run = ARENA_CREATE_OWNER(struct run);
  if (!run) {
    error_out_of_memory(error);
    return NULL;
  }
  run->launch = launch;
  run->signature = kernel->signature;
  run->program = own->program;
  if (prepare_run(run, own, plan, error))
    return run;
  end_run(run);
  return NULL;
}

static void destroy_worker(void *context) {
  struct task *task = context;
  if (variant_is_checked(&task->worker.run->variant))
    check_end_worker(&task->worker);
  copies_forget(&task->worker);
  arena_destroy(task->arena);
}

static bool fill_task(struct task *task) {
  const struct run *run = task->worker.run;
  const size_t members = run->code->uses_work_group ? run->groups_per_task * run->group_size : 1;
  task->worker.spare_shape =
      arena_allocate_aligned(task->arena, sizeof(struct shape), REGISTER_ALIGNMENT);
  task->members = ARENA_ARRAY(task->arena, struct member, members);
  return task->worker.spare_shape && task->members && objects_copy(&task->worker, task->arena);
}

static void *create_worker(void *context, struct error *error) {
  struct task *task = ARENA_CREATE_OWNER(struct task);
  if (!task) {
    error_out_of_memory(error);
    return NULL;
  }
  task->worker.run = context;
  if (!fill_task(task)) {
    arena_destroy(task->arena);
    error_out_of_memory(error);
    return NULL;
  }
  if (!variant_is_checked(&task->worker.run->variant) || check_begin_worker(&task->worker, error))
    return task;
  destroy_worker(task);
  return NULL;
}

static void start_task(void *task, uint64_t first_group, uint64_t group_count) {
  task_start(task, first_group, group_count);
}

static enum task_status resume_task(void *task, struct error *error) {
  return task_resume(task, error);
}

static void report_stall(void *task) {
  watch_report_stall(task);
}

const struct engine INTERP_ENGINE = {
    .begin_run = begin_run,
    .finish_run = finish_run,
    .end_run = end_run,
    .create_worker = create_worker,
    .destroy_worker = destroy_worker,
    .start_task = start_task,
    .resume_task = resume_task,
    .report_stall = report_stall,
};
