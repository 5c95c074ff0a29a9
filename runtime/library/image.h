// Images and samplers. An image is a view of a buffer; whoever makes it owns both.
#pragma once

#include "runtime/buffer.h"

// The values are those of the host API (CL_RGBA, CL_UNORM_INT8), which OpenCL C's CLK_ names share.
struct image_format {
  uint32_t order, type;
};

// What SPIR-V's ImageChannelOrder and ImageChannelDataType count from.
enum { IMAGE_FIRST_ORDER = 0x10B0, IMAGE_FIRST_TYPE = 0x10D0 };

struct image {
  struct buffer *buffer;
  enum image_shape shape;
  struct image_format format;
  size_t width, height, depth, layers; // 1 where the shape has none
  size_t row_pitch;                    // bytes between rows
  size_t slice_pitch;                  // bytes between the slices of a 3D image, or between layers
};

// The CLK_ bits of a sampler in OpenCL C.
enum {
  SAMPLER_NORMALIZED = 1,
  SAMPLER_ADDRESS_NONE = 0,
  SAMPLER_CLAMP_TO_EDGE = 2,
  SAMPLER_CLAMP = 4,
  SAMPLER_REPEAT = 6,
  SAMPLER_MIRRORED_REPEAT = 8,
  SAMPLER_ADDRESS_MASK = 14,
  SAMPLER_NEAREST = 0x10,
  SAMPLER_LINEAR = 0x20,
};

// Red, green, blue and alpha; a depth is the first. The format decides which member is meant.
union texel {
  float real[4];
  int32_t integer[4];
  uint32_t bits[4];
};

enum texel_kind { TEXEL_REAL, TEXEL_SIGNED, TEXEL_UNSIGNED };

size_t image_format_size(struct image_format format); // of one pixel, or 0 if it is not supported
enum texel_kind image_format_kind(struct image_format format);
bool image_format_stores(struct image_format format, unsigned component); // red is 0

// Writes up to `capacity` of the supported formats, and returns how many there are.
size_t image_formats(struct image_format *formats, size_t capacity);

// Writes the bytes of one pixel, in a supported format.
void image_pack(struct image_format format, const union texel *texel, void *pixel);

// Coordinates are as a kernel gives them: x, then y and z if the shape has them, then the layer of
// an array. The rest are ignored. Each function returns false for a place outside the image; then
// nothing is written, and a texel that is read is zero.
unsigned image_coordinate_count(enum image_shape shape);
bool image_read(const struct image *image, const int32_t coordinates[3], union texel *texel);
bool image_write(const struct image *image, const int32_t coordinates[3], const union texel *texel);

// These two can be outside only with SAMPLER_ADDRESS_NONE.
bool image_sample(const struct image *image, uint32_t sampler, const float coordinates[3],
                  union texel *texel);
bool image_sample_integer(const struct image *image, uint32_t sampler, const int32_t coordinates[3],
                          union texel *texel);

// The same for many places at once, which is several times as fast.

enum { IMAGE_RUN_LENGTH = 64 };

enum image_method { IMAGE_READS, IMAGE_SAMPLES_INTEGERS, IMAGE_SAMPLES, IMAGE_WRITES };

// One coordinate or component of each place.
union image_column {
  float real[IMAGE_RUN_LENGTH];
  int32_t integer[IMAGE_RUN_LENGTH];
  uint32_t bits[IMAGE_RUN_LENGTH];
};

struct image_run {
  size_t count;
  union image_column coordinates[3], texels[4];
  bool is_outside[IMAGE_RUN_LENGTH];
};

// Sets `is_outside`, and the texels unless it writes. Of two writes to one place, the later wins.
void image_serve(const struct image *image, enum image_method method, uint32_t sampler,
                 struct image_run *run);

// One read or write. The coordinates are the bits of floats for IMAGE_SAMPLES.
struct image_place {
  enum image_method method;
  uint32_t sampler;
  uint32_t coordinates[3];
};

enum { IMAGE_MOST_PIXELS = 8 };

// Gives the offsets of the pixels that it touches, and returns how many there are. For a linear
// filter those are all that have some weight. The border has no pixels.
size_t image_locate(const struct image *image, const struct image_place *place,
                    size_t offsets[IMAGE_MOST_PIXELS]);

// Between `count` texels and their pixels.
void image_pack_run(struct image_format format, const union image_column texels[4],
                    uint8_t *const *pixels, size_t count);
void image_unpack_run(struct image_format format, union image_column texels[4],
                      uint8_t *const *pixels, size_t count);
