// Most of these come back from SPIR-V under another name.
kernel void k(global int *data, global float *reals, global int *sum) {
  size_t i = get_global_id(0);
  data[i] /= 3;
  barrier(CLK_GLOBAL_MEM_FENCE);
  reals[i] = reals[i] * 3 + convert_float(data[i]);
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  atomic_inc(sum);
  atomic_add(sum, isgreater(reals[i], 1.0f));
}
