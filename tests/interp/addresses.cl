// Each way that addresses can lie over the lanes, and each layout of memory.
// RUN: %S/support/against_native %s patterns --global 40,24 --local 16,16 --offset 3,1 u32:8192=random u32:4096
// RUN: %S/support/against_native %s patterns --global 40,24 --local 2,3 u32:8192=random u32:4096 --address-bits 32
// RUN: %S/support/against_native %s vectors --global 300 u32:8192=random u32:8192
// RUN: %S/support/against_native %s wrapping_index --global 256 u32:256=random u32:256 u32=4294967200
// RUN: %S/support/against_native %s pointers --global 256 u32:512=random u32:256
// RUN: %S/support/against_native %s pointers --global 256 u32:512=random u32:256 --address-bits 32
// RUN: %S/support/against_native %s private_layout --global 300 u32:300=random u32:300
// RUN: %S/support/against_native %s tiny_groups --global 1500 --local 6 u32:1500=random u32:1500 local:24
// RUN: %S/support/against_native %s tiny_groups --global 1024 --local 16 u32:1024=random u32:1024 local:64
// RUN: %S/support/against_native %s tiny_tiles --global 60,12 --local 3,2 u32:720=random u32:720
// RUN: %S/support/against_native %s tiny_tiles --global 20,12 --local 1,4 u32:720=random u32:720
// RUN: %S/support/against_native %S/Inputs/every_handler.cl every_handler --global 860 --local 300 u64:860=random u64:55040 local:1200 -DNO_NANS

// An overrun is caught although it lands in another buffer, or in another group's local memory.
// RUN: %exits 1 lockstep run %s --kernel into_neighbour --global 64 u32:64 u32:64 2>&1 | FileCheck %s --check-prefix=NEIGHBOUR
// RUN: %exits 1 lockstep run %s --kernel into_neighbour --global 64 u32:64 u32:64 --address-bits 32 2>&1 | FileCheck %s --check-prefix=NEIGHBOUR
// RUN: %exits 1 lockstep run %s --kernel tiny_groups --global 1024 --local 8 u32:1024=random u32:1024 local:28 2>&1 | FileCheck %s --check-prefix=LOCAL
// RUN: %exits 1 lockstep run %s --kernel tiny_divergence --global 1024 --local 8 u32:1024 2>&1 | FileCheck %s --check-prefix=DIVERGENCE

kernel void patterns(global const uint *in, global uint *out) {
  int x = get_global_id(0), y = get_global_id(1);
  uint sum = in[y * 64 + x] + in[x * 64 + y] * 3 + in[y] * 5 + in[4000 - x] * 7;
  if (x > 4 && y > 1) sum += in[(y - 2) * 64 + x - 5] + in[in[x + y] % 8192];
  out[y * 64 + x] = sum + get_group_id(0) + get_local_id(0) * 100 + get_local_linear_id();
}

kernel void vectors(global const uint *in, global uint *out) {
  size_t i = get_global_id(0);
  uint16 wide = ((global const uint16 *)in)[i];
  uchar8 bytes = vload8(in[i] % 100, (global const uchar *)in + 1);
  short4 shorts = ((global const short4 *)in)[i * 2];
  if (in[i] % 3) wide.s1357 += vload3(i, in).xyzx + convert_uint4(shorts);
  vstore16(wide.sfedcba9876543210, i, out + 1);
  if (in[i] % 7) ((global uchar8 *)(out + 6000))[299 - i] = bytes.s70615243;
}

// The index wraps round in the middle of the batch.
kernel void wrapping_index(global const uint *in, global uint *out, uint bias) {
  uint i = get_global_id(0);
  if (i >= 96) out[i] = in[i + bias];
}

typedef struct { global const uint *from; uint count; } slice;

kernel void pointers(global const uint *in, global uint *out) {
  local uint table[256];
  uint own[3] = {1, 2, 3}, i = get_global_id(0), sum = 0;
  table[get_local_id(0)] = i;
  slice slices[2] = {{in + i, 3}, {in + 2 * i, 2}}, chosen = slices[in[i] & 1];
  for (global const uint *at = chosen.from; at < chosen.from + chosen.count; at++) sum += *at;
  const uint *anywhere = i % 3 == 0 ? (const uint *)&own[in[i] % 3]
                       : i % 3 == 1 ? (const uint *)&table[get_local_id(0)] : (const uint *)&in[i];
  out[i] = sum + *anywhere + (to_local(anywhere) != 0) + *(global const uint *)((size_t)in + i * 4);
}

kernel void private_layout(global const uint *in, global uint *out) {
  union { ulong longs[4]; uint words[8]; ushort shorts[16]; uchar bytes[32]; } mixed = {{0}};
  struct __attribute__((packed)) { uchar tag; ulong value; } packed[3] = {0};
  uint x = in[get_global_id(0)];
  for (uint k = 0; k < 5 + in[0] % 2; k++, x = x * 69069 + 1) {
    mixed.longs[x >> 30] += x * 0x100000001UL;
    mixed.bytes[x >> 27] ^= mixed.shorts[k];
    mixed.shorts[k + 3] += mixed.words[x >> 29];
    packed[x % 3].value += mixed.longs[k & 3];
  }
  out[get_global_id(0)] = mixed.words[x & 7] + (packed[1].value >> 20);
}

// Groups this small share a batch, and these go round the loop different numbers of times.
kernel void tiny_groups(global const uint *in, global uint *out, local uint *part) {
  local uint first;
  uint l = get_local_id(0), n = get_local_size(0);
  // LOCAL: addresses.cl:[[@LINE+1]]:{{.*}} out-of-bounds: write of 4 bytes at offset 28, past the end of 'part' (28 bytes)
  part[l] = in[get_global_id(0)];
  if (l == 0) first = get_group_id(0) % 5;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint round = 0; round < first; round++) {
    uint next = part[(l + 1) % n];
    barrier(CLK_LOCAL_MEM_FENCE);
    part[l] += next;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = part[l] + part[0];
}

kernel void tiny_tiles(global const uint *in, global uint *out) {
  local uint tile[6];
  size_t l = get_local_linear_id(), count = get_local_size(0) * get_local_size(1);
  tile[l] = in[get_global_linear_id()] + get_group_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = tile[count - 1 - l];
}

kernel void tiny_divergence(global uint *out) {
  // DIVERGENCE: barrier-divergence: only 7 of the work-group's 8 work-items
  // DIVERGENCE: work-item 83 (local 3 of group 10)
  if (get_global_id(0) != 83) barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void into_neighbour(global uint *a, global uint *b) {
  // NEIGHBOUR: addresses.cl:[[@LINE+1]]:{{.*}} out-of-bounds: write of 4 bytes {{.*}} 'a' (256 bytes)
  a[((size_t)b - (size_t)a) / 4 + get_global_id(0)] = 1;
}
