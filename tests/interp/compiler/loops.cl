// Iterations that run as one vector give what they would in turn, however their accesses overlap.
// RUN: %S/Inputs/both %s --kernel overlapping --global 1 u32:400=random u32:8 --print 0 --print 1
kernel void overlapping(global uint *data, global uint *sums) {
  for (int distance = -20; distance <= 20; distance++) {
    global uint *to = data + 50 + distance, *from = data + 50;
    uint sum = 0, last = 0, before = 0;
    for (int i = 0; i < 100 + distance; i++)
      to[i] = from[i] * 3 + data[100] + i;
    for (int i = 0; i < 70; i++)
      to[i] = i, from[i] += 5;
    for (global uint *at = to; at < to + 90 && *at % 53; at++)
      before = last, last = *at, sum += last ^ before;
    for (int i = 0; i < 35; i++)
      vstore2(vload2(i, from).yx + 1, i, to);
    sums[distance & 7] += sum + last + before;
  }
}

// RUN: %S/Inputs/both %s --kernel functions --global 1 f32:100=iota f64:100 --print 0 --print 1
kernel void functions(global float *x, global double *y) {
  for (int i = 0; i < 100; i++)
    y[i] = pow(x[i], 1.5f) + exp((double)-i), x[i] = sin(x[i]);
  for (int i = 1; i < 100; i++)
    x[i] = ldexp(cos(x[i - 1]), i & 3);
}

// A loop that runs off its buffer is reported for just the iterations that do.
// RUN: %S/Inputs/both %s --kernel overrun --global 1 f32:100 | FileCheck %s --check-prefix=BEYOND
// BEYOND: write of 4 bytes at offset 400, past the end
// BEYOND: 23 times in all
kernel void overrun(global float *out) {
  for (int i = 0; i < 123; i++)
    out[i] = i;
}

// Endless loops are found, also within others, and the step limit is the interpreter's.
// RUN: %S/Inputs/both %s --kernel endless --global 1 u32:64 i32=7 | FileCheck %s --check-prefix=ENDLESS
// RUN: %S/Inputs/both %s --kernel endless --global 64 u32:64 i32=7 | FileCheck %s --check-prefix=ENDLESS
// RUN: %S/Inputs/both %s --kernel endless --global 64 u32:64 i32=100001 --max-steps 30000 \
// RUN:   | FileCheck %s --check-prefix=LIMIT
// ENDLESS: [[@LINE+5]]:{{.*}} this loop never ends
// LIMIT: still running after the limit of 30000 loop iterations
kernel void endless(global uint *out, int n) {
  uint x = get_global_id(0);
  for (int round = 0; round < n; round++)
    for (uint i = 0; i != 6 + (round == n - 1); i = (i + 2) % 8)
      x += i;
  out[get_global_id(0)] = x;
}

// Long loops outlast their turns, while lanes leave them one by one.
// RUN: %S/Inputs/both %s --kernel uneven --global 70 u32:70 --print 0
// RUN: %S/Inputs/both %s --kernel uneven --global 2 --local 1 u32:70 --print 0
kernel void uneven(global uint *out) {
  uint x = 1, id = get_global_id(0);
  for (uint round = 0; round < 3 + id % 2; round++)
    for (uint i = 0; i < 20000 + 331 * id; i++)
      x = x * 33 ^ i + round;
  out[id] = x;
}

// Lanes that overrun different buffers in one access make a finding for each buffer.
// RUN: %S/Inputs/both %s --kernel two_buffers --global 64 u32:8 u32:8 | FileCheck %s --check-prefix=TWO
// TWO: past the end of 'even'
// TWO: 28 times in all
// TWO: past the end of 'odd'
// TWO: 28 times in all
kernel void two_buffers(global uint *even, global uint *odd) {
  size_t id = get_global_id(0);
  (id % 2 ? odd : even)[id] = 1;
}
