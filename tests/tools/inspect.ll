; RUN: lockstep inspect %s | FileCheck %s
; RUN: lockstep inspect %s --json | FileCheck %s --check-prefix=JSON
; RUN: %exits 2 lockstep inspect %s --kernel other 2>&1 | FileCheck %s --check-prefix=MISSING
; RUN: lockstep inspect %s --lowered | FileCheck %s --check-prefix=LOWERED

; CHECK: inspect.ll: SPIR-V 1.{{[0-6]}}, 32-bit addresses
; CHECK: capabilities: {{.*}}FPGABufferLocationINTEL
; CHECK: extensions: {{.*}}SPV_INTEL_fpga_loop_controls
; CHECK: kernel count
; CHECK-NEXT: 0 global int* out e.g. i32:64 buffer location 3
; CHECK-NEXT: 1 float step e.g. f32=1{{$}}
; CHECK-NEXT: required local size 4,2,1
; CHECK: loop controls
; CHECK-NEXT: count, block loop: InitiationIntervalINTEL 2, MaxConcurrencyINTEL 5

; JSON: "buffer_location": 3
; JSON-SAME: {"name": "InitiationIntervalINTEL", "parameters": [2]}
; MISSING: has no kernel named 'other'
; LOWERED: kernel count
; LOWERED: registers

target triple = "spir-unknown-unknown"

define spir_kernel void @count(i32 addrspace(1)* %out, float %step)
    !kernel_arg_buffer_location !0 !reqd_work_group_size !1 {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  store i32 %i, i32 addrspace(1)* %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %loop, label %exit, !llvm.loop !2
exit:
  ret void
}

!0 = !{i32 3, i32 -1}
!1 = !{i32 4, i32 2, i32 1}
!2 = distinct !{!2, !3, !4}
!3 = !{!"llvm.loop.ii.count", i32 2}
!4 = !{!"llvm.loop.max_concurrency.count", i32 5}
