// What an optimiser may do is no difference, and a fault in the same code still is one.
// RUN: clang -target spir64 -cl-std=CL2.0 -O2 -emit-llvm -c %s -o %t.bc && lockstep diff %s %t.bc --trials 4
// RUN: lockstep diff %s --optimize-round-trip --trials 4
// RUN: sed '/^#pragma unroll 2/d' %s > %t.bare.cl
// RUN: %exits 1 lockstep diff %s %t.bare.cl --kernel unrolled --trials 1 | FileCheck %s --check-prefix=BARE
// BARE: llvm.loop.unroll.count 2 on loop 2 of unrolled
// RUN: sed '/^#pragma nounroll/d' %s | clang -target spir64 -cl-std=CL2.0 -O2 -emit-llvm -c -x cl - -o %t.free.bc
// RUN: %exits 1 lockstep diff %s %t.free.bc --kernel kept --trials 1 | FileCheck %s --check-prefix=AGAINST
// AGAINST: llvm.loop.unroll.disable on loop 1 of kept
// RUN: sed '/^#pragma nounroll/d' %s | clang -target spir64 -O2 -fno-unroll-loops -emit-llvm -S -x cl - -o - \
// RUN:   | sed 's/, !llvm.loop .*//' > %t.rolled.ll
// RUN: %exits 1 lockstep diff %s %t.rolled.ll --kernel survivor --trials 1 | FileCheck %s --check-prefix=SURVIVOR
// SURVIVOR: llvm.loop.unroll.disable on loop 2 of survivor

kernel void unrolled(global uint *p, uint n) {
  uint sum = 0;
#pragma unroll
  for (int i = 0; i < 3; i++)
    sum += p[i] * p[i + 1];
#pragma unroll 2
  for (uint i = 0; i < n % 8; i++)
    sum = sum * 3 + p[i];
#pragma nounroll
  for (uint i = 0; i < n % 4; i++)
    sum = sum * 5 + p[i];
  p[0] = sum;
}

kernel void folded(global uint *p, uint n) {
  uint sum = 0;
#pragma nounroll
  for (uint i = 0; i < n % 50; i++)
    sum += i;
  p[0] = sum;
}

kernel void kept(global uint *p) {
#pragma nounroll
  for (uint i = 0; i < 6; i++)
    p[i] = p[i] * 3 + 1;
}

int product(local int *unset) { return unset[0] * unset[1]; }

kernel void unused(local int *unset, global int *out) {
  product(unset);
  *out = 1;
}

kernel void cleared(global uint *p, uint n) {
  p[8] = n;
#pragma nounroll
  for (uint i = 0; i < n % 8; i++)
    p[i] = 0;
}

kernel void twice(global uint *p) {
#pragma nounroll
  for (uint i = 0; i < 2; i++)
    p[i] = p[i] * 3 + 1;
}

// The first loop becomes a memset, which must not excuse the second for losing its hint.
kernel void survivor(global uint *p, uint n) {
  for (uint i = 0; i < n % 8; i++)
    p[i] = 0;
#pragma nounroll
  for (uint i = 0; i < n % 8 + 1; i++)
    p[i] = p[i] * 3 + 1;
}
