kernel void tickets(global int *next, global int *out) {
  out[get_global_id(0)] = -1;
  out[get_global_id(0)] = atomic_inc(next);
  atomic_inc(next);
}
