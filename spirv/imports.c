#include "spirv/imports.h"

#include "base/vector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BOUND_WORD = 3 };

#define STUB_PREFIX "lockstep.import." // then the id of the import

struct stubs {
  struct arena *arena;
  const struct spirv_module *module, *translated;
  struct text *binary;
  spirv_id bound;
  VECTOR(spirv_id) imports;
  VECTOR(spirv_id) unvisited;
  bool *is_needed;   // by id: an import that is called, or a part of its type
  spirv_id *new_ids; // by id of `translated`: the import that it replaces, or 0
  bool *is_replaced; // by id of `module`
};

static void append_words(struct text *binary, const uint32_t *words, size_t count) {
  text_append(binary, words, count * sizeof *words);
}

static void append_range(struct text *binary, const struct spirv_module *module, uint32_t begin,
                         uint32_t end) {
  append_words(binary, module->words + begin, end - begin);
}

static void append_opcode(struct text *binary, SpvOp opcode, size_t word_count) {
  append_words(binary, &(uint32_t){(uint32_t)word_count << SpvWordCountShift | opcode}, 1);
}

#define APPEND(binary, opcode, ...)                                                                \
  (append_opcode(binary, opcode, 1 + COUNT_OF(((uint32_t[]){__VA_ARGS__}))),                       \
   append_words(binary, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__}))))

static void set_bound(struct stubs *stubs) {
  if (stubs->binary->failed)
    arena_fail(stubs->arena, "out of memory");
  ((uint32_t *)stubs->binary->data)[BOUND_WORD] = stubs->bound;
}

static const char *imported_name(const struct spirv_module *module, spirv_id id) {
  const struct spirv_function *function = spirv_function(module, id);
  return function && !function->block_count ? spirv_linkage(module, id, NULL) : NULL;
}

static bool run(struct stubs *stubs, void (*work)(void *), struct error *error) {
  stubs->arena = arena_create();
  const bool is_done =
      stubs->arena ? arena_guard(stubs->arena, work, stubs, error) : error_out_of_memory(error);
  arena_destroy(stubs->arena);
  return is_done;
}

// Writing the stubs.

static void need(struct stubs *stubs, spirv_id id) {
  if (!stubs->is_needed[id])
    VECTOR_PUSH(stubs->arena, &stubs->unvisited, id);
  stubs->is_needed[id] = true;
}

static void need_operand(void *stubs, struct spirv_instruction instruction,
                         struct spirv_operand operand) {
  if (spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID)
    need(stubs, instruction.operands[operand.index]);
}

static void find_needs(struct stubs *stubs) {
  const struct spirv_module *module = stubs->module;
  stubs->is_needed = ARENA_ARRAY(stubs->arena, bool, module->bound);
  SPIRV_FOR_EACH (call, module, module->all) {
    const spirv_id callee = call.operands[0];
    if (call.opcode == SpvOpFunctionCall && imported_name(module, callee) &&
        !stubs->is_needed[callee]) {
      VECTOR_PUSH(stubs->arena, &stubs->imports, callee);
      need(stubs, callee);
    }
  }
  while (stubs->unvisited.count) {
    const spirv_id id = stubs->unvisited.items[--stubs->unvisited.count];
    const struct spirv_instruction definition = spirv_definition(module, id);
    if (definition.type)
      need(stubs, definition.type);
    spirv_visit_operands(module, definition, need_operand, stubs);
  }
}

static bool belongs_with_stubs(const struct stubs *stubs, struct spirv_instruction global) {
  switch (global.opcode) {
  case SpvOpCapability:
  case SpvOpExtension:
  case SpvOpMemoryModel: return true;
  case SpvOpDecorate:
  case SpvOpTypeForwardPointer:
    return global.operands[0] < stubs->module->bound && stubs->is_needed[global.operands[0]];
  default: return stubs->is_needed[global.result];
  }
}

static void export_stub(struct stubs *stubs, spirv_id stub, spirv_id import) {
  uint32_t name[sizeof STUB_PREFIX "4294967295" / sizeof(uint32_t) + 1] = {0};
  snprintf((char *)name, sizeof name, STUB_PREFIX "%u", import);
  const size_t name_words = spirv_string_words(spirv_string_at(name));
  append_opcode(stubs->binary, SpvOpDecorate, 4 + name_words);
  append_words(stubs->binary, (uint32_t[]){stub, SpvDecorationLinkageAttributes}, 2);
  append_words(stubs->binary, name, name_words);
  append_words(stubs->binary, &(uint32_t){SpvLinkageTypeExport}, 1);
}

static void write_stub(struct stubs *stubs, spirv_id stub, const struct spirv_function *import) {
  const struct spirv_module *module = stubs->module;
  struct text *binary = stubs->binary;
  APPEND(binary, SpvOpFunction, import->return_type, stub, SpvFunctionControlMaskNone,
         import->type);
  const spirv_id first_parameter = stubs->bound;
  for (uint32_t index = 0; index < import->parameter_count; index++)
    APPEND(binary, SpvOpFunctionParameter, spirv_type_of(module, import->parameters[index]),
           first_parameter + index);
  const spirv_id label = first_parameter + import->parameter_count, result = label + 1;
  stubs->bound = result + 1;
  APPEND(binary, SpvOpLabel, label);
  append_opcode(binary, SpvOpFunctionCall, 4 + import->parameter_count);
  append_words(binary, (uint32_t[]){import->return_type, result, import->id}, 3);
  for (spirv_id parameter = first_parameter; parameter < label; parameter++)
    append_words(binary, &parameter, 1);
  if (spirv_opcode_of(module, import->return_type) == SpvOpTypeVoid)
    append_opcode(binary, SpvOpReturn, 1);
  else
    APPEND(binary, SpvOpReturnValue, result);
  append_opcode(binary, SpvOpFunctionEnd, 1);
}

static void write_stubs(void *context) {
  struct stubs *stubs = context;
  const struct spirv_module *module = stubs->module;
  find_needs(stubs);
  if (!stubs->imports.count)
    return;
  const spirv_id first_stub = module->bound;
  stubs->bound = first_stub + (uint32_t)stubs->imports.count;
  append_words(stubs->binary, module->words, SPIRV_HEADER_WORDS);
  SPIRV_FOR_EACH (global, module, module->globals) {
    if (belongs_with_stubs(stubs, global))
      append_range(stubs->binary, module, global.offset, global.end);
    for (uint32_t index = 0; global.opcode == SpvOpMemoryModel && index < stubs->imports.count;
         index++)
      export_stub(stubs, first_stub + index, stubs->imports.items[index]);
  }
  VECTOR_FOR_EACH (import, &stubs->imports) {
    const struct spirv_range declaration = spirv_function(module, *import)->range;
    append_range(stubs->binary, module, declaration.begin, declaration.end);
  }
  for (uint32_t index = 0; index < stubs->imports.count; index++)
    write_stub(stubs, first_stub + index, spirv_function(module, stubs->imports.items[index]));
  set_bound(stubs);
}

bool spirv_write_import_stubs(const struct spirv_module *module, struct text *binary,
                              struct error *error) {
  return !module->has_imported_functions ||
         run(&(struct stubs){.module = module, .binary = binary}, write_stubs, error);
}

// Linking them in.

static bool calls_import(const struct spirv_module *module, const struct spirv_function *function) {
  SPIRV_FOR_EACH (call, module, function->range)
    if (call.opcode == SpvOpFunctionCall && imported_name(module, call.operands[0]))
      return true;
  return false;
}

static void match_stubs(struct stubs *stubs) {
  const struct spirv_module *translated = stubs->translated;
  stubs->new_ids = ARENA_ARRAY(stubs->arena, spirv_id, translated->bound);
  stubs->is_replaced = ARENA_ARRAY(stubs->arena, bool, stubs->module->bound);
  for (size_t index = 0; index < translated->function_count; index++) {
    const struct spirv_function *stub = &translated->functions[index];
    const char *name = spirv_linkage(translated, stub->id, NULL);
    if (!name || !text_skip(&name, STUB_PREFIX) || calls_import(translated, stub))
      continue;
    const spirv_id import = (spirv_id)strtoul(name, NULL, 10);
    if (imported_name(stubs->module, import)) {
      stubs->new_ids[stub->id] = import;
      stubs->is_replaced[import] = true;
    }
  }
}

struct renumbering {
  const struct stubs *stubs;
  uint32_t *operands; // in the copy
};

static spirv_id new_id(const struct stubs *stubs, spirv_id id) {
  const bool replaces = id < stubs->translated->bound && stubs->new_ids[id];
  return replaces ? stubs->new_ids[id] : stubs->module->bound + id;
}

static void renumber_operand(void *context, struct spirv_instruction instruction,
                             struct spirv_operand operand) {
  const struct renumbering *renumbering = context;
  if (spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID)
    renumbering->operands[operand.index] =
        new_id(renumbering->stubs, instruction.operands[operand.index]);
}

static void append_renumbered(const struct stubs *stubs, struct spirv_instruction instruction) {
  struct text *binary = stubs->binary;
  append_range(binary, stubs->translated, instruction.offset, instruction.end);
  if (binary->failed)
    return;
  uint32_t *operands = (uint32_t *)(binary->data + binary->size) - instruction.operand_count;
  if (instruction.result)
    operands[-1] = new_id(stubs, instruction.result);
  if (instruction.type)
    operands[-2] = new_id(stubs, instruction.type);
  spirv_visit_operands(stubs->translated, instruction, renumber_operand,
                       &(struct renumbering){stubs, operands});
}

static bool describes_module_or_stub(const struct stubs *stubs, struct spirv_instruction global) {
  switch (global.opcode) {
  case SpvOpMemoryModel:
  case SpvOpSource:
  case SpvOpName: return true;
  case SpvOpDecorate: return stubs->new_ids[global.operands[0]];
  default: return false;
  }
}

static void link_stubs(void *context) {
  struct stubs *stubs = context;
  const struct spirv_module *module = stubs->module, *translated = stubs->translated;
  match_stubs(stubs);
  append_range(stubs->binary, module, 0, module->globals.end);
  SPIRV_FOR_EACH (global, translated, translated->globals)
    if (!describes_module_or_stub(stubs, global))
      append_renumbered(stubs, global);
  for (size_t index = 0; index < module->function_count; index++) {
    const struct spirv_function *function = &module->functions[index];
    if (!stubs->is_replaced[function->id])
      append_range(stubs->binary, module, function->range.begin, function->range.end);
  }
  for (size_t index = 0; index < translated->function_count; index++) {
    const struct spirv_function *function = &translated->functions[index];
    if (!calls_import(translated, function))
      SPIRV_FOR_EACH (instruction, translated, function->range)
        append_renumbered(stubs, instruction);
  }
  stubs->bound = module->bound + translated->bound;
  set_bound(stubs);
}

struct spirv_module *spirv_link_import_stubs(const struct spirv_module *module,
                                             const struct spirv_module *translated,
                                             struct error *error) {
  struct text binary = {0};
  struct stubs stubs = {.module = module, .translated = translated, .binary = &binary};
  if (run(&stubs, link_stubs, error))
    return spirv_adopt(module->name, &binary, error);
  text_free(&binary);
  return NULL;
}
