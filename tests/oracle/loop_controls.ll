; Each loop control is compared on its own loop, with its operands, in LLVM IR and in SPIR-V.
; REQUIRES: llvm-22+
; DEFINE: %{translate} = lockstep-spirv --spirv-ext=+SPV_INTEL_fpga_loop_controls,+SPV_INTEL_fpga_buffer_location
; RUN: lockstep diff %s --trials 1 | FileCheck %s --check-prefix=KEPT
; RUN: %{translate} %s -o %t.spv && lockstep diff %s %t.spv --trials 1 && lockstep diff %t.spv %s --trials 1
; KEPT: k: agree
; KEPT-NEXT: not checked: the loop control llvm.loop.vectorize.width, which SPIR-V cannot express

; RUN: sed 's/{!0, !2,/{!0,/; s/distinct !{!1}/distinct !{!1, !2}/' %s > %t.moved.ll
; RUN: %{translate} %t.moved.ll -o %t.moved.spv
; RUN: %exits 1 lockstep diff %s %t.moved.ll --trials 1 | FileCheck %s --check-prefix=MOVED
; RUN: %exits 1 lockstep diff %t.spv %t.moved.spv --trials 1 | FileCheck %s --check-prefix=MOVED
; MOVED: has the loop control llvm.loop.ii.count 2 on loop 1 of k, and {{.*}} does not

; RUN: sed 's/i64 4294967301/i64 5/' %s > %t.count.ll && %{translate} %t.count.ll -o %t.count.spv
; RUN: %exits 1 lockstep diff %s %t.count.spv --trials 1 | FileCheck %s --check-prefix=COUNT
; COUNT: llvm.loop.intel.loopcount_max 4294967301 on loop 1

; RUN: sed '/%%p = /s/, !llvm.index.group !6//; /%%q = /s/$/, !llvm.index.group !6/' %s > %t.array.ll
; RUN: %{translate} %t.array.ll -o %t.array.spv
; RUN: %exits 1 lockstep diff %s %t.array.spv --trials 1 | FileCheck %s --check-prefix=ARRAY
; ARRAY: llvm.loop.parallel_access_indices 3 for argument 0 on loop 1

; RUN: sed 's/width", i32 4/width", i32 8/' %s > %t.width.ll
; RUN: %exits 1 lockstep diff %s %t.width.ll --trials 1 | FileCheck %s --check-prefix=WIDTH
; WIDTH: llvm.loop.vectorize.width 4 on loop 1

; RUN: sed 's/{5921:7}/{5921:8}/' %s > %t.location.ll && %{translate} %t.location.ll -o %t.location.spv
; RUN: %exits 1 lockstep diff %s %t.location.spv --trials 1 | FileCheck %s --check-prefix=LOCATION
; LOCATION: has a pointer with buffer location 7 for argument 1 that {{.*}} lacks

; A second file may add a control, and a translator may not.
; RUN: sed 's/distinct !{!1}/distinct !{!1, !2}/' %s > %t.more.ll && %{translate} %t.more.ll -o %t.more.spv
; RUN: lockstep diff %s %t.more.spv --trials 1
; RUN: env FORWARD=%t.more.spv %exits 1 lockstep diff %s --trials 1 --translator %S/Inputs/canned-translator \
; RUN:   | FileCheck %s --check-prefix=MADE-UP
; MADE-UP: the SPIR-V has the loop control llvm.loop.ii.count 2 on loop 2 of k, and the original does not

target triple = "spir64-unknown-unknown"

@location = private constant [9 x i8] c"{5921:7}\00", section "llvm.metadata"

define spir_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
entry:
  br label %first
first:
  %i = phi i32 [0, %entry], [%next_i, %first]
  %p = getelementptr i32, ptr addrspace(1) %a, i32 %i, !llvm.index.group !6
  %q = getelementptr i32, ptr addrspace(1) %b, i32 %i
  store i32 1, ptr addrspace(1) %p
  store i32 2, ptr addrspace(1) %q
  %next_i = add i32 %i, 1
  %more_i = icmp ult i32 %next_i, 3
  br i1 %more_i, label %first, label %second, !llvm.loop !0
second:
  %j = phi i32 [3, %first], [%next_j, %second]
  %r = getelementptr i32, ptr addrspace(1) %b, i32 %j
  %placed = call ptr addrspace(1) @llvm.ptr.annotation.p1.p0(ptr addrspace(1) %r, ptr @location, ptr null, i32 0, ptr null)
  store i32 %j, ptr addrspace(1) %placed
  %next_j = add i32 %j, 1
  %more_j = icmp ult i32 %next_j, 6
  br i1 %more_j, label %second, label %end, !llvm.loop !1
end:
  ret void
}

declare ptr addrspace(1) @llvm.ptr.annotation.p1.p0(ptr addrspace(1), ptr, ptr, i32, ptr)

!0 = distinct !{!0, !2, !3, !4, !5}
!1 = distinct !{!1}
!2 = !{!"llvm.loop.ii.count", i32 2}
!3 = !{!"llvm.loop.intel.loopcount_max", i64 4294967301}
!4 = !{!"llvm.loop.parallel_access_indices", !6, i32 3}
!5 = !{!"llvm.loop.vectorize.width", i32 4}
!6 = distinct !{}
