// Blocks come back in the form that clang lowers them to, which translates again.
// RUN: clang -target spir64 -cl-std=CL2.0 -O0 -c -emit-llvm %s -o %t.bc
// RUN: lockstep-spirv %t.bc -o %t.spv
// RUN: lockstep-spirv -r -S --spirv-target-env=CL2.0 %t.spv -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: lockstep-spirv %t.ll -o %t.again.spv
// RUN: spirv-val %t.again.spv

kernel void k(global int *out) {
  queue_t queue = get_default_queue();
  clk_event_t before = create_user_event(), after;
  // CHECK: @_Z10ndrange_1Dmmm({{.*}}, i64 0, i64 8, i64 4)
  ndrange_t range = ndrange_1D(8, 4);
  // CHECK: @__enqueue_kernel_basic(
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, ^{ *out = 1; });
  // CHECK: @__enqueue_kernel_events_varargs({{.*}}_block_invoke_2_kernel{{.*}}, i32 1,
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, 1, &before, &after,
                 ^(local void *scratch) { *out = 2; }, 64u);
  // CHECK: @__get_kernel_work_group_size_impl(
  *out = get_kernel_work_group_size(^{ *out = 3; });
}
