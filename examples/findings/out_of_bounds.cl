kernel void differences(global const int *in, global int *out) {
  size_t i = get_global_id(0);
  out[i] = in[i + 1] - in[i];
}

kernel void repaired(global const int *in, global int *out) {
  size_t i = get_global_id(0);
  if (i + 1 < get_global_size(0))
    out[i] = in[i + 1] - in[i];
}
