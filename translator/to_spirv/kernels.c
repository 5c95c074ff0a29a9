// Entry points: their interfaces, their execution modes and the types of their arguments.
#include "translator/extensions/extensions.h"

#include <stdlib.h>
#include <string.h>

// SPIR 1.2 lists each kernel's metadata in a node that starts with the kernel.
void writer_index_kernels(struct writer *writer) {
  const struct ir_list kernels = ir_named_metadata(writer->arena, writer->module, "opencl.kernels");
  for (size_t i = 0; i < kernels.count; i++) {
    const struct ir_list node = ir_list_node(writer->arena, kernels, i);
    if (node.count && node.items[0])
      writer_remember(writer, &writer->found.kernel_nodes, node.items[0],
                      (uintptr_t)kernels.items[i]);
  }
}

struct ir_list writer_kernel_list(struct writer *writer, LLVMValueRef function, const char *name) {
  LLVMValueRef attached = ir_attachment(function, name);
  if (attached)
    return ir_node(writer->arena, attached);
  LLVMValueRef node = (void *)(uintptr_t)map_get(&writer->found.kernel_nodes, (uintptr_t)function);
  const struct ir_list lists = ir_node(writer->arena, node);
  for (size_t i = 1; i < lists.count; i++) {
    const struct ir_list list = ir_list_node(writer->arena, lists, i);
    if (strcmp(ir_list_string(writer->arena, list, 0), name) == 0)
      return (struct ir_list){list.items + 1, list.count - 1};
  }
  return (struct ir_list){0};
}

// Lists the functions that the kernel reaches. Returns whether any forbids contraction.
static bool walk_calls(struct writer *writer, LLVMValueRef kernel) {
  struct written_function *last = writer_function(writer, kernel);
  bool forbids_contraction = false;
  last->reached_by = kernel;
  last->next_reached = NULL;
  for (struct written_function *function = last; function; function = function->next_reached) {
    forbids_contraction |= function->forbids_contraction;
    VECTOR_FOR_EACH (callee, &function->callees) {
      if ((*callee)->reached_by == kernel)
        continue;
      (*callee)->reached_by = kernel;
      (*callee)->next_reached = NULL;
      last = last->next_reached = *callee;
    }
  }
  return forbids_contraction;
}

static void add_mode(struct writer *writer, const uint32_t *operands, size_t count) {
  spirv_intern(writer->builder, SpvOpExecutionMode, 0, operands, count);
}

static void write_sizes(struct writer *writer, LLVMValueRef kernel, spirv_id id, const char *name,
                        SpvExecutionMode mode) {
  const struct ir_list sizes = writer_kernel_list(writer, kernel, name);
  if (sizes.count)
    add_mode(writer, SPIRV_WORDS(id, mode, (uint32_t)ir_list_integer(sizes, 0, 1),
                                 (uint32_t)ir_list_integer(sizes, 1, 1),
                                 (uint32_t)ir_list_integer(sizes, 2, 1)));
}

static void write_vector_hint(struct writer *writer, LLVMValueRef kernel, spirv_id id) {
  const struct ir_list hint = writer_kernel_list(writer, kernel, "vec_type_hint");
  if (!hint.count || !hint.items[0])
    return;
  // The low half numbers i8, i16, i32, i64, half, float and double; the high half is the length.
  LLVMTypeRef type = LLVMTypeOf(hint.items[0]);
  const unsigned integer = ir_integer_bits(type), real = ir_float_bits(type);
  if (!integer && !real)
    writer_refuse(writer, "vec_type_hint names %s", ir_describe_type(writer->arena, type));
  const uint32_t scalar = real ? (uint32_t)__builtin_ctz(real)
                               : (uint32_t)__builtin_ctz(target_container_bits(integer)) - 3;
  add_mode(writer,
           SPIRV_WORDS(id, SpvExecutionModeVecTypeHint, ir_components(type) << 16 | scalar));
  // The mode has no room for the sign.
  if (writer->options->argument_types_as_strings && integer && !ir_list_integer(hint, 1, 1)) {
    const char *note = arena_format(writer->arena, "vec_type_hint.%s.unsigned", ir_name(kernel));
    spirv_add_string(writer->builder, note, strlen(note));
  }
}

static void write_type_string(struct writer *writer, LLVMValueRef kernel, const char *name) {
  const struct ir_list list = writer_kernel_list(writer, kernel, name);
  if (!list.count)
    return;
  VECTOR(char) text = {0};
  for (size_t i = 0; i <= list.count; i++) {
    const char *piece =
        i ? arena_format(writer->arena, "%s,", ir_list_string(writer->arena, list, i - 1))
          : arena_format(writer->arena, "%s.%s.", name, ir_name(kernel));
    while (*piece)
      VECTOR_PUSH(writer->arena, &text, *piece++);
  }
  spirv_add_string(writer->builder, text.items, text.count);
}

static spirv_id write_entry_point(struct writer *writer, LLVMValueRef kernel) {
  struct spirv_builder *builder = writer->builder;
  writer->place = kernel;
  if (!ir_type_is(LLVMGetReturnType(LLVMGlobalGetValueType(kernel)), LLVMVoidTypeKind))
    writer_refuse(writer, "a kernel cannot return a value");
  const spirv_id id = writer_entry_wrapper(writer, kernel);
  const size_t mark = spirv_mark(builder);
  spirv_push_words(builder, SPIRV_WORDS(SpvExecutionModelKernel, id));
  spirv_push_string(builder, ir_name(kernel), strlen(ir_name(kernel)));
  const bool forbids_contraction = walk_calls(writer, kernel);
  writer_push_interface(writer, writer_function(writer, kernel));
  spirv_emit_pushed(builder, SpvOpEntryPoint, 0, mark);

  write_sizes(writer, kernel, id, "reqd_work_group_size", SpvExecutionModeLocalSize);
  write_sizes(writer, kernel, id, "work_group_size_hint", SpvExecutionModeLocalSizeHint);
  write_vector_hint(writer, kernel, id);
  const uint32_t sub_group_size = (uint32_t)ir_list_integer(
      writer_kernel_list(writer, kernel, "intel_reqd_sub_group_size"), 0, 0);
  if (sub_group_size)
    add_mode(writer, SPIRV_WORDS(id, SpvExecutionModeSubgroupSize, sub_group_size));
  const enum contraction contraction = writer->options->contraction;
  const bool is_exact =
      contraction == CONTRACTION_OFF || (contraction == CONTRACTION_ON && forbids_contraction);
  if (writer->target.float_controls2)
    extensions_write_fast_math_defaults(writer, kernel, id, is_exact);
  else if (is_exact)
    add_mode(writer, SPIRV_WORDS(id, SpvExecutionModeContractionOff));
  extensions_write_modes(writer, kernel, id);
  if (writer->options->argument_types_as_strings) {
    write_type_string(writer, kernel, "kernel_arg_type");
    write_type_string(writer, kernel, "kernel_arg_type_qual");
  }
  return id;
}

static void write_listed_modes(struct writer *writer, const struct map *entries) {
  const struct ir_list modes =
      ir_named_metadata(writer->arena, writer->module, "spirv.ExecutionMode");
  for (size_t i = 0; i < modes.count; i++) {
    const struct ir_list list = ir_list_node(writer->arena, modes, i);
    LLVMValueRef kernel = list.count ? list.items[0] : NULL;
    const spirv_id id = kernel ? (spirv_id)map_get(entries, (uintptr_t)kernel) : 0;
    const uint32_t mode = (uint32_t)ir_list_integer(list, 1, UINT32_MAX);
    const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_EXECUTION_MODE, mode);
    if (!id || (writer->target.float_controls2 && extensions_is_fast_math_mode(mode)))
      continue;
    writer->place = kernel;
    if (!entry)
      writer_refuse(writer, "spirv.ExecutionMode names the unknown mode %u", mode);
    if (!writer_is_available(writer, entry))
      continue;
    const size_t mark = spirv_mark(writer->builder);
    spirv_push_words(writer->builder, SPIRV_WORDS(id, mode));
    const bool has_ids = writer_push_metadata(writer, entry, list, 2);
    spirv_intern_pushed(writer->builder, has_ids ? SpvOpExecutionModeId : SpvOpExecutionMode, 0,
                        mark);
  }
}

struct special_entry {
  uint64_t priority;
  unsigned position;
  LLVMValueRef function;
};

static int compare_special_entries(const void *left, const void *right) {
  const struct special_entry *a = left, *b = right;
  if (a->priority != b->priority)
    return a->priority < b->priority ? -1 : 1;
  return (a->position > b->position) - (a->position < b->position);
}

// C++'s constructors and destructors of variables are entry points with these modes. SPIR-V has no
// priorities, so the modes are written in the order in which the functions are to run.
static void write_special_entries(struct writer *writer, struct map *entries, const char *name,
                                  SpvExecutionMode mode) {
  LLVMValueRef variable = LLVMGetNamedGlobal(writer->module, name);
  const bool is_variable = variable && map_get(&writer->constants, (uintptr_t)variable);
  LLVMValueRef list = variable && !is_variable ? LLVMGetInitializer(variable) : NULL;
  VECTOR(struct special_entry) listed = {0};
  for (unsigned i = 0; list && i < ir_member_count(LLVMTypeOf(list)); i++) {
    LLVMValueRef element = LLVMGetAggregateElement(list, i);
    struct special_entry entry = {
        .position = i,
        .function = LLVMIsAFunction(ir_strip_casts(LLVMGetAggregateElement(element, 1)))};
    ir_integer(LLVMGetAggregateElement(element, 0), &entry.priority);
    if (entry.function)
      VECTOR_PUSH(writer->arena, &listed, entry);
  }
  if (listed.count)
    qsort(listed.items, listed.count, sizeof *listed.items, compare_special_entries);

  struct map is_written = {0};
  for (size_t i = 0; i < listed.count; i++) {
    const size_t next = mode == SpvExecutionModeFinalizer ? listed.count - 1 - i : i;
    LLVMValueRef function = listed.items[next].function;
    writer->place = function;
    if (map_get(&is_written, (uintptr_t)function))
      writer_refuse(writer, "%s lists it twice, which needs SPV_INTEL_function_pointers", name);
    writer_remember(writer, &is_written, function, true);
    if (!map_get(entries, (uintptr_t)function))
      writer_remember(writer, entries, function, write_entry_point(writer, function));
    add_mode(writer, SPIRV_WORDS((spirv_id)map_get(entries, (uintptr_t)function), mode));
  }
}

void writer_write_entry_points(struct writer *writer) {
  struct map entries = {0};
  IR_FUNCTIONS (function, writer->module) {
    if (ir_is_kernel(function) && !LLVMIsDeclaration(function))
      writer_remember(writer, &entries, function, write_entry_point(writer, function));
  }
  write_special_entries(writer, &entries, "llvm.global_ctors", SpvExecutionModeInitializer);
  write_special_entries(writer, &entries, "llvm.global_dtors", SpvExecutionModeFinalizer);
  if (!entries.count)
    spirv_require_capability(writer->builder, SpvCapabilityLinkage);
  write_listed_modes(writer, &entries);
}
