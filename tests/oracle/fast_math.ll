; A rewrite that the flags allow agrees. One that they do not allow differs, and so does a flag that
; only the second file has.
; RUN: sed 's/fdiv arcp float %%x, 3.0/fmul float %%x, 0x3FD5555560000000/' %s > %t.reciprocal.ll
; RUN: lockstep diff %s %t.reciprocal.ll --global 1 f32:2=5,1 f32:3 | FileCheck %s --check-prefix=ALLOWED
; RUN: lockstep diff %s %t.reciprocal.ll
; RUN: sed 's/fsub reassoc nsz float %%sum, %%x/fadd float %%y, 0.0/' %s > %t.cancelled.ll
; RUN: lockstep diff %s %t.cancelled.ll --global 1 f32:2=1e9,1 f32:3 | FileCheck %s --check-prefix=ALLOWED
; ALLOWED: k: agree
; ALLOWED-NEXT: not checked: the last bits of results that fast-math flags leave inexact

; RUN: sed 's/fdiv arcp float %%x, 3.0/fmul float %%x, 0.33349609375/' %s > %t.wrong.ll
; RUN: %exits 1 lockstep diff %s %t.wrong.ll | FileCheck %s -DELEMENT=0
; RUN: sed 's/fdiv float %%y, 3.0/fmul float %%y, 0x3FD5555560000000/' %s > %t.strict.ll
; RUN: %exits 1 lockstep diff %s %t.strict.ll | FileCheck %s -DELEMENT=2
; CHECK: k: differ: argument 1 (out), element [[ELEMENT]]

; RUN: sed 's/fdiv float %%y/fdiv nnan float %%y/' %s | sed 's/ reassoc nsz float/ float/' > %t.promise.ll
; RUN: sed 's/ reassoc nsz float/ float/' %s > %t.plain.ll
; RUN: %exits 1 lockstep diff %t.plain.ll %t.promise.ll --global 1 f32:2=1,nan f32:3 | FileCheck %s --check-prefix=PROMISE
; RUN: lockstep diff %t.promise.ll %t.plain.ll --global 1 f32:2=1,nan f32:3
; PROMISE: a NaN or an infinity that a fast-math flag rules out

target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %second = getelementptr float, ptr addrspace(1) %in, i32 1
  %x = load float, ptr addrspace(1) %in
  %y = load float, ptr addrspace(1) %second
  %third = fdiv arcp float %x, 3.0
  %sum = fadd reassoc nsz float %x, %y
  %rest = fsub reassoc nsz float %sum, %x
  %exact = fdiv float %y, 3.0
  %out1 = getelementptr float, ptr addrspace(1) %out, i32 1
  %out2 = getelementptr float, ptr addrspace(1) %out, i32 2
  store float %third, ptr addrspace(1) %out
  store float %rest, ptr addrspace(1) %out1
  store float %exact, ptr addrspace(1) %out2
  ret void
}
