// DEFINE: %{run} = lockstep run %s --global 4 --local 4 --sub-group-size 4 --kernel
// RUN: %{run} window u32:8 --print 0 | FileCheck %s --check-prefix=WINDOW
// RUN: %{run} blocks u32:8=iota --print 0 | FileCheck %s --check-prefix=BLOCKS
// RUN: %{run} image_blocks image:r:u32:4x2=iota image:r:u32:4x2 --print 1 | FileCheck %s --check-prefix=IMAGE
// RUN: %{run} wait_for_clock u32:4 --print 0 | FileCheck %s --check-prefix=CLOCK

// WINDOW: 3 10 11 12 3 10 11 12
kernel void window(global uint *out) {
  uint i = get_global_id(0);
  out[i] = intel_sub_group_shuffle_down(i, 10 + i, 3);
  out[4 + i] = intel_sub_group_shuffle_up(i, 10 + i, 1);
}

// BLOCKS: 4 5 6 7 0 1 2 3
kernel void blocks(global uint *data) {
  intel_sub_group_block_write2(data, intel_sub_group_block_read2(data).yx);
}

// The last read takes the edge, and the first write is dropped.
// IMAGE: 6 7 7 0 2 3 3 0
kernel void image_blocks(read_only image2d_t in, write_only image2d_t out) {
  intel_sub_group_block_write2(out, (int2)(-4, 0), intel_sub_group_block_read2(in, (int2)(4, 0)).yx);
}

// CLOCK: 1 1 1 1
kernel void wait_for_clock(global uint *out) {
  ulong start = clock_read_device();
  while (as_ulong(clock_read_hilo_device()) < start + 2000000)
    ;
  out[get_global_id(0)] = clock_read_device() >= start + 2000000;
}
