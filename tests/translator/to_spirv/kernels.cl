// A kernel's attributes, argument types and names reach its entry point, which nothing calls.
// RUN: clang --target=spir -cl-std=CL2.0 -cl-kernel-arg-info -O2 -c -emit-llvm %s -o %t.bc
// RUN: lockstep-spirv --preserve-ocl-kernel-arg-type-metadata-through-string %t.bc -o %t.spv
// RUN: spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s

// CHECK: OpMemoryModel Physical32 OpenCL
// CHECK: OpEntryPoint Kernel [[K:%[a-z_0-9]+]] "hinted" %__spirv_BuiltInGlobalInvocationId
// CHECK-DAG: OpExecutionMode [[K]] LocalSize 2 3 4
// CHECK-DAG: OpExecutionMode [[K]] VecTypeHint 262149
// CHECK-DAG: OpString "kernel_arg_type.hinted.float4*,int*,image2d_t,"
// CHECK-DAG: OpString "kernel_arg_type_qual.hinted.restrict const,volatile,,"
// CHECK-DAG: OpDecorate %counts Volatile
// CHECK-DAG: %unused = OpFunctionParameter %_ptr_CrossWorkgroup_v4float
// CHECK-DAG: OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
// CHECK-DAG: OpLoopMerge %{{[0-9]+}} %{{[0-9]+}} DontUnroll
__attribute__((reqd_work_group_size(2, 3, 4), vec_type_hint(float4))) kernel void
hinted(global const float4 *restrict unused, global volatile int *counts,
       write_only image2d_t image) {
#pragma nounroll
  for (size_t i = 0; i < get_global_id(0); i++)
    counts[i] = 1;
}

// The optimiser makes a select of these pipes, which OpSelect cannot take.
kernel void routed(write_only pipe int odd, write_only pipe int even, int x) {
  if (x & 1)
    write_pipe(odd, &x);
  else
    write_pipe(even, &x);
}
