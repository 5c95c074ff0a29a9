// A module does not show that an atomic through a generic pointer orders only its own memory.
// RUN: %exits 1 lockstep run %s --global 2 --local 2 i32:1 i32:1 --check races 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SOURCE --implicit-check-not=assumed
// RUN: clang -cl-std=CL2.0 -target spir64 -O0 -emit-llvm -S %s -o %t.ll
// RUN: lockstep run %t.ll --global 2 --local 2 i32:1 i32:1 --check races 2>&1 | FileCheck %s
// SOURCE: error: data-race: {{.*}} 'data'
// CHECK: note: assumed that the atomic through a generic pointer in kernel 'hand_over'

void raise_flag(atomic_int *flag) { atomic_store_explicit(flag, 1, memory_order_release); }
int is_raised(atomic_int *flag) { return atomic_load_explicit(flag, memory_order_acquire); }

kernel void hand_over(global atomic_int *flag, global int *out) {
  local int data;
  if (get_local_id(0) == 0) {
    data = 1;
    raise_flag(flag);
  } else {
    while (!is_raised(flag)) {}
    *out = data;
  }
}
