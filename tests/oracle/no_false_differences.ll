; Where the original is undefined or leaves a value open, a translation may do anything.
; RUN: not lockstep diff %s | FileCheck %s --implicit-check-not=differ: --implicit-check-not=engine-failed

target triple = "spir64-unknown-unknown"

; Only the last addition of a dot product saturates.
; CHECK: dot: agree
define spir_kernel void @dot(ptr addrspace(1) %out, i32 %a, i32 %b, i8 %c) {
  %sum = call spir_func i8 @_Z28__spirv_SUDotAccSatKHR_Rchariici(i32 %a, i32 %b, i8 %c, i32 0)
  store i8 %sum, ptr addrspace(1) %out
  ret void
}

; CHECK: convert: agree
define spir_kernel void @convert(ptr addrspace(1) %out, float %x) strictfp {
  %y = call i32 @llvm.experimental.constrained.fptosi.i32.f32(float %x, metadata !"fpexcept.ignore") strictfp
  store i32 %y, ptr addrspace(1) %out
  ret void
}

; An argument has a byte for each lane, though LLVM would pack them.
; CHECK: lanes: agree
define spir_kernel void @lanes(ptr addrspace(1) %out, <2 x i1> %flags) {
  %wide = sext <2 x i1> %flags to <2 x i32>
  store <2 x i32> %wide, ptr addrspace(1) %out
  ret void
}

; CHECK: vector_truth: agree
define spir_kernel void @vector_truth(ptr addrspace(1) %out, <4 x float> %x) {
  %truth = call spir_func <4 x i8> @_Z16__spirv_IsFiniteDv4_f(<4 x float> %x)
  store <4 x i8> %truth, ptr addrspace(1) %out
  ret void
}

; CHECK: no_such_scope: undefined
define spir_kernel void @no_such_scope(i32 %x) {
  %scope = or i32 %x, 64
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 3, i32 %scope, i32 912)
  ret void
}

declare spir_func i8 @_Z28__spirv_SUDotAccSatKHR_Rchariici(i32, i32, i8, i32)
declare i32 @llvm.experimental.constrained.fptosi.i32.f32(float, metadata)
declare spir_func <4 x i8> @_Z16__spirv_IsFiniteDv4_f(<4 x float>)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)
