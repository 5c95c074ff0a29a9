// Pixel formats: which exist, and how each stores a texel.
#include "runtime/library/image.h"

#include "base/vector.h"
#include "runtime/bits.h"
#include "runtime/half.h"

#include <math.h>

// In the order of their values.
enum channel_type {
  SNORM_8,
  SNORM_16,
  UNORM_8,
  UNORM_16,
  UNORM_565,
  UNORM_555,
  UNORM_101010,
  SIGNED_8,
  SIGNED_16,
  SIGNED_32,
  UNSIGNED_8,
  UNSIGNED_16,
  UNSIGNED_32,
  HALF,
  FLOAT,
  UNORM_24, // only for images shared with OpenGL
  UNORM_101010_2,
  CHANNEL_TYPE_COUNT,
};

enum encoding { AS_SNORM, AS_UNORM, AS_SIGNED, AS_UNSIGNED, AS_HALF, AS_FLOAT };

static const struct type_layout {
  enum encoding encoding;
  uint8_t size;      // of a channel, or of the pixel if it is packed
  uint8_t packed[4]; // the widths of the channels; the last is in the lowest bits
} types[CHANNEL_TYPE_COUNT] = {
    [SNORM_8] = {AS_SNORM, 1},
    [SNORM_16] = {AS_SNORM, 2},
    [UNORM_8] = {AS_UNORM, 1},
    [UNORM_16] = {AS_UNORM, 2},
    [UNORM_565] = {AS_UNORM, 2, {5, 6, 5}},
    [UNORM_555] = {AS_UNORM, 2, {5, 5, 5}},
    [UNORM_101010] = {AS_UNORM, 4, {10, 10, 10}},
    [SIGNED_8] = {AS_SIGNED, 1},
    [SIGNED_16] = {AS_SIGNED, 2},
    [SIGNED_32] = {AS_SIGNED, 4},
    [UNSIGNED_8] = {AS_UNSIGNED, 1},
    [UNSIGNED_16] = {AS_UNSIGNED, 2},
    [UNSIGNED_32] = {AS_UNSIGNED, 4},
    [HALF] = {AS_HALF, 2},
    [FLOAT] = {AS_FLOAT, 4},
    [UNORM_101010_2] = {AS_UNORM, 4, {10, 10, 10, 2}},
};

// Sets of channel types.
enum {
  REAL_TYPES = 1 << SNORM_8 | 1 << SNORM_16 | 1 << UNORM_8 | 1 << UNORM_16 | 1 << HALF | 1 << FLOAT,
  BYTE_TYPES = 1 << SNORM_8 | 1 << UNORM_8 | 1 << SIGNED_8 | 1 << UNSIGNED_8,
  PLAIN_TYPES = REAL_TYPES | BYTE_TYPES | 1 << SIGNED_16 | 1 << SIGNED_32 | 1 << UNSIGNED_16 |
                1 << UNSIGNED_32,
  PACKED_TYPES = 1 << UNORM_565 | 1 << UNORM_555 | 1 << UNORM_101010,
};

enum { RED, GREEN, BLUE, ALPHA };

// In the order of their values.
static const struct order_layout {
  uint32_t types;
  uint8_t count;     // of stored channels
  uint8_t stored[4]; // the component that each holds
  uint8_t copies;    // how many further components repeat the first
  bool is_srgb;
} orders[] = {
    {PLAIN_TYPES, 1, {RED}},
    {PLAIN_TYPES, 1, {ALPHA}},
    {PLAIN_TYPES, 2, {RED, GREEN}},
    {PLAIN_TYPES, 2, {RED, ALPHA}},
    {PACKED_TYPES, 3, {RED, GREEN, BLUE}},
    {PLAIN_TYPES | 1 << UNORM_101010_2, 4, {RED, GREEN, BLUE, ALPHA}},
    {BYTE_TYPES, 4, {BLUE, GREEN, RED, ALPHA}},
    {BYTE_TYPES, 4, {ALPHA, RED, GREEN, BLUE}},
    {REAL_TYPES, 1, {RED}, .copies = 3},    // intensity
    {REAL_TYPES, 1, {RED}, .copies = 2},    // luminance
    {0},                                    // Rx
    {0},                                    // RGx
    {0},                                    // RGBx
    {1 << UNORM_16 | 1 << FLOAT, 1, {RED}}, // depth
    {0},                                    // depth and stencil
    {0},                                    // sRGB
    {0},                                    // sRGBx
    {1 << UNORM_8, 4, {RED, GREEN, BLUE, ALPHA}, .is_srgb = true},
    {1 << UNORM_8, 4, {BLUE, GREEN, RED, ALPHA}, .is_srgb = true},
    {BYTE_TYPES, 4, {ALPHA, BLUE, GREEN, RED}},
};

static const struct order_layout *order_of(struct image_format format) {
  return &orders[format.order - IMAGE_FIRST_ORDER];
}

static const struct type_layout *type_of(struct image_format format) {
  return &types[format.type - IMAGE_FIRST_TYPE];
}

size_t image_format_size(struct image_format format) {
  const uint32_t order = format.order - IMAGE_FIRST_ORDER, type = format.type - IMAGE_FIRST_TYPE;
  if (order >= COUNT_OF(orders) || type >= CHANNEL_TYPE_COUNT || !(orders[order].types >> type & 1))
    return 0;
  return types[type].packed[0] ? types[type].size : types[type].size * orders[order].count;
}

enum texel_kind image_format_kind(struct image_format format) {
  const enum encoding encoding = type_of(format)->encoding;
  if (encoding == AS_SIGNED)
    return TEXEL_SIGNED;
  return encoding == AS_UNSIGNED ? TEXEL_UNSIGNED : TEXEL_REAL;
}

bool image_format_stores(struct image_format format, unsigned component) {
  const struct order_layout *order = order_of(format);
  return memchr(order->stored, (int)component, order->count) != NULL;
}

size_t image_formats(struct image_format *formats, size_t capacity) {
  size_t count = 0;
  for (uint32_t order = 0; order < COUNT_OF(orders); order++)
    for (uint32_t type = 0; type < CHANNEL_TYPE_COUNT; type++) {
      const struct image_format format = {IMAGE_FIRST_ORDER + order, IMAGE_FIRST_TYPE + type};
      if (image_format_size(format) && count++ < capacity)
        formats[count - 1] = format;
    }
  return count;
}

// One channel of a run of pixels.
struct channel {
  enum encoding encoding;
  unsigned width;       // in bits
  unsigned size, index; // of the element of the pixel that holds it
  unsigned shift;       // within that
  bool is_srgb;
};

static struct channel channel_of(struct image_format format, unsigned position) {
  const struct order_layout *order = order_of(format);
  const struct type_layout *type = type_of(format);
  if (!type->packed[0])
    return (struct channel){type->encoding,
                            8 * type->size,
                            type->size,
                            position,
                            0,
                            order->is_srgb && order->stored[position] != ALPHA};
  struct channel channel = {type->encoding, type->packed[position], type->size};
  for (unsigned later = position + 1; later < order->count; later++)
    channel.shift += type->packed[later];
  return channel;
}

// Each loop does one plain thing, so that the compiler can vectorise it.
#define FOR_EACH(statement)                                                                        \
  for (size_t i = 0; i < count; i++) {                                                             \
    statement;                                                                                     \
  }

static int32_t normalized(float value, float lowest, float largest) {
  const float rounder = 0x1.8p23f; // adding it rounds to even
  const float limited = value > 1 ? 1 : value >= lowest ? value : value < lowest ? lowest : 0;
  return (int32_t)(limited * largest + rounder - rounder);
}

static int32_t within(int32_t value, int32_t largest) {
  return value > largest ? largest : value < ~largest ? ~largest : value;
}

static float srgb_from_linear(double value) {
  return (float)(value < 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055);
}

static float linear_from_srgb(double value) {
  return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static void encode(struct channel channel, union image_column *values, size_t count) {
  const uint32_t ones = (uint32_t)bits_mask(channel.width);
  const int32_t largest = (int32_t)(ones >> 1);
  if (channel.is_srgb)
    FOR_EACH(values->real[i] = srgb_from_linear(values->real[i]))
  if (channel.encoding == AS_SNORM)
    FOR_EACH(values->integer[i] = normalized(values->real[i], -1, (float)largest))
  else if (channel.encoding == AS_UNORM)
    FOR_EACH(values->integer[i] = normalized(values->real[i], 0, (float)ones))
  else if (channel.encoding == AS_SIGNED)
    FOR_EACH(values->integer[i] = within(values->integer[i], largest))
  else if (channel.encoding == AS_UNSIGNED)
    FOR_EACH(values->bits[i] = values->bits[i] > ones ? ones : values->bits[i])
  else if (channel.encoding == AS_HALF)
    FOR_EACH(values->bits[i] = half_from_float(values->real[i], ROUND_TO_EVEN))
}

static void decode(struct channel channel, union image_column *values, size_t count) {
  const uint32_t ones = (uint32_t)bits_mask(channel.width), spare = 32 - channel.width;
  const int32_t largest = (int32_t)(ones >> 1);
  if (channel.encoding == AS_SNORM || channel.encoding == AS_SIGNED)
    FOR_EACH(values->integer[i] = (int32_t)(values->bits[i] << spare) >> spare)
  if (channel.encoding == AS_SNORM)
    FOR_EACH(values->real[i] =
                 (float)(values->integer[i] + (values->integer[i] < -largest)) / (float)largest)
  else if (channel.encoding == AS_UNORM)
    FOR_EACH(values->real[i] =
                 (float)(int32_t)(values->bits[i] >> channel.shift & ones) / (float)ones)
  else if (channel.encoding == AS_HALF)
    FOR_EACH(values->real[i] = half_to_float((uint16_t)values->bits[i]))
  if (channel.is_srgb)
    FOR_EACH(values->real[i] = linear_from_srgb(values->real[i]))
}

static void load(struct channel channel, uint32_t *restrict values, uint8_t *const *pixels,
                 size_t count) {
  if (channel.size == 1)
    FOR_EACH(values[i] = pixels[i][channel.index])
  else if (channel.size == 2)
    FOR_EACH(values[i] = (uint32_t)bits_load(pixels[i], channel.index, 2))
  else
    FOR_EACH(values[i] = (uint32_t)bits_load(pixels[i], channel.index, 4))
}

static void store(struct channel channel, const uint32_t *values, uint8_t *const *pixels,
                  size_t count) {
  if (channel.size == 1)
    FOR_EACH(pixels[i][channel.index] = (uint8_t)values[i])
  else if (channel.size == 2)
    FOR_EACH(bits_store(pixels[i], channel.index, 2, values[i]))
  else
    FOR_EACH(bits_store(pixels[i], channel.index, 4, values[i]))
}

void image_pack_run(struct image_format format, const union image_column texels[4],
                    uint8_t *const *pixels, size_t count) {
  const struct order_layout *order = order_of(format);
  union image_column values, packed;
  memset(&packed, 0, count * sizeof *packed.bits);
  for (unsigned position = 0; position < order->count; position++) {
    const struct channel channel = channel_of(format, position);
    memcpy(&values, &texels[order->stored[position]], count * sizeof *values.bits);
    encode(channel, &values, count);
    const bool is_packed = channel.width < 8 * channel.size;
    if (is_packed)
      FOR_EACH(packed.bits[i] |= values.bits[i] << channel.shift)
    if (channel.shift == 0)
      store(channel, is_packed ? packed.bits : values.bits, pixels, count);
  }
}

void image_unpack_run(struct image_format format, union image_column texels[4],
                      uint8_t *const *pixels, size_t count) {
  const struct order_layout *order = order_of(format);
  const uint32_t one = image_format_kind(format) == TEXEL_REAL ? bits_of_float(1) : 1;
  for (unsigned component = RED; order->count < 4 && component <= ALPHA; component++)
    FOR_EACH(texels[component].bits[i] = component == ALPHA ? one : 0)
  for (unsigned position = 0; position < order->count; position++) {
    const struct channel channel = channel_of(format, position);
    load(channel, texels[order->stored[position]].bits, pixels, count);
    decode(channel, &texels[order->stored[position]], count);
  }
  for (unsigned component = 1; component <= order->copies; component++)
    memcpy(&texels[component], &texels[RED], count * sizeof *texels->bits);
}

void image_pack(struct image_format format, const union texel *texel, void *pixel) {
  union image_column texels[4];
  for (unsigned component = RED; component <= ALPHA; component++)
    texels[component].bits[0] = texel->bits[component];
  image_pack_run(format, texels, (uint8_t *[]){pixel}, 1);
}
