#include "interp/instruments/optimization.h"

#include "interp/instruments/state.h"
#include "interp/machine/code.h"
#include "spirv/origin.h"

#include <inttypes.h>

// Operands of SPIR-V instructions.
enum { CALLEE = 0, STORAGE_CLASS = 0, COMPOSITE = 0, STORE_POINTER = 0, STORE_VALUE = 1 };

// llvm-spirv 15 makes an entry point that does nothing but call the kernel.
static const struct spirv_function *unwrapped(const struct spirv_module *module,
                                              const struct spirv_function *entry) {
  const struct spirv_instruction call = spirv_at(module, entry->blocks[0].body.begin);
  const struct spirv_function *callee =
      call.opcode == SpvOpFunctionCall && spirv_at(module, call.end).opcode == SpvOpReturn
          ? spirv_function(module, call.operands[CALLEE])
          : NULL;
  return callee && callee->block_count ? callee : entry;
}

// A struct that is passed by value comes as a pointer to its own private copy.
static bool needs_copying(const struct spirv_module *module, spirv_id parameter) {
  const struct spirv_instruction type = spirv_definition(module, spirv_type_of(module, parameter));
  return type.opcode != SpvOpTypePointer || type.operands[STORAGE_CLASS] != SpvStorageClassFunction;
}

// Unoptimised code forbids inlining, and starts by copying every parameter into a variable.
static bool looks_unoptimized(const struct spirv_module *module, spirv_id kernel) {
  const struct spirv_function *function = unwrapped(module, spirv_function(module, kernel));
  size_t wanted = 0, copied = 0;
  for (size_t i = 0; i < function->parameter_count; i++)
    wanted += needs_copying(module, function->parameters[i]);
  SPIRV_FOR_EACH (store, module, function->blocks[0].body)
    copied += store.opcode == SpvOpStore &&
              spirv_opcode_of(module, store.operands[STORE_POINTER]) == SpvOpVariable &&
              spirv_opcode_of(module, store.operands[STORE_VALUE]) == SpvOpFunctionParameter;
  return function->control & SpvFunctionControlDontInlineMask && wanted && copied >= wanted;
}

static struct optimization_plan find_optimization(const struct lowering *lowering,
                                                  spirv_id kernel) {
  const enum spirv_origin origin = spirv_origin_of(lowering->module);
  if (origin != SPIRV_ORIGIN_FOREIGN)
    return (struct optimization_plan){.is_optimized = origin == SPIRV_ORIGIN_OPTIMIZED};
  const unsigned assumptions = lowering->variant->assumptions;
  const bool is_guessed = !(assumptions & (ASSUME_OPTIMIZED | ASSUME_UNOPTIMIZED));
  return (struct optimization_plan){
      .is_optimized = is_guessed ? !looks_unoptimized(lowering->module, kernel)
                                 : (assumptions & ASSUME_OPTIMIZED) != 0,
      .is_guessed = is_guessed,
      .is_foreign = true,
  };
}

// A kernel that looks unoptimised may have been linked with functions that are not.
bool optimization_is_absent(const struct lowering *lowering) {
  const struct optimization_plan *optimization = lowering->function->instrumentation->optimization;
  if (optimization->is_optimized || !optimization->is_guessed)
    return !optimization->is_optimized;
  const struct spirv_function *function =
      spirv_function(lowering->module, lower_enclosing_function(lowering, 0));
  return function && function->control & SpvFunctionControlDontInlineMask;
}

// The race check takes the marks out again, so none is ever run.
static void run_mark(const struct call *call) {
  (void)call;
}

struct ir_value *optimization_marked_load(const struct ir_value *value) {
  return value->op == IR_CALL && value->call->run == run_mark ? ir_operand(value, 0) : NULL;
}

static bool may_be_shared(const struct ir_value *access) {
  const struct ir_variable *variable = ir_pointer_variable(ir_operand(access, 0));
  return (variable ? variable->space : access->access->space) != SPACE_PRIVATE;
}

static void mark(struct ir_function *function, struct ir_value *load) {
  if (load->op == IR_LOAD && may_be_shared(load))
    instrument_add_call(function, "source.load", run_mark, NULL, 0, IR_VOID, &load, 1);
}

static bool is_vector(const struct spirv_module *module, spirv_id value) {
  return spirv_opcode_of(module, spirv_type_of(module, value)) == SpvOpTypeVector;
}

// Clang loads a whole vector to read one component, so there the source reads only what it goes on
// to take out or to compute with.
static void mark_loads(struct lowering *lowering, uint32_t first_new_id) {
  struct ir_function *function = lowering->function;
  const struct spirv_instruction instruction = lowering->instruction;
  if (instruction.opcode == SpvOpVectorExtractDynamic ||
      instruction.opcode == SpvOpVectorInsertDynamic ||
      (instruction.opcode == SpvOpLoad && is_vector(lowering->module, instruction.result)))
    return;
  for (struct ir_value *value = function->block->last; value && value->id >= first_new_id;
       value = value->previous) {
    if (value->op == IR_LOAD && !value->access->is_check)
      mark(function, value);
    for (uint32_t i = 0; value->op != IR_PHI && i < value->operand_count; i++) {
      struct ir_value *operand = ir_operand(value, i);
      if (operand->op == IR_LOAD && operand->access->count > 1)
        mark(function, operand);
    }
  }
  if (instruction.opcode == SpvOpCompositeExtract &&
      is_vector(lowering->module, instruction.operands[COMPOSITE]))
    mark(function, lower_value(lowering, instruction.result).items[0]);
}

// Whether the store of a vector has just been lowered as stores of some of its components.
static bool stores_components(const struct lowering *lowering) {
  const struct ir_value *last = lowering->function->block->last;
  return lowering->instruction.opcode == SpvOpStore && last && last->op == IR_STORE &&
         last->access->count == 1 && !last->access->is_pointer && may_be_shared(last) &&
         is_vector(lowering->module, lowering->instruction.operands[STORE_VALUE]);
}

void optimization_note_instruction(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  struct optimization_plan *optimization = function->instrumentation->optimization;
  if (lowering->instruction.offset < lowering->module->globals.end)
    return;
  if (optimization_is_absent(lowering))
    mark_loads(lowering, optimization->first_new_id);
  else if (!optimization->component_store && stores_components(lowering))
    optimization->component_store = function->place;
  optimization->first_new_id = function->value_count;
}

static bool jumps_back(const struct spirv_module *module, struct spirv_instruction branch) {
  enum { TARGET = 0, IF_TRUE = 1 };
  if (branch.opcode != SpvOpBranch && branch.opcode != SpvOpBranchConditional)
    return false;
  const spirv_id target = branch.operands[branch.opcode == SpvOpBranch ? TARGET : IF_TRUE];
  return spirv_definition(module, target).offset < branch.offset;
}

// Unoptimised code also has a variable for a result, and for each copy of a parameter. Those copies
// get their values in the first block, as no variable of a loop does.
static bool declares_variables(const struct lowering *lowering,
                               const struct spirv_function *function) {
  const struct spirv_module *module = lowering->module;
  const bool has_result = spirv_opcode_of(module, function->return_type) != SpvOpTypeVoid;
  struct map is_stored = {0};
  SPIRV_FOR_EACH (store, module, function->blocks[0].body)
    if (store.opcode == SpvOpStore)
      *map_slot(lowering->function->scratch, &is_stored, store.operands[STORE_POINTER]) = true;
  size_t count = 0;
  SPIRV_FOR_EACH (variable, module, function->blocks[0].body)
    count += variable.opcode == SpvOpVariable && !map_get(&is_stored, variable.result);
  return count > has_result;
}

void optimization_note_lifetimes(struct lowering *lowering) {
  const struct spirv_module *module = lowering->module;
  struct optimization_plan *optimization = lowering->function->instrumentation->optimization;
  optimization->marks_lifetimes |= lowering->instruction.opcode == SpvOpLifetimeStart;
  if (optimization->marks_lifetimes || optimization->unmarked_loop ||
      !jumps_back(module, lowering->instruction) || !optimization_is_absent(lowering))
    return;
  if (declares_variables(lowering, spirv_function(module, lower_enclosing_function(lowering, 0))))
    optimization->unmarked_loop = lowering->function->place;
}

void optimization_add_notice(const struct run *run, bool is_checked, const char *what,
                             const struct place *place) {
  const struct instrumentation *plan = run->code->instrumentation;
  struct findings *findings = run->launch->findings;
  const char *kernel = run->signature->name;
  if (plan->optimization->is_guessed && is_checked)
    findings_add_notice(findings, NOTICE_ASSUMED,
                        "that kernel '%s' is unoptimized, and so checked %s (%s:%" PRIu32
                        "); --assume optimized overrides this",
                        kernel, what, place->file, place->line);
  else if (plan->optimization->is_guessed)
    findings_add_notice(findings, NOTICE_ASSUMED,
                        "that kernel '%s' has optimized code, and so did not check %s (%s:%" PRIu32
                        "); --assume unoptimized overrides this",
                        kernel, what, place->file, place->line);
  else if (!is_checked && !plan->optimization->is_foreign)
    findings_add_notice(findings, NOTICE_NOT_CHECKED,
                        "%s (%s:%" PRIu32 "), since kernel '%s' was compiled with optimization",
                        what, place->file, place->line, kernel);
}

static bool add_notices(const struct run *run, struct run_plan *run_plan) {
  (void)run_plan;
  const struct instrumentation *plan = run->code->instrumentation;
  const struct optimization_plan *optimization = plan->optimization;
  const unsigned checks = run->launch->settings.checks;
  const bool is_own_optimized = optimization->is_optimized && !optimization->is_foreign;
  if (checks & (CHECK_ARITHMETIC | CHECK_USAGE) && is_own_optimized)
    findings_add_notice(run->launch->findings, NOTICE_NOT_CHECKED,
                        "undefined arithmetic that optimization has removed, and ended scopes");
  if (checks & CHECK_UNINITIALIZED && is_own_optimized)
    findings_add_notice(run->launch->findings, NOTICE_NOT_CHECKED,
                        "uninitialized private variables to which optimization has given a value");
  if (checks & CHECK_UNINITIALIZED && optimization->unmarked_loop && !optimization->marks_lifetimes)
    findings_add_notice(run->launch->findings, NOTICE_NOT_CHECKED,
                        "values left from a loop's previous iteration (%s:%" PRIu32
                        "), since kernel '%s' does not mark the lifetimes of its variables",
                        optimization->unmarked_loop->file, optimization->unmarked_loop->line,
                        run->signature->name);
  if (optimization->unused_load)
    optimization_add_notice(run, !optimization->is_optimized, "loads whose value goes unused",
                            optimization->unused_load);
  if (optimization->component_store && !optimization->is_foreign)
    optimization_add_notice(run, false, "the components that a vector store leaves unchanged",
                            optimization->component_store);
  else if (optimization->component_store)
    findings_add_notice(run->launch->findings, NOTICE_ASSUMED,
                        "that kernel '%s' assigns only some components of a vector where it stores "
                        "the others back unchanged (%s:%" PRIu32 ")",
                        run->signature->name, optimization->component_store->file,
                        optimization->component_store->line);
  return true;
}

static void begin_kernel(struct lowering *lowering) {
  struct ir_function *function = lowering->function;
  const struct optimization_plan plan =
      find_optimization(lowering, lower_enclosing_function(lowering, 0));
  function->instrumentation->optimization = arena_copy(function->arena, &plan, sizeof plan);
}

static bool is_wanted(const struct launch *launch) {
  return happens_before_instrument.is_wanted(launch) || undefined_instrument.is_wanted(launch) ||
         usage_instrument.is_wanted(launch);
}

const struct instrument optimization_instrument = {
    .is_wanted = is_wanted,
    .begin_kernel = begin_kernel,
    .begin_run = add_notices,
};
