// A float that is a NaN equals any other, wherever it is stored. Integers are compared bit for bit,
// even if they look like NaNs and the launch stores a real one.
// RUN: sed 's/^#define SIGN .*/#define SIGN -/' %s > %t.sign.cl
// RUN: lockstep diff %s %t.sign.cl
// RUN: sed 's/^#define NUMBER .*/#define NUMBER -2/' %t.sign.cl > %t.number.cl
// RUN: %exits 1 lockstep diff %s %t.number.cl | FileCheck %s
#define SIGN +
#define NUMBER -1

// CHECK: apart: differ: argument 1 (integers), element 0: {{.*}} has -1, and {{.*}} has -2
kernel void apart(global float *reals, global int *integers) {
  reals[0] = SIGN NAN;
  integers[0] = NUMBER;
}

// CHECK: among_integers: differ: argument 0 (out), element 4: {{.*}} has -1, and {{.*}} has -2
kernel void among_integers(global int *out) {
  *(global double *)out = SIGN(double) NAN;
  vstore_half(SIGN NAN, 5, (global half *)out);
  ((global float *)out)[3] = SIGN NAN;
  out[4] = NUMBER;
}

// CHECK: among_floats: differ: argument 0 (out), element 1: {{.*}}nan:ffffffff, and {{.*}}nan:fffffffe
kernel void among_floats(global float *out) {
  out[0] = SIGN NAN;
  ((global int *)out)[1] = NUMBER;
}

struct __attribute__((packed)) record {
  char tag;
  float real;
  int integer;
};

// CHECK: copied: differ: argument 0 (out), byte 5:
kernel void copied(global struct record *out, local struct record *staged) {
  *staged = (struct record){1, SIGN NAN, NUMBER};
  *out = *staged;
}
