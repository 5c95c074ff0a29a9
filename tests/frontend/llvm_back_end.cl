// LLVM's own back end leaves some builtins as imports, indexes a struct's first member with a null
// constant, and passes printf an array.
// REQUIRES: llvm-22
// RUN: clang --target=spirv64 -cl-std=CL2.0 -O0 -c %s -o %t.spv
// RUN: lockstep run %t.spv --global 4 i32:4 --check all 2>&1 | FileCheck %s
// RUN: clang --target=spirv64 -cl-std=CL2.0 -O2 -c %s -o %t.spv
// RUN: lockstep run %t.spv --global 4 i32:4 --check all 2>&1 | FileCheck %s
// RUN: lockstep diff %t.spv --global 4 i32:4

// CHECK-NOT: {{warning|error}}
// CHECK: first 40
// CHECK-NEXT: 4 -7 3 40

struct pair {
  int first, second;
};

kernel void k(global int *out) {
  const int i = get_global_id(0);
  atomic_inc(out);
  atomic_min(out + 1, -4 - i);
  atomic_max(out + 2, i);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  if (i == 0) {
    struct pair pair = {i + 40, 2};
    atomic_xchg(out + 3, pair.first);
    printf("first %d\n", pair.first);
  }
}
