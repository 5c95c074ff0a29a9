// The engines agree on reading, sampling, writing and asking about images.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void filter(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float2 place = convert_float2(at) * 0.37f;
  write_imagef(out, at,
               read_imagef(in, at) + read_imagef(in, sampler, place) + read_imagef(in, smooth, place));
}

kernel void volumes(read_only image3d_t in, write_only image2d_array_t out) {
  int4 at = (int4)(get_global_id(0), 1, 2, 0);
  write_imagei(out, at, read_imagei(in, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, at - 1) ^ get_image_dim(in));
}

kernel void rows(read_write image1d_t row, read_only image1d_array_t layers, global int *out) {
  START;
  write_imageui(row, (int)id, read_imageui(row, (int)id) + read_imageui(layers, (int2)(id, 1)));
  PUT(get_image_width(row)), PUT(get_image_array_size(layers));
  PUT(get_image_channel_order(row)), PUT(get_image_channel_data_type(layers));
}

kernel void halves(read_only image1d_buffer_t in, write_only image1d_t out) {
  write_imageh(out, (int)get_global_id(0), read_imageh(in, (int)get_global_id(0)));
}
