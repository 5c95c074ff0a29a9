// Images. The engine knows an image's shape, and so how many coordinates to take.
#include "library.h"

// A sampler is its CLK_ bits.
constant void *__translate_sampler_initializer(int bits) {
  return (constant void *)(ulong)(uint)bits;
}

DECLARE_HANDLE(sampler_t)

// clang-format off
#define HANDLE __lockstep_handle(image)

// X(suffix, a texel as the kernel has it, and as the engine has it, ...)
#define COLOURS(X, ...) \
  X(f, float4, float4, __VA_ARGS__) X(i, int4, int4, __VA_ARGS__) X(ui, uint4, uint4, __VA_ARGS__) \
  X(h, half4, float4, __VA_ARGS__)
#define DEPTHS(X, ...) X(f, float, float4, __VA_ARGS__)
#define NARROW_float4(texel) texel
#define NARROW_int4(texel) texel
#define NARROW_uint4(texel) texel
#define NARROW_half4(texel) __builtin_convertvector(texel, half4)
#define NARROW_float(texel) texel.x
#define WIDEN_float4(colour) colour
#define WIDEN_int4(colour) colour
#define WIDEN_uint4(colour) colour
#define WIDEN_half4(colour) __builtin_convertvector(colour, float4)
#define WIDEN_float(colour) (float4)(colour)

#define READ(suffix, Colour, Texel, Image, N) \
  BUILTIN Colour read_image##suffix(Image image, int##N at) { \
    Texel texel; \
    __lockstep_image_read(HANDLE, (ulong)&at, (ulong)&texel); \
    return NARROW_##Colour(texel); \
  }
#define SAMPLE(suffix, Colour, Texel, Image, Coordinates, are_real) \
  BUILTIN Colour read_image##suffix(Image image, sampler_t sampler, Coordinates at) { \
    Texel texel; \
    __lockstep_image_sample(HANDLE, __lockstep_handle(sampler), are_real, (ulong)&at, (ulong)&texel); \
    return NARROW_##Colour(texel); \
  }
#define WRITE(suffix, Colour, Texel, Image, N) \
  BUILTIN void write_image##suffix(Image image, int##N at, Colour colour) { \
    Texel texel = WIDEN_##Colour(colour); \
    __lockstep_image_write(HANDLE, (ulong)&at, (ulong)&texel); \
  }

#define QUERY(R, name, Image, what) \
  BUILTIN R get_image_##name(Image image) { return __lockstep_image_query(HANDLE, IMAGE_QUERY_##what); }
#define DIMENSIONS_1(Image)
#define DIMENSIONS_2(Image) \
  BUILTIN int2 get_image_dim(Image image) { return (int2)(get_image_width(image), get_image_height(image)); }
#define DIMENSIONS_3(Image) \
  BUILTIN int4 get_image_dim(Image image) { \
    return (int4)(get_image_width(image), get_image_height(image), get_image_depth(image), 0); \
  }
#define QUERIES(Image, dimensions) \
  DECLARE_HANDLE(Image) \
  QUERY(int, width, Image, WIDTH) QUERY(int, height, Image, HEIGHT) QUERY(int, depth, Image, DEPTH) \
  QUERY(size_t, array_size, Image, LAYERS) \
  QUERY(int, channel_order, Image, ORDER) QUERY(int, channel_data_type, Image, TYPE) \
  DIMENSIONS_##dimensions(Image)

// N is the width of its coordinates.
#define IMAGE(Image, dimensions, N, TEXELS) \
  QUERIES(read_only Image, dimensions) QUERIES(write_only Image, dimensions) \
  QUERIES(read_write Image, dimensions) \
  TEXELS(READ, read_only Image, N) TEXELS(READ, read_write Image, N) \
  TEXELS(SAMPLE, read_only Image, int##N, false) TEXELS(SAMPLE, read_only Image, float##N, true) \
  TEXELS(WRITE, write_only Image, N) TEXELS(WRITE, read_write Image, N)
IMAGE(image1d_t, 1, , COLOURS)
IMAGE(image1d_buffer_t, 1, , COLOURS)
IMAGE(image1d_array_t, 1, 2, COLOURS)
IMAGE(image2d_t, 2, 2, COLOURS)
IMAGE(image2d_array_t, 2, 4, COLOURS)
IMAGE(image3d_t, 3, 4, COLOURS)
IMAGE(image2d_depth_t, 2, 2, DEPTHS)
IMAGE(image2d_array_depth_t, 2, 4, DEPTHS)
