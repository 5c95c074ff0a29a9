// Launches that the race check divides among threads, or proves free of races before they run.
// RUN: %python %S/Inputs/strided.py 60

// RUN: check() { lockstep run %s --check races --global 131072 --local 64 i32:131072 --kernel "$@"; }
// RUN: for kernel in late_write mixed_sizes; do for threads in 1 4; do \
// RUN:   %exits 1 bash -c "$(declare -f check); check $kernel --threads $threads" 2> %t.$kernel.$threads; \
// RUN: done; diff %t.$kernel.1 %t.$kernel.4; done
// RUN: FileCheck %s < %t.late_write.4

// A read is judged late, once the write comes. Of all the groups that race, the first is shown.
// CHECK: threads.cl:[[@LINE+9]]:{{.*}} data-race{{.*}} write of 'tile' at byte 4 races with a read
// CHECK: (local 1 of group 700); 1348 times in all
// CHECK: threads.cl:[[@LINE+5]]:{{.*}} the other access is this read
kernel void late_write(global int *out) {
  local int tile[64];
  tile[get_local_id(0)] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = tile[get_local_id(0) ^ 1];
  if (get_group_id(0) >= 700 && get_local_id(0) == 1)
    tile[1] = 2;
}

// The count of a race does not depend on what the thread's earlier groups did with the memory.
kernel void mixed_sizes(global int *out) {
  local int word;
  word = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0 && get_group_id(0) % 3 == 0)
    ((local char *)&word)[1] = 0;
}

// Nor does the work-item that is blamed for a counter that was never cleared.
// RUN: %exits 1 lockstep run %s --kernel slow_first --check races,uninit --threads 4 --global 65536 --local 64 \
// RUN:   u32:1=undefined u32:65536 2>&1 | grep 'work-item 0 (local 0 of group 0)$'
kernel void slow_first(global uint *counter, global uint *out) {
  uint x = get_global_id(0);
  for (int i = 0; get_group_id(0) == 0 && i < 300000; i++)
    x = x * x + i;
  out[get_global_id(0)] = x;
  atomic_inc(counter);
}
