// What loads may see, and what the checks make of it.

// A store by the releasing work-item carries its release on, unless another's comes between.
// RUN: lockstep explore %s --kernel continued --global 2 --local 1 i32:1 i32:2
// RUN: %exits 1 lockstep explore %s --kernel continued --global 3 --local 1 i32:1 i32:2 2>&1 | grep "error: data-race"
kernel void continued(global atomic_int *flag, global int *data) {
  if (get_global_id(0) == 0) {
    data[0] = 1;
    atomic_store_explicit(flag, 1, memory_order_release);
    atomic_store_explicit(flag, 3, memory_order_relaxed);
  } else if (get_global_id(0) == 1) {
    if (atomic_load_explicit(flag, memory_order_acquire) == 3)
      data[1] = data[0];
  } else {
    atomic_store_explicit(flag, 2, memory_order_relaxed);
  }
}

// The load may come before the store that gives local memory its first value.
// RUN: %exits 1 lockstep explore %s --kernel early_load --global 2 i32:1 2>&1 | grep "error: uninitialized"
kernel void early_load(global int *out) {
  local atomic_int value;
  if (get_local_id(0) == 0)
    atomic_store(&value, 1);
  else
    *out = atomic_load(&value);
}

// Additions whose results are unused have one execution, unless a load can come between them.
// RUN: lockstep explore %s --kernel counts --global 64 --local 16 i32:1 i32:1 i32=-1 | FileCheck %s --check-prefix=ONE
// RUN: lockstep explore %s --kernel counts --global 4 i32:1 i32:1 i32=0 --print 1 | sort -n | xargs | grep -x "0 2 3 4 5 6 7 9"
// ONE: sum (i32:1): 2080
// ONE: 1 execution, 1 outcome
kernel void counts(global int *sum, global int *seen, int reader) {
  if (get_global_id(0) == reader)
    *seen = atomic_load_explicit((global atomic_int *)sum, memory_order_relaxed);
  else
    atomic_add(sum, get_global_id(0) + 1);
}

// Each execution starts with the program's variables as they were, and printf is part of an outcome.
// RUN: lockstep explore %s --kernel variable --global 2 | FileCheck %s --check-prefix=VARIABLE
// VARIABLE-DAG: printf: 0 came first
// VARIABLE-DAG: printf: 1 came first
// VARIABLE: 2 executions, 2 outcomes
global int tickets = 5;

kernel void variable(void) {
  if (atomic_inc(&tickets) == 5)
    printf("%d came first\n", (int)get_global_id(0));
}

// A work-group's barrier of device scope is also a fence.
// RUN: lockstep explore %s --kernel wide_barrier --global 4 --local 2 i32:2 i32:1 --print 1 | sort | xargs | grep -x "0 43"
// RUN: lockstep explore %s --kernel wide_barrier --global 4 --local 2 i32:2 i32:1 --print 1 -DSCOPE=memory_scope_work_group | sort | xargs | grep -x "0 1 43"
#ifndef SCOPE
#define SCOPE memory_scope_device
#endif

kernel void wide_barrier(global atomic_int *cells, global int *out) {
  size_t id = get_global_id(0);
  if (id == 0)
    atomic_store_explicit(&cells[0], 42, memory_order_relaxed);
  int is_ready = id == 2 && atomic_load_explicit(&cells[1], memory_order_relaxed);
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, SCOPE);
  if (id == 0)
    atomic_store_explicit(&cells[1], 1, memory_order_relaxed);
  if (is_ready)
    *out = 1 + atomic_load_explicit(&cells[0], memory_order_relaxed);
}

// RUN: %exits 2 lockstep explore %s --kernel elects --global 2 i32:1 2>&1 | grep "non-uniform sub-group"
// RUN: lockstep explore %s --kernel elects --global 2 i32:1 --sub-group-size 1 --print 0 | grep -x 2
kernel void elects(global int *count) {
  if (sub_group_elect())
    atomic_inc(count);
}

// A split barrier orders what precedes its arrival, and not what lies between its halves.
// RUN: lockstep explore %s --kernel split --global 2 i32:2 i32:2 --print 1 | sort | paste -sd, | grep -x "1 0,1 1"
void __attribute__((overloadable, convergent)) intel_work_group_barrier_arrive(cl_mem_fence_flags);
void __attribute__((overloadable, convergent)) intel_work_group_barrier_wait(cl_mem_fence_flags);

kernel void split(global atomic_int *cells, global int *out) {
  if (get_local_id(0) == 0)
    atomic_store_explicit(&cells[0], 1, memory_order_relaxed);
  intel_work_group_barrier_arrive(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0)
    atomic_store_explicit(&cells[1], 1, memory_order_relaxed);
  intel_work_group_barrier_wait(CLK_GLOBAL_MEM_FENCE);
  for (int i = 0; get_local_id(0) == 1 && i < 2; i++)
    out[i] = atomic_load_explicit(&cells[i], memory_order_relaxed);
}

// Sub-groups reserve as one. The pipe has room for two of the three, in either order.
// RUN: lockstep explore %s --kernel by_sub_group --global 6 --sub-group-size 2 pipe:i32:4 --print 0 | sort | paste -sd, \
// RUN:   | grep -x "0 1 2 3,0 1 4 5,2 3 0 1,2 3 4 5,4 5 0 1,4 5 2 3"
kernel void by_sub_group(write_only pipe int out) {
  int value = get_global_id(0);
  reserve_id_t id = sub_group_reserve_write_pipe(out, get_sub_group_size());
  if (!is_valid_reserve_id(id))
    return;
  write_pipe(out, id, get_sub_group_local_id(), &value);
  sub_group_commit_write_pipe(out, id);
}
