// Vendor functions become their instructions, and come back under the symbols that clang gave them.
// RUN: clang -target spir64 -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h -O1 -S -emit-llvm %s -o %t.ll
// RUN: lockstep-spirv --spirv-ext=+all %t.ll -o %t.spv
// RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s
// RUN: lockstep-spirv -r -S --spirv-target-env=CL2.0 %t.spv -o %t.back.ll
// RUN: grep -o '@_Z[A-Za-z0-9_]*' %t.ll | sort -u > %t.before
// RUN: grep -o '@_Z[A-Za-z0-9_]*' %t.back.ll | sort -u | diff %t.before -
// RUN: %exits 2 lockstep-spirv %t.ll -o %t.spv 2>&1 | grep SPV_INTEL_subgroups
#pragma OPENCL EXTENSION cl_intel_device_side_avc_motion_estimation : enable
#define OVERLOADED __attribute__((overloadable))

ushort2 OVERLOADED intel_sub_group_media_block_read_us2(int2, int, int, read_only image2d_t);
void OVERLOADED intel_sub_group_media_block_write_us2(int2, int, int, ushort2, write_only image2d_t);
uint2 OVERLOADED clock_read_hilo_work_group(void);

kernel void blocks(global uint *words, read_only image2d_t from, write_only image2d_t to) {
  // CHECK: SubgroupBlockReadINTEL
  // CHECK: SubgroupImageBlockWriteINTEL
  intel_sub_group_block_write2(to, (int2)0, intel_sub_group_block_read2(words));
  // CHECK: SubgroupImageMediaBlockReadINTEL
  // CHECK: SubgroupImageMediaBlockWriteINTEL
  ushort2 texels = intel_sub_group_media_block_read_us2((int2)0, 4, 8, from);
  intel_sub_group_media_block_write_us2((int2)0, 4, 8, texels, to);
  // CHECK: ReadClockKHR
  // CHECK: SubgroupBlockWriteINTEL
  intel_sub_group_block_write2(words, clock_read_hilo_work_group());
}

kernel void motion(global ulong *out, read_only image2d_t from, read_only image2d_t to, sampler_t s) {
  // CHECK: SubgroupAvcImeInitializeINTEL
  intel_sub_group_avc_ime_payload_t payload = intel_sub_group_avc_ime_initialize((ushort2)0, 1, 2);
  // CHECK: SubgroupAvcImeSetSingleReferenceINTEL
  payload = intel_sub_group_avc_ime_set_single_reference((short2)0, 3, payload);
  // CHECK-COUNT-2: {{^}}5 VmeImageINTEL
  // CHECK: SubgroupAvcImeEvaluateWithSingleReferenceStreamoutINTEL
  // CHECK: SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL
  *out = intel_sub_group_avc_ime_get_streamout_major_shape_distortions(
      intel_sub_group_avc_ime_evaluate_with_single_reference_streamout(from, to, s, payload), 0);
}
