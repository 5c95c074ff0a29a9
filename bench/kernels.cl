// Workloads that are hard on a lane-batched interpreter. workloads.py has their launches.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Branchy.

kernel void mandelbrot(global uint *out, int width, float step) {
#pragma OPENCL FP_CONTRACT OFF // so that every driver counts the same iterations
  int x = get_global_id(0), y = get_global_id(1);
  float cr = x * (3.0f / 512) - 2, ci = y * step - 1, zr = 0, zi = 0;
  uint n = 0;
  while (n < 64 && zr * zr + zi * zi <= 4) {
    float t = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = t;
    n++;
  }
  out[y * width + x] = n;
}

kernel void bytecode(global const uint *in, global uint *out) {
  uint program = in[get_global_id(0)], value = program;
  for (int step = 0; step < 10; step++, program >>= 3) {
    switch (program & 7) {
    case 0: value += 17; break;
    case 1: value ^= value >> 7; break;
    case 2: value *= 2654435761u; break;
    case 3: value = value % 1009 + value / 3; break;
    case 4: value = popcount(value) + (value << 5); break;
    case 5: if (value & 1) value = ~value; break;
    default: value -= in[value & 1023];
    }
  }
  out[get_global_id(0)] = value;
}

kernel void gcd(global const uint *in, global uint *out) {
  uint a = in[2 * get_global_id(0)], b = in[2 * get_global_id(0) + 1];
  while (b) {
    uint rest = a % b;
    a = b;
    b = rest;
  }
  out[get_global_id(0)] = a;
}

// Gather-heavy.

kernel void search(global const uint *sorted, global const uint *keys, global uint *out, uint n) {
  uint key = keys[get_global_id(0)], low = 0, high = n;
  while (low < high) {
    uint middle = (low + high) / 2;
    if (sorted[middle] < key) low = middle + 1;
    else high = middle;
  }
  out[get_global_id(0)] = low;
}

kernel void chase(global const uint *next, global uint *out, int hops) {
  uint at = get_global_id(0) & 16383;
  for (int hop = 0; hop < hops; hop++) at = next[at];
  out[get_global_id(0)] = at;
}

kernel void transpose(global const float *in, global float *out, int width, int height) {
  local float tile[16][17];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = in[get_global_id(1) * width + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(get_group_id(0) * 16 + y) * height + get_group_id(1) * 16 + x] = tile[x][y];
}

kernel void row_sums(global const float *in, global float *out, int width) {
  global const float *row = in + get_global_id(0) * width;
  float sum = 0;
  for (int k = 0; k < width; k++) sum += *row++;
  out[get_global_id(0)] = sum;
}

// Tiny work-groups.

kernel void tiny_map(global const float *in, global float *out) {
  size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  out[i] = in[i] * in[i] + get_local_id(0);
}

kernel void tiny_reduce(global const uint *in, global uint *out, local uint *part) {
  uint l = get_local_id(0);
  part[l] = in[get_global_id(0)];
  for (uint step = get_local_size(0) / 2; step; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < step) part[l] += part[l + step];
  }
  if (l == 0) out[get_group_id(0)] = part[0];
}

// Large work-groups and grid-stride loops.

kernel void scan(global const uint *in, global uint *out) {
  local uint sums[1024];
  uint l = get_local_id(0);
  sums[l] = in[get_global_id(0)];
  for (uint step = 1; step < get_local_size(0); step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = l >= step ? sums[l - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[l] += before;
  }
  out[get_global_id(0)] = sums[l];
}

kernel void bitonic(global const uint *in, global uint *out) {
  local uint keys[256];
  uint l = get_local_id(0);
  keys[l] = in[get_global_id(0)];
  for (uint size = 2; size <= get_local_size(0); size *= 2)
    for (uint step = size / 2; step; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      uint other = l ^ step;
      if (other > l && (keys[l] > keys[other]) == !(l & size)) {
        uint key = keys[l];
        keys[l] = keys[other];
        keys[other] = key;
      }
    }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = keys[l];
}

kernel void strided_dot(global const float *a, global const float *b, global float *out, int n) {
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += a[i] * b[i];
  out[get_global_id(0)] = sum;
}

kernel void swap_add(global const uint *in, volatile global uint *out) {
  uint value = in[get_global_id(0)], old;
  volatile global uint *bin = out + (value & 63);
  do old = *bin;
  while (atomic_cmpxchg(bin, old, as_uint(as_float(old) + 1)) != old);
}

// Private arrays.

kernel void sort_private(global const uint *in, global uint *out, int n) {
  uint keys[16];
  for (int k = 0; k < n; k++) {
    uint key = in[get_global_id(0) + k * get_global_size(0)];
    int at = k;
    for (; at > 0 && keys[at - 1] > key; at--) keys[at] = keys[at - 1];
    keys[at] = key;
  }
  out[get_global_id(0)] = keys[n / 2];
}

kernel void count_private(global const uint *in, global uint *out) {
  uint counts[16] = {0}, word = in[get_global_id(0)], most = 0;
  for (int k = 0; k < 64; k++, word = word * 1664525 + 1013904223) counts[word >> 28]++;
  for (int k = 0; k < 16; k++) most = max(most, counts[k]);
  out[get_global_id(0)] = most;
}

kernel void blocked_matmul(global const float *a, global const float *b, global float *out, int n) {
  int col = get_global_id(0) * 4, row = get_global_id(1) * 4;
  float sums[4][4] = {{0}};
  for (int k = 0; k < n; k++)
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) sums[i][j] += a[(row + i) * n + k] * b[k * n + col + j];
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) out[(row + i) * n + col + j] = sums[i][j];
}

// Vector types.

kernel void transform(global const float4 *in, constant float4 *matrix, global float4 *out) {
  float4 p = in[get_global_id(0)];
  out[get_global_id(0)] = matrix[0] * p.x + matrix[1] * p.y + matrix[2] * p.z + matrix[3] * p.w;
}

kernel void brighten(global const uchar4 *in, global uchar4 *out) {
  out[get_global_id(0)] = convert_uchar4_sat(convert_float4(in[get_global_id(0)]) * 1.5f + 4);
}

kernel void wide_axpy(global const float16 *x, global const float16 *y, global float16 *out) {
  out[get_global_id(0)] = x[get_global_id(0)] * 2 + y[get_global_id(0)];
}

kernel void wide_chain(global const float16 *in, global float16 *out, int rounds) {
  float16 x = in[get_global_id(0)], y = x.sfedcba9876543210;
  for (int r = 0; r < rounds; r++) {
    x = mad(x, y, 0.25f) * 0.5f;
    y = mad(y, x, 0.5f) * 0.5f;
  }
  out[get_global_id(0)] = x + y;
}

// Doubles and 64-bit integers.

kernel void horner(global const double *in, constant double *terms, global double *out, int n) {
  double x = in[get_global_id(0)], sum = 0;
  for (int k = 0; k < n; k++) sum = sum * x + terms[k];
  out[get_global_id(0)] = sum;
}

kernel void option_price(global const double *in, global double *out) {
  double spot = in[get_global_id(0)] * 50 + 75, spread = 0.3 * sqrt(2.0);
  double d = (log(spot / 100) + 0.13) / spread;
  out[get_global_id(0)] = spot * erfc(-d / sqrt(2.0)) / 2 -
                          100 * exp(-0.04) * erfc((spread - d) / sqrt(2.0)) / 2;
}

kernel void hash64(global const ulong *in, global ulong *out, int rounds) {
  ulong z = in[get_global_id(0)];
  for (int r = 0; r < rounds; r++) z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL + r;
  out[get_global_id(0)] = z;
}
