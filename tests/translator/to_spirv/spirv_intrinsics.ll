; What clang's __builtin_spirv_ functions give, and the intrinsics that ask about the environment.
; REQUIRES: llvm-22+
; RUN: lockstep-spirv %s -o %t.spv && spirv-val %t.spv
; RUN: lockstep run %t.spv --global 4 --local 2 --offset 10 i64:16 --print 0 | FileCheck %s
; CHECK: {{^}}10 0 0 1 11 1 0 1 12 0 1 1 13 1 1 1{{$}}
target triple = "spirv64"

define spir_kernel void @k(ptr addrspace(1) %out) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %global = call i64 @llvm.spv.thread.id.i64(i32 0)
  %local = call i64 @llvm.spv.thread.id.in.group.i64(i32 0)
  %group = call i64 @llvm.spv.group.id.i64(i32 0)
  %offset = call i64 @llvm.spv.global.offset.i64(i32 0)
  %checks = call i1 @llvm.allow.runtime.check(metadata !"bounds")
  %rounding = call i32 @llvm.get.rounding()
  %nearest = zext i32 %rounding to i64
  %answer = select i1 %checks, i64 %nearest, i64 0

  %with_global = insertelement <4 x i64> poison, i64 %global, i32 0
  %with_local = insertelement <4 x i64> %with_global, i64 %local, i32 1
  %with_group = insertelement <4 x i64> %with_local, i64 %group, i32 2
  %row = insertelement <4 x i64> %with_group, i64 %answer, i32 3
  %generic = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
  %rows = call ptr addrspace(1) @llvm.spv.generic.cast.to.ptr.explicit.p1(ptr addrspace(4) %generic)
  %index = sub i64 %global, %offset
  %place = getelementptr <4 x i64>, ptr addrspace(1) %rows, i64 %index
  store <4 x i64> %row, ptr addrspace(1) %place, align 8
  ret void
}
