// SPIR-V has no signedness and often no useful pointee, so where a module keeps OpenCL C's type
// names, in strings of the form "kernel_arg_type.KERNEL.TYPE,TYPE,", those come first. The
// string "vec_type_hint.KERNEL.unsigned" gives that hint its sign.
#include "runtime/signature.h"

#include "base/map.h"
#include "base/vector.h"
#include "spirv/initializers.h"
#include "spirv/legalize.h"

#include <string.h>

struct signature_reader {
  struct arena *arena;
  const struct spirv_module *module;
  struct bytes_map lists; // "kernel_arg_type.KERNEL" to what follows it
  struct map roles;       // from functions
  struct signature *signatures;
};

static const char *const shape_names[] = {
    [IMAGE_1D] = "image1d_t",
    [IMAGE_1D_ARRAY] = "image1d_array_t",
    [IMAGE_1D_BUFFER] = "image1d_buffer_t",
    [IMAGE_2D] = "image2d_t",
    [IMAGE_2D_ARRAY] = "image2d_array_t",
    [IMAGE_3D] = "image3d_t",
};

static void index_lists(struct signature_reader *reader) {
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->globals) {
    if (instruction.opcode != SpvOpString)
      continue;
    const char *string = spirv_string_at(instruction.operands), *dot = strrchr(string, '.');
    if (dot)
      *bytes_map_slot(reader->arena, &reader->lists, string, (size_t)(dot - string)) =
          (uintptr_t)(dot + 1);
  }
}

static const char *find_list(struct signature_reader *reader, const char *kind,
                             const char *kernel) {
  const char *key = arena_format(reader->arena, "%s.%s", kind, kernel);
  return (const char *)(uintptr_t)bytes_map_get(&reader->lists, key, strlen(key));
}

// NULL when the list has no more. A template's arguments may hold commas.
static const char *next_in_list(struct arena *arena, const char **list) {
  int depth = 0;
  for (const char *start = *list, *end = start; end && *end; end++) {
    depth += (*end == '<') - (*end == '>');
    if (*end == ',' && depth <= 0) {
      *list = end + 1;
      return arena_copy(arena, start, (size_t)(end - start));
    }
  }
  return NULL;
}

static enum scalar_type scalar_of(const struct spirv_module *module, spirv_id type) {
  const SpvOp opcode = spirv_opcode_of(module, spirv_scalar_type(module, type));
  const uint32_t bits = spirv_scalar_bits(module, type);
  if (opcode == SpvOpTypeBool)
    return SCALAR_U8;
  if ((opcode != SpvOpTypeInt && opcode != SpvOpTypeFloat) || bits % 8 != 0)
    return SCALAR_NONE;
  if (spirv_has_small_floats(module, type)) // the host gives and gets their bits
    return bits == 8 ? SCALAR_U8 : SCALAR_U16;
  return scalar_of_size(opcode == SpvOpTypeFloat, bits / 8);
}

static void set_element(const struct spirv_module *module, spirv_id type,
                        struct parameter *parameter) {
  const struct spirv_layout layout = spirv_layout_of(module, type);
  const enum scalar_type scalar = scalar_of(module, type);
  parameter->element =
      (struct element_type){scalar, scalar ? spirv_component_count(module, type) : 1};
  parameter->size = layout.alignment ? layout.size : 0;
  parameter->alignment = layout.alignment;
}

static bool has_attribute(const struct spirv_module *module, spirv_id id,
                          SpvFunctionParameterAttribute attribute) {
  const struct spirv_decorations decorations = spirv_decorations(module, id);
  for (size_t i = 0; i < decorations.count; i++)
    if (decorations.items[i].kind == SpvDecorationFuncParamAttr &&
        decorations.items[i].operands[0] == (uint32_t)attribute)
      return true;
  return false;
}

static enum access access_of(uint32_t qualifier) {
  return qualifier == SpvAccessQualifierReadOnly    ? ACCESS_READ
         : qualifier == SpvAccessQualifierWriteOnly ? ACCESS_WRITE
                                                    : ACCESS_READ_WRITE;
}

static void read_pointer(const struct spirv_module *module, struct spirv_instruction type,
                         struct parameter *parameter) {
  set_element(module, type.operands[1], parameter);
  switch (type.operands[0]) {
  case SpvStorageClassFunction: parameter->kind = PARAMETER_VALUE; return;
  case SpvStorageClassWorkgroup:
    parameter->kind = PARAMETER_LOCAL;
    parameter->space = SPACE_LOCAL;
    return;
  default:
    parameter->kind = PARAMETER_BUFFER;
    parameter->space =
        type.operands[0] == SpvStorageClassUniformConstant ? SPACE_CONSTANT : SPACE_GLOBAL;
  }
}

static void read_image(struct spirv_instruction type, struct parameter *parameter) {
  enum { DIMENSION = 1, ARRAYED = 3, ACCESS = 7 };
  const bool arrayed = type.operands[ARRAYED];
  parameter->kind = PARAMETER_IMAGE;
  parameter->space = SPACE_GLOBAL;
  parameter->access = access_of(spirv_operand_or(type, ACCESS, SpvAccessQualifierReadOnly));
  switch (type.operands[DIMENSION]) {
  case SpvDim1D: parameter->shape = arrayed ? IMAGE_1D_ARRAY : IMAGE_1D; break;
  case SpvDimBuffer: parameter->shape = IMAGE_1D_BUFFER; break;
  case SpvDim3D: parameter->shape = IMAGE_3D; break;
  default: parameter->shape = arrayed ? IMAGE_2D_ARRAY : IMAGE_2D;
  }
}

static void read_type(const struct spirv_module *module, spirv_id id, struct parameter *parameter) {
  const struct spirv_instruction type = spirv_definition(module, spirv_type_of(module, id));
  switch (type.opcode) {
  case SpvOpTypePointer: read_pointer(module, type, parameter); break;
  case SpvOpTypeImage: read_image(type, parameter); break;
  case SpvOpTypeSampler: parameter->kind = PARAMETER_SAMPLER; break;
  case SpvOpTypePipe:
    parameter->kind = PARAMETER_PIPE;
    parameter->space = SPACE_GLOBAL;
    parameter->access = access_of(type.operands[0]);
    break;
  default: set_element(module, type.result, parameter);
  }
}

static const char *element_name(struct arena *arena, struct element_type element) {
  const char *scalar = scalar_opencl_name(element.scalar);
  return element.count > 1 ? arena_format(arena, "%s%u", scalar, element.count) : scalar;
}

static const char *derive_type_name(struct arena *arena, const struct parameter *parameter) {
  if (parameter->kind == PARAMETER_IMAGE)
    return shape_names[parameter->shape];
  if (parameter->kind == PARAMETER_SAMPLER)
    return "sampler_t";
  const char *name = !parameter->element.scalar && parameter->size
                         ? "struct"
                         : element_name(arena, parameter->element);
  const bool is_pointer = parameter->kind == PARAMETER_BUFFER || parameter->kind == PARAMETER_LOCAL;
  return is_pointer ? arena_format(arena, "%s*", name) : name;
}

static const char *derive_qualifiers(const struct signature_reader *reader, spirv_id id,
                                     const struct parameter *parameter) {
  const struct spirv_module *module = reader->module;
  const bool is_const = parameter->space == SPACE_CONSTANT ||
                        has_attribute(module, id, SpvFunctionParameterAttributeNoWrite);
  const char *words = arena_format(
      reader->arena, "%s%s%s%s", is_const ? " const" : "",
      has_attribute(module, id, SpvFunctionParameterAttributeNoAlias) ? " restrict" : "",
      spirv_decoration(module, id, SpvDecorationVolatile) ? " volatile" : "",
      parameter->kind == PARAMETER_PIPE ? " pipe" : "");
  return *words ? words + 1 : words;
}

static void apply_type_name(const char *name, struct parameter *parameter) {
  parameter->type_name = name;
  text_skip(&name, "atomic_");
  const size_t length = strcspn(name, "*");
  const struct element_type named = element_from_opencl(name, length);
  const bool points_to_pointer = name[length] && name[length + 1];
  if (named.scalar && !points_to_pointer &&
      (parameter->kind != PARAMETER_VALUE || element_size(named) == parameter->size)) {
    parameter->element = named;
    parameter->size = parameter->alignment = element_size(named);
  } else if (parameter->kind != PARAMETER_VALUE && parameter->size == 1) {
    // Bytes are what a translator writes for an opaque pointer that it knows nothing about.
    parameter->element = (struct element_type){SCALAR_NONE, 1};
    parameter->size = parameter->alignment = 0;
  }
}

static struct parameter read_parameter(const struct signature_reader *reader, spirv_id id,
                                       const char *type_name, const char *qualifiers) {
  const char *name = spirv_name(reader->module, id);
  const struct spirv_decoration *location =
      spirv_decoration(reader->module, id, SpvDecorationBufferLocationINTEL);
  struct parameter parameter = {
      .name = arena_string(reader->arena, name ? name : ""),
      .element = {SCALAR_NONE, 1},
      .buffer_location = location ? (int32_t)location->operands[0] : -1,
  };
  read_type(reader->module, id, &parameter);
  if (type_name && *type_name)
    apply_type_name(type_name, &parameter);
  else
    parameter.type_name = derive_type_name(reader->arena, &parameter);
  parameter.qualifiers = qualifiers ? qualifiers : derive_qualifiers(reader, id, &parameter);
  return parameter;
}

static void read_sizes(const struct spirv_module *module, spirv_id function,
                       SpvExecutionMode by_literals, SpvExecutionMode by_ids, size_t sizes[3]) {
  const struct spirv_decoration *literals = spirv_execution_mode(module, function, by_literals);
  const struct spirv_decoration *ids = spirv_execution_mode(module, function, by_ids);
  for (size_t i = 0; i < 3; i++) {
    uint64_t size = literals ? literals->operands[i] : 0;
    if (ids && i < ids->operand_count)
      spirv_integer_constant(module, ids->operands[i], &size);
    sizes[i] = size;
  }
}

static unsigned read_sub_group_count(const struct signature_reader *reader, spirv_id function) {
  const struct spirv_module *module = reader->module;
  const struct spirv_decoration *literal =
      spirv_execution_mode(module, function, SpvExecutionModeSubgroupsPerWorkgroup);
  const struct spirv_decoration *id =
      spirv_execution_mode(module, function, SpvExecutionModeSubgroupsPerWorkgroupId);
  uint64_t count = literal ? literal->operands[0] : 0;
  if (id && (!spirv_integer_constant(module, id->operands[0], &count) || count > UINT32_MAX))
    spirv_fail(reader->arena, module, spirv_definition(module, function),
               "SubgroupsPerWorkgroupId does not name a 32-bit constant");
  return (unsigned)count;
}

static const char *read_vector_hint(struct signature_reader *reader,
                                    const struct spirv_entry_point *entry) {
  static const enum scalar_type hinted[] = {SCALAR_I8,  SCALAR_I16, SCALAR_I32, SCALAR_I64,
                                            SCALAR_F16, SCALAR_F32, SCALAR_F64};
  const struct spirv_decoration *mode =
      spirv_execution_mode(reader->module, entry->function, SpvExecutionModeVecTypeHint);
  if (!mode || (mode->operands[0] & 0xffff) >= COUNT_OF(hinted))
    return "";
  enum scalar_type scalar = hinted[mode->operands[0] & 0xffff];
  const char *sign = find_list(reader, "vec_type_hint", entry->name);
  if (scalar <= SCALAR_I64 && sign && strcmp(sign, "unsigned") == 0)
    scalar += SCALAR_U8 - SCALAR_I8;
  return element_name(reader->arena, (struct element_type){scalar, mode->operands[0] >> 16});
}

static struct signature read_signature(struct signature_reader *reader,
                                       const struct spirv_entry_point *entry) {
  const struct spirv_module *module = reader->module;
  const struct spirv_function *function = spirv_function(module, entry->function);
  const struct spirv_decoration *sub_group =
      spirv_execution_mode(module, entry->function, SpvExecutionModeSubgroupSize);
  struct signature signature = {
      .name = arena_string(reader->arena, entry->name),
      .parameters = ARENA_ARRAY(reader->arena, struct parameter, function->parameter_count + 1),
      .parameter_count = function->parameter_count,
      .address_bits = module->address_bits,
      .required_sub_group_size = sub_group ? sub_group->operands[0] : 0,
      .required_sub_group_count = read_sub_group_count(reader, entry->function),
      .role = (enum kernel_role)map_get(&reader->roles, entry->function),
      .vector_type_hint = read_vector_hint(reader, entry),
  };
  read_sizes(module, entry->function, SpvExecutionModeLocalSize, SpvExecutionModeLocalSizeId,
             signature.required_local_size);
  read_sizes(module, entry->function, SpvExecutionModeLocalSizeHint,
             SpvExecutionModeLocalSizeHintId, signature.local_size_hint);
  const char *types = find_list(reader, "kernel_arg_type", entry->name);
  const char *qualifiers = find_list(reader, "kernel_arg_type_qual", entry->name);
  for (size_t i = 0; i < signature.parameter_count; i++)
    signature.parameters[i] =
        read_parameter(reader, function->parameters[i], next_in_list(reader->arena, &types),
                       next_in_list(reader->arena, &qualifiers));
  return signature;
}

static void note_role(struct signature_reader *reader, SpvExecutionMode mode,
                      enum kernel_role role) {
  const struct spirv_functions functions =
      spirv_functions_run_as(reader->arena, reader->module, mode);
  for (size_t i = 0; i < functions.count; i++)
    *map_slot(reader->arena, &reader->roles, functions.items[i]) = role;
}

static void read_signatures(void *context) {
  struct signature_reader *reader = context;
  const size_t count = reader->module->entry_point_count;
  index_lists(reader);
  note_role(reader, SpvExecutionModeFinalizer, ROLE_FINALIZER);
  note_role(reader, SpvExecutionModeInitializer, ROLE_INITIALIZER);
  reader->signatures = ARENA_ARRAY(reader->arena, struct signature, count + 1);
  for (size_t i = 0; i < count; i++)
    reader->signatures[i] = read_signature(reader, &reader->module->entry_points[i]);
}

bool signatures_from_module(struct arena *arena, const struct spirv_module *module,
                            struct signature **signatures, size_t *count, struct error *error) {
  struct spirv_module *legalized;
  if (!spirv_legalize(module, &legalized, error))
    return false;
  struct signature_reader reader = {arena, legalized ? legalized : module};
  const bool succeeded = arena_guard(arena, read_signatures, &reader, error);
  spirv_module_destroy(legalized);
  if (!succeeded)
    return false;
  *signatures = reader.signatures;
  *count = module->entry_point_count;
  return true;
}

void parameter_format(struct text *text, const struct parameter *parameter) {
  static const char *const spaces[] = {"", "global ", "constant ", "local ", "generic "};
  static const char *const accesses[] = {"", "read_only ", "write_only ", "read_write "};
  const bool is_pointer = parameter->kind == PARAMETER_BUFFER || parameter->kind == PARAMETER_LOCAL;
  const bool is_const =
      parameter->space != SPACE_CONSTANT && strstr(parameter->qualifiers, "const");
  text_format(text, "%s%s%s%s%s%s%s%s",
              is_pointer ? spaces[parameter->space] : accesses[parameter->access],
              parameter->kind == PARAMETER_PIPE ? "pipe " : "", is_const ? "const " : "",
              strstr(parameter->qualifiers, "volatile") ? "volatile " : "", parameter->type_name,
              strstr(parameter->qualifiers, "restrict") ? " restrict" : "",
              *parameter->name ? " " : "", parameter->name);
}
