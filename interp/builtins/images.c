// Image and sampler instructions. An image has one level and one sample, so a level of detail
// changes nothing.
#include "runtime/image.h"

#include "interp/builtins/rules.h"
#include "interp/check/check.h"
#include "runtime/bits.h"

// The operands of a call. A write ends with the texel, and only a sampled read has a sampler.
enum { IMAGE, X, Y, Z, SAMPLER, TEXEL = SAMPLER, MAX_OPERANDS = TEXEL + 4 };

enum method { READ, SAMPLE_INTEGER, SAMPLE_REAL, WRITE, READ_BLOCK, WRITE_BLOCK };

struct image_access {
  enum method method;
  bool is_real;  // the kernel's texel is made of floats
  unsigned size; // of one value of a block, in bytes
};

static uint32_t word_of(const struct call *call, size_t index, uint32_t lane) {
  return (uint32_t)operand_get(call->batch, call->operands[index], lane);
}

static const char *image_name(const struct call *call, const struct argument *argument) {
  const struct run *run = call->batch->worker->run;
  return launch_argument_name(run->launch, run->signature,
                              (size_t)(argument - run->launch->arguments));
}

static void report_outside(const struct call *call, uint32_t lane,
                           const struct argument *argument) {
  const enum method method = ((const struct image_access *)call->data)->method;
  const struct image *image = argument->image;
  const size_t extents[] = {image->width,
                            image->shape == IMAGE_1D_ARRAY ? image->layers : image->height,
                            image->shape == IMAGE_2D_ARRAY ? image->layers : image->depth};
  struct text place = {0}, size = {0};
  for (unsigned i = 0; i < image_coordinate_count(image->shape); i++) {
    const uint32_t word = word_of(call, X + i, lane);
    text_format(&place, "%s%.10g", i ? ", " : "",
                method == SAMPLE_REAL ? (double)bits_as_float(word) : (int32_t)word);
    text_format(&size, "%s%zu", i ? " by " : "", extents[i]);
  }
  batch_report(call->batch, lane, call->place, FINDING_OUT_OF_BOUNDS, image_name(call, argument),
               "%s at (%s) in an image of %s", method == WRITE ? "write" : "read",
               text_string(&place), text_string(&size));
  text_free(&place);
  text_free(&size);
}

// Raw bytes of a row. A read outside takes the nearest value, and a write outside is dropped.
static void move_block(const struct call *call, uint32_t lane, const struct image *image,
                       union texel *texel) {
  const struct image_access *access = call->data;
  const int64_t last_x = (int64_t)(image->width * image_format_size(image->format)) - access->size;
  const int64_t last_y = (int64_t)image->height - 1;
  const int64_t x = (int32_t)word_of(call, X, lane), y = (int32_t)word_of(call, Y, lane);
  if (last_x < 0)
    return;
  const int64_t near_x = x < 0        ? 0
                         : x < last_x ? x
                                      : last_x,
                near_y = y < 0        ? 0
                         : y < last_y ? y
                                      : last_y;
  uint8_t *bytes = image->buffer->data + near_y * image->row_pitch + near_x;
  if (access->method == READ_BLOCK)
    memcpy(texel, bytes, access->size);
  else if (x == near_x && y == near_y)
    memcpy(bytes, texel, access->size);
}

// False if the place is outside the image.
static bool move_texel(const struct call *call, uint32_t lane, const struct image *image,
                       union texel *texel) {
  union texel place = {0};
  for (unsigned i = 0; i < 3; i++)
    place.bits[i] = word_of(call, X + i, lane);
  switch (((const struct image_access *)call->data)->method) {
  case READ: return image_read(image, place.integer, texel);
  case SAMPLE_INTEGER:
    return image_sample_integer(image, word_of(call, SAMPLER, lane), place.integer, texel);
  case SAMPLE_REAL: return image_sample(image, word_of(call, SAMPLER, lane), place.real, texel);
  case WRITE: return image_write(image, place.integer, texel);
  default: move_block(call, lane, image, texel); return true;
  }
}

static void check_texel(const struct call *call, uint32_t lane, const struct argument *argument,
                        const union texel *texel) {
  const enum method method = ((const struct image_access *)call->data)->method;
  int32_t coordinates[3];
  for (unsigned i = 0; i < 3; i++)
    coordinates[i] = (int32_t)word_of(call, X + i, lane);
  check_image_access(call->batch, lane, call->place, argument,
                     method == READ || method == WRITE ? coordinates : NULL,
                     method == WRITE || method == WRITE_BLOCK ? texel : NULL);
}

static void serve_lane(const struct call *call, uint32_t lane, union texel *texel) {
  const struct image_access *access = call->data;
  const struct argument *argument = worker_argument(
      call->batch->worker, operand_get(call->batch, call->operands[IMAGE], lane), PARAMETER_IMAGE);
  if (!argument) {
    batch_report(call->batch, lane, call->place, FINDING_INVALID_ACCESS, NULL,
                 "the image is not one of the kernel's arguments");
    return;
  }
  if (!access->size &&
      access->is_real != (image_format_kind(argument->image->format) == TEXEL_REAL))
    batch_report(call->batch, lane, call->place, FINDING_INVALID_ACCESS, image_name(call, argument),
                 "an image of %s is used as one of %s", access->is_real ? "integers" : "floats",
                 access->is_real ? "floats" : "integers");
  if (call->batch->worker->checker)
    check_texel(call, lane, argument, texel);
  if (!move_texel(call, lane, argument->image, texel))
    report_outside(call, lane, argument);
}

static void run_read(const struct call *call) {
  LANES_FOR_EACH (lane, &call->batch->active) {
    union texel texel = {0};
    serve_lane(call, lane, &texel);
    for (unsigned i = 0; i < 4; i++)
      call->batch->worker->extra_results[i][lane] = texel.bits[i];
  }
}

static void run_write(const struct call *call) {
  LANES_FOR_EACH (lane, &call->batch->active) {
    union texel texel = {0};
    for (unsigned i = 0; TEXEL + i < call->operand_count; i++)
      texel.bits[i] = word_of(call, TEXEL + i, lane);
    serve_lane(call, lane, &texel);
  }
  worker_note_change(call->batch->worker);
}

struct image_call {
  struct ir_value *operands[MAX_OPERANDS];
  size_t count;
};

// The image and coordinates of the current instruction, and its sampler if it has one.
static struct image_call start_call(const struct expansion *expansion) {
  const struct scalars image = operand_scalars(expansion, 0), place = operand_scalars(expansion, 1);
  const unsigned bits = operand_bits(expansion, 1);
  if (image.count != 1 && image.count != 2)
    lower_refuse(expansion->lowering, "operand 1 must be an image");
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
  const bool writes = access.method == WRITE || access.method == WRITE_BLOCK;
  const struct ir_call call = {writes ? "write_image" : "read_image", writes ? run_write : run_read,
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
  const enum method method = call.count == SAMPLER            ? READ
                             : operand_is_float(expansion, 1) ? SAMPLE_REAL
                                                              : SAMPLE_INTEGER;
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
  const struct scalars texel = operand_scalars(expansion, 2);
  const bool is_real = operand_is_float(expansion, 2);
  call.count = TEXEL;
  for (uint32_t i = 0; i < texel.count && i < 4; i++)
    call.operands[call.count++] =
        resize_component(expansion, texel.items[i], is_real, operand_bits(expansion, 2), 32);
  emit_call(expansion, &call, (struct image_access){WRITE, is_real});
}

// SPV_INTEL_subgroups: work-items take values side by side in a row, and a vector spans rows.
static void move_blocks(const struct expansion *expansion) {
  const bool writes = expansion->rule->option == WRITE_BLOCK;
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
    emit_call(expansion, &call, (struct image_access){expansion->rule->option, .size = size});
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

static void query_one(const struct expansion *expansion) {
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
    {SpvOpImageQuerySizeLod, .whole = query_size},
    {SpvOpImageQueryOrder, .option = CHANNEL_ORDER, query_property},
    {SpvOpImageQueryFormat, .option = CHANNEL_TYPE, query_property},
    {SpvOpImageQueryLevels, .whole = query_one},
    {SpvOpImageQuerySamples, .whole = query_one},
    {SpvOpSubgroupImageBlockReadINTEL, .option = READ_BLOCK, move_blocks},
    {SpvOpSubgroupImageBlockWriteINTEL, .option = WRITE_BLOCK, move_blocks},
    {0},
};
