// Fences on the right side of a relaxed atomic give it their order.
// RUN: clang -target spir64 -cl-std=CL2.0 -emit-llvm -c %s -o %t.bc && lockstep-spirv %t.bc -o %t.spv
// RUN: lockstep-spirv -r --spirv-target-env=CL1.2 %t.spv -o %t.back.bc
// RUN: lockstep diff %t.spv %t.back.bc
//
// RUN: sed 's/^#define CHANGED 0/#define CHANGED 1/' %s > %t.cl
// RUN: %exits 1 lockstep diff %s %t.cl | FileCheck %s
#define CHANGED 0
#define FENCE(scope) \
  CHANGED ? atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, scope) : (void)0
#define STORE(flag) \
  atomic_store_explicit(flag, 1, CHANGED ? memory_order_relaxed : memory_order_release)

// CHECK: before: agree
kernel void before(global atomic_int *flag) {
  FENCE(memory_scope_device);
  STORE(flag);
}

// CHECK: after: differ
kernel void after(global atomic_int *flag) {
  STORE(flag);
  FENCE(memory_scope_device);
}

// CHECK: too_narrow: differ
kernel void too_narrow(global atomic_int *flag) {
  FENCE(memory_scope_work_group);
  STORE(flag);
}

// CHECK: sequential: agree
kernel void sequential(global atomic_int *count) {
  atomic_fetch_add(count, 1);
}
