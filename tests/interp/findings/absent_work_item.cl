// What a shuffle takes from a work-item that is not there is undefined.
// RUN: %exits 1 lockstep run %s --kernel past_the_end --global 4 --local 4 i32:4 --check uninit 2>&1 \
// RUN:   | FileCheck %s
// RUN: lockstep run %s --kernel guarded --global 4 --local 4 i32:4 --check uninit \
// RUN:   | FileCheck %s --check-prefix=GUARDED
// CHECK: error: uninitialized
// CHECK: work-item 3
// CHECK: note: it comes from this read of a work-item that does not take part
// GUARDED: out (i32:4): 1 2 3 -1

kernel void past_the_end(global int *out) {
  int i = get_local_id(0);
  out[i] = sub_group_shuffle_down(i, 1);
}

kernel void guarded(global int *out) {
  int i = get_local_id(0);
  char next = sub_group_shuffle_down((char)i, 1);
  out[i] = i < 3 ? next : -1;
}
