; A dependency array that moves from one private array to another is a difference.
; REQUIRES: llvm-22+
; DEFINE: %{translate} = lockstep-spirv --spirv-ext=+SPV_INTEL_fpga_loop_controls
; RUN: lockstep diff %s --trials 1 | FileCheck %s --check-prefix=KEPT --implicit-check-not='not checked'
; KEPT: k: agree

; RUN: sed '/%%p = /s/, !llvm.index.group !2//; /%%q = /s/$/, !llvm.index.group !2/' %s > %t.moved.ll
; RUN: %{translate} %t.moved.ll -o %t.moved.spv
; RUN: %exits 1 lockstep diff %s %t.moved.ll --trials 1 | FileCheck %s --check-prefix=MOVED
; RUN: %exits 1 lockstep diff %s %t.moved.spv --trials 1 | FileCheck %s --check-prefix=MOVED
; MOVED: llvm.loop.parallel_access_indices 3 for private array 1 on loop 1

; With one more array, the order of the declarations no longer tells which is which.
; RUN: sed 's/^entry:/&\n  %%extra = alloca [2 x i32]/' %s > %t.extra.ll
; RUN: lockstep diff %s %t.extra.ll --trials 1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: not checked: which object a dependency array or a buffer location is about

target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %out) {
entry:
  %a = alloca [4 x i32]
  %b = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %p = getelementptr [4 x i32], ptr %a, i32 0, i32 %i, !llvm.index.group !2
  %q = getelementptr [4 x i32], ptr %b, i32 0, i32 %i
  store i32 1, ptr %p
  store i32 2, ptr %q
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %end, !llvm.loop !0
end:
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.parallel_access_indices", !2, i32 3}
!2 = distinct !{}
