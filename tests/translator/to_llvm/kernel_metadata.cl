// A kernel's attributes and arguments come back as the metadata that clang gave them.
// RUN: clang -target spir64 -cl-std=CL2.0 -c -emit-llvm %s -o %t.bc
// RUN: llvm-dis %t.bc -o - | FileCheck %s
// RUN: lockstep-spirv %t.bc -o %t.spv
// RUN: lockstep-spirv -r -S %t.spv -o - | FileCheck %s

// CHECK: define {{.*}}spir_kernel void @k(
// CHECK-DAG: !kernel_arg_addr_space ![[SPACES:[0-9]+]]
// CHECK-DAG: !kernel_arg_access_qual ![[ACCESS:[0-9]+]]
// CHECK-DAG: !kernel_arg_type ![[TYPES:[0-9]+]]
// CHECK-DAG: !kernel_arg_type_qual ![[QUALIFIERS:[0-9]+]]
// CHECK-DAG: !reqd_work_group_size ![[SIZE:[0-9]+]]
// CHECK-DAG: !vec_type_hint ![[HINT:[0-9]+]]
// CHECK: {{^}}attributes #0
// CHECK-DAG: ![[SPACES]] = !{i32 1, i32 3, i32 1, i32 0}
// CHECK-DAG: ![[ACCESS]] = !{!"none", !"none", !"write_only", !"none"}
// CHECK-DAG: ![[TYPES]] = !{!"float*", !"int*", !"image2d_t", !"uchar"}
// CHECK-DAG: ![[QUALIFIERS]] = !{!"restrict", !"volatile", !"", !""}
// CHECK-DAG: ![[SIZE]] = !{i32 8, i32 4, i32 1}
// CHECK-DAG: ![[HINT]] = !{<4 x float> {{undef|poison}}, i32 {{[01]}}}
__attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(float4))) kernel void
k(global float *restrict a, volatile local int *b, write_only image2d_t image, uchar c) {
  *a = *b + c;
}
