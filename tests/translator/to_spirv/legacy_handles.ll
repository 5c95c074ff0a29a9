; In IR without target extension types, handles are known by mangled names and kernel metadata, and
; are followed through variables and calls. SPIR 1.2's samplers are integers.
; RUN: lockstep-spirv %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s
target triple = "spir64"

; CHECK-DAG: [[IMAGE:%[0-9]+]] = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
; CHECK-DAG: [[SAMPLER:%[0-9]+]] = OpTypeSampler
; CHECK-DAG: [[PIPE:%[A-Za-z0-9]+]] = OpTypePipe WriteOnly
; CHECK-DAG: [[LINEAR:%[0-9]+]] = OpConstantSampler [[SAMPLER]] Repeat 1 Linear
; CHECK: %given = OpFunctionParameter [[IMAGE]]
; CHECK: %sampler = OpFunctionParameter [[SAMPLER]]
define spir_func <4 x float> @sample(ptr addrspace(1) %given, i32 %sampler) {
  %kept = alloca ptr addrspace(1)
  store ptr addrspace(1) %given, ptr %kept
  %image = load ptr addrspace(1), ptr %kept
  %texel = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1) %image, i32 %sampler, <2 x float> zeroinitializer)
  ret <4 x float> %texel
}

; CHECK: %picture = OpFunctionParameter [[IMAGE]]
; CHECK: %unused = OpFunctionParameter [[PIPE]]
; CHECK: OpFunctionCall %v4float %sample %picture [[LINEAR]]
define spir_kernel void @k(ptr addrspace(1) %picture, ptr addrspace(1) %unused) !kernel_arg_type !0 !kernel_arg_type_qual !1 !kernel_arg_access_qual !2 {
  %texel = call spir_func <4 x float> @sample(ptr addrspace(1) %picture, i32 39)
  ret void
}

declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f(ptr addrspace(1), i32, <2 x float>)

!0 = !{!"image2d_t", !"int"}
!1 = !{!"", !"pipe"}
!2 = !{!"read_only", !"write_only"}
