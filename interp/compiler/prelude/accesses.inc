// Reads and writes of WIDTH lanes, whose components have the type COMPONENT in memory and VALUE in
// registers. It is in the source once for each pair that is used. The caller has checked the bounds.
//
// A loop is unrolled anew at each access, which is slow to compile, so the common cases have none.

#define SIZED(name) EXPAND_AND_JOIN(EXPAND_AND_JOIN(name, COMPONENT), EXPAND_AND_JOIN(x, WIDTH))
#define COMPONENTS SIZED()
#define VALUES EXPAND_AND_JOIN(VALUE, EXPAND_AND_JOIN(x, WIDTH))

#define EVEN(lane) 2 * (lane)
#define ODD(lane) 2 * (lane) + 1
#define LOW_HALVES(lane) (lane) / 2 + (lane) % 2 * WIDTH
#define HIGH_HALVES(lane) LOW_HALVES(lane) + WIDTH / 2

// For a pitch that is no power of two, the compiler has to find the shuffles.
INLINE void SIZED(transpose_)(COMPONENTS *vectors, int pitch, int separates) {
  COMPONENTS next[FRAME_MAX_COMPONENTS];
  UNROLLED for (int index = 0; index < pitch; index++)
    FOR_EACH_LANE (lane) {
      const int from = separates ? lane * pitch + index : index * WIDTH + lane;
      next[index][lane] = separates ? vectors[from / WIDTH][from % WIDTH] : vectors[from % pitch][from / pitch];
    }
  UNROLLED for (int index = 0; index < pitch; index++) vectors[index] = next[index];
}

// From the order of memory, where each lane has `pitch` components, to a vector for each component.
INLINE void SIZED(separate_)(COMPONENTS *vectors, int pitch) {
  if (pitch & (pitch - 1))
    return SIZED(transpose_)(vectors, pitch, 1);
  UNROLLED for (int round = 1; round < pitch; round *= 2) {
    COMPONENTS next[FRAME_MAX_COMPONENTS];
    UNROLLED for (int pair = 0; pair < pitch / 2; pair++) {
      const COMPONENTS a = vectors[2 * pair], b = vectors[2 * pair + 1];
      next[pair] = __builtin_shufflevector(a, b, EACH_LANE(EVEN));
      next[pair + pitch / 2] = __builtin_shufflevector(a, b, EACH_LANE(ODD));
    }
    UNROLLED for (int index = 0; index < pitch; index++) vectors[index] = next[index];
  }
}

INLINE void SIZED(interleave_)(COMPONENTS *vectors, const VALUES *values, int pitch) {
  if (pitch == 1) {
    *vectors = CONVERT(*values, COMPONENTS);
    return;
  }
  UNROLLED for (int index = 0; index < pitch; index++)
    vectors[index] = CONVERT(values[index], COMPONENTS);
  if (pitch & (pitch - 1))
    return SIZED(transpose_)(vectors, pitch, 0);
  UNROLLED for (int round = 1; round < pitch; round *= 2) {
    COMPONENTS next[FRAME_MAX_COMPONENTS];
    UNROLLED for (int pair = 0; pair < pitch / 2; pair++) {
      const COMPONENTS a = vectors[pair], b = vectors[pair + pitch / 2];
      next[2 * pair] = __builtin_shufflevector(a, b, EACH_LANE(LOW_HALVES));
      next[2 * pair + 1] = __builtin_shufflevector(a, b, EACH_LANE(HIGH_HALVES));
    }
    UNROLLED for (int index = 0; index < pitch; index++) vectors[index] = next[index];
  }
}

// Shuffles across the halves of a register are slow. So four words of lanes n and n + 4 are moved
// as the halves of one vector, and transposed within each half.
#define HAS_QUADS(pitch) (WIDTH == 8 && sizeof(COMPONENT) == 4 && (pitch) % 4 == 0)
#define LOW_WORDS(lane) (lane) / 4 * 4 + (lane) % 4 / 2 + (lane) % 2 * WIDTH
#define HIGH_WORDS(lane) LOW_WORDS(lane) + 2
#define LOW_PAIRS(lane) (lane) / 4 * 4 + (lane) % 2 + (lane) % 4 / 2 * WIDTH
#define HIGH_PAIRS(lane) LOW_PAIRS(lane) + 2
#define TWO_QUADS(lane) (lane) % 8
#define SHUFFLED(a, b, order) __builtin_shufflevector(a, b, EACH_LANE(order))
typedef VECTOR_OF(COMPONENT, 4) SIZED(quad_);

INLINE void SIZED(transpose_quads_)(COMPONENTS *rows) {
  const COMPONENTS a = SHUFFLED(rows[0], rows[1], LOW_WORDS), b = SHUFFLED(rows[2], rows[3], LOW_WORDS);
  const COMPONENTS c = SHUFFLED(rows[0], rows[1], HIGH_WORDS), d = SHUFFLED(rows[2], rows[3], HIGH_WORDS);
  rows[0] = SHUFFLED(a, b, LOW_PAIRS), rows[1] = SHUFFLED(a, b, HIGH_PAIRS);
  rows[2] = SHUFFLED(c, d, LOW_PAIRS), rows[3] = SHUFFLED(c, d, HIGH_PAIRS);
}

#define QUAD_AT(start, lane, index) AT(SIZED(quad_), (start) + ((lane) * pitch + (index) / 4 * 4) * 4)

INLINE void SIZED(read_quads_)(COMPONENTS *vectors, const u8 *from, int pitch) {
  UNROLLED for (int index = 0; index < pitch; index++)
    vectors[index] = SHUFFLED(QUAD_AT(from, index % 4, index), QUAD_AT(from, index % 4 + 4, index), TWO_QUADS);
  UNROLLED for (int index = 0; index < pitch; index += 4) SIZED(transpose_quads_)(vectors + index);
}

INLINE void SIZED(write_quads_)(u8 *to, const VALUES *values, int pitch) {
  COMPONENTS vectors[FRAME_MAX_COMPONENTS];
  UNROLLED for (int index = 0; index < pitch; index++) vectors[index] = CONVERT(values[index], COMPONENTS);
  UNROLLED for (int index = 0; index < pitch; index += 4) SIZED(transpose_quads_)(vectors + index);
  UNROLLED for (int index = 0; index < pitch; index++) {
    QUAD_AT(to, index % 4, index) = vectors[index].s0123;
    QUAD_AT(to, index % 4 + 4, index) = vectors[index].s4567;
  }
}

INLINE void SIZED(prefetch_)(const u8 *line, int pitch, u64 ahead) {
  if (!ahead)
    return;
  if (pitch * sizeof(COMPONENTS) <= 64)
    return __builtin_prefetch(line + ahead);
  UNROLLED for (u64 offset = 0; offset < pitch * sizeof(COMPONENTS); offset += 64)
    __builtin_prefetch(line + ahead + offset);
}

INLINE void SIZED(read_line_)(VALUES *values, int count, const u8 *from, int pitch, u64 ahead) {
  COMPONENTS vectors[FRAME_MAX_COMPONENTS];
  SIZED(prefetch_)(from, pitch, ahead);
  if (pitch == 1) {
    *values = CONVERT(AT(COMPONENTS, from), VALUES);
    return;
  }
  if (HAS_QUADS(pitch)) {
    SIZED(read_quads_)(vectors, from, pitch);
  } else {
    UNROLLED for (int index = 0; index < pitch; index++)
      vectors[index] = AT(COMPONENTS, from + index * sizeof(COMPONENTS));
    SIZED(separate_)(vectors, pitch);
  }
  UNROLLED for (int index = 0; index < count; index++) values[index] = CONVERT(vectors[index], VALUES);
}

static __attribute__((noinline)) void SIZED(write_some_)(u8 *to, const u8 *from, u64 size, u32 mask) {
  for (; mask; mask &= mask - 1)
    _Pragma("clang loop unroll(disable) vectorize(disable)")
    for (u64 at = __builtin_ctz(mask) * size, end = at + size; at < end; at += sizeof(COMPONENT))
      AT(COMPONENT, to + at) = AT(COMPONENT, from + at);
}

INLINE void SIZED(store_vectors_)(u8 *to, const COMPONENTS *vectors, int count) {
  if (count == 1)
    AT(COMPONENTS, to) = *vectors;
  else
    UNROLLED for (int index = 0; index < count; index++)
      AT(COMPONENTS, to + index * sizeof(COMPONENTS)) = vectors[index];
}

INLINE void SIZED(write_line_)(struct frame *frame, const VALUES *values, int count, u8 *to,
                               MASK mask, u64 ahead) {
  COMPONENTS vectors[FRAME_MAX_COMPONENTS];
  SIZED(prefetch_)(to, count, ahead);
  if (!HAS_QUADS(count))
    SIZED(interleave_)(vectors, values, count);
#if __has_builtin(__builtin_masked_store)
  if (count == 1 && (REGISTER_BYTES == 64 || sizeof(COMPONENT) >= 4)) {
    if (LIKELY(mask == ALL_LANES))
      AT(COMPONENTS, to) = vectors[0];
    else
      __builtin_masked_store(BOOLS_OF(mask), vectors[0], (COMPONENT *)to);
    return;
  }
#endif
  u8 *spare = (u8 *)frame->access.values, *place = LIKELY(mask == ALL_LANES) ? to : spare;
  if (HAS_QUADS(count))
    SIZED(write_quads_)(place, values, count);
  else
    SIZED(store_vectors_)(place, vectors, count);
  if (!LIKELY(mask == ALL_LANES))
    SIZED(write_some_)(to, spare, count * sizeof(COMPONENT), mask);
}

// Lanes are `spacing` bytes apart. A write takes all of them, in rising order.
INLINE void SIZED(read_spaced_)(VALUES *value, const u8 *from, u64 spacing) {
#define READ_SPACED(lane) AT(COMPONENT, from + (lane) * spacing)
  *value = CONVERT(((COMPONENTS){EACH_LANE(READ_SPACED)}), VALUES);
}

INLINE void SIZED(write_spaced_)(const VALUES *value, u8 *to, u64 spacing) {
#define WRITE_SPACED(lane) AT(COMPONENT, to + (lane) * spacing) = (*value)[lane]
  EACH_LANE(WRITE_SPACED);
}

// Lanes that are masked off are read too. Plain loads beat the gather instruction, on AMD at least.
INLINE VALUES SIZED(gather_)(struct frame *frame, const u8 *data, V(u32) distances) {
  const volatile u32 *each = V(set_aside_)(frame, distances);
#define READ_LANE(lane) AT(COMPONENT, data + each[lane])
  return CONVERT(((COMPONENTS){EACH_LANE(READ_LANE)}), VALUES);
}

// `count` parts of `size` bytes that fit one component, such as the colours of a pixel. At the end
// of the object the component starts earlier, so as not to reach past it.
INLINE void SIZED(gather_parts_)(struct frame *frame, VALUES *values, int count, int size,
                                 struct view view, V(u32) distances) {
  const V(u32) last = view.size - sizeof(COMPONENT) < INT32_MAX ? view.size - sizeof(COMPONENT) : INT32_MAX;
  const V(u32) starts = count * size == sizeof(COMPONENT) ? distances : distances < last ? distances : last;
  const VALUES whole = SIZED(gather_)(frame, view.data, starts) >> CONVERT((distances - starts) * 8, VALUES);
  UNROLLED for (int index = 0; index < count; index++)
    values[index] = whole >> index * size * 8 & (1U << size * 8) - 1;
}

// Each lane's components lie side by side, and their number is a power of two.
INLINE void SIZED(gather_whole_)(struct frame *frame, VALUES *values, int count, const u8 *data,
                                 V(u32) distances) {
  const volatile u32 *each = V(set_aside_)(frame, distances);
  COMPONENTS vectors[FRAME_MAX_COMPONENTS];
  const u64 size = count * sizeof(COMPONENT);
  FOR_EACH_LANE (lane)
    __builtin_memcpy((u8 *)vectors + lane * size, data + each[lane], size);
  SIZED(read_line_)(values, count, (const u8 *)vectors, count, 0);
}

// In rising order, so that the last lane's value stays. `count` is a power of two.
INLINE void SIZED(scatter_)(struct frame *frame, const VALUES *values, int count, u8 *data,
                            V(u32) distances, MASK mask) {
  COMPONENTS vectors[FRAME_MAX_COMPONENTS];
  const u64 size = count * sizeof(COMPONENT);
  u8 *spare = (u8 *)frame->access.values;
  SIZED(interleave_)(vectors, values, count);
  SIZED(store_vectors_)(spare, vectors, count);
  const volatile u32 *each = V(set_aside_)(frame, distances);
#define WRITE_LANE(lane) __builtin_memcpy(data + each[lane], spare + (lane) * size, size)
  if (mask == ALL_LANES)
    EACH_LANE(WRITE_LANE);
  else
    for (u32 left = mask; left; left &= left - 1)
      __builtin_memcpy(data + each[__builtin_ctz(left)], spare + __builtin_ctz(left) * size, size);
}
