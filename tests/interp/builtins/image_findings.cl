// RUN: lockstep run %s --kernel copy --global 4,2 image:r:f32:4x2=iota image:r:f32:4x2 --print 1 | FileCheck %s
// RUN: %exits 1 lockstep run %s --kernel copy --global 4,2 image:r:f32:3x2 image:r:f32:4x1 2>&1 | FileCheck %s --check-prefix=OUTSIDE
// RUN: %exits 1 lockstep run %s --kernel copy --global 4,2 image:r:u32:4x2 image:r:f32:4x2 2>&1 | FileCheck %s --check-prefix=KIND
// RUN: lockstep run %s --kernel choose --global 6 image:r:f32:2=1,2 image:r:f32:2=10,20 f32:6 --print 2 | FileCheck %s --check-prefix=CHOSEN

// CHECK: 0 1 2 3 4 5 6 7
kernel void copy(read_only image2d_t in, write_only image2d_t out) {
  int2 place = (int2)(get_global_id(0), get_global_id(1));
  // OUTSIDE: image_findings.cl:[[@LINE+2]]:{{.*}} out-of-bounds: read at (3, 0) in an image of 3 by 2
  // KIND: image_findings.cl:[[@LINE+1]]:{{.*}} invalid-access: an image of integers is used as one of floats
  float4 texel = read_imagef(in, place);
  // OUTSIDE: image_findings.cl:[[@LINE+1]]:{{.*}} out-of-bounds: write at (0, 1) in an image of 4 by 1
  write_imagef(out, place, texel);
}

// Neighbouring work-items use different images, and one uses none.
// CHOSEN: 10 2 20 0 20 2
kernel void choose(read_only image1d_t odd, read_only image1d_t even, global float *out) {
  const sampler_t sampler = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  int i = get_global_id(0);
  if (i != 3)
    out[i] = i % 2 ? read_imagef(odd, sampler, i).x : read_imagef(even, sampler, i).x;
}
