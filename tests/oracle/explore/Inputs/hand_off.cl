#ifndef STORING
#define STORING memory_order_release
#endif

kernel void prepare(global int *data) {
  *data = 40;
}

kernel void send(global int *data, global atomic_int *flag) {
  *data += 2;
  atomic_store_explicit(flag, 1, STORING);
}

kernel void receive(global int *data, global atomic_int *flag, global int *out) {
  bool is_ready = atomic_load_explicit(flag, memory_order_acquire);
#ifdef IGNORES_FLAG
  is_ready = true;
#endif
  if (is_ready)
    *out = *data;
}
