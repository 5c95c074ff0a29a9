// Hands each hook to the checkers that the variant has.
#include "interp/check/check.h"

#include "interp/check/count.h"
#include "interp/check/race/races.h"
#include "interp/check/subscripts.h"
#include "interp/check/sync.h"
#include "interp/check/trace.h"
#include "interp/check/undefined/undefined.h"
#include "interp/code/code.h"

#include <stdlib.h>

enum { NEEDS_ORDER = INSTRUMENT_RACES | INSTRUMENT_WEAK };

struct ir_value *check_emit_call(struct ir_function *function, const char *name,
                                 void (*run)(const struct call *call), const void *data,
                                 size_t data_size, enum ir_type type,
                                 struct ir_value *const *operands, size_t count) {
  struct ir_call *call = ARENA_NEW(function->arena, struct ir_call);
  *call = (struct ir_call){.name = name,
                           .run = run,
                           .data = data_size ? arena_copy(function->arena, data, data_size) : data,
                           .observes = true,
                           .is_check = true};
  return ir_call(function, call, type, operands, count);
}

const char *check_instruction_name(const struct lowering *lowering) {
  static const SpvOp declarations[] = {SpvOpNop,
                                       SpvOpUndef,
                                       SpvOpLine,
                                       SpvOpNoLine,
                                       SpvOpLabel,
                                       SpvOpVariable,
                                       SpvOpLifetimeStart,
                                       SpvOpLifetimeStop,
                                       SpvOpLoopMerge,
                                       SpvOpSelectionMerge,
                                       SpvOpLoopControlINTEL};
  const struct spirv_instruction instruction = lowering->instruction;
  if (instruction.offset < lowering->module->globals.end)
    return NULL;
  for (size_t i = 0; i < COUNT_OF(declarations); i++)
    if (instruction.opcode == declarations[i])
      return NULL;
  if (instruction.opcode != SpvOpExtInst)
    return spirv_opcode_name(instruction.opcode) + strlen("Op");
  const enum spirv_set set = spirv_set_of(lowering->module, instruction.operands[0]);
  return set == SPIRV_SET_OPENCL ? spirv_extended_name(set, instruction.operands[1]) : NULL;
}

bool check_instruction_accesses_memory(const struct lowering *lowering) {
  const SpvOp opcode = lowering->instruction.opcode;
  const char *name = spirv_opcode_name(opcode);
  return opcode == SpvOpLoad || opcode == SpvOpStore || text_skip(&name, "OpAtomic");
}

bool check_row_is_clear(const struct batch *batch, struct operand operand) {
  const uint32_t *words = operand_lanes(batch, operand);
  const size_t count = (operand.is_uniform ? 1 : batch->worker->run->lanes) * operand.size / 4;
  uint32_t any = 0;
  for (size_t i = 0; i < count; i++)
    any |= words[i];
  return any == 0;
}

static void begin_kernel(struct lowering *lowering) {
  const unsigned instruments = lowering->variant->instruments;
  const spirv_id kernel = lower_enclosing_function(lowering, 0);
  lowering->function->checker = ARENA_NEW(lowering->function->arena, struct instrumentation);
  instrumentation_of(lowering->function)->checks_subscripts =
      (instruments & (INSTRUMENT_RACES | INSTRUMENT_UNINITIALIZED)) &&
      subscripts_are_as_written(lowering->module, kernel);
  if (instruments & INSTRUMENT_UNINITIALIZED)
    undefined_begin_kernel(lowering, kernel);
}

void check_instruction_lowered(struct lowering *lowering) {
  const unsigned instruments = lowering->variant->instruments;
  if (!lowering->function->checker)
    begin_kernel(lowering);
  if (instruments & INSTRUMENT_UNINITIALIZED)
    undefined_note_types(lowering);
  if (instrumentation_of(lowering->function)->checks_subscripts)
    subscripts_check_instruction(lowering);
  if (instruments & INSTRUMENT_PROFILE)
    count_instruction(lowering);
  if (instruments & INSTRUMENT_TRACE)
    trace_instruction(lowering);
}

void check_instrument_source(struct ir_function *function, const struct variant *variant) {
  if (variant->instruments & INSTRUMENT_PROFILE)
    count_instrument(function);
}

// Races come first, since to them the other checkers' code would look like uses of a load.
void check_instrument(struct ir_function *function, const struct variant *variant) {
  subscripts_drop_settled(function);
  if (variant->instruments & INSTRUMENT_RACES)
    race_instrument(function);
  if (variant->instruments & INSTRUMENT_UNINITIALIZED)
    undefined_instrument(function);
  if (variant->instruments & NEEDS_ORDER)
    sync_instrument(function, variant->instruments & INSTRUMENT_WEAK);
}

static bool begin_order(const struct run *run, struct run_checks *checks) {
  const struct settings *settings = &run->launch->settings;
  checks->order = ARENA_NEW(checks->arena, struct order);
  if (!checks->order)
    return false;
  order_init(checks->order, checks->arena, &run->launch->range, run->sub_group_size,
             checks->plan->sync);
  if (settings->weak) {
    const struct weak_memory weak = {.random = {settings->seed},
                                     .owes_a_stale_value = settings->seed == 0};
    checks->weak = arena_copy(checks->arena, &weak, sizeof weak);
    if (!checks->weak)
      return false;
  }
  if (!(run->variant.instruments & INSTRUMENT_RACES))
    return true;
  checks->races = race_begin_run(run, checks);
  if (checks->races && !settings->weak)
    checks->order->spares_global_clocks =
        !race_needs_global_order(checks->races, checks->plan->races);
  return checks->races != NULL;
}

bool check_begin_run(struct run *run, struct run_plan *plan, struct error *error) {
  struct run_checks *checks = run->checker = ARENA_NEW(run->arena, struct run_checks);
  if (!checks)
    return error_out_of_memory(error);
  *checks = (struct run_checks){.plan = run->code->checker, .arena = run->arena};
  if (!(run->variant.instruments & NEEDS_ORDER))
    return true;
  plan->one_thread = true;
  return begin_order(run, checks) || error_out_of_memory(error);
}

void check_end_run(struct run *run) {
  const struct run_checks *checks = run->checker;
  if (!checks || !checks->races)
    return;
  if (run->launch->footprint)
    race_summarize(checks->races, checks->plan->sync);
  race_end_run(checks->races);
}

bool check_begin_worker(struct worker *worker, struct error *error) {
  struct worker_checks *checks = worker->checker = calloc(1, sizeof *checks);
  if (!checks)
    return error_out_of_memory(error);
  const unsigned instruments = worker->run->variant.instruments;
  checks->run = worker->run->checker;
  bool is_whole = !checks->run->order || order_init_group(checks->run->order, &checks->group);
  if (instruments & INSTRUMENT_RACES) {
    checks->races = race_begin_worker(worker);
    is_whole &= checks->races != NULL;
  }
  if (instruments & INSTRUMENT_UNINITIALIZED) {
    checks->undefined = undefined_begin_worker(worker);
    is_whole &= checks->undefined != NULL;
  }
  if (instruments & INSTRUMENT_PROFILE) {
    checks->profile = count_begin_worker(worker);
    is_whole &= checks->profile != NULL;
  }
  return is_whole || error_out_of_memory(error);
}

void check_end_worker(struct worker *worker) {
  struct worker_checks *checks = checks_of(worker);
  if (!checks)
    return;
  order_end_group(&checks->group);
  if (checks->races)
    race_end_worker(checks->races);
  if (checks->undefined)
    undefined_end_worker(checks->undefined);
  if (checks->profile)
    count_end_worker(worker, checks->profile);
  free(checks);
}

void check_begin_group(struct worker *worker) {
  struct worker_checks *checks = checks_of(worker);
  if (checks->run->order)
    order_begin_group(&checks->group, worker->group.linear_id);
  if (checks->undefined)
    undefined_begin_group(worker);
  if (worker->run->launch->trace)
    trace_begin_group(worker);
}

void check_end_group(struct worker *worker) {
  struct worker_checks *checks = checks_of(worker);
  order_end_group(&checks->group);
  if (checks->run->order)
    sync_report_failure(worker);
}
