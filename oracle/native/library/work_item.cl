// Ids and sizes, barriers and fences, address spaces and clocks.
#include "library.h"

// clang-format off
#define PER_DIMENSION(name, query) \
  BUILTIN size_t name(uint dimension) { return __lockstep_query(query, dimension); }
PER_DIMENSION(get_global_size, QUERY_GLOBAL_SIZE)
PER_DIMENSION(get_global_id, QUERY_GLOBAL_ID)
PER_DIMENSION(get_global_offset, QUERY_GLOBAL_OFFSET)
PER_DIMENSION(get_local_size, QUERY_LOCAL_SIZE)
PER_DIMENSION(get_enqueued_local_size, QUERY_ENQUEUED_LOCAL_SIZE)
PER_DIMENSION(get_local_id, QUERY_LOCAL_ID)
PER_DIMENSION(get_num_groups, QUERY_GROUP_COUNT)
PER_DIMENSION(get_group_id, QUERY_GROUP_ID)
// clang-format on

BUILTIN uint get_work_dim(void) {
  return __lockstep_query(QUERY_DIMENSIONS, 0);
}

BUILTIN size_t get_global_linear_id(void) {
  size_t id = 0;
  for (int d = 2; d >= 0; d--)
    id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);
  return id;
}

BUILTIN size_t get_local_linear_id(void) {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
         get_local_id(0);
}

size_t __lockstep_group_size(void) {
  return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

static size_t enqueued_group_size(void) {
  return get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
}

static uint sub_group_width(void) {
  return __lockstep_query(QUERY_SUB_GROUP_WIDTH, 0);
}

BUILTIN uint get_max_sub_group_size(void) {
  return sub_group_width();
}

BUILTIN uint get_sub_group_id(void) {
  return get_local_linear_id() / sub_group_width();
}

BUILTIN uint get_sub_group_local_id(void) {
  return get_local_linear_id() % sub_group_width();
}

BUILTIN uint get_sub_group_size(void) {
  const uint rest = __lockstep_group_size() - get_sub_group_id() * sub_group_width();
  return LESSER(rest, sub_group_width());
}

BUILTIN uint get_num_sub_groups(void) {
  return (__lockstep_group_size() - 1) / sub_group_width() + 1;
}

BUILTIN uint get_enqueued_num_sub_groups(void) {
  return (enqueued_group_size() - 1) / sub_group_width() + 1;
}

// clang-format off
#define BARRIER(name, group) \
  BUILTIN void name(cl_mem_fence_flags flags) { __lockstep_barrier(group, flags, group); } \
  BUILTIN void name(cl_mem_fence_flags flags, memory_scope scope) { \
    __lockstep_barrier(group, flags, scope); \
  }
BARRIER(barrier, NATIVE_WORK_GROUP)
BARRIER(work_group_barrier, NATIVE_WORK_GROUP)
BARRIER(sub_group_barrier, NATIVE_SUB_GROUP)

#define HALF(name, call) \
  BUILTIN void name(cl_mem_fence_flags flags) { call(flags, NATIVE_WORK_GROUP); } \
  BUILTIN void name(cl_mem_fence_flags flags, memory_scope scope) { call(flags, scope); }
HALF(intel_work_group_barrier_arrive, __lockstep_arrive)
HALF(intel_work_group_barrier_wait, __lockstep_await_group)

#define FENCE(name, order) \
  BUILTIN void name(cl_mem_fence_flags flags) { __lockstep_fence(flags, order, NATIVE_WORK_GROUP); }
FENCE(mem_fence, NATIVE_ACQUIRE_RELEASE)
FENCE(read_mem_fence, NATIVE_ACQUIRE)
FENCE(write_mem_fence, NATIVE_RELEASE)

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  __lockstep_fence(flags, order, scope);
}

// The spaces are numbered as in SPIR.
#define TO_SPACE(name, space, number) \
  space void *name(void *p) { return __lockstep_space_of((ulong)p) == number ? (space void *)p : 0; }
TO_SPACE(__to_private, private, 0)
TO_SPACE(__to_global, global, 1)
TO_SPACE(__to_local, local, 3)

BUILTIN cl_mem_fence_flags get_fence(const void *p) {
  const ulong space = __lockstep_space_of((ulong)p);
  return space == 1 ? CLK_GLOBAL_MEM_FENCE : space == 3 ? CLK_LOCAL_MEM_FENCE : 0;
}
BUILTIN cl_mem_fence_flags get_fence(void *p) { return get_fence((const void *)p); }

// No reading of a clock can be compared with another.
#define CLOCK(scope) \
  BUILTIN ulong clock_read_##scope(void) { return __lockstep_query(QUERY_FILL, 0); } \
  BUILTIN uint2 clock_read_hilo_##scope(void) { return as_uint2(clock_read_##scope()); }
CLOCK(device) CLOCK(work_group) CLOCK(sub_group)
