// Atomics. One work-item runs at a time, so each is a plain access that the engine is then told of.
#include "library.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

// clang-format off
#define NOTE(kind, T, p, order, scope, before) \
  __lockstep_atomic(NATIVE_ATOMIC_##kind + sizeof(T), (ulong)p, order, scope, BITS(T, before))

// A body that replaces `old` with `value`.
#define UPDATE(T, space, order, scope, value) { \
    const T old = *(space T *)p; \
    *(space T *)p = value; \
    NOTE(UPDATE, T, p, order, scope, old); \
    return old; \
  }

#define ARITHMETIC(X, ...) \
  X(add, old + x, __VA_ARGS__) X(sub, old - x, __VA_ARGS__) \
  X(min, LESSER(old, x), __VA_ARGS__) X(max, GREATER(old, x), __VA_ARGS__)
#define BITWISE(X, ...) X(and, old & x, __VA_ARGS__) X(or, old | x, __VA_ARGS__) X(xor, old ^ x, __VA_ARGS__)
#define SHARED_SPACES(X, ...) X(global, __VA_ARGS__) X(local, __VA_ARGS__) X(generic, __VA_ARGS__)
#define NARROW(X, ...) X(char, __VA_ARGS__) X(uchar, __VA_ARGS__) X(short, __VA_ARGS__) X(ushort, __VA_ARGS__)
#define WORDS(X, ...) X(int, __VA_ARGS__) X(uint, __VA_ARGS__) X(long, __VA_ARGS__) X(ulong, __VA_ARGS__)

#if PART == 1 // Those of OpenCL C 1.2 have a relaxed order.

#define OLD_UPDATE(T, space, value) UPDATE(T, space, NATIVE_RELAXED, NATIVE_LEGACY, value)
#define OLD_BINARY(name, value, prefix, T, space) \
  BUILTIN T prefix##name(volatile space T *p, T x) OLD_UPDATE(T, space, value)
#define OLD_IN(space, T, prefix) \
  ARITHMETIC(OLD_BINARY, prefix, T, space) BITWISE(OLD_BINARY, prefix, T, space) \
  OLD_BINARY(xchg, x, prefix, T, space) \
  BUILTIN T prefix##inc(volatile space T *p) OLD_UPDATE(T, space, old + 1) \
  BUILTIN T prefix##dec(volatile space T *p) OLD_UPDATE(T, space, old - 1) \
  BUILTIN T prefix##cmpxchg(volatile space T *p, T expected, T x) { \
    const T found = *p; \
    if (found == expected) \
      OLD_UPDATE(T, space, x) \
    NOTE(LOAD, T, p, NATIVE_RELAXED, NATIVE_LEGACY, found); \
    return found; \
  }
#define OLD(T, prefix) SHARED_SPACES(OLD_IN, T, prefix)
WORDS(OLD, atomic_)
WORDS(OLD, atom_)
NARROW(OLD, atomic_)

#define OLD_REAL_IN(space, T) ARITHMETIC(OLD_BINARY, atomic_, T, space) OLD_BINARY(xchg, x, atomic_, T, space)
#define OLD_REAL(T, ...) SHARED_SPACES(OLD_REAL_IN, T)
FLOATS(OLD_REAL)

#else

#define OBJECT(space, T) volatile space atomic_##T *p
#define LIST(...) __VA_ARGS__

// The two forms that leave out the scope, and the order as well.
#define DEFAULTS(R, name, parameters, arguments) \
  BUILTIN R name##_explicit(LIST parameters, memory_order order) { \
    return name##_explicit(LIST arguments, order, memory_scope_device); \
  } \
  BUILTIN R name(LIST parameters) { return name##_explicit(LIST arguments, memory_order_seq_cst); }

#define BINARY(name, value, T, Operand, space) \
  BUILTIN T name##_explicit(OBJECT(space, T), Operand x, memory_order order, memory_scope scope) \
      UPDATE(T, space, order, scope, value) \
  DEFAULTS(T, name, (OBJECT(space, T), Operand x), (p, x))
#define FETCH(name, value, T, space) BINARY(atomic_fetch_##name, value, T, T, space)

#define COMPARE_EXCHANGE(expected_space, name, T, space) \
  BUILTIN bool name##_explicit(OBJECT(space, T), expected_space T *expected, T x, \
                               memory_order success, memory_order failure, memory_scope scope) { \
    const T old = *(space T *)p; \
    if (BITS(T, old) != BITS(T, *expected)) { \
      NOTE(LOAD, T, p, failure, scope, old); \
      *expected = old; \
      return false; \
    } \
    *(space T *)p = x; \
    NOTE(UPDATE, T, p, success, scope, old); \
    return true; \
  } \
  BUILTIN bool name##_explicit(OBJECT(space, T), expected_space T *expected, T x, \
                               memory_order success, memory_order failure) { \
    return name##_explicit(p, expected, x, success, failure, memory_scope_device); \
  } \
  BUILTIN bool name(OBJECT(space, T), expected_space T *expected, T x) { \
    return name##_explicit(p, expected, x, memory_order_seq_cst, memory_order_seq_cst); \
  }

#define ANY_TYPE_IN(space, T) \
  BUILTIN void atomic_init(OBJECT(space, T), T x) { *(space T *)p = x; } \
  BUILTIN T atomic_load_explicit(OBJECT(space, T), memory_order order, memory_scope scope) { \
    const T old = *(space T *)p; \
    NOTE(LOAD, T, p, order, scope, old); \
    return old; \
  } \
  DEFAULTS(T, atomic_load, (OBJECT(space, T)), (p)) \
  BUILTIN void atomic_store_explicit(OBJECT(space, T), T x, memory_order order, memory_scope scope) { \
    const T old = *(space T *)p; \
    *(space T *)p = x; \
    NOTE(STORE, T, p, order, scope, old); \
  } \
  DEFAULTS(void, atomic_store, (OBJECT(space, T), T x), (p, x)) \
  BINARY(atomic_exchange, x, T, T, space) \
  ARITHMETIC(FETCH, T, space) \
  WRITABLE_SPACES(COMPARE_EXCHANGE, atomic_compare_exchange_strong, T, space) \
  WRITABLE_SPACES(COMPARE_EXCHANGE, atomic_compare_exchange_weak, T, space)
#define ANY_TYPE(T, ...) SHARED_SPACES(ANY_TYPE_IN, T)
#define INTEGER_IN(space, T) ANY_TYPE_IN(space, T) BITWISE(FETCH, T, space)
#define INTEGER(T, ...) SHARED_SPACES(INTEGER_IN, T)

#if PART == 2
WORDS(INTEGER)

// atomic_uintptr_t adds a ptrdiff_t.
#define ADDRESS_IN(space, T) \
  BINARY(atomic_fetch_add, old + x, u##T, T, space) BINARY(atomic_fetch_sub, old - x, u##T, T, space)
SHARED_SPACES(ADDRESS_IN, int)
SHARED_SPACES(ADDRESS_IN, long)

#define FLAG_IN(space, ...) \
  BUILTIN bool atomic_flag_test_and_set_explicit(OBJECT(space, int), memory_order order, memory_scope scope) { \
    return atomic_exchange_explicit(p, 1, order, scope); \
  } \
  DEFAULTS(bool, atomic_flag_test_and_set, (OBJECT(space, int)), (p)) \
  BUILTIN void atomic_flag_clear_explicit(OBJECT(space, int), memory_order order, memory_scope scope) { \
    atomic_store_explicit(p, 0, order, scope); \
  } \
  DEFAULTS(void, atomic_flag_clear, (OBJECT(space, int)), (p))
SHARED_SPACES(FLAG_IN)
#elif PART == 3
FLOATS(ANY_TYPE)
#else
NARROW(INTEGER)
#endif

#endif
