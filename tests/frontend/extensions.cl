// The builtins of each extension that the device reports compile in every version of OpenCL C.
// A host that gives no -cl-std gets version 1.2.
//
// RUN: lockstep inspect %s --build-options '-Werror -cl-std=CL1.2' | FileCheck %s
// RUN: lockstep inspect %s --build-options '-Werror -cl-std=CL2.0' | FileCheck %s
// RUN: lockstep inspect %s --build-options '-Werror -cl-std=CL3.0' | FileCheck %s
// RUN: lockstep inspect %s --build-options '-Werror -cl-std=CLC++2021' | FileCheck %s
// CHECK-DAG: images
// CHECK-DAG: numbers
// CHECK-DAG: atomics
// CHECK-DAG: sub_groups

#if !(cl_khr_3d_image_writes && cl_khr_byte_addressable_store && cl_khr_depth_images &&            \
      cl_khr_extended_bit_ops && cl_khr_fp16 && cl_khr_fp64 && cl_khr_global_int32_base_atomics && \
      cl_khr_global_int32_extended_atomics && cl_khr_int64_base_atomics &&                         \
      cl_khr_int64_extended_atomics && cl_khr_integer_dot_product &&                               \
      cl_khr_local_int32_base_atomics && cl_khr_local_int32_extended_atomics &&                    \
      cl_khr_subgroup_ballot && cl_khr_subgroup_clustered_reduce &&                                \
      cl_khr_subgroup_extended_types && cl_khr_subgroup_non_uniform_arithmetic &&                  \
      cl_khr_subgroup_non_uniform_vote && cl_khr_subgroup_rotate && cl_khr_subgroup_shuffle &&     \
      cl_khr_subgroup_shuffle_relative && cl_khr_subgroups)
#error an extension has no macro
#endif

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void images(write_only image3d_t volume, read_only image2d_depth_t depths) {
  write_imagef(volume, (int4)(0), (float4)(read_imagef(depths, (int2)(0))));
}

kernel void numbers(global uint *out, global half *halves, global double *doubles) {
  out[0] = bit_reverse(out[0]) + bitfield_insert(out[1], out[2], 1, 2) +
           bitfield_extract_unsigned(out[1], 1, 2);
  out[1] = dot(as_uchar4(out[1]), as_uchar4(out[2])) + dot_4x8packed_uu_uint(out[1], out[2]) +
           dot_acc_sat(as_uchar4(out[1]), as_uchar4(out[2]), out[0]);
  halves[0] = sqrt(halves[0]);
  doubles[0] = sqrt(doubles[0]);
}

kernel void atomics(global int *words, local int *near, global long *wide) {
  words[1] = atom_add(words, 1) + atom_max(words, 1) + atom_add(near, 1) + atom_max(near, 1);
  wide[1] = atom_add(wide, 1L) + atom_max(wide, 1L);
}

kernel void sub_groups(global int *out) {
  int x = get_sub_group_local_id() + get_sub_group_size() + get_max_sub_group_size() +
          get_num_sub_groups() + get_sub_group_id() + get_enqueued_num_sub_groups();
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
  x = sub_group_reduce_add(x) + sub_group_scan_inclusive_max(x) + sub_group_broadcast(x, 0) +
      sub_group_all(x);
  x += sub_group_ballot(x).x + get_sub_group_eq_mask().x;
  x += sub_group_clustered_reduce_add(x, 2);
  x += sub_group_broadcast((char2)(x), 0).x;
  x += sub_group_non_uniform_reduce_mul(x);
  x += sub_group_elect();
  x += sub_group_rotate(x, 1) + sub_group_clustered_rotate(x, 1, 2);
  x += sub_group_shuffle(x, 0) + sub_group_shuffle_up(x, 1);
  out[0] = x;
}
