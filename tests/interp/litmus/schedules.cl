// A seed gives its own order, the same each time.
// DEFINE: %{tickets} = lockstep run %s --kernel tickets --global 64 --local 8 i32:1 i32:64 --print 1
// RUN: %{tickets} --seed 1 > %t.first
// RUN: %{tickets} --seed 1 | cmp - %t.first
// RUN: %{tickets} --seed 2 | not cmp -s - %t.first
// RUN: tr ' ' '\n' < %t.first | sort -n > %t.sorted && seq 0 63 | cmp - %t.sorted
kernel void tickets(global int *next, global int *out) {
  out[get_global_id(0)] = atomic_inc(next);
}

// Each work-item waits for the next, so they can only finish in reverse.
// DEFINE: %{chain} = lockstep run %s --kernel chain --global 600 i32:1 i32:1 --print 1
// RUN: %{chain} --local 100 | FileCheck %s --check-prefix=ALL
// RUN: %{chain} --local 600 --sub-group-size 1 --check all | FileCheck %s --check-prefix=ALL
// RUN: %{chain} --local 1 --threads 3 | FileCheck %s --check-prefix=ALL
// RUN: %{chain} --local 20 --sub-group-size 64 --seed 7 --weak | FileCheck %s --check-prefix=ALL
// ALL: {{^}}600{{$}}
kernel void chain(global atomic_int *done, global int *count) {
  while (atomic_load(done) != get_global_size(0) - 1 - get_global_id(0)) {}
  ++*count;
  atomic_fetch_add(done, 1);
}
