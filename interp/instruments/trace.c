// Follows one work-item: each source line that it reaches, and under it what each instruction
// gives.
#include "interp/instruments/state.h"

#include "base/printable.h"
#include "runtime/scalar.h"
#include "runtime/sources.h"
#include "spirv/legalize.h"

#include <inttypes.h>

enum { MOST_COMPONENTS = 16 };

enum shown { SHOWN_NOTHING, SHOWN_BOOL, SHOWN_INTEGER, SHOWN_FLOAT, SHOWN_POINTER };

// A call's operands are the value's components, then the address if it has one.
struct trace_step {
  const char *action;
  const char *variable; // the whole of a private one, in place of an address
  enum shown shown;
  unsigned bits, count;
  uint64_t size; // of the value in memory
  bool has_address;
};

struct trace_worker {
  uint32_t item; // the local linear id, or UINT32_MAX if the work-item is in another group
  const struct place *last_place;
};

static void write_address(struct text *text, const struct worker *worker, uint64_t pointer,
                          uint64_t element_size) {
  const struct object *object = worker_object(worker, pointer);
  const int64_t offset = pointer_offset(pointer), size = (int64_t)element_size;
  printable_append(text, pointer_object(pointer) && object->name ? object->name : "null");
  if (size > 0 && offset % size == 0)
    text_format(text, "[%" PRId64 "]", offset / size);
  else if (offset != 0)
    text_format(text, "%+" PRId64, offset);
}

// SPIR-V's integers have no sign, so one with its top bit set is shown both ways.
static void write_scalar(struct text *text, const struct worker *worker,
                         const struct trace_step *step, uint64_t bits) {
  if (step->shown == SHOWN_BOOL)
    text_append_string(text, bits ? "true" : "false");
  else if (step->shown == SHOWN_POINTER)
    write_address(text, worker, bits, 0);
  else if (step->shown == SHOWN_FLOAT)
    scalar_format(text,
                  step->bits == 16   ? SCALAR_F16
                  : step->bits == 32 ? SCALAR_F32
                                     : SCALAR_F64,
                  &bits);
  else if (bits >> (step->bits - 1))
    text_format(text, "%" PRIu64 " (%" PRId64 ")", bits, (int64_t)(bits | ~ir_ones(step->bits)));
  else
    text_format(text, "%" PRIu64, bits);
}

static void write_line(struct text *text, const struct trace *trace, struct trace_worker *state,
                       const struct place *place) {
  const struct place *last = state->last_place;
  if (last && (place->line == 0 || (last->line == place->line && !strcmp(last->file, place->file))))
    return;
  state->last_place = place;
  printable_append(text, place->file);
  text_format(text, ":%" PRIu32 ":", place->line);
  const char *line = sources_line(trace->sources, place->file, place->line);
  if (line) {
    text_append_string(text, " ");
    printable_append(text, line + strspn(line, " \t"));
  }
  text_append_string(text, "\n");
}

static void show_step(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct trace_step *step = call->data;
  struct trace_worker *state = batch->worker->checks->trace;
  const uint32_t lane = state->item - batch->first_item;
  if (lane >= MAX_LANES || lanes_next(&batch->active, lane) != lane)
    return;
  const struct trace *trace = batch->worker->run->launch->trace;
  if (!trace_shows_line(trace, call->place->line)) {
    state->last_place = call->place;
    return;
  }
  struct text text = {0};
  write_line(&text, trace, state, call->place);
  text_append_string(&text, "    ");
  printable_append(&text, step->action);
  if (step->variable || step->has_address)
    text_append_string(&text, " ");
  if (step->has_address)
    write_address(&text, batch->worker, operand_get(batch, call->operands[step->count], lane),
                  step->size);
  else
    printable_append(&text, step->variable);
  for (unsigned i = 0; i < step->count; i++) {
    text_append_string(&text, i > 0 ? ", " : step->count > 1 ? " = (" : " = ");
    write_scalar(&text, batch->worker, step, operand_get(batch, call->operands[i], lane));
  }
  text_append_string(&text, step->count > 1 ? ")\n" : "\n");
  trace->write(trace->context, text_string(&text));
  text_free(&text);
}

static enum shown how_to_show(const struct spirv_module *module, spirv_id type) {
  if (spirv_scalar_bits(module, type) > 64 || spirv_component_count(module, type) > MOST_COMPONENTS)
    return SHOWN_NOTHING;
  switch (spirv_opcode_of(module, spirv_scalar_type(module, type))) {
  case SpvOpTypeBool: return SHOWN_BOOL;
  case SpvOpTypeInt: return SHOWN_INTEGER;
  case SpvOpTypeFloat: return spirv_has_small_floats(module, type) ? SHOWN_INTEGER : SHOWN_FLOAT;
  case SpvOpTypePointer: return SHOWN_POINTER;
  default: return SHOWN_NOTHING;
  }
}

// Operands of SPIR-V instructions.
enum { CALLEE = 0, STORAGE_CLASS = 0, TESTED_OR_RETURNED = 0, STORED_VALUE = 1, ATOMIC_VALUE = 3 };

// The id whose value is shown, or 0.
static spirv_id subject_of(struct spirv_instruction instruction) {
  switch (instruction.opcode) {
  case SpvOpStore: return instruction.operands[STORED_VALUE];
  case SpvOpAtomicStore: return instruction.operands[ATOMIC_VALUE];
  case SpvOpBranchConditional:
  case SpvOpSwitch:
  case SpvOpReturnValue: return instruction.operands[TESTED_OR_RETURNED];
  case SpvOpFunctionCall: // the call has not been made yet
  case SpvOpFunctionPointerCallINTEL: return 0;
  default: return instruction.type ? instruction.result : 0;
  }
}

// What only moves a value about, or repeats what an earlier line showed.
static bool is_left_out(struct lowering *lowering, const struct trace_step *step) {
  switch (lowering->instruction.opcode) {
  case SpvOpLoad: return !step->has_address;
  case SpvOpBranch:
  case SpvOpCopyObject: return true;
  case SpvOpStore: // a parameter's copy
    return step->variable && step->shown == SHOWN_POINTER &&
           ir_resolve(lower_scalar(lowering, 1))->op == IR_INPUT;
  default: return step->shown == SHOWN_POINTER;
  }
}

static const char *action_of(struct lowering *lowering, const char *name) {
  const struct spirv_instruction instruction = lowering->instruction;
  const char *callee = instruction.opcode == SpvOpFunctionCall
                           ? spirv_name(lowering->module, instruction.operands[CALLEE])
                           : NULL;
  return callee ? arena_format(lowering->function->arena, "%s %s", name, callee) : name;
}

// Naming a variable here keeps its address out of the code, so that it can still live in registers.
static struct ir_value *find_address(struct lowering *lowering, struct trace_step *step) {
  if (!instruction_accesses_memory(lowering))
    return NULL;
  const spirv_id type = lower_operand_type(lowering, 0);
  if (spirv_definition(lowering->module, type).operands[STORAGE_CLASS] == SpvStorageClassInput)
    return NULL;
  struct ir_value *pointer = ir_resolve(lower_scalar(lowering, 0));
  if (pointer->op == IR_OBJECT && pointer->variable->space == SPACE_PRIVATE &&
      pointer->variable->size == step->size) {
    step->variable = pointer->variable->name;
    return NULL;
  }
  step->has_address = true;
  return pointer;
}

static void trace_instruction(struct lowering *lowering) {
  const char *name = instruction_name(lowering);
  if (!name)
    return;
  const spirv_id subject = subject_of(lowering->instruction);
  const spirv_id type = spirv_type_of(lowering->module, subject);
  struct trace_step step = {.action = action_of(lowering, name),
                            .shown = how_to_show(lowering->module, type),
                            .bits = spirv_scalar_bits(lowering->module, type),
                            .size = spirv_layout_of(lowering->module, type).size};
  struct ir_value *operands[MOST_COMPONENTS + 1], *address = find_address(lowering, &step);
  if (is_left_out(lowering, &step))
    return;
  if (step.shown != SHOWN_NOTHING) {
    const struct scalars value = lower_value(lowering, subject);
    for (; step.count < value.count && step.count < MOST_COMPONENTS; step.count++)
      operands[step.count] = value.items[step.count];
  }
  operands[step.count] = address;
  instrument_add_call(lowering->function, "trace", show_step, &step, sizeof step, IR_VOID, operands,
                      step.count + step.has_address);
}

static void begin_group(struct worker *worker) {
  const struct trace *trace = worker->run->launch->trace;
  const struct group *group = &worker->group;
  struct trace_worker *state = worker->checks->trace;
  state->item = 0;
  state->last_place = NULL;
  for (int d = 2; d >= 0; d--) {
    const size_t local_id = trace->global_id[d] - group->first_item[d];
    if (local_id >= group->size[d]) {
      state->item = UINT32_MAX;
      return;
    }
    state->item = (uint32_t)(state->item * group->size[d] + local_id);
  }
}

static bool begin_worker(const struct worker *worker) {
  worker->checks->trace = ARENA_TRY_NEW(worker->checks->arena, struct trace_worker);
  return worker->checks->trace != NULL;
}

static bool is_wanted(const struct launch *launch) {
  return launch->trace && !launch->probes; // with probes, the trace is of source variables
}

const struct instrument trace_instrument = {
    .is_wanted = is_wanted,
    .instruction_lowered = trace_instruction,
    .begin_worker = begin_worker,
    .begin_group = begin_group,
};
