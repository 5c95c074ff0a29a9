// Each member of a struct gets a value of its type, and each pointer a buffer to lead to.
// RUN: lockstep diff %s | FileCheck %s
// RUN: lockstep diff %s --address-bits 32 | FileCheck %s

// A fault behind a pointer shows, and so does one that only a fraction in a member brings out.
// RUN: sed 's/+= 1;/+= 2;/; s/rint(/trunc(/' %s > %t.cl
// RUN: not lockstep diff %s %t.cl | FileCheck %s --check-prefix=FAULT

typedef struct {
  char flag;
  ulong offset, range;
} slice;

// CHECK: accessor: agree
// CHECK-NOT: assumed
kernel void accessor(global int *data, slice part) {
  if (get_global_id(0) < part.range)
    data[part.offset + get_global_id(0)] = part.flag;
}

typedef struct {
  int count;
  double factor;
} scaling;

// CHECK: members: agree
// FAULT: members: differ: argument 1 (out)
kernel void members(global scaling *in, global double *out) {
  *out = rint(in[1].factor);
}

typedef struct node {
  global struct node *next;
  int value;
} node;

// CHECK: list: agree
// CHECK-NEXT: assumed that each pointer inside an argument leads to memory of its own
// FAULT: list: differ: buffer 1 behind head, byte 8:
kernel void list(global node *head) {
  head->next->value += 1;
}
