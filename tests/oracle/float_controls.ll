; A rounding mode that the native engine lacks is refused, and is no difference.
; RUN: %exits 3 lockstep diff %s | FileCheck %s
; CHECK: k: cannot tell: unsupported: {{.*}}RoundingModeRTZ
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %out, float %x, float %y) {
  %product = fmul float %x, %y
  store float %product, ptr addrspace(1) %out, align 4
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{ptr @k, i32 4463, i32 32}
