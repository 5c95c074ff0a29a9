; Poison that the original freezes may not reach memory in the second file.
; REQUIRES: llvm-22+
; RUN: lockstep diff %s --global 1 u32:1 i32=2147483647
; RUN: sed 's/freeze i32 %%sum/add i32 %%sum, 0/' %s > %t.ll
; RUN: %exits 1 lockstep diff %s %t.ll --global 1 u32:1 i32=2147483647 | FileCheck %s
; RUN: %exits 1 lockstep diff %s %t.ll | FileCheck %s
; CHECK: k: differ
target triple = "spir64-unknown-unknown"

define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %sum = add nsw i32 %x, 1
  %frozen = freeze i32 %sum
  %zero = sub i32 %frozen, %frozen
  %seven = add i32 %zero, 7
  store i32 %seven, ptr addrspace(1) %out
  ret void
}
