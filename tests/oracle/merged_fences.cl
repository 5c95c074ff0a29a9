// One fence may stand for two neighbours, but not for two with a store between them.
// RUN: sed '/(CLK.*); ..neighbour$/d' %s > %t.merged.cl && lockstep diff %s %t.merged.cl --trials 1
// RUN: sed '/(CLK.*); ..apart$/d' %t.merged.cl > %t.dropped.cl
// RUN: %exits 1 lockstep diff %s %t.dropped.cl --trials 1 | FileCheck %s
// CHECK: has a fence (release, {{.*}}) that {{.*}} lacks

kernel void k(global int *p) {
  p[0] = 1;
  write_mem_fence(CLK_GLOBAL_MEM_FENCE); //apart
  p[1] = 2;
  write_mem_fence(CLK_GLOBAL_MEM_FENCE);
  write_mem_fence(CLK_GLOBAL_MEM_FENCE); //neighbour
  p[2] = 3;
}
