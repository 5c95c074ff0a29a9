// Cooperative matrices. Counted row by row, element e is at held[e / S] in work-item e % S, where S
// is the size of the sub-group. `held` has room for a whole matrix. The rest of it copies element 0,
// so that arithmetic on all of it is as well defined as on the elements.
#include "library.h"

#define MATRIX(name) __lockstep_sub_group_matrix_##name
#define FOR_EACH_OWN(slot, element, count)                                                         \
  for (uint slot = 0, element = get_sub_group_local_id(), step = get_sub_group_size();             \
       element < (count); slot++, element += step)

uint MATRIX(length)(uint count) {
  return (count + get_sub_group_size() - 1 - get_sub_group_local_id()) / get_sub_group_size();
}

static ulong read_bits(const uchar *from, uint size) {
  return size == 1   ? *from
         : size == 2 ? *(const ushort *)from
         : size == 4 ? *(const uint *)from
                     : *(const ulong *)from;
}

static void write_bits(uchar *to, uint size, ulong bits) {
  switch (size) {
  case 1: *to = bits; break;
  case 2: *(ushort *)to = bits; break;
  case 4: *(uint *)to = bits; break;
  default: *(ulong *)to = bits;
  }
}

static void fill_rest(private uchar *held, uint size, uint count) {
  const uint length = MATRIX(length)(count);
  __lockstep_gather(NATIVE_SUB_GROUP, length ? read_bits(held, size) : 0);
  const ulong first = __lockstep_peer(NATIVE_SUB_GROUP, 0);
  for (uint slot = length; slot < count; slot++)
    write_bits(held + slot * size, size, first);
}

// In bits, from the start of the matrix in memory.
static ulong offset_of(uint element, ulong stride, uint bits, uint columns, uint by_column) {
  const ulong row = element / columns, column = element % columns;
  return by_column ? column * stride * 8 + row * bits : row * stride * 8 + column * bits;
}

void MATRIX(load)(private uchar *held, const uchar *memory, ulong stride, uint bits, uint rows,
                  uint columns, uint by_column) {
  const uint size = (bits + 7) / 8;
  FOR_EACH_OWN(slot, element, rows * columns) {
    const ulong offset = offset_of(element, stride, bits, columns, by_column);
    write_bits(held + slot * size, size, read_bits(memory + offset / 8, size) >> offset % 8);
  }
  fill_rest(held, size, rows * columns);
}

void MATRIX(store)(private uchar *held, uchar *memory, ulong stride, uint bits, uint rows,
                   uint columns, uint by_column) {
  const uint size = bits / 8;
  __lockstep_gather(NATIVE_SUB_GROUP, 0);
  FOR_EACH_OWN(slot, element, rows * columns)
    write_bits(memory + offset_of(element, stride, bits, columns, by_column) / 8, size,
               read_bits(held + slot * size, size));
}

// Gives every work-item the whole matrix. The last slot goes first, so none is overwritten unread.
static void share(private uchar *held, uint size, uint count) {
  const uint members = get_sub_group_size();
  for (uint slot = (count + members - 1) / members; slot-- > 0;) {
    __lockstep_gather(NATIVE_SUB_GROUP, read_bits(held + slot * size, size));
    for (uint id = 0; id < members && slot * members + id < count; id++)
      write_bits(held + (slot * members + id) * size, size, __lockstep_peer(NATIVE_SUB_GROUP, id));
  }
}

BUILTIN float fma(float, float, float);
BUILTIN double fma(double, double, double);
BUILTIN long add_sat(long, long), clamp(long, long, long);
BUILTIN ulong add_sat(ulong, ulong);

// `bits` is the width to saturate to, or 0 to wrap.
static long accumulate(long sum, long c, uint bits, uint is_signed) {
  if (!bits)
    return sum + c;
  if (bits == 64 && !is_signed)
    return add_sat((ulong)sum, (ulong)c);
  const long greatest = ~0UL >> (64 - bits + is_signed);
  return clamp(add_sat(sum, c), is_signed ? ~greatest : 0L, greatest);
}

// The result takes the place of c.
// clang-format off
#define MULTIPLY(T, start, next, end) \
  void MATRIX(multiply_##T)(private T *a, private T *b, private T *c, uint rows, uint inner, \
                            uint columns, uint bits, uint is_signed) { \
    share((private uchar *)a, sizeof(T), rows * inner); \
    share((private uchar *)b, sizeof(T), inner * columns); \
    FOR_EACH_OWN(slot, element, rows * columns) { \
      T sum = start; \
      for (uint k = 0; k < inner; k++) { \
        const T x = a[element / columns * inner + k], y = b[k * columns + element % columns]; \
        sum = next; \
      } \
      c[slot] = end; \
    } \
    fill_rest((private uchar *)c, sizeof(T), rows * columns); \
  }
MULTIPLY(float, c[slot], fma(x, y, sum), sum)
MULTIPLY(double, c[slot], fma(x, y, sum), sum)
MULTIPLY(long, 0, x * y + sum, accumulate(sum, c[slot], bits, is_signed))
