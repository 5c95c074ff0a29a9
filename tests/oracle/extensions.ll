; The engines agree on the extensions that mean something at run time.
; RUN: lockstep diff %s | FileCheck %s
; CHECK-COUNT-5: agree
target triple = "spir64-unknown-unknown"

define spir_kernel void @variable_length(ptr addrspace(1) %data, i8 %count) {
  %mark = call ptr @llvm.stacksave()
  %last = zext i8 %count to i64
  %length = add i64 %last, 1
  %array = alloca i32, i64 %length, align 4
  %slot = getelementptr i32, ptr %array, i64 %last
  store i32 7, ptr %slot, align 4
  %seven = load i32, ptr %slot, align 4
  call void @llvm.stackrestore(ptr %mark)
  store i32 %seven, ptr addrspace(1) %data, align 4
  ret void
}

define spir_kernel void @hints(ptr addrspace(1) %data, i32 %x) {
  %positive = icmp sgt i32 %x, 0
  call void @llvm.assume(i1 %positive)
  %same = call i32 @llvm.expect.i32(i32 %x, i32 1)
  store i32 %same, ptr addrspace(1) %data, align 4
  ret void
}

define spir_kernel void @split_barrier(ptr addrspace(1) %data) {
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  %mine = getelementptr i64, ptr addrspace(1) %data, i64 %id
  call spir_func void @_Z31intel_work_group_barrier_arrivej(i32 2)
  call spir_func void @_Z29intel_work_group_barrier_waitj(i32 2)
  store i64 %id, ptr addrspace(1) %mine, align 8
  ret void
}

define spir_kernel void @llvm_atomics(ptr addrspace(1) %cells, ptr addrspace(1) %real, i32 %x) {
  %old = atomicrmw nand ptr addrspace(1) %cells, i32 %x syncscope("workgroup") acquire, align 4
  %pair = cmpxchg ptr addrspace(1) %cells, i32 %old, i32 5 acq_rel monotonic, align 4
  fence syncscope("device") release
  %seen = load atomic i32, ptr addrspace(1) %cells seq_cst, align 4
  %number = sitofp i32 %seen to float
  %sum = atomicrmw fadd ptr addrspace(1) %real, float %number monotonic, align 4
  ret void
}

define spir_kernel void @intrinsics(ptr addrspace(1) %out, <2 x float> %x, float %y) {
  %sines = call <2 x float> @llvm.sin.v2f32(<2 x float> %x)
  %sine = extractelement <2 x float> %sines, i32 1
  %power = call float @llvm.pow.f32(float %y, float %sine)
  %rounded = call float @llvm.round.f32(float %power)
  store float %rounded, ptr addrspace(1) %out, align 4
  ret void
}

declare ptr @llvm.stacksave()
declare void @llvm.stackrestore(ptr)
declare void @llvm.assume(i1)
declare i32 @llvm.expect.i32(i32, i32)
declare <2 x float> @llvm.sin.v2f32(<2 x float>)
declare float @llvm.pow.f32(float, float)
declare float @llvm.round.f32(float)
declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z31intel_work_group_barrier_arrivej(i32)
declare spir_func void @_Z29intel_work_group_barrier_waitj(i32)
