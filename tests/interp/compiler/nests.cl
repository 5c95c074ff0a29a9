// A loop that holds others runs several iterations as one vector, and gives what they would in turn.
// RUN: same() { %S/Inputs/both %s --kernel "$@" --global 1 --print 0 --print 1; }

// Each sum keeps its order. 130 rows outlast a turn, and leave iterations over.
// RUN: same product f32:16900=random f32:16900 i32=130
// RUN: env LOCKSTEP_COMPILE=1 %S/../support/against_native %s product --global 1 f32:400=iota f32:400 i32=19
kernel void product(global const float *a, global float *c, int n) {
  for (int row = 0; row < n; row++)
    for (int column = 0; column < n; column++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[row * n + k] * a[k * n + column];
      c[row * n + column] = sum;
    }
}

// Inner loops within inner loops, that may not run at all, and whose variables change places.
// RUN: same carried u32:2000=random u32:400 i32=3
// RUN: same carried u32:2000=random u32:400 i32=3 --optimize
kernel void carried(global const uint *in, global uint *out, int n) {
  uint total = 0;
  for (int size = 0; size <= n; size++)
    for (int i = 0; i < 45; i++) {
      uint a = 1, b = i, last = 7, at = i, spreading = i;
      for (int y = 0; y < size; y++, at += 50) {
        int x = 0;
        do {
          uint next = a * 3 + in[at + x] + spreading;
          last = a, a = b, b = next, spreading += i;
        } while (++x < size);
      }
      out[size * 100 + i] = a ^ b * 5 ^ last * 9 ^ at;
      total = total * 3 + b;
    }
  out[399] = total;
}

// An inner loop reads what an earlier iteration of the outer one wrote, or has a length of its own,
// or moves the outer one's counter on.
// RUN: same dependent u32:400=random u32:400=random i32=5
kernel void dependent(global uint *data, global uint *out, int n) {
  for (int i = 0; i < 50; i++) {
    uint sum = 0;
    for (int k = 0; k < n; k++)
      sum += data[i + k];
    data[i + n] = sum;
  }
  for (int i = 0; i < 50; i++) {
    out[i] = i;
    uint sum = 0;
    for (int k = 0; k < n; k++)
      sum += out[k];
    data[100 + i] = sum;
  }
  for (int i = 0; i < 50; i++) {
    uint sum = 0;
    for (int k = 0; k < i; k++)
      sum += data[k];
    out[100 + i] = sum;
  }
  for (int i = 0; i < 150;) {
    out[200 + i] = 1;
    for (int k = 0; k < n; k++)
      i++;
  }
}

// An index that wraps within a vector is no line.
// RUN: same wrapping u32:400=random u32:400 i32=3
kernel void wrapping(global const uint *in, global uint *out, int n) {
  for (int i = 0; i < 100; i++)
    out[i] = in[(i + n) & 31];
  for (uint i = -12 - n; i != 20; i++)
    out[150 + (int)i] = ((long)i >> 31) + in[(uchar)i];
}

// RUN: same overrun u32:60=iota u32:60 i32=4 | FileCheck %s --check-prefix=BEYOND
// BEYOND: read of 4 bytes at offset 240, past the end
// BEYOND: 6 times in all
// The step limit strikes in the same loop, and a run that is just short of it ends.
// RUN: same overrun u32:9000=iota u32:60 i32=1000 --max-steps 30000 | FileCheck %s --check-prefix=LIMIT
// RUN: same overrun u32:9000=iota u32:60 i32=1000 --max-steps 57343 | FileCheck %s --check-prefix=LIMIT
// RUN: same overrun u32:9000=iota u32:60 i32=1000 --max-steps 57344 | grep 'status 0'
// LIMIT: still running after the limit
kernel void overrun(global const uint *in, global uint *out, int n) {
  for (int i = 0; i < 60; i++) {
    uint sum = 0;
    for (int k = 0; k < n; k++)
      sum += in[i + k];
    out[i] = sum;
  }
}
