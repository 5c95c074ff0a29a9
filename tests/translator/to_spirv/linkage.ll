; An alias is exported, and what another module defines is not. Helpers have no names that llvm-spirv
; would read as intrinsics. Fills that are alike share their source.
; RUN: lockstep-spirv %s -o %t.spv && spirv-val %t.spv
; RUN: spirv-dis %t.spv | FileCheck %s --implicit-check-not=LinkageAttributes --implicit-check-not='"spirv.'
target triple = "spir64"

; CHECK: LinkageAttributes "changing" Import
; CHECK: LinkageAttributes "clear" Export
; CHECK: LinkageAttributes "wipe" Export
@changing = available_externally addrspace(1) global i32 1
@fixed = available_externally addrspace(1) constant i32 2

@wipe = alias void (ptr, ptr, i64), ptr @clear

define available_externally spir_func i32 @inline() {
  ret i32 3
}

; CHECK: OpVariable {{.*}} UniformConstant
; CHECK-NOT: OpVariable
define spir_func void @clear(ptr %first, ptr %second, i64 %size) {
  call void @llvm.memset.p0.i64(ptr %first, i8 0, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %second, i8 0, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %second, i8 0, i64 %size, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
