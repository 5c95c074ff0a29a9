kernel void swap(global int *data, global int *out) {
  size_t i = get_global_id(0);
  data[i] *= 2;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = data[i ^ 1];
}

kernel void repaired(global int *data, global int *out) {
  size_t i = get_global_id(0);
  data[i] *= 2;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i] = data[i ^ 1];
}
