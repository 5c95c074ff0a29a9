// Three single work-items that pass a stream on through pipes, as kernels for FPGAs do.

kernel void produce(global const uint *in, write_only pipe uint raw, int n) {
  for (int i = 0; i < n; i++)
    while (write_pipe(raw, &in[i]) != 0) {}
}

kernel void accumulate(read_only pipe uint raw, write_only pipe uint sums, int n) {
  uint sum = 0, value;
  for (int i = 0; i < n; i++) {
    while (read_pipe(raw, &value) != 0) {}
    sum += value;
    while (write_pipe(sums, &sum) != 0) {}
  }
}

kernel void consume(read_only pipe uint sums, global uint *out, int n) {
  for (int i = 0; i < n; i++)
    while (read_pipe(sums, &out[i]) != 0) {}
}
