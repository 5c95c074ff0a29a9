// Pixel formats: which exist, and how each stores a texel.
#include "runtime/image.h"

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

static uint32_t normalized(float value, float lowest, unsigned width) {
  if (isnan(value))
    return 0;
  return (uint32_t)(int32_t)rintf(fminf(fmaxf(value, lowest), 1) * (float)bits_mask(width));
}

static uint32_t encode(enum encoding encoding, unsigned width, uint32_t component) {
  const int32_t largest = (int32_t)bits_mask(width - 1), integer = (int32_t)component;
  switch (encoding) {
  case AS_SNORM: return normalized(bits_as_float(component), -1, width - 1);
  case AS_UNORM: return normalized(bits_as_float(component), 0, width);
  case AS_SIGNED: return integer > largest ? largest : integer < ~largest ? ~largest : integer;
  case AS_UNSIGNED: return component > bits_mask(width) ? bits_mask(width) : component;
  case AS_HALF: return half_from_float(bits_as_float(component), ROUND_TO_EVEN);
  default: return component;
  }
}

static uint32_t decode(enum encoding encoding, unsigned width, uint32_t channel) {
  const int32_t integer = (int32_t)bits_sign_extend(channel, width);
  switch (encoding) {
  case AS_SNORM: return bits_of_float(fmaxf((float)integer / (float)bits_mask(width - 1), -1));
  case AS_UNORM: return bits_of_float((float)channel / (float)bits_mask(width));
  case AS_SIGNED: return (uint32_t)integer;
  case AS_HALF: return bits_of_float(half_to_float((uint16_t)channel));
  default: return channel;
  }
}

static float srgb_from_linear(double value) {
  return (float)(value < 0.0031308 ? 12.92 * value : 1.055 * pow(value, 1 / 2.4) - 0.055);
}

static float linear_from_srgb(double value) {
  return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

void image_pack(struct image_format format, const union texel *texel, void *pixel) {
  const struct order_layout *order = order_of(format);
  const struct type_layout *type = type_of(format);
  union texel value = *texel;
  for (int i = RED; order->is_srgb && i <= BLUE; i++)
    value.real[i] = srgb_from_linear(value.real[i]);

  uint32_t packed = 0;
  for (unsigned i = 0; i < order->count; i++) {
    const uint32_t component = value.bits[order->stored[i]];
    if (type->packed[0])
      packed = packed << type->packed[i] | encode(type->encoding, type->packed[i], component);
    else
      bits_store(pixel, i, type->size, encode(type->encoding, 8 * type->size, component));
  }
  if (type->packed[0])
    bits_store(pixel, 0, type->size, packed);
}

union texel image_unpack(struct image_format format, const void *pixel) {
  const struct order_layout *order = order_of(format);
  const struct type_layout *type = type_of(format);
  union texel texel = {
      .bits = {[ALPHA] = image_format_kind(format) == TEXEL_REAL ? bits_of_float(1) : 1}};

  unsigned shift = 0;
  for (unsigned i = order->count; i-- > 0; shift += type->packed[i]) {
    const unsigned width = type->packed[0] ? type->packed[i] : 8 * type->size;
    const uint64_t stored = bits_load(pixel, type->packed[0] ? 0 : i, type->size) >> shift;
    texel.bits[order->stored[i]] = decode(type->encoding, width, stored & bits_mask(width));
  }
  for (unsigned i = 1; i <= order->copies; i++)
    texel.bits[i] = texel.bits[RED];
  for (int i = RED; order->is_srgb && i <= BLUE; i++)
    texel.real[i] = linear_from_srgb(texel.real[i]);
  return texel;
}
