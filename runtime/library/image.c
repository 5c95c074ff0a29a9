// Addressing and filtering, as the chapter on images in the OpenCL specification defines them.
#include "runtime/library/image.h"

#include "base/vector.h"
#include "runtime/bits.h"

#include <math.h>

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

// The extent and the stride in bytes of each coordinate. One that is not used must be 0.
struct image_layout {
  uint32_t extents[3];
  size_t strides[3];
};

static struct image_layout layout_of(const struct image *image) {
  struct image_layout layout = {
      {1, 1, 1},
      {image_format_size(image->format),
       image->shape == IMAGE_1D_ARRAY ? image->slice_pitch : image->row_pitch, image->slice_pitch}};
  for (unsigned i = 0; i < image_coordinate_count(image->shape); i++)
    layout.extents[i] = (uint32_t)extent(image, i);
  return layout;
}

static bool place_in(const struct image_layout *layout, uint32_t x, uint32_t y, uint32_t z,
                     size_t *offset) {
  *offset = x * layout->strides[0] + y * layout->strides[1] + z * layout->strides[2];
  return x < layout->extents[0] && y < layout->extents[1] && z < layout->extents[2];
}

// A run at work. Along each coordinate it has the texel of each place, and for a linear filter
// also the next one and that one's share.
struct pixel_walk {
  const struct image *image;
  struct image_run *run;
  union image_column indices[3][2], shares[3];
  uint8_t *pixels[IMAGE_RUN_LENGTH];
  uint8_t border[sizeof(union texel)]; // zeros, so it is opaque only if the format has no alpha
};

// Bit n of `corner` says whether to take the next texel along coordinate n.
static void find_pixels(struct pixel_walk *walk, unsigned corner) {
  const struct image_layout layout = layout_of(walk->image);
  const uint32_t *xs = walk->indices[0][corner & 1].bits,
                 *ys = walk->indices[1][corner >> 1 & 1].bits;
  const uint32_t *zs = walk->indices[2][corner >> 2].bits;
  uint8_t *data = walk->image->buffer->data;
  for (size_t i = 0, count = walk->run->count, offset; i < count; i++)
    walk->pixels[i] =
        place_in(&layout, xs[i], ys[i], zs[i], &offset) ? data + offset : walk->border;
}

// Brings indices to the image, unless the mode is the one that has a border.
static void address(uint32_t mode, int32_t *indices, size_t count, int32_t size) {
  for (size_t i = 0; mode == SAMPLER_REPEAT && i < count; i++)
    indices[i] += indices[i] < 0 ? size : indices[i] >= size ? -size : 0;
  for (size_t i = 0; mode != SAMPLER_CLAMP && i < count; i++)
    indices[i] = indices[i] < 0 ? 0 : indices[i] < size ? indices[i] : size - 1;
}

// Far outside, it no longer matters how far. A NaN lands below.
static float limited(float x, float limit) {
  return x > -limit ? (x < limit ? x : limit) : -limit;
}

// Unlike the C library's, these two vectorise on any processor. They need a limited argument.
static int32_t floor_of(float x) {
  return (int32_t)x - ((float)(int32_t)x > x);
}

static float nearest_of(float positive) {
  return positive + 0x1p23f - 0x1p23f;
}

// From a normalized coordinate to one in texels.
static void scale_positions(uint32_t mode, float *positions, size_t count, float size) {
  for (size_t i = 0; mode == SAMPLER_REPEAT && i < count; i++) {
    const float x = limited(positions[i], 0x1p24f);
    positions[i] = x - (float)floor_of(x);
  }
  for (size_t i = 0; mode == SAMPLER_MIRRORED_REPEAT && i < count; i++) {
    const float x = fabsf(limited(positions[i], 0x1p24f));
    positions[i] = fabsf(x - 2 * nearest_of(0.5f * x));
  }
  for (size_t i = 0; i < count; i++)
    positions[i] *= size;
}

static void sample_axis(struct pixel_walk *walk, uint32_t sampler, unsigned axis, bool is_linear) {
  const uint32_t mode = sampler & SAMPLER_ADDRESS_MASK;
  const size_t count = walk->run->count;
  const int32_t size = extent(walk->image, axis);
  float *restrict positions = walk->shares[axis].real;
  int32_t *restrict first = walk->indices[axis][0].integer, *restrict next =
                                                                walk->indices[axis][1].integer;
  memcpy(positions, walk->run->coordinates[axis].real, count * sizeof *positions);
  if (sampler & SAMPLER_NORMALIZED)
    scale_positions(mode, positions, count, (float)size);
  // The far edge counts as inside, since rounding can put a normalized coordinate there.
  for (size_t i = 0; mode == SAMPLER_ADDRESS_NONE && i < count; i++)
    walk->run->is_outside[i] |= !(positions[i] >= 0 && positions[i] <= (float)size);

  const float centre = is_linear ? 0.5f : 0;
  for (size_t i = 0; i < count; i++) {
    const float start = limited(positions[i] - centre, 0x1p30f);
    first[i] = floor_of(start);
    next[i] = first[i] + 1;
    positions[i] = start - (float)first[i];
  }
  address(mode, first, count, size);
  if (is_linear)
    address(mode, next, count, size);
}

static void find_indices(struct pixel_walk *walk, enum image_method method, uint32_t sampler,
                         bool is_linear) {
  const uint32_t mode = sampler & SAMPLER_ADDRESS_MASK;
  const size_t count = walk->run->count;
  const bool has_sampler = method == IMAGE_SAMPLES || method == IMAGE_SAMPLES_INTEGERS;
  for (unsigned axis = 0; axis < 3; axis++) {
    const union image_column *given = &walk->run->coordinates[axis];
    const bool is_layer = axis == shapes[walk->image->shape].axes;
    int32_t *indices = walk->indices[axis][0].integer;
    if (axis >= image_coordinate_count(walk->image->shape)) {
      memset(indices, 0, count * sizeof *indices);
      continue;
    }
    if (method != IMAGE_SAMPLES)
      memcpy(indices, given, count * sizeof *indices);
    else if (is_layer)
      for (size_t i = 0; i < count; i++)
        indices[i] = (int32_t)nearest_of(limited(given->real[i], 0x1p22f));
    else
      sample_axis(walk, sampler, axis, is_linear);
    if (is_layer ? has_sampler : method == IMAGE_SAMPLES_INTEGERS && mode != SAMPLER_ADDRESS_NONE)
      address(is_layer ? SAMPLER_CLAMP_TO_EDGE : mode, indices, count, extent(walk->image, axis));
  }
}

static bool filters_linearly(const struct image *image, enum image_method method,
                             uint32_t sampler) {
  return method == IMAGE_SAMPLES && sampler & SAMPLER_LINEAR &&
         image_format_kind(image->format) == TEXEL_REAL;
}

// Whether a corner, numbered as in find_pixels, counts in the first place's blend.
static bool has_weight(const struct pixel_walk *walk, unsigned axes, unsigned corner) {
  for (unsigned axis = 0; axis < axes; axis++)
    if (walk->shares[axis].real[0] == (corner >> axis & 1 ? 0 : 1))
      return false;
  return true;
}

size_t image_locate(const struct image *image, const struct image_place *place,
                    size_t offsets[IMAGE_MOST_PIXELS]) {
  struct image_run run; // these two are too large to clear for each place
  struct pixel_walk walk;
  run.count = 1;
  run.is_outside[0] = false;
  for (unsigned axis = 0; axis < COUNT_OF(run.coordinates); axis++)
    run.coordinates[axis].bits[0] = place->coordinates[axis];
  walk.image = image;
  walk.run = &run;
  const bool is_linear = filters_linearly(image, place->method, place->sampler);
  find_indices(&walk, place->method, place->sampler, is_linear);
  const unsigned axes = is_linear ? shapes[image->shape].axes : 0;
  size_t count = 0;
  for (unsigned corner = 0; corner < 1U << axes && !run.is_outside[0]; corner++) {
    find_pixels(&walk, corner);
    if (walk.pixels[0] != walk.border && has_weight(&walk, axes, corner))
      offsets[count++] = (size_t)(walk.pixels[0] - image->buffer->data);
  }
  return count;
}

static void blend(struct pixel_walk *walk) {
  const unsigned axes = shapes[walk->image->shape].axes;
  const size_t count = walk->run->count;
  union image_column *sums = walk->run->texels, texels[4], weights;
  for (unsigned k = 0; k < 4; k++)
    memset(&sums[k], 0, count * sizeof *sums->real);
  for (unsigned corner = 0; corner < 1U << axes; corner++) {
    find_pixels(walk, corner);
    image_unpack_run(walk->image->format, texels, walk->pixels, count);
    for (unsigned axis = 0; axis < axes; axis++)
      for (size_t i = 0; i < count; i++) {
        const float share = walk->shares[axis].real[i];
        weights.real[i] = (axis ? weights.real[i] : 1) * (corner >> axis & 1 ? share : 1 - share);
      }
    for (unsigned k = 0; k < 4; k++)
      for (size_t i = 0; i < count; i++)
        sums[k].real[i] += weights.real[i] * texels[k].real[i];
  }
}

static void write_pixels(const struct pixel_walk *walk) {
  const struct buffer *buffer = walk->image->buffer;
  image_pack_run(walk->image->format, walk->run->texels, walk->pixels, walk->run->count);
  for (size_t i = 0; buffer->undefined && i < walk->run->count; i++)
    if (!walk->run->is_outside[i])
      memset(buffer->undefined + (walk->pixels[i] - buffer->data), 0,
             image_format_size(walk->image->format));
}

void image_serve(const struct image *image, enum image_method method, uint32_t sampler,
                 struct image_run *run) {
  const bool has_border = (sampler & SAMPLER_ADDRESS_MASK) == SAMPLER_CLAMP &&
                          (method == IMAGE_SAMPLES || method == IMAGE_SAMPLES_INTEGERS);
  const bool is_linear = filters_linearly(image, method, sampler);
  struct pixel_walk walk; // too large to clear for each place
  walk.image = image;
  walk.run = run;
  memset(walk.border, 0, sizeof walk.border);
  memset(run->is_outside, 0, run->count);
  find_indices(&walk, method, sampler, is_linear);

  if (is_linear) {
    blend(&walk);
  } else {
    find_pixels(&walk, 0);
    for (size_t i = 0, count = run->count; !has_border && i < count; i++)
      run->is_outside[i] |= walk.pixels[i] == walk.border;
    if (method == IMAGE_WRITES) {
      write_pixels(&walk);
      return;
    }
    image_unpack_run(image->format, run->texels, walk.pixels, run->count);
  }
  if (memchr(run->is_outside, true, run->count))
    for (unsigned k = 0; k < 4; k++)
      for (size_t i = 0; i < run->count; i++)
        run->texels[k].bits[i] = run->is_outside[i] ? 0 : run->texels[k].bits[i];
}

static bool serve_one(const struct image *image, enum image_method method, uint32_t sampler,
                      const void *coordinates, union texel *texel) {
  struct image_run run;
  run.count = 1;
  for (unsigned axis = 0; axis < image_coordinate_count(image->shape); axis++)
    run.coordinates[axis].bits[0] = (uint32_t)bits_load(coordinates, axis, sizeof(uint32_t));
  for (unsigned k = 0; method == IMAGE_WRITES && k < 4; k++)
    run.texels[k].bits[0] = texel->bits[k];
  image_serve(image, method, sampler, &run);
  for (unsigned k = 0; k < 4; k++)
    texel->bits[k] = run.texels[k].bits[0];
  return !run.is_outside[0];
}

bool image_read(const struct image *image, const int32_t coordinates[3], union texel *texel) {
  return serve_one(image, IMAGE_READS, 0, coordinates, texel);
}

bool image_write(const struct image *image, const int32_t coordinates[3],
                 const union texel *texel) {
  union texel copy = *texel;
  return serve_one(image, IMAGE_WRITES, 0, coordinates, &copy);
}

bool image_sample(const struct image *image, uint32_t sampler, const float coordinates[3],
                  union texel *texel) {
  return serve_one(image, IMAGE_SAMPLES, sampler, coordinates, texel);
}

bool image_sample_integer(const struct image *image, uint32_t sampler, const int32_t coordinates[3],
                          union texel *texel) {
  return serve_one(image, IMAGE_SAMPLES_INTEGERS, sampler, coordinates, texel);
}
