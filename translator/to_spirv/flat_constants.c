// Initializers as a packed struct of pieces. Only their bytes matter, since every use of a variable
// casts its address to the type that it needs.
#include "translator/to_spirv/writer.h"

enum { RUN_LIMIT = 1 << 15 }; // members of one composite; an instruction has under 2^16 words

struct flattening {
  struct writer *writer;
  uint64_t size; // of the pieces on the builder's stack
};

static bool is_awkward(struct writer *writer, LLVMTypeRef type) {
  if (ir_type_is(type, LLVMArrayTypeKind))
    return !ir_member_count(type) || ir_member_count(type) > UINT16_MAX - 3 ||
           is_awkward(writer, LLVMGetElementType(type));
  for (unsigned i = 0; ir_type_is(type, LLVMStructTypeKind) && i < ir_member_count(type); i++)
    if (is_awkward(writer, ir_member_type(type, i)))
      return true;
  return target_packs_bits(&writer->target, type);
}

static void pad_to(struct flattening *flat, uint64_t offset) {
  struct writer *writer = flat->writer;
  if (offset <= flat->size)
    return;
  const spirv_id byte = spirv_type_int(writer->builder, 8);
  spirv_push(writer->builder,
             writer_null(writer, writer_array_type(writer, byte, offset - flat->size)));
  flat->size = offset;
}

static void add_piece(struct flattening *flat, uint64_t offset, LLVMValueRef constant) {
  struct writer *writer = flat->writer;
  LLVMTypeRef type = LLVMTypeOf(constant);
  pad_to(flat, offset);
  spirv_push(writer->builder, writer_value_as(writer, constant, writer_type(writer, type)));
  flat->size += LLVMABISizeOfType(writer->target.layout, type);
}

static void add_packed_bits(struct flattening *flat, uint64_t offset, LLVMValueRef vector) {
  struct writer *writer = flat->writer;
  LLVMTypeRef type = LLVMTypeOf(vector);
  const uint64_t size = LLVMStoreSizeOfType(writer->target.layout, type),
                 bits = ir_integer_bits(type);
  unsigned char *bytes = arena_allocate(writer->arena, size, 1);
  for (uint64_t i = 0; i < ir_components(type); i++) {
    LLVMValueRef element = LLVMGetAggregateElement(vector, (unsigned)i);
    uint64_t limbs[IR_LIMB_LIMIT] = {0};
    if (element && LLVMIsAConstantInt(element))
      ir_integer_limbs(element, limbs);
    else if (!element || !LLVMIsUndef(element))
      writer_refuse(writer, "SPIR-V cannot pack the bits of `%s`",
                    ir_describe(writer->arena, vector));
    for (uint64_t bit = 0, at = i * bits; bit < bits; bit++, at++)
      bytes[at / 8] |= (limbs[bit / 64] >> bit % 64 & 1) << at % 8;
  }
  add_piece(flat, offset,
            LLVMConstStringInContext(writer->context, (char *)bytes, (unsigned)size, true));
}

static void add_runs(struct flattening *flat, uint64_t offset, LLVMValueRef array) {
  struct writer *writer = flat->writer;
  LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(array));
  LLVMValueRef *run = ARENA_ARRAY(writer->arena, LLVMValueRef, RUN_LIMIT);
  const uint64_t count = ir_member_count(LLVMTypeOf(array));
  for (uint64_t first = 0; first < count; first += RUN_LIMIT) {
    unsigned length = 0;
    for (; length < RUN_LIMIT && first + length < count; length++)
      run[length] = LLVMGetAggregateElement(array, (unsigned)(first + length));
    add_piece(flat, offset + first * LLVMABISizeOfType(writer->target.layout, element),
              LLVMConstArray(element, run, length));
  }
}

static void flatten(struct flattening *flat, uint64_t offset, LLVMValueRef constant) {
  struct writer *writer = flat->writer;
  LLVMTypeRef type = LLVMTypeOf(constant);
  const bool is_struct = ir_type_is(type, LLVMStructTypeKind);
  if (LLVMIsNull(constant) || LLVMIsUndef(constant))
    return;
  if (!is_awkward(writer, type))
    add_piece(flat, offset, constant);
  else if (ir_components(type))
    add_packed_bits(flat, offset, constant);
  else if (!is_struct && !is_awkward(writer, LLVMGetElementType(type)))
    add_runs(flat, offset, constant);
  else
    for (unsigned i = 0; i < ir_member_count(type); i++)
      flatten(flat,
              offset + (is_struct ? LLVMOffsetOfElement(writer->target.layout, type, i)
                                  : i * LLVMABISizeOfType(writer->target.layout,
                                                          ir_member_type(type, i))),
              LLVMGetAggregateElement(constant, i));
}

spirv_id writer_flat_constant(struct writer *writer, LLVMValueRef constant) {
  struct spirv_builder *builder = writer->builder;
  if (LLVMIsNull(constant) || !is_awkward(writer, LLVMTypeOf(constant)))
    return 0;
  struct flattening flat = {writer};
  const size_t mark = spirv_mark(builder);
  flatten(&flat, 0, constant);
  pad_to(&flat, LLVMABISizeOfType(writer->target.layout, LLVMTypeOf(constant)));
  size_t count;
  const uint32_t *popped = spirv_pop(builder, mark, &count);
  const spirv_id *pieces = arena_copy(writer->arena, popped, count * sizeof *popped);
  for (size_t i = 0; i < count; i++)
    spirv_push(builder, writer_type_of(writer, pieces[i]));
  const spirv_id type = spirv_emit_pushed(builder, SpvOpTypeStruct, 0, mark);
  spirv_decorate(builder, type, SPIRV_WORDS(SpvDecorationCPacked));
  spirv_push_words(builder, pieces, count);
  return writer_composite_constant(writer, type, mark);
}
