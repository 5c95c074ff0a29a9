// Stores floats as halves, rounding to the nearest.
kernel void to_half(global const float *in, global half *out) {
  size_t id = get_global_id(0);
  vstore_half_rte(in[id], id, out);
}
