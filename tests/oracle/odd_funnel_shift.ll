; A funnel shift by 0 gives an operand unchanged, in the last of five lanes too.
; DEFINE: %{launch} = %s --global 1 u64:5=0,1,2,3,5 u32:10
; RUN: lockstep run %{launch} --engine native --print 1 | FileCheck %s
; RUN: lockstep diff %{launch}
; CHECK: 0 2147483648 2 2147483648 5 1 2 1 6 1
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %wide = load <5 x i64>, ptr addrspace(1) %in, align 8
  %high = trunc <5 x i64> %wide to <5 x i32>
  %low = add <5 x i32> zeroinitializer, <i32 1, i32 1, i32 1, i32 1, i32 1>
  %by = sext <5 x i1> <i1 false, i1 true, i1 false, i1 true, i1 false> to <5 x i32>
  %left = call <5 x i32> @llvm.fshl.v5i32(<5 x i32> %high, <5 x i32> %low, <5 x i32> %by)
  %right = call <5 x i32> @llvm.fshr.v5i32(<5 x i32> %high, <5 x i32> %low, <5 x i32> %by)
  store <5 x i32> %left, ptr addrspace(1) %out, align 4
  %rest = getelementptr i32, ptr addrspace(1) %out, i64 5
  store <5 x i32> %right, ptr addrspace(1) %rest, align 4
  ret void
}

declare <5 x i32> @llvm.fshl.v5i32(<5 x i32>, <5 x i32>, <5 x i32>)
declare <5 x i32> @llvm.fshr.v5i32(<5 x i32>, <5 x i32>, <5 x i32>)
