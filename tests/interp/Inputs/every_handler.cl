// Random bits through each kind of handler. Every work-item writes only its own 64 words.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Engines may differ in which NaN an operation gives, though instruction sets may not.
#ifdef NO_NANS
#define BITS(U, x) (isnan(x) ? (U)0 : as_##U(x))
#else
#define BITS(U, x) as_##U(x)
#endif

#define FLOATS(T, U, x, y, z) \
  { \
    T a = as_##T(x), b = as_##T(y), c = as_##T(z); \
    put(BITS(U, a + b) ^ BITS(U, b * c) * 3 ^ BITS(U, a - c) * 5 ^ BITS(U, c / a) * 7); \
    put(BITS(U, fma(a, b, c)) ^ BITS(U, fma(a, b, (T)2)) * 3 ^ BITS(U, sqrt(a)) * 5); \
    put(BITS(U, fmin(a, b)) ^ BITS(U, fmax(b, c)) * 3 ^ BITS(U, floor(a)) * 5 ^ BITS(U, rint(b)) * 7); \
    put(BITS(U, ceil(a)) ^ BITS(U, trunc(c)) * 3 ^ (a < b) ^ (a >= c) * 2 ^ (a != b) * 4); \
    put(BITS(U, exp(a)) ^ BITS(U, sin(b)) * 3 ^ BITS(U, pow(a, c)) * 5 ^ BITS(U, log(c)) * 7); \
    put(convert_long_sat(a) ^ convert_uint_sat(b) ^ convert_int_sat(c) ^ convert_ulong_sat(c)); \
    put(BITS(U, (T)x) ^ BITS(U, (T)(long)y) * 3 ^ BITS(U, (T)(int)z) * 5 ^ BITS(uint, (float)a)); \
  }

#define INTEGERS(U, S, x, y)                                                                       \
  {                                                                                                \
    U a = x, b = y;                                                                                \
    put(a * b + (a >> (b & 7)) + ((S)a >> 3) + rotate(a, b) + clz(a) + ctz(b) + popcount(a));      \
    put(a / (b | 1) + (S)a % (S)((b & 63) + 1) + a / 7 + (S)b / 10 + mul_hi(a, b));                \
    put(min(a, b) + max((S)a, (S)b) + mul_hi((S)a, (S)b) + ((S)a < (S)b ? a : ~b));                \
  }

#define put(value) (out[count++ * get_global_size(0) + i] = (ulong)(value))

kernel void every_handler(global const ulong *in, global ulong *out, local uint *shared) {
  const size_t i = get_global_id(0), l = get_local_id(0), size = get_local_size(0);
  uint count = 0;
  ulong x = in[i], y = in[(i * 7 + 1) % get_global_size(0)], z = in[i ^ 1];
  // A third of the work-items get NaNs with differing payloads, and a third ordinary numbers.
  const ulong exponents = i % 3 == 0 ? 0x7ff000007f807c00 : i % 3 == 1 ? 0x3fe000003f003800 : 0;
  const ulong kept = i % 3 == 1 ? 0x801fffff80ff87ff : ~0UL;
  x = x & kept | exponents, y = y & kept | exponents, z = z & kept | exponents;

  FLOATS(float, uint, (uint)x, (uint)y, (uint)z)
  FLOATS(double, ulong, x, y, z)
  FLOATS(half, ushort, (ushort)x, (ushort)y, (ushort)z)
  INTEGERS(ulong, long, x, y)
  INTEGERS(uint, int, x, y)
  INTEGERS(uchar, char, x, y)

  ulong words[8];
  uchar bytes[8];
  for (int k = 0; k < 8; k++)
    words[k] = bytes[k] = x >> k * 8;
  uint trips = 0;
  for (uint left = y % 37; left && words[left & 7] % 5; left--, trips++)
    words[bytes[left & 7] & 7] += z;
  put(words[z & 7] + trips);

  shared[l] = y;
  for (size_t step = 1; step < size; step *= 3) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint other = l >= step ? shared[l - step] : shared[size - 1 - l];
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[l] += other;
  }
  put(shared[l]);
  put(sub_group_reduce_add((uint)x) + work_group_scan_inclusive_max((uint)z));
  put(((global const uchar *)in)[i * 3] + ((global const ushort *)in)[i / 16 * 40 + i % 16]);
  put(as_uint(((global const uchar4 *)in)[i].wzyx) + ((global const uint2 *)in)[i].y);
}
