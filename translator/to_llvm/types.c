// SPIR-V's types as LLVM's, and questions about LLVM's.
#include "translator/extensions/extensions.h"

#include <string.h>

enum { VECTOR_LANES_LIMIT = 1 << 12, PARAMETER_LIMIT = 1024 };

LLVMTypeRef type_scalar(LLVMTypeRef type) {
  return type_lanes(type) ? LLVMGetElementType(type) : type;
}

unsigned type_lanes(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

unsigned type_component_count(LLVMTypeRef type) {
  return type_lanes(type) ? type_lanes(type) : 1;
}

LLVMTypeRef type_shaped(LLVMTypeRef scalar, LLVMTypeRef shape) {
  return type_lanes(shape) ? LLVMVectorType(scalar, type_lanes(shape)) : scalar;
}

unsigned type_scalar_bits(LLVMTypeRef type) {
  LLVMTypeRef scalar = type_scalar(type);
  switch (LLVMGetTypeKind(scalar)) {
  case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(scalar);
  case LLVMBFloatTypeKind:
  case LLVMHalfTypeKind: return 16;
  case LLVMFloatTypeKind: return 32;
  case LLVMDoubleTypeKind: return 64;
  default: return 0;
  }
}

uint64_t type_member_count(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
  case LLVMArrayTypeKind: return llvm_array_length(type);
  default: return type_lanes(type);
  }
}

LLVMTypeRef type_member(LLVMTypeRef composite, unsigned index) {
  return LLVMGetTypeKind(composite) == LLVMStructTypeKind
             ? LLVMStructGetTypeAtIndex(composite, index)
             : LLVMGetElementType(composite);
}

bool type_is(LLVMTypeRef type, enum sort sort) {
  LLVMTypeRef scalar = sort & SORT_SCALAR ? type : type_scalar(type);
  switch (LLVMGetTypeKind(scalar)) {
  case LLVMIntegerTypeKind:
    return sort & (LLVMGetIntTypeWidth(scalar) == 1 ? SORT_BOOL : SORT_INTEGER & ~SORT_BOOL);
  case LLVMBFloatTypeKind:
  case LLVMHalfTypeKind:
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind: return sort & SORT_FLOAT;
  case LLVMPointerTypeKind: return sort & SORT_POINTER;
  default: return false;
  }
}

spirv_id reader_pointee(struct reader *reader, spirv_id pointer_type) {
  const struct spirv_instruction pointer = spirv_definition(reader->module, pointer_type);
  if (pointer.opcode == SpvOpTypeUntypedPointerKHR)
    reader_fail(reader, "the type %%%u is an untyped pointer, and a pointee is needed",
                pointer_type);
  if (pointer.opcode != SpvOpTypePointer)
    reader_fail(reader, "the type %%%u is not a pointer", pointer_type);
  return pointer.operands[1];
}

LLVMTypeRef reader_pointee_type(struct reader *reader, spirv_id pointer_type) {
  LLVMTypeRef pointee = reader_type(reader, reader_pointee(reader, pointer_type));
  return pointee == reader->void_type ? reader->i8 : pointee;
}

LLVMTypeRef reader_sized_type(struct reader *reader, spirv_id type) {
  LLVMTypeRef result = reader_type(reader, type);
  if (!LLVMTypeIsSized(result))
    reader_fail(reader, "the type %%%u has no size", type);
  return result;
}

LLVMTypeRef reader_result_type(struct reader *reader) {
  return reader->at.type ? reader_type(reader, reader->at.type) : reader->void_type;
}

// The type of a member or a parameter.
static LLVMTypeRef value_type(struct reader *reader, spirv_id type) {
  const SpvOp opcode = spirv_opcode_of(reader->module, type);
  if (opcode == SpvOpTypeVoid || opcode == SpvOpTypeFunction)
    reader_fail(reader, "no value can have the type %%%u", type);
  return reader_type(reader, type);
}

static LLVMTypeRef named_struct(struct reader *reader, const char *name) {
  LLVMTypeRef known = LLVMGetTypeByName2(reader->context, name);
  return known ? known : LLVMStructCreateNamed(reader->context, name);
}

static enum handle_texel texel_of(struct reader *reader, spirv_id sampled_type) {
  const struct spirv_instruction type = spirv_definition(reader->module, sampled_type);
  if (type.opcode == SpvOpTypeFloat)
    return type.operands[0] == 16 ? TEXEL_HALF : TEXEL_FLOAT;
  if (type.opcode == SpvOpTypeInt && type.operands[0] == 64)
    return TEXEL_LONG;
  if (type.opcode == SpvOpTypeInt)
    return type.operands[1] ? TEXEL_INT : TEXEL_UINT;
  return TEXEL_VOID;
}

struct handle_type reader_handle(struct reader *reader, spirv_id type) {
  struct spirv_instruction definition = spirv_definition(reader->module, type);
  struct handle_type handle = {.opcode = definition.opcode};
  if (handle_type_has_image(handle.opcode)) {
    if (handle.opcode != SpvOpTypeImage)
      definition = spirv_definition(reader->module, definition.operands[0]);
    if (definition.opcode != SpvOpTypeImage)
      reader_fail(reader, "the type %%%u does not wrap an image", type);
    handle.texel = texel_of(reader, definition.operands[0]);
    for (size_t i = 0; i < HANDLE_FIELD_COUNT; i++)
      handle.fields[i] = spirv_operand_or(definition, 1 + i, 0);
  } else if (handle_type_has_access(handle.opcode)) {
    handle.fields[HANDLE_ACCESS] = spirv_operand_or(definition, 0, 0);
  }
  if (handle.fields[HANDLE_ACCESS] > SpvAccessQualifierReadWrite)
    reader_fail(reader, "the type %%%u has an unknown access qualifier", type);
  return handle;
}

static LLVMTypeRef target_type(struct reader *reader, const struct handle_type *handle) {
  struct llvm_target_type parts = {0};
  text_clear(&reader->text);
  handle_type_spell(handle, HANDLE_TARGET_NAME, &reader->text);
  strncpy(parts.name, text_string(&reader->text), sizeof parts.name - 1);
  if (handle_type_has_image(handle->opcode)) {
    const LLVMTypeRef texels[TEXEL_COUNT] = {reader->void_type,
                                             LLVMHalfTypeInContext(reader->context),
                                             LLVMFloatTypeInContext(reader->context),
                                             reader->i32,
                                             reader->i32,
                                             reader->i64};
    parts.type = texels[handle->texel];
    parts.integer_count = HANDLE_FIELD_COUNT;
    memcpy(parts.integers, handle->fields, sizeof handle->fields);
  } else if (handle_type_has_access(handle->opcode)) {
    parts.integers[parts.integer_count++] = handle->fields[HANDLE_ACCESS];
  }
  return llvm_make_target_type(reader->context, &parts);
}

static LLVMTypeRef handle_type(struct reader *reader, spirv_id type) {
  const struct handle_type handle = reader_handle(reader, type);
  // A pipe's storage is a variable, so its handle is always an address.
  if (!reader->typed_pointers && handle.opcode != SpvOpTypePipeStorage) {
    LLVMTypeRef target = target_type(reader, &handle);
    if (target)
      return target;
  }
  const bool is_spirv = reader->options->environment == ENVIRONMENT_SPV_IR;
  text_clear(&reader->text);
  handle_type_spell(&handle, is_spirv ? HANDLE_SPIRV_STRUCT : HANDLE_OPENCL_STRUCT, &reader->text);
  return LLVMPointerType(named_struct(reader, text_string(&reader->text)),
                         handle_type_address_space(handle.opcode));
}

static unsigned address_space(struct reader *reader, struct spirv_instruction pointer) {
  const SpvStorageClass storage = pointer.operands[0];
  if (storage == SpvStorageClassCodeSectionINTEL ||
      (storage == SpvStorageClassFunction && pointer.opcode == SpvOpTypePointer &&
       spirv_opcode_of(reader->module, pointer.operands[1]) == SpvOpTypeFunction))
    return reader->options->function_pointer_address_space ? SPACE_CODE : SPACE_PRIVATE;
  if (storage == SpvStorageClassPrivate)
    return SPACE_PRIVATE;
  if (storage == SpvStorageClassImage) // of a texel
    return SPACE_GLOBAL;
  for (unsigned space = 0; space < SPACE_COUNT; space++)
    if (address_space_storage[space] == storage)
      return space;
  reader_fail(reader, "the %s storage class is not supported",
              spirv_enumerant_name(SPIRV_KIND_STORAGE_CLASS, storage));
}

// LLVM has no 8-bit floats, so they travel as bytes.
static LLVMTypeRef float_type(struct reader *reader, struct spirv_instruction type) {
  const uint32_t bits = type.operands[0];
  if (bits == 8)
    return reader->i8;
  if (type.operand_count > 1)
    return LLVMBFloatTypeInContext(reader->context);
  if (bits == 16)
    return LLVMHalfTypeInContext(reader->context);
  return bits == 32 ? LLVMFloatTypeInContext(reader->context)
                    : LLVMDoubleTypeInContext(reader->context);
}

static uint32_t within(struct reader *reader, const char *what, uint64_t number, uint32_t least,
                       uint32_t most) {
  if (number < least || number > most)
    reader_fail(reader, "%s is %llu; it must be from %u to %u", what, (unsigned long long)number,
                least, most);
  return number;
}

static LLVMTypeRef vector_type(struct reader *reader, struct spirv_instruction type) {
  LLVMTypeRef component = reader_type(reader, type.operands[0]);
  if (!type_is(component, SORT_INTEGER | SORT_FLOAT | SORT_POINTER | SORT_SCALAR))
    reader_fail(reader, "a vector's components must be scalars");
  return LLVMVectorType(component, within(reader, "the length",
                                          spirv_component_count(reader->module, type.result), 1,
                                          VECTOR_LANES_LIMIT));
}

static LLVMTypeRef array_type(struct reader *reader, spirv_id element, uint64_t length) {
  return LLVMArrayType(value_type(reader, element),
                       within(reader, "the length", length, 0, UINT32_MAX));
}

static LLVMTypeRef function_type(struct reader *reader, struct spirv_instruction type) {
  const unsigned count =
      within(reader, "the number of parameters", type.operand_count - 1, 0, PARAMETER_LIMIT);
  LLVMTypeRef *parameters = ARENA_ARRAY(reader->arena, LLVMTypeRef, count);
  for (unsigned i = 0; i < count; i++)
    parameters[i] = value_type(reader, type.operands[1 + i]);
  const bool is_void = spirv_opcode_of(reader->module, type.operands[0]) == SpvOpTypeVoid;
  return LLVMFunctionType(is_void ? reader->void_type : value_type(reader, type.operands[0]),
                          parameters, count, false);
}

static LLVMTypeRef make_type(struct reader *reader, struct spirv_instruction type) {
  const char *name = spirv_name(reader->module, type.result);
  switch (type.opcode) {
  case SpvOpTypeVoid: return reader->void_type;
  case SpvOpTypeBool: return reader->i1;
  case SpvOpTypeInt: return LLVMIntTypeInContext(reader->context, type.operands[0]);
  case SpvOpTypeFloat: return float_type(reader, type);
  case SpvOpTypeCooperativeMatrixKHR: return extensions_read_matrix_type(reader, type);
  case SpvOpTypeVectorIdEXT:
  case SpvOpTypeVector: return vector_type(reader, type);
  case SpvOpTypeMatrix: return array_type(reader, type.operands[0], type.operands[1]);
  case SpvOpTypeArray:
    return array_type(reader, type.operands[0], reader_known_integer(reader, type.operands[1]));
  case SpvOpTypeRuntimeArray: return array_type(reader, type.operands[0], 0);
  case SpvOpTypeStruct: // its members follow in module order, so that pointers may lead back to it
    return LLVMStructCreateNamed(reader->context, name && *name ? name : "structtype");
  case SpvOpTypeOpaque:
    return LLVMStructCreateNamed(reader->context, spirv_string_at(type.operands));
  case SpvOpTypePointer:
    return LLVMPointerType(reader->typed_pointers ? reader_pointee_type(reader, type.result)
                                                  : reader->i8,
                           address_space(reader, type));
  case SpvOpTypeUntypedPointerKHR: return LLVMPointerType(reader->i8, address_space(reader, type));
  case SpvOpTypeFunction: return function_type(reader, type);
  default:
    if (!handle_type_is(type.opcode))
      reader_fail(reader, "%%%u is %s, which is not a type that kernels have", type.result,
                  spirv_opcode_name(type.opcode));
    return handle_type(reader, type.result);
  }
}

LLVMTypeRef reader_type(struct reader *reader, spirv_id type) {
  if (type < reader->module->bound && reader->types[type])
    return reader->types[type];
  if (++reader->depth > SPIRV_NESTING_LIMIT)
    reader_fail(reader, "types are nested more than %d deep", SPIRV_NESTING_LIMIT);
  LLVMTypeRef made = make_type(reader, spirv_definition(reader->module, type));
  reader->depth--;
  return reader->types[type] = made;
}

static void set_members(struct reader *reader) {
  const spirv_id id = reader->at.result;
  const struct reader_ids ids = reader_continued(reader, SpvOpTypeStructContinuedINTEL);
  LLVMTypeRef *members = ARENA_ARRAY(reader->arena, LLVMTypeRef, ids.count);
  for (size_t i = 0; i < ids.count; i++) {
    const struct spirv_instruction member = spirv_definition(reader->module, ids.items[i]);
    if (member.offset >= reader->at.offset && !opcode_is_pointer(member.opcode))
      reader_fail(reader, "the member %%%u is defined after its struct", member.result);
    members[i] = value_type(reader, member.result);
  }
  LLVMStructSetBody(reader_type(reader, id), members, ids.count,
                    spirv_decoration(reader->module, id, SpvDecorationCPacked) != NULL);
}

// These decorations are for shaders, and LLVM's types have only OpenCL's layout.
static void check_layout(struct reader *reader) {
  const struct spirv_module *module = reader->module;
  const struct spirv_instruction type = reader->at;
  const spirv_id element = type.opcode == SpvOpTypePointer ? type.operands[1] : type.operands[0];
  const struct spirv_decorations all = spirv_decorations(module, type.result);
  for (const struct spirv_decoration *item = all.items; item < all.items + all.count; item++) {
    uint64_t natural = 0;
    if (item->kind == SpvDecorationOffset)
      natural = spirv_member_offset(module, type.result, item->member);
    else if (item->kind == SpvDecorationArrayStride)
      natural = spirv_layout_of(module, element).size;
    else
      continue;
    if (item->operands[0] != natural)
      reader_fail(reader, "an %s of %u is not supported, since OpenCL's layout has %llu",
                  spirv_enumerant_name(SPIRV_KIND_DECORATION, item->kind), item->operands[0],
                  (unsigned long long)natural);
  }
}

void reader_read_types(struct reader *reader) {
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->globals) {
    reader->at = instruction;
    if (!instruction.result || !spirv_is_type(instruction.opcode))
      continue;
    check_layout(reader);
    reader->has_extension_types |=
        instruction.opcode == SpvOpTypeCooperativeMatrixKHR ||
        (instruction.opcode == SpvOpTypeFloat && instruction.operands[0] == 8) ||
        (instruction.opcode == SpvOpTypeInt && instruction.operands[0] == 4);
    if (instruction.opcode == SpvOpTypeStruct)
      set_members(reader);
    else
      reader_type(reader, instruction.result);
  }
}
