// Past the last dimension a size is 1 and an id is 0, whether or not the dimension is a constant.
// Flags, orders and scopes need not be constants either.
// RUN: lockstep run %s --global 2,1,3 u32:5 u32=2 u32=7 --print 0 | FileCheck %s
// CHECK: 3 1 0 1 6

kernel void k(global uint *out, uint last, uint beyond) {
  if (get_global_linear_id() == 5) {
    out[0] = get_global_size(last);
    out[1] = get_global_size(beyond);
    out[2] = get_global_id(beyond);
    out[3] = get_local_size(3);
  }
  work_group_barrier(last, (memory_scope)(last - 1));
  atomic_fetch_add_explicit((global atomic_uint *)out + 4, 1u, (memory_order)last,
                            (memory_scope)last);
}
