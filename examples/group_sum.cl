// Each work-group adds up its part of the input, halving the work between barriers.
kernel void group_sum(global const uint *in, global uint *sums, local uint *partial) {
  size_t id = get_local_id(0);
  partial[id] = in[get_global_id(0)];
  for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < stride)
      partial[id] += partial[id + stride];
  }
  if (id == 0)
    sums[get_group_id(0)] = partial[0];
}
