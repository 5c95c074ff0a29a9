#include "spirv/legalize/rewriter.h"

#include "spirv/read.h"

enum { BOUND_WORD = 3 };

static void append(struct rewriter *rewriter, word_list *words,
                   struct spirv_instruction instruction) {
  const uint32_t count =
      1 + (instruction.type != 0) + (instruction.result != 0) + instruction.operand_count;
  VECTOR_PUSH(rewriter->arena, words, count << SpvWordCountShift | instruction.opcode);
  if (instruction.type)
    VECTOR_PUSH(rewriter->arena, words, instruction.type);
  if (instruction.result)
    VECTOR_PUSH(rewriter->arena, words, instruction.result);
  for (uint32_t index = 0; index < instruction.operand_count; index++)
    VECTOR_PUSH(rewriter->arena, words, instruction.operands[index]);
}

static bool is_in_globals(const struct rewriter *rewriter) {
  return rewriter->original.offset < rewriter->module->globals.end;
}

void rewriter_emit(struct rewriter *rewriter, struct spirv_instruction instruction) {
  append(rewriter, is_in_globals(rewriter) ? &rewriter->globals : &rewriter->functions,
         instruction);
}

spirv_id rewriter_apply(struct rewriter *rewriter, SpvOp opcode, spirv_id type, spirv_id operand) {
  const uint32_t operands[] = {opcode, operand};
  const struct spirv_instruction constant = {operands, COUNT_OF(operands), SpvOpSpecConstantOp,
                                             type, rewriter->bound++};
  rewriter_emit(rewriter, is_in_globals(rewriter) ? constant : spirv_constant_operation(constant));
  return constant.result;
}

uint32_t *rewriter_edit(struct rewriter *rewriter, struct spirv_instruction *instruction) {
  uint32_t *operands = arena_copy(rewriter->arena, instruction->operands,
                                  instruction->operand_count * sizeof *operands);
  instruction->operands = operands;
  return operands;
}

spirv_id rewriter_type(struct rewriter *rewriter, SpvOp opcode, const uint32_t *operands,
                       uint32_t count) {
  word_list key = {0};
  append(rewriter, &key, (struct spirv_instruction){operands, count, opcode});
  uint64_t *known = bytes_map_slot(rewriter->arena, &rewriter->declared, key.items,
                                   key.count * sizeof *key.items);
  if (!*known) {
    *known = rewriter->bound++;
    append(rewriter, &rewriter->globals,
           (struct spirv_instruction){operands, count, opcode, .result = (spirv_id)*known});
  }
  return (spirv_id)*known;
}

spirv_id legalize_component_type(const struct spirv_module *module, spirv_id type) {
  const struct spirv_instruction definition = spirv_definition(module, type);
  switch (definition.opcode) {
  case SpvOpTypeVector:
  case SpvOpTypeVectorIdEXT:
  case SpvOpTypeCooperativeMatrixKHR: return definition.operands[0];
  default: return type;
  }
}

spirv_id rewriter_type_like(struct rewriter *rewriter, spirv_id model, spirv_id component) {
  if (legalize_component_type(rewriter->module, model) == model)
    return component;
  struct spirv_instruction type = spirv_definition(rewriter->module, model);
  rewriter_edit(rewriter, &type)[0] = component;
  return rewriter_type(rewriter, type.opcode, type.operands, type.operand_count);
}

uint32_t legalize_opencl_number(const struct spirv_module *module,
                                struct spirv_instruction instruction) {
  return instruction.opcode == SpvOpExtInst &&
                 spirv_set_of(module, instruction.operands[0]) == SPIRV_SET_OPENCL
             ? instruction.operands[1]
             : UINT32_MAX;
}

struct module_rewriting {
  struct rewriter rewriter;
  const struct legalizing_step *step;
};

static void rewrite_all(void *context) {
  struct module_rewriting *rewriting = context;
  struct rewriter *rewriter = &rewriting->rewriter;
  const struct spirv_module *module = rewriter->module;
  for (size_t index = 0; index < SPIRV_HEADER_WORDS; index++)
    VECTOR_PUSH(rewriter->arena, &rewriter->globals, module->words[index]);
  if (rewriting->step->prepare)
    rewriting->step->prepare(rewriter);
  SPIRV_FOR_EACH (instruction, module, module->all) {
    rewriter->original = instruction;
    rewriting->step->rewrite(rewriter, instruction);
  }
  rewriter->globals.items[BOUND_WORD] = rewriter->bound;
}

static struct spirv_module *run_step(const struct spirv_module *module,
                                     const struct legalizing_step *step, struct error *error) {
  struct module_rewriting rewriting = {{arena_create(), module, .bound = module->bound}, step};
  const struct rewriter *rewriter = &rewriting.rewriter;
  struct spirv_module *result = NULL;
  if (!rewriter->arena) {
    error_out_of_memory(error);
  } else if (arena_guard(rewriter->arena, rewrite_all, &rewriting, error)) {
    struct text binary = {0};
    text_append(&binary, rewriter->globals.items, rewriter->globals.count * sizeof(uint32_t));
    if (rewriter->functions.count)
      text_append(&binary, rewriter->functions.items, rewriter->functions.count * sizeof(uint32_t));
    result = spirv_adopt(module->name, &binary, error);
  }
  arena_destroy(rewriter->arena);
  return result;
}

static bool needs_step(const struct spirv_module *module, const struct legalizing_step *step) {
  SPIRV_FOR_EACH (declaration, module, module->declarations)
    if (step->is_needed_by(declaration))
      return true;
  return false;
}

bool spirv_legalize(const struct spirv_module *module, struct spirv_module **legal,
                    struct error *error) {
  static const struct legalizing_step *const STEPS[] = {&LEGALIZE_SMALL_FLOATS, &LEGALIZE_VECTORS,
                                                        &LEGALIZE_POINTERS};
  *legal = NULL;
  for (size_t index = 0; index < COUNT_OF(STEPS); index++) {
    if (!needs_step(module, STEPS[index]))
      continue;
    struct spirv_module *next = run_step(module, STEPS[index], error);
    spirv_module_destroy(*legal);
    *legal = next;
    module = next;
    if (!next)
      return false;
  }
  return true;
}
