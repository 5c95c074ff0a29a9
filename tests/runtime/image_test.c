// Expected values are worked from the formulas in the OpenCL specification's chapter on images.
#include "base/vector.h"
#include "runtime/library/image.h"
#include "tests/support/unit.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <math.h>
#include <string.h>

static uint32_t packed(uint32_t order, uint32_t type, union texel texel) {
  uint32_t pixel = 0;
  image_pack((struct image_format){order, type}, &texel, &pixel);
  return pixel;
}

static union texel unpacked(struct image_format format, const void *pixel) {
  struct buffer one = {(uint8_t *)pixel, image_format_size(format), ACCESS_READ};
  union texel texel;
  assert_true(
      image_read(&(struct image){&one, IMAGE_1D, format, 1, 1, 1, 1}, (int32_t[3]){0}, &texel));
  return texel;
}

static void assert_texel(union texel texel, float red, float green, float blue, float alpha) {
  assert_memory_equal(texel.real, ((float[]){red, green, blue, alpha}), sizeof texel);
}

TEST(channels_are_stored_in_the_order_of_their_name) {
  const union texel colour = {.bits = {1, 2, 3, 4}};
  assert_int_equal(packed(CL_RGBA, CL_UNSIGNED_INT8, colour), 0x04030201);
  assert_int_equal(packed(CL_BGRA, CL_UNSIGNED_INT8, colour), 0x04010203);
  assert_int_equal(packed(CL_ARGB, CL_UNSIGNED_INT8, colour), 0x03020104);
  assert_int_equal(packed(CL_ABGR, CL_UNSIGNED_INT8, colour), 0x01020304);
  assert_int_equal(packed(CL_RA, CL_UNSIGNED_INT16, colour), 0x00040001);
  assert_int_equal(packed(CL_RGB, CL_UNORM_SHORT_565, (union texel){{1, 0, 0}}), 0xf800);
  assert_int_equal(packed(CL_RGBA, CL_UNORM_INT_101010_2, (union texel){{0, 1, 0, 1}}), 0x003ff003);
}

TEST(writing_rounds_to_even_and_saturates) {
  assert_int_equal(packed(CL_RGBA, CL_UNORM_INT8, (union texel){{0.5f, 2, -1, NAN}}), 0x0000ff80);
  assert_int_equal(packed(CL_RGBA, CL_SNORM_INT8, (union texel){{-2, 1, -0.5f, 0}}), 0x00c07f81);
  assert_int_equal(packed(CL_RG, CL_SIGNED_INT8, (union texel){.integer = {-200, 200}}), 0x7f80);
  assert_int_equal(packed(CL_R, CL_UNSIGNED_INT16, (union texel){.bits = {70000}}), 0xffff);
  assert_int_equal(packed(CL_sRGBA, CL_UNORM_INT8, (union texel){{0.5f, 0, 1, 0.5f}}), 0x80ff00bc);
}

TEST(missing_channels_read_as_the_specification_says) {
  const float pixel = 0.25f;
  assert_texel(unpacked((struct image_format){CL_R, CL_FLOAT}, &pixel), pixel, 0, 0, 1);
  assert_texel(unpacked((struct image_format){CL_A, CL_FLOAT}, &pixel), 0, 0, 0, pixel);
  assert_texel(unpacked((struct image_format){CL_LUMINANCE, CL_FLOAT}, &pixel), pixel, pixel, pixel,
               1);
  assert_texel(unpacked((struct image_format){CL_INTENSITY, CL_FLOAT}, &pixel), pixel, pixel, pixel,
               pixel);
  assert_int_equal(unpacked((struct image_format){CL_R, CL_SIGNED_INT32}, &pixel).bits[3], 1);
}

TEST(a_pixel_of_any_format_survives_reading_and_writing) {
  struct image_format formats[256];
  const size_t count = image_formats(formats, COUNT_OF(formats));
  assert_int_equal(count,
                   5 * 12 + 3 * 4 + 2 * 6 + 4 + 2 + 2); // plain, bytes, grey, packed, depth, sRGB
  for (size_t i = 0; i < count; i++) {
    const uint8_t pixel[16] = {9, 18, 27, 36, 45, 54, 63, 72, 81, 90, 99, 108, 7, 14, 21, 28};
    uint8_t copy[16];
    const union texel texel = unpacked(formats[i], pixel);
    image_pack(formats[i], &texel, copy);
    assert_memory_equal(copy, pixel, image_format_size(formats[i]));
  }
  assert_int_equal(image_format_size((struct image_format){CL_RGB, CL_FLOAT}), 0);
  assert_int_equal(image_format_size((struct image_format){0, 0}), 0);
}

// Two rows, or layers, of four floats with one of padding.
static float pixels[] = {10, 20, 30, 40, NAN, 50, 60, 70, 80, NAN};
static struct buffer buffer = {(uint8_t *)pixels, sizeof pixels, ACCESS_READ_WRITE};
static const struct image plane = {&buffer, IMAGE_2D, {CL_R, CL_FLOAT}, 4, 2, 1, 1, 20, 40};
static const struct image rows = {&buffer, IMAGE_1D_ARRAY, {CL_R, CL_FLOAT}, 4, 1, 1, 2, 16, 20};

static void assert_sample(const struct image *image, uint32_t sampler, float x, float y,
                          float red) {
  union texel texel;
  assert_true(image_sample(image, sampler, (float[3]){x, y}, &texel));
  assert_texel(texel, red, 0, 0, 1);
}

TEST(each_addressing_mode_brings_a_coordinate_back_its_own_way) {
  const uint32_t nearest = SAMPLER_NORMALIZED | SAMPLER_NEAREST;
  assert_sample(&plane, nearest | SAMPLER_CLAMP_TO_EDGE, 1.3f, 0, 40);
  assert_sample(&plane, nearest | SAMPLER_CLAMP, 1.3f, 0, 0);
  assert_sample(&plane, nearest | SAMPLER_REPEAT, 1.3f, 0, 20);
  assert_sample(&plane, nearest | SAMPLER_MIRRORED_REPEAT, 1.3f, 0, 30);
  assert_sample(&plane, nearest | SAMPLER_CLAMP_TO_EDGE, -INFINITY, 1e30f, 50);
}

TEST(a_linear_filter_mixes_neighbours_but_not_layers) {
  assert_sample(&plane, SAMPLER_LINEAR | SAMPLER_CLAMP_TO_EDGE, 1, 1, 35);
  assert_sample(&plane, SAMPLER_LINEAR | SAMPLER_CLAMP, 0, 0.5f, 5);
  assert_sample(&plane, SAMPLER_LINEAR | SAMPLER_REPEAT | SAMPLER_NORMALIZED, 0, 0.25f, 25);
  assert_sample(&rows, SAMPLER_LINEAR | SAMPLER_CLAMP, 1.75f, 0.6f, 62.5f);
  assert_sample(&rows, SAMPLER_LINEAR | SAMPLER_CLAMP, 1.75f, -7, 22.5f);
}

TEST(a_place_outside_is_reported_and_left_alone) {
  union texel texel = {{1}};
  assert_false(image_write(&plane, (int32_t[3]){4, 0}, &texel));
  assert_true(isnan(pixels[4]));
  assert_false(image_read(&rows, (int32_t[3]){0, 2}, &texel));
  assert_false(image_sample(&plane, SAMPLER_NEAREST, (float[3]){-0.5f, 0}, &texel));
  assert_false(image_sample_integer(&plane, SAMPLER_NEAREST, (int32_t[3]){0, 2}, &texel));
  assert_true(image_sample_integer(&plane, SAMPLER_NEAREST, (int32_t[3]){3, 1}, &texel));
  assert_texel(texel, 80, 0, 0, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(channels_are_stored_in_the_order_of_their_name),
      cmocka_unit_test(writing_rounds_to_even_and_saturates),
      cmocka_unit_test(missing_channels_read_as_the_specification_says),
      cmocka_unit_test(a_pixel_of_any_format_survives_reading_and_writing),
      cmocka_unit_test(each_addressing_mode_brings_a_coordinate_back_its_own_way),
      cmocka_unit_test(a_linear_filter_mixes_neighbours_but_not_layers),
      cmocka_unit_test(a_place_outside_is_reported_and_left_alone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
