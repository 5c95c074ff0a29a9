; VCFloatControl 1216 rounds to even and keeps all subnormals.
; 1264 rounds to zero, and 1088 flushes floats.
; RUN: %exits 3 lockstep diff %s | FileCheck %s
; CHECK: usual: agree
; CHECK: to_zero: unsupported: {{.*}}VCFloatControl=1264
; CHECK: flushing: unsupported: {{.*}}VCFloatControl=1088
target triple = "spir64-unknown-unknown"

define spir_kernel void @usual(ptr addrspace(1) %out, float %x, float %y) "VCFloatControl"="1216" {
  %product = fmul float %x, %y
  store float %product, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @to_zero(ptr addrspace(1) %out, float %x, float %y) "VCFloatControl"="1264" {
  %product = fmul float %x, %y
  store float %product, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @flushing(ptr addrspace(1) %out, float %x, float %y) "VCFloatControl"="1088" {
  %product = fmul float %x, %y
  store float %product, ptr addrspace(1) %out, align 4
  ret void
}
