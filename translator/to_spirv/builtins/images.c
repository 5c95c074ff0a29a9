// Reading, writing and asking about images.
#include "translator/to_spirv/callee.h"

static uint32_t field(const struct writer *writer, spirv_id image, enum handle_field which) {
  return writer_word(writer, writer_type_of(writer, image), 1 + which);
}

// SPIR-V's integers have no sign, so from 1.4 an operand says how to extend a texel.
static uint32_t extension_mask(struct writer *writer, enum number_kind texel) {
  if (!spirv_allows_version(writer->builder, SPIRV_VERSION(1, 4)))
    return 0;
  return texel == NUMBER_SIGNED     ? SpvImageOperandsSignExtendMask
         : texel == NUMBER_UNSIGNED ? SpvImageOperandsZeroExtendMask
                                    : 0;
}

// OpenCL C pads a gradient in three dimensions to four components.
static spirv_id gradient(struct writer *writer, spirv_id value) {
  const spirv_id type = writer_type_of(writer, value);
  if (writer_components(writer, type) != 4)
    return value;
  return writer_emit(writer, SpvOpVectorShuffle,
                     spirv_type_vector(writer->builder, writer_scalar(writer, type), 3),
                     SPIRV_WORDS(value, value, 0, 1, 2));
}

// The mask, then the arguments from `first` to `end` as its operands.
static void push_image_operands(const struct llvm_call *call, uint32_t mask, unsigned first,
                                unsigned end) {
  struct spirv_builder *builder = call->writer->builder;
  if (mask)
    spirv_push(builder, mask);
  for (unsigned i = first; i < end; i++) {
    if (mask & SpvImageOperandsGradMask ||
        (mask & SpvImageOperandsLodMask && !LLVMIsNull(call_argument(call, i))))
      spirv_require_capability(builder, SpvCapabilityImageMipmap);
    const spirv_id value = call_value(call, i);
    spirv_push(builder, mask & SpvImageOperandsGradMask ? gradient(call->writer, value) : value);
  }
}

static spirv_id sampled_image(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const spirv_id image = call_handle(call, 0, SpvOpTypeImage);
  const spirv_id sampler = call_handle(call, 1, SpvOpTypeSampler);
  const spirv_id type = spirv_intern(writer->builder, SpvOpTypeSampledImage, 0,
                                     SPIRV_WORDS(writer_type_of(writer, image)));
  return writer_emit_2(writer, SpvOpSampledImage, type, image, sampler);
}

// Sampling always gives four components; a depth image's value is the first.
static spirv_id emit_sample(const struct llvm_call *call, size_t mark) {
  struct writer *writer = call->writer;
  const spirv_id type = call_type(call);
  const bool is_scalar = !writer_components(writer, type);
  const spirv_id texel =
      spirv_emit_pushed(writer->builder, SpvOpImageSampleExplicitLod,
                        is_scalar ? spirv_type_vector(writer->builder, type, 4) : type, mark);
  return is_scalar ? writer_emit_2(writer, SpvOpCompositeExtract, type, texel, 0) : texel;
}

static bool has_sampler(const struct llvm_call *call) {
  if (call_mangled(call, 1)->base != MANGLED_UNKNOWN)
    return call_mangled(call, 1)->base == MANGLED_NAMED;
  return call->count > 2 && !ir_components(LLVMTypeOf(call_argument(call, 1)));
}

spirv_id call_write_image_read(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  struct spirv_builder *builder = writer->builder;
  const uint32_t extension = extension_mask(writer, call->callee->builtin->numbers);
  if (call->count > (has_sampler(call) ? 5 : 3)) // the most is a sampler, a place and two gradients
    writer_refuse(writer, "InvalidFunctionCall: %s is given too many arguments",
                  call->callee->name);
  const size_t mark = spirv_mark(builder);
  if (has_sampler(call)) {
    spirv_push(builder, sampled_image(call));
    spirv_push(builder, call_value(call, 2));
    push_image_operands(
        call, extension | (call->count > 4 ? SpvImageOperandsGradMask : SpvImageOperandsLodMask), 3,
        call->count);
    if (call->count == 3)
      spirv_push(builder, spirv_constant(builder, spirv_type_float(builder, 32), 0));
    return emit_sample(call, mark);
  }
  const spirv_id image = call_handle(call, 0, SpvOpTypeImage);
  const uint32_t last = field(writer, image, HANDLE_MULTISAMPLED) ? SpvImageOperandsSampleMask
                                                                  : SpvImageOperandsLodMask;
  spirv_push(builder, image);
  spirv_push(builder, call_value(call, 1));
  push_image_operands(call, extension | (call->count > 2 ? last : 0), 2, call->count);
  return spirv_emit_pushed(builder, SpvOpImageRead, call_type(call), mark);
}

spirv_id call_write_image_write(const struct llvm_call *call) {
  struct spirv_builder *builder = call->writer->builder;
  const bool has_level = call->count > 3;
  const size_t mark = spirv_mark(builder);
  spirv_push(builder, call_handle(call, 0, SpvOpTypeImage));
  spirv_push(builder, call_value(call, 1));
  spirv_push(builder, call_value(call, 2 + has_level));
  push_image_operands(call,
                      extension_mask(call->writer, call->callee->builtin->numbers) |
                          (has_level ? SpvImageOperandsLodMask : 0),
                      2, 2 + has_level);
  return spirv_emit_pushed(builder, SpvOpImageWrite, 0, mark);
}

static unsigned count_image_operands(struct writer *writer, uint32_t mask) {
  unsigned count = 0;
  for (; mask; mask &= mask - 1) {
    const uint32_t bit = 1U << __builtin_ctz(mask);
    const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_IMAGE_OPERANDS, bit);
    if (!entry)
      writer_refuse(writer, "InvalidFunctionCall: %#x is no image operand", bit);
    count += entry->operand_count;
  }
  return count;
}

spirv_id call_write_image_instruction(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const SpvOp opcode = call->callee->code;
  if (opcode == SpvOpSampledImage)
    return sampled_image(call);
  const bool writes = opcode == SpvOpImageWrite;
  const unsigned fixed = writes ? 3 : 2;
  enum number_kind texel = writes ? call_number_kind(call, 2) : call->callee->result;
  if (!texel)
    texel = callee_number_kind(&call->callee->signature->result, call->result);
  const bool has_mask = call->count > fixed || opcode == SpvOpImageSampleExplicitLod;
  uint32_t mask = has_mask ? call_literal(call, fixed) : 0;
  if (has_mask && call->count != fixed + 1 + count_image_operands(writer, mask))
    writer_refuse(writer, "InvalidFunctionCall: the arguments of %s do not match its mask, %#x",
                  call->callee->name, mask);
  if (!(mask & (SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask)))
    mask |= extension_mask(writer, texel);

  const size_t mark = spirv_mark(writer->builder);
  for (unsigned i = 0; i < fixed; i++)
    spirv_push(writer->builder, call_value(call, i));
  push_image_operands(call, mask, fixed + 1, call->count);
  if (opcode == SpvOpImageSampleExplicitLod)
    return emit_sample(call, mark);
  return spirv_emit_pushed(writer->builder, opcode, writes ? 0 : call_type(call), mark);
}

static spirv_id query_size(struct writer *writer, spirv_id image, spirv_id scalar,
                           uint32_t *count) {
  const SpvDim dim = field(writer, image, HANDLE_DIM);
  *count = (dim == SpvDim3D ? 3 : dim == SpvDim2D ? 2 : 1) + field(writer, image, HANDLE_ARRAYED);
  const spirv_id type = *count > 1 ? spirv_type_vector(writer->builder, scalar, *count) : scalar;
  if (dim == SpvDimBuffer || field(writer, image, HANDLE_MULTISAMPLED))
    return writer_emit_1(writer, SpvOpImageQuerySize, type, image);
  return writer_emit_2(writer, SpvOpImageQuerySizeLod, type, image,
                       spirv_constant_u32(writer->builder, 0));
}

// get_image_dim gives (width, height), or (width, height, depth, 0).
static spirv_id dimensions(struct writer *writer, spirv_id size, uint32_t count, spirv_id type) {
  if (writer_type_of(writer, size) == type)
    return size;
  const size_t mark = spirv_mark(writer->builder);
  spirv_push_words(writer->builder,
                   SPIRV_WORDS(size, writer_null(writer, writer_type_of(writer, size))));
  for (uint32_t i = 0; i < writer_components(writer, type); i++)
    spirv_push(writer->builder, i < count ? i : count);
  return spirv_emit_pushed(writer->builder, SpvOpVectorShuffle, type, mark);
}

spirv_id call_write_image_query(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const SpvOp opcode = call->callee->code;
  const enum image_query query = call->callee->builtin->variant;
  const spirv_id image = call_handle(call, 0, SpvOpTypeImage), type = call_type(call);
  if (query == QUERY_WHOLE) {
    const spirv_id answer = writer_emit_1(writer, opcode, type, image);
    const uint32_t base = opcode == SpvOpImageQueryOrder    ? BUILTIN_CHANNEL_ORDER_BASE
                          : opcode == SpvOpImageQueryFormat ? BUILTIN_CHANNEL_TYPE_BASE
                                                            : 0;
    return base ? writer_emit_2(writer, SpvOpIAdd, type, answer, writer_splat(writer, type, base))
                : answer;
  }
  uint32_t count;
  const spirv_id size = query_size(writer, image, writer_scalar(writer, type), &count);
  const uint32_t index = query == QUERY_LAYERS ? count - 1 : query - QUERY_WIDTH;
  if (query == QUERY_DIM ? count == 1 : index >= count)
    writer_refuse(writer, "InvalidFunctionCall: the image has too few dimensions for %s",
                  call->callee->name);
  if (query == QUERY_DIM)
    return dimensions(writer, size, count, type);
  return count == 1 ? size : writer_emit_2(writer, SpvOpCompositeExtract, type, size, index);
}
