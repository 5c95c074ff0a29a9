// Repeated polls are left out of the race check, but not the poll that first sees a new value.
// DEFINE: %{run} = lockstep run %s --global 8 --local 8 --check races i32:1 i32:1 i32:8 i32=3 --print 2
// RUN: %{run} --build-options '-DORDER=memory_order_acq_rel -DSENDER=7' | FileCheck %s
// RUN: %{run} --build-options '-DORDER=memory_order_acq_rel -DSENDER=3' | FileCheck %s
// RUN: %{run} --build-options '-DORDER=memory_order_acq_rel -DSENDER=0' | FileCheck %s
// RUN: %exits 1 %{run} --build-options '-DORDER=memory_order_relaxed -DSENDER=3' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RELAXED
// CHECK: 5 5 5 5 5 5 5 5
// RELAXED: data-race
kernel void k(global atomic_int *flag, global int *data, global int *out, int rounds) {
  const size_t i = get_global_id(0);
  if (i == SENDER)
    *data = 5;
  int seen = 0;
  for (int round = 0; round < rounds; round++)
    seen = atomic_fetch_add_explicit(flag, i == SENDER && round == 0, ORDER);
  if (seen)
    out[i] = *data;
}
