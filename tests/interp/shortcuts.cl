// What the interpreter does in a shorter way than the source says gives the same results.
// RUN: same() { %S/support/against_native %s "$@"; }
// RUN: lowered() { lockstep inspect --lowered %s --kernel "$@"; }

// A copy that never changes is not made.
// RUN: same tables --global 300 u32:300=random u32:300
// RUN: same tables --global 300 u32:300=random u32:300 --address-bits 32
// RUN: lowered tables | not grep private
// RUN: same changed --global 300 u32:300=random u32:300
// RUN: same by_value --global 300 u32:300=random u32:300 struct:u32x4=1,2,3,4/u32x4=5,6,7,8
// RUN: lowered by_value | grep -v '^  [0-9]' | not grep private
// RUN: same changed_source --global 300 u32:300=random u32:300 struct:u32x4=1,2,3,4/u32x4=5,6,7,8

// RUN: %exits 1 lockstep run %s --kernel overrun --global 5 u32:5 2>&1 | FileCheck %s --check-prefix PAST
// RUN: %exits 1 lockstep run %s --kernel too_early --global 2 u32:2 --check uninit 2>&1 | grep uninitialized
// PAST: out-of-bounds{{.*}} at offset 16, past the end of 'table' (16 bytes)

// A loop that retries a compare-exchange becomes one atomic, unless its rounds can be told apart.
// RUN: test "$(lockstep run %s --kernel sums --global 1000 f32:1000=iota f32:3 --print 1 | xargs)" = '499500 499500 999'
// RUN: lowered sums | not grep loop
// RUN: same formulas --global 300 --local 300 --threads 1 u32:300=random u64:310=1
// RUN: lowered formulas | not grep loop
// RUN: same tickets --global 64 --local 64 --threads 1 u32:1 u32:64
// RUN: test "$(lockstep run %s --kernel in_turn --global 64 --local 64 u32:1 u32:64 --print 1 | xargs)" = "$(seq 63 -1 0 | xargs)"
// RUN: test "$(lockstep run %s --kernel doubles --global 8 u32:2=1 --print 0 | xargs)" = '256 256'

// Rows of small work-groups share a batch.
// RUN: for kernel in ids ids_with_barrier; do \
// RUN:   same $kernel --global 1,1000 --local 1,1 u32:1 u32:1000; \
// RUN:   same $kernel --global 6,330 --local 2,3 --offset 5,7 u32:1 u32:1980; \
// RUN:   same $kernel --global 3,4,100 --local 1,2,1 u32:1 u32:1200; \
// RUN:   same $kernel --global 1,1,999 --local 1,1,3 u32:1 u32:999; \
// RUN:   same $kernel --global 2,300,3 --local 1,1,2 u32:1 u32:1800; \
// RUN: done
// RUN: %exits 1 lockstep run %s --kernel ids --global 3,100 --local 1,1 u32:1 u32:298 2>&1 | FileCheck %s --check-prefix ROW
// ROW: work-item 1,99 (local 0,0 of group 1,99); 2 times

#define TEN(n) n, n * 3, n + 7, n * 5, n + 1, n * 9, n + 2, n * 7, n + 4, n * 11
#define HUNDRED(n) TEN(n), TEN(2 * n), TEN(3 * n), TEN(4 * n), TEN(5 * n), TEN(6 * n), TEN(7 * n), TEN(8 * n), TEN(9 * n), TEN(10 * n)

uint short_table(uint x) {
  const uchar table[] = {TEN(3)};
  return table[x % 10];
}

uint long_table(uint x) {
  uint table[] = {HUNDRED(1), HUNDRED(2), HUNDRED(3), HUNDRED(4), HUNDRED(5), 6};
  return table[x % 501];
}

kernel void tables(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
  for (uint round = 0; round < in[0] % 2 + 3; round++)
    x += short_table(x) + long_table(x >> 8);
  out[get_global_id(0)] = x;
}

kernel void changed(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)], table[] = {TEN(5)};
  table[x % 10] = x;
  out[get_global_id(0)] = table[x / 16 % 10];
}

typedef struct { uint words[4]; } row;
typedef struct { row low, high; } __attribute__((aligned(16))) rows;

uint pick(row from, uint x) { return from.words[x % 4]; }

kernel void by_value(global const uint *in, global uint *out, rows given) {
  uint x = in[get_global_id(0)];
  out[get_global_id(0)] = pick(given.low, x) * 100 + pick(given.high, x >> 2);
}

kernel void changed_source(global const uint *in, global uint *out, rows given) {
  uint x = in[get_global_id(0)];
  given.low.words[1] = x;
  out[get_global_id(0)] = pick(given.low, x);
}

kernel void overrun(global uint *out) {
  const uint table[] = {2, 3, 5, 7}, *first = table;
  out[get_global_id(0)] = first[get_global_id(0)];
}

constant row primes = {{2, 3, 5, 7}};

kernel void too_early(global uint *out) {
  row copy;
  if (get_global_id(0))
    copy = primes;
  out[get_global_id(0)] = copy.words[get_global_id(0)];
}

kernel void sums(global const float *in, global atomic_float *out) {
  float x = in[get_global_id(0)], old;
  volatile global uint *bits = (volatile global uint *)out;
  do
    old = as_float(*bits);
  while (atomic_cmpxchg(bits, as_uint(old), as_uint(x + old)) != as_uint(old));
  old = 0;
  while (!atomic_compare_exchange_weak(out + 1, &old, old + x)) {}
  old = atomic_load(out + 2);
  while (!atomic_compare_exchange_weak(out + 2, &old, fmax(old, x))) {}
}

kernel void tickets(volatile global uint *next, global uint *out) {
  uint old, new;
  do {
    old = *next;
    new = old + 3;
  } while (atomic_cmpxchg(next, old, new) != old);
  out[old / 3] = old * 1000 + new;
}

// No atomic has these operations, and the order shows in their results.
kernel void formulas(global const uint *in, volatile global ulong *out) {
  uint x = in[get_global_id(0)], old, new;
  volatile global uint *word = (volatile global uint *)out + x % 8;
  do {
    old = *word;
    new = min(old * 3 + x, 0xf0000000) ^ old >> 7;
  } while (atomic_cmpxchg(word, old, new) != old);
  ulong seen = out[4];
  while (!atomic_compare_exchange_weak((volatile global atomic_ulong *)out + 4, &seen,
                                       seen * (x | 1) + (uint)seen)) {}
  out[10 + get_global_id(0)] = upsample(old, new) ^ seen;
}

// The loop waits for one value, so it is no addition.
kernel void in_turn(volatile global uint *turn, global uint *out) {
  uint own = 63 - get_global_id(0), seen;
  do
    seen = atomic_cmpxchg(turn, own, own + 1);
  while (seen != own);
  out[get_global_id(0)] = seen;
}

// What is added is read anew in each round.
kernel void doubles(volatile global uint *out) {
  uint old;
  do
    old = *out;
  while (atomic_cmpxchg(out, old, old + *out) != old);
  global atomic_uint *second = (global atomic_uint *)out + 1;
  old = atomic_load(second);
  while (!atomic_compare_exchange_weak(second, &old, old + atomic_load(second))) {}
}

uint all_ids(void) {
  uint hash = get_local_linear_id();
  for (uint d = 0; d < 3; d++)
    hash = ((hash * 31 + get_global_id(d)) * 31 + get_local_id(d)) * 31 + get_group_id(d);
  return hash;
}

kernel void ids(global uint *unused, global uint *out) { out[get_global_linear_id()] = all_ids(); }

kernel void ids_with_barrier(global uint *unused, global uint *out) {
  local uint first;
  if (get_local_linear_id() == 0)
    first = all_ids();
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_linear_id()] = all_ids() * 7 + first;
}
