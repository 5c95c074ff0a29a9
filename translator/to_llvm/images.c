// Reading, writing and measuring images.
#include "translator/to_llvm/calls.h"

#include <stdio.h>

enum {
  SIGNEDNESS = SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask,
  HINTS = SpvImageOperandsNontemporalMask,
  TEXEL_LANES = 4,
};

// The image that an operand is, or that it was made from together with a sampler.
struct image_operand {
  spirv_id image, sampler;
  struct handle_type type;
};

static bool find_image(struct reader *reader, struct image_operand *found) {
  const struct spirv_module *module = reader->module;
  const struct spirv_instruction source = spirv_definition(module, reader->at.operands[0]);
  *found = (struct image_operand){.image = source.result};
  if (source.opcode == SpvOpSampledImage)
    *found = (struct image_operand){.image = source.operands[0], .sampler = source.operands[1]};
  found->type = reader_handle(reader, spirv_type_of(module, found->image));
  return found->type.opcode == SpvOpTypeImage;
}

static bool is_unsigned(uint32_t mask) {
  return mask & SpvImageOperandsZeroExtendMask;
}

// The end of read_imagef, write_imageui and the like, or NULL if OpenCL C has no such texel.
static const char *texel_suffix(struct reader *reader, LLVMTypeRef texel, uint32_t mask) {
  if (type_lanes(texel) != 0 && type_lanes(texel) != TEXEL_LANES)
    return NULL;
  if (type_scalar(texel) == reader->i32)
    return is_unsigned(mask) ? "ui" : "i";
  if (!type_is(texel, SORT_FLOAT) || type_scalar_bits(texel) > 32)
    return NULL;
  return type_scalar_bits(texel) == 16 ? "h" : "f";
}

// Gives a texel the length that is wanted: one component for a depth, otherwise four.
static LLVMValueRef fit_texel(struct reader *reader, LLVMValueRef texel, LLVMTypeRef type) {
  if (LLVMTypeOf(texel) == type)
    return texel;
  return type_lanes(type) ? reader_insert(reader, LLVMConstNull(type), texel, 0)
                          : reader_extract(reader, texel, 0);
}

static LLVMTypeRef opencl_texel(const struct image_operand *image, LLVMTypeRef texel) {
  return image->type.fields[HANDLE_DEPTH] == 1 ? type_scalar(texel)
                                               : LLVMVectorType(type_scalar(texel), TEXEL_LANES);
}

// OpenCL C gives a coordinate or a gradient in three dimensions a fourth component.
static void add_padded(struct reader *reader, struct builtin_call *call, size_t index) {
  LLVMValueRef value = reader_operand_of(reader, index, SORT_INTEGER | SORT_FLOAT);
  if (type_lanes(LLVMTypeOf(value)) == 3)
    value = reader_resize_vector(reader, value, 4);
  call_add_number(reader, call, value, 0);
}

static void add_image_and_coordinate(struct reader *reader, struct builtin_call *call,
                                     const struct image_operand *image) {
  call_add_id(reader, call, image->image, 0);
  if (image->sampler)
    call_add_id(reader, call, image->sampler, 0);
  add_padded(reader, call, 1);
}

// A level of detail, gradients or a sample's index. The first level needs no saying.
static void add_image_operands(struct reader *reader, struct builtin_call *call,
                               size_t mask_index) {
  const uint32_t mask = spirv_operand_or(reader->at, mask_index, 0) & ~(SIGNEDNESS | HINTS);
  if (mask == SpvImageOperandsLodMask && reader->at.opcode == SpvOpImageSampleExplicitLod &&
      LLVMIsNull(reader_operand(reader, mask_index + 1)))
    return;
  for (size_t i = mask_index + 1; i < reader->at.operand_count; i++)
    add_padded(reader, call, i);
}

static bool has_opencl_form(struct reader *reader, struct image_operand *image, LLVMTypeRef texel,
                            uint32_t mask) {
  const uint32_t known = SIGNEDNESS | HINTS | SpvImageOperandsLodMask | SpvImageOperandsGradMask |
                         SpvImageOperandsSampleMask;
  return reader_writes_opencl(reader) && !(mask & ~known) && texel_suffix(reader, texel, mask) &&
         find_image(reader, image);
}

static LLVMValueRef read_texel(struct reader *reader, int detail) {
  (void)detail;
  LLVMTypeRef texel = reader_result_of(reader, SORT_INTEGER | SORT_FLOAT);
  const uint32_t mask = spirv_operand_or(reader->at, 2, 0);
  struct image_operand image;
  if (!has_opencl_form(reader, &image, texel, mask))
    return reader_spirv_builtin(reader, reader_result_suffix(reader, is_unsigned(mask)), NULL);
  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "read_image%s", texel_suffix(reader, texel, mask));
  struct builtin_call call = {.name = name, .result = opencl_texel(&image, texel)};
  add_image_and_coordinate(reader, &call, &image);
  add_image_operands(reader, &call, 2);
  return fit_texel(reader, call_emit(reader, &call), texel);
}

static LLVMValueRef read_write(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef texel = reader_operand_of(reader, 2, SORT_INTEGER | SORT_FLOAT);
  const uint32_t mask = spirv_operand_or(reader->at, 3, 0);
  struct image_operand image;
  if (!has_opencl_form(reader, &image, LLVMTypeOf(texel), mask))
    return reader_spirv_builtin(reader, NULL,
                                &(struct builtin){.parameters = is_unsigned(mask) ? "ssus" : "s"});
  char name[CALL_NAME_CAPACITY];
  snprintf(name, sizeof name, "write_image%s", texel_suffix(reader, LLVMTypeOf(texel), mask));
  struct builtin_call call = {.name = name, .result = reader->void_type};
  add_image_and_coordinate(reader, &call, &image);
  add_image_operands(reader, &call, 3);
  call_add_number(reader, &call, fit_texel(reader, texel, opencl_texel(&image, LLVMTypeOf(texel))),
                  is_unsigned(mask) ? MANGLE_UNSIGNED : 0);
  return call_emit(reader, &call);
}

// OpenCL C passes the image and the sampler apart, and then nothing uses the pair.
LLVMValueRef reader_read_image_pair(struct reader *reader, int detail) {
  (void)detail;
  LLVMValueRef pair = reader_spirv_builtin(reader, NULL, NULL);
  if (reader_writes_opencl(reader))
    VECTOR_PUSH(reader->arena, &reader->body.maybe_unused, pair);
  return pair;
}

static LLVMValueRef read_image_of_pair(struct reader *reader, int detail) {
  (void)detail;
  struct image_operand image;
  if (reader_writes_opencl(reader) && find_image(reader, &image))
    return reader_value(reader, image.image);
  return reader_spirv_builtin(reader, NULL, NULL);
}

static LLVMValueRef query(struct reader *reader, const char *name, LLVMTypeRef result) {
  struct builtin_call call = {.name = name, .result = result};
  call_add_operand(reader, &call, 0, 0);
  return call_emit(reader, &call);
}

static LLVMValueRef read_size(struct reader *reader, int has_level) {
  LLVMTypeRef type = reader_result_of(reader, SORT_INTEGER);
  struct image_operand image;
  if (!reader_writes_opencl(reader) || !find_image(reader, &image) ||
      (has_level && !LLVMIsNull(reader_operand(reader, 1))))
    return reader_spirv_builtin(reader, reader_result_suffix(reader, false), NULL);
  const SpvDim dim = image.type.fields[HANDLE_DIM];
  const unsigned sides = dim == SpvDim3D ? 3 : 1 + (dim == SpvDim2D);
  const bool is_array = image.type.fields[HANDLE_ARRAYED];
  if (sides + is_array != type_component_count(type))
    reader_fail(reader, "the result must have %u components", sides + is_array);

  LLVMValueRef size = NULL;
  if (sides == 1) {
    size = reader_resize(reader, query(reader, "get_image_width", reader->i32), type_scalar(type));
    if (type_lanes(type))
      size = reader_insert(reader, LLVMGetPoison(type), size, 0);
  } else {
    size = query(reader, "get_image_dim", LLVMVectorType(reader->i32, sides == 3 ? 4 : 2));
    size = reader_resize(reader, reader_resize_vector(reader, size, type_lanes(type)), type);
  }
  if (!is_array)
    return size;
  LLVMValueRef layers = query(reader, "get_image_array_size", reader->size_type);
  return reader_insert(reader, size, reader_resize(reader, layers, type_scalar(type)), sides);
}

// `base` is what OpenCL adds to SPIR-V's numbers.
static LLVMValueRef read_property(struct reader *reader, int base) {
  if (!reader_writes_opencl(reader))
    return reader_spirv_builtin(reader, NULL, NULL);
  LLVMValueRef value = query(reader, builtin_of_opcode(reader->at.opcode)->name, reader->i32);
  if (base)
    value = LLVMBuildSub(reader->builder, value, reader_i32(reader, base), "");
  return reader_resize(reader, value, reader_result_type(reader));
}

const struct reader_rule reader_image_rules[] = {
    {SpvOpImageRead, read_texel},
    {SpvOpImageSampleExplicitLod, read_texel},
    {SpvOpImageWrite, read_write},
    {SpvOpSampledImage, reader_read_image_pair},
    {SpvOpImage, read_image_of_pair},
    {SpvOpImageQuerySize, read_size, false},
    {SpvOpImageQuerySizeLod, read_size, true},
    {SpvOpImageQueryFormat, read_property, BUILTIN_CHANNEL_TYPE_BASE},
    {SpvOpImageQueryOrder, read_property, BUILTIN_CHANNEL_ORDER_BASE},
    {SpvOpImageQueryLevels, read_property},
    {SpvOpImageQuerySamples, read_property},
    {0},
};
