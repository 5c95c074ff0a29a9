; Untyped pointers need no casts, and builtins get their pointees back from the instruction.
; A group's copy strides in bytes.
; REQUIRES: current-spirv, llvm-22+
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_untyped_pointers %s -o %t.spv
; RUN: spirv-val %t.spv
; RUN: lockstep-spirv -to-text %t.spv -o - | FileCheck %s --check-prefix=SPIRV
; RUN: lockstep-spirv -r -S %t.spv -o %t.ll
; RUN: FileCheck %s --check-prefix=LLVM < %t.ll
; RUN: lockstep-spirv --spirv-ext=+SPV_KHR_untyped_pointers %t.ll -o %t.again.spv
; RUN: lockstep-spirv --spirv-ext=+all -spirv-text %s -o - | not grep Untyped
target triple = "spir64-unknown-unknown"

; SPIRV: Capability UntypedPointersKHR
; SPIRV: TypeUntypedPointerKHR [[#GLOBAL:]] 5
; SPIRV: FunctionParameter [[#GLOBAL]] [[#DATA:]]
; SPIRV: UntypedVariableKHR
; SPIRV: UntypedInBoundsPtrAccessChainKHR [[#GLOBAL]] [[#MEMBER:]] [[#]] [[#DATA]]
; SPIRV-NEXT: Load [[#]] [[#]] [[#MEMBER]]
; SPIRV-NEXT: AtomicIAdd [[#]] [[#]] [[#DATA]]
; SPIRV: IMul [[#]] [[#BYTES:]]
; SPIRV-NEXT: UntypedGroupAsyncCopyKHR [[#]] [[#]] [[#]] [[#]] [[#DATA]] [[#]] [[#]] [[#BYTES]]
; SPIRV: UntypedPrefetchKHR [[#DATA]]
; LLVM: %exponent = alloca i32
; LLVM: getelementptr inbounds %pair, ptr addrspace(1) %data, i64 1, i32 1
; LLVM: @_Z10atomic_addPU3AS1Vii(ptr addrspace(1) %data, i32 1)
; LLVM: @_Z5frexpfPi(float %x, ptr %exponent)
; LLVM: %[[#BYTES:]] = mul i64 %stride, 4
; LLVM: %[[#ELEMENTS:]] = udiv i64 %[[#BYTES]], 4
; LLVM: @_Z29async_work_group_strided_copyPU3AS3jPU3AS1Kjmm9ocl_event({{.*}}, i64 8, i64 %[[#ELEMENTS]],
; LLVM: @_Z8prefetchPU3AS1Kcm(ptr addrspace(1) %data, i64 12)
%pair = type { i32, float }

define spir_kernel void @k(ptr addrspace(1) %data, ptr addrspace(3) %local, i64 %stride) {
  %exponent = alloca i32
  call void @llvm.lifetime.start.p0(ptr %exponent)
  %member = getelementptr inbounds %pair, ptr addrspace(1) %data, i64 1, i32 1
  %x = load float, ptr addrspace(1) %member
  call spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1) %data, i32 1)
  call spir_func float @_Z5frexpfPi(float %x, ptr %exponent)
  call spir_func target("spirv.Event") @_Z29async_work_group_strided_copyPU3AS3fPU3AS1Kfmm9ocl_event(ptr addrspace(3) %local, ptr addrspace(1) %data, i64 8, i64 %stride, target("spirv.Event") zeroinitializer)
  call spir_func void @_Z8prefetchPU3AS1Kfm(ptr addrspace(1) %data, i64 3)
  ret void
}

declare spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1), i32)
declare spir_func float @_Z5frexpfPi(float, ptr)
declare spir_func target("spirv.Event") @_Z29async_work_group_strided_copyPU3AS3fPU3AS1Kfmm9ocl_event(ptr addrspace(3), ptr addrspace(1), i64, i64, target("spirv.Event"))
declare spir_func void @_Z8prefetchPU3AS1Kfm(ptr addrspace(1), i64)
