// A translator that loses `convergent` is right until an optimiser copies the call, and with it the
// barrier, into both arms of a branch.
// RUN: lockstep diff %s --optimize --optimize-round-trip --global 4 i32:1 i32:4 | FileCheck %s
// RUN: echo 'lockstep-spirv "$@" || exit; [ "$1" = -r ] || exit 0; for out; do :; done' > %t.sh
// RUN: echo 'llvm-dis "$out" -o - | sed "s/convergent//" | llvm-as -o "$out.new"' >> %t.sh
// RUN: echo 'mv "$out.new" "$out"' >> %t.sh
// RUN: lockstep diff %s --optimize --translator "sh %t.sh" --global 4 i32:1 i32:4 | FileCheck %s
// RUN: not lockstep diff %s --optimize --optimize-round-trip --translator "sh %t.sh" \
// RUN:   --global 4 i32:1 i32:4 | FileCheck %s --check-prefix=LOST
// CHECK: share: agree
// LOST: share: differ
// LOST: replay: {{.*}} --optimize-round-trip

__attribute__((noinline)) void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }

kernel void share(global int *cell, global int *out) {
  const size_t item = get_local_id(0);
  if (item == 0)
    *cell = 5;
  wait();
  if (item != 0)
    out[item] = *cell;
}
