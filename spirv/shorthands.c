// The instructions that every writer builds.
#include "spirv/builder.h"
#include "spirv/operands.h"

#include <string.h>

spirv_id spirv_type_void(struct spirv_builder *builder) {
  return spirv_intern(builder, SpvOpTypeVoid, 0, SPIRV_NO_WORDS);
}

spirv_id spirv_type_bool(struct spirv_builder *builder) {
  return spirv_intern(builder, SpvOpTypeBool, 0, SPIRV_NO_WORDS);
}

spirv_id spirv_type_int(struct spirv_builder *builder, uint32_t bits) {
  return spirv_intern(builder, SpvOpTypeInt, 0, SPIRV_WORDS(bits, 0));
}

spirv_id spirv_type_float(struct spirv_builder *builder, uint32_t bits) {
  return spirv_intern(builder, SpvOpTypeFloat, 0, SPIRV_WORDS(bits));
}

spirv_id spirv_type_vector(struct spirv_builder *builder, spirv_id component, uint32_t count) {
  return spirv_intern(builder, SpvOpTypeVector, 0, SPIRV_WORDS(component, count));
}

spirv_id spirv_type_pointer(struct spirv_builder *builder, SpvStorageClass storage,
                            spirv_id pointee) {
  return spirv_intern(builder, SpvOpTypePointer, 0, SPIRV_WORDS(storage, pointee));
}

spirv_id spirv_constant(struct spirv_builder *builder, spirv_id type, uint64_t bits) {
  const struct spirv_instruction definition = spirv_built_definition(builder, type);
  if (definition.opcode == SpvOpTypeBool)
    return spirv_intern(builder, bits & 1 ? SpvOpConstantTrue : SpvOpConstantFalse, type,
                        SPIRV_NO_WORDS);
  const uint32_t width = definition.operands[0];
  bits = spirv_truncated(bits, width);
  const size_t mark = spirv_mark(builder);
  for (uint32_t word = spirv_words_for_bits(width); word; word--, bits >>= 32)
    spirv_push(builder, (uint32_t)bits);
  return spirv_intern_pushed(builder, SpvOpConstant, type, mark);
}

spirv_id spirv_constant_u32(struct spirv_builder *builder, uint32_t value) {
  return spirv_intern(builder, SpvOpConstant, spirv_type_int(builder, 32), SPIRV_WORDS(value));
}

static spirv_id intern_string(struct spirv_builder *builder, SpvOp opcode, const char *string,
                              size_t length) {
  const size_t mark = spirv_mark(builder);
  spirv_push_string(builder, string, length);
  return spirv_intern_pushed(builder, opcode, 0, mark);
}

spirv_id spirv_import(struct spirv_builder *builder, enum spirv_set set) {
  const char *name = spirv_set_name(set);
  return intern_string(builder, SpvOpExtInstImport, name, strlen(name));
}

spirv_id spirv_add_string(struct spirv_builder *builder, const char *string, size_t length) {
  return intern_string(builder, SpvOpString, string, length);
}

void spirv_add_name(struct spirv_builder *builder, spirv_id id, const char *name, size_t length) {
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, id);
  spirv_push_string(builder, name, length);
  spirv_put_pushed(builder, SpvOpName, 0, 0, mark);
}

void spirv_decorate(struct spirv_builder *builder, spirv_id id, const uint32_t *operands,
                    size_t count) {
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, id);
  spirv_push_words(builder, operands, count);
  spirv_put_pushed(builder, SpvOpDecorate, 0, 0, mark);
}
