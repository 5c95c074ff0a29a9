// What the calls of SPIR-V friendly IR need beyond OpenCL C's functions.
#include "library.h"

// SPIR-V's Scope, and the bits of its Memory Semantics.
enum { CROSS_DEVICE, DEVICE, WORKGROUP, SUBGROUP };
enum { ACQUIRE = 2, RELEASE = 4, ACQUIRE_RELEASE = 8, SEQUENTIAL = 16 };
enum { WORKGROUP_MEMORY = 0x100, CROSS_WORKGROUP_MEMORY = 0x200, IMAGE_MEMORY = 0x800 };

uint __lockstep_scope(uint scope) {
  if (scope > SUBGROUP + 1) // which is Invocation, the last scope that a kernel may name
    __lockstep_undefined(UNDEFINED_PROMISE, USE_MATTERS);
  return scope == CROSS_DEVICE ? NATIVE_ALL_DEVICES
         : scope == DEVICE     ? NATIVE_DEVICE
         : scope == WORKGROUP  ? NATIVE_WORK_GROUP
         : scope == SUBGROUP   ? NATIVE_SUB_GROUP
                               : NATIVE_WORK_ITEM;
}

uint __lockstep_order(uint semantics) {
  return semantics & SEQUENTIAL        ? NATIVE_SEQUENTIAL
         : semantics & ACQUIRE_RELEASE ? NATIVE_ACQUIRE_RELEASE
         : semantics & RELEASE         ? NATIVE_RELEASE
         : semantics & ACQUIRE         ? NATIVE_ACQUIRE
                                       : NATIVE_RELAXED;
}

uint __lockstep_memory(uint semantics) {
  return (semantics & WORKGROUP_MEMORY ? CLK_LOCAL_MEM_FENCE : 0) |
         (semantics & CROSS_WORKGROUP_MEMORY ? CLK_GLOBAL_MEM_FENCE : 0) |
         (semantics & IMAGE_MEMORY ? CLK_IMAGE_MEM_FENCE : 0);
}

BUILTIN cl_mem_fence_flags get_fence(const void *p);
BUILTIN uint __lockstep_memory_semantics(const void *p) {
  return get_fence(p) * WORKGROUP_MEMORY;
}

// clang-format off
#define COMPARE_EXCHANGE(T) \
  BUILTIN bool atomic_compare_exchange_strong_explicit(volatile atomic_##T *, T *, T, memory_order, \
                                                       memory_order, memory_scope); \
  BUILTIN T __lockstep_compare_exchange(volatile atomic_##T *p, T expected, T x, uint success, \
                                        uint failure, uint scope) { \
    atomic_compare_exchange_strong_explicit(p, &expected, x, success, failure, scope); \
    return expected; \
  }
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
COMPARE_EXCHANGE(char)
COMPARE_EXCHANGE(short)
COMPARE_EXCHANGE(int)
COMPARE_EXCHANGE(long)

BUILTIN uint sub_group_ballot_bit_count(uint4), sub_group_ballot_inclusive_scan(uint4),
    sub_group_ballot_exclusive_scan(uint4);
BUILTIN uint __lockstep_ballot_bit_count(uint operation, uint4 x) {
  return operation == 0   ? sub_group_ballot_bit_count(x)
         : operation == 1 ? sub_group_ballot_inclusive_scan(x)
                          : sub_group_ballot_exclusive_scan(x);
}

BUILTIN ulong __lockstep_clock(void) { return __lockstep_query(QUERY_FILL, 0); }
BUILTIN uint2 __lockstep_clock2(void) { return as_uint2(__lockstep_clock()); }

// It serves as both the image and the sampler.
BUILTIN global void *__lockstep_sampled_image(global void *image, constant void *sampler) {
  return (global void *)((ulong)image | (ulong)sampler << SAMPLED_IMAGE_SHIFT);
}

#define QUERY(what) __lockstep_image_query((ulong)image, what)
#define SIZES(N, T) \
  BUILTIN T##N __lockstep_size_##T##N(global void *image) BY_LANE(T, N, QUERY(IMAGE_QUERY_EXTENT + i))
#define SIZE(T) \
  BUILTIN T __lockstep_size_##T(global void *image) { return QUERY(IMAGE_QUERY_EXTENT); } \
  SIZES(2, T) SIZES(3, T)
SIZE(int) SIZE(long)
BUILTIN int __lockstep_image_order(global void *image) { return QUERY(IMAGE_QUERY_ORDER) - CLK_R; }
BUILTIN int __lockstep_image_format(global void *image) { return QUERY(IMAGE_QUERY_TYPE) - CLK_SNORM_INT8; }
