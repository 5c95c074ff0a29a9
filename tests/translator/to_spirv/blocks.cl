// Device-side enqueue: a block is its kernel, its literal, and the literal's size and alignment.
// RUN: clang --target=spir64 -cl-std=CL2.0 -O0 -c -emit-llvm %s -o - | lockstep-spirv -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s
// RUN: clang --target=spir -cl-std=CL2.0 -O2 -c -emit-llvm %s -o - | lockstep-spirv | spirv-val

kernel void k(global int *out, queue_t queue) {
  clk_event_t event;
  // CHECK: OpBuildNDRange %struct_ndrange_t %ulong_8 %ulong_2 %ulong_1
  // CHECK: OpEnqueueKernel {{.*}}_block_invoke_kernel %{{[0-9]+}} %uint_24 %uint_8{{$}}
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1, 8, 2), 0, 0, &event, ^{
    *out = 1;
  });
  // CHECK: OpEnqueueKernel {{.*}}_block_invoke_2_kernel %{{[0-9]+}} %uint_16 %uint_8 %{{[0-9]+$}}
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(8),
                 ^(local void *scratch){
                 },
                 64u);
  // CHECK: OpGetKernelWorkGroupSize
  *out = get_kernel_work_group_size(^{
  });
  // CHECK: OpReleaseEvent
  release_event(event);
}
