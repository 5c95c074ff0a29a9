// A counted loop that only adds to a total is not watched as one that waits, so all of its rounds
// run compiled code. The planted fault shows that, by inverting what such code stores.
// RUN: env LOCKSTEP_CACHE=0 LOCKSTEP_COMPILER=%S/Inputs/faulty_compiler FAULTY_FORM=1 \
// RUN:   lockstep run %s --compile --global 1 i32:200 u32:1 i32=40 i32=5 --print 0 > %t
// RUN: test "$(xargs < %t)" = "$(seq -1 -1 -200 | xargs)"
// RUN: test "$(lockstep run %s --compile --global 1 i32:200 u32:1 i32=40 i32=5 --print 1)" = 780
kernel void rows(global int *out, global uint *total, int height, int width) {
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++)
      out[y * width + x] = y * width + x;
    atomic_add(total, y);
  }
}
