// Goes through a module of SPIR-V, and adds each part of the harness where it is needed.
#include "oracle/harness/spirv_builder.h"

#include <string.h>

struct spirv_harness_addition {
  struct arena *arena;
  const struct spirv_module *module;
  const struct harness_options *options;
  struct harness *harness;
  struct harness_writer writer;
  struct harness_functions functions;
  struct map notes;              // from a function's id to its struct harness_function
  struct map used;               // ids that code names
  struct harness_function *user; // whose operands are being visited
};

static struct harness_function *note_of(const struct spirv_harness_addition *addition,
                                        spirv_id id) {
  return (struct harness_function *)(uintptr_t)map_get(&addition->notes, id);
}

static bool is_declared(const struct spirv_harness_addition *addition, spirv_id id) {
  SpvLinkageType linkage = SpvLinkageTypeExport;
  const char *name = spirv_linkage(addition->module, id, &linkage);
  return name && linkage == SpvLinkageTypeImport && harness_is_declared(addition->options, name);
}

static void list_variables(struct spirv_harness_addition *addition) {
  const struct spirv_module *module = addition->module;
  SPIRV_FOR_EACH (global, module, module->globals) {
    if (global.opcode == SpvOpVariable && is_declared(addition, global.result) &&
        spirv_layout_of(module, writer_pointee(&addition->writer, global.result)).alignment)
      *map_slot(addition->arena, &addition->writer.defined, global.result) = true;
  }
}

// Not every handle has a null.
static bool can_define(struct spirv_harness_addition *addition,
                       const struct spirv_function *function) {
  struct builder *builder = &addition->writer.builder;
  const enum type_kind kind = builder->describe(builder, function->return_type).kind;
  return kind != TYPE_HANDLE &&
         (kind != TYPE_OTHER ||
          spirv_opcode_of(addition->module, function->return_type) == SpvOpTypeVoid);
}

static const char *name_of(const struct spirv_harness_addition *addition, spirv_id function) {
  const struct spirv_entry_point *entry = spirv_entry_point_of(addition->module, function);
  const char *name = entry ? entry->name : spirv_linkage(addition->module, function, NULL);
  if (!name)
    name = spirv_name(addition->module, function);
  return name && *name ? name : arena_format(addition->arena, "%u", function);
}

static bool has_private_pointer(const struct spirv_harness_addition *addition,
                                const struct spirv_function *function) {
  for (uint32_t i = 0; i < function->parameter_count; i++) {
    const spirv_id id = function->parameters[i];
    const struct spirv_instruction type =
        spirv_definition(addition->module, spirv_type_of(addition->module, id));
    if (type.opcode == SpvOpTypePointer && type.operands[0] == SpvStorageClassFunction &&
        !writer_has_attribute(&addition->writer, id, SpvFunctionParameterAttributeByVal))
      return true;
  }
  return false;
}

static void list_function(struct spirv_harness_addition *addition,
                          const struct spirv_function *function) {
  const struct spirv_module *module = addition->module;
  if (!function->block_count) {
    if (!is_declared(addition, function->id) || !can_define(addition, function))
      return;
    *map_slot(addition->arena, &addition->writer.defined, function->id) = true;
  }
  SpvLinkageType linkage = SpvLinkageTypeImport;
  spirv_linkage(module, function->id, &linkage);
  struct harness_function *note = ARENA_NEW(addition->arena, struct harness_function);
  *note = (struct harness_function){
      .name = name_of(addition, function->id),
      .is_kernel = spirv_entry_point_of(module, function->id) != NULL,
      .is_exported = linkage == SpvLinkageTypeExport,
      .is_empty = function->block_count &&
                  spirv_at(module, function->blocks->body.begin).opcode == SpvOpReturn,
      .has_private_pointer = has_private_pointer(addition, function),
      .changes = function->block_count ? 0 : HARNESS_DEFINES_FUNCTION,
  };
  VECTOR_PUSH(addition->arena, &addition->functions.all, note);
  *map_slot(addition->arena, &addition->notes, function->id) = (uintptr_t)note;
}

static void note_operand(void *context, struct spirv_instruction instruction,
                         struct spirv_operand operand) {
  struct spirv_harness_addition *addition = context;
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return;
  spirv_id id = instruction.operands[operand.index];
  const struct spirv_instruction definition = spirv_definition(addition->module, id);
  if (definition.opcode == SpvOpConstantFunctionPointerINTEL)
    id = definition.operands[0];
  *map_slot(addition->arena, &addition->used, id) = true;
  struct harness_function *callee = note_of(addition, id);
  if (callee) {
    callee->is_used = true;
    VECTOR_PUSH(addition->arena, &addition->user->callees, callee);
  } else if (map_get(&addition->writer.defined, id)) {
    addition->user->changes |= HARNESS_DEFINES_VARIABLE;
  }
}

static void define_function(struct harness_writer *writer, const struct spirv_function *function,
                            const char *name) {
  struct builder *builder = &writer->builder;
  const uint32_t count = function->parameter_count;
  writer_emit(writer, SpvOpLabel, 0, NULL, 0);
  harness_value *arguments = ARENA_ARRAY(builder->arena, harness_value, count + 1);
  for (uint32_t i = 0; i < count; i++) {
    const spirv_id id = function->parameters[i], pointee = writer_pointee(writer, id);
    const bool is_copied = writer_has_attribute(writer, id, SpvFunctionParameterAttributeByVal) &&
                           harness_can_print(builder, pointee);
    arguments[i] = is_copied ? writer_emit(writer, SpvOpLoad, pointee, WORDS(id)) : id;
  }
  const struct harness_call call = harness_answer_call(builder, name, arguments, count);
  const spirv_id first = count ? function->parameters[0] : 0;
  if (writer_has_attribute(writer, first, SpvFunctionParameterAttributeSret) &&
      writer_pointee(writer, first)) {
    const spirv_id stored = harness_make_result(builder, writer_pointee(writer, first), call);
    writer_emit(writer, SpvOpStore, 0, WORDS(first, stored));
  }
  if (spirv_opcode_of(writer->module, function->return_type) == SpvOpTypeVoid) {
    writer_emit(writer, SpvOpReturn, 0, NULL, 0);
  } else {
    const spirv_id result = harness_make_result(builder, function->return_type, call);
    writer_emit(writer, SpvOpReturnValue, 0, WORDS(result));
  }
  writer_emit(writer, SpvOpFunctionEnd, 0, NULL, 0);
}

// Any function may now print, or call one that does, so none stays pure.
static void copy_function(struct spirv_harness_addition *addition,
                          const struct spirv_function *function, struct harness_function *note) {
  enum { CONTROL_WORD = 3 };
  struct harness_writer *writer = &addition->writer;
  const struct spirv_range whole = function->range;
  const uint32_t last_word = whole.end - 1; // its OpFunctionEnd
  const uint32_t body = function->block_count
                            ? spirv_definition(addition->module, function->blocks->label).offset
                            : last_word;
  const size_t start = writer->code.count;
  words_append(addition->arena, &writer->code, addition->module->words + whole.begin,
               body - whole.begin);
  writer->code.items[start + CONTROL_WORD] &=
      ~(uint32_t)(SpvFunctionControlPureMask | SpvFunctionControlConstMask);
  if (!function->block_count)
    define_function(writer, function, note->name);
  else if (addition->options->is_one_of_two)
    words_append(addition->arena, &writer->code, addition->module->words + body, whole.end - body);
  else
    note->changes |=
        writer_print_discarded(writer, (struct spirv_range){body, whole.end}, note->name);
}

static word_list list_unused_variables(struct spirv_harness_addition *addition) {
  const struct spirv_module *module = addition->module;
  word_list unused = {0};
  SPIRV_FOR_EACH (global, module, module->globals) {
    const bool has_initializer = global.opcode == SpvOpVariable && global.operand_count > 1 &&
                                 spirv_opcode_of(module, global.operands[1]) != SpvOpUndef;
    if (has_initializer && !map_get(&addition->used, global.result) &&
        (global.operands[0] == SpvStorageClassCrossWorkgroup ||
         global.operands[0] == SpvStorageClassUniformConstant) &&
        harness_can_print(&addition->writer.builder,
                          writer_pointee(&addition->writer, global.result)))
      VECTOR_PUSH(addition->arena, &unused, global.result);
  }
  return unused;
}

// llvm-spirv makes an entry point that only calls a function of the same name. A reader knows the
// pair by that shape, so the harness leaves the entry point alone.
static bool holds_kernel_body(const struct spirv_harness_addition *addition,
                              const struct harness_function *function) {
  VECTOR_FOR_EACH (other, &addition->functions.all) {
    if ((*other)->is_kernel != function->is_kernel && strcmp((*other)->name, function->name) == 0)
      return !function->is_kernel && !(function->changes & HARNESS_DEFINES_FUNCTION);
  }
  return function->is_kernel;
}

// The first kernel prints the unused variables, or a new one if the module has none.
static void write_functions(struct spirv_harness_addition *addition) {
  const struct spirv_module *module = addition->module;
  struct harness_writer *writer = &addition->writer;
  word_list unused =
      addition->options->is_one_of_two ? (word_list){0} : list_unused_variables(addition);
  for (size_t i = 0; i < module->function_count; i++) {
    const struct spirv_function *function = &module->functions[i];
    struct harness_function *note = note_of(addition, function->id);
    if (!note)
      continue;
    if (unused.count && holds_kernel_body(addition, note)) {
      note->changes |= HARNESS_PRINTS_VARIABLES;
      writer->waiting = unused;
      unused.count = 0;
    }
    copy_function(addition, function, note);
    if (harness_wants_wrapper(note, addition->options)) {
      struct harness_function *wrapper =
          harness_add_wrapper(addition->arena, &addition->functions, note, addition->options);
      harness_finish_wrapper(wrapper, writer_add_wrapper(writer, function, wrapper->name));
    }
  }
  if (unused.count) {
    struct harness_function *kernel =
        harness_add_wrapper(addition->arena, &addition->functions, NULL, addition->options);
    kernel->changes |= HARNESS_PRINTS_VARIABLES;
    writer->waiting = unused;
    writer_add_variables_kernel(writer, kernel->name);
  }
}

static void add_harness(void *context) {
  struct spirv_harness_addition *addition = context;
  const struct spirv_module *module = addition->module;
  writer_begin(&addition->writer, addition->arena, module);
  addition->writer.builder.numbers = addition->options->numbers;
  list_variables(addition);
  for (size_t i = 0; i < module->function_count; i++)
    list_function(addition, &module->functions[i]);
  for (size_t i = 0; i < module->function_count; i++) {
    addition->user = note_of(addition, module->functions[i].id);
    SPIRV_FOR_EACH (instruction, module, module->functions[i].range)
      if (addition->user && !instruction_is_debug(module, instruction))
        spirv_visit_operands(module, instruction, note_operand, addition);
  }
  harness_mark_reached(addition->arena, &addition->functions);
  write_functions(addition);
  harness_list_entries(addition->arena, &addition->functions, &addition->harness->entries);
  if (addition->harness->entries.size)
    writer_assemble(&addition->writer, &addition->harness->module);
}

bool harness_for_spirv(const struct spirv_module *module, const struct harness_options *options,
                       struct harness *harness, struct error *error) {
  struct spirv_harness_addition addition = {arena_create(), module, options, harness};
  if (!addition.arena)
    return error_out_of_memory(error);
  const bool is_added = arena_guard(addition.arena, add_harness, &addition, error);
  arena_destroy(addition.arena);
  return is_added;
}
