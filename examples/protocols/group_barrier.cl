// A barrier between work-groups that all run at once. Each work-item writes a value, and after the
// barrier reads the one from the next work-group.
//
//   lockstep explore group_barrier.cl --global 6 --local 2 u32:1 i32:6 i32:6
void wait_for_all_groups(global atomic_uint *arrived) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
    atomic_fetch_add_explicit(arrived, 1, memory_order_relaxed);
    while (atomic_load_explicit(arrived, memory_order_relaxed) < get_num_groups(0)) {}
    atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void rotate_values(global atomic_uint *arrived, global int *values, global int *out) {
  size_t i = get_global_id(0);
  values[i] = 10 * (i + 1);
  wait_for_all_groups(arrived);
  out[i] = values[(i + get_local_size(0)) % get_global_size(0)];
}
