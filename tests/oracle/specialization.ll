; --spec sets a constant of LLVM IR in every leg.
; RUN: lockstep run %s --engine native --global 1 f32:1 --print 0 --spec 1=-7 --spec 2=0.5 | FileCheck %s
; RUN: lockstep diff %s --spec 1=-7 --spec 2=0.5
; RUN: lockstep diff %s
; RUN: sed 's/i32 1, i32 5/i32 1, i32 6/' %s > %t.ll
; RUN: %exits 1 lockstep diff %s %t.ll
; RUN: lockstep diff %s %t.ll --spec 1=9
; RUN: %exits 3 lockstep diff %s --spec 1=0 | FileCheck %s --check-prefix=ZERO
; RUN: %exits 2 lockstep diff %s --spec 3=1 2>&1 | FileCheck %s --check-prefix=NONE

; The other constants are varied though the second file lacks one. The sign of the divisor shows.
; RUN: sed 's/%%scale = .*/%%scale = fadd float 3.0, 0.0/; s/sdiv/udiv/' %s > %t.fixed.ll
; RUN: %exits 1 lockstep diff %s %t.fixed.ll | FileCheck %s --check-prefix=LACKS
; LACKS: assumed these specialization constants: --spec 1=-{{[0-9]+$}}

; 100 / -7 is -14.
; CHECK: {{^}}-7{{$}}
; ZERO: undefined: arithmetic: a division by zero
; NONE: specialization constant 3
target triple = "spir64-unknown-unknown"

declare spir_func i32 @_Z20__spirv_SpecConstantii(i32, i32)
declare spir_func float @_Z20__spirv_SpecConstantif(i32, float)

define spir_kernel void @k(ptr addrspace(1) %out) {
  %divisor = call spir_func i32 @_Z20__spirv_SpecConstantii(i32 1, i32 5)
  %scale = call spir_func float @_Z20__spirv_SpecConstantif(i32 2, float 3.0)
  %quotient = sdiv i32 100, %divisor
  %real = sitofp i32 %quotient to float
  %result = fmul float %real, %scale
  store float %result, ptr addrspace(1) %out, align 4
  ret void
}
