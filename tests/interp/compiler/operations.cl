// Each operation gives the same bits on both tiers, for every triple of special values: in vectors,
// with AVX2 and for a lone work-item. NaNs keep their payloads, also beside constants.
// RUN: %S/Inputs/both %s --kernel lanes --global 4096 u64:196608 --print 0 > %t
// RUN: env LOCKSTEP_ISA=avx2 %S/Inputs/both %s --kernel lanes --global 4096 u64:196608 --print 0 | diff - %t
// RUN: %S/Inputs/both %s --kernel lone --global 1 u64:196608 --print 0 | diff - %t

constant uint FLOATS[16] = {0,          0x80000000, 0x3f800000, 0xbfc00000, 0x7f800000, 0xff800000,
                            0x7fc00001, 0xffc12345, 0x7f800003, 0xffa00004, 1,          0x7f7fffff,
                            0x4f000000, 0xcf000001, 0x5f800000, 0xffffffff};
constant ulong DOUBLES[16] = {
    0,                  0x8000000000000000, 0x3ff0000000000000, 0xbff8000000000000,
    0x7ff0000000000000, 0xfff0000000000000, 0x7ff8000000000001, 0xfff8123400000000,
    0x7ff0000300000003, 0xfff4000000000004, 1,                  0x7fefffffffffffff,
    0x41e0000000000000, 0xc3e0000000000001, 0x43f0000000000000, 0xffffffffffffffff};

#define PUT(value) (out[4096 * row++] = (value))
#define MIX(x, y, z) ((ulong)(x) * 0x9e3779b97f4a7c15 + (ulong)(y) * 0x632be59bd9b4e019 + (z))

#define FLOAT_OPERATIONS(F, U, a, b, c)                                                            \
  PUT(as_##U(a + b)), PUT(as_##U(a - b)), PUT(as_##U(a * b)), PUT(as_##U(a / b));                  \
  PUT(as_##U(fma(a, b, c))), PUT(as_##U(fmin(a, b))), PUT(as_##U(fmax(a, b)));                     \
  PUT(MIX(as_##U(a * 1), as_##U(a / -1), as_##U((F)-0.0f - a)));                                   \
  PUT(MIX(as_##U(sqrt(a)), as_##U(floor(b)), as_##U(ceil(c))));                                    \
  PUT(MIX(as_##U(trunc(a)), as_##U(rint(b)), (a < b) + 2 * (a <= b) + 4 * isunordered(a, b) + 8 * (a == b))); \
  PUT(MIX(convert_int_sat(a), convert_uint_sat(b), convert_long_sat(c)) ^ convert_ulong_sat(a));

#define INTEGER_OPERATIONS(U, S, a, b, c)                                                          \
  PUT(MIX(a + b + c, a - b, a * b + c)), PUT(MIX(a << b, a >> b, (S)a >> b));                      \
  PUT(MIX(a / b, (S)a / (S)b, a % 7)), PUT(MIX(mul_hi(a, b), mul_hi((S)a, (S)b), rotate(a, b)));   \
  PUT(MIX(clz(a), ctz(b), popcount(c))), PUT(MIX(min(a, b), max((S)a, (S)b), a < b ? a : c));      \
  PUT(MIX(as_uint((float)a), as_uint((float)(S)b), as_ulong((double)c + (double)(S)a)));

static void operate(global ulong *out, uint id) {
  uint i = FLOATS[id & 15], j = FLOATS[id >> 4 & 15], k = FLOATS[id >> 8], row = 0;
  ulong l = DOUBLES[id & 15], m = DOUBLES[id >> 4 & 15], n = DOUBLES[id >> 8];
  float a = as_float(i), b = as_float(j), c = as_float(k);
  double x = as_double(l), y = as_double(m), z = as_double(n);
  FLOAT_OPERATIONS(float, uint, a, b, c)
  FLOAT_OPERATIONS(double, ulong, x, y, z)
  INTEGER_OPERATIONS(uint, int, i, j, k)
  INTEGER_OPERATIONS(ulong, long, l, m, n)
  PUT(as_ulong((double)a)), PUT(as_uint((float)x)), PUT(as_uint((float)(double)a));
  vstore_half(a, 0, (global half *)&out[4096 * row++]);
  PUT(as_uint(vload_half(id & 31, (constant half *)FLOATS)));
}

kernel void lanes(global ulong *out) {
  operate(out + get_global_id(0), get_global_id(0));
}

kernel void lone(global ulong *out) {
  for (uint id = 0; id < 4096; id++)
    operate(out + id, id);
}
