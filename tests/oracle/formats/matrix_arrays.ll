; Optimised code reaches the matrices of an array by bytes, at 8 for each.
; REQUIRES: current-spirv, llvm-19+
; DEFINE: %{launch} = f32:4 i64=1 --print 0 --global 1
; RUN: lockstep run %s %{launch} | FileCheck %s
; RUN: lockstep run %s %{launch} --engine native | FileCheck %s
; RUN: sed 's/alloca \[3 x %%C\]/alloca { [3 x %%C], i32 }/' %s > %t.ll
; RUN: not lockstep-spirv --spirv-ext=+SPV_KHR_cooperative_matrix %t.ll -o %t.spv 2>&1 \
; RUN:   | FileCheck %s --check-prefix MIXED

; CHECK: 2 2 2 2
; MIXED: holds both cooperative matrices and other types
target triple = "spir64-unknown-unknown"

%C = type target("spirv.CooperativeMatrixKHR", float, 3, 2, 2, 2)

declare spir_func %C @_Z26__spirv_CompositeConstructf(float)
declare spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1fPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2ii(ptr addrspace(1), %C, i32, i32)

define spir_kernel void @k(ptr addrspace(1) %out, i64 %index) {
  %array = alloca [3 x %C]
  %two = call spir_func %C @_Z26__spirv_CompositeConstructf(float 2.0)
  %three = call spir_func %C @_Z26__spirv_CompositeConstructf(float 3.0)
  %second = getelementptr inbounds i8, ptr %array, i64 8
  store %C %two, ptr %second
  %third = getelementptr inbounds [8 x i8], ptr %second, i64 1
  store %C %three, ptr %third
  %place = getelementptr inbounds %C, ptr %array, i64 %index
  %chosen = load %C, ptr %place
  call spir_func void @_Z33__spirv_CooperativeMatrixStoreKHRPU3AS1fPU3AS143__spirv_CooperativeMatrixKHR__float_3_2_2_2ii(ptr addrspace(1) %out, %C %chosen, i32 0, i32 2)
  ret void
}
