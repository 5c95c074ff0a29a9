// A report of an uninitialised value names the member, and all its uses are one report.
// DEFINE: %{run} = %exits 1 lockstep run %s --global 1 --check uninit
typedef struct { int lo, hi, spare; } Range;
struct Shape { float area; Range sides[2]; };

Range make(void) { Range r; r.lo = 1; r.hi = 2; return r; }

// RUN: %{run} --kernel in_registers i32:3 2>&1 | grep "note: it comes from member 'spare' of 'range'"
kernel void in_registers(global Range *out) {
  Range range = make();
  *out = range;
}

// RUN: %{run} --kernel in_local i32:7 2>&1 | grep "note: .* read of member 'sides.1..hi' of 'shapes' that"
kernel void in_local(global struct Shape *out) {
  local struct Shape shapes[2];
  shapes[1].area = shapes[1].sides[1].lo = shapes[1].sides[1].spare = 0;
  shapes[1].sides[0] = (Range){0};
  *out = shapes[1];
}

// RUN: %{run} --kernel in_buffer i32:6=undefined i32:1 2>&1 | grep "note: .* read of member 'hi' of 'in' that"
kernel void in_buffer(global Range *in, global int *out) {
  *out = in[1].hi;
}

// RUN: %{run} --kernel used_twice i32:2 2>&1 | FileCheck %s --implicit-check-not=error:
// CHECK: error: uninitialized
// CHECK: 1 more like it has the same cause, at line [[@LINE+4]]
kernel void used_twice(global int *out) {
  int sum;
  out[0] = sum;
  out[1] = sum + 1;
}

// Without debug information there are no names.
// RUN: clang --target=spir64 -O0 -c -emit-llvm -fno-discard-value-names %s -o %t.bc
// RUN: %exits 1 lockstep run %t.bc --kernel in_registers --global 1 --check uninit i32:3 2>&1 | grep "the member at byte 8 of"
