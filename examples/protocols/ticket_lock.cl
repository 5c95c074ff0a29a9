// A ticket lock. Each work-item takes a number, and waits until that number is served.
//
//   lockstep explore ticket_lock.cl --global 3 --local 1 u32:1 u32:1 i32:1
kernel void count(global atomic_uint *next, global atomic_uint *serving, global int *total) {
  uint ticket = atomic_fetch_add_explicit(next, 1, memory_order_relaxed);
  while (atomic_load_explicit(serving, memory_order_acquire) != ticket) {}
  *total += 1;
  atomic_store_explicit(serving, ticket + 1, memory_order_release);
}
