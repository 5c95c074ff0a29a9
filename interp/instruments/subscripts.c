// Subscripts that leave an inner array but stay in its variable or buffer, as in `tile[y][WIDTH]`.
#include "interp/instruments/chains.h"
#include "interp/instruments/optimization.h"
#include "interp/instruments/state.h"

#include <inttypes.h>

// The operands of the call.
enum { IS_OUTSIDE, INDEX, OPERAND_COUNT };

struct subscript {
  uint64_t length;
  const char *variable; // or NULL
  bool is_as_written;   // otherwise an optimiser may have run the index over several rows
};

static void judge_subscript(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct subscript *subscript = call->data;
  const char *name = subscript->variable;
  if (row_is_clear(batch, call->operands[IS_OUTSIDE]))
    return;
  bool has_notice = false;
  LANES_FOR_EACH (lane, &batch->active) {
    if (!operand_get(batch, call->operands[IS_OUTSIDE], lane))
      continue;
    if (!has_notice)
      optimization_add_notice(batch->worker->run, subscript->is_as_written,
                              "an index that leaves its array", call->place);
    has_notice = true;
    if (subscript->is_as_written)
      batch_report(batch, lane, call->place, FINDING_OUT_OF_BOUNDS, name,
                   "index %" PRId64 " is outside an array of %" PRIu64 " elements%s%s%s",
                   (int64_t)operand_get(batch, call->operands[INDEX], lane), subscript->length,
                   name ? " in '" : "", name ? name : "", name ? "'" : "");
  }
}

static void check_subscript(struct lowering *lowering, spirv_id array, spirv_id selector,
                            spirv_id pointer) {
  const struct spirv_module *module = lowering->module;
  struct ir_function *function = lowering->function;
  const struct ir_variable *variable = ir_pointer_variable(lower_value(lowering, pointer).items[0]);
  struct subscript subscript = {.variable = variable ? variable->name : NULL,
                                .is_as_written = optimization_is_absent(lowering)};
  const struct spirv_instruction type = spirv_definition(module, array);
  // An array of one element is the old way to spell one of any length.
  if (type.opcode != SpvOpTypeArray ||
      !spirv_integer_constant(module, type.operands[TYPE_LENGTH], &subscript.length) ||
      subscript.length <= 1)
    return;
  struct ir_value *operands[OPERAND_COUNT];
  operands[INDEX] = ir_resize(function, lower_value(lowering, selector).items[0],
                              spirv_scalar_bits(module, spirv_type_of(module, selector)), 64, true);
  operands[IS_OUTSIDE] =
      ir_binary(function, IR_ULE, ir_constant(function, IR_64, subscript.length), operands[INDEX]);
  if (!ir_is_constant(operands[IS_OUTSIDE], 0))
    instrument_add_call(function, "subscript", judge_subscript, &subscript, sizeof subscript,
                        IR_VOID, operands, OPERAND_COUNT);
}

// A whole variable has its own check, and `tile[0][i]` is an idiom for running over all the rows.
static bool starts_an_array(const struct spirv_module *module, spirv_id pointer) {
  const struct spirv_instruction definition = spirv_definition(module, pointer);
  enum { BASE = 0, BASE_AFTER_OPCODE = 1 }; // an OpSpecConstantOp names its operation first
  if (definition.opcode == SpvOpSpecConstantOp)
    pointer = definition.operands[BASE_AFTER_OPCODE];
  else if (definition.opcode == SpvOpBitcast || chain_first_selector(definition))
    pointer = definition.operands[BASE];
  else
    return definition.opcode == SpvOpVariable;
  if (spirv_opcode_of(module, chain_pointee(module, pointer)) != SpvOpTypeArray)
    return false;
  if (definition.opcode == SpvOpBitcast)
    return true;
  const spirv_id last_selector = definition.operands[definition.operand_count - 1];
  uint64_t row = 0;
  return spirv_integer_constant(module, last_selector, &row) && row == 0;
}

static void check_chain(struct lowering *lowering, struct spirv_instruction chain) {
  const struct spirv_module *module = lowering->module;
  const uint32_t first = chain_first_selector(chain);
  spirv_id type = chain_pointee(module, chain.operands[CHAIN_BASE]);
  for (uint32_t i = first; type && i < chain.operand_count; i++) {
    if (i > first || !starts_an_array(module, chain.operands[CHAIN_BASE]))
      check_subscript(lowering, type, chain.operands[i], chain.operands[CHAIN_BASE]);
    type = chain_select(module, type, chain.operands[i]).type;
  }
}

static void check_pointer(struct lowering *lowering, spirv_id pointer) {
  const struct spirv_module *module = lowering->module;
  for (;;) {
    const struct spirv_instruction step = spirv_definition(module, pointer);
    const bool is_chain = chain_first_selector(step) && chain_stays_at_base(module, step);
    const bool is_cast = step.opcode == SpvOpBitcast || step.opcode == SpvOpPtrCastToGeneric;
    if (!is_chain && !is_cast)
      return;
    if (is_chain)
      check_chain(lowering, step);
    pointer = step.operands[CHAIN_BASE];
  }
}

enum { ACCESSED_POINTER, COPY_SOURCE, COPY_SIZE }; // operands of an access or a copy

static bool copies_something(const struct spirv_module *module, struct spirv_instruction copy) {
  uint64_t size = 0;
  return copy.opcode == SpvOpCopyMemory ||
         (copy.opcode == SpvOpCopyMemorySized &&
          spirv_integer_constant(module, copy.operands[COPY_SIZE], &size) && size > 0);
}

// Only an access is judged, since a pointer may stand one past the end.
static void check_instruction(struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  const bool copies = copies_something(lowering->module, instruction);
  if (copies || instruction_accesses_memory(lowering))
    check_pointer(lowering, instruction.operands[ACCESSED_POINTER]);
  if (copies)
    check_pointer(lowering, instruction.operands[COPY_SOURCE]);
}

static void drop_settled(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_CALL && value->call->run == judge_subscript &&
          ir_is_constant(ir_operand(value, IS_OUTSIDE), 0))
        ir_remove(value);
}

static bool is_wanted(const struct launch *launch) {
  return launch->settings.checks & (CHECK_RACES | CHECK_UNINITIALIZED);
}

const struct instrument subscripts_instrument = {
    .is_wanted = is_wanted,
    .instruction_lowered = check_instruction,
    .drop_settled = drop_settled,
};
