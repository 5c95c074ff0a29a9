// The engines agree on atomics, and on the order and scope of each.
// RUN: lockstep diff %s -I %S/Inputs
// RUN: lockstep diff %s -I %S/Inputs --optimize --address-bits 32
#include "results.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define OLD(T, prefix)                                                                             \
  kernel void old_##T(global T *cells, global T *in, global T *out) {                              \
    START;                                                                                         \
    global T *p = cells + get_group_id(0);                                                         \
    T x = in[id];                                                                                  \
    PUT(prefix##_add(p, x)), PUT(prefix##_min(p, x)), PUT(prefix##_sub(p, x));                     \
    PUT(prefix##_max(p, x)), PUT(prefix##_inc(p)), PUT(prefix##_xor(p, x)), PUT(prefix##_dec(p));  \
    PUT(prefix##_or(p, x)), PUT(prefix##_and(p, x)), PUT(prefix##_xchg(p, x));                     \
    PUT(prefix##_cmpxchg(p, x + (id & 1), (T)id));                                                 \
  }

OLD(int, atomic)
OLD(uint, atomic)
OLD(ulong, atom)

#define C11(T)                                                                                     \
  kernel void c11_##T(global atomic_##T *p, global T *in, global T *out) {                         \
    START;                                                                                         \
    T x = in[id], expected = in[id & ~1];                                                          \
    PUT(atomic_fetch_add(p, x)), PUT(atomic_fetch_sub_explicit(p, x, memory_order_acquire));       \
    PUT(atomic_fetch_min_explicit(p, x, memory_order_release, memory_scope_device));               \
    PUT(atomic_fetch_max_explicit(p, x, memory_order_acq_rel, memory_scope_all_devices));          \
    PUT(atomic_exchange(p, x)), PUT(atomic_load_explicit(p, memory_order_acquire));                \
    PUT(atomic_compare_exchange_strong(p, &expected, id)), PUT(expected);                          \
    atomic_store_explicit(p + 1, x, memory_order_release);                                         \
  }

C11(int)
C11(ulong)
C11(float)

kernel void flags_and_fences(global atomic_flag *flag, global int *out, global float *real) {
  START;
  local atomic_uint bits;
  if (get_local_id(0) == 0)
    atomic_init(&bits, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
  PUT(atomic_fetch_xor_explicit(&bits, id, memory_order_relaxed, memory_scope_work_group));
  atomic_flag_clear(flag + id);
  PUT(atomic_flag_test_and_set(flag + id)), PUT(atomic_flag_test_and_set(flag + id));
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  read_mem_fence(CLK_LOCAL_MEM_FENCE);
  write_mem_fence(CLK_GLOBAL_MEM_FENCE);
  mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
  atomic_xchg(real + id, 1.5f);
}

// Each work-item waits for the next one, so none ends unless a spinning work-item yields.
kernel void hand_off(global int *out) {
  local atomic_int turn;
  local uint history;
  int me = get_local_id(0);
  if (me == 0)
    atomic_init(&turn, get_local_size(0) - 1), history = out[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  while (atomic_load(&turn) != me) {
  }
  out[me + 1] = history = history * 3 + me;
  atomic_store(&turn, me - 1);
}
