// The native engine tells a spin that cannot end from one that counts its tries.
// RUN: %exits 1 env ASAN_OPTIONS=detect_stack_use_after_return=0 \
// RUN:   lockstep run %s --engine native --kernel keeps_lock --global 4 --local 2 i32:1 \
// RUN:   --max-steps 1000000 2>&1 | FileCheck %s --check-prefix=STUCK
// RUN: lockstep run %s --engine native --kernel gives_up --global 1 i32:1 i32:1 | FileCheck %s
// RUN: lockstep run %s --engine native --kernel counts_in_memory --global 1 i32:1 i32:1 | FileCheck %s
// STUCK: error: non-termination: deadlock
// CHECK: tries (i32:1): 5000

kernel void keeps_lock(global int *lock) {
  while (atomic_cmpxchg(lock, 0, 1)) {}
}

kernel void gives_up(global int *flag, global int *tries) {
  int count = 0;
  while (!atomic_or(flag, 0) && count < 5000) count++;
  *tries = count;
}

kernel void counts_in_memory(global int *flag, global int *tries) {
  while (!atomic_or(flag, 0) && *tries < 5000) ++*tries;
}
