// Ordinary ways to write a kernel that a lane-batched interpreter can make very slow. cliffs.py has
// their launches.

uint substitute(uint x) {
  const uint table[64] = {
      13,  180, 91,  2,   169, 80,  247, 158, 69,  236, 147, 58,  225, 136, 47,  214,
      125, 36,  203, 114, 25,  192, 103, 14,  181, 92,  3,   170, 81,  248, 159, 70,
      237, 148, 59,  226, 137, 48,  215, 126, 37,  204, 115, 26,  193, 104, 15,  182,
      93,  4,   171, 82,  249, 160, 71,  238, 149, 60,  227, 138, 49,  216, 127, 38};
  return table[x & 63];
}

kernel void local_table(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
  for (int round = 0; round < 40; round++)
    x = rotate(x, 8u) ^ substitute(x);
  out[get_global_id(0)] = x;
}

typedef struct {
  float weights[250];
} curve;

kernel void large_struct(global const uint *in, global float *out, curve by_value) {
  out[get_global_id(0)] = by_value.weights[in[get_global_id(0)] % 250];
}

kernel void async_tiles(global const uint *in, global uint *out) {
  local uint tile[256];
  event_t copy = async_work_group_copy(tile, in + get_group_id(0) * 256, 256, 0);
  wait_group_events(1, &copy);
  tile[get_local_id(0)] *= 3;
  barrier(CLK_LOCAL_MEM_FENCE);
  copy = async_work_group_copy(out + get_group_id(0) * 256, tile, 256, 0);
  wait_group_events(1, &copy);
}

kernel void float_sum(global const float *in, volatile global uint *sum) {
  float x = in[get_global_id(0)];
  uint expected, seen = *sum;
  do {
    expected = seen;
    seen = atomic_cmpxchg(sum, expected, as_uint(as_float(expected) + x));
  } while (seen != expected);
}

kernel void thin_range(global const float *in, global float *out) {
  size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = 2 * in[i] + 1;
}
