void pass(global atomic_int *cells, global int *out, memory_order send, memory_order receive) {
  global atomic_int *message = cells, *ready = cells + 1;
  if (get_global_id(0) == 0) {
    atomic_store_explicit(message, 42, memory_order_relaxed);
    atomic_store_explicit(ready, 1, send);
  } else {
    while (!atomic_load_explicit(ready, receive)) {}
    *out = atomic_load_explicit(message, memory_order_relaxed);
  }
}

kernel void relaxed(global atomic_int *cells, global int *out) {
  pass(cells, out, memory_order_relaxed, memory_order_relaxed);
}

kernel void repaired(global atomic_int *cells, global int *out) {
  pass(cells, out, memory_order_release, memory_order_acquire);
}
