// Two files in any two formats are compared, and the second may be stronger but not weaker.
// RUN: clang -target spir64 -cl-std=CL2.0 -emit-llvm -c %s -o %t.bc && lockstep-spirv %t.bc -o %t.spv
// RUN: lockstep diff %s %t.spv && lockstep diff %t.spv %t.bc && lockstep diff %t.spv
//
// RUN: sed 's/_rte(/_rtz(/' %s > %t.rounding.cl
// RUN: %exits 1 lockstep diff %s %t.rounding.cl > %t.out
// RUN: FileCheck %s --check-prefix=ROUNDING < %t.out
// RUN: sed -n 's/^  replay: //p' %t.out > %t.sh && %exits 1 sh %t.sh > %t.again
// RUN: diff %t.out %t.again
// RUN: %exits 1 lockstep diff %t.spv %t.rounding.cl --global 2 f32:2=1,1.0009 f16:2 --json \
// RUN:   | %python -m json.tool | FileCheck %s --check-prefix=JSON
//
// RUN: sed 's/(CLK_LOCAL_MEM_FENCE)/(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)/' %s > %t.strong.cl
// RUN: lockstep diff %s %t.strong.cl
// RUN: %exits 1 lockstep diff %t.strong.cl %s | FileCheck %s --check-prefix=WEAKER
//
// RUN: sed 's/void k(/void k(int more, /' %s > %t.other.cl
// RUN: %exits 1 lockstep diff %s %t.other.cl | FileCheck %s --check-prefix=OTHER

// ROUNDING: k: differ: argument 1 (out), element {{[0-9]+}}:
// ROUNDING: where: {{.*}}two_files.cl:[[@LINE+14]]:
// ROUNDING: clue: only {{.*}}two_files.cl has vstore_half_rte at [[@LINE+13]]:

// 1.0009 is nearer to 1 + 2^-10 than to 1.
// JSON: "status": "differ"
// JSON: "message": "argument 1{{.*}}, element 1: {{.*}} has 1.001, and {{.*}} has 1;
// JSON: "leg": "second"
// JSON: "position": 1
// JSON: "element": 1

// WEAKER: has a fence ({{.*}}local and global memory) where {{.*}} has a fence ({{.*}}, local memory)
// OTHER: k: differ: the kernel has other parameters

kernel void k(global const float *in, global half *out) {
  vstore_half_rte(in[get_global_id(0)], get_global_id(0), out);
  mem_fence(CLK_LOCAL_MEM_FENCE);
}
