#include "interp/pipeline.h"

#include "interp/emit/emit.h"
#include "interp/families.h"
#include "interp/instrumenting.h"
#include "interp/instruments/table.h"
#include "interp/ir/arenas.h"
#include "interp/passes/passes.h"

enum { ROUND_LIMIT = 16 };

struct pipeline {
  struct ir_function ir;
  const struct interp_kernel *kernel;
  const struct variant *variant;
  struct code *code;
  struct lowered *result;
  bool changed;
};

static struct kernel_source source_of(const struct interp_kernel *kernel) {
  struct kernel_source source = {kernel->kernel.signature, .joined = kernel->joined};
  if (kernel->index < kernel->program->kernel_count)
    source.entry_point = &kernel->program->state.module->entry_points[kernel->index];
  return source;
}

static void lower(void *context) {
  struct pipeline *pipeline = context;
  struct ir_function *function = &pipeline->ir;
  pipeline->code = ARENA_NEW(function->arena, struct code);
  pipeline->code->instruments = instruments_begin_function(function, pipeline->variant);
  pipeline->code->instrumentation = function->instrumentation;
  struct program_state *program = &pipeline->kernel->program->state;
  const struct lowering start = {function, program->module,      pipeline->variant,
                                 program,  instruction_families, pipeline->code->instruments};
  const struct kernel_source source = source_of(pipeline->kernel);
  lower_kernel(&start, &source, pipeline->code);
  cfg_find_dominators(function);
  ssa_verify(function);
  INSTRUMENTS_CALL(pipeline->code->instruments, instrument_source, function);
  reducible_make(function);
  ssa_build(function);
}

// Each of these opens the way for the other: a promoted counter gives a loop a known length, and
// an unrolled loop gives an array fixed offsets.
static void simplify(void *context) {
  struct pipeline *pipeline = context;
  struct ir_function *function = &pipeline->ir;
  optimize(function);
  pipeline->changed = promote_variables(function, pipeline->variant) || unroll_loops(function);
}

// Copies and retries are left in for the instruments that would show them.
static void remove_waste(void *context) {
  enum {
    INDIFFERENT = INSTRUMENT_OPTIMIZATION | INSTRUMENT_HAPPENS_BEFORE | INSTRUMENT_RACE |
                  INSTRUMENT_UNDEFINED | INSTRUMENT_SUBSCRIPTS | INSTRUMENT_ARITHMETIC |
                  INSTRUMENT_USAGE | INSTRUMENT_SYNCHRONIZATION,
  };
  struct pipeline *pipeline = context;
  struct ir_function *function = &pipeline->ir;
  const uint32_t instruments = pipeline->variant->instruments;
  if (pipeline->changed) // the rounds of simplifying ran out
    return;
  pipeline->changed = !instruments && retries_remove(function);
  if (!(instruments & ~(uint32_t)INDIFFERENT))
    pipeline->changed |= share_unchanged_copies(function);
}

static void instrument(void *context) {
  struct pipeline *pipeline = context;
  struct ir_function *function = &pipeline->ir;
  if (pipeline->variant->translates_pointers) {
    pointers_translate(function);
    promote_variables(function, pipeline->variant); // those that mix pointers and numbers
  }
  if (pipeline->variant->translates_pointers || pipeline->changed)
    optimize(function);
  pipeline->code->follows_addresses = pointers_come_from_data(function);
  INSTRUMENTS_CALL(pipeline->code->instruments, drop_settled, function);
  variables_number(function, pipeline->kernel->program->state.object_count, pipeline->code);
  INSTRUMENTS_CALL(pipeline->code->instruments, instrument, function, pipeline->variant);
  if (pipeline->variant->is_checked) {
    cfg_find_dominators(function);
    ssa_build(function);
  }
  optimize_undefined(function);
}

static void analyze_lanes(struct ir_function *function) {
  optimize(function);
  loops_normalize(function);
  divergence_analyze(function);
}

static void vectorize(void *context) {
  struct pipeline *pipeline = context;
  struct ir_function *function = &pipeline->ir;
  function->locals_vary = pipeline->variant->packing == PACKING_IN_TURN;
  widen_small_vectors(function);
  analyze_lanes(function);
  const bool has_new_counters = induction_split(function);
  if (flatten_branches(function) || has_new_counters)
    analyze_lanes(function);
  keep_loop_results(function);
  divergence_analyze(function);
  addresses_fuse(function);
  optimize_repeats(function);
  hoist_invariants(function);
  optimize_repeats(function);
  fuse_operations(function);
}

static void emit(void *context) {
  struct pipeline *pipeline = context;
  emit_code(&pipeline->ir, pipeline->variant, pipeline->code);
  pipeline->result = ARENA_NEW(pipeline->ir.arena, struct lowered);
  *pipeline->result = (struct lowered){*pipeline->variant, pipeline->ir.arena, pipeline->code};
}

static bool run_passes(struct pipeline *pipeline, struct error *error) {
  struct ir_function *function = &pipeline->ir;
  bool is_going = true;
  pipeline->changed = true;
  for (int round = 0; is_going && pipeline->changed && round < ROUND_LIMIT; round++)
    is_going = ir_run_step(function, simplify, pipeline, error);
  return (is_going && ir_run_step(function, remove_waste, pipeline, error) &&
          ir_run_step(function, instrument, pipeline, error) &&
          ir_run_step(function, vectorize, pipeline, error) &&
          ir_run_step(function, emit, pipeline, error)) ||
         error_prefix(error, "%s: kernel %s", pipeline->kernel->program->state.file,
                      pipeline->kernel->kernel.signature->name);
}

struct lowered *pipeline_run(const struct interp_kernel *kernel, const struct variant *variant,
                             struct text *listing, struct error *error) {
  struct pipeline pipeline = {.kernel = kernel, .variant = variant};
  const bool succeeded = ir_create_arenas(&pipeline.ir, error) &&
                         ir_run_step(&pipeline.ir, lower, &pipeline, error) &&
                         run_passes(&pipeline, error);
  if (succeeded && listing) {
    text_format(listing, "; %u lanes, %u bytes of registers; b0 runs once for all work-groups\n",
                pipeline.code->lanes, pipeline.code->register_bytes);
    ir_print(&pipeline.ir, listing);
  }
  arena_destroy(pipeline.ir.values);
  if (!succeeded)
    arena_destroy(pipeline.ir.arena);
  return succeeded ? pipeline.result : NULL;
}
