// RUN: lockstep run %s --kernel reverse --global 4 --local 4 u32:8=iota u32:12 --check all --print 1 | FileCheck %s
// RUN: %exits 1 lockstep run %s --kernel differing --global 4 --local 4 u32:8 2>&1 | FileCheck %s --check-prefix=DIFFERS
// RUN: %exits 1 lockstep run %s --kernel partial --global 4 --local 4 u32:8 2>&1 | FileCheck %s --check-prefix=PARTIAL
// RUN: %exits 1 lockstep run %s --kernel forgotten --global 4 --local 4 u32:8 2>&1 | FileCheck %s --check-prefix=FORGOTTEN
// RUN: %exits 1 lockstep run %s --kernel reverse --global 4 --local 4 u32:7 u32:12 2>&1 | FileCheck %s --check-prefix=OUTSIDE

// CHECK: 7 0 0 5 0 0 3 0 0 1 0 0
kernel void reverse(global uint *in, global uint *out) {
  local uint odd[4], reversed[4];
  event_t event = async_work_group_copy(odd, in + 1, 1, 0);
  // OUTSIDE: async_copies.cl:[[@LINE+1]]:{{.*}} out-of-bounds
  event = async_work_group_strided_copy(odd + 1, in + 3, 3, 2, event);
  wait_group_events(1, &event);
  reversed[get_local_id(0)] = odd[3 - get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_strided_copy(out, reversed, 4, 3, 0);
  wait_group_events(1, &event);
}

kernel void differing(global uint *in) {
  local uint copy[4];
  // DIFFERS: async_copies.cl:[[@LINE+1]]:{{.*}} barrier-divergence: the source of an async copy differs
  event_t event = async_work_group_copy(copy, in + get_local_id(0), 4, 0);
  wait_group_events(1, &event);
}

kernel void partial(global uint *in) {
  local uint copy[4];
  if (get_local_id(0) < 2) {
    // PARTIAL: async_copies.cl:[[@LINE+1]]:{{.*}} barrier-divergence
    event_t event = async_work_group_copy(copy, in, 4, 0);
    wait_group_events(1, &event);
  }
}

kernel void forgotten(global uint *in) {
  local uint copy[8];
  // FORGOTTEN-NOT: error
  event_t event = async_work_group_copy(copy, in, 4, 0);
  // FORGOTTEN: async_copies.cl:[[@LINE+1]]:{{.*}} invalid-access: the work-group ended without waiting
  async_work_group_copy(copy + 4, in, 4, 0);
  wait_group_events(1, &event);
}
