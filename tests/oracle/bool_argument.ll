; A bool stays 0 or 1 while the other arguments take the kernel's constants.
; RUN: lockstep diff %s | FileCheck %s
; CHECK: choose: agree

target triple = "spir64-unknown-unknown"

define spir_kernel void @choose(ptr addrspace(1) %out, i32 %x, i1 %flag) {
  %is_large = icmp sgt i32 %x, 100
  %both = and i1 %is_large, %flag
  %result = select i1 %both, i32 3, i32 4
  %wide = zext i1 %flag to i32
  %sum = add i32 %result, %wide
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
