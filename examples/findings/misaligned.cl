kernel void window(global const float *in, global float *out) {
  size_t i = get_global_id(0);
  out[i] = dot(*(global const float4 *)(in + i), (float4)(0.25f));
}

kernel void repaired(global const float *in, global float *out) {
  size_t i = get_global_id(0);
  out[i] = dot(vload4(0, in + i), (float4)(0.25f));
}
