// A function that has no instruction is the common one, between two conversions.
// RUN: clang -target spir64 -cl-std=CL2.0 -cl-no-stdinc -include opencl-c.h -O1 -c -emit-llvm %s -o %t.bc
// RUN: lockstep-spirv --spirv-ext=+all -spirv-text %t.bc -o - | FileCheck %s
#pragma OPENCL EXTENSION cl_intel_device_side_avc_motion_estimation : enable

// CHECK: SubgroupAvcRefConvertToMcePayloadINTEL [[#COMMON:]] [[#BEFORE:]]
// CHECK: SubgroupAvcMceSetAcOnlyHaarINTEL [[#COMMON]] [[#AFTER:]] [[#BEFORE]]
// CHECK: SubgroupAvcMceConvertToRefPayloadINTEL [[#]] [[#]] [[#AFTER]]
intel_sub_group_avc_ref_payload_t sets(intel_sub_group_avc_ref_payload_t payload) {
  return intel_sub_group_avc_ref_set_ac_only_haar(payload);
}

// CHECK: SubgroupAvcSicConvertToMceResultINTEL [[#]] [[#RESULT:]]
// CHECK: SubgroupAvcMceGetInterDistortionsINTEL [[#]] [[#]] [[#RESULT]]
ushort gets(intel_sub_group_avc_sic_result_t result) {
  return intel_sub_group_avc_sic_get_inter_distortions(result);
}
