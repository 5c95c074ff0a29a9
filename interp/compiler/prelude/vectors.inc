// Operations on WIDTH lanes at once. It is in the source once for each width that is used, and
// V adds the width to a name. A mask is an integer with a bit for each lane.

#define V(name) EXPAND_AND_JOIN(name##x, WIDTH)
#define VECTOR_OF(Type, count) Type __attribute__((ext_vector_type(count)))
#define CONVERT __builtin_convertvector
#define FOR_EACH_LANE(lane) UNROLLED for (int lane = 0; lane < WIDTH; lane++)
#define MASK EXPAND_AND_JOIN(u, WIDTH)
#define ALL_LANES ((MASK)-1)

typedef VECTOR_OF(_Bool, WIDTH) V(bool);
typedef VECTOR_OF(u8, WIDTH) V(u8);
typedef VECTOR_OF(u16, WIDTH) V(u16);
typedef VECTOR_OF(u32, WIDTH) V(u32), V(bits_u32), V(bits_s32), V(bits_f32);
typedef VECTOR_OF(u64, WIDTH) V(u64), V(bits_u64), V(bits_s64), V(bits_f64);
typedef VECTOR_OF(s32, WIDTH) V(s32);
typedef VECTOR_OF(s64, WIDTH) V(s64);
typedef VECTOR_OF(f32, WIDTH) V(f32);
typedef VECTOR_OF(f64, WIDTH) V(f64);

// EACH_LANE(f) is f(0), f(1) and so on.
#define EIGHT_LANES(f, n) f(n), f(n + 1), f(n + 2), f(n + 3), f(n + 4), f(n + 5), f(n + 6), f(n + 7)
#define LANES_8(f) EIGHT_LANES(f, 0)
#define LANES_16(f) LANES_8(f), EIGHT_LANES(f, 8)
#define LANES_32(f) LANES_16(f), EIGHT_LANES(f, 16), EIGHT_LANES(f, 24)
#define EACH_LANE(f) EXPAND_AND_JOIN(LANES_, WIDTH)(f)
#define ITSELF(lane) (lane)
#define STEPS(Type) ((V(Type)){EACH_LANE(ITSELF)})

#define MASK_OF(truths) AS(MASK, CONVERT((truths) < 0, V(bool)))
#define BOOLS_OF(mask) AS(V(bool), (MASK)(mask))

INLINE MASK V(mask_of_)(V(u32) truths) {
  return MASK_OF(AS(V(s32), truths));
}

// Without mask registers, the compiler's own way from bits to lanes takes twice the instructions.
INLINE V(u32) V(keep_32)(MASK mask, V(u32) new, V(u32) old) {
  if (REGISTER_BYTES < 64)
    return AS(V(s32), (V(u32))(u32)mask << (31 - STEPS(u32))) < 0 ? new : old;
  return CONVERT(BOOLS_OF(mask), V(s32)) != 0 ? new : old;
}

INLINE V(u64) V(keep_64)(MASK mask, V(u64) new, V(u64) old) {
  return CONVERT(BOOLS_OF(mask), V(s64)) != 0 ? new : old;
}

INLINE V(u32) V(steps_32)(void) {
  return STEPS(u32);
}

INLINE V(u64) V(steps_64)(void) {
  return STEPS(u64);
}

INLINE int V(has_stride_32)(V(u32) index, u32 step) {
  return !MASK_OF(index != STEPS(u32) * step + index[0]);
}

INLINE int V(has_stride_64)(V(u64) index, u64 step) {
  return !MASK_OF(index != STEPS(u64) * step + index[0]);
}

#define VECTOR_HEAD(name, Result, First, Rest)                                                     \
  INLINE V(bits_##Result) V(name)(V(bits_##First) x, V(bits_##Rest) y, V(bits_##Rest) z)

// A row whose expression means for vectors what it means for scalars. It takes `a` as a Working.
#define VECTOR_ROW(name, Result, First, Working, Rest, ...)                                        \
  INLINE V(bits_##Result) V(name)(V(bits_##First) x, V(bits_##Rest) y, V(bits_##Rest) z) {         \
    const V(Working) a = CONVERT(AS(V(First), x), V(Working));                                     \
    const V(Rest) b = AS(V(Rest), y), c = AS(V(Rest), z);                                          \
    return AS(V(bits_##Result), CONVERT((__VA_ARGS__), V(Result)));                                \
  }

// Any other row is written out for each lane, and the compiler joins the lanes again.
#define LANE_BY_LANE_ROW(name, Result, First, Rest, ...)                                           \
  SCALAR_ROW(V(one_##name), Result, First, Rest, __VA_ARGS__)                                      \
  VECTOR_HEAD(name, Result, First, Rest) {                                                         \
    V(bits_##Result) result;                                                                       \
    FOR_EACH_LANE (lane)                                                                           \
      result[lane] = V(one_##name)(x[lane], y[lane], z[lane]);                                     \
    return result;                                                                                 \
  }

// An instruction takes a vector in pieces, each as wide as a register of the processor.
#define PIECE_LANES(Type) (REGISTER_BYTES / sizeof(Type) < WIDTH ? REGISTER_BYTES / sizeof(Type) : WIDTH)
#define PIECES(Type, lanes)                                                                        \
  union {                                                                                          \
    V(Type) whole;                                                                                 \
    Type __attribute__((vector_size(sizeof(Type) * (lanes)))) pieces[WIDTH / (lanes)];             \
  }
#define FOR_EACH_PIECE(piece, lanes) UNROLLED for (int piece = 0; piece < WIDTH / (lanes); piece++)

#define VECTOR_INSTRUCTION(name, Type, operand_count, instruction)                                 \
  VECTOR_HEAD(name, Type, Type, Type) {                                                            \
    PIECES(Type, PIECE_LANES(Type))                                                                \
    result, a = {AS(V(Type), x)}, b = {AS(V(Type), y)}, c = {AS(V(Type), z)};                      \
    FOR_EACH_PIECE (piece, PIECE_LANES(Type))                                                      \
      INSTRUCTION_##operand_count(instruction, result.pieces[piece], a.pieces[piece],              \
                                  b.pieces[piece], c.pieces[piece]);                               \
    return AS(V(bits_##Type), result.whole);                                                       \
  }

#define VECTOR_CONVERSION(To, From, lanes, instruction, from)                                      \
  ({                                                                                               \
    PIECES(To, lanes) out;                                                                         \
    PIECES(From, lanes) in = {from};                                                               \
    FOR_EACH_PIECE (piece, lanes)                                                                  \
      INSTRUCTION_1(instruction, out.pieces[piece], in.pieces[piece], , );                         \
    out.whole;                                                                                     \
  })
#define FLOAT_TO_DOUBLE(a) VECTOR_CONVERSION(f64, f32, PIECE_LANES(f64), "vcvtps2pd", a)
#define DOUBLE_TO_FLOAT(a) VECTOR_CONVERSION(f32, f64, PIECE_LANES(f64), "vcvtpd2ps", a)

// The words of operations.h, for vectors.
#undef divide_u32
#undef divide_s32
#undef TRUTH
#undef half_from_float
#undef SATURATED
#define TRUTH(condition) (condition)
#define __builtin_isunordered(a, b) ((a) != (a) | (b) != (b))
#define half_to_float(half) VECTOR_CONVERSION(f32, u16, PIECE_LANES(f32), "vcvtph2ps", half)
#define half_from_float(value, rounding)                                                           \
  VECTOR_CONVERSION(u16, f32, PIECE_LANES(f32), "vcvtps2ph $0,", value)
#define SATURATED(type, x, low, high, largest)                                                     \
  ({                                                                                               \
    const __typeof__(x) zero = 0, least = (low), usable = (x) >= (high) | (x) != (x) ? zero : (x); \
    const V(type) within = CONVERT(usable > least ? usable : least, V(type));                      \
    CONVERT((x) >= (high), V(type)) != 0 ? (V(type))(largest) : within;                            \
  })

// Where each lane is in an object, once all the active ones are known to be within it. The others
// get the first bytes. The limit is below 2^31.
INLINE int V(locate_32)(V(u32) *at, MASK mask, V(u32) index, int is_signed, s64 scale, s64 base,
                        u64 limit, u32 alignment_mask) {
  const s64 least = is_signed ? -((s64)1 << 31) : 0, most = least + UINT32_MAX;
  // The indexes that are within. Whole multiples of the scale keep the quotients positive.
  const u64 reach = (u64)1 << 32, lift = reach * scale;
  s64 low = (lift + scale - 1 - base) / scale - reach, high = (lift + limit - 1 - base) / scale - reach;
  low = low < least ? least : low;
  high = high > most ? most : high;
  const V(u32) positions = index * (u32)scale + (u32)base;
  *at = V(keep_32)(mask, positions, 0);
  return (limit != 0) & ((u64)base + reach / 2 < reach) & (low <= high) &
         !(mask & MASK_OF(index - (u32)low > (u32)(high - low) | (positions & alignment_mask) != 0));
}

INLINE int V(locate_64)(V(u32) *at, MASK mask, V(u64) index, u64 scale, u64 base, u64 limit,
                        u64 alignment_mask) {
  const V(u64) positions = index * scale + base;
  *at = V(keep_32)(mask, CONVERT(positions, V(u32)), 0);
  return !(mask & MASK_OF(positions >= limit | (positions & alignment_mask) != 0));
}

// Positions are kept in 32 bits, so one that is beyond them is left to the interpreter.
INLINE u64 V(scattered_limit_)(struct view view, u64 span, int layout) {
  const u64 most = layout == LAYOUT_FLAT ? INT32_MAX - span : INT32_MAX / (2 * MAX_LANES);
  const u64 limit = limit_of(view, span);
  return limit < most ? limit : most;
}

// From positions in an object to distances from its data.
INLINE V(u32) V(lay_out_)(const struct frame *frame, struct view view, int layout, V(u32) at,
                          u64 first, u64 size) {
  const V(u32) within = at & (size < 4 ? 3 : 0);
  if (layout == LAYOUT_PRIVATE)
    return (at - within) * (u32)view.stride + within + (STEPS(u32) + (u32)first) * 4;
  if (layout == LAYOUT_COPIES)
    return at + CONVERT(AT(V(u8), frame->group_of_lane + first), V(u32)) * (u32)view.stride;
  return at;
}

// Loading each lane from memory is cheaper than taking it out of a register.
INLINE const volatile u32 *V(set_aside_)(struct frame *frame, V(u32) distances) {
  AT(V(u32), frame->access.index) = distances;
  return (const volatile u32 *)frame->access.index;
}

// Private memory at one position for all lanes is a row of words, or two.
INLINE V(u32) V(load_row_32)(struct view view, u64 at, u64 first, u64 size) {
  const V(u32) words = AT(V(u32), view.data + (at & ~3UL) * view.stride + first * 4);
  return size == 4 ? words : words >> (u32)(at & 3) * 8 & (u32)((1UL << size * 8) - 1);
}

INLINE V(u64) V(load_row_64)(struct view view, u64 at, u64 first, u64 size) {
  return CONVERT(V(load_row_32)(view, at, first, 4), V(u64)) |
         CONVERT(V(load_row_32)(view, at + 4, first, 4), V(u64)) << 32;
}

// A row may run on into the next, whose words it then writes back as they were.
INLINE void V(store_row_32)(struct view view, u64 at, u64 first, u64 size, MASK mask, V(u32) value) {
  u8 *row = view.data + (at & ~3UL) * view.stride + first * 4;
  const u32 shift = size < 4 ? (at & 3) * 8 : 0, part = (u32)((1UL << size * 8) - 1) << shift;
  if (size == 4 && LIKELY(mask == ALL_LANES))
    AT(V(u32), row) = value;
  else
    AT(V(u32), row) = V(keep_32)(mask, (value << shift & part) | (AT(V(u32), row) & ~part), AT(V(u32), row));
}

INLINE void V(store_row_64)(struct view view, u64 at, u64 first, u64 size, MASK mask, V(u64) value) {
  V(store_row_32)(view, at, first, 4, mask, CONVERT(value, V(u32)));
  V(store_row_32)(view, at + 4, first, 4, mask, CONVERT(value >> 32, V(u32)));
}
