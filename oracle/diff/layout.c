#include "oracle/diff/layout.h"

#include "spirv/legalize.h"

#include <string.h>

enum {
  MAX_FIELDS = 4096, // of one layout; the rest of a larger one is filled as words
  MAX_TARGETS = 64,  // of one kernel
  MAX_DEPTH = 3,     // of pointers followed, which ends a list or a tree
};

struct layout_reader {
  struct arena *arena;
  const struct spirv_module *module;
  const struct signature *signature;
  struct layout *layouts;
  size_t target_count;
};

static void add_fields(struct layout_reader *reader, struct layout *layout, spirv_id type,
                       size_t offset, unsigned depth);

// SCALAR_NONE unless the type is a number or a vector of numbers.
static enum scalar_type number_of(const struct spirv_module *module, spirv_id type) {
  const spirv_id component = spirv_scalar_type(module, type);
  const SpvOp opcode = spirv_opcode_of(module, component);
  if (opcode != SpvOpTypeInt && opcode != SpvOpTypeFloat)
    return SCALAR_NONE;
  const bool is_float = opcode == SpvOpTypeFloat && !spirv_has_small_floats(module, type);
  return scalar_of_size(is_float, spirv_layout_of(module, component).size);
}

static const struct layout *read_target(struct layout_reader *reader,
                                        struct spirv_instruction pointer, unsigned depth) {
  const SpvStorageClass storage = pointer.operands[0];
  const spirv_id pointee = pointer.operands[1];
  const bool is_global =
      storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassGeneric ||
      storage == SpvStorageClassUniformConstant || storage == SpvStorageClassDeviceOnlyINTEL ||
      storage == SpvStorageClassHostOnlyINTEL;
  if (!is_global || depth == MAX_DEPTH || reader->target_count == MAX_TARGETS)
    return NULL;
  reader->target_count++;
  struct layout *target = ARENA_NEW(reader->arena, struct layout);
  const struct spirv_layout extent = spirv_layout_of(reader->module, pointee);
  const enum scalar_type number = number_of(reader->module, pointee);
  target->element = (struct element_type){SCALAR_NONE, 1};
  // Bytes are what a translator writes for an opaque pointer that it knows nothing about.
  if (!extent.alignment || (number && extent.size == 1))
    return target;
  target->size = extent.size;
  if (number)
    target->element = (struct element_type){number, spirv_component_count(reader->module, pointee)};
  else
    add_fields(reader, target, pointee, 0, depth + 1);
  return target;
}

static void add_repeated(struct layout_reader *reader, struct layout *layout, spirv_id type,
                         uint64_t count, size_t offset, unsigned depth) {
  const size_t stride = spirv_layout_of(reader->module, type).size;
  for (uint64_t i = 0; stride && i < count && i < MAX_FIELDS; i++)
    add_fields(reader, layout, type, offset + i * stride, depth);
}

static void add_fields(struct layout_reader *reader, struct layout *layout, spirv_id type,
                       size_t offset, unsigned depth) {
  const struct spirv_module *module = reader->module;
  const struct spirv_instruction definition = spirv_definition(module, type);
  const enum scalar_type number = number_of(module, type);
  uint64_t length = 0;
  if (layout->fields.count == MAX_FIELDS)
    return;
  switch (definition.opcode) {
  case SpvOpTypeStruct:
    for (uint32_t i = 0; i < definition.operand_count; i++)
      add_fields(reader, layout, definition.operands[i],
                 offset + spirv_member_offset(module, type, i), depth);
    break;
  case SpvOpTypeArray:
    spirv_integer_constant(module, definition.operands[1], &length);
    add_repeated(reader, layout, definition.operands[0], length, offset, depth);
    break;
  case SpvOpTypeVector:
    add_repeated(reader, layout, definition.operands[0], definition.operands[1], offset, depth);
    break;
  case SpvOpTypeBool:
    VECTOR_PUSH(reader->arena, &layout->fields, (struct field){FIELD_BOOL, offset, SCALAR_U8});
    break;
  case SpvOpTypePointer:
    VECTOR_PUSH(reader->arena, &layout->fields,
                (struct field){FIELD_POINTER, offset,
                               module->address_bits == 32 ? SCALAR_U32 : SCALAR_U64,
                               read_target(reader, definition, depth)});
    break;
  default:
    if (number)
      VECTOR_PUSH(reader->arena, &layout->fields, (struct field){FIELD_NUMBER, offset, number});
  }
}

static void read_parameter(struct layout_reader *reader, size_t position, spirv_id id) {
  const struct spirv_module *module = reader->module;
  const struct parameter *parameter = &reader->signature->parameters[position];
  const struct spirv_instruction definition = spirv_definition(module, spirv_type_of(module, id));
  const spirv_id type =
      definition.opcode == SpvOpTypePointer ? definition.operands[1] : definition.result;
  const bool has_data = parameter->kind == PARAMETER_VALUE || parameter->kind == PARAMETER_BUFFER;
  const bool is_bool = spirv_opcode_of(module, spirv_scalar_type(module, type)) == SpvOpTypeBool;
  if (has_data && (!parameter->element.scalar || is_bool) && parameter->size &&
      parameter->size == spirv_layout_of(module, type).size)
    add_fields(reader, &reader->layouts[position], type, 0, 0);
}

static void read_parameters(void *context) {
  struct layout_reader *reader = context;
  const struct spirv_module *module = reader->module;
  for (size_t i = 0; i < module->entry_point_count; i++) {
    const struct spirv_function *kernel = spirv_function(module, module->entry_points[i].function);
    if (strcmp(module->entry_points[i].name, reader->signature->name) != 0 ||
        kernel->parameter_count != reader->signature->parameter_count)
      continue;
    for (size_t position = 0; position < kernel->parameter_count; position++)
      read_parameter(reader, position, kernel->parameters[position]);
    return;
  }
}

const struct layout *layouts_read(struct arena *arena, const struct spirv_module *module,
                                  const struct signature *signature) {
  struct layout *layouts = ARENA_TRY_ARRAY(arena, struct layout, signature->parameter_count + 1);
  for (size_t i = 0; layouts && i < signature->parameter_count; i++)
    layouts[i] = (struct layout){signature->parameters[i].size, signature->parameters[i].element};
  struct spirv_module *legalized = NULL;
  struct error ignored;
  if (!layouts || !module || !spirv_legalize(module, &legalized, &ignored))
    return layouts;
  struct layout_reader reader = {arena, legalized ? legalized : module, signature, layouts};
  const bool is_read = arena_guard(arena, read_parameters, &reader, &ignored);
  spirv_module_destroy(legalized);
  return is_read ? layouts : NULL;
}
