// LLVM's types as SPIR-V's, with the same layout in memory.
#include "translator/extensions/extensions.h"
#include "translator/to_spirv/pipe_storage.h"
#include "translator/to_spirv/pointers.h"

#include <string.h>

struct written_type {
  spirv_id id;              // 0 while its members are being written
  uint64_t size, alignment; // under OpenCL's rules, which SPIR-V follows
  bool matches;             // LLVM's size, and all the offsets within
  uint32_t *member_indexes; // of a struct that needed padding
};

static const struct written_type *written_type(struct writer *writer, LLVMTypeRef type);

static uint64_t round_up(uint64_t size, uint64_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

spirv_id writer_size_type(struct writer *writer) {
  return spirv_type_int(writer->builder, writer->target.address_bits);
}

spirv_id writer_array_type(struct writer *writer, spirv_id element, uint64_t length) {
  const unsigned bits = length > UINT32_MAX ? 64 : writer->target.address_bits;
  const spirv_id count =
      spirv_constant(writer->builder, spirv_type_int(writer->builder, bits), length);
  return spirv_intern(writer->builder, SpvOpTypeArray, 0, SPIRV_WORDS(element, count));
}

spirv_id writer_pointer_type(struct writer *writer, unsigned address_space, spirv_id pointee) {
  if (address_space >= SPACE_COUNT)
    writer_refuse(writer, "address space %u has no storage class", address_space);
  if ((address_space == SPACE_GLOBAL_DEVICE || address_space == SPACE_GLOBAL_HOST) &&
      !spirv_allows_extension(writer->builder, "SPV_INTEL_usm_storage_classes"))
    address_space = SPACE_GLOBAL;
  if (address_space == SPACE_CODE &&
      !(writer->options->function_pointer_address_space &&
        spirv_allows_extension(writer->builder, "SPV_INTEL_function_pointers")))
    address_space = SPACE_PRIVATE;
  return writer_pointer_in(writer, address_space_storage[address_space], pointee);
}

static spirv_id texel_type(struct spirv_builder *builder, enum handle_texel texel) {
  if (texel == TEXEL_HALF || texel == TEXEL_FLOAT)
    return spirv_type_float(builder, texel == TEXEL_HALF ? 16 : 32);
  return texel == TEXEL_VOID ? spirv_type_void(builder)
                             : spirv_type_int(builder, texel == TEXEL_LONG ? 64 : 32);
}

// They come from a type's name or parameters, which LLVM does not check.
static void check_fields(struct writer *writer, const struct handle_type *handle) {
  static const struct {
    const char *name;
    uint32_t highest;
  } fields[HANDLE_FIELD_COUNT] = {
      [HANDLE_DIM] = {"Dim", SpvDimBuffer},
      [HANDLE_DEPTH] = {"Depth", 2},
      [HANDLE_ARRAYED] = {"Arrayed", 1},
      [HANDLE_MULTISAMPLED] = {"MS", 1},
      [HANDLE_SAMPLED] = {"Sampled", 2},
      [HANDLE_FORMAT] = {"Image Format", SpvImageFormatR64i},
      [HANDLE_ACCESS] = {"Access Qualifier", SpvAccessQualifierReadWrite},
  };
  for (size_t i = 0; i < HANDLE_FIELD_COUNT; i++)
    if (handle->fields[i] > fields[i].highest)
      writer_refuse(writer, "%s cannot have the %s %u", spirv_opcode_name(handle->opcode),
                    fields[i].name, handle->fields[i]);
}

spirv_id writer_handle_type(struct writer *writer, const struct handle_type *handle) {
  struct spirv_builder *builder = writer->builder;
  check_fields(writer, handle);
  if (!handle_type_has_image(handle->opcode))
    return spirv_intern(builder, handle->opcode, 0, &handle->fields[HANDLE_ACCESS],
                        handle_type_has_access(handle->opcode));
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, texel_type(builder, handle->texel));
  spirv_push_words(builder, handle->fields, HANDLE_FIELD_COUNT);
  const spirv_id image = spirv_intern_pushed(builder, SpvOpTypeImage, 0, mark);
  return handle->opcode == SpvOpTypeImage
             ? image
             : spirv_intern(builder, handle->opcode, 0, SPIRV_WORDS(image));
}

bool writer_names_handle(LLVMTypeRef type, struct handle_type *handle) {
  const char *name = ir_type_is(type, LLVMStructTypeKind) ? LLVMGetStructName(type) : NULL;
  return name && (ir_starts_with(name, "opencl.") || ir_starts_with(name, "spirv.")) &&
         handle_type_parse(name, strlen(name), handle);
}

static enum handle_texel texel_of(LLVMTypeRef type) {
  if (ir_integer_bits(type))
    return ir_integer_bits(type) == 64 ? TEXEL_LONG : TEXEL_INT;
  return ir_float_bits(type) == 16 ? TEXEL_HALF : TEXEL_FLOAT;
}

static spirv_id target_type(struct writer *writer, LLVMTypeRef type) {
  struct llvm_target_type parts;
  struct handle_type handle;
  if (extensions_is_matrix(type))
    return extensions_write_matrix_type(writer, type);
  if (!llvm_read_target_type(type, &parts) ||
      !handle_type_parse(parts.name, strlen(parts.name), &handle))
    writer_refuse(writer, "SPIR-V has no type for %s", ir_describe_type(writer->arena, type));
  const unsigned first = handle_type_has_image(handle.opcode) ? 0 : HANDLE_ACCESS;
  for (unsigned i = 0; i < parts.integer_count && first + i < HANDLE_FIELD_COUNT; i++)
    handle.fields[first + i] = parts.integers[i];
  if (parts.type && !ir_type_is(parts.type, LLVMVoidTypeKind))
    handle.texel = texel_of(parts.type);
  return writer_handle_type(writer, &handle);
}

// Whether the type holds a struct that is being written. A pointer back to one points to bytes.
static bool holds_open_struct(struct writer *writer, LLVMTypeRef type) {
  const struct written_type *known = (void *)(uintptr_t)map_get(&writer->types, (uintptr_t)type);
  if (known)
    return !known->id;
  if (ir_type_is(type, LLVMArrayTypeKind))
    return holds_open_struct(writer, LLVMGetElementType(type));
  for (unsigned i = 0; ir_type_is(type, LLVMStructTypeKind) && i < ir_member_count(type); i++)
    if (holds_open_struct(writer, ir_member_type(type, i)))
      return true;
  return false;
}

static spirv_id pointer_type(struct writer *writer, LLVMTypeRef type) {
  LLVMTypeRef pointee = llvm_pointee(type);
  struct handle_type handle;
  if (pointee && writer_names_handle(pointee, &handle))
    return writer_handle_type(writer, &handle);
  const bool is_bytes = !pointee || holds_open_struct(writer, pointee);
  return writer_pointer_type(writer, LLVMGetPointerAddressSpace(type),
                             is_bytes ? spirv_type_int(writer->builder, 8)
                                      : writer_type(writer, pointee));
}

static spirv_id function_type(struct writer *writer, LLVMTypeRef type) {
  const unsigned count = LLVMCountParamTypes(type);
  LLVMTypeRef *parameters = ARENA_ARRAY(writer->arena, LLVMTypeRef, count);
  LLVMGetParamTypes(type, parameters);
  const size_t mark = spirv_mark(writer->builder);
  spirv_push(writer->builder, writer_type(writer, LLVMGetReturnType(type)));
  for (unsigned i = 0; i < count; i++)
    spirv_push(writer->builder, writer_type(writer, parameters[i]));
  return spirv_intern_pushed(writer->builder, SpvOpTypeFunction, 0, mark);
}

static struct written_type scalar(spirv_id id, uint64_t size) {
  return (struct written_type){id, size, size, true};
}

static struct written_type array_of(struct writer *writer, LLVMTypeRef element, uint64_t length) {
  const struct written_type *written = written_type(writer, element);
  length += !length; // SPIR-V has no empty arrays
  return (struct written_type){writer_array_type(writer, written->id, length),
                               written->size * length, written->alignment, written->matches};
}

static struct written_type integer_type(struct writer *writer, LLVMTypeRef type) {
  const unsigned bits = LLVMGetIntTypeWidth(type), container = target_container_bits(bits);
  if (bits > IR_INTEGER_BITS_LIMIT)
    writer_refuse(writer, "i%u is wider than the limit of %d bits", bits, IR_INTEGER_BITS_LIMIT);
  if (bits == 1)
    return scalar(spirv_type_bool(writer->builder), 1);
  if (bits == 4 && writer->target.int4)
    spirv_require_capability(writer->builder, SpvCapabilityInt4TypeINTEL);
  if (target_has_integer(&writer->target, bits))
    return (struct written_type){spirv_type_int(writer->builder, bits), container / 8,
                                 (container < 64 ? container : 64) / 8, true};
  if (container <= 64)
    return scalar(spirv_type_int(writer->builder, container), container / 8);
  return array_of(writer, LLVMInt64TypeInContext(writer->context), container / 64);
}

static struct written_type vector_type(struct writer *writer, LLVMTypeRef type) {
  LLVMTypeRef element = LLVMGetElementType(type);
  const struct written_type *written = written_type(writer, element);
  const uint64_t count = LLVMGetVectorSize(type);
  const uint64_t padded = LLVMABISizeOfType(writer->target.layout, type) / written->size;
  const uint64_t length = padded > count ? padded : count;
  const bool is_kept = target_has_type(&writer->target, type);
  if (is_kept && !writer->target.vector_compute &&
      !target_has_type(&(struct target){.any_integer_width = true, .pointer_vectors = true}, type))
    spirv_require_capability(writer->builder, SpvCapabilityLongVectorEXT);
  if (is_kept && writer->target.int4 && ir_integer_bits(element) == 4) // packed, as LLVM's are
    return scalar(spirv_type_vector(writer->builder, written->id, (uint32_t)count),
                  LLVMABISizeOfType(writer->target.layout, type));
  struct written_type result =
      is_kept ? scalar(spirv_type_vector(writer->builder, written->id, (uint32_t)count),
                       written->size * (count == 3 ? 4 : length))
              : array_of(writer, element, length);
  // LLVM packs the elements bit by bit.
  result.matches = LLVMSizeOfTypeInBits(writer->target.layout, element) == written->size * 8;
  return result;
}

static void push_padding(struct writer *writer, uint64_t size) {
  spirv_push(writer->builder, writer_array_type(writer, spirv_type_int(writer->builder, 8), size));
}

static void push_member(struct writer *writer, LLVMTypeRef type, unsigned index) {
  spirv_push(writer->builder,
             writer_holds_pipe_storage(writer, type, index)
                 ? writer_handle_type(writer, &(struct handle_type){SpvOpTypePipeStorage})
                 : writer_type(writer, ir_member_type(type, index)));
}

// Replaces the members on the stack by a packed list with LLVM's offsets.
static void pad_members(struct writer *writer, LLVMTypeRef type, size_t mark,
                        struct written_type *result) {
  const unsigned count = LLVMCountStructElementTypes(type);
  const uint64_t size = LLVMABISizeOfType(writer->target.layout, type);
  size_t dropped;
  spirv_pop(writer->builder, mark, &dropped);
  result->member_indexes = ARENA_ARRAY(writer->arena, uint32_t, count);
  result->size = 0;
  result->alignment = 1;
  for (unsigned i = 0; i < count; i++) {
    const struct written_type *member = written_type(writer, ir_member_type(type, i));
    const uint64_t offset = LLVMOffsetOfElement(writer->target.layout, type, i);
    if (offset > result->size)
      push_padding(writer, offset - result->size);
    result->matches &= offset >= result->size;
    result->member_indexes[i] = (uint32_t)(spirv_mark(writer->builder) - mark);
    result->size = (offset > result->size ? offset : result->size) + member->size;
    push_member(writer, type, i);
  }
  if (size > result->size) {
    push_padding(writer, size - result->size);
    result->size = size;
  }
}

static struct written_type struct_type(struct writer *writer, LLVMTypeRef type) {
  struct spirv_builder *builder = writer->builder;
  const char *name = LLVMGetStructName(type);
  const size_t mark = spirv_mark(builder);
  if (LLVMIsOpaqueStruct(type)) {
    spirv_push_string(builder, name ? name : "", name ? strlen(name) : 0);
    return scalar(spirv_intern_pushed(builder, SpvOpTypeOpaque, 0, mark), 1);
  }
  const bool is_packed = LLVMIsPackedStruct(type), is_sized = LLVMTypeIsSized(type);
  struct written_type result = {.alignment = 1, .matches = true};
  bool is_short = false; // of an offset, or of the size, that LLVM has
  for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++) {
    const struct written_type *member = written_type(writer, ir_member_type(type, i));
    const uint64_t alignment = is_packed ? 1 : member->alignment;
    const uint64_t offset = round_up(result.size, alignment);
    is_short |= is_sized && offset != LLVMOffsetOfElement(writer->target.layout, type, i);
    result.size = offset + member->size;
    result.alignment = alignment > result.alignment ? alignment : result.alignment;
    result.matches &= member->matches;
    push_member(writer, type, i);
  }
  result.size = round_up(result.size, result.alignment);
  is_short |=
      is_sized && result.matches && result.size != LLVMABISizeOfType(writer->target.layout, type);
  if (is_short)
    pad_members(writer, type, mark, &result);
  result.id = spirv_emit_pushed(builder, SpvOpTypeStruct, 0, mark);
  if (name && *name)
    spirv_add_name(builder, result.id, name, strlen(name));
  if (is_packed || is_short)
    spirv_decorate(builder, result.id, SPIRV_WORDS(SpvDecorationCPacked));
  return result;
}

static spirv_id bfloat_type(struct writer *writer) {
  if (!extension_is_allowed(writer, "SPV_KHR_bfloat16"))
    writer_refuse(writer, "RequiresExtension: Feature requires the following SPIR-V extension:\n"
                          "SPV_KHR_bfloat16\nNOTE: LLVM module contains bfloat type, translation "
                          "of which requires this extension");
  spirv_require_capability(writer->builder, SpvCapabilityBFloat16TypeKHR);
  if (writer->target.bfloat_arithmetic)
    spirv_require_capability(writer->builder, SpvCapabilityBFloat16ArithmeticINTEL);
  return spirv_intern(writer->builder, SpvOpTypeFloat, 0,
                      SPIRV_WORDS(16, SpvFPEncodingBFloat16KHR));
}

static struct written_type write_type(struct writer *writer, LLVMTypeRef type) {
  const unsigned address_size = writer->target.address_bits / 8, bits = ir_float_bits(type);
  switch (LLVMGetTypeKind(type)) {
  case LLVMVoidTypeKind: return scalar(spirv_type_void(writer->builder), 1);
  case LLVMHalfTypeKind:
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind: return scalar(spirv_type_float(writer->builder, bits), bits / 8);
  case LLVMBFloatTypeKind: return scalar(bfloat_type(writer), 2);
  case LLVMIntegerTypeKind: return integer_type(writer, type);
  case LLVMVectorTypeKind: return vector_type(writer, type);
  case LLVMArrayTypeKind: return array_of(writer, LLVMGetElementType(type), ir_member_count(type));
  case LLVMStructTypeKind: return struct_type(writer, type);
  case LLVMPointerTypeKind: return scalar(pointer_type(writer, type), address_size);
  case LLVMFunctionTypeKind: return scalar(function_type(writer, type), 1);
  default: return scalar(target_type(writer, type), address_size);
  }
}

static const struct written_type *written_type(struct writer *writer, LLVMTypeRef type) {
  struct written_type *written = (void *)(uintptr_t)map_get(&writer->types, (uintptr_t)type);
  if (written && written->id)
    return written;
  if (++writer->type_depth > SPIRV_NESTING_LIMIT)
    writer_refuse(writer, "a type is nested more than %d deep", SPIRV_NESTING_LIMIT);
  if (!written)
    written = ARENA_NEW(writer->arena, struct written_type);
  if (ir_type_is(type, LLVMStructTypeKind))
    writer_remember(writer, &writer->types, type, (uintptr_t)written);
  *written = write_type(writer, type);
  written->matches &=
      LLVMTypeIsSized(type) && written->size == LLVMABISizeOfType(writer->target.layout, type);
  writer_remember(writer, &writer->types, type, (uintptr_t)written);
  writer->type_depth--;
  return written;
}

spirv_id writer_type(struct writer *writer, LLVMTypeRef type) {
  return written_type(writer, type)->id;
}

bool writer_layout_matches(struct writer *writer, LLVMTypeRef type) {
  return written_type(writer, type)->matches;
}

uint32_t writer_member_index(struct writer *writer, LLVMTypeRef aggregate, uint32_t index) {
  const uint32_t *indexes = written_type(writer, aggregate)->member_indexes;
  return indexes ? indexes[index] : index;
}

spirv_id writer_member_type(const struct writer *writer, spirv_id aggregate, uint32_t index) {
  return writer_word(writer, aggregate,
                     writer_kind(writer, aggregate) == SpvOpTypeStruct ? index : 0);
}

uint64_t writer_member_count(const struct writer *writer, spirv_id type) {
  const struct spirv_instruction definition = spirv_built_definition(writer->builder, type);
  if (definition.opcode == SpvOpTypeStruct)
    return definition.operand_count;
  return definition.opcode == SpvOpTypeVector ? definition.operands[1]
                                              : writer_word(writer, definition.operands[1], 0);
}
