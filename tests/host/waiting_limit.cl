// A deadlock among the work-groups that have started says so if others had no room to start.
// RUN: %exits 1 lockstep run %s --global 1100 --local 1 i32:1 --check races 2>&1 | FileCheck %s
// CHECK: not checked: whether the kernel would end {{.*}} of 1100 wait, which is the limit

kernel void meet(global int *arrived) {
  atomic_inc(arrived);
  while (atomic_or(arrived, 0) < get_num_groups(0)) {}
}
