// A lone work-item's loops are compiled with their calls on pipes.
// RUN: both() { %S/Inputs/both %s --kernel running_sums --global 1 "$@" --print 1; }

// RUN: both pipe:i32:6=iota pipe:i32:6 i32=6 | FileCheck %s
// CHECK: {{^}}0 1 3 6 10 15{{$}}

// RUN: both pipe:i32:6=iota pipe:i32:9 i32=7 | FileCheck %s --check-prefix=EMPTY
// RUN: both pipe:i32:6=iota pipe:i32:3 i32=6 | FileCheck %s --check-prefix=FULL
kernel void running_sums(read_only pipe int in, write_only pipe int out, int n) {
  int sum = 0, value;
  for (int i = 0; i < n; i++) {
    // EMPTY: pipes.cl:[[@LINE+1]]:{{.*}} deadlock
    while (read_pipe(in, &value)) {}
    sum += value;
    // FULL: pipes.cl:[[@LINE+1]]:{{.*}} deadlock
    while (write_pipe(out, &sum)) {}
  }
}

// A loop that gives up is counted exactly.
// RUN: %S/Inputs/both %s --kernel patient --global 1 pipe:i32:2=iota i32:4 --print 1 | FileCheck %s --check-prefix=TRIES
// TRIES: {{^}}0 0 200 300{{$}}
kernel void patient(read_only pipe int in, global int *tries) {
  for (int i = 0; i < 4; i++) {
    int value, count = 0;
    while (read_pipe(in, &value) && count < 100 * i)
      count++;
    tries[i] = count;
  }
}
