// Seeds for damage and fuzzing. Each -DKERNEL=N is one kernel k(in, out), for 8 work-items.
typedef struct node {
  global struct node *next;
  uint values[3];
  float4 position;
} node;

enum colour { RED, GREEN = 5 };

kernel void k(global const uint *in, global uint *out) {
  const size_t i = get_global_id(0);
#if KERNEL == 0
  local uint shared[8];
  shared[get_local_id(0)] = in[i];
  for (uint step = get_local_size(0) / 2; step; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < step)
      shared[get_local_id(0)] += shared[get_local_id(0) + step];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out, shared[0]);
  atomic_cmpxchg(out + 1, 0, 1);
#elif KERNEL == 1
  node nodes[2] = {{0, {1, 2, 3}}, {0, {in[i]}, (float4)(in[1])}};
  const node chosen = nodes[in[i] & 1];
  switch (in[i]) {
  case RED: out[i] = chosen.values[i % 3]; break;
  case GREEN: out[i] = chosen.position.y; break;
  default: out[i] = (ulong)in[i] * in[2] >> 3;
  }
#elif KERNEL == 2
  const float4 v = convert_float4(vload4(i, in));
  const float8 w = (float8)(sin(v), fma(v, v.wzyx, 0.5f));
  vstore_half_rtz(dot(w.lo, w.hi), i, (global half *)out);
  out[4 + i % 4] = convert_uchar_sat(length(v)) + any(v > 2) + clz(in[i]) + (uint)pow((double)v.x, 2.0);
  out[i] = as_uint(shuffle(as_uchar4(in[i]), (uchar4)(3, 2, 1, 0)));
#else
  static constant short table[] = {1, -2, 3, -4};
  local uint copy[4];
  event_t event = async_work_group_copy(copy, in, 4, 0);
  wait_group_events(1, &event);
  const uint *generic_pointer = i & 1 ? (const uint *)copy : (const uint *)in;
  out[i] = work_group_reduce_add(*generic_pointer) + sub_group_broadcast((int)table[i & 3], 0);
  atomic_store_explicit((global atomic_uint *)out + i, 1, memory_order_release, memory_scope_device);
  if (in[i] > 100)
    printf("%u %s\n", in[i], "large");
#endif
}
