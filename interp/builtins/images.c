// Image and sampler instructions. An image has one level and one sample, so any level of detail but
// 0 is refused.
#include "interp/builtins/image_calls.h"
#include "interp/builtins/rules.h"
#include "interp/lower/tables.h"

struct image_call {
  struct ir_value *operands[MAX_OPERANDS];
  size_t count;
};

// The first operand of the current instruction is an image, perhaps with a sampler.
static void require_plain_image(const struct expansion *expansion) {
  enum { DIMENSION = 1, MULTISAMPLED = 4 }; // operands of OpTypeImage
  const struct spirv_module *module = expansion->lowering->module;
  struct spirv_instruction type = spirv_definition(module, operand_type(expansion, 0));
  if (type.opcode == SpvOpTypeSampledImage)
    type = spirv_definition(module, type.operands[0]);
  if (type.opcode != SpvOpTypeImage)
    lower_refuse(expansion->lowering, "operand 1 must be an image");
  if (type.operands[MULTISAMPLED])
    lower_refuse(expansion->lowering, "the interpreter has no multisampled images");
  const uint32_t dimension = type.operands[DIMENSION];
  if (dimension > SpvDim3D && dimension != SpvDimBuffer)
    lower_refuse(expansion->lowering, "the interpreter has no images of the dimension %s",
                 spirv_enumerant_name(SPIRV_KIND_DIM, dimension));
}

static void require_first_level(const struct expansion *expansion, size_t level) {
  if (!ir_is_constant(lower_scalar(expansion->lowering, level), 0))
    lower_refuse(expansion->lowering,
                 "the interpreter has no mipmaps, so the level of detail must be the constant 0");
}

// `index` is that of the optional mask. Lod is the only accepted bit that an operand follows.
static void accept_image_operands(const struct expansion *expansion, size_t index) {
  const uint32_t mask = spirv_operand_or(expansion->lowering->instruction, index, 0);
  lower_accept_mask(expansion->lowering, SPIRV_KIND_IMAGE_OPERANDS, mask);
  if (mask & SpvImageOperandsLodMask)
    require_first_level(expansion, index + 1);
}

// The image and coordinates of the current instruction, and its sampler if it has one.
static struct image_call start_call(const struct expansion *expansion) {
  const struct scalars image = operand_scalars(expansion, 0), place = operand_scalars(expansion, 1);
  const unsigned bits = operand_bits(expansion, 1);
  require_plain_image(expansion);
  struct image_call call = {{image.items[0]}, SAMPLER};
  for (uint32_t i = 0; i < 3; i++) {
    if (i >= place.count)
      call.operands[X + i] = ir_constant(expansion->function, IR_32, 0);
    else if (operand_is_float(expansion, 1))
      call.operands[X + i] =
          expand_float_conversion(expansion, place.items[i], bits, 32, ROUND_TO_EVEN);
    else
      call.operands[X + i] = ir_resize(expansion->function, place.items[i], bits, 32, true);
  }
  if (image.count == 2)
    call.operands[call.count++] = image.items[1];
  return call;
}

// A read leaves its texel in the extra results.
static void emit_call(const struct expansion *expansion, const struct image_call *operands,
                      struct image_access access) {
  const bool writes = access.method == IMAGE_WRITES;
  const struct ir_call call = {writes ? "write_image" : "read_image", image_call_run,
                               expansion_keep(expansion, &access, sizeof access),
                               .observes = !writes};
  ir_call(expansion->function, expansion_keep(expansion, &call, sizeof call), IR_VOID,
          operands->operands, operands->count);
}

static struct ir_value *resize_component(const struct expansion *expansion, struct ir_value *value,
                                         bool is_real, unsigned from, unsigned to) {
  return is_real ? expand_float_conversion(expansion, value, from, to, ROUND_TO_EVEN)
                 : ir_resize(expansion->function, value, from, to, false);
}

static void read_texel(const struct expansion *expansion) {
  const struct image_call call = start_call(expansion);
  accept_image_operands(expansion, 2);
  const enum image_method method = call.count == SAMPLER            ? IMAGE_READS
                                   : operand_is_float(expansion, 1) ? IMAGE_SAMPLES
                                                                    : IMAGE_SAMPLES_INTEGERS;
  if (!expansion->result_bits || expansion->result_count > 4)
    lower_refuse(expansion->lowering, "a texel has one to four numbers");
  emit_call(expansion, &call, (struct image_access){method, expansion->result_is_float});
  const struct scalars texel = lower_scalars(expansion->lowering, expansion->result_count);
  for (uint32_t i = 0; i < texel.count; i++)
    texel.items[i] = ir_result(expansion->function, IR_32, i);
  for (uint32_t i = 0; i < texel.count; i++)
    texel.items[i] = resize_component(expansion, texel.items[i], expansion->result_is_float, 32,
                                      expansion->result_bits);
  lower_define(expansion->lowering, texel);
}

static void write_texel(const struct expansion *expansion) {
  struct image_call call = start_call(expansion);
  accept_image_operands(expansion, 3);
  const struct scalars texel = operand_scalars(expansion, 2);
  const bool is_real = operand_is_float(expansion, 2);
  call.count = TEXEL;
  for (uint32_t i = 0; i < texel.count && i < 4; i++)
    call.operands[call.count++] =
        resize_component(expansion, texel.items[i], is_real, operand_bits(expansion, 2), 32);
  emit_call(expansion, &call, (struct image_access){IMAGE_WRITES, is_real});
}

// SPV_INTEL_subgroups: work-items take values side by side in a row, and a vector spans rows.
static void move_blocks(const struct expansion *expansion) {
  const bool writes = expansion->rule->option == IMAGE_WRITES;
  const struct scalars data = writes ? operand_scalars(expansion, 2)
                                     : lower_scalars(expansion->lowering, expansion->result_count);
  const unsigned size = (writes ? operand_bits(expansion, 2) : expansion->result_bits) / 8;
  if (!size)
    lower_refuse(expansion->lowering, "a block is made of integers");
  struct image_call call = start_call(expansion);
  struct ir_value *id = expansion_built_in(expansion, SpvBuiltInSubgroupLocalInvocationId);
  call.operands[X] = BINARY(ADD, call.operands[X], WITH(MUL, id, size));
  for (uint32_t i = 0; i < data.count; i++, call.operands[Y] = WITH(ADD, call.operands[Y], 1)) {
    call.count = TEXEL;
    for (unsigned shift = 0; writes && shift < 8 * size; shift += 32)
      call.operands[call.count++] =
          ir_resize(expansion->function, WITH(LSHR, data.items[i], shift), 8 * size, 32, false);
    emit_call(expansion, &call, (struct image_access){expansion->rule->option, .block_size = size});
    if (writes)
      continue;
    data.items[i] = ir_result(expansion->function, ir_type_for(8 * size), 0);
    if (size > 4)
      data.items[i] =
          BINARY(OR, data.items[i], WITH(SHL, ir_result(expansion->function, IR_64, 1), 32));
  }
  if (!writes)
    lower_define(expansion->lowering, data);
}

enum property { WIDTH, HEIGHT, DEPTH, LAYERS, CHANNEL_ORDER, CHANNEL_TYPE };

// Its operands are the image and the property.
static void run_query(const void *data, const struct worker *worker, void *result,
                      const void *const *operands, size_t count) {
  (void)data;
  const uint32_t *handles = operands[0], *properties = operands[1];
  for (size_t i = 0; i < count; i++) {
    const struct argument *argument = worker_argument(worker, handles[i], PARAMETER_IMAGE);
    const struct image *image = argument ? argument->image : &(const struct image){0};
    const size_t values[] = {image->width,
                             image->height,
                             image->depth,
                             image->layers,
                             image->format.order - IMAGE_FIRST_ORDER,
                             image->format.type - IMAGE_FIRST_TYPE};
    ((uint32_t *)result)[i] =
        properties[i] < COUNT_OF(values) ? (uint32_t)values[properties[i]] : 0;
  }
}

static struct ir_value *query(const struct expansion *expansion, enum property property) {
  static const struct ir_map map = {"image_property", run_query};
  struct ir_function *function = expansion->function;
  require_plain_image(expansion);
  struct ir_value *image = lower_component(expansion->lowering, 0, 0);
  struct ir_value *operands[] = {ir_resize(function, image, ir_bits(image->type), 32, false),
                                 ir_constant(function, IR_32, property)};
  if (!expansion->result_bits)
    lower_refuse(expansion->lowering, "the result must be made of integers");
  return ir_resize(function, ir_map(function, &map, IR_32, operands, 2), 32, expansion->result_bits,
                   false);
}

static void query_property(const struct expansion *expansion) {
  lower_define_scalar(expansion->lowering, query(expansion, expansion->rule->option));
}

static void query_size(const struct expansion *expansion) {
  enum { ARRAYED = 3 }; // the operand of OpTypeImage
  const struct spirv_instruction type =
      spirv_definition(expansion->lowering->module, operand_type(expansion, 0));
  const struct scalars size = lower_scalars(expansion->lowering, expansion->result_count);
  for (uint32_t i = 0; i < size.count; i++)
    size.items[i] = query(
        expansion, i == size.count - 1 && spirv_operand_or(type, ARRAYED, 0) ? LAYERS : WIDTH + i);
  lower_define(expansion->lowering, size);
}

static void query_size_at_level(const struct expansion *expansion) {
  require_first_level(expansion, 1);
  query_size(expansion);
}

static void query_one(const struct expansion *expansion) {
  require_plain_image(expansion);
  lower_define_scalar(expansion->lowering,
                      ir_constant(expansion->function, ir_type_for(expansion->result_bits), 1));
}

static void constant_sampler(const struct expansion *expansion) {
  const uint32_t bits = (operand_literal(expansion, 0) << 1 & SAMPLER_ADDRESS_MASK) |
                        (operand_literal(expansion, 1) ? SAMPLER_NORMALIZED : 0) |
                        (operand_literal(expansion, 2) ? SAMPLER_LINEAR : SAMPLER_NEAREST);
  const enum ir_type type = ir_type_for(expansion->lowering->module->address_bits);
  lower_define_scalar(expansion->lowering, ir_constant(expansion->function, type, bits));
}

static void join_sampler(const struct expansion *expansion) {
  const struct scalars pair = lower_scalars(expansion->lowering, 2);
  for (size_t i = 0; i < pair.count; i++)
    pair.items[i] = lower_scalar(expansion->lowering, i);
  lower_define(expansion->lowering, pair);
}

static void drop_sampler(const struct expansion *expansion) {
  lower_define_scalar(expansion->lowering, lower_component(expansion->lowering, 0, 0));
}

const struct rule image_rules[] = {
    {SpvOpConstantSampler, .whole = constant_sampler},
    {SpvOpSampledImage, .whole = join_sampler},
    {SpvOpImage, .whole = drop_sampler},
    {SpvOpImageRead, .whole = read_texel},
    {SpvOpImageFetch, .whole = read_texel},
    {SpvOpImageSampleExplicitLod, .whole = read_texel},
    {SpvOpImageWrite, .whole = write_texel},
    {SpvOpImageQuerySize, .whole = query_size},
    {SpvOpImageQuerySizeLod, .whole = query_size_at_level},
    {SpvOpImageQueryOrder, .option = CHANNEL_ORDER, query_property},
    {SpvOpImageQueryFormat, .option = CHANNEL_TYPE, query_property},
    {SpvOpImageQueryLevels, .whole = query_one},
    {SpvOpImageQuerySamples, .whole = query_one},
    {SpvOpSubgroupImageBlockReadINTEL, .option = IMAGE_READS, move_blocks},
    {SpvOpSubgroupImageBlockWriteINTEL, .option = IMAGE_WRITES, move_blocks},
    {0},
};
