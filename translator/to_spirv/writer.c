// Refusals, values and their casts, and shorthands for what many instructions need.
#include "translator/to_spirv/writer.h"

#include "translator/to_spirv/pointers.h"

#include <string.h>

static bool allows_extension(const void *context, const char *name) {
  const struct translator_options *options = context;
  // A hint that every inlined `restrict` gives, and that spirv-val 2023.1 rejects.
  if (strcmp(name, "SPV_INTEL_memory_access_aliasing") == 0)
    return options_name_extension(options, name);
  bool is_implied = false;
  if (strcmp(name, "SPV_KHR_non_semantic_info") == 0)
    is_implied = options->preserve_auxiliary_data;
  else if (strcmp(name, "SPV_EXT_shader_atomic_float_add") == 0) // which has the instruction
    is_implied = options_allow_extension(options, "SPV_EXT_shader_atomic_float16_add", false);
  return options_allow_extension(options, name, is_implied);
}

void writer_begin(struct writer *writer) {
  const struct spirv_target target = {writer->target.max_version, allows_extension,
                                      writer->options};
  *writer = (struct writer){
      .arena = writer->arena,
      .options = writer->options,
      .target = writer->target,
      .module = writer->module,
      .context = writer->context,
      .found = writer->found,
      .builder = spirv_builder_create(writer->arena, &target),
  };
}

void writer_refuse(struct writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ir_refuse(writer->arena, writer->place, format, arguments);
}

void writer_refuse_operation(struct writer *writer, LLVMValueRef operation) {
  writer_refuse(writer, "SPIR-V cannot compute `%s`", ir_describe(writer->arena, operation));
}

void writer_need_extension(struct writer *writer, const char *extension, const char *feature) {
  if (!spirv_allows_extension(writer->builder, extension))
    writer_refuse(writer,
                  "RequiresExtension: Feature requires the following SPIR-V extension:\n%s\n"
                  "It is needed for %s; allow it with --spirv-ext=+%s",
                  extension, feature, extension);
  spirv_require_extension(writer->builder, extension);
}

void writer_remember(struct writer *writer, struct map *map, const void *key, uint64_t value) {
  *map_slot(writer->arena, map, (uintptr_t)key) = value;
}

void writer_name(struct writer *writer, spirv_id id, LLVMValueRef value) {
  const char *name = ir_name(value);
  if (*name)
    spirv_add_name(writer->builder, id, name, strlen(name));
}

spirv_id writer_emit(struct writer *writer, SpvOp opcode, spirv_id type, const uint32_t *operands,
                     size_t count) {
  if (!writer->constant_depth)
    return spirv_emit(writer->builder, opcode, type, operands, count);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, opcode);
  spirv_push_words(writer->builder, operands, count);
  return spirv_intern_pushed(writer->builder, SpvOpSpecConstantOp, type, mark);
}

spirv_id writer_emit_pushed(struct writer *writer, SpvOp opcode, spirv_id type, size_t mark) {
  if (!writer->constant_depth)
    return spirv_emit_pushed(writer->builder, opcode, type, mark);
  size_t count;
  const uint32_t *operands = spirv_pop(writer->builder, mark, &count);
  return writer_emit(writer, opcode, type,
                     arena_copy(writer->arena, operands, count * sizeof *operands), count);
}

spirv_id writer_emit_1(struct writer *writer, SpvOp opcode, spirv_id type, uint32_t operand) {
  return writer_emit(writer, opcode, type, SPIRV_WORDS(operand));
}

spirv_id writer_emit_2(struct writer *writer, SpvOp opcode, spirv_id type, uint32_t first,
                       uint32_t second) {
  return writer_emit(writer, opcode, type, SPIRV_WORDS(first, second));
}

spirv_id writer_value(struct writer *writer, LLVMValueRef value) {
  if (LLVMIsAConstant(value))
    return writer_constant(writer, value);
  const spirv_id id = (spirv_id)map_get(&writer->locals, (uintptr_t)value);
  if (!id)
    writer_refuse(writer, "SPIR-V has no value for `%s`", ir_describe(writer->arena, value));
  return id;
}

spirv_id writer_operand(struct writer *writer, LLVMValueRef user, unsigned index) {
  return writer_value(writer, LLVMGetOperand(user, index));
}

// Of a number or a vector of them; 0 for any other type.
static uint64_t number_bits(const struct writer *writer, spirv_id type) {
  const spirv_id scalar = writer_scalar(writer, type);
  const SpvOp kind = writer_kind(writer, scalar);
  if (kind != SpvOpTypeInt && kind != SpvOpTypeFloat)
    return 0;
  return (uint64_t)writer_word(writer, scalar, 0) *
         (scalar == type ? 1 : writer_components(writer, type));
}

static SpvOp cast_opcode(struct writer *writer, spirv_id from, spirv_id to) {
  const SpvOp from_kind = writer_kind(writer, from), to_kind = writer_kind(writer, to);
  if (writer_kind_is_pointer(from_kind) && to_kind == SpvOpTypeInt)
    return SpvOpConvertPtrToU;
  if (from_kind == SpvOpTypeInt && writer_kind_is_pointer(to_kind))
    return SpvOpConvertUToPtr;
  if (!number_bits(writer, from) || number_bits(writer, from) != number_bits(writer, to))
    writer_refuse(writer,
                  "a value of one type (%s) is used as another (%s) that cannot hold its bits",
                  spirv_opcode_name(from_kind), spirv_opcode_name(to_kind));
  return SpvOpBitcast;
}

// LLVM has one address space for the private variables of a function and of the module, and SPIR-V
// no cast between them. The module's lie in global memory, which must not change behind a private
// pointer.
static bool is_private_in_llvm(const struct writer *writer, SpvStorageClass from,
                               SpvStorageClass to) {
  if (from == SpvStorageClassPrivate && to == SpvStorageClassFunction)
    return true;
  return !writer->shares_private_variable &&
         ((from == SpvStorageClassCrossWorkgroup && to == SpvStorageClassFunction) ||
          (from == SpvStorageClassFunction && to == SpvStorageClassCrossWorkgroup));
}

spirv_id writer_cast(struct writer *writer, spirv_id value, spirv_id type) {
  const spirv_id from = writer_type_of(writer, value);
  if (from == type)
    return value;
  if (!writer_pointee(writer, from) || !writer_pointee(writer, type))
    return writer_emit_1(writer, cast_opcode(writer, from, type), type, value);
  const SpvStorageClass storage = writer_storage(writer, from);
  if (is_private_in_llvm(writer, storage, writer_storage(writer, type)))
    return writer_cast(writer, writer_cast(writer, value, writer_size_type(writer)), type);
  if (storage != writer_storage(writer, type))
    writer_refuse(writer, "a pointer to %s storage is used as one to %s storage",
                  spirv_enumerant_name(SPIRV_KIND_STORAGE_CLASS, storage),
                  spirv_enumerant_name(SPIRV_KIND_STORAGE_CLASS, writer_storage(writer, type)));
  return writer_emit_1(writer, SpvOpBitcast, type, value);
}

spirv_id writer_value_as(struct writer *writer, LLVMValueRef value, spirv_id type) {
  const SpvOp kind = writer_kind(writer, type);
  uint64_t bits;
  if (kind == SpvOpTypeSampler && ir_integer(value, &bits))
    return writer_sampler_constant(writer, bits);
  if (!writer_kind_is_pointer(kind) && !handle_type_is(kind))
    return writer_cast(writer, writer_value(writer, value), type);
  if (LLVMIsUndef(value))
    return spirv_intern(writer->builder, SpvOpUndef, type, SPIRV_NO_WORDS);
  if (LLVMIsNull(value))
    return writer_null(writer, type);
  return writer_cast(writer, writer_value(writer, value), type);
}

spirv_id writer_pointer_to(struct writer *writer, LLVMValueRef pointer, spirv_id pointee) {
  if (ir_is_pointer(pointer) && (LLVMIsNull(pointer) || LLVMIsUndef(pointer))) {
    const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    return writer_value_as(writer, pointer, writer_pointer_type(writer, space, pointee));
  }
  const spirv_id id = writer_value(writer, pointer), type = writer_type_of(writer, id);
  if (writer_kind(writer, type) == SpvOpTypePointer && writer_pointee(writer, type) == pointee)
    return id;
  return writer_cast(writer, id, writer_pointer_in(writer, writer_storage(writer, type), pointee));
}

spirv_id writer_writable(struct writer *writer, LLVMValueRef pointer, spirv_id pointee) {
  const spirv_id id = writer_pointer_to(writer, pointer, pointee);
  const SpvStorageClass storage = writer_storage(writer, writer_type_of(writer, id));
  if (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassInput)
    writer_refuse(writer, "SPIR-V cannot write to %s storage",
                  spirv_enumerant_name(SPIRV_KIND_STORAGE_CLASS, storage));
  return id;
}

spirv_id writer_type_of(const struct writer *writer, spirv_id value) {
  return spirv_built_type_of(writer->builder, value);
}

SpvOp writer_kind(const struct writer *writer, spirv_id type) {
  return spirv_built_definition(writer->builder, type).opcode;
}

uint32_t writer_word(const struct writer *writer, spirv_id definition, size_t index) {
  return spirv_operand_or(spirv_built_definition(writer->builder, definition), index, 0);
}

spirv_id writer_pointee(const struct writer *writer, spirv_id pointer_type) {
  const struct spirv_instruction type = spirv_built_definition(writer->builder, pointer_type);
  if (type.opcode == SpvOpTypeUntypedPointerKHR)
    return spirv_type_int(writer->builder, 8);
  return type.opcode == SpvOpTypePointer ? type.operands[1] : 0;
}

SpvStorageClass writer_storage(struct writer *writer, spirv_id pointer_type) {
  const struct spirv_instruction type = spirv_built_definition(writer->builder, pointer_type);
  if (!writer_kind_is_pointer(type.opcode))
    writer_refuse(writer, "a value of type %s is used as a pointer",
                  spirv_opcode_name(type.opcode));
  return type.operands[0];
}

uint32_t writer_components(const struct writer *writer, spirv_id type) {
  return writer_kind(writer, type) == SpvOpTypeVector ? writer_word(writer, type, 1) : 0;
}

spirv_id writer_scalar(const struct writer *writer, spirv_id type) {
  return writer_kind(writer, type) == SpvOpTypeVector ? writer_word(writer, type, 0) : type;
}

spirv_id writer_with_scalar(struct writer *writer, spirv_id shape, spirv_id scalar) {
  const uint32_t components = writer_components(writer, shape);
  return components ? spirv_type_vector(writer->builder, scalar, components) : scalar;
}

spirv_id writer_null(struct writer *writer, spirv_id type) {
  const SpvOp kind = writer_kind(writer, type);
  if (kind == SpvOpTypeSampler)
    return writer_sampler_constant(writer, 0);
  // Images and pipes have no null.
  const bool has_null = !handle_type_has_access(kind);
  return spirv_intern(writer->builder, has_null ? SpvOpConstantNull : SpvOpUndef, type,
                      SPIRV_NO_WORDS);
}

spirv_id writer_splat(struct writer *writer, spirv_id type, uint64_t bits) {
  const spirv_id scalar = writer_scalar(writer, type);
  const SpvOp kind = writer_kind(writer, scalar);
  if (kind != SpvOpTypeInt && kind != SpvOpTypeFloat && kind != SpvOpTypeBool)
    writer_refuse(writer, "a number is needed, and the type is %s", spirv_opcode_name(kind));
  if (scalar != type && !bits)
    return writer_null(writer, type);
  const spirv_id value = spirv_constant(writer->builder, scalar, bits);
  if (scalar == type)
    return value;
  const size_t mark = spirv_mark(writer->builder);
  for (uint32_t i = writer_components(writer, type); i; i--)
    spirv_push(writer->builder, value);
  return spirv_intern_pushed(writer->builder, SpvOpConstantComposite, type, mark);
}

spirv_id writer_compare(struct writer *writer, SpvOp opcode, spirv_id left, spirv_id right) {
  const spirv_id type =
      writer_with_scalar(writer, writer_type_of(writer, left), spirv_type_bool(writer->builder));
  return writer_emit_2(writer, opcode, type, left, right);
}

spirv_id writer_select(struct writer *writer, spirv_id condition, spirv_id chosen, spirv_id other) {
  return writer_emit(writer, SpvOpSelect, writer_type_of(writer, chosen),
                     SPIRV_WORDS(condition, chosen, other));
}

spirv_id writer_resize(struct writer *writer, spirv_id value, spirv_id type, bool is_signed) {
  if (writer_type_of(writer, value) == type)
    return value;
  return writer_emit_1(writer, is_signed ? SpvOpSConvert : SpvOpUConvert, type, value);
}

spirv_id writer_to_bool(struct writer *writer, spirv_id value) {
  const spirv_id type = writer_type_of(writer, value);
  if (writer_kind(writer, writer_scalar(writer, type)) == SpvOpTypeBool)
    return value;
  if (writer_kind(writer, value) == SpvOpConstant)
    return spirv_constant(writer->builder, spirv_type_bool(writer->builder),
                          writer_word(writer, value, 0) || writer_word(writer, value, 1));
  return writer_compare(writer, SpvOpINotEqual, value, writer_splat(writer, type, 0));
}

spirv_id writer_from_bool(struct writer *writer, spirv_id value, spirv_id type, uint64_t truth) {
  if (writer_type_of(writer, value) == type)
    return value;
  const spirv_id zero = writer_splat(writer, type, 0);
  return writer_select(writer, value, writer_splat(writer, type, truth), zero);
}

spirv_id writer_widen(struct writer *writer, spirv_id scalar, uint32_t components) {
  struct spirv_builder *builder = writer->builder;
  const spirv_id type = spirv_type_vector(builder, writer_type_of(writer, scalar), components);
  const spirv_id undefined = spirv_intern(builder, SpvOpUndef, type, SPIRV_NO_WORDS);
  const spirv_id first =
      writer_emit(writer, SpvOpCompositeInsert, type, SPIRV_WORDS(scalar, undefined, 0));
  const size_t mark = spirv_mark(builder);
  spirv_push_words(builder, SPIRV_WORDS(first, undefined));
  for (uint32_t i = 0; i < components; i++)
    spirv_push(builder, 0);
  return writer_emit_pushed(writer, SpvOpVectorShuffle, type, mark);
}
