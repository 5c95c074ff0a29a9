// Vector loads and stores, and copies by a whole work-group.
#include "library.h"

// clang-format off
#if PART == 1

#define LOAD(space, N, T) \
  BUILTIN T##N vload##N(size_t offset, const space T *p) BY_LANE(T, N, p[offset * N + i])
#define STORE(space, N, T) \
  BUILTIN void vstore##N(T##N x, size_t offset, space T *p) { \
    for (int i = 0; i < N; i++) \
      p[offset * N + i] = x[i]; \
  }
#define LOADS_AND_STORES_OF(N, T) SPACES(LOAD, N, T) WRITABLE_SPACES(STORE, N, T)
#define LOADS_AND_STORES(T, ...) WIDTHS(LOADS_AND_STORES_OF, T)
NUMBERS(LOADS_AND_STORES)

#elif PART == 2

// The aligned forms give a vector of three the room of four.
#define STRIDE_(N) N
#define STRIDE_a(N) (N == 3 ? 4 : N)

#define LOAD_HALF_VECTOR(N, space, a) \
  BUILTIN float##N vload##a##_half##N(size_t offset, const space half *p) \
      BY_LANE(float, N, vload_half(offset * STRIDE_##a(N) + i, p))
#define LOAD_HALF(space, a) \
  BUILTIN float vload##a##_half(size_t offset, const space half *p) { \
    return CONVERT(half, float, NATIVE_RTE, false, p[offset]); \
  } \
  WIDTHS(LOAD_HALF_VECTOR, space, a)
SPACES(LOAD_HALF, )
SPACES(LOAD_HALF, a)

#define STORE_HALF_VECTOR(N, space, a, T, suffix) \
  BUILTIN void vstore##a##_half##N##suffix(T##N x, size_t offset, space half *p) { \
    for (int i = 0; i < N; i++) \
      vstore_half##suffix(x[i], offset * STRIDE_##a(N) + i, p); \
    if (STRIDE_##a(N) > N && __lockstep_query(QUERY_FOURTH_HALF, 0)) \
      ((space ushort *)p)[offset * 4 + 3] = __lockstep_query(QUERY_FOURTH_HALF, 0); \
  }
#define STORE_HALF(space, a, T, suffix, rounding) \
  BUILTIN void vstore##a##_half##suffix(T x, size_t offset, space half *p) { \
    p[offset] = CONVERT(T, half, rounding, false, x); \
  } \
  WIDTHS(STORE_HALF_VECTOR, space, a, T, suffix)
#define STORE_HALVES(space, a, T) \
  STORE_HALF(space, a, T, , NATIVE_ROUNDING_IN_FORCE) \
  STORE_HALF(space, a, T, _rte, NATIVE_RTE) STORE_HALF(space, a, T, _rtz, NATIVE_RTZ) \
  STORE_HALF(space, a, T, _rtp, NATIVE_RTP) STORE_HALF(space, a, T, _rtn, NATIVE_RTN)
WRITABLE_SPACES(STORE_HALVES, , float) WRITABLE_SPACES(STORE_HALVES, , double)
WRITABLE_SPACES(STORE_HALVES, a, float) WRITABLE_SPACES(STORE_HALVES, a, double)

#else

// The first work-item copies everything, once all have arrived.
static void copy(void *to, const void *from, size_t size, size_t count, size_t to_stride,
                 size_t from_stride) {
  __lockstep_gather(NATIVE_WORK_GROUP, 0);
  if (get_local_linear_id() == 0)
    for (size_t i = 0; i < count; i++)
      __builtin_memcpy((char *)to + i * to_stride * size, (const char *)from + i * from_stride * size, size);
}

#define COPY(T, to_space, from_space, to_stride, from_stride) \
  BUILTIN event_t async_work_group_copy(to_space T *to, const from_space T *from, size_t count, \
                                        event_t event) { \
    copy(to, from, sizeof(T), count, 1, 1); \
    return event; \
  } \
  BUILTIN event_t async_work_group_strided_copy(to_space T *to, const from_space T *from, \
                                                size_t count, size_t stride, event_t event) { \
    copy(to, from, sizeof(T), count, to_stride, from_stride); \
    return event; \
  }
#define COPIES_OF(N, T) \
  COPY(T##N, local, global, 1, stride) COPY(T##N, global, local, stride, 1) \
  BUILTIN void prefetch(const global T##N *p, size_t count) {}
#define COPIES(T, ...) COPIES_OF(, T) WIDTHS(COPIES_OF, T)
NUMBERS(COPIES)

BUILTIN void wait_group_events(int count, private event_t *events) {
  __lockstep_gather(NATIVE_WORK_GROUP, 0);
}
BUILTIN void wait_group_events(int count, generic event_t *events) {
  __lockstep_gather(NATIVE_WORK_GROUP, 0);
}

#endif
