// Lanes that split and meet again give what each work-item would alone.
// RUN: %S/support/against_native %s exits --global 700 --local 350 u32:700=random u32:700
// RUN: %S/support/against_native %s exits --global 700 --local 350 u32:700=random u32:700 --optimize
// RUN: %S/support/against_native %s irreducible --global 512 u32:512=random u32:512
// RUN: %S/support/against_native %s swaps --global 512 u32:512=random u32:512
// RUN: %S/support/against_native %s cases --global 512 u32:512=random u32:512
// RUN: %S/support/against_native %s cases --global 512 u32:512=random u32:512 --optimize
// RUN: %S/support/against_native %s some_sub_groups --global 600 --local 300 u32:600=random u32:600 --sub-group-size 7

// Counters are uniform inside these loops, and differ from lane to lane after them.
kernel void exits(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)], outer = 0, inner = 0, last = 0;
  for (; outer < 50 + in[0] % 2; outer++) {
    for (inner = 0; inner < x % 11; inner++) {
      last = in[(outer * 3 + inner) % 64];
      if ((x + last) % 97 == 0) goto done;
      if ((x ^ last) % 13 == 0) break;
      if ((x - last) % 211 == 0) return;
    }
    if (inner & 1) continue;
    x = x * 5 + inner;
  }
done:
  out[get_global_id(0)] = x + outer * 1000 + inner * 100000 + last;
}

kernel void irreducible(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)], left = x % 23;
  if (x & 1) goto second;
  if (x & 2) goto third;
first:
  x = x * 3 + 1;
  if (x & 16) goto third;
second:
  x ^= x >> 3;
  if (left && x & 8) { left--; goto first; }
third:
  x += left;
  if (left--) { if (x & 4) goto second; else goto first; }
  out[get_global_id(0)] = x;
}

// The phis of this loop form a cycle.
kernel void swaps(global const uint *in, global uint *out) {
  uint a = in[get_global_id(0)], b = 1, c = 2;
  for (uint left = a % 9; left; left--) {
    uint t = a;
    a = b, b = c, c = t;
  }
  out[get_global_id(0)] = a + 3 * b + 7 * c;
}

kernel void cases(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
  for (int round = 0; round < in[1] % 2 + 6; round++)
    switch (x % 13) {
    case 0: x += in[x % 64];
    case 1: x *= 3; break;
    case 2: case 7: x >>= 1; continue;
    case 3: while (x % 5) x--;
    case 9: x = ~x; break;
    case 11: x += 77; break;
    default: x += round + 1;
    }
  out[get_global_id(0)] = x;
}

kernel void some_sub_groups(global const uint *in, global uint *out) {
  uint x = in[get_global_id(0)];
  for (uint round = 0; round < get_sub_group_id() % 4; round++)
    x += sub_group_reduce_max(x) % 1000;
  out[get_global_id(0)] = x + work_group_reduce_add(x);
}
