#ifndef ORDER
#define ORDER memory_order_seq_cst
#endif

// Each work-item raises its own flag, and then looks at the other's.
kernel void look(global atomic_int *flags, global int *seen) {
  int me = get_global_id(0);
  atomic_store_explicit(&flags[me], 1, memory_order_relaxed);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, ORDER, memory_scope_device);
  seen[me] = atomic_load_explicit(&flags[1 - me], memory_order_relaxed);
}
