; Undefined arithmetic that only the second file has is a difference, in any pair of formats.
; RUN: sed 's/udiv i32 %%a, %%safe/udiv i32 %%a, %%b/' %s > %t.ll
; RUN: lockstep-spirv %s -o %t.guarded.spv && lockstep-spirv %t.ll -o %t.spv
; RUN: %exits 1 lockstep diff %s %t.ll --global 1 u32:1 u32=6 u32=0 | FileCheck %s
; RUN: %exits 1 lockstep diff %s %t.spv --global 1 u32:1 u32=6 u32=0 | FileCheck %s
; RUN: %exits 1 lockstep diff %t.guarded.spv %t.spv --global 1 u32:1 u32=6 u32=0 | FileCheck %s
; RUN: %exits 3 lockstep diff %t.spv %t.guarded.spv --global 1 u32:1 u32=6 u32=0
; CHECK: differ: {{.*}} runs clean, and {{.*}} does not: arithmetic: a division by zero

target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %out, i32 %a, i32 %b) {
  %is_zero = icmp eq i32 %b, 0
  %safe = select i1 %is_zero, i32 1, i32 %b
  %quotient = udiv i32 %a, %safe
  %result = select i1 %is_zero, i32 7, i32 %quotient
  store i32 %result, ptr addrspace(1) %out
  ret void
}
