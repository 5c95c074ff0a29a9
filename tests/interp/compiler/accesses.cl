// Compiled reads and writes of members and pixels give what machine code gives, up to the last byte
// of a buffer, and find the first byte beyond it.
// RUN: same() { %S/../support/against_native %s "$@" --compile; }
// RUN: beyond() { %S/Inputs/both %s --print 1 --kernel "$@"; }

// RUN: same members --global 100 --local 100 u32:500=random u8:700=random
// RUN: beyond members --global 64 --local 64 u32:318=random u8:444 | FileCheck %s
// CHECK-DAG: read of 4 bytes at offset 1272, past the end of 'in'
// CHECK-DAG: write of 1 byte at offset 444, past the end of 'out'
kernel void members(global const uint *in, global uchar *out) {
  const int i = get_global_id(0);
  out[i * 7 + 3] = in[i * 5 + 3];
  if (i % 19)
    out[i * 7] = as_uint(vload4(0, (global const uchar *)in + i * 3)) % 251;
}

// Each of these reads ends with its buffer, and the smallest buffer is less than a word.
// RUN: same pixels --global 64 u8:33=random u32:192 u32=33
// RUN: same pixels --global 64 u8:4=random u32:192 u32=4
// RUN: same pixels --global 64 u8:3=random u32:192 u32=3
// RUN: beyond pixels --global 64 u8:33=random u32:192 u32=34 | FileCheck %s --check-prefix=PIXELS
// PIXELS-DAG: read of 3 bytes at offset 31, past the end of 'in'
// PIXELS-DAG: read of 2 bytes at offset 32, past the end of 'in'
kernel void pixels(global const uchar *in, global uint *out, uint size) {
  const uint i = get_global_id(0), hash = i * 2654435761u >> 8;
  const uchar3 three = vload3(0, in + hash % (size - 2));
  const uchar2 two = vload2(0, in + hash % (size - 1));
  ushort2 wide = 0;
  if (size >= 4)
    wide = vload2(0, (global const ushort *)in + hash % (size / 2 - 1));
  out[3 * i] = three.x + 300 * three.y + 90000 * three.z;
  out[3 * i + 1] = two.x + 300 * two.y;
  out[3 * i + 2] = wide.x + 3 * wide.y;
}
