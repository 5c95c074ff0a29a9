// What one kernel leaves in a variable is gone before the next kernel is compared, even in a leg
// whose form of that kernel no longer uses the variable.
// RUN: lockstep diff %s --optimize-round-trip | FileCheck %s
// CHECK: writes: agree
// CHECK: discards: agree
global int state;

kernel void writes(global int *out) {
  state = 5;
  *out = 1;
}

kernel void discards(global int *out) {
  int unused = state;
  *out = 2;
}
