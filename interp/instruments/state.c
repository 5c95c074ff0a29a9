#include "interp/instruments/state.h"

#include "spirv/debug.h"

struct ir_value *instrument_add_call(struct ir_function *function, const char *name,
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

const char *instruction_name(const struct lowering *lowering) {
  const struct spirv_instruction instruction = lowering->instruction;
  if (instruction.offset < lowering->module->globals.end ||
      !spirv_is_executed(lowering->module, instruction))
    return NULL;
  if (instruction.opcode != SpvOpExtInst)
    return spirv_opcode_name(instruction.opcode) + strlen("Op");
  enum { NUMBER = 1 };
  return spirv_extended_name(SPIRV_SET_OPENCL, instruction.operands[NUMBER]);
}

bool instruction_accesses_memory(const struct lowering *lowering) {
  const SpvOp opcode = lowering->instruction.opcode;
  const char *name = spirv_opcode_name(opcode);
  return opcode == SpvOpLoad || opcode == SpvOpStore || text_skip(&name, "OpAtomic");
}

bool row_is_clear(const struct batch *batch, struct operand operand) {
  const uint32_t *words = operand_lanes(batch, operand);
  const size_t count = (operand.is_uniform ? 1 : batch->worker->run->lanes) * operand.size / 4;
  uint32_t any = 0;
  for (size_t i = 0; i < count; i++)
    any |= words[i];
  return any == 0;
}
