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

// Groups of one batch and of several, with events in a list.
// RUN: for size in 8 600; do for checks in --check=races --threads=1; do \
// RUN:   lockstep run %s --kernel pairs --global 1200 --local $size u16:2400=iota u16:1200 $checks --print 1 \
// RUN:     | xargs | grep -x "$(seq 1 4 4797 | xargs)"; \
// RUN: done; done
kernel void pairs(global ushort *in, global ushort *out) {
  local ushort halves[2][600];
  size_t size = get_local_size(0), first = get_group_id(0) * size, id = get_local_id(0);
  event_t events[2];
  for (int i = 0; i < 2; i++)
    events[i] = async_work_group_strided_copy(halves[i], in + 2 * first + i, size, 2, 0);
  wait_group_events(2, events);
  halves[0][id] += halves[1][id];
  barrier(CLK_LOCAL_MEM_FENCE);
  events[size & 1] = async_work_group_copy(out + first, halves[0], size, 0);
  wait_group_events(1, &events[size & 1]);
}

// RUN: for checks in --check=races --threads=1; do \
// RUN:   %exits 1 lockstep run %s --kernel other_event --global 600 --local 600 u32:8 $checks 2>&1 \
// RUN:     | FileCheck %s --check-prefix=OTHER; \
// RUN: done
kernel void other_event(global uint *in) {
  local uint copy[8];
  event_t first = async_work_group_copy(copy, in, 4, 0);
  event_t second = async_work_group_copy(copy + 4, in, 4, 0);
  event_t chosen = get_local_id(0) < 300 ? first : second;
  // OTHER: async_copies.cl:[[@LINE+2]]:{{.*}} barrier-divergence: an event waited for differs
  // OTHER: work-item 300
  wait_group_events(1, &chosen);
  wait_group_events(1, &second);
}
