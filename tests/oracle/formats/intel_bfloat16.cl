// cl_intel_bfloat16_conversions rounds to the nearest even: 257 and 259 lie halfway.
// REQUIRES: current-spirv, llvm-19+
// RUN: lockstep run %s --global 1 f32:2=257,259 u16:2 --print 0 --print 1 | FileCheck %s
// RUN: lockstep diff %s
// CHECK: 256 260
// CHECK-NEXT: 17280 17282
kernel void k(global float2 *values, global ushort2 *bits) {
  const size_t id = get_global_id(0);
  bits[id] = intel_convert_bfloat162_as_ushort2(values[id]);
  values[id].x = intel_convert_as_bfloat16_float(bits[id].x);
  values[id].y = intel_convert_as_bfloat16_float(bits[id].y);
}
