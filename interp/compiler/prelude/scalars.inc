// Operations and memory for one lane, and for values that all lanes share.
// A register is an unsigned integer, whatever an operation takes it for.

#define INLINE static inline __attribute__((always_inline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define AS(Type, ...) __builtin_bit_cast(Type, (__VA_ARGS__))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define JOIN(a, b) a##b
#define EXPAND_AND_JOIN(a, b) JOIN(a, b)
#define AT(Type, address) (((struct __attribute__((packed, may_alias)) { Type it; } *)(address))->it)

typedef u32 bits_u32, bits_s32, bits_f32;
typedef u64 bits_u64, bits_s64, bits_f64;

// The compiler takes liberties with NaNs: it swaps operands, drops a multiplication by 1 and folds
// 0/0 to another sign than the processor gives. So it does not get to see float arithmetic.
// Even the assembler swaps operands, for a shorter encoding, unless it is told which to use.
#if REGISTER_BYTES == 64
#define ENCODING "%{evex%} "
#else
#define ENCODING "%{vex3%} "
#endif
#define HIDE(x) __asm__("" : "+v"(x))
#define INSTRUCTION_1(name, result, a, b, c) __asm__(ENCODING name " %1, %0" : "=v"(result) : "v"(a))
#define INSTRUCTION_2(name, result, a, b, c)                                                       \
  __asm__(ENCODING name " %2, %1, %0" : "=v"(result) : "v"(a), "v"(b))
#define INSTRUCTION_3(name, result, a, b, c)                                                       \
  __asm__(ENCODING name " %2, %1, %0" : "=v"(result) : "v"(a), "v"(b), "0"(c))

#define SCALAR_ROW(name, Result, First, Rest, ...)                                                 \
  INLINE bits_##Result name(bits_##First x, bits_##Rest y, bits_##Rest z) {                        \
    const First a = AS(First, x);                                                                  \
    const Rest b = AS(Rest, y), c = AS(Rest, z);                                                   \
    return AS(bits_##Result, (Result)(__VA_ARGS__));                                               \
  }

#define SCALAR_INSTRUCTION(name, Type, operand_count, instruction)                                 \
  SCALAR_ROW(name, Type, Type, Type, ({                                                            \
               Type result;                                                                        \
               INSTRUCTION_##operand_count(instruction, result, a, b, c);                          \
               result;                                                                             \
             }))

#define HIDDEN(x)                                                                                  \
  ({                                                                                               \
    __typeof__((x) + 0) hidden = (x);                                                              \
    HIDE(hidden);                                                                                  \
    hidden;                                                                                        \
  })
#define sqrtf(x) __builtin_sqrtf(HIDDEN(x))
#define sqrt(x) __builtin_sqrt(HIDDEN(x))

// One lane has no need to divide by way of doubles.
#define divide_u32(a, b) ((a) / NONZERO(b))
#define divide_s32(a, b) ((b) == -1 ? -(u32)(a) : (u32)((a) / NONZERO(b)))

typedef f32 four_floats __attribute__((vector_size(16)));
typedef u16 eight_halves __attribute__((vector_size(16)));

INLINE f32 half_to_float(u16 half) {
  four_floats floats;
  INSTRUCTION_1("vcvtph2ps", floats, (eight_halves){half}, , );
  return floats[0];
}

#define half_from_float(value, rounding)                                                           \
  ({                                                                                               \
    eight_halves halves;                                                                           \
    INSTRUCTION_1("vcvtps2ph $0,", halves, (four_floats){value}, , );                              \
    halves[0];                                                                                     \
  })

// An object as one kind of access may use it. Where the access needs a closer look the size is 0,
// so that every check fails. interp/machine/view.h draws the layouts.
struct view {
  u8 *data;
  u64 size;
  u64 start;  // where the root points
  u64 stride; // lanes in a row, or bytes in a copy
};

#define OBJECT(Type, member) AT(Type, object + OBJECT_##member)

INLINE struct view view_of(const struct frame *frame, u64 root, u32 rights, u32 space_bit,
                           u64 alignment_mask, int layout) {
  const u64 number = pointer_object(root), start = pointer_offset(root);
  const u8 *object = frame->objects + (number < frame->object_count ? number : 0) * OBJECT_BYTES;
  u8 *data = OBJECT(u8 *, DATA), *copies = OBJECT(u8 *, COPIES);
  u8 *own = frame->private_memory + (u64)OBJECT(u32, PRIVATE_OFFSET) * frame->lanes;
  const u64 size = OBJECT(u64, SIZE);
  const int found = data ? LAYOUT_FLAT : copies ? LAYOUT_COPIES : LAYOUT_PRIVATE;
  // The private memory of a lone work-item is flat.
  const int fits = found == layout || (IS_LONE && found == LAYOUT_PRIVATE);
  const int is_sound = fits && object[rights] & space_bit && !(start & alignment_mask);
  return (struct view){data ? data : copies ? copies : own, is_sound ? size : 0,
                       start & ~alignment_mask,
                       layout == LAYOUT_PRIVATE ? frame->lanes : (size + 7) / 8 * 8};
}

// The part from the root on, which saves an addition and a register in each access.
INLINE struct view from_root(struct view view) {
  const int is_inside = view.start <= view.size;
  return (struct view){view.data + (is_inside ? view.start : 0),
                       is_inside ? view.size - view.start : 0, 0, view.stride};
}

// The compiler then drops the checks that cannot fail.
INLINE struct view with_size(struct view view, u64 size) {
  view.size = size;
  return view;
}

// `span` bytes lie within the object from any position below this.
INLINE u64 limit_of(struct view view, u64 span) {
  u64 limit = view.size >= span ? view.size - span + 1 : 0;
  if (!__builtin_constant_p(limit))
    __asm__("" : "+r"(limit)); // or each check becomes two
  return limit;
}

INLINE int is_within(u64 at, u64 limit, u64 alignment_mask) {
  return at < limit && !(at & alignment_mask);
}

INLINE int overlap(const u8 *a, u64 a_size, const u8 *b, u64 b_size, int may_coincide) {
  return (u64)a - (u64)b + a_size - 1 < a_size + b_size - 1 && !(may_coincide && a == b);
}

INLINE u8 *address_of(const struct frame *frame, struct view view, int layout, u64 at, u64 lane,
                      u64 size) {
  const u64 within = size < 4 ? at & 3 : 0;
  if (layout == LAYOUT_PRIVATE)
    return view.data + (at - within) * view.stride + within + lane * 4;
  return view.data + at + (layout == LAYOUT_COPIES ? frame->group_of_lane[lane] * view.stride : 0);
}

INLINE u64 load_one(const struct frame *frame, struct view view, int layout, u64 at, u64 lane,
                    u64 size) {
  const u8 *from = address_of(frame, view, layout, at, lane, size);
  if (layout == LAYOUT_PRIVATE && size == 8)
    return AT(u32, from) | (u64)AT(u32, from + 4 * view.stride) << 32;
  return size == 1 ? *from : size == 2 ? AT(u16, from) : size == 4 ? AT(u32, from) : AT(u64, from);
}

INLINE void store_one(const struct frame *frame, struct view view, int layout, u64 at, u64 lane,
                      u64 size, u64 value) {
  u8 *to = address_of(frame, view, layout, at, lane, size);
  if (size == 1) {
    *to = value;
  } else if (size == 2) {
    AT(u16, to) = value;
  } else if (size == 4) {
    AT(u32, to) = value;
  } else if (layout == LAYOUT_PRIVATE) {
    AT(u32, to) = value;
    AT(u32, to + 4 * view.stride) = value >> 32;
  } else {
    AT(u64, to) = value;
  }
}

// Or the compiler joins the loads of the rare path and the common one, at a cost to the common one.
#define KEEP_APART __asm__ volatile("")

// The same call, but the compiler knows that it is rare.
static __attribute__((cold, noinline)) void interpret_access(struct frame *frame, u32 op, u32 first,
                                                             u32 mask, u64 root, u64 offset,
                                                             u32 bias) {
  frame->access.root = root;
  frame->access.offset = offset;
  frame->access.bias = bias;
  frame->interpret_access(frame, op, first, mask);
}

INLINE void set_loop_record(u8 *record, u64 count, u64 next_check) {
  AT(u64, record + LOOP_COUNT) = count;
  AT(u64, record + LOOP_NEXT_CHECK) = next_check;
  AT(u64, record + LOOP_WINDOW_END) = 0;
}

INLINE void set_bit(u32 *words, u64 lane, u32 bit) {
  words[lane / 32] = (words[lane / 32] & ~(1U << lane % 32)) | bit << lane % 32;
}

#define FOR_EACH_VECTOR(width)                                                                     \
  const u32 *active = frame->active;                                                               \
  _Pragma("clang loop unroll(disable) vectorize(disable)")                                         \
  for (u64 first = frame->first_lane & -(width), last = frame->last_lane; first <= last; first += (width))
