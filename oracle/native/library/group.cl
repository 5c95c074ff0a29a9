// Collectives. Each member hands in a value and waits for the others, then reads what it needs.
#include "library.h"

// clang-format off
#define PEER(T, scope, index) FROM_BITS(T, __lockstep_peer(scope, index))
#define SUB_GROUP_PEER(T, index) PEER(T, NATIVE_SUB_GROUP, index)
#define LANE get_sub_group_local_id()

// Each gives the members of the group that take part. A work-group's always all do.
#define MEET_work_group_(bits) (__lockstep_gather(NATIVE_WORK_GROUP, bits), ~0UL)
#define MEET_sub_group_(bits) (__lockstep_gather(NATIVE_SUB_GROUP, bits), ~0UL)
#define MEET_sub_group_non_uniform_(bits) __lockstep_gather_active(bits)
#define MEET_sub_group_clustered_(bits) __lockstep_gather_active(bits)

#define IS_FLOAT(T) (TYPE_##T >= TYPE_half)
#define HIGHEST(T) (IS_FLOAT(T) ? (T)INFINITY : (T)(~0UL >> (64 - BIT_COUNT(T) + IS_SIGNED(T))))
#define LOWEST(T) (IS_SIGNED(T) ? -HIGHEST(T) - 1 : 0)

// X(name, a combined with b, identity, ...)
#define ARITHMETIC(X, T, ...) \
  X(add, a + b, 0, T, __VA_ARGS__) X(mul, a * b, 1, T, __VA_ARGS__) \
  X(min, LESSER(a, b), HIGHEST(T), T, __VA_ARGS__) X(max, GREATER(a, b), LOWEST(T), T, __VA_ARGS__)
#define BITWISE(X, T, ...) \
  X(and, a & b, -1, T, __VA_ARGS__) X(or, a | b, 0, T, __VA_ARGS__) X(xor, a ^ b, 0, T, __VA_ARGS__)

#define FOLD(name, combined, identity, T, ...) \
  HELPER T fold_##name(T x, uint scope, ulong members, size_t first, size_t end) { \
    T a = identity; \
    bool started = false; \
    for (size_t i = first; i < end; i++) { \
      if (!(members >> i % 64 & 1)) \
        continue; \
      const T b = PEER(T, scope, i); \
      a = started ? combined : b; \
      started = true; \
    } \
    return a; \
  }

// `given` is what a member hands in, in terms of x.
#define COLLECTIVE(prefix, kind, name, fold, T, given, scope, end) \
  BUILTIN T prefix##kind##name(T x) { \
    const ulong members = MEET_##prefix(BITS(T, given)); \
    return fold(x, scope, members, 0, end); \
  }
#define SCANS(prefix, name, fold, T, given, scope, id, size) \
  COLLECTIVE(prefix, reduce_, name, fold, T, given, scope, size) \
  COLLECTIVE(prefix, scan_inclusive_, name, fold, T, given, scope, id + 1) \
  COLLECTIVE(prefix, scan_exclusive_, name, fold, T, given, scope, id)

#define SCANS_1(name, fold, T, given) \
  SCANS(work_group_, name, fold, T, given, NATIVE_WORK_GROUP, get_local_linear_id(), __lockstep_group_size()) \
  SCANS(sub_group_, name, fold, T, given, NATIVE_SUB_GROUP, LANE, get_sub_group_size())
#define SCANS_2(name, fold, T, given) \
  SCANS(sub_group_non_uniform_, name, fold, T, given, NATIVE_SUB_GROUP, LANE, get_sub_group_size()) \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint size) { \
    const ulong members = MEET_sub_group_clustered_(BITS(T, given)); \
    const uint first = LANE & -size; \
    return fold(x, NATIVE_SUB_GROUP, members, first, LESSER(first + size, get_sub_group_size())); \
  }

#if PART <= 2 // Reductions and scans: uniform, then non-uniform.

#define OPERATION(name, combined, identity, T, ...) \
  FOLD(name, combined, identity, T) PASTE(SCANS_, PART)(name, fold_##name, T, x)
#define ON_NUMBERS(T, ...) ARITHMETIC(OPERATION, T)
#define ON_INTEGERS(T, ...) BITWISE(OPERATION, T)
NUMBERS(ON_NUMBERS)
INTEGERS(ON_INTEGERS)

#define LOGICAL(name, combined, identity, ...) \
  FOLD(logical_##name, combined, identity & 1, int) \
  PASTE(SCANS_, PART)(logical_##name, fold_logical_##name, int, x != 0)
BITWISE(LOGICAL, int)

#if PART == 1
BUILTIN int work_group_all(int x) { return work_group_reduce_logical_and(x); }
BUILTIN int work_group_any(int x) { return work_group_reduce_logical_or(x); }
BUILTIN int sub_group_all(int x) { return sub_group_reduce_logical_and(x); }
BUILTIN int sub_group_any(int x) { return sub_group_reduce_logical_or(x); }
#else
BUILTIN int sub_group_non_uniform_all(int x) { return sub_group_non_uniform_reduce_logical_and(x); }
BUILTIN int sub_group_non_uniform_any(int x) { return sub_group_non_uniform_reduce_logical_or(x); }
#endif

#else // Broadcasts, shuffles and ballots.

BUILTIN size_t get_local_size(uint dimension);

// The value that lane `source` has. One that takes no part has no defined value.
static ulong from_lane(ulong bits, uint source) {
  const ulong members = __lockstep_gather_active(bits);
  const bool takes_part = source < 64 && members >> source & 1;
  return takes_part ? __lockstep_peer(NATIVE_SUB_GROUP, source) : __lockstep_query(QUERY_FILL, 0);
}

static uint rotated(int delta, uint size) {
  return (LANE & -size) + ((LANE + delta) & (size - 1));
}

#define MOVE_VECTOR(N, T, name) BUILTIN T##N name(T##N x, uint y) BY_LANE(T, N, name(x[i], y))
#define MOVE(T, name, source) \
  BUILTIN T name(T x, uint y) { return FROM_BITS(T, from_lane(BITS(T, x), source)); }
#define MOVE_ANY_WIDTH(T, name, source) MOVE(T, name, source) WIDTHS(MOVE_VECTOR, T, name)

// Intel's shuffles read from two values laid end to end.
#define WINDOW_VECTOR(N, T, name) \
  BUILTIN T##N name(T##N x, T##N y, uint delta) BY_LANE(T, N, name(x[i], y[i], delta))
#define WINDOW(T, name, position) \
  BUILTIN T name(T x, T y, uint delta) { \
    const uint size = get_max_sub_group_size(), at = position; \
    const T low = sub_group_shuffle(x, at), high = sub_group_shuffle(y, at - size); \
    return at < size ? low : high; \
  } \
  WIDTHS(WINDOW_VECTOR, T, name)

#define MOVES(T, ...) \
  BUILTIN T work_group_broadcast(T value, size_t x) { \
    __lockstep_gather(NATIVE_WORK_GROUP, BITS(T, value)); \
    return PEER(T, NATIVE_WORK_GROUP, x); \
  } \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { \
    return work_group_broadcast(value, y * get_local_size(0) + x); \
  } \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) { \
    return work_group_broadcast(value, x, z * get_local_size(1) + y); \
  } \
  BUILTIN T sub_group_broadcast(T x, uint y) { \
    __lockstep_gather(NATIVE_SUB_GROUP, BITS(T, x)); \
    return SUB_GROUP_PEER(T, y); \
  } \
  WIDTHS(MOVE_VECTOR, T, sub_group_broadcast) \
  BUILTIN T sub_group_broadcast_first(T x) { \
    return SUB_GROUP_PEER(T, __builtin_ctzl(__lockstep_gather_active(BITS(T, x)))); \
  } \
  WIDTHS(VECTOR_1, T, sub_group_broadcast_first, T) \
  MOVE_ANY_WIDTH(T, sub_group_non_uniform_broadcast, y) \
  MOVE_ANY_WIDTH(T, sub_group_shuffle, y) MOVE_ANY_WIDTH(T, sub_group_shuffle_xor, LANE ^ y) \
  MOVE(T, sub_group_shuffle_up, y > LANE ? UINT_MAX : LANE - y) \
  MOVE(T, sub_group_shuffle_down, y > 64 ? UINT_MAX : LANE + y) \
  MOVE_ANY_WIDTH(T, intel_sub_group_shuffle, y) \
  MOVE_ANY_WIDTH(T, intel_sub_group_shuffle_xor, LANE ^ y) \
  WINDOW(T, intel_sub_group_shuffle_down, LANE + delta) \
  WINDOW(T, intel_sub_group_shuffle_up, LANE + size - delta) \
  BUILTIN T sub_group_clustered_rotate(T x, int delta, uint size) { \
    return sub_group_shuffle(x, rotated(delta, size)); \
  } \
  BUILTIN T sub_group_rotate(T x, int delta) { \
    return sub_group_clustered_rotate(x, delta, get_max_sub_group_size()); \
  } \
  BUILTIN int sub_group_non_uniform_all_equal(T x) { \
    bool equal = true; \
    for (ulong rest = __lockstep_gather_active(BITS(T, x)); rest; rest &= rest - 1) \
      equal &= SUB_GROUP_PEER(T, __builtin_ctzl(rest)) == x; \
    return equal; \
  }
NUMBERS(MOVES)

// Lane `i` of a block is a whole sub-group further on than lane `i - 1`.
#define BLOCK_VECTOR(N, space, T, suffix) \
  BUILTIN T##N intel_sub_group_block_read##suffix##N(const space T *p) \
      BY_LANE(T, N, p[i * get_max_sub_group_size() + LANE]) \
  BUILTIN void intel_sub_group_block_write##suffix##N(space T *p, T##N x) { \
    for (int i = 0; i < N; i++) \
      p[i * get_max_sub_group_size() + LANE] = x[i]; \
  }
#define BLOCK(space, T, suffix) \
  BUILTIN T intel_sub_group_block_read##suffix(const space T *p) { return p[LANE]; } \
  BUILTIN void intel_sub_group_block_write##suffix(space T *p, T x) { p[LANE] = x; } \
  WIDTHS(BLOCK_VECTOR, space, T, suffix)
#define BLOCKS(space) \
  BLOCK(space, uint, ) BLOCK(space, uchar, _uc) BLOCK(space, ushort, _us) BLOCK(space, uint, _ui) \
  BLOCK(space, ulong, _ul) BLOCK(space, uchar, ) BLOCK(space, ushort, ) BLOCK(space, ulong, )
BLOCKS(global) BLOCKS(local)

static ulong lanes_below(uint end) { return end < 64 ? (1UL << end) - 1 : ~0UL; }
static ulong lanes_in(uint4 ballot) { return as_ulong(ballot.lo) & lanes_below(get_max_sub_group_size()); }

static uint4 ballot_of(ulong lanes) {
  return (uint4)(as_uint2(lanes & lanes_below(get_sub_group_size())), 0, 0);
}

BUILTIN int sub_group_elect(void) { return __builtin_ctzl(__lockstep_gather_active(0)) == LANE; }

BUILTIN uint4 sub_group_ballot(int x) {
  ulong lanes = 0;
  for (ulong rest = __lockstep_gather_active(x != 0); rest; rest &= rest - 1)
    lanes |= __lockstep_peer(NATIVE_SUB_GROUP, __builtin_ctzl(rest)) ? rest & -rest : 0;
  return ballot_of(lanes);
}

BUILTIN int sub_group_ballot_bit_extract(uint4 x, uint lane) { return x[lane / 32 % 4] >> lane & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 x) { return sub_group_ballot_bit_extract(x, LANE); }

#define COUNT(name, end) \
  BUILTIN uint name(uint4 x) { return __builtin_popcountl(lanes_in(x) & lanes_below(end)); }
COUNT(sub_group_ballot_bit_count, 64)
COUNT(sub_group_ballot_inclusive_scan, LANE + 1)
COUNT(sub_group_ballot_exclusive_scan, LANE)

#define FIND(name, lane) \
  BUILTIN uint name(uint4 x) { return lanes_in(x) ? lane : __lockstep_query(QUERY_FILL, 0); }
FIND(sub_group_ballot_find_lsb, __builtin_ctzl(lanes_in(x)))
FIND(sub_group_ballot_find_msb, 63 - __builtin_clzl(lanes_in(x)))

BUILTIN uint4 get_sub_group_eq_mask(void) { return ballot_of(1UL << LANE); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return ballot_of(~lanes_below(LANE)); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return ballot_of(~lanes_below(LANE + 1)); }
BUILTIN uint4 get_sub_group_le_mask(void) { return ballot_of(lanes_below(LANE + 1)); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return ballot_of(lanes_below(LANE)); }

#endif
