; Every instruction on a matrix is a call. A stride counts the pointee in the mangled name.
; REQUIRES: current-spirv, llvm-22+
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_cooperative_matrix %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o %t.ll
; RUN: FileCheck %s --check-prefix=LLVM < %t.ll
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_cooperative_matrix %t.ll -o %t.again.spv
target triple = "spir64-unknown-unknown"

; SPIRV: Decorate [[#CONVERTED:]] FPRoundingMode 1
; SPIRV: TypeFloat [[#FLOAT:]] 32
; SPIRV-DAG: TypeCooperativeMatrixKHR [[#MATRIX:]] [[#FLOAT]]
; SPIRV-DAG: TypePointer [[#FLOATS:]] 5 [[#FLOAT]]
; SPIRV: Bitcast [[#FLOATS]] [[#ROWS:]]
; SPIRV-NEXT: CooperativeMatrixLoadKHR [[#MATRIX]] [[#LOADED:]] [[#ROWS]]
; SPIRV: FAdd [[#MATRIX]] [[#]] [[#LOADED]] [[#LOADED]]
; SPIRV: ConvertFToS [[#]] [[#CONVERTED]]
; SPIRV: CooperativeMatrixLengthKHR [[#]] [[#LENGTH:]] [[#MATRIX]]
; SPIRV: AccessChain [[#]] [[#]] [[#]] [[#LENGTH]]
; LLVM: __spirv_CooperativeMatrixLoadKHR_RPU3AS143__spirv_CooperativeMatrixKHR__float_3_8_8_2PU3AS1fil(
; LLVM: @_Z12__spirv_FAddPU3AS143__spirv_CooperativeMatrixKHR__float_3_8_8_2S1_(
; LLVM: __spirv_ConvertFToS_R{{.*}}uint_3_8_8_2_rtz
; LLVM: __spirv_CooperativeMatrixLengthKHR
; LLVM: @_Z19__spirv_AccessChainPPU3AS143__spirv_CooperativeMatrixKHR__float_3_8_8_2i(ptr
%wrapper = type { target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) }

define spir_kernel void @k(ptr addrspace(1) %data) {
  %kept = alloca %wrapper
  %rows = getelementptr i8, ptr addrspace(1) %data, i64 64
  %loaded = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1fil(ptr addrspace(1) %rows, i32 0, i64 8)
  %sum = call spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_FAdd(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %loaded, target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %loaded)
  %whole = call spir_func target("spirv.CooperativeMatrixKHR", i32, 3, 8, 8, 2) @__spirv_ConvertFToS_rtz(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %sum)
  store target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %sum, ptr %kept
  %length = call spir_func i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) %sum)
  %element = call spir_func ptr @__spirv_AccessChain(ptr %kept, i32 %length)
  store float 1.0, ptr %element
  ret void
}

declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @_Z32__spirv_CooperativeMatrixLoadKHRPU3AS1fil(ptr addrspace(1), i32, i64)
declare spir_func target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2) @__spirv_FAdd(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2), target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))
declare spir_func target("spirv.CooperativeMatrixKHR", i32, 3, 8, 8, 2) @__spirv_ConvertFToS_rtz(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))
declare spir_func i32 @__spirv_CooperativeMatrixLengthKHR(target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2))
declare spir_func ptr @__spirv_AccessChain(ptr, i32)
