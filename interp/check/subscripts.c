#include "interp/check/subscripts.h"

#include "interp/check/chains.h"

#include <inttypes.h>

enum { MOST_CHAINS = 8 };

// The operands of the call.
enum { IS_OUTSIDE, INDEX, OPERAND_COUNT };

struct subscript {
  uint64_t length;
  const char *variable; // or NULL
};

// llvm-spirv 15 makes an entry point that does nothing but call the kernel.
static const struct spirv_function *unwrapped(const struct spirv_module *module,
                                              const struct spirv_function *entry) {
  const struct spirv_instruction call = spirv_at(module, entry->blocks[0].body.begin);
  const struct spirv_function *callee =
      call.opcode == SpvOpFunctionCall && spirv_at(module, call.end).opcode == SpvOpReturn
          ? spirv_function(module, call.operands[0])
          : NULL;
  return callee && callee->block_count ? callee : entry;
}

// A struct that is passed by value comes as a pointer to its own private copy.
static bool needs_copying(const struct spirv_module *module, spirv_id parameter) {
  const struct spirv_instruction type = spirv_definition(module, spirv_type_of(module, parameter));
  return type.opcode != SpvOpTypePointer || type.operands[0] != SpvStorageClassFunction;
}

// Unoptimised code forbids inlining, and starts by copying every parameter into a variable.
bool subscripts_are_as_written(const struct spirv_module *module, spirv_id kernel) {
  const struct spirv_function *function = unwrapped(module, spirv_function(module, kernel));
  size_t wanted = 0, copied = 0;
  for (size_t i = 0; i < function->parameter_count; i++)
    wanted += needs_copying(module, function->parameters[i]);
  SPIRV_FOR_EACH (store, module, function->blocks[0].body)
    copied += store.opcode == SpvOpStore &&
              spirv_opcode_of(module, store.operands[0]) == SpvOpVariable &&
              spirv_opcode_of(module, store.operands[1]) == SpvOpFunctionParameter;
  return function->control & SpvFunctionControlDontInlineMask && wanted && copied >= wanted;
}

static void judge_subscript(const struct call *call) {
  const struct batch *batch = call->batch;
  const struct subscript *subscript = call->data;
  const char *name = subscript->variable;
  if (check_row_is_clear(batch, call->operands[IS_OUTSIDE]))
    return;
  LANES_FOR_EACH (lane, &batch->active)
    if (operand_get(batch, call->operands[IS_OUTSIDE], lane))
      batch_report(batch, lane, call->place, FINDING_OUT_OF_BOUNDS, name,
                   "index %" PRId64 " is outside an array of %" PRIu64 " elements%s%s%s",
                   (int64_t)operand_get(batch, call->operands[INDEX], lane), subscript->length,
                   name ? " in '" : "", name ? name : "", name ? "'" : "");
}

static void check_subscript(struct lowering *lowering, spirv_id array, spirv_id selector) {
  const struct spirv_module *module = lowering->module;
  struct ir_function *function = lowering->function;
  const struct ir_variable *variable = ir_pointer_variable(lower_scalar(lowering, 0));
  struct subscript subscript = {.variable = variable ? variable->name : NULL};
  const struct spirv_instruction type = spirv_definition(module, array);
  // An array of one element is the old way to spell one of any length.
  if (type.opcode != SpvOpTypeArray ||
      !spirv_integer_constant(module, type.operands[1], &subscript.length) || subscript.length <= 1)
    return;
  struct ir_value *operands[OPERAND_COUNT];
  operands[INDEX] = ir_resize(function, lower_value(lowering, selector).items[0],
                              spirv_scalar_bits(module, spirv_type_of(module, selector)), 64, true);
  operands[IS_OUTSIDE] =
      ir_binary(function, IR_ULE, ir_constant(function, IR_64, subscript.length), operands[INDEX]);
  if (!ir_is_constant(operands[IS_OUTSIDE], 0))
    check_emit_call(function, "subscript", judge_subscript, &subscript, sizeof subscript, IR_VOID,
                    operands, OPERAND_COUNT);
}

// A whole variable has its own check, and `tile[0][i]` is an idiom for running over all the rows.
static bool starts_an_array(const struct spirv_module *module, spirv_id pointer) {
  const struct spirv_instruction definition = spirv_definition(module, pointer);
  if (definition.opcode == SpvOpBitcast || definition.opcode == SpvOpSpecConstantOp)
    pointer = definition.operands[definition.opcode == SpvOpSpecConstantOp];
  else if (chain_first_selector(definition))
    pointer = definition.operands[0];
  else
    return definition.opcode == SpvOpVariable;
  uint64_t row = 0;
  return spirv_opcode_of(module, chain_pointee(module, pointer)) == SpvOpTypeArray &&
         (definition.opcode == SpvOpBitcast ||
          (spirv_integer_constant(module, definition.operands[definition.operand_count - 1],
                                  &row) &&
           row == 0));
}

static void check_chain(struct lowering *lowering, struct spirv_instruction chain) {
  const struct spirv_module *module = lowering->module;
  const uint32_t first = chain_first_selector(chain);
  spirv_id type = chain_pointee(module, chain.operands[0]);
  for (uint32_t i = first; type && i < chain.operand_count; i++) {
    if (i > first || !starts_an_array(module, chain.operands[0]))
      check_subscript(lowering, type, chain.operands[i]);
    type = chain_select(module, type, chain.operands[i]).type;
  }
}

// Only an access is judged, since a pointer may stand one past the end.
void subscripts_check_instruction(struct lowering *lowering) {
  if (!check_instruction_accesses_memory(lowering))
    return;
  spirv_id pointer = lowering->instruction.operands[0];
  for (int depth = 0; depth < MOST_CHAINS; depth++) {
    const struct spirv_instruction chain = spirv_definition(lowering->module, pointer);
    if (!chain_first_selector(chain) || !chain_stays_at_base(lowering->module, chain))
      return;
    check_chain(lowering, chain);
    pointer = chain.operands[0];
  }
}

void subscripts_drop_settled(struct ir_function *function) {
  IR_FOR_EACH_BLOCK (block, function)
    IR_FOR_EACH_VALUE (value, block)
      if (value->op == IR_CALL && value->call->run == judge_subscript &&
          ir_is_constant(ir_operand(value, IS_OUTSIDE), 0))
        ir_remove(value);
}
