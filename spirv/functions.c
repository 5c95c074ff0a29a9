// Finds the functions and their blocks, and checks that every operand names what it may.
#include "spirv/index.h"
#include "spirv/operands.h"

// What carries no meaning may stand anywhere.
static bool is_filler(const struct spirv_module *module, struct spirv_instruction instruction) {
  if (instruction.opcode != SpvOpExtInst)
    return instruction.opcode == SpvOpLine || instruction.opcode == SpvOpNoLine ||
           instruction.opcode == SpvOpNop;
  const enum spirv_set set = spirv_set_of(module, instruction.operands[0]);
  return spirv_set_is_debug(set) || spirv_set_is_non_semantic(set);
}

static struct spirv_instruction next_after(const struct spirv_module *module,
                                           struct spirv_instruction instruction) {
  do
    instruction = spirv_at(module, instruction.end);
  while (instruction.offset && is_filler(module, instruction));
  return instruction;
}

static bool is_structural(SpvOp opcode) {
  return opcode == SpvOpFunction || opcode == SpvOpFunctionParameter || opcode == SpvOpLabel ||
         opcode == SpvOpFunctionEnd;
}

static struct spirv_instruction find_terminator(const struct spirv_module *module,
                                                struct spirv_instruction label) {
  struct spirv_instruction last = spirv_at(module, label.end);
  for (; !spirv_is_terminator(last.opcode); last = spirv_at(module, last.end))
    if (!last.offset || is_structural(last.opcode))
      SPIRV_REFUSE(module, label, "the block does not end in a branch or a return");
  return last;
}

// The storage that functions point into, sized by a first pass.
struct pools {
  struct spirv_function *functions;
  spirv_id *parameters;
  struct spirv_block *blocks;
};

static struct pools allocate_pools(struct spirv_module *module) {
  size_t functions = 0, parameters = 0, blocks = 0;
  module->globals = module->all;
  for (uint32_t offset = module->all.begin; offset < module->all.end;
       offset += module->words[offset] >> SpvWordCountShift) {
    const uint32_t opcode = module->words[offset] & SpvOpCodeMask;
    if (opcode == SpvOpFunction && !functions++)
      module->globals.end = offset;
    parameters += opcode == SpvOpFunctionParameter;
    blocks += opcode == SpvOpLabel;
  }
  struct arena *arena = module->index->arena;
  module->index->entry_point_of = ARENA_ARRAY(arena, const struct spirv_entry_point *, functions);
  return (struct pools){ARENA_ARRAY(arena, struct spirv_function, functions),
                        ARENA_ARRAY(arena, spirv_id, parameters),
                        ARENA_ARRAY(arena, struct spirv_block, blocks)};
}

static void check_signature(const struct spirv_module *module, struct spirv_instruction start,
                            const struct spirv_function *function) {
  const struct spirv_instruction type = spirv_definition(module, function->type);
  if (type.opcode != SpvOpTypeFunction)
    SPIRV_REFUSE(module, start, "%%%u is not a function type", function->type);
  if (type.operand_count != function->parameter_count + 1)
    SPIRV_REFUSE(module, start, "it has %u parameters, which its type does not",
                 function->parameter_count);
}

// Returns the OpFunctionEnd.
static struct spirv_instruction index_function(struct spirv_module *module, struct pools *pools,
                                               struct spirv_instruction start) {
  struct spirv_function *function = pools->functions++;
  *function = (struct spirv_function){.id = start.result,
                                      .return_type = start.type,
                                      .type = start.operands[1],
                                      .control = start.operands[0],
                                      .range = {start.offset, module->all.end},
                                      .parameters = pools->parameters,
                                      .blocks = pools->blocks};
  module->index->ids[start.result].detail = ++module->function_count;

  struct spirv_instruction next = next_after(module, start);
  for (; next.opcode == SpvOpFunctionParameter; function->parameter_count++) {
    *pools->parameters++ = next.result;
    next = next_after(module, next);
  }
  for (; next.opcode == SpvOpLabel; function->block_count++) {
    const struct spirv_instruction last = find_terminator(module, next);
    *pools->blocks++ = (struct spirv_block){next.result, {next.end, last.end}, last.offset};
    next = next_after(module, last);
  }
  if (!next.offset)
    SPIRV_REFUSE(module, start, "the module is cut short before its OpFunctionEnd");
  if (next.opcode != SpvOpFunctionEnd)
    SPIRV_REFUSE(module, next, "it is outside any block");
  function->range.end = next.end;
  module->has_imported_functions |= !function->block_count;
  check_signature(module, start, function);
  return next;
}

static struct spirv_range find_declarations(const struct spirv_module *module) {
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (instruction.type || spirv_is_type(instruction.opcode))
      return (struct spirv_range){instruction.offset, module->globals.end};
  return (struct spirv_range){module->globals.end, module->globals.end};
}

void spirv_index_functions(struct spirv_module *module) {
  struct pools pools = allocate_pools(module);
  module->functions = pools.functions;
  module->declarations = find_declarations(module);
  SPIRV_FOR_EACH (instruction, module, module->globals)
    if (is_structural(instruction.opcode) || spirv_is_terminator(instruction.opcode))
      SPIRV_REFUSE(module, instruction, "it is outside any function");

  struct spirv_instruction next = spirv_at(module, module->globals.end);
  while (next.opcode == SpvOpFunction)
    next = next_after(module, index_function(module, &pools, next));
  if (next.offset)
    SPIRV_REFUSE(module, next, "only functions may follow the first function");
}

struct operand_check {
  const struct spirv_module *module;
  struct spirv_range function; // whose ids are visible, besides those outside all functions
};

static bool may_name_anything(const struct spirv_module *module,
                              struct spirv_instruction instruction, uint32_t index) {
  switch (instruction.opcode) {
  case SpvOpName:
  case SpvOpMemberName:
  case SpvOpDecorate:
  case SpvOpMemberDecorate: return index == 0;
  case SpvOpExtInst:
    return index && spirv_set_is_debug(spirv_set_of(module, instruction.operands[0]));
  default: return false;
  }
}

static bool must_be_label(SpvOp opcode, uint32_t index) {
  switch (opcode) {
  case SpvOpBranch:
  case SpvOpLoopMerge:
  case SpvOpSelectionMerge: return index <= 1;
  case SpvOpBranchConditional:
  case SpvOpSwitch: return index > 0;
  case SpvOpPhi: return index % 2;
  default: return false;
  }
}

static bool is_visible(const struct operand_check *check, uint32_t definition) {
  const struct spirv_module *module = check->module;
  return !check->function.end || definition < module->globals.end ||
         (definition >= check->function.begin && definition < check->function.end) ||
         (module->words[definition] & SpvOpCodeMask) == SpvOpFunction;
}

static void check_operand(void *context, struct spirv_instruction instruction,
                          struct spirv_operand operand) {
  const struct operand_check *check = context;
  const struct spirv_module *module = check->module;
  if (spirv_kind_tables[operand.kind].category != SPIRV_CATEGORY_ID ||
      may_name_anything(module, instruction, operand.index))
    return;
  const spirv_id id = instruction.operands[operand.index];
  const uint32_t definition = spirv_record(module, id).definition;
  if (!definition)
    SPIRV_REFUSE(module, instruction, "%%%u is never defined", id);
  if (!is_visible(check, definition))
    SPIRV_REFUSE(module, instruction, "%%%u belongs to another function", id);
  if (must_be_label(instruction.opcode, operand.index) && spirv_opcode_of(module, id) != SpvOpLabel)
    SPIRV_REFUSE(module, instruction, "%%%u is not a block", id);
}

static void check_instruction(struct operand_check *check, struct spirv_instruction instruction) {
  const struct spirv_module *module = check->module;
  const char *problem = spirv_walk_in_module(module, instruction, check_operand, check);
  if (problem)
    SPIRV_REFUSE(module, instruction, "%s", problem);
  if (spirv_opcode_entry(instruction.opcode)->has_type &&
      !spirv_is_type(spirv_opcode_of(module, instruction.type)))
    SPIRV_REFUSE(module, instruction, "its result type %%%u is not a type", instruction.type);
  if (instruction.opcode == SpvOpExtInst &&
      spirv_opcode_of(module, instruction.operands[0]) != SpvOpExtInstImport)
    SPIRV_REFUSE(module, instruction, "%%%u is not an instruction set", instruction.operands[0]);
}

void spirv_check_operands(const struct spirv_module *module) {
  struct operand_check check = {module};
  SPIRV_FOR_EACH (instruction, module, module->all) {
    if (instruction.opcode == SpvOpFunction)
      check.function = spirv_function(module, instruction.result)->range;
    check_instruction(&check, instruction);
    if (instruction.opcode == SpvOpFunctionEnd)
      check.function = (struct spirv_range){0};
    else if (check.function.end &&
             (spirv_is_type(instruction.opcode) || spirv_is_constant(instruction.opcode)))
      SPIRV_REFUSE(module, instruction, "types and constants belong before the first function");
  }
}
