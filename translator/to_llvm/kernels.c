// The metadata of kernels: their arguments and their execution modes.
#include "translator/extensions/extensions.h"
#include "translator/to_llvm/calls.h"

#include <string.h>

struct kernel_description {
  const struct spirv_entry_point *entry;
  const struct spirv_function *source;
  LLVMValueRef function;
};

bool reader_has_attribute(struct reader *reader, spirv_id parameter, uint32_t attribute) {
  const struct spirv_decorations decorations = spirv_decorations(reader->module, parameter);
  for (size_t i = 0; i < decorations.count; i++)
    if (decorations.items[i].kind == SpvDecorationFuncParamAttr &&
        decorations.items[i].operands[0] == attribute)
      return true;
  return false;
}

// The type that OpenCL C would have written, which for a struct is not the pointer to its copy.
static spirv_id declared_type(struct reader *reader, spirv_id parameter) {
  const spirv_id type = spirv_type_of(reader->module, parameter);
  return spirv_opcode_of(reader->module, type) == SpvOpTypePointer &&
                 reader_has_attribute(reader, parameter, SpvFunctionParameterAttributeByVal)
             ? reader_pointee(reader, type)
             : type;
}

static LLVMMetadataRef address_space_of(struct reader *reader, spirv_id parameter) {
  const spirv_id type = declared_type(reader, parameter);
  const SpvOp opcode = spirv_opcode_of(reader->module, type);
  if (opcode_is_pointer(opcode))
    return reader_metadata_i32(reader, LLVMGetPointerAddressSpace(reader_type(reader, type)));
  return reader_metadata_i32(reader, handle_type_has_access(opcode) ? SPACE_GLOBAL : SPACE_PRIVATE);
}

static LLVMMetadataRef access_of(struct reader *reader, spirv_id parameter) {
  static const char *const names[] = {"read_only", "write_only", "read_write"};
  const struct handle_type handle = reader_handle(reader, spirv_type_of(reader->module, parameter));
  return reader_metadata_string(
      reader, handle_type_has_access(handle.opcode) ? names[handle.fields[HANDLE_ACCESS]] : "none");
}

static void spell_struct(struct text *name, const char *llvm_name) {
  if (text_skip(&llvm_name, "struct."))
    text_append_string(name, "struct ");
  else if (text_skip(&llvm_name, "union."))
    text_append_string(name, "union ");
  text_append_string(name, llvm_name);
}

static LLVMMetadataRef type_of(struct reader *reader, spirv_id parameter) {
  spirv_id type = declared_type(reader, parameter);
  unsigned stars = 0;
  for (; spirv_opcode_of(reader->module, type) == SpvOpTypePointer && stars < SPIRV_NESTING_LIMIT;
       stars++)
    type = reader_pointee(reader, type);
  const SpvOp opcode = spirv_opcode_of(reader->module, type);
  LLVMTypeRef translated = reader_type(reader, type);
  struct text *name = &reader->text;
  text_clear(name);
  if (opcode == SpvOpTypePipe) {
    text_append_string(name, "pipe");
  } else if (handle_type_is(opcode)) {
    const struct handle_type handle = reader_handle(reader, type);
    handle_type_spell(&handle, HANDLE_OPENCL_C, name);
  } else if (type_scalar_bits(translated)) {
    const bool is_unsigned =
        reader_has_attribute(reader, parameter, SpvFunctionParameterAttributeZext);
    text_append_string(name, reader_type_name(reader, translated, is_unsigned));
  } else if (LLVMGetTypeKind(translated) == LLVMStructTypeKind && LLVMGetStructName(translated)) {
    spell_struct(name, LLVMGetStructName(translated));
  } else {
    text_append_string(name, opcode == SpvOpTypeArray ? "array" : "void");
  }
  if (opcode == SpvOpTypeUntypedPointerKHR)
    stars++;
  while (stars--)
    text_append_string(name, "*");
  return reader_metadata_string(reader, text_string(name));
}

static LLVMMetadataRef qualifiers_of(struct reader *reader, spirv_id parameter) {
  if (spirv_opcode_of(reader->module, spirv_type_of(reader->module, parameter)) == SpvOpTypePipe)
    return reader_metadata_string(reader, "pipe");
  static const char *const names[2][2] = {{"", "restrict"}, {"volatile", "volatile restrict"}};
  const bool is_volatile = spirv_decoration(reader->module, parameter, SpvDecorationVolatile);
  return reader_metadata_string(
      reader, names[is_volatile]
                   [reader_has_attribute(reader, parameter, SpvFunctionParameterAttributeNoAlias)]);
}

static LLVMMetadataRef name_of(struct reader *reader, spirv_id parameter) {
  const char *name = spirv_name(reader->module, parameter);
  return reader_metadata_string(reader, name ? name : "");
}

void reader_attach_per_parameter(struct reader *reader, const struct spirv_function *source,
                                 const char *kind,
                                 LLVMMetadataRef (*describe)(struct reader *, spirv_id)) {
  LLVMMetadataRef *items = reader_metadata_list(reader, source->parameter_count);
  for (uint32_t i = 0; i < source->parameter_count; i++)
    items[i] = describe(reader, source->parameters[i]);
  reader_attach(reader, reader_function(reader, source->id), kind,
                LLVMMDNodeInContext2(reader->context, items, source->parameter_count));
}

// The strings are "KIND.KERNEL.first,second,", and a template's arguments have commas of their own.
static bool attach_from_string(struct reader *reader, const struct kernel_description *kernel,
                               const struct bytes_map *strings, const char *kind) {
  const char *key = arena_format(reader->arena, "%s.%s.", kind, kernel->entry->name);
  const char *rest = (const char *)(uintptr_t)bytes_map_get(strings, key, strlen(key));
  if (!rest)
    return false;
  VECTOR(LLVMMetadataRef) items = {0};
  int nesting = 0;
  for (const char *end = rest; *end; end++) {
    nesting += (*end == '<' || *end == '(') - (*end == '>' || *end == ')');
    if (*end == ',' && nesting == 0) {
      VECTOR_PUSH(reader->arena, &items, LLVMMDStringInContext2(reader->context, rest, end - rest));
      rest = end + 1;
    }
  }
  reader_attach(reader, kernel->function, kind,
                LLVMMDNodeInContext2(reader->context, items.items, items.count));
  return true;
}

// Files each string under its first few beginnings that end in a dot, since names may hold dots.
static void index_strings(struct reader *reader, struct bytes_map *strings) {
  enum { DOT_LIMIT = 8 };
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->globals) {
    const char *string = spirv_string_at(instruction.operands);
    if (instruction.opcode != SpvOpString ||
        strncmp(string, "kernel_arg_type", strlen("kernel_arg_type")) != 0)
      continue;
    const char *dot = strchr(string, '.');
    for (int i = 0; dot && i < DOT_LIMIT; i++, dot = strchr(dot + 1, '.'))
      *bytes_map_slot(reader->arena, strings, string, dot + 1 - string) = (uintptr_t)(dot + 1);
  }
}

static void describe_arguments(struct reader *reader, const struct kernel_description *kernel,
                               const struct bytes_map *strings) {
  const struct spirv_function *source = kernel->source;
  reader_attach_per_parameter(reader, source, "kernel_arg_addr_space", address_space_of);
  reader_attach_per_parameter(reader, source, "kernel_arg_access_qual", access_of);
  if (!attach_from_string(reader, kernel, strings, "kernel_arg_type"))
    reader_attach_per_parameter(reader, source, "kernel_arg_type", type_of);
  if (!attach_from_string(reader, kernel, strings, "kernel_arg_type_qual"))
    reader_attach_per_parameter(reader, source, "kernel_arg_type_qual", qualifiers_of);
  reader_attach_per_parameter(reader, source, "kernel_arg_base_type", type_of);
  if (reader->options->argument_names)
    reader_attach_per_parameter(reader, source, "kernel_arg_name", name_of);
}

// The low half names the component's type, and the high half counts the components.
static LLVMMetadataRef vector_hint(struct reader *reader, uint32_t hint) {
  LLVMContextRef context = reader->context;
  const LLVMTypeRef scalars[] = {reader->i8,
                                 LLVMInt16TypeInContext(context),
                                 reader->i32,
                                 reader->i64,
                                 LLVMHalfTypeInContext(context),
                                 LLVMFloatTypeInContext(context),
                                 LLVMDoubleTypeInContext(context)};
  if ((hint & 0xffff) >= COUNT_OF(scalars))
    reader_fail(reader, "the vector type hint %u names no type", hint);
  LLVMTypeRef type = scalars[hint & 0xffff];
  if (hint >> 16 > 1)
    type = LLVMVectorType(type, hint >> 16);
  return READER_NODE(reader, LLVMValueAsMetadata(LLVMGetPoison(type)),
                     reader_metadata_i32(reader, 1));
}

static const char *metadata_kind_of(SpvExecutionMode mode) {
  switch (mode) {
  case SpvExecutionModeLocalSize:
  case SpvExecutionModeLocalSizeId: return "reqd_work_group_size";
  case SpvExecutionModeLocalSizeHint:
  case SpvExecutionModeLocalSizeHintId: return "work_group_size_hint";
  case SpvExecutionModeSubgroupSize: return "intel_reqd_sub_group_size";
  default: return NULL;
  }
}

static bool is_lifetime_mode(uint32_t mode) {
  return mode == SpvExecutionModeInitializer || mode == SpvExecutionModeFinalizer;
}

// These keep the module's order, which is the one that they run in.
static void describe_lifetime_modes(struct reader *reader) {
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->globals) {
    if (instruction.opcode != SpvOpExecutionMode || !is_lifetime_mode(instruction.operands[1]))
      continue;
    const spirv_id function = instruction.operands[0];
    if (spirv_function(reader->module, function) && reader->values[function])
      reader_add_named(reader, "spirv.ExecutionMode",
                       READER_NODE(reader, LLVMValueAsMetadata(reader->values[function]),
                                   reader_metadata_i32(reader, instruction.operands[1])));
  }
}

static void describe_mode(struct reader *reader, const struct kernel_description *kernel,
                          const struct spirv_decoration *mode) {
  if (mode->kind == SpvExecutionModeVecTypeHint) {
    reader_attach(reader, kernel->function, "vec_type_hint",
                  vector_hint(reader, mode->operands[0]));
    return;
  }
  if (extensions_describe_mode(mode->kind) || is_lifetime_mode(mode->kind))
    return;
  const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_EXECUTION_MODE, mode->kind);
  const bool by_id = entry && entry->operand_count && entry->operands[0].kind == SPIRV_KIND_ID_REF;
  LLVMMetadataRef *parts = reader_metadata_list(reader, mode->operand_count + 2);
  parts[0] = LLVMValueAsMetadata(kernel->function);
  parts[1] = reader_metadata_i32(reader, mode->kind);
  for (uint32_t i = 0; i < mode->operand_count; i++)
    parts[2 + i] = reader_metadata_i32(
        reader, by_id ? reader_known_integer(reader, mode->operands[i]) : mode->operands[i]);
  const char *kind = metadata_kind_of(mode->kind);
  if (kind)
    reader_attach(reader, kernel->function, kind,
                  LLVMMDNodeInContext2(reader->context, parts + 2, mode->operand_count));
  else
    reader_add_named(reader, "spirv.ExecutionMode",
                     LLVMMDNodeInContext2(reader->context, parts, mode->operand_count + 2));
}

// No attribute means MaxByteOffset: it is a greatest size, and `dereferenceable` a least.
static bool needs_metadata(struct reader *reader, spirv_id parameter) {
  return reader_has_opaque_decoration(reader, parameter) ||
         spirv_decoration(reader->module, parameter, SpvDecorationMaxByteOffset);
}

static void describe_decorations(struct reader *reader, const struct kernel_description *kernel) {
  const struct spirv_function *source = kernel->source;
  const bool keeps_all = kernel->entry && !reader_writes_opencl(reader);
  reader_keep_opaque_decorations(reader, source->id, kernel->function);
  for (uint32_t i = 0; i < source->parameter_count; i++) {
    if (keeps_all ? spirv_decorations(reader->module, source->parameters[i]).count
                  : needs_metadata(reader, source->parameters[i])) {
      reader_attach_per_parameter(reader, source, "spirv.ParameterDecorations",
                                  reader_metadata_decorations);
      return;
    }
  }
}

// SPIR-V lets one function be several entry points.
static void add_other_names(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  for (const struct spirv_entry_point *entry = module->entry_points;
       entry < module->entry_points + module->entry_point_count; entry++) {
    LLVMValueRef kernel = reader_function(reader, entry->function);
    if (entry != spirv_entry_point_of(module, entry->function))
      LLVMAddAlias2(reader->output, LLVMGlobalGetValueType(kernel),
                    LLVMGetPointerAddressSpace(LLVMTypeOf(kernel)), kernel, entry->name);
  }
}

void reader_write_kernel_metadata(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  add_other_names(reader);
  struct bytes_map strings = {0};
  if (reader->options->argument_types_as_strings)
    index_strings(reader, &strings);
  for (size_t i = 0; i < module->function_count; i++) {
    const struct spirv_function *source = &module->functions[i];
    const struct kernel_description kernel = {spirv_entry_point_of(module, source->id),
                                              reader_unwrapped(reader, source),
                                              reader->values[source->id]};
    if (!kernel.function)
      continue;
    reader->at = spirv_at(module, source->range.begin);
    if (kernel.entry)
      describe_arguments(reader, &kernel, &strings);
    describe_decorations(reader, &kernel);
    extensions_read_function(reader, source, kernel.function);
    const struct spirv_decorations modes = spirv_execution_modes(module, source->id);
    for (size_t j = 0; j < modes.count; j++)
      describe_mode(reader, &kernel, &modes.items[j]);
  }
  describe_lifetime_modes(reader);
}
