// Compiled atomics serve their lanes in the interpreter's order, and leave faults to it.
// RUN: %S/Inputs/both %s --kernel tickets --global 600 --local 300 u32:600=random u32:64 u64:8 u32:600 \
// RUN:   --print 1 --print 2 --print 3
kernel void tickets(global const uint *in, global uint *words, global atomic_ulong *longs,
                    global uint *out) {
  local uint counts[8];
  if (get_local_id(0) < 8)
    counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint x = in[get_global_id(0)], seen = 0, old;
  if (x & 256)
    seen = atomic_inc(words + x % 8) * 3 + atomic_sub(words + x / 8 % 8, x);
  seen = seen * 3 + atomic_max((global int *)words + 8 + x % 8, x);
  seen = seen * 3 + atomic_xor(counts + x % 8, x);
  seen = seen * 3 + atomic_fetch_min(longs + x % 8, x) + atomic_fetch_add(longs + x / 8 % 8, (ulong)x);
  volatile global uint *sum = words + 16 + x % 4;
  do
    old = *sum;
  while (atomic_cmpxchg(sum, old, as_uint(as_float(old) + (x >> 9))) != old);
  sum = words + 20;
  do
    old = *sum;
  while (atomic_cmpxchg(sum, old, old * 5 + seen) != old);
  out[get_global_id(0)] = seen ^ old;
}

// RUN: %S/Inputs/both %s --kernel overrun --global 100 --local 100 u32:45=1 u32:100 --print 0 --print 1 | FileCheck %s
// CHECK: atomic update of 4 bytes at offset 180, past the end
// CHECK: 10 times in all
kernel void overrun(global uint *bins, global uint *out) {
  uint id = get_global_id(0);
  out[id] = atomic_add(bins + id / 2, id * get_num_groups(0) + 1);
}

// A loop that changes memory only with an atomic is not taken for an endless one.
// RUN: %S/Inputs/both %s --kernel counting --global 16 --local 16 u32:16 --print 0 | FileCheck %s --check-prefix=COUNT
// COUNT: {{^(20001 ){15}20001$}}
kernel void counting(global uint *counts) {
  while (atomic_inc(counts + get_global_id(0)) < 20000) {}
}

// A retry loop leaves in memory what it has computed, down to which of two NaNs a sum gives.
// RUN: %S/Inputs/both %s --kernel nans --global 4 --local 4 u32:4=0x7fc00001 u32:9=0x7fc00002 u32:4 --print 2 \
// RUN:   | FileCheck %s --check-prefix=NANS
// NANS: {{^}}3 3 3 3{{$}}
kernel void nans(global const float *in, volatile global uint *sums, global uint *matches) {
  uint id = get_global_id(0), old, new;
  float x = in[id];
  do
    old = sums[id], new = as_uint(x + as_float(old));
  while (atomic_cmpxchg(sums + id, old, new) != old);
  matches[id] = sums[id] == new;
  do
    old = sums[4 + id], new = as_uint(as_float(old) + x);
  while (atomic_cmpxchg(sums + 4 + id, old, new) != old);
  matches[id] += sums[4 + id] == new;
  do
    old = sums[8], new = as_uint(x + as_float(old));
  while (atomic_cmpxchg(sums + 8, old, new) != old);
  barrier(CLK_GLOBAL_MEM_FENCE);
  matches[id] += sums[8] == new;
}
