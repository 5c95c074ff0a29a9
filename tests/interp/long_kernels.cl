// Hundreds of branches in one kernel, as a generator writes them, give what each work-item would alone.
// RUN: %S/support/against_native %s returns --global 256 u32:256=random u32:256
// RUN: %S/support/against_native %s breaks --global 256 u32:256=random u32:256
// RUN: %S/support/against_native %s side_entries --global 256 u32:256=random u32:256
// RUN: lockstep inspect --lowered --kernel breaks %s | grep -c keep | FileCheck %s

// Two values leave by each of the 512 exits. Each is kept there, and not on every later exit too.
// CHECK: {{^1?[0-9]{1,3}$}}

#define TIMES_8(step, n) step(n##0) step(n##1) step(n##2) step(n##3) step(n##4) step(n##5) step(n##6) step(n##7)
#define TIMES_64(step, n) TIMES_8(step, n##0) TIMES_8(step, n##1) TIMES_8(step, n##2) TIMES_8(step, n##3) \
                          TIMES_8(step, n##4) TIMES_8(step, n##5) TIMES_8(step, n##6) TIMES_8(step, n##7)
#define TIMES_512(step) TIMES_64(step, 10) TIMES_64(step, 11) TIMES_64(step, 12) TIMES_64(step, 13) \
                        TIMES_64(step, 14) TIMES_64(step, 15) TIMES_64(step, 16) TIMES_64(step, 17)

#define RETURN(n) x = x * 5 + n; if (x >> 23 == 1) { out[get_global_id(0)] = sum + n; return; }
kernel void returns(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)], sum = 0;
  for (uint step = 0; step < in[0] % 2 + 40; step++)
    sum += in[step];
  TIMES_512(RETURN)
  out[get_global_id(0)] = x;
}

#define BREAK(n) x = x * 5 + n + round; if (x >> 22 == 1) break;
kernel void breaks(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)], round = 0;
  for (; round < in[0] % 2 + 3; round++) {
    TIMES_512(BREAK)
  }
  out[get_global_id(0)] = x + round;
}

#define SIDE_ENTRY(n) if (x & 4) goto second_##n; first_##n: x >>= 1; \
                      second_##n: x /= 3; if (x > 1u << 26) goto first_##n; x = x * 2654435761u + n;
kernel void side_entries(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
  TIMES_64(SIDE_ENTRY, 1)
  out[get_global_id(0)] = x;
}
