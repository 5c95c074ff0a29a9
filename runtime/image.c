// Addressing and filtering, as the chapter on images in the OpenCL specification defines them.
#include "runtime/image.h"

#include <math.h>
#include <string.h>

static const struct {
  unsigned axes;
  bool has_layers;
} shapes[] = {
    [IMAGE_1D] = {1}, [IMAGE_1D_ARRAY] = {1, true}, [IMAGE_1D_BUFFER] = {1},
    [IMAGE_2D] = {2}, [IMAGE_2D_ARRAY] = {2, true}, [IMAGE_3D] = {3},
};

unsigned image_coordinate_count(enum image_shape shape) {
  return shapes[shape].axes + shapes[shape].has_layers;
}

// How many places there are along a coordinate.
static int32_t extent(const struct image *image, unsigned coordinate) {
  if (coordinate == shapes[image->shape].axes)
    return (int32_t)image->layers;
  return (int32_t)(coordinate == 0 ? image->width : coordinate == 1 ? image->height : image->depth);
}

bool image_locate(const struct image *image, const int32_t coordinates[3], size_t *offset) {
  const size_t strides[3] = {image_format_size(image->format),
                             image->shape == IMAGE_1D_ARRAY ? image->slice_pitch : image->row_pitch,
                             image->slice_pitch};
  *offset = 0;
  for (unsigned i = 0; i < image_coordinate_count(image->shape); i++) {
    if (coordinates[i] < 0 || coordinates[i] >= extent(image, i))
      return false;
    *offset += (size_t)coordinates[i] * strides[i];
  }
  return true;
}

bool image_read(const struct image *image, const int32_t coordinates[3], union texel *texel) {
  size_t offset;
  const bool inside = image_locate(image, coordinates, &offset);
  *texel = inside ? image_unpack(image->format, image->buffer->data + offset) : (union texel){0};
  return inside;
}

bool image_write(const struct image *image, const int32_t coordinates[3],
                 const union texel *texel) {
  size_t offset;
  if (!image_locate(image, coordinates, &offset))
    return false;
  image_pack(image->format, texel, image->buffer->data + offset);
  if (image->buffer->undefined)
    memset(image->buffer->undefined + offset, 0, image_format_size(image->format));
  return true;
}

// The border has the colour of a pixel of zeros: opaque only if the format has no alpha.
static union texel texel_or_border(const struct image *image, const int32_t coordinates[3]) {
  union texel texel;
  return image_read(image, coordinates, &texel) ? texel : image_unpack(image->format, &texel);
}

static int32_t clamp_index(int32_t index, int32_t size) {
  return index < 0 ? 0 : index < size ? index : size - 1;
}

// Far outside, it no longer matters how far. A NaN lands below.
static int32_t floor_index(float position) {
  return (int32_t)floorf(position > -2 ? (position < 0x1p30f ? position : 0x1p30f) : -2);
}

// Brings an index to the image, unless the mode is the one that has a border.
static int32_t address(uint32_t mode, int32_t index, int32_t size) {
  if (mode == SAMPLER_CLAMP)
    return index;
  if (mode == SAMPLER_REPEAT)
    index += index < 0 ? size : index >= size ? -size : 0;
  return clamp_index(index, size);
}

// A coordinate in texels, after any repeating.
static float position_of(uint32_t sampler, float coordinate, int32_t size) {
  if (!(sampler & SAMPLER_NORMALIZED))
    return coordinate;
  if ((sampler & SAMPLER_ADDRESS_MASK) == SAMPLER_REPEAT)
    coordinate -= floorf(coordinate);
  else if ((sampler & SAMPLER_ADDRESS_MASK) == SAMPLER_MIRRORED_REPEAT)
    coordinate = fabsf(coordinate - 2 * rintf(0.5f * coordinate));
  return coordinate * (float)size;
}

// The two texels along each coordinate that a linear filter mixes, and the share of the second.
struct neighbours {
  int32_t indices[3][2];
  float shares[3];
};

static union texel blend(const struct image *image, const struct neighbours *neighbours) {
  const unsigned axes = shapes[image->shape].axes;
  double sums[4] = {0};
  for (unsigned corner = 0; corner < 1U << axes; corner++) {
    int32_t place[3];
    double weight = 1;
    for (unsigned i = 0; i < 3; i++) {
      const bool second = corner >> i & 1;
      place[i] = neighbours->indices[i][second];
      weight *= second ? neighbours->shares[i] : 1.0 - neighbours->shares[i];
    }
    const union texel texel = texel_or_border(image, place);
    for (unsigned i = 0; i < 4; i++)
      sums[i] += weight * texel.real[i];
  }
  return (union texel){.real = {(float)sums[0], (float)sums[1], (float)sums[2], (float)sums[3]}};
}

bool image_sample(const struct image *image, uint32_t sampler, const float coordinates[3],
                  union texel *texel) {
  const uint32_t mode = sampler & SAMPLER_ADDRESS_MASK;
  const bool linear = sampler & SAMPLER_LINEAR && image_format_kind(image->format) == TEXEL_REAL;
  const unsigned axes = shapes[image->shape].axes;
  struct neighbours neighbours = {0};
  for (unsigned i = 0; i < axes; i++) {
    const int32_t size = extent(image, i);
    const float position = position_of(sampler, coordinates[i], size);
    // The far edge counts as inside, since rounding can put a normalized coordinate there.
    if (mode == SAMPLER_ADDRESS_NONE && !(position >= 0 && position <= (float)size)) {
      *texel = (union texel){0};
      return false;
    }
    const float start = linear ? position - 0.5f : position;
    const int32_t index = floor_index(start);
    neighbours.indices[i][0] = address(mode, index, size);
    neighbours.indices[i][1] = address(mode, index + 1, size);
    neighbours.shares[i] = isfinite(start) ? start - floorf(start) : 0;
  }
  if (shapes[image->shape].has_layers)
    neighbours.indices[axes][0] =
        clamp_index(floor_index(rintf(coordinates[axes])), extent(image, axes));

  const int32_t nearest[3] = {neighbours.indices[0][0], neighbours.indices[1][0],
                              neighbours.indices[2][0]};
  *texel = linear ? blend(image, &neighbours) : texel_or_border(image, nearest);
  return true;
}

bool image_sample_integer(const struct image *image, uint32_t sampler, const int32_t coordinates[3],
                          union texel *texel) {
  const uint32_t mode = sampler & SAMPLER_ADDRESS_MASK;
  int32_t place[3] = {0};
  for (unsigned i = 0; i < image_coordinate_count(image->shape); i++) {
    if (i == shapes[image->shape].axes)
      place[i] = clamp_index(coordinates[i], extent(image, i));
    else
      place[i] = mode == SAMPLER_ADDRESS_NONE ? coordinates[i]
                                              : address(mode, coordinates[i], extent(image, i));
  }
  if (mode == SAMPLER_ADDRESS_NONE)
    return image_read(image, place, texel);
  *texel = texel_or_border(image, place);
  return true;
}
