// OpenCL C may be contracted or not, so it agrees with either compilation of itself.
// RUN: clang -target spir64 -cl-std=CL2.0 -ffp-contract=on -emit-llvm -c %s -o %t.on.bc
// RUN: clang -target spir64 -cl-std=CL2.0 -ffp-contract=off -emit-llvm -c %s -o %t.off.bc
// RUN: lockstep-spirv %t.on.bc -o %t.on.spv
// RUN: lockstep diff %s %t.on.bc && lockstep diff %s %t.on.spv && lockstep diff %s %t.off.bc
// RUN: lockstep diff %t.on.spv %s
// RUN: %exits 1 lockstep diff %t.off.bc %t.on.bc

kernel void k(global float *x, float a) {
  x[get_global_id(0)] = a * x[get_global_id(0)] + 1.1f;
}
