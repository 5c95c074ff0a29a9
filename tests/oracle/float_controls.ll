; Both engines honour a kernel's rounding and subnormal modes, each for the width that it names.
; RUN: lockstep diff %s --translator %S/Inputs/spirv-friendly-translator
; RUN: lockstep run %s --engine native --kernel to_zero --global 1 f32:4 f32=1 f32=3 i32=16777219 --print 0 \
; RUN:   | FileCheck %s --check-prefix=ZERO
; RUN: lockstep run %s --engine native --kernel flushing --global 1 f32:4 f32=1e-30 f32=1e10 i32=16777219 --print 0 \
; RUN:   | FileCheck %s --check-prefix=FLUSH

; To nearest, these are 0.33333334 and 16777220.
; ZERO: {{^}}0.3333333 16777218
; FLUSH: {{^}}0 16777220
target triple = "spir64-unknown-unknown"

declare spir_func float @_Z4sqrtf(float)
declare spir_func float @_Z3fmafff(float, float, float)

define internal spir_func void @work(ptr addrspace(1) %out, float %x, float %y, i32 %n) {
  %quotient = fdiv float %x, %y
  %real = sitofp i32 %n to float
  %root = call spir_func float @_Z4sqrtf(float %y)
  %fused = call spir_func float @_Z3fmafff(float %x, float %y, float %root)
  %wide = fpext float %x to double
  %third = fdiv double %wide, 3.0
  %narrow = fptrunc double %third to float
  %a = insertelement <4 x float> zeroinitializer, float %quotient, i32 0
  %b = insertelement <4 x float> %a, float %real, i32 1
  %c = insertelement <4 x float> %b, float %fused, i32 2
  %d = insertelement <4 x float> %c, float %narrow, i32 3
  %sum = fadd <4 x float> %d, <float 0.0, float 0.0, float 0.0, float 1.0>
  store <4 x float> %sum, ptr addrspace(1) %out, align 4
  ret void
}

define spir_kernel void @to_zero(ptr addrspace(1) %out, float %x, float %y, i32 %n) {
  call spir_func void @work(ptr addrspace(1) %out, float %x, float %y, i32 %n)
  ret void
}

define spir_kernel void @flushing(ptr addrspace(1) %out, float %x, float %y, i32 %n) {
  call spir_func void @work(ptr addrspace(1) %out, float %x, float %y, i32 %n)
  ret void
}

!spirv.ExecutionMode = !{!0, !1}
!0 = !{ptr @to_zero, i32 4463, i32 32}
!1 = !{ptr @flushing, i32 4460, i32 32}
