// Vectors that lie in a line come apart and go together as in the interpreter, under any mask.
// RUN: for type in uint4 uint8 uint16 ulong4; do \
// RUN:   %S/Inputs/both %s -DTYPE=$type --global 96 --local 32 u32:1536=random u32:1536 u32:8=iota --print 1; \
// RUN: done
// RUN: %S/Inputs/both %s -DTYPE=uint4 --global 96 --local 32 u32:384=random u32:384 u32:3=iota --print 1 | FileCheck %s
// CHECK: read of 16 bytes at offset 0, past the end of 'shared'
kernel void mix(global const TYPE *in, global TYPE *out, global const uint4 *shared) {
  size_t id = get_global_id(0);
  TYPE x = in[id];
  uint4 factors = *shared;
  x.s0123 = x.s3012 * 3 + x.s1 * factors.y + factors.z * factors.w;
  if (id < 40 || id % 3)
    out[id] = x;
}
