// Chooses the variant and the batch width of a launch, and makes its workers.
#include "interp/engine.h"

#include "interp/compiler/compiler.h"
#include "interp/instrumenting.h"
#include "interp/machine/copy_events.h"
#include "interp/machine/objects.h"
#include "interp/machine/pause.h"
#include "interp/machine/task.h"
#include "interp/pipes/pipes.h"
#include "interp/program.h"
#include "runtime/scheduler/device.h"

static bool needs_lasting_addresses(const struct run *run) {
  if (run->program->may_keep_addresses)
    return true;
  const struct launch *launch = run->launch;
  for (size_t index = 0; index < launch->argument_count; index++) {
    const struct argument *argument = &launch->arguments[index];
    const struct buffer *buffer = argument->kind == PARAMETER_BUFFER ? argument->buffer : NULL;
    if (buffer && buffer->is_shared)
      return true;
  }
  return launch->shared != NULL;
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

// Where a whole row of work-groups would leave most of a batch empty, a task takes several rows.
static uint16_t dimension_to_pack(const struct run *run) {
  const struct range *range = &run->launch->range;
  uint16_t chosen = 0;
  for (uint16_t dimension = 1; dimension < 3; dimension++) {
    if (range_groups_before(range, dimension) > MAX_LANES / 4 / run->group_size ||
        range->global[dimension] % range->local[dimension])
      break;
    chosen = range_groups_in(range, dimension) > 1 ? dimension : chosen;
  }
  return chosen;
}

// Small groups fill a batch together, as far as each task then is a box.
static uint32_t groups_to_pack(const struct run *run, unsigned dimension) {
  const struct launch *launch = run->launch;
  const struct range *range = &launch->range;
  const size_t before = range_groups_before(range, dimension);
  const size_t across = range_groups_in(range, dimension),
               total = range_group_count(range) / before;
  size_t count = lane_limit(&launch->settings) / run->group_size / before;
  const size_t share =
      total / (launch->settings.threads ? launch->settings.threads : device_core_count());
  if (count > share) // each thread should have a task
    count = share ? share : 1;
  count = count < across ? count : across;
  while (count > 1 && across != total && across % count)
    count--;
  return count ? (uint32_t)(count * before) : 1;
}

static bool choose_code(struct run *run, struct interp_kernel *kernel, const struct code *plain,
                        enum packing packing, struct error *error) {
  const size_t *local = run->launch->range.local;
  const bool interleaves =
      run->launch->pauses || (pause_is_preemptive(&run->launch->settings) && plain->communicates);
  uint32_t lanes = interleaves ? 1 : lane_limit(&run->launch->settings);
  struct variant *variant = &run->variant;
  const uint16_t packed = packing ? dimension_to_pack(run) : 0;
  run->groups_per_task = packing ? groups_to_pack(run, packed) : 1;
  variant->packed_dimension = run->groups_per_task > 1 ? packed : 0;
  variant->packing = (uint8_t)(run->groups_per_task > 1 ? packing : PACKING_NONE);
  for (unsigned dimension = 0; dimension < 3; dimension++)
    variant->varies[dimension] =
        local[dimension] > 1 || (variant->packing == PACKING_SIDE_BY_SIDE && dimension <= packed &&
                                 range_groups_in(&run->launch->range, dimension) > 1);
  // Narrow rows keep the many batches of a large group small.
  variant->max_lanes = lanes <= CHUNK_LANES && !plain->uses_active_lanes ? CHUNK_LANES : MAX_LANES;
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

static void finish_run(struct engine_run *handle) {
  const struct run *run = (const struct run *)handle;
  pipe_storage_end_launch(run->program->pipes, run->launch, true);
}

static void end_run(struct engine_run *handle) {
  struct run *run = (struct run *)handle;
  pipe_storage_end_launch(run->program->pipes, run->launch, false);
  compiler_end_run(run);
  instruments_end_run(run);
  arena_destroy(run->arena);
}

// The last work-group of a dimension may be short, and so may the last sub-group of any of them.
static uint16_t smallest_sub_group(const struct range *range, unsigned full_size) {
  size_t smallest = full_size;
  for (unsigned short_ones = 0; short_ones < 1 << 3; short_ones++) {
    size_t items = 1;
    for (unsigned dimension = 0; dimension < 3; dimension++) {
      const size_t rest = range->global[dimension] % range->local[dimension];
      items *= short_ones >> dimension & 1 && rest ? rest : range->local[dimension];
    }
    if (items % full_size && items % full_size < smallest)
      smallest = items % full_size;
  }
  return (uint16_t)smallest;
}

// Frequent preemptions suit short kernels, and rare ones let a work-item run far ahead. PCT wants
// only a few in a whole launch, whose length is not known, so the rarest odds are any power of two.
static uint32_t choose_preemption_odds(const struct run *run) {
  static const uint32_t FREQUENT_ODDS[] = {2, 4, 16};
  enum { LEAST_RARE_ODDS = 32, RARE_ODDS_COUNT = 12 };
  const struct launch *launch = run->launch;
  if (!pause_is_preemptive(&launch->settings) || launch->pauses || !run->code->communicates)
    return 0;
  struct chooser seeded = chooser_seeded(~launch->settings.seed);
  struct chooser *chooser = launch->chooser ? launch->chooser : &seeded;
  const uint64_t index =
      choose(chooser, (struct choice){CHOICE_PREEMPTION, COUNT_OF(FREQUENT_ODDS) + 1});
  if (index < COUNT_OF(FREQUENT_ODDS))
    return FREQUENT_ODDS[index];
  return LEAST_RARE_ODDS << choose(chooser, (struct choice){CHOICE_PREEMPTION, RARE_ODDS_COUNT});
}

static bool prepare_run(struct run *run, struct interp_kernel *kernel, struct run_plan *plan,
                        struct error *error) {
  const struct launch *launch = run->launch;
  run->variant = kernel->program->plain_variant;
  instruments_choose(launch, &run->variant);
  run->variant.assumptions = (uint16_t)launch->settings.assumptions;
  run->variant.translates_pointers |= needs_lasting_addresses(run);
  run->sub_group_size = launch_sub_group_size(launch, run->signature);
  if (run->variant.smallest_sub_group)
    run->variant.smallest_sub_group = smallest_sub_group(&launch->range, run->sub_group_size);
  run->step_limit = launch_step_limit(launch);
  const size_t *local = launch->range.local;
  run->group_size = (uint32_t)(local[0] * local[1] * local[2]);
  // The plain code is a guide, but may have folded away a barrier that this launch has.
  const struct code *plain = program_code(kernel, &kernel->program->plain_variant, error);
  if (!plain)
    return false;
  const enum packing packing = packing_for(run, plain);
  if (!choose_code(run, kernel, plain, packing, error) ||
      (packing != packing_for(run, run->code) &&
       !choose_code(run, kernel, plain, PACKING_NONE, error)))
    return false;
  for (uint32_t item = 0;
       run->variant.packing == PACKING_IN_TURN && item < run->groups_per_task * run->group_size;
       item++)
    run->group_of_item[item] = (uint8_t)(item / run->group_size);
  run->preemption_odds = choose_preemption_odds(run);
  *plan = (struct run_plan){.groups_per_task = run->groups_per_task,
                            .has_priorities = run->preemption_odds != 0};
  return objects_bind(run, error) && instruments_begin_run(run, plan, error) &&
         compiler_begin_run(kernel->program->compiler, run, error);
}

static struct engine_run *begin_run(struct kernel *kernel, const struct launch *launch,
                                    struct run_plan *plan, struct error *error) {
  struct interp_kernel *own = (struct interp_kernel *)kernel;
  struct run *run = ARENA_CREATE_OWNER(struct run);
  if (!run) {
    error_out_of_memory(error);
    return NULL;
  }
  run->launch = launch;
  run->signature = kernel->signature;
  run->program = &own->program->state;
  if (prepare_run(run, own, plan, error))
    return (struct engine_run *)run;
  end_run((struct engine_run *)run);
  return NULL;
}

static void destroy_worker(struct engine_worker *handle) {
  struct task *task = (struct task *)handle;
  instruments_end_worker(&task->worker);
  copies_destroy(&task->worker);
  arena_destroy(task->arena);
}

static bool fill_task(struct task *task) {
  const struct run *run = task->worker.run;
  const size_t members = run->code->uses_work_group ? run->groups_per_task * run->group_size : 1;
  task->worker.spare_shape =
      arena_try_allocate_aligned(task->arena, sizeof(struct shape), REGISTER_ALIGNMENT);
  task->members = ARENA_TRY_ARRAY(task->arena, struct meeting_member, members);
  task->runs = ARENA_TRY_ARRAY(task->arena, struct member_run, members);
  return task->worker.spare_shape && task->members && task->runs &&
         objects_copy(&task->worker, task->arena);
}

static struct engine_worker *create_worker(struct engine_run *handle, struct error *error) {
  struct task *task = ARENA_CREATE_OWNER(struct task);
  if (!task) {
    error_out_of_memory(error);
    return NULL;
  }
  task->worker.run = (struct run *)handle;
  if (!fill_task(task)) {
    arena_destroy(task->arena);
    error_out_of_memory(error);
    return NULL;
  }
  if (instruments_begin_worker(&task->worker, task->arena, error))
    return (struct engine_worker *)task;
  destroy_worker((struct engine_worker *)task);
  return NULL;
}

static void start_task(struct engine_worker *handle, uint64_t first_group, uint64_t group_count) {
  task_start((struct task *)handle, first_group, group_count);
}

static enum task_status resume_task(struct engine_worker *handle, struct error *error) {
  compiler_resume_task((struct task *)handle);
  return task_resume((struct task *)handle, error);
}

static void release_work_item(struct engine_worker *handle, uint32_t item) {
  task_release((struct task *)handle, item);
}

static uint64_t priority_of(struct engine_worker *handle) {
  return task_priority((struct task *)handle);
}

static void report_stall(struct engine_worker *handle) {
  watch_report_stall((struct task *)handle);
}

static void report_positions(struct engine_worker *handle) {
  watch_report_positions((struct task *)handle);
}

const struct engine INTERP_ENGINE = {
    .visit_variables = program_visit_variables,
    .begin_run = begin_run,
    .finish_run = finish_run,
    .end_run = end_run,
    .create_worker = create_worker,
    .destroy_worker = destroy_worker,
    .start_task = start_task,
    .resume_task = resume_task,
    .release_work_item = release_work_item,
    .task_priority = priority_of,
    .report_stall = report_stall,
    .report_positions = report_positions,
};
