// Ordinary kernels, for faults to be planted in their translations.

kernel void quantize(global const int *in, global int *out, int step) {
  size_t i = get_global_id(0);
  out[i] = (in[i] / step >> 1) + in[i] % 5;
}

kernel void hash(global const uint *in, global uint *out) {
  size_t i = get_global_id(0);
  uint h = in[i];
  h = (h ^ h >> 15) * 0x2c1b3c6du;
  out[i] = rotate(h, 7u) / (in[i + 1] | 1) - clz(in[i]);
}

kernel void brighten(global const char *in, global const uchar *gain, global short *out) {
  size_t i = get_global_id(0);
  out[i] = add_sat((short)(in[i] * gain[i]), out[i]);
}

kernel void count_between(global const int *in, global uint *out, int low, uint count) {
  uint found = 0;
  for (uint j = 0; j < count; j++)
    found += in[get_global_id(0) + j] > low;
  out[get_global_id(0)] = found;
}

kernel void classify(global const int *in, global int *out) {
  size_t i = get_global_id(0);
  switch (in[i]) {
  case 1000: out[i] = 1; break;
  case 77777: out[i] ^= 2; break;
  case -5: out[i] = max(out[i], in[i + 1]);
  }
}

kernel void threshold(global const float *in, global float *out, float limit) {
  size_t i = get_global_id(0);
  out[i] = in[i] < limit ? fmod(in[i], 3.0f) - limit : floor(out[i]) * 0.1f;
}

kernel void blend(global const float4 *a, global const float4 *b, global float4 *out) {
  size_t i = get_global_id(0);
  out[i] = fma(a[i].wzyx, b[i], out[i]);
}

kernel void pack(global const float *in, global half *halves, global uchar *bytes) {
  size_t i = get_global_id(0);
  vstore_half_rtz(in[i], i, halves);
  bytes[i] = convert_uchar_sat_rte(in[i]);
}

kernel void unpack(global const int *in, global const double *wide, global float *out) {
  size_t i = get_global_id(0);
  out[i] = in[i];
  vstore_half3_rte(vload3(i, wide), i, (global half *)(out + get_global_size(0)));
}

kernel void transpose(global const int *in, global int *out) {
  out[get_global_id(0) * get_global_size(1) + get_global_id(1)] =
      in[get_global_id(1) * get_global_size(0) + get_global_id(0)];
}

kernel void reverse(global int *data, local int *tile) {
  size_t l = get_local_id(0);
  tile[l] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[get_local_size(0) - 1 - l];
}

kernel void fold(global uint *data) {
  local uint part[16];
  uint l = get_local_id(0);
  part[l] = data[get_global_id(0)];
  part[l + 8] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < 4)
    part[l] += part[l + 4] + 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l == 0)
    data[get_global_id(0)] = part[0] + part[3];
}

kernel void scan(global int *data) {
  data[get_global_id(0)] = work_group_scan_inclusive_add(data[get_global_id(0)]);
}

kernel void publish(global int *data, global atomic_int *ready, global atomic_int *least) {
  size_t i = get_global_id(0);
  atomic_fetch_min_explicit(least, data[i], memory_order_relaxed, memory_scope_device);
  data[i] = 0;
  atomic_store_explicit(&ready[i], 1, memory_order_release, memory_scope_device);
}

kernel void only_fences(void) {
  mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}

kernel void produce(global const int *in, write_only pipe int packets, global uint *room) {
  size_t i = get_global_id(0);
  reserve_id_t id = reserve_write_pipe(packets, 2);
  if (is_valid_reserve_id(id)) {
    write_pipe(packets, id, 0, &in[2 * i]);
    write_pipe(packets, id, 1, &in[2 * i + 1]);
    commit_write_pipe(packets, id);
  }
  room[i] = get_pipe_max_packets(packets) - get_pipe_num_packets(packets);
}

kernel void split(global const int *in, write_only pipe int lows, write_only pipe int highs) {
  int packet = in[get_global_id(0)];
  int low = packet & 255, high = packet >> 8;
  write_pipe(lows, &low);
  write_pipe(highs, &high);
}

kernel void report(global const int *in) {
  printf("%d of %d\n", in[get_global_id(0)], (int)get_global_id(0));
}

constant int primes[4] = {2, 3, 5, 7919};

kernel void look_up(global int *data) {
#pragma unroll 1
  for (int round = 0; round < 3; round++)
    data[get_global_id(0)] = primes[data[get_global_id(0)] & 3] + round;
}

kernel void announce(global int *data, global atomic_int *ready) {
  size_t i = get_global_id(0);
  data[i] = 7;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, memory_scope_device);
  atomic_store_explicit(ready, 1, memory_order_relaxed, memory_scope_device);
}

kernel void count_up(global uint *data) {
  local uint total;
  if (get_local_id(0) == 0)
    total = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&total, data[get_global_id(0)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = total;
}

// A work-group of less than 64 reads what nothing wrote.
kernel void halve(global uint *data) {
  local uint part[64];
  uint l = get_local_id(0);
  part[l] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (l < 32)
    data[get_global_id(0)] = part[l] + part[l + 32] * 12345;
}

// With the global size as the pitch, or any multiple of it, adding the column carries nothing.
kernel void fill_rows(global uint *out, uint pitch) {
  uint x = get_global_id(0), y = get_global_id(1);
  out[y * pitch + x] = 4321;
}

global int last_seen;

kernel void remember(global int *data) {
  last_seen = data[0];
  data[0] = 0;
}

kernel void total(global const uint *in, global uint *sum) {
  atomic_add(sum, in[get_global_id(0)]);
}

// A negative pitch is well defined only in the first row.
kernel void sum_row(global const int *in, global int *out, int pitch) {
  int row = get_global_id(0);
  out[row * pitch] = pitch > 0 ? in[row * pitch] : 555;
}
