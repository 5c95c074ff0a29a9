// Where pointers are untyped, the instructions that need a pointee still get one.
// REQUIRES: current-spirv, llvm-22+
// RUN: clang -target spir64 -cl-std=CL2.0 -O2 -emit-llvm -c %s -o %t.bc
// RUN: lockstep-spirv --spirv-ext=+SPV_KHR_untyped_pointers %t.bc -o %t.spv
// RUN: spirv-val %t.spv
// RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s

// CHECK: call {{.*}} @_Z6vload4mPU3AS4Kf(
// CHECK: call {{.*}} @_Z12vstore_half4
kernel void vectors(global float *in, global half *out) { vstore_half4(vload4(1, in), 1, out); }

// CHECK: call {{.*}} @__read_pipe_2(
// CHECK: call {{.*}} @__write_pipe_4(
kernel void pipes(read_only pipe int in, write_only pipe int out) {
  int packet;
  read_pipe(in, &packet);
  write_pipe(out, reserve_write_pipe(out, 1), 0, &packet);
}

// CHECK: call {{.*}} @_Z11atomic_xchgPU3AS4Vii(
kernel void flags(global atomic_flag *flag) { atomic_flag_test_and_set(flag); }

// CHECK: call {{.*}} @__enqueue_kernel_{{.*}}varargs(
kernel void enqueues(global int *out) {
  void (^block)(local void *) = ^(local void *scratch) {
    *out = 1;
  };
  enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), block, 4u);
}
