kernel void entropy(global const float *p, global float *out) {
  size_t i = get_global_id(0);
  float bits = -log2(p[i]);
  out[i] = p[i] * bits;
}

kernel void repaired(global const float *p, global float *out) {
  size_t i = get_global_id(0);
  float bits = -log2(p[i]);
  out[i] = p[i] > 0 ? p[i] * bits : 0;
}
