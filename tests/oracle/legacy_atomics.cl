// OpenCL C 1.2's atomics equal relaxed ones of device scope, in either direction.
// RUN: sed 's/^#define FORM 0/#define FORM 1/' %s > %t.device.cl
// RUN: sed 's/^#define FORM 0/#define FORM 2/' %s > %t.group.cl
// RUN: lockstep diff %s %t.device.cl && lockstep diff %t.device.cl %s
// RUN: %exits 1 lockstep diff %t.device.cl %t.group.cl | FileCheck %s
// CHECK: count: differ: {{.*}}device scope{{.*}}work-group scope
#define FORM 0

kernel void count(global uint *total) {
#if FORM == 0
  atomic_add(total, 1);
#else
  atomic_fetch_add_explicit((global atomic_uint *)total, 1, memory_order_relaxed,
                            FORM == 1 ? memory_scope_device : memory_scope_work_group);
#endif
}
